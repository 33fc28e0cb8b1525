"""Names every file of the state folder, which holds all that cannot be rebuilt and is not a note."""

from __future__ import annotations

import os
import zlib

from ..settings import cache_home, state_home
from .files import (
    BY_THE_WRITE_PATH,
    DELETED,
    LINES_DROPPED,
    LINES_JOINED,
    MERGED,
    MOVES,
    NO_TEXT,
    STAYS,
    TEXT_REPLACED,
    Lock,
    StateFile,
)

LOCKS = {  # a command that holds several takes them in this order
    "plugin": "plugin.lock",
    "upgrade": "upgrade.lock",
    "maintain": "maintain-lock",
    "indexing": "indexing.lock",  # a hook's worker is building the index
    "code": "code.lock",  # a hook's worker is asking git about a checkout
    "hook capture": "hook-capture.lock",
    "tool hook": "tool-hook.lock",  # so that calls made side by side do not each bring the same memory
    "following": "following/lock",
    "mempalace": "mempalace.lock",
    "cues": "capture/cues.lock",
    "reflection": "reflection.lock",  # so that no pair is put to a model twice
    "extraction": "capture/extraction.lock",
    "extractor files": "capture/extractor.lock",
    "budget": "capture/budget.lock",
    "git": "git-lock",
    "sessions": "sessions.lock",  # the staged sessions and the ledger
    "mem0": "mem0/lock",  # talking to Mem0, so that two writers add one row
    "notes": "lock",  # the stage, the vault and what Mem0 is owed
    "location": "location.lock",
}


class MachineState:
    """Names the files that belong to no vault. The shell scripts write the first three."""

    def __init__(self) -> None:
        folder = state_home()
        self.python = StateFile(folder, "python")
        self.root = StateFile(folder, "root")
        self.no_python = StateFile(folder, "no-python")
        self.projects = StateFile(folder, "projects")  # only upgrade/ reads it
        self.place = StateFile(folder, "place")  # by which imported memories know this machine
        self.filters = StateFile(folder, "filters/**")  # by client and session; see agents/tool_filter.py
        self.plugins = StateFile(folder, "plugins/*")  # the folder from which each client's plugin last ran
        self.problems = StateFile(folder, "problems*.log")  # from before the config has said which vault

    def drop_filters(self, session: str = "") -> None:
        """Removes the filters of a session, or of all, which hold pieces of triggers. A tool hook writes them anew."""
        for file in self.filters.each():
            if os.path.basename(file.name).startswith(session):
                file.remove()


