"""Asks the semantic layers, Mem0 and embeddings, and folds their answers into the keyword ranking."""

from __future__ import annotations

import time
from threading import Thread

from ..errors import MemkitError, warn
from ..index.filters import Filters
from ..index.passages import idf
from ..memory import Memory, content_key
from ..secrets import redact
from ..state.backoff import Backoff
from ..state.mirror import MirrorState
from ..workspace import Workspace
from . import baseline
from .hit import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..external.mem0 import Row


SECONDS = 3.0  # for each layer, unless the workspace has a deadline for both
QUERY_ENDS = 700  # characters from each end of a long prompt
ROWS, NEAREST = 100, 30  # asked of Mem0, which cannot filter as we do, and taken from the vectors
# What a cosine of 1 is worth, in words that only one memory holds. Cues already bridge most gaps in wording.
MEANING, MEANING_WITH_CUES = 10.0, 1.0
RELEVANCE, LEAD = 2.5, 0.15  # for injection: a margin's weight, and its least lead over the tenth best and over 0


class Neighbour:
    """Holds a memory of like meaning. `margin` is its cosine less the threshold, as a share of 1 less the baseline."""

    def __init__(self, memory: Memory, cosine: float, margin: float) -> None:
        self.memory, self.cosine, self.margin = memory, cosine, margin


Near = dict[str, tuple[Memory, float]]  # a memory and its cosine, by id


