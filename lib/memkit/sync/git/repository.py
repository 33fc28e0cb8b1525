"""Reads and makes commits of notes in the repository around the vault. It uses only plumbing, and never merges."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterable

from ...errors import MemkitError
from ...external import git
from ...files import make_private_folder
from ...vault.layout import ROOT, is_note_path
from ...workspace import Workspace

Notes = dict[str, str]  # blob ids, by path from the vault's root
UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "sequencer": "series of cherry-picks or reverts",
    "BISECT_LOG": "bisect",
}
UNFINISHED_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}  # with reftable, these are not files
IDENTITY = {"NAME": "memkit", "EMAIL": "memkit@localhost"}


class NoRepository(MemkitError):
    """Says that the vault is not in a git repository."""


class Repository:
    """Runs git around the vault. A commit is its id, or "" for none. Notes in `left_out` are never changed."""

    def __init__(self, workspace: Workspace) -> None:
        vault = workspace.vault
        inside = os.path.isdir(vault.absolute(ROOT))
        question = ("rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix")
        try:
            answer = git.run(vault.absolute(ROOT) if inside else vault.root, *question)
        except git.GitError as error:
            if "not a git repository" in str(error) or not os.path.isdir(vault.root):
                raise NoRepository(f"vault {vault.root} is not in a git repository; run mem setup --git") from None
            raise
        self.top, self.git_folder, prefix = os.fsdecode(answer).split("\n")[:3]
        self.prefix = prefix if inside else f"{prefix}{ROOT}/"
        self.pathspec = f":(literal){self.prefix}" if self.prefix else "."
        self.scratch = os.path.dirname(workspace.state.git_scratch.path)
        self.branch = self.ask("symbolic-ref", "--quiet", "HEAD")
        self.left_out: set[str] = set()
        self.not_files: set[str] = set()  # symbolic links and submodules, which are always left out
        self._listed: dict[str, Notes] = {"": {}}

    def run(self, *arguments: str, lines: Iterable[str] = (), variables: dict[str, str] | None = None) -> str:
        stdin = os.fsencode("".join(lines))
        return os.fsdecode(git.run(self.top, *arguments, stdin=stdin, variables=variables)).removesuffix("\n")

    def ask(self, *arguments: str) -> str:
        return git.ask(self.top, *arguments)

    def head(self) -> str:
        return self.ask("rev-parse", "--quiet", "--verify", self.branch)

    def obstacle(self) -> str:
        """Returns why nothing can be committed now, with the fix, or ""."""
        unfinished = [what for name, what in UNFINISHED.items() if os.path.exists(f"{self.git_folder}/{name}")]
        unfinished += [what for ref, what in UNFINISHED_REFS.items() if self.ask("rev-parse", "-q", "--verify", ref)]
        if unfinished:
            return f"{self.top} is in the middle of a {unfinished[0]}; memories wait until it is finished"
        if not self.branch or self.ask("symbolic-ref", "--quiet", "HEAD") != self.branch:
            return f"{self.top} has left its branch; memories wait until one is checked out"
        if self.run("ls-files", "--unmerged"):
            return f"{self.top} has unresolved conflicts; memories wait until they are resolved"
        if rule := self.ask("check-ignore", "--no-index", f"./{self.prefix}facts/note.md"):
            return f"{self.top} ignores the memories; git check-ignore -v {rule} shows the rule to remove"
        return ""

    def in_repository(self, path: str) -> str:
        return self.prefix + path.removeprefix(ROOT + "/")

    def _note(self, name: str) -> str:
        """Returns a file's path in the vault, or "" for an attachment or a hidden file, which does not travel."""
        path = f"{ROOT}/{name.removeprefix(self.prefix)}"
        is_note = is_note_path(path) and path.encode(errors="replace").decode() == path
        return path if is_note else ""

    def _entries(self, blob_at: int, *command: str) -> Notes:
        notes = {}
        for entry in self.run(*command, "--", self.pathspec).split("\0"):
            facts, _, name = entry.partition("\t")
            if path := self._note(name):
                notes[path] = facts.split()[blob_at]
                if not facts.startswith("100"):
                    self.not_files.add(path)
                    self.left_out.add(path)
        return notes

    def notes(self, commit: str) -> Notes:
        if commit not in self._listed:
            self._listed[commit] = self._entries(2, "ls-tree", "-r", "-z", commit)
        return self.without_left_out(self._listed[commit])

    def staged(self) -> Notes:
        return self.without_left_out(self._entries(1, "ls-files", "--stage", "-z"))

    def without_left_out(self, notes: Notes) -> Notes:
        return {path: blob for path, blob in notes.items() if path not in self.left_out}

    def touched(self) -> set[str]:
        """Returns the notes that are new, gone or changed in the work tree, by git's own record of their times."""
        listing = self.run("ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", self.pathspec)
        return {path for name in listing.split("\0") if (path := self._note(name))}

    def hash_files(self, paths: Collection[str], *, write: bool) -> Notes:
        """Returns each note's blob id. Git's filters apply, so that line-ending rules and git-crypt hold."""
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
        lines = (f'"{self.in_repository(path).translate(escapes)}"\n' for path in paths)
        blobs = self.run("hash-object", *(["-w"] if write else []), "--stdin-paths", lines=lines) if paths else ""
        return dict(zip(paths, blobs.split()))

    def hash_text(self, path: str, text: str) -> str:
        return self.run("hash-object", "-w", "--stdin", f"--path={self.in_repository(path)}", lines=[text])

    def read(self, commit: str, paths: Collection[str], limit: int) -> dict[str, bytes]:
        """Returns the first `limit` bytes of each note, as a checkout would write it."""
        if not paths:
            return {}
        contents, names = {}, {path: self.in_repository(path) for path in paths}
        lines = (name + "\0" for name in names.values())
        prefix = f"--prefix={self.scratch}/files/"
        self.run("checkout-index", "-z", "--stdin", prefix, lines=lines, variables=self._index_of(commit))
        for path, name in names.items():
            with open(f"{self.scratch}/files/{name}", "rb") as file:
                contents[path] = file.read(min(limit, os.fstat(file.fileno()).st_size))
        return contents

    def clean_up(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _index_of(self, commit: str) -> dict[str, str]:
        self.clean_up()
        make_private_folder(self.scratch)
        variables = {"GIT_INDEX_FILE": self.scratch + "/index"}
        self.run("read-tree", commit or "--empty", variables=variables)
        return variables

    def _update(self, old: Notes, new: Notes, variables: dict[str, str] | None = None) -> None:
        lines = [f"0 {'0' * len(blob)}\t{self.in_repository(path)}\0" for path, blob in old.items() if path not in new]
        lines += [f"100644 {new[path]}\t{self.in_repository(path)}\0" for path in new if old.get(path) != new[path]]
        self.run("update-index", "-z", "--index-info", lines=lines, variables=variables)

    def stage(self, notes: Notes) -> None:
        """Makes the user's index agree on these notes, and leaves its other entries alone."""
        if (staged := self.staged()) != notes:
            self._update(staged, notes)
            self.ask("add", "--refresh", "--", self.pathspec)  # only saves reading them again

    def tree(self, commit: str, notes: Notes | None = None) -> str:
        """Returns a commit's tree, with these notes in place of its own."""
        if commit and notes in (None, self.notes(commit)):
            return self.run("rev-parse", commit + "^{tree}")
        variables = self._index_of(commit)
        self._update(self.notes(commit), notes or {}, variables)
        return self.run("write-tree", variables=variables)

    def commit(self, tree: str, message: str, *parents: str) -> str:
        variables = {
            f"GIT_{role}_{part}": value
            for role in ("AUTHOR", "COMMITTER")
            if not self.ask("var", f"GIT_{role}_IDENT")
            for part, value in IDENTITY.items()
        }
        options = [f"-p{parent}" for parent in parents if parent]
        return self.run("commit-tree", "--no-gpg-sign", *options, "-m", message, tree, variables=variables)

    def extend(self, commit: str, notes: Notes, message: str) -> str:
        """Returns a new commit on top of this one with these notes, or the commit itself if it has them already."""
        return commit if self.notes(commit) == notes else self.commit(self.tree(commit, notes), message, commit)

    def log(self, *selection: str) -> list[list[str]]:
        """Returns each commit with its parents and its subject, newest first."""
        lines = self.run("rev-list", "--format=%H%x00%P%x00%s", *selection, "--").split("\n")
        return [line.split("\0") for line in lines[1::2]]

    def merge_base(self, one: str, other: str) -> str:
        return one and other and (one if one == other else self.ask("merge-base", one, other))

    def contains(self, commit: str, ancestor: str) -> bool:
        return self.merge_base(commit, ancestor) == ancestor


def differing(one: Notes, *others: Notes) -> set[str]:
    """Returns the paths at which any of the others differs from the first."""
    return {path for other in others for path, _ in one.items() ^ other.items()}
