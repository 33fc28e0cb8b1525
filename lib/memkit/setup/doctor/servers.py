"""Checks Mem0 (its address, key, generation and the direction of its scores) and the embeddings endpoint."""

from collections.abc import Iterator

from ...errors import MemkitError, counted
from ...external.embeddings import embed
from ...external.mem0 import Mem0
from ...state.mirror import MirrorState, row_ids
from ...workspace import Workspace
from .states import NOTE, OK, PROBLEM, Check


def _mem0(workspace: Workspace) -> Iterator[Check]:
    if waiting := row_ids(MirrorState(workspace.state).queue()):
        yield "mem0", NOTE, f"{counted(len(waiting), 'push')} waiting; run mem sync"
    server = Mem0(workspace.settings)
    server.check_generation()
    rows = server.listing(most=1)
    yield "mem0", OK, f"{server.url} is 2.0.8 or later, and accepts {'the key' if server.headers else 'us with no key'}"
    if not rows or not rows[0].text.strip():
        yield "mem0", NOTE, f"user {server.user} has no memories there, so the direction of its scores is unchecked"
        return
    # The server and its library are upgraded apart, so a new server can still rank by distance.
    found = server.search(rows[0].text[:2000], 5)
    if found and found[0].cosine > 0.9 and found[0].cosine >= found[-1].cosine:
        yield "mem0", OK, f"a higher score is a closer match, for user {server.user}"
    else:
        yield "mem0", PROBLEM, "its scores run backwards: a memory's own text is not its best match; upgrade mem0ai"


def _embeddings(workspace: Workspace) -> Iterator[Check]:
    (vector,) = embed(workspace.settings, ["memory"], 30)
    yield "embeddings", OK, f"{workspace.settings.get('MEM_EMBED_URL')} gives vectors of {len(vector)} numbers"


def check(workspace: Workspace) -> Iterator[Check]:
    for layer, setting, findings in (("mem0", "MEM0_URL", _mem0), ("embeddings", "MEM_EMBED_URL", _embeddings)):
        if not workspace.settings.get(setting):
            yield layer, OK, f"off, as {setting} is not set"
            continue
        try:
            yield from findings(workspace)
        except MemkitError as error:
            fix = (
                "" if "; " in str(error) else f"; start it, or correct {setting} ({workspace.settings.origin(setting)})"
            )
            yield layer, PROBLEM, f"{error}{fix}"
