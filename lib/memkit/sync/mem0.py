"""mem sync's comparison of the whole vault with Mem0."""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from ..batches import batches
from ..errors import MemkitError, counted, inform, progress, some_of, warn
from ..external.http import RemoteError
from ..external.mem0 import LIST_LIMIT, Mem0, Row
from ..memory import Memory
from ..state.backoff import Backoff
from ..state.mirror import MirrorState, row_ids
from ..store.add import Request, put
from ..store.mem0_rows import align, digest, fields_of, look_up, metadata, work_for
from ..store.mirror import BUSY, push_waiting, record
from ..store.transaction import Transaction
from ..workspace import Workspace

WORKERS = 6
MAX_WAIT = 600  # seconds, for another sync to finish
MAX_SEARCHED = 25_000  # rows; more would pass the limit on a reply
LATE = 2.0  # seconds in which a request that we gave up on may still land


def reconcile(workspace: Workspace) -> dict[str, int]:
    state = workspace.state
    with Backoff("mem0", workspace.settings, state, insist=True), state.lock("mem0", MAX_WAIT) as is_ours:
        if not is_ours:
            raise MemkitError(BUSY)
        counts = Reconciliation(workspace).run()
    if not workspace.dry_run:
        push_waiting(workspace, 0)  # what other commands stored meanwhile
    return counts


def _is_ahead(rows: list[Row], memory: Memory, last_seen: str | None) -> bool:
    """Whether another machine has changed the row since, and its note is still on the way."""
    if len(rows) != 1 or rows[0].id != memory.mem0_id or rows[0].field("digest") == last_seen:
        return False
    return last_seen == metadata(memory)["digest"] and rows[0].field("digest") == digest(rows[0].text, rows[0].metadata)