class State:
    """Names the files that belong to one vault. Each kind says how it is purged, and how it moves with the notes."""

    def __init__(self, key: str, *, read_only: bool = False) -> None:
        self.key, self.folder, self.read_only = key, f"{state_home()}/vaults/{key}", read_only
        self.cache = f"{cache_home()}/vaults/{key}"
        self.kinds: list[StateFile] = []
        kind = self._kind
        self.vault_mark = kind("vault", move=STAYS)  # the vault has held notes, so an empty one is not mounted
        self.location = kind("location", move=STAYS)  # where the vault is, and the paths that lead there
        self.migrations = kind("migrations", move=STAYS)  # the names of those that have run
        self.changes = kind("stage/memories.jsonl", BY_THE_WRITE_PATH, MERGED)
        self.sessions = kind("stage/sessions/*.jsonl", TEXT_REPLACED, MERGED)
        self.session_facts = kind("stage/facts/*.json", TEXT_REPLACED)
        self.visits = kind("stage/visits.jsonl", move=LINES_JOINED)  # which repository each session's hooks found
        self.forgotten_sessions = kind("stage/forgotten-sessions", move=LINES_JOINED)
        self.stored = kind("stage/stored", move=LINES_JOINED)  # when each memory was stored here on purpose
        self.by_agents = kind("stage/by-agents.jsonl", LINES_DROPPED, LINES_JOINED)  # the memories that agents made
        self.applied_purges = kind("stage/followed-purges", move=STAYS)  # the tombstones whose text is erased here
        self.earlier_texts = kind("earlier-texts.jsonl", LINES_DROPPED, LINES_JOINED)  # of reworded memories
        self.before_sharing = kind("before-sharing/*.json")  # of 0.2.0, until upgrade/shared_copies has run
        self.usage = kind("usage.db*", move=MERGED)
        self.tally = kind("tally.jsonl", move=LINES_JOINED)
        self.times_off = kind("projects/times-off.jsonl", move=LINES_JOINED)
        self.maintained = kind("maintained")  # its time is that of the last mem maintain
        self.reflected = kind("reflected.jsonl")
        self.judged = kind("reflection/judged", move=LINES_JOINED)  # hashes of what a model or the user has judged
        self.proposals = kind("reflection/proposals.jsonl", LINES_DROPPED, LINES_JOINED)
        self.turned_down = kind("reflection/turned-down.jsonl", LINES_DROPPED, LINES_JOINED)
        self.ledger = kind("capture/ledger.db*", move=MERGED)
        self.doc_folders = kind("capture/doc-folders.jsonl", move=LINES_JOINED)
        self.traps = kind("capture/traps.jsonl", LINES_DROPPED)
        self.told_traps = kind("capture/told-traps", move=LINES_JOINED)  # those whose wrong instruction was named
        self.budget = kind("capture/budget")
        self.without_cues = kind("capture/without-cues", move=LINES_JOINED)
        self.extractor = kind("capture/extractor/**", move=STAYS)  # the working folder of a client as our extractor
        self.followed_clients = kind("following/clients.json")
        self.followed_projects = kind("following/projects.json")
        self.followed_notes = kind("following/notes.json")
        self.followed_repositories = kind("following/repositories.json")
        self.palace = kind("mempalace/**", TEXT_REPLACED)
        self.mem0_queue = kind("mem0/queue", move=LINES_JOINED)
        self.mem0_seen = kind("mem0/seen")
        self.mem0_lost = kind("mem0/lost", move=LINES_JOINED)
        self.mem0_dismissed = kind("mem0/dismissed", move=LINES_JOINED)
        self.mem0_removed = kind("mem0/removed", move=LINES_JOINED)
        self.mem0_baseline = kind("mem0/baseline")
        self.mem0_checked = kind("mem0/checked")
        self.outages = kind("*-down-*")
        self.git_scratch = kind("git/**", DELETED, STAYS)
        self.hook_sessions = kind("hooks/*.json")
        self.idle_marks = kind("hooks/*.idle")
        self.checkouts = kind("checkouts/*.json")  # where the projects' code is, and which shared notes it has
        self.links_copy = kind("projects/links-copy", move=STAYS)  # of the vault's links between projects
        self.waiting_links = kind("projects/waiting/*")  # those that are not in the vault yet
        self.sightings = kind("projects/sightings", move=LINES_JOINED)  # the repositories and folders seen here
        self.notices = kind("notices.json")
        self.injected = kind("injected*.log", LINES_DROPPED)
        self.problems = kind("problems*.log", LINES_DROPPED)
        self.maintain_log = kind("maintain.log", LINES_DROPPED)
        self.named_after_sessions = (
            self.sessions,
            self.session_facts,
            self.palace,
            self.hook_sessions,
            self.idle_marks,
        )

    def _kind(self, name: str, purge: int = NO_TEXT, move: int = MOVES) -> StateFile:
        self.kinds.append(StateFile(self.folder, name, purge, move))
        return self.kinds[-1]

    def lock(self, name: str, seconds: float | None = None) -> Lock:
        """Returns one of the LOCKS. A dry run only pretends to take it."""
        return Lock(StateFile(self.folder, LOCKS[name]), seconds, pretend=self.read_only)

    def checkout_file(self, root: str) -> StateFile:
        return self.checkouts.named(str(zlib.crc32(os.fsencode(root))))

    def extractor_folder(self) -> str:
        """Returns the folder in which a client runs as our extractor. A session from there is never captured."""
        return os.path.realpath(self.extractor.named().path)

    def others(self) -> list[State]:
        """Returns the state of this user's other vaults."""
        vaults = os.path.dirname(self.folder)
        return [State(key) for key in (sorted(os.listdir(vaults)) if os.path.isdir(vaults) else ()) if key != self.key]
