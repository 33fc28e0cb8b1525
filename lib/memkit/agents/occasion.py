"""Holds the steps that the handlers share: opening the memories, briefing a session, and answering the client."""

import json
import os
import time

from ..clients.common.client import Client, Event
from ..errors import counted, printable
from ..index.filters import Filters
from ..memory import shorten
from ..project.git import branch_at, checkout_root, checkout_version, clone_at, folders_from
from ..recall import block
from ..state.hook_session import HookSession
from ..state.tally import BYTES_A_TOKEN, note_given
from ..upgrade import run_pending
from ..workspace import Workspace
from . import background
from .injection import Injection

REMOTE_SECONDS, LOCK_SECONDS = 1.0, 0.2
LOGGED = 120  # characters of a prompt
HOW = (
    "Search for more with `mem-recall QUERY`, or add `--history` for past sessions. "
    "Store what will matter again with `mem-store TEXT --cues WORDS`."
)
LEFT_OUT = "{count} did not fit here. "


class Occasion:
    """Holds one event with its client, its session and its workspace."""

    def __init__(self, workspace: Workspace, client: Client, event: Event, hook_name: str) -> None:
        self.workspace, self.client, self.event = workspace, client, event
        self.hook_name = hook_name  # of the client whose hook ran, which may be another
        self.session = HookSession(workspace.state, event.field("session_id"), event.field("agent_id"))
        self.is_reading = False  # true while the notes are read, which the first time builds their index

    def open_memories(self) -> bool:
        """Prepares the workspace for recall, and says whether it is ready.

        It is not while a worker builds the index, nor in a project where memkit is off.
        """
        workspace = self.workspace
        self.note_place()
        if background.is_indexing(workspace.state):
            return False
        workspace.deadline, workspace.index.lock_seconds = time.monotonic() + REMOTE_SECONDS, LOCK_SECONDS
        self.is_reading = True
        run_pending(workspace)
        if workspace.projects.is_behind():
            from ..store.projects import write_waiting_links

            write_waiting_links(workspace)
        return not workspace.is_off()

    def note_place(self) -> None:
        """Logs the repository at the session's folder whenever that changes, so that capture need not guess it."""
        session, folder = self.session, self.event.field("cwd") or "."
        if not (session.id and os.path.isdir(folder)):
            return
        here = os.path.realpath(folder)
        clone = next(filter(None, map(clone_at, folders_from(here))), None)
        place = [checkout_root(here), clone.fingerprint, clone.origin] if clone else [here]
        if place == session.place:
            return
        if not session.place or (self.event.field("source") == "resume" and not session.began_above(here + "/")):
            session.above, session.repositories = "" if clone else here, []
        session.place = place
        if clone:
            session.work_in(place[0])
        if not self.workspace.dry_run:
            from ..capture.visits import record_visit

            record_visit(self.workspace.state, session.id, os.path.abspath(folder))

    def filters(self) -> Filters:
        """Returns the session's scope, less the imported memories that are already loaded or have left their files."""
        workspace, projects = self.workspace, self.workspace.project().scope
        if not any(store.index.origins(projects, 1) for store in workspace.stores):
            return Filters(projects, excluded=just_removed(workspace))
        from .exclusions import excluded

        imported = excluded(workspace, self.client, self.event, self.session)
        return Filters(projects, excluded=imported | just_removed(workspace))

    def budget(self) -> int:
        """Returns the bytes that a briefing may have."""
        return int(self.workspace.settings.number("MEM_BRIEFING_TOKENS")) * BYTES_A_TOKEN

    def brief(self, injection: Injection) -> None:
        """Adds the briefing, unless the session has had it since its last compaction."""
        if self.session.primed:
            return
        from ..recall.briefing import briefing
        from .instructions import project_traps
        from .notices import UNDECIDED, WRONG_INSTRUCTION, project_notices

        self.session.primed = True
        injection.for_user += (notices := project_notices(self.workspace))
        injection.remarks += [UNDECIDED.format(notice=notice) for notice in notices]
        traps = project_traps(self.workspace)
        for wrong in traps.tell(dry_run=self.workspace.dry_run) if traps else ():
            injection.for_user.append(notice := block.inert(printable(str(wrong))))
            injection.remarks.append(WRONG_INSTRUCTION.format(notice=notice))
        if budget := self.budget():
            closing = LEFT_OUT.format(count="1,000,000 more memories") + HOW
            room = min(budget - len(block.block([injection.frame()])), injection.room()) - len(closing) - 2
            settled = traps.settled_lessons() if traps else ()
            chosen, left = briefing(self.workspace, self.filters(), room, {*injection.seen, *settled})
            injection.add_standing(chosen, room)
            left += len(chosen) - len(injection.standing)
            more = LEFT_OUT.format(count=counted(left, "memory").replace(" ", " more ")) if left else ""
            injection.remarks.insert(0, more + HOW)

    def give(self, injection: Injection, cause: str) -> None:
        """Answers the client, and records what the session has now seen. `cause` is the prompt, or what happened."""
        if text := injection.text():
            print(json.dumps(self.client.answer(self.event, text, injection.summary())), flush=True)
        self.is_reading = False
        if self.workspace.dry_run:
            return
        relevant, standing = ([memory.id for memory in each] for each in (injection.relevant, injection.standing))
        self.session.seen += relevant + standing
        self.session.save()
        if text:
            note_given(self.workspace.state, self.workspace.project().name, text, relevant + standing)
        if relevant or standing:
            from ..state.journal import Journal

            Journal(self.workspace.state.injected).add(
                client=self.client.name,
                session=self.session.id,
                project=self.workspace.project().name,
                prompt=self._for_log(cause) if self.event.field("prompt") else cause,
                relevant=relevant,
                standing=standing,
            )

    def _for_log(self, prompt: str) -> str:
        """Returns the start of a prompt without its secrets, or "" in a folder that is excluded from capture."""
        from ..secrets import redact

        if self.workspace.settings.get("MEM_EXCLUDE"):
            from ..capture.exclusion import Exclusion

            if Exclusion(self.workspace).covers(self.workspace.projects.folder, *self.workspace.project().scope):
                return ""
        return shorten(redact(printable(prompt[: 20 * LOGGED])), LOGGED)


def just_removed(workspace: Workspace) -> set[str]:
    """Returns the ids of the copies whose shared notes have left the main branch since git was last asked."""
    root = workspace.checkout
    record = workspace.state.checkout_file(root).record() if root else {}
    if not record.get("copies") or branch_at(root) != record["branch"] or checkout_version(root) == record["version"]:
        return set()
    copies = set(workspace.index.shared_copies(workspace.project().names).values()).intersection(record["copies"])
    return copies.difference(workspace.ask_shared(lambda shared: shared.index.copies_present()) or ())
