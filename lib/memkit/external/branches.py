"""Asks git about a repository's main branch, which is what its team has agreed on. It never uses the network."""

from . import git

OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}  # a partial clone would fetch files to compare them
LOG = ("log", "-z", "--no-show-signature", "--no-relative")
USUAL_NAMES = ("main", "master", "trunk")


def listed(root: str, *arguments: str) -> list[str]:
    """Returns the items that a git command prints with -z."""
    return git.run(root, *arguments, variables=OFFLINE).decode(errors="replace").split("\0")[:-1]


def main_branch(root: str) -> list[str]:
    """Returns the refs of the main branch: the local one, then the origin's. Without such a branch, it returns HEAD."""
    default = git.ask(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
    for name in filter(None, (default, *USUAL_NAMES)):
        refs = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
        if found := [ref for ref in refs if git.ask(root, "rev-parse", "--verify", "--quiet", ref)]:
            return found
    return ["HEAD"]
