"""mem sync's comparison of the whole vault with Mem0."""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from ..errors import MemkitError, counted, inform, progress, warn
from ..index.database import batches
from ..memory import Memory
from ..remotes.backoff import Backoff
from ..remotes.http import RemoteError
from ..remotes.mem0 import LIST_LIMIT, Mem0, Row
from ..store import Request, put
from ..writer import Transaction
from .ledger import Ledger, row_ids
from .push import push_waiting, record
from .rows import digest, fields_of, look_up, metadata, settle, work_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..workspace import Workspace

WORKERS = 6
MAX_WAIT = 600  # seconds, for another sync to finish
MAX_SEARCHED = 25_000  # rows; more would pass the limit on a reply
LATE = 2.0  # seconds in which a request that we gave up on may still land


def reconcile(workspace: Workspace) -> dict[str, int]:
    with Backoff("mem0", workspace.settings, workspace.state, insist=True, read_only=workspace.dry_run):
        if workspace.dry_run:
            return Reconciliation(workspace).run()
        lock = Ledger(workspace.state).lock(time.monotonic() + MAX_WAIT)
        try:
            counts = Reconciliation(workspace).run()
        finally:
            lock.__exit__()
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
        self.ledger = Ledger(workspace.state)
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
        with Transaction(workspace, push_to_mem0=False):
            taken = self.ledger.queue()
        self.known_as = row_ids(taken)
        foreign = self._assign(self._all_rows())
        if foreign and not self.index.outage:
            self._bring_in(foreign)
        # With the vault away, the index is only what it used to hold; just the changes made here are pushed.
        memories = [memory for memory in self.index.each("live") if not self.index.outage or memory.id in self.known_as]
        present = {memory.id for memory in memories}
        gone, lost = self._missing(present)
        settled = self._settle_all([*memories, *(Memory(id=memory_id, status="purged") for memory_id in gone)])
        if self.uncertain and not self.failures:
            time.sleep(max(0, max(self.uncertain.values()) + LATE - time.monotonic()))
            self.rows, self.complete = {}, False
            self._settle_all(list(self.index.get_many(list(self.uncertain)).values()))
        if not workspace.dry_run:
            self.ledger.set_checked(self.server.url)
            with Transaction(workspace, push_to_mem0=False):
                self.ledger.dequeue(taken, settled | (set() if self.index.outage else self.known_as.keys() - present))
                self.ledger.lost_only((self.ledger.lost() | lost) - present)
                dropped = lost | (gone & settled)
                seen = {name: was for name, was in self.ledger.seen().items() if name not in dropped}
                seen.update((memory.id, metadata(memory)["digest"]) for memory in memories if memory.id in settled)
                self.ledger.saw_only(seen)
        if self.failures:
            raise MemkitError(f"{counted(len(self.failures), 'push')} to Mem0 still waiting: {self.failures[0]}")
        if self.refusals:
            raise MemkitError(
                self.refusals[0] + f" (and {len(set(self.refusals)) - 1} more)" * (len(set(self.refusals)) > 1)
            )
        return {name: self.counts[name] for name in ("added", "updated", "deleted", "duplicates deleted", "brought in")}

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
        owners.update(self.index.rows("SELECT mem0_id, id FROM memories WHERE mem0_id != '' ORDER BY live"))
        paths = dict(self.index.rows("SELECT path, id FROM memories WHERE live AND path != '' AND mem0_id = ''"))
        ids = {memory_id for (memory_id,) in self.index.rows("SELECT id FROM memories")}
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
        with Transaction(self.workspace, push_to_mem0=False) as transaction:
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
        seen = self.ledger.seen().keys()
        missing, left = seen - present, len(seen & present)
        if not missing or self.index.outage or self.index.unread():
            return set(), set()
        if left and len(missing) <= max(left, 3):
            return missing, set()
        if kept := sorted(missing & self.rows.keys()):
            rows = f"{counted(len(kept), 'missing note')} ({', '.join(kept[:3])}{', …' * (len(kept) > 3)})"
            warn(f"Mem0 keeps the rows of {rows}, since the vault does not look whole; mem forget --purge removes one")
        return set(), missing

    def _settle_all(self, memories: list[Memory]) -> set[str]:
        """Gives the ids that are now as they should be."""
        due, done, seen = [], set(), self.ledger.seen()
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
                settled = {}
                for memory, result in zip(batch, pool.map(self._settle, batch)):
                    if result:
                        settled[memory.id] = result[0]
                        self.counts.update(result[1])
                if not self.workspace.dry_run:
                    record(self.workspace, self.ledger, settled, [])
                done.update(settled)
                progress("syncing with Mem0", number * 200, len(due))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return done

    def _settle(self, memory: Memory) -> tuple[str, dict[str, int]] | None:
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
                return "" if self.workspace.dry_run else settle(self.server, memory, rows, tries), work
            except RemoteError as error:
                self.uncertain[memory.id], rows = time.monotonic(), None
                if error.about_text:
                    self.refusals.append(f"{memory.id} is not mirrored: {error}")
                    return None
                if not self.server.may_retry(error, tries):
                    self.failures.append(error)
                    return None
