"""Retires the author's copy of a shared note that the team has removed."""

import os
from collections.abc import Callable, Mapping

from ..errors import inform
from ..external import git
from ..external.branches import LOG, listed, main_branch
from ..memory import SHARED
from ..project import branch_at, checkout_version
from ..vault.layout import id_part
from ..workspace import Workspace
from .results import finish
from .transaction import Transaction


def name_ending(note_id: str) -> str:
    """Returns the end of the name of the file to which mem share writes a note."""
    return f"-{id_part(note_id)}.md"


def removal_test(root: str) -> Callable[[str], bool]:
    """Returns a test of a note's id: whether the main branch once had that note, and has it no longer."""
    try:
        # Where the local branch and the origin's differ, the one that is merely behind has no say.
        tips = git.run(root, "merge-base", "--independent", *main_branch(root)).decode().split()
        history = ("--full-history", "--no-renames", "--format=", "--name-only")
        once = set(listed(root, *LOG, *history, *tips, "--", SHARED))
        now = {path for tip in tips for path in listed(root, "ls-tree", "-rz", "--name-only", tip, "--", SHARED)}
    except git.GitError:  # a repository with no commit, or one that git will not read, is evidence of nothing
        return lambda _: False
    gone = "\0".join(once - now) + "\0"
    kept = git.ask(root, "grep", "-h", "-e", "^id:", *tips, "--", SHARED) if once - now else ""  # it may be renamed
    return lambda note_id: name_ending(note_id) + "\0" in gone and note_id not in kept


def _note_agreed(workspace: Workspace, root: str, copies: Mapping[str, str]) -> None:
    """Records the copies whose notes the main branch has here, so that a hook can miss one without asking git."""
    if f"refs/heads/{(branch := branch_at(root))}" not in main_branch(root) or workspace.dry_run:
        return
    paths = git.ask(root, "ls-tree", "-rz", "--name-only", "HEAD", "--", SHARED).split("\0")
    present = "".join(path + "\0" for path in paths if os.path.exists(f"{root}/{path}"))
    agreed = [own for note_id, own in copies.items() if name_ending(note_id) + "\0" in present]
    record = {"root": root, "branch": branch, "version": checkout_version(root), "copies": agreed}
    workspace.state.checkout_file(root).overwrite(record)


def retire_removed(workspace: Workspace, root: str) -> int:
    """Archives the copies of the notes that this checkout's main branch has lost, and returns how many."""
    names = workspace.projects.at(root).names
    if not (copies := workspace.index.shared_copies(names)):
        return 0
    is_removed = removal_test(root)
    if not (removed := {note_id for note_id in copies if is_removed(note_id)}):
        _note_agreed(workspace, root, copies)
        return 0
    with Transaction(workspace) as transaction:
        for own in workspace.index.with_ids([copies[note_id] for note_id in removed]):
            if own.shared_as in removed:
                # Without `shared_as` it is an ordinary memory again, so it stays once it is restored.
                transaction.update(own, touch=False, shared_as="", status="archived" if own.recallable else own.status)
                inform(f"the team has removed {own.id}, so your copy is retired; mem restore {own.id} brings it back")
    finish(transaction)
    _note_agreed(workspace, root, copies)
    return len(transaction.changed)
