"""Checks the layers that are on other machines: Mem0, the embeddings endpoint and git."""

from collections.abc import Iterator

from ...errors import MemkitError, counted
from ...state.backoff import LAYERS, Backoff
from ...state.mirror import MirrorState, row_ids
from ...workspace import Workspace
from .states import NOTE, OK, PROBLEM, USUAL, Check


def pushes(workspace: Workspace) -> Iterator[Check]:
    if workspace.is_mirrored and (waiting := row_ids(MirrorState(workspace.state).queue())):
        yield "mem0", NOTE, f"{counted(len(waiting), 'push')} waiting; run mem sync"


def outages(workspace: Workspace) -> Iterator[Check]:
    for layer in LAYERS:
        if cause := Backoff(layer, workspace.settings, workspace.state).failure.read().partition("\n")[0]:
            yield layer, PROBLEM, f"its last call failed ({cause}); mem doctor tests it, and mem sync catches it up"


def _mem0(workspace: Workspace) -> Iterator[Check]:
    from ...external.mem0 import Mem0

    server = Mem0(workspace.settings)
    server.check_generation()
    rows = server.listing(most=1)
    yield "mem0", OK, f"{server.url} is 2.0.8 or later, and accepts {'the key' if server.headers else 'us with no key'}"
    if not rows or not rows[0].text.strip() or rows[0].expired:
        yield "mem0", NOTE, f"user {server.user} has no memories there, so the direction of its scores is unchecked"
        return
    # The server and its library are upgraded apart, so a new server can still rank by distance.
    found = server.search(rows[0].text[:2000], 5)
    if found and found[0].cosine > 0.9 and found[0].cosine >= found[-1].cosine:
        yield "mem0", OK, f"a higher score is a closer match, for user {server.user}"
    else:
        yield "mem0", PROBLEM, "its scores run backwards: a memory's own text is not its best match; upgrade mem0ai"


def _embeddings(workspace: Workspace) -> Iterator[Check]:
    from ...external.embeddings import MAX_CHARACTERS, SHORT, embed
    from ...recall import baseline
    from ...recall.embedding import count_missing, unrelated_cosine

    settings = workspace.settings
    (vector,) = embed(settings, 30, documents=["a; " * MAX_CHARACTERS])  # as many tokens as a note can have
    if not any(vector):
        yield "embeddings", PROBLEM, f"it refuses even {SHORT} characters; raise its limit (llama.cpp: --ubatch-size)"
        return
    yield "embeddings", OK, f"{settings.get('MEM_EMBED_URL')} gives vectors of {len(vector)} numbers"
    if missing := count_missing(workspace):
        yield "embeddings", NOTE, f"{counted(missing, 'memory')} not embedded yet; run mem sync"
    if unrelated := unrelated_cosine(workspace):
        least = baseline.threshold(settings, unrelated)
        finding = f"unrelated texts have a cosine of about {unrelated:.2f}, and a hit by meaning needs {least:.2f}"
        fix = f"unset MEM_SEMANTIC_THRESHOLD ({settings.origin('MEM_SEMANTIC_THRESHOLD')})"
        yield ("embeddings", OK, finding) if least > unrelated else ("embeddings", NOTE, f"{finding}; {fix}")


def endpoints(workspace: Workspace) -> Iterator[Check]:
    for layer, setting, check in (("mem0", "MEM0_URL", _mem0), ("embeddings", "MEM_EMBED_URL", _embeddings)):
        if not workspace.settings.get(setting):
            yield layer, USUAL, f"off, as {setting} is not set"
            continue
        try:
            yield from check(workspace)
        except MemkitError as error:
            fix = f"start it, or correct {setting} ({workspace.settings.origin(setting)})"
            yield layer, PROBLEM, str(error) if "; " in str(error) else f"{error}; {fix}"


def git(workspace: Workspace) -> Iterator[Check]:
    from ...sync.git.repository import Repository
    from ...sync.git.upstream import Upstream
    from ...sync.git.work_tree import WorkTree

    if not workspace.settings.is_on("MEM_GIT") or workspace.vault.outage():
        return
    repository = Repository(workspace)
    if obstacle := repository.obstacle():
        raise MemkitError(obstacle)
    for path, reason in WorkTree(workspace, repository, repository.head(), read_only=True).held.items():
        yield "git", PROBLEM, f"{workspace.vault.shown(path)} is held back: {reason}"
    upstream = Upstream(repository)
    if upstream.remote:
        upstream.tip()  # which fails if the remote cannot be reached
    yield "git", OK if upstream.remote else NOTE, upstream.summary()
