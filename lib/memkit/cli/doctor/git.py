"""Checks the repository that the memories are shared through, and its remote."""

from __future__ import annotations

from . import NOTE, OK, PROBLEM, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...workspace import Workspace

ORDER = 40


def check(workspace: Workspace) -> Iterator[Finding]:
    if not workspace.settings.is_on("MEM_GIT") or workspace.vault.outage():
        return
    from ...sharing.repository import Repository
    from ...sharing.upstream import Upstream
    from ...sharing.work_tree import WorkTree

    repository = Repository(workspace)
    if obstacle := repository.obstacle():
        yield "git", PROBLEM, obstacle
        return
    for path, reason in WorkTree(workspace, repository, repository.head(), read_only=True).held.items():
        yield "git", PROBLEM, f"{workspace.vault.absolute(path)} is held back: {reason}"
    upstream = Upstream(repository)
    if upstream.remote:
        upstream.tip()
    yield "git", OK if upstream.remote else NOTE, upstream.summary()
