"""Keeps a vector for each recalled memory, and finds those nearest to a query."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterable, Sequence

from ..batches import batches
from ..errors import counted, inform, progress
from ..index.vectors import Vectors
from ..state.backoff import Backoff
from ..workspace import Workspace

BATCH = 32
BATCH_SECONDS = 120.0  # a server may load its model first


def _vectors(workspace: Workspace) -> Vectors:
    model = os.fsencode(workspace.settings.get("MEM_EMBED_MODEL") or workspace.settings.get("MEM_EMBED_URL"))
    vectors = Vectors(f"{workspace.cache}/vectors-{zlib.crc32(model):08x}.db")
    vectors.lock_seconds = workspace.index.lock_seconds
    return vectors


def _catch_up(workspace: Workspace, vectors: Vectors, deadline: float | None) -> int:
    """Embed what lacks a vector, while there is time for another batch. Gives how many that was."""
    from ..external.embeddings import embed_each

    index = workspace.index
    revision = index.revision()
    if vectors.is_packed(revision):
        return 0
    projects = index.recalled_projects_by_key()
    missing = sorted(projects.keys() - vectors.keys())
    made, slowest = 0, 0.0
    try:
        for keys in batches(missing, BATCH):
            start = time.monotonic()
            if deadline and start + 2 * slowest > deadline:
                inform(f"{counted(len(missing) - made, 'memory')} not embedded yet; mem sync does the rest")
                break
            texts = {key: text for _, key, text in index.holders_of_keys(keys)}
            found = embed_each(
                workspace.settings, list(texts.values()), deadline - start if deadline else BATCH_SECONDS
            )
            if vectors.dimensions() not in (0, len(found[0])):  # another model under the same name
                vectors.discard()
                return _catch_up(workspace, vectors, deadline)
            vectors.add(dict(zip(texts, found)))
            made, slowest = made + len(keys), max(slowest, time.monotonic() - start)
            progress("embedding", made, len(missing))
    finally:
        vectors.pack(projects, revision if made == len(missing) else None)
    return made


def embed_missing(workspace: Workspace, *, insist: bool = False) -> int:
    if workspace.dry_run:
        return len(workspace.index.recalled_projects_by_key().keys() - _vectors(workspace).keys())
    with Backoff("embeddings", workspace.settings, workspace.state, insist=insist):
        return _catch_up(workspace, _vectors(workspace), None)


def cosines(
    workspace: Workspace, query: str, projects: Sequence[str] | None, also: Iterable[str], deadline: float
) -> dict[str, float]:
    """By content key, for the nearest memories in scope and for the keys in `also`."""
    with Backoff("embeddings", workspace.settings, workspace.state):
        from ..external.embeddings import embed

        (vector,) = embed(workspace.settings, [query], deadline - time.monotonic())
        vectors = _vectors(workspace)
        if vectors.dimensions() not in (0, len(vector)):
            vectors.discard()
        _catch_up(workspace, vectors, deadline)
    return vectors.cosines(vector, projects, also)
