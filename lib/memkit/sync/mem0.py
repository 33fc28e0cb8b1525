"""Compares the whole vault with Mem0, and makes the two agree, for mem sync."""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ..batches import batches
from ..errors import MemkitError, counted, inform, progress, some_of, warn
from ..external.http import RemoteError
from ..external.mem0 import LIST_LIMIT, REMOVED, SECONDS, Mem0, Row, copy_id
from ..memory import Memory
from ..recall.baseline import SAMPLE, measure_mem0
from ..state.backoff import Backoff
from ..state.mirror import MirrorState, row_ids
from ..store.add import Request, put
from ..store.mem0_plan import RowPlan, text_digest
from ..store.mem0_rows import digest, fields_of, look_up, metadata
from ..store.mirror import BUSY, push_waiting, record
from ..store.status import is_review_required
from ..store.transaction import Transaction
from ..workspace import Workspace

WORKERS = 6
MAX_WAIT = 600  # seconds, for another sync to finish
MAX_SEARCHED = 25_000  # rows; more would pass the limit on a reply
LATE = 2.0  # seconds in which a request that we gave up on may still land
COUNTED = ("added", "updated", "deleted", "duplicates deleted", "brought in", "followed")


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
    """Says whether another machine has changed a memory's row, and its edited note has not arrived here yet."""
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
        self.seen, self.removed_here = self.mirror.seen(), self.mirror.removed()
        self.workers = WORKERS

    def run(self) -> dict[str, int]:
        workspace = self.workspace
        self.server.check_generation()
        taken = self._take_queue()
        rows = self._all_rows()
        foreign = self._assign(rows)
        memories = self._memories()
        present = {memory.id for memory in memories}
        gone, lost = self._missing(present)
        dismissed = (self.mirror.dismissed() | (gone & {copy_id(row.id) for row in rows})) - present
        unwanted = dismissed | (self.seen.keys() - lost)
        new = [row for row in foreign if not row.expired and copy_id(row.id) not in unwanted]
        if new and not self.index.outage:
            self._bring_in(new)
            taken, memories = self._take_queue(), self._memories()
            present = {memory.id for memory in memories}
        # Deleting a note by hand removes our row, but is no order to delete another client's.
        deleted = [Memory(id=memory_id, status="rejected", source="import") for memory_id in gone]
        aligned = self._align_all(memories + deleted)
        if self.uncertain and not self.failures:
            time.sleep(max(0, max(self.uncertain.values()) + LATE - time.monotonic()))
            self.rows, self.complete = {}, False
            aligned.update(self._align_all(list(self.index.get_many(list(self.uncertain)).values())))
        if not workspace.dry_run:
            self.mirror.set_checked(self.server.url)
            with Transaction(workspace):
                without_note = set() if self.index.outage else self.known_as.keys() - present
                self.mirror.dequeue(taken, aligned | without_note)
                self.mirror.lost_only((self.mirror.lost() | lost) - present)
                self.mirror.dismissed_only(dismissed)
                dropped = (lost | dismissed | (gone & aligned)) - present
                self.mirror.saw_only({name: was for name, was in self.mirror.seen().items() if name not in dropped})
        if self.failures:
            failure = RemoteError(f"{counted(len(self.failures), 'push')} to Mem0 still waiting: {self.failures[0]}")
            failure.retry_after = self.failures[0].retry_after
            failure.worth_avoiding = bool(failure.retry_after)
            raise failure
        if self.refusals:
            more = len(set(self.refusals)) - 1
            raise MemkitError(self.refusals[0] + (f" (and {more} more)" if more else ""))
        if not workspace.dry_run:
            with suppress(RemoteError):  # a recall measures it too
                measure_mem0(self.server, self.mirror, self.server.listing(most=SAMPLE))
        return {name: self.counts[name] for name in COUNTED}

    def _memories(self) -> list[Memory]:
        """Returns the memories to compare. Without the vault the index may be old, so only queued ones count."""
        return [each for each in self.index.each(tombstones=True) if not self.index.outage or each.id in self.known_as]

    def _take_queue(self) -> list[str]:
        with Transaction(self.workspace):  # under the lock, every queued change is in the index
            taken = self.mirror.queue()
        for memory_id, known_as in row_ids(taken).items():
            self.known_as.setdefault(memory_id, set()).update(known_as)
        return taken

    def _all_rows(self) -> list[Row]:
        """Returns the server's rows. Its list stops at 1,000 and cannot page, so a search brings the rest if it can."""
        rows = {row.id: row for row in self.server.listing()}
        if len(rows) >= LIST_LIMIT and (total := self.server.count()) != len(rows):
            try:
                rows.update((row.id, row) for row in self.server.search_all(MAX_SEARCHED))
            except RemoteError as error:
                warn(str(error))
            self.complete = total is not None and len(rows) >= total
            if self.complete:
                inform(f"Mem0's list limit hides rows past {LIST_LIMIT:,}; a search found all {total:,}")
            else:
                warn(f"Mem0's list limit may hide rows: we saw {len(rows):,}, so other clients' memories may be missed")
        return list(rows.values())

    def _assign(self, rows: list[Row]) -> list[Row]:
        """Files each row under its memory in `self.rows`, and returns the rows that have no memory."""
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
                or (copy_id(row.id) if copy_id(row.id) in ids else "")
                or paths.pop(reference, "")
                or paths.pop(reference + ".md", "")
            ):
                self.rows.setdefault(owner, []).append(row)
                self.known_as.setdefault(owner, set()).add(row.id)
            elif row.text != REMOVED:
                foreign.append(row)
        return foreign

    def _bring_in(self, rows: list[Row]) -> None:
        """Makes notes of other clients' rows, except those that repeat a memory."""
        digests = {}
        with Transaction(self.workspace) as transaction:
            for row in sorted(rows, key=lambda row: row.id):
                if not (fields := fields_of(row)):
                    warn(f"Mem0's row {row.id} was not brought in, as its text is empty or too long")
                    continue
                known = transaction.with_text([fields["project"]], fields["text"])
                if known and known.status != "purged":
                    continue
                if not known:
                    fields.update(id=copy_id(row.id), project=fields["project"] or None, mem0_id=row.id)
                    result = put(transaction, Request(self.workspace, fields))
                    if result.action != "created":
                        continue
                    known = result.memory
                    digests[known.id] = text_digest(known.text)
                self.rows.setdefault(known.id, []).append(row)
                self.known_as.setdefault(known.id, set()).add(row.id)
        self.counts["brought in"] += len(digests)
        self.seen.update(digests)

    def _missing(self, present: set[str]) -> tuple[set[str], set[str]]:
        """Returns the ids of the mirrored notes that are missing, as (deleted by the user, lost by accident).

        They count as lost when most of the notes are missing.
        """
        missing, left = self.seen.keys() - present, len(self.seen.keys() & present)
        if not missing or self.index.outage or self.index.unread():
            return set(), set()
        if left and len(missing) <= max(left, 3):
            return missing, set()
        if kept := sorted(missing & self.rows.keys()):
            rows = f"{counted(len(kept), 'missing note')} ({some_of(kept, 3)})"
            warn(f"Mem0 keeps the rows of {rows}, since the vault does not look whole; mem forget --purge removes one")
        return set(), missing

    def _align_all(self, memories: list[Memory]) -> set[str]:
        """Makes these memories' rows agree with them, and returns the ids for which that is done."""
        due, digests = [], {}
        for memory in memories:
            rows, last_seen = self.rows.get(memory.id, []), self.seen.get(memory.id)
            plan = RowPlan(memory, rows, last_seen)
            is_ahead = memory.recallable and _is_ahead(rows, memory, last_seen)
            if not is_ahead and (plan.is_due or not (self.complete or rows)):
                due.append(memory)
            else:
                digests[memory.id] = plan.digest
        if not self.workspace.dry_run:
            with Transaction(self.workspace):
                seen = self.mirror.seen()
                self.mirror.saw({name: now for name, now in digests.items() if seen.get(name) != now})
        done = set(digests)
        if len(due) > 1:
            # The server checks per-user keys one at a time, so each request waits for all that were sent before it.
            self.server.listing(most=1)
            self.workers = max(1, min(WORKERS, int(SECONDS / 2 / self.server.last_seconds)))
        pool = ThreadPoolExecutor(self.workers)
        try:
            for number, batch in enumerate(batches(due, 200), 1):
                plans = []
                for plan, work in filter(None, pool.map(self._align, batch)):
                    if "text" in plan.changes and is_review_required(self.workspace):
                        plan.changes["status"] = "pending"
                    plans.append(plan)
                    self.counts.update(work)
                if not self.workspace.dry_run:
                    record(self.workspace, self.mirror, plans, [])
                    self.seen.update((plan.memory.id, plan.digest) for plan in plans)
                done.update(plan.memory.id for plan in plans)
                progress("syncing with Mem0", number * 200, len(due))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return done

    def _align(self, memory: Memory) -> tuple[RowPlan, dict[str, int]] | None:
        """Updates one memory's rows, in a thread. Returns the plan and its counts, or None if that failed."""
        tries, rows = 0, self.rows.get(memory.id, [] if self.complete else None)
        work: dict[str, int] = {}
        while True:
            tries += 1
            try:
                if len(self.failures) >= self.workers and time.monotonic() - self.server.last_reply > 1:
                    self.failures.append(self.failures[0])  # the server is down, so the rest need not wait
                    return None
                if rows is None:
                    rows = look_up(self.server, memory.id, {memory.mem0_id, *self.known_as.get(memory.id, ())})
                plan = RowPlan(memory, rows, self.seen.get(memory.id))
                plan.consult_history(self.server, self.removed_here)
                work = work or plan.counts()
                if not self.workspace.dry_run:
                    plan.send(self.server, self.mirror, tries)
                return plan, work
            except RemoteError as error:
                if error.about_text:
                    self.refusals.append(f"{memory.id} is not mirrored: {error}; shorten or split it")
                    return None
                self.uncertain[memory.id], rows = time.monotonic(), None
                if not self.server.may_retry(error, tries):
                    self.failures.append(error)
                    return None
