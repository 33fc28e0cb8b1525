"""Names every file of the state folder, which holds all that cannot be rebuilt and is not a note."""

from __future__ import annotations

import os

from ..files import make_private_folder
from ..settings import state_home
from .files import (
    BY_THE_WRITE_PATH,
    DELETED,
    FOLLOWS,
    LINES_DROPPED,
    MERGED,
    NO_TEXT,
    STAYS,
    TEXT_REPLACED,
    Lock,
    StateFile,
)

LOCKS = {  # a command that holds several takes them in this order
    "maintain": "maintain-lock",
    "indexing": "indexing.lock",  # a hook's worker is building the index
    "hook capture": "hook-capture.lock",
    "mempalace": "mempalace.lock",
    "cues": "capture/cues.lock",
    "extraction": "capture/extraction.lock",
    "extractor files": "capture/extractor.lock",
    "budget": "capture/budget.lock",
    "git": "git-lock",
    "sessions": "sessions.lock",  # the staged sessions and the ledger
    "mem0": "mem0/lock",  # talking to Mem0, so that two writers add one row
    "notes": "lock",  # the stage, the vault and what Mem0 is owed
}


class MachineState:
    """What belongs to no vault. The shell scripts write the first three."""

    def __init__(self) -> None:
        folder = state_home()
        self.python = StateFile(folder, "python")
        self.root = StateFile(folder, "root")
        self.no_python = StateFile(folder, "no-python")
        self.projects = StateFile(folder, "projects")
        self.problems = StateFile(folder, "problems*.log")  # from before the config has said which vault


class State:
    """What belongs to one vault. Each kind of file says how it is purged, and how it moves with the notes."""

    def __init__(self, key: str, *, read_only: bool = False) -> None:
        self.folder, self.read_only = f"{state_home()}/vaults/{key}", read_only
        self.kinds: list[StateFile] = []
        kind = self._kind
        self.vault_mark = kind("vault", move=STAYS)  # the vault has held notes, so an empty one is not mounted
        self.changes = kind("stage/memories.jsonl", BY_THE_WRITE_PATH, MERGED)
        self.sessions = kind("stage/sessions/*.jsonl", TEXT_REPLACED)
        self.forgotten_sessions = kind("stage/forgotten-sessions")
        self.purged_sketches = kind("stage/purged-sketches")
        self.usage = kind("usage.db*")
        self.identity = kind("identity.json", TEXT_REPLACED)
        self.reflected = kind("reflected.jsonl")
        self.ledger = kind("capture/ledger.db*")
        self.budget = kind("capture/budget")
        self.without_cues = kind("capture/without-cues")
        self.extractor = kind("capture/extractor/**", move=STAYS)  # the working folder of a client as our extractor
        self.palace = kind("mempalace/**", TEXT_REPLACED)
        self.mem0_queue = kind("mem0/queue")
        self.mem0_seen = kind("mem0/seen")
        self.mem0_lost = kind("mem0/lost")
        self.mem0_checked = kind("mem0/checked")
        self.outages = kind("*-down-*")
        self.git_scratch = kind("git/**", DELETED, STAYS)
        self.hook_sessions = kind("hooks/*.json")
        self.idle_marks = kind("hooks/*.idle")
        self.notices = kind("notices.json")
        self.injected = kind("injected*.log", LINES_DROPPED)
        self.problems = kind("problems*.log", LINES_DROPPED)
        self.maintain_log = kind("maintain.log", LINES_DROPPED)
        self.named_after_sessions = (self.sessions, self.palace, self.hook_sessions, self.idle_marks)

    def _kind(self, name: str, purge: int = NO_TEXT, move: int = FOLLOWS) -> StateFile:
        self.kinds.append(StateFile(self.folder, name, purge, move))
        return self.kinds[-1]

    def lock(self, name: str, seconds: float | None = None) -> Lock:
        """A dry run takes none."""
        return Lock(StateFile(self.folder, LOCKS[name]), seconds, pretend=self.read_only)

    def extractor_folder(self) -> str:
        """A session from there is never captured."""
        return os.path.realpath(self.extractor.named().path)

    def others(self) -> list[State]:
        """The state of this user's other vaults."""
        vaults, own = os.path.split(self.folder)
        return [State(key) for key in (os.listdir(vaults) if os.path.isdir(vaults) else ()) if key != own]

    def move_to(self, other: State) -> None:
        for file in (file for kind in self.kinds if kind.move == FOLLOWS for file in kind.each()):
            if not os.path.exists(target := f"{other.folder}/{file.name}"):
                make_private_folder(os.path.dirname(target))
                os.rename(file.path, target)
