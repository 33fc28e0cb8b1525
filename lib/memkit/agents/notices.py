"""What an attended session is asked to pass on to the user: memories to review, and that it is time to reflect."""

from __future__ import annotations

from datetime import date

from ..block import line
from ..errors import counted
from ..upkeep.reflection_due import is_due
from ..upkeep.selection import in_scope
from .session import load, save

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..workspace import Workspace

MAX_LISTED, WIDTH = 5, 120
REFLECT_EVERY = 7  # days; unlike a captured memory, the cause stays until the user acts
REVIEW = (
    "Notice: {count} captured from earlier sessions, the newest listed below. Finish the user's request first. Then "
    "tell them briefly what was captured, and ask once what to keep. If they answer, run "
    "`mem review --confirm ID --reject ID`."
)
REFLECT = "Notice: many memories are new. After the user's request is done, offer once to tidy them with `mem reflect`."


class Notices:
    def __init__(self, workspace: Workspace, projects: Sequence[str]) -> None:
        self.path, today = workspace.state + "/notices.json", date.today().toordinal()
        self.record = record = load(self.path)
        self.lines: list[str] = []
        if record.get("review") != today:
            told, (scope, values) = set(record.get("told", ())), in_scope(projects)
            sql = (
                f"SELECT id, {scope} FROM memories WHERE live AND status = 'unconfirmed' ORDER BY updated DESC, n DESC"
            )
            waiting = workspace.index.rows(sql, values)
            new = [memory_id for memory_id, is_in_scope in waiting if is_in_scope and memory_id not in told]
            if listed := workspace.index.get_many(new[:MAX_LISTED]):
                count = counted(len(new), "memory") + (" was" if len(new) == 1 else " were")
                self.lines = [REVIEW.format(count=count), *("  " + line(memory, WIDTH) for memory in listed.values())]
                record.update(review=today, told=[*new, *(memory_id for memory_id, _ in waiting if memory_id in told)])
        if abs(today - record.get("reflect", 0)) >= REFLECT_EVERY and is_due(workspace):
            self.lines.append(REFLECT)
            record["reflect"] = today

    def mark_given(self) -> None:
        if self.lines:
            save(self.path, self.record)
