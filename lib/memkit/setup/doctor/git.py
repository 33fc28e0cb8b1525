"""Checks the repository that the memories are shared through, and its remote."""

from collections.abc import Iterator

from ...sync.git.repository import Repository
from ...sync.git.upstream import Upstream
from ...sync.git.work_tree import WorkTree
from ...workspace import Workspace
from .states import NOTE, OK, PROBLEM, Check


def check(workspace: Workspace) -> Iterator[Check]:
    if not workspace.settings.is_on("MEM_GIT") or workspace.vault.outage():
        return

    repository = Repository(workspace)
    if obstacle := repository.obstacle():
        yield "git", PROBLEM, obstacle
        return
    for path, reason in WorkTree(workspace, repository, repository.head(), read_only=True).held.items():
        yield "git", PROBLEM, f"{workspace.vault.shown(path)} is held back: {reason}"
    upstream = Upstream(repository)
    if upstream.remote:
        upstream.tip()
    yield "git", OK if upstream.remote else NOTE, upstream.summary()
