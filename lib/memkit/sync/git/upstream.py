"""Fetches from and pushes to the remote branch that memories are exchanged with."""

from ...errors import MemkitError
from ...project.git import normalise
from .repository import Repository


class Upstream:
    """Stands for the branch's upstream, or else its namesake on origin or the only remote. `remote` may be ""."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.local = repository.branch.removeprefix("refs/heads/")
        remotes = repository.run("remote").split()
        named = repository.ask("config", f"branch.{self.local}.remote")
        likely = "origin" if "origin" in remotes else remotes[0] if len(remotes) == 1 else ""
        self.remote = "" if named == "." else named or likely
        self.branch = repository.ask("config", f"branch.{self.local}.merge") or repository.branch

    def __str__(self) -> str:
        return f"{self.remote}/{self.branch.removeprefix('refs/heads/')}"

    def summary(self) -> str:
        committed = f"mem sync commits the memories in {self.repository.top}"
        if not self.remote:
            return f"{committed}; to share them, run git remote add origin URL there"
        address = normalise(self.repository.ask("ls-remote", "--get-url", "--", self.remote))  # without credentials
        return f"{committed}, and shares them through {self} ({address})"

    def tip(self) -> str:
        """Asks the remote for the branch's commit. Returns "" if the remote is empty."""
        listing = self.repository.run("ls-remote", "--heads", "--", self.remote)
        tips = {name: commit for commit, name in (line.split("\t") for line in listing.split("\n") if line)}
        if tips and self.branch not in tips:
            fix = f"git fetch, then git branch --set-upstream-to {self.remote}/BRANCH"
            raise MemkitError(f"{self} does not exist; in {self.repository.top}, push the branch or run {fix}")
        return tips.get(self.branch, "")

    def fetch(self) -> str:
        tip = self.tip()
        if tip and not self.repository.ask("for-each-ref", f"--points-at={tip}", f"refs/remotes/{self}"):
            options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
            self.repository.run("fetch", *options, "--", self.remote, self.branch)
        return tip

    def push(self, commit: str) -> None:
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        self.repository.run("push", *options, "--", self.remote, f"{commit}:{self.branch}")
