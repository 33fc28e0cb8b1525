"""Keeps a vector for each recalled memory, and finds those nearest to a query."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterable, Sequence

from ..batches import batches
from ..errors import counted, inform, progress
from ..index.vectors import Vectors, cosine
from ..state.backoff import Backoff
from ..workspace import Workspace
from . import baseline

BATCH, BATCH_IN_RECALL = 32, 8  # a recall must get through one batch of long texts in its few seconds
BATCH_SECONDS = 120.0  # a server may load its model first
SAME_MODEL = 0.98  # the least cosine between two of its vectors for one text


def _vectors(workspace: Workspace) -> Vectors:
    model = os.fsencode(workspace.settings.get("MEM_EMBED_MODEL") or workspace.settings.get("MEM_EMBED_URL"))
    vectors = Vectors(f"{workspace.cache}/vectors-{zlib.crc32(model):08x}.db")
    vectors.lock_seconds = workspace.index.lock_seconds
    return vectors


def _probe(workspace: Workspace, vectors: Vectors, seconds: float) -> None:
    """Embeds the queries that measure the model, and discards the vectors if these show that it has changed."""
    from ..external.embeddings import embed

    probes, earlier = embed(workspace.settings, seconds, queries=baseline.QUERIES), vectors.probes()
    if vectors.dimensions() not in (0, len(probes[0])) or (earlier and cosine(earlier[0], probes[0]) < SAME_MODEL):
        vectors.discard()
    if not vectors.probes():
        vectors.set_probes(probes)


def _catch_up(workspace: Workspace, vectors: Vectors, deadline: float | None) -> int:
    """Embeds the memories that lack a vector, while there is time for another batch. Returns how many it did."""
    from ..external.embeddings import embed

    index = workspace.index
    revision = index.revision()
    if vectors.is_packed(revision):
        return 0
    projects = index.recalled_projects_by_key()
    missing = sorted(projects.keys() - vectors.keys())
    made, slowest = 0, 0.0
    try:
        for keys in batches(missing, BATCH_IN_RECALL if deadline else BATCH):
            start = time.monotonic()
            if deadline and start + 2 * slowest > deadline:
                inform(f"{counted(len(missing) - made, 'memory')} not embedded yet; mem sync does the rest")
                break
            texts = {key: text for _, key, text in index.holders_of_keys(keys)}
            seconds = deadline - start if deadline else BATCH_SECONDS
            found = embed(workspace.settings, seconds, documents=list(texts.values()))
            if vectors.dimensions() not in (0, len(found[0])):  # another model under the same name
                vectors.discard()
                return _catch_up(workspace, vectors, deadline)
            vectors.add(dict(zip(texts, found)))
            made, slowest = made + len(keys), max(slowest, time.monotonic() - start)
            progress("embedding", made, len(missing))
    finally:
        vectors.pack(projects, revision if made == len(missing) else None)
    return made


def count_missing(workspace: Workspace) -> int:
    return len(workspace.index.recalled_projects_by_key().keys() - _vectors(workspace).keys())


def embed_missing(workspace: Workspace, *, insist: bool = False) -> int:
    if workspace.dry_run:
        return count_missing(workspace)
    with Backoff("embeddings", workspace.settings, workspace.state, insist=insist):
        vectors = _vectors(workspace)
        _probe(workspace, vectors, BATCH_SECONDS)
        return _catch_up(workspace, vectors, None)


def unrelated_cosine(workspace: Workspace) -> float:
    return baseline.of_vectors(_vectors(workspace))


def cosines(
    workspace: Workspace, query: str, projects: Sequence[str] | None, also: Iterable[str], deadline: float
) -> tuple[dict[str, float], float]:
    """Returns cosines by content key, for the nearest memories and for the keys in `also`; and the baseline."""
    with Backoff("embeddings", workspace.settings, workspace.state, hurried=bool(workspace.deadline)):
        from ..external.embeddings import embed

        (vector,) = embed(workspace.settings, deadline - time.monotonic(), queries=[query])
        vectors = _vectors(workspace)
        if vectors.dimensions() != len(vector) or not vectors.probes():
            _probe(workspace, vectors, deadline - time.monotonic())
        _catch_up(workspace, vectors, deadline)
    return vectors.cosines(vector, projects, also), baseline.of_vectors(vectors)
