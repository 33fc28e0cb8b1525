"""Measures the cosine that a model gives to unrelated texts: about 0 for MiniLM, and 0.75 for e5.

It is measured between some fixed queries and the user's own memories, since it also depends on what those are about.
"""

from __future__ import annotations

import time

from ..index.vectors import Vectors, cosine
from ..settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..external.mem0 import Mem0, Row
    from ..state.mirror import MirrorState


# Technical, as a coding agent's requests are, but about things that few memories will be.
QUERIES = (
    "why does the scanner driver hang after a firmware update?",
    "add a button that rotates the map",
    "how do I mute the second audio channel?",
    "write a function that shuffles a deck of cards",
    "the sprite flickers when the level loads",
    "convert these coordinates from degrees to radians",
)
THRESHOLD = 0.2  # of the way from the baseline to 1
NEGLIGIBLE = 0.15  # a baseline below it is within the noise of so small a sample
SAMPLE = 16  # memories
MEM0_QUERIES = 3  # there, each is a request


def threshold(settings: Settings, baseline: float) -> float:
    """Returns the least cosine for a hit that matches no word."""
    if settings.get("MEM_SEMANTIC_THRESHOLD"):
        return settings.number("MEM_SEMANTIC_THRESHOLD", 1)
    return baseline + THRESHOLD * (1 - baseline)


def typical(cosines: list[float], memories: int) -> float:
    """Returns the median, since a few pairs may be related after all. With few memories it errs high."""
    ordered = sorted(cosines)
    if not ordered or (median := ordered[(len(ordered) - 1) // 2]) < NEGLIGIBLE:
        return 0.0
    return round(min(median if memories >= SAMPLE else ordered[len(ordered) * 3 // 4], 0.95), 3)


def of_vectors(vectors: Vectors) -> float:
    probes, sample = vectors.probes(), vectors.sample(SAMPLE)
    return typical([cosine(probe, vector) for probe in probes for vector in sample], len(sample))


def measure_mem0(server: Mem0, mirror: MirrorState, rows: list[Row]) -> None:
    """Measures the baseline of Mem0's model on some of its rows, and saves it."""
    sample = rows[:SAMPLE]
    queries = QUERIES[:MEM0_QUERIES] if sample else ()
    if cosines := [row.cosine for query in queries for row in server.search_among(query, sample)]:
        mirror.set_baseline(server.url, typical(cosines, len(sample)), len(sample))


def of_mem0(server: Mem0, mirror: MirrorState, found: list[Row], spare_until: float) -> float:
    """Returns the saved baseline of Mem0's model. If its sample can be doubled and there is time, it measures anew."""
    from ..external.http import RemoteError

    baseline, sample = mirror.baseline(server.url)
    is_due = sample < min(len(found), SAMPLE) and len(found) >= min(2 * sample, SAMPLE)
    if is_due and time.monotonic() + 2 * MEM0_QUERIES * server.last_seconds < spare_until:
        try:
            measure_mem0(server, mirror, found)
            baseline, sample = mirror.baseline(server.url)
        except (RemoteError, OSError):
            pass  # the search itself was answered, and the next one tries again
    # Until then, the worst match is the nearest thing to an unrelated text.
    return baseline if sample else typical(sorted(row.cosine for row in found)[:1], 1)