class Question:
    """Puts a query to the semantic layers. Mem0 is asked at once, so that it works while keywords are looked up."""

    def __init__(self, workspace: Workspace, query: str, filters: Filters) -> None:
        query = redact(query).strip().replace("\0", " ")
        self.text = query if len(query) <= 2 * QUERY_ENDS else f"{query[:QUERY_ENDS]}\n{query[-QUERY_ENDS:]}"
        self.workspace, self.filters = workspace, filters
        self._reply: tuple[list[Row], float] | Exception = [], 0
        self._asking = Thread(target=self._ask_mem0, args=[self._deadline()], daemon=True)
        if workspace.is_mirrored:
            from ..external import mem0  # noqa: F401  # in the thread, this would take as long as the search

            self._asking.start()

    def _deadline(self) -> float:
        return self.workspace.deadline or time.monotonic() + SECONDS

    def _ask_mem0(self, deadline: float) -> None:
        """Fetches Mem0's rows and its baseline. It uses no database, since it runs in a thread of its own."""
        workspace, filters = self.workspace, self.filters
        try:
            with Backoff("mem0", workspace.settings, workspace.state, hurried=bool(workspace.deadline)):
                from ..external.mem0 import Mem0

                server, mirror = Mem0(workspace.settings, deadline), MirrorState(workspace.state)
                if not mirror.is_checked(server.url):
                    server.check_generation()
                rows = server.search(self.text, ROWS)
                if len(rows) == ROWS and sum(filters.in_scope(row.field("project")) for row in rows) < 10:
                    rows += server.search(self.text, ROWS, ["", *(filters.projects or ())])  # others crowded it out
            self._reply = rows, baseline.of_mem0(server, mirror, rows, deadline)
        except Exception as error:  # it is raised in the command's own thread
            self._reply = error

    def _from_mem0(self, _: list[Hit]) -> tuple[Near, float]:
        self._asking.join()
        if isinstance(self._reply, Exception):
            raise self._reply
        (rows, unrelated), index = self._reply, self.workspace.index
        known, near = index.get_many([row.memory_id for row in rows]), {}
        if unindexed := [row for row in rows if row.memory_id not in known]:
            mirror = MirrorState(self.workspace.state)
            deleted = set() if index.outage else mirror.lost().union(mirror.seen(), mirror.dismissed())
            near = _without_notes(self.workspace, [row for row in unindexed if row.memory_id not in deleted])
        near |= {row.memory_id: (known[row.memory_id], row.cosine) for row in reversed(rows) if row.memory_id in known}
        return near, unrelated

    def _from_vectors(self, hits: list[Hit]) -> tuple[Near, float]:
        from .embedding import cosines

        if (deadline := self._deadline()) <= time.monotonic():
            return {}, 0
        index = self.workspace.index
        also = list(index.keys_by_id([hit.memory.id for hit in hits[:ROWS]]).values())
        found, unrelated = cosines(self.workspace, self.text, self.filters.projects, also, deadline)
        keys = list({*also, *sorted(found, key=found.__getitem__, reverse=True)[:NEAREST]} & found.keys())
        owners = {memory_id: key for memory_id, key, _ in index.holders_of_keys(keys)}
        memories = {hit.memory.id: hit.memory for hit in hits}
        memories.update(index.get_many(list(owners.keys() - memories.keys())))
        return {name: (memories[name], found[key]) for name, key in owners.items() if name in memories}, unrelated

    def _neighbours(self, hits: list[Hit]) -> list[Neighbour]:
        settings, found = self.workspace.settings, dict[str, Neighbour]()
        for name, ask in (("MEM_EMBED_URL", self._from_vectors), ("MEM0_URL", self._from_mem0)):
            try:
                near, unrelated = ask(hits) if settings.get(name) else ({}, 0)
            except MemkitError as error:
                warn(f"answering from the local index: {error}")
                continue
            threshold = baseline.threshold(settings, unrelated)
            for memory, cosine in near.values():
                found.setdefault(memory.id, Neighbour(memory, cosine, (cosine - threshold) / (1 - unrelated)))
        return [match for match in found.values() if match.memory.recallable and self.filters.accepts(match.memory)]

    def fuse(self, hits: list[Hit]) -> list[Hit]:
        """Adds meaning to the scores of keyword hits. A memory that no word matches must also pass the threshold."""
        matches = self._neighbours(hits)
        if not matches:
            return hits
        floor = min(0, *(match.margin for match in matches))
        cued = sum(bool(match.memory.cues) for match in matches) / len(matches)
        total = sum(self.workspace.index.sizes().values())
        weight = (cued * MEANING_WITH_CUES + (1 - cued) * MEANING) * idf(1, max(total, 10))
        fused = {hit.memory.id: hit for hit in hits}
        for match in matches:
            if match.memory.id in fused or match.margin >= 0:
                _credit(fused, match, weight * (match.margin - floor))
        return list(fused.values())

    def add_relevance(self, hits: list[Hit]) -> list[Hit]:
        """Adds meaning to the hits for injection, where it stands well above the threshold and the other memories."""
        matches = self._neighbours(hits)
        margins = sorted((match.margin for match in matches), reverse=True)
        floor = max([0, *margins[9:10]]) + LEAD
        fused = {hit.memory.id: hit for hit in hits}
        for match in matches:
            if match.margin > floor:
                _credit(fused, match, RELEVANCE * (match.margin - floor))
        return list(fused.values())


def _credit(hits: dict[str, Hit], match: Neighbour, score: float) -> None:
    hits.setdefault(match.memory.id, Hit(match.memory, {})).reasons[f"meaning (cosine {match.cosine:.2f})"] = score


def _without_notes(workspace: Workspace, rows: list[Row]) -> Near:
    """Returns memories for the Mem0 rows whose ids the index lacks. A note with a row's Mem0 id or text wins."""
    from ..store.mem0_rows import fields_of

    index, near = workspace.index, {}
    ids = [row.id for row in rows]
    adopted = {memory.mem0_id: memory for memory in index.with_mem0_ids(ids)}
    for row in reversed(rows):
        if fields := fields_of(row):
            key = content_key(fields["project"], fields["text"])
            known = adopted.get(row.id) or next(iter(index.with_keys([key])), None) or index.get(key)
            own_id = row.memory_id if row.memory_id.isascii() and row.memory_id.replace("-", "").isalnum() else key
            status = "unconfirmed" if row.field("status") == "unconfirmed" else ""
            memory = known or Memory(**fields, id=own_id[:64], mem0_id=row.id, status=status)
            near[memory.id] = (memory, row.cosine)
    return near
