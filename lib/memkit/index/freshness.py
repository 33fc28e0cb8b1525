"""Keeps the note index true to the vault and the stage.

A folder's stat digest shows that a note was added, moved, removed or saved by rename. An edit in place shows only in
the note's own stat digest. So a small vault has every note checked for each command, and a large one has some.
"""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from sqlite3 import Connection
from zlib import crc32

from ..batches import batches, marks
from ..errors import progress
from ..memory import Memory
from ..state.stage import Stage
from ..vault.folder import Vault, settled_stat_digest, stat_digest
from ..vault.names import masked, unmasked
from .tables import BUCKETS, FILE, NoteTables

FULL_CHECK_SECONDS = 60
LOOK_SECONDS = 1  # within one command, a look for edits is not repeated sooner
URGENT = 0  # in place of the time of the last full check, once an edit has been found by chance
MAX_DEPTH = 20
BATCH = 500


def changed_files(vault: Vault, known: list[tuple[str, int]]) -> list[str]:
    """Returns the paths whose files no longer have the stat digest that is paired with them."""
    try:
        root = os.open(vault.root, os.O_RDONLY)
    except OSError:
        return [path for path, _ in known]
    changed = []
    for path, old in known:
        try:
            if stat_digest(os.lstat(unmasked(vault.root, path), dir_fd=root)) != old:
                changed.append(path)
        except OSError:
            changed.append(path)
    os.close(root)
    return changed


class FolderScan:
    """Lists each folder whose stat digest changed, as when a note is added, moved, removed or saved by rename."""

    def __init__(self, db: Connection, vault: Vault, *, everything: bool) -> None:
        self.db, self.vault = db, vault
        self.paths: list[str] = []
        self.folders: dict[str, tuple[int, str] | None] = {}  # a new stat digest and problem, or None if it is gone
        rows = db.execute("SELECT path, stat_digest, problem FROM folders").fetchall()
        self.known = {path: (old, problem) for path, old, problem in rows}
        for folder in self.known or [vault.top]:
            self._visit(folder, everything)
        self.folders = {path: now for path, now in self.folders.items() if now != self.known.get(path)}

    def _visit(self, folder: str, everything: bool = True) -> None:
        absolute, names, sums = self.vault.absolute(folder), defaultdict(list), [0] * BUCKETS
        try:
            status = os.stat(absolute)
            if not everything and self.known.get(folder) == (stat_digest(status), ""):
                return
            self.folders[folder] = (settled_stat_digest(status), "")
            with os.scandir(os.fsencode(absolute)) as entries:
                for entry in entries:
                    checksum = crc32(name := entry.name, entry.inode())
                    sums[checksum % BUCKETS] += checksum
                    names[checksum % BUCKETS].append(name)
        except (FileNotFoundError, NotADirectoryError):
            self.folders[folder] = None
        except OSError as error:
            self.folders[folder] = (0, (error.strerror or "").lower())
            return
        # Sums of names and inodes are compared first, so that a large folder needs no look-up for each of its names.
        sql = f"SELECT entry % {BUCKETS}, sum(entry) FROM files WHERE folder = ? GROUP BY 1"
        known = dict(self.db.execute(sql, (folder,)))
        differing = [bucket for bucket in {*known, *names} if known.get(bucket) != sums[bucket] or not sums[bucket]]
        buckets = ",".join(map(str, differing))
        sql = f"SELECT path, stat_digest FROM files WHERE folder = ? AND entry % {BUCKETS} IN ({buckets})"
        stat_digests = dict(self.db.execute(sql, (folder,)))
        self.paths += changed_files(self.vault, list(stat_digests.items()))
        listed = sorted(os.fsdecode(name) for bucket in differing for name in names[bucket])
        self._add_new(folder, absolute, [name for name in listed if f"{folder}/{name}" not in stat_digests])

    def _add_new(self, folder: str, absolute: str, names: list[str]) -> None:
        """Adds the entries of a folder that the index has no row for."""
        notes, subfolders = list[str](), list[str]()
        for name in names:
            if name[0] == ".":
                if name.endswith(".md.icloud"):  # evicted by iCloud, not deleted
                    notes.append(f"{folder}/{name[1:-7]}")
            elif os.path.isdir(f"{absolute}/{name}"):  # a link to one is named as a problem
                (notes if os.path.islink(f"{absolute}/{name}") else subfolders).append(f"{folder}/{name}")
            elif name[-3:].lower() == ".md":
                notes.append(f"{folder}/{name}")
        self.paths += self._named_in_utf8(folder, list(map(masked, notes)))
        for subfolder in self._named_in_utf8(folder, list(map(masked, subfolders))):
            if subfolder.count("/") > MAX_DEPTH:
                self.folders[folder] = (0, f"its folders are nested deeper than the limit of {MAX_DEPTH}")
            elif subfolder not in self.known:
                self._visit(subfolder)

    def _named_in_utf8(self, folder: str, paths: list[str]) -> list[str]:
        bad = [path for path in paths if not path.isascii() and path.encode(errors="replace").decode() != path]
        if bad:
            self.folders[folder] = (0, f"the name {os.fsencode(os.path.basename(bad[0]))!r} is not UTF-8; rename it")
        return [path for path in paths if path not in bad]


