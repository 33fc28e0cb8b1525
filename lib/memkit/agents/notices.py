"""Writes the notices that an agent passes on to the user: memories to review, and that it is time to reflect."""

from datetime import date

from ..errors import counted
from ..index.filters import Filters
from ..memory import Memory
from ..project import Scope
from ..project.strays import strays
from ..recall.block import inert, line
from ..state.reflected import Reflected
from ..workspace import Workspace

MAX_LISTED, WIDTH = 5, 120

ENOUGH_TO_REFLECT = 25
REFLECT_EVERY = 7  # days; unlike a captured memory, the cause stays until the user acts
REVIEW = (
    "Notice: {count} captured from earlier sessions, the newest listed below. Finish the user's request first. Then "
    "tell them briefly what was captured, and ask once what to keep. If they answer, run "
    "`mem review --confirm ID --reject ID`."
)
REFLECT = "Notice: many memories are new. After the user's request is done, offer once to tidy them with `mem reflect`."
PROPOSED = "Notice: reflection has proposals. After the user's request is done, offer once to show `mem review --list`."
WRONG_INSTRUCTION = "Notice: {notice}. After the user's request is done, offer once to correct that line."
UNDECIDED = "Notice: {notice}. Only the user can decide that, so tell them once."


def is_time_to_reflect(workspace: Workspace) -> bool:
    """Says whether mem reflect, run in the working folder, would find enough that is new."""
    before, filters = Reflected(workspace.state).sizes(), Filters(workspace.upkeep_scope())
    grown = (
        size - before.get(project, 0) for project, size in workspace.index.sizes().items() if filters.in_scope(project)
    )
    return sum(max(count, 0) for count in grown) >= ENOUGH_TO_REFLECT


def project_notices(workspace: Workspace) -> list[str]:
    """Returns a notice for each other project that may be this one, until the user joins or parts it."""
    return [inert(str(stray["notice"])) for stray in strays(workspace.projects)[:MAX_LISTED]]


def _listed(memory: Memory) -> str:
    return f"  {line(memory, WIDTH)}" + (inert(f"; confirming makes it {memory.wish}") if memory.wish else "")


class Notices:
    """Holds the notices that are due. `mark_given` records them, so that they do not come again."""

    def __init__(self, workspace: Workspace, projects: Scope) -> None:
        self.file, today = workspace.state.notices, date.today().toordinal()
        self.record = record = self.file.record()
        self.lines: list[str] = []
        if record.get("review") != today:
            told, waiting = set(record.get("told", ())), workspace.index.unconfirmed()
            new = [
                memory_id
                for memory_id, project in waiting.items()
                if project in ("", *projects) and project not in projects.above and memory_id not in told
            ]
            if listed := workspace.index.get_many(new[:MAX_LISTED]):
                count = counted(len(new), "memory") + (" was" if len(new) == 1 else " were")
                self.lines = [REVIEW.format(count=count), *map(_listed, listed.values())]
                record.update(review=today, told=[*new, *(memory_id for memory_id in waiting if memory_id in told)])
        if abs(today - record.get("reflect", 0)) >= REFLECT_EVERY:
            has_proposals = workspace.state.proposals.exists()
            if has_proposals or is_time_to_reflect(workspace):
                self.lines.append(PROPOSED if has_proposals else REFLECT)
                record["reflect"] = today

    def mark_given(self) -> None:
        if self.lines:
            self.file.overwrite(self.record)