class Reconciliation:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.index = workspace, workspace.index
        self.mirror = MirrorState(workspace.state)
        self.server = Mem0(workspace.settings, persistent=True)
        self.counts: Counter[str] = Counter()
        self.rows: dict[str, list[Row]] = {}  # by the id of their memory
        self.complete = True  # whether a memory that is not in `rows` surely has none
        self.known_as: dict[str, set[str]] = {}
        self.uncertain: dict[str, float] = {}  # memories whose requests failed, and when
        self.failures: list[RemoteError] = []
        self.refusals: list[str] = []

    def run(self) -> dict[str, int]:
        workspace = self.workspace
        self.server.check_generation()
        taken = self._take_queue()
        foreign = self._assign(self._all_rows())
        if foreign and not self.index.outage:
            self._bring_in(foreign)
            taken = self._take_queue()
        # With the vault away, the index is only what it used to hold; just the changes made here are pushed.
        memories = [
            memory for memory in self.index.each(tombstones=True) if not self.index.outage or memory.id in self.known_as
        ]
        present = {memory.id for memory in memories}
        gone, lost = self._missing(present)
        aligned = self._align_all([*memories, *(Memory(id=memory_id, status="purged") for memory_id in gone)])
        if self.uncertain and not self.failures:
            time.sleep(max(0, max(self.uncertain.values()) + LATE - time.monotonic()))
            self.rows, self.complete = {}, False
            self._align_all(list(self.index.get_many(list(self.uncertain)).values()))
        if not workspace.dry_run:
            self.mirror.set_checked(self.server.url)
            with Transaction(workspace):
                self.mirror.dequeue(taken, aligned | (set() if self.index.outage else self.known_as.keys() - present))
                self.mirror.lost_only((self.mirror.lost() | lost) - present)
                dropped = lost | (gone & aligned)
                seen = {name: was for name, was in self.mirror.seen().items() if name not in dropped}
                seen.update((memory.id, metadata(memory)["digest"]) for memory in memories if memory.id in aligned)
                self.mirror.saw_only(seen)
        if self.failures:
            raise MemkitError(f"{counted(len(self.failures), 'push')} to Mem0 still waiting: {self.failures[0]}")
        if self.refusals:
            more = len(set(self.refusals)) - 1
            raise MemkitError(self.refusals[0] + (f" (and {more} more)" if more else ""))
        return {name: self.counts[name] for name in ("added", "updated", "deleted", "duplicates deleted", "brought in")}

    def _take_queue(self) -> list[str]:
        with Transaction(self.workspace):  # under the lock, every queued change is in the index
            taken = self.mirror.queue()
        for memory_id, known_as in row_ids(taken).items():
            self.known_as.setdefault(memory_id, set()).update(known_as)
        return taken

    def _all_rows(self) -> list[Row]:
        """The list stops at 1,000 rows and cannot page, so a search brings the rest where it can."""
        rows = {row.id: row for row in self.server.listing()}
        if len(rows) >= LIST_LIMIT and (total := self.server.count()) != len(rows):
            try:
                rows.update((row.id, row) for row in self.server.search("memory", MAX_SEARCHED, seconds=30))
            except RemoteError as error:
                warn(str(error))
            self.complete = total is not None and len(rows) >= total
            if self.complete:
                inform(f"Mem0's list limit hides rows past {LIST_LIMIT:,}; a search found all {total:,}")
            else:
                warn(f"Mem0's list limit may hide rows: we saw {len(rows):,}, so other clients' memories may be missed")
        return list(rows.values())

    def _assign(self, rows: list[Row]) -> list[Row]:
        """Give each row to its memory, and return those that are nobody's."""
        owners = {row_id: memory_id for memory_id, ids in self.known_as.items() for row_id in ids}
        owners.update(self.index.ids_by_mem0_id())
        paths, ids = self.index.unmirrored_ids_by_path(), self.index.ids()
        foreign = []
        for row in rows:
            if row.note_id not in ids and row.id in owners:
                row.note_id = ""  # a note with no id of its own was moved, which gave it a new one
            reference = row.field("obsidian_ref").removeprefix(self.workspace.vault.root + "/")
            if (
                owner := row.note_id
                or owners.get(row.id)
                or paths.pop(reference, "")
                or paths.pop(reference + ".md", "")
            ):
                self.rows.setdefault(owner, []).append(row)
                self.known_as.setdefault(owner, set()).add(row.id)
            else:
                foreign.append(row)
        return foreign

    def _bring_in(self, rows: list[Row]) -> None:
        """Other clients' memories become notes. One that repeats a memory with a row stays theirs, untouched."""
        with Transaction(self.workspace) as transaction:
            for row in sorted(rows, key=lambda row: row.id):
                if not (fields := fields_of(row)):
                    warn(f"Mem0's row {row.id} was not brought in, as its text is empty or too long")
                    continue
                result = put(
                    transaction,
                    Request(self.workspace, {**fields, "project": fields["project"] or None, "mem0_id": row.id}),
                )
                self.counts["brought in"] += result.action == "created"
                if result.memory.status == "purged" or (result.memory.recallable and result.memory.id not in self.rows):
                    self.rows.setdefault(result.memory.id, []).append(row)
                    self.known_as.setdefault(result.memory.id, set()).add(row.id)

    def _missing(self, present: set[str]) -> tuple[set[str], set[str]]:
        """Of the mirrored notes that are missing: those the user deleted, and those lost with most of the vault."""
        seen = self.mirror.seen().keys()
        missing, left = seen - present, len(seen & present)
        if not missing or self.index.outage or self.index.unread():
            return set(), set()
        if left and len(missing) <= max(left, 3):
            return missing, set()
        if kept := sorted(missing & self.rows.keys()):
            rows = f"{counted(len(kept), 'missing note')} ({some_of(kept, 3)})"
            warn(f"Mem0 keeps the rows of {rows}, since the vault does not look whole; mem forget --purge removes one")
        return set(), missing

    def _align_all(self, memories: list[Memory]) -> set[str]:
        """Gives the ids that are now as they should be."""
        due, done, seen = [], set(), self.mirror.seen()
        for memory in memories:
            rows = self.rows.get(memory.id, [])
            may_be_hidden = not (self.complete or rows)
            wanted_id = rows[0].id if rows and memory.recallable else ""
            if memory.recallable and _is_ahead(rows, memory, seen.get(memory.id)):
                done.add(memory.id)
            elif may_be_hidden or any(work_for(memory, rows).values()) or (memory.text and memory.mem0_id != wanted_id):
                due.append(memory)
            else:
                done.add(memory.id)
        pool = ThreadPoolExecutor(WORKERS)
        try:
            for number, batch in enumerate(batches(due, 200), 1):
                aligned = {}
                for memory, result in zip(batch, pool.map(self._align, batch)):
                    if result:
                        aligned[memory.id] = result[0]
                        self.counts.update(result[1])
                if not self.workspace.dry_run:
                    record(self.workspace, self.mirror, aligned, [])
                done.update(aligned)
                progress("syncing with Mem0", number * 200, len(due))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return done

    def _align(self, memory: Memory) -> tuple[str, dict[str, int]] | None:
        """In a worker: the memory's row id and what was done, or None if the server would not."""
        tries, rows = 0, self.rows.get(memory.id, [] if self.complete else None)
        work: dict[str, int] = {}
        while True:
            tries += 1
            try:
                if len(self.failures) >= WORKERS and time.monotonic() - self.server.last_reply > 1:
                    self.failures.append(self.failures[0])  # the server is down, so spare the rest the wait
                    return None
                if rows is None:
                    rows = look_up(self.server, memory.id, {memory.mem0_id, *self.known_as.get(memory.id, ())})
                work = work or work_for(memory, rows)
                return "" if self.workspace.dry_run else align(self.server, memory, rows, tries), work
            except RemoteError as error:
                self.uncertain[memory.id], rows = time.monotonic(), None
                if error.about_text:
                    self.refusals.append(f"{memory.id} is not mirrored: {error}")
                    return None
                if not self.server.may_retry(error, tries):
                    self.failures.append(error)
                    return None