class FreshNotes(NoteTables):
    """Reads notes and staged changes into the tables whenever they have changed."""

    check_all_up_to = 1200  # notes
    latest, at_random = 50, 150  # the notes that a refresh checks when there are more
    is_changed_by_git = False  # git makes a file anew, often with its old inode, so a listing does not show the edit
    is_behind = False  # whether the refresh ran out of time, as only that of the shared notes can

    def __init__(self, cache: str, vault: Vault, stage: Stage) -> None:
        super().__init__(f"{cache}/{FILE}")
        self.vault, self.stage = vault, stage
        self.looks_for_edits = True  # a tool hook leaves an edit in place to the next prompt, unless it gives that note
        # Its time is that of the last check of every note. A file, unlike a row, needs no lock on the index.
        self._check_mark = self.path + ".checked"
        self.checked_all = False  # whether the last look for edits covered every note
        self._outage = ""
        self._looked_at = float("-inf")

    @property
    def outage(self) -> str:
        """Returns why the vault is out of reach, or ""."""
        if not self.is_fresh:
            self.refresh()
        return self._outage

    def refresh(self, *, everything: bool = False) -> None:
        """Catches up with the vault and the stage. With the vault out of reach, what we knew of it stays.

        The first query does this by itself. Call it only after waiting for a lock, or for `everything`, which is for
        commands that can wait: it checks every note, and downloads those that iCloud has evicted.
        """
        self.is_fresh, self._outage = True, self.vault.outage()
        if not self._outage:
            self.attempt(lambda: self._refresh_notes(everything))
        self.refresh_stage()

    def _refresh_notes(self, everything: bool) -> None:
        scan = FolderScan(self.db, self.vault, everything=everything)
        looks = everything or (self.looks_for_edits and time.monotonic() - self._looked_at > LOOK_SECONDS)
        if everything or (scan.folders and self.is_changed_by_git) or (looks and not self._is_large()):
            self.check_all(scan.paths, download=everything)
        elif looks:
            self._check_some(scan.paths)
        else:
            self.reread(scan.paths)
        self._looked_at = time.monotonic() if looks else self._looked_at

        def record_folders() -> None:
            for path, state in scan.folders.items():
                self.db.execute("DELETE FROM folders WHERE path = ?", (path,))
                if state:
                    self.db.execute("INSERT INTO folders VALUES (?, ?, ?)", (path, *state))

        if scan.folders:
            self.write(record_folders)

    def check_all(self, listed: Sequence[str] = (), *, download: bool = False) -> bool:
        """Checks every note for an edit, and says whether there was one. The `listed` paths are read in any case."""
        started, changed = time.time(), []
        for rows in self.pages("SELECT path, stat_digest, n FROM files WHERE 1", "n"):
            changed += changed_files(self.vault, [row[:2] for row in rows])
        self.reread([*listed, *changed], download=download)
        self._mark_check(started)
        self.checked_all = True
        if changed:
            self.refresh_stage()  # staged edits are shown on top of their notes
        return bool(changed)

    def _is_large(self) -> bool:
        return bool(self.rows("SELECT 1 FROM files LIMIT 1 OFFSET ?", (self.check_all_up_to,)))

    def _check_some(self, listed: list[str]) -> None:
        """Checks the notes that are open in Obsidian, those caught in mid-save, the latest, and some at random."""
        sql, opened = "SELECT path, stat_digest FROM files", self.vault.open_in_obsidian()
        expected = dict(self.rows(f"{sql} WHERE path IN ({marks(opened)})", opened))
        expected.update(self.rows(f"{sql} WHERE stat_digest = 0"))
        last = self.column("SELECT max(n) FROM files")[0]
        step = last // self.at_random + 1
        sample = range(int.from_bytes(os.urandom(4), "big") % step, last + 1, step)
        others = self.rows(f"{sql} WHERE n IN ({marks(sample)})", sample)
        others += self.rows(f"{sql} ORDER BY modified DESC LIMIT ?", (self.latest,))
        changed = changed_files(self.vault, [*expected.items(), *others])
        self.reread([*listed, *changed])
        if set(changed).difference(expected, listed):  # seldom the only edit, as after a search and replace
            self._mark_check(URGENT)
        self.checked_all = False

    def _mark_check(self, when: float) -> None:
        try:
            if self._is_large():
                os.close(os.open(self._check_mark, os.O_CREAT, 0o600))
                os.utime(self._check_mark, (when, when))
        except OSError:
            pass  # a sandbox or a full disk: the check stays due

    def last_full_check(self) -> float:
        """Returns when every note was last checked, or URGENT, or -1 for never."""
        return os.path.getmtime(self._check_mark) if os.path.exists(self._check_mark) else -1

    def is_full_check_due(self) -> bool:
        """Says whether the refresh checked only some notes, and the last check of all was over a minute ago."""
        return not (self.outage or self.checked_all) and abs(time.time() - self.last_full_check()) > FULL_CHECK_SECONDS

    def refresh_stage(self) -> None:
        def current() -> int:
            try:
                status = os.stat(self.stage.path)
            except (FileNotFoundError, NotADirectoryError):
                return 0
            return stat_digest(status) ^ hash(status.st_ino)

        def reload() -> None:
            from .indexer import Indexer

            self.db.execute("UPDATE stage SET stat_digest = ?", (current(),))
            Indexer(self, self.vault).stage(self.stage.load())

        if self.rows("SELECT stat_digest FROM stage")[0][0] != current():
            self.write(reload)

    def reread(self, paths: Sequence[str], *, download: bool = False) -> None:
        """Indexes these notes as they are now, in short transactions so that other commands get their turn."""
        for number, batch in enumerate(batches(paths, BATCH), 1):
            self.write(partial(self._index_notes, batch, download))
            if len(paths) > BATCH:
                progress("indexing", number * BATCH, len(paths))

    def _index_notes(self, paths: Sequence[str], download: bool) -> None:
        from .indexer import Indexer

        Indexer(self, self.vault).notes(paths, download=download)

    def note_own_writes(self, paths: Sequence[str]) -> None:
        """Indexes what we wrote, and trusts the folders that only we changed, so that they need no listing."""
        stat_digests = [(after, folder, before) for folder, (before, after) in self.vault.own_changes.items()]
        self.vault.own_changes.clear()

        def work() -> None:
            self.reread(list(map(masked, paths)))
            self.db.executemany("UPDATE folders SET stat_digest = ? WHERE path = ? AND stat_digest = ?", stat_digests)

        if paths:
            self.write(work)

    def verify(self, memories: Sequence[Memory]) -> bool:
        """Says whether these memories' notes are as indexed, and indexes again those that are not."""
        paths = [] if self.outage else [memory.path for memory in memories if memory.path]
        sql = "SELECT path, stat_digest FROM files WHERE stat_digest != 0 AND path IN ({})"
        known = [row for batch in batches(paths) for row in self.rows(sql.format(marks(batch)), batch)]
        if changed := changed_files(self.vault, known) if known else []:
            self.reread(changed)
            self.refresh_stage()
            if not self.checked_all:
                self._mark_check(URGENT)
        return not changed
