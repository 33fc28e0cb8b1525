"""Finds the stage and history of a vault that is at a new path, and takes them there."""

import os

from .errors import inform
from .index.tables import sample_of_paths
from .state.folder import State
from .state.location import DEFAULT, Location, inode_of, path_key, vault_key
from .vault.layout import ROOT


def settle(root: str, location: Location, *, vouched: bool = False) -> None:
    """For the first use of a path. The record comes last, so that the next command finishes what a kill cut short."""
    state, inode = location.state, inode_of(root)
    for other in map(Location, state.others()):
        # A copy that has been in use is a vault of its own, until the user says that it takes the other's place.
        may_have_moved = vouched or not location.inode or other.inode == inode
        if inode and (_was_this_path(other, root) or (may_have_moved and _was_this_vault(other, root))):
            _take_over(other, root, state)
        elif inode and root in other.names:  # a link that now leads to another vault
            other.names.remove(root)
            other.save()
    if state.key != DEFAULT:
        location.real, location.inode = os.path.realpath(root), inode or location.inode
        location.names = list(dict.fromkeys([*location.names, root]))
        location.save()


def has_left(location: Location) -> bool:
    """Whether a state folder's vault is no longer at its path. It may only be unmounted."""
    folder = f"{location.root}/{ROOT}" if location.state.vault_mark.exists() else location.root
    return bool(location.root) and (not inode_of(folder) or vault_key(location.root) != location.state.key)


def _was_this_path(other: Location, root: str) -> bool:
    """While its disk was away, a link in the path could not be followed, so the state was named after the link."""
    path = other.real or root
    is_named_after_link = other.state.key == path_key(path) and os.path.realpath(path) == os.path.realpath(root)
    return is_named_after_link and not other.state.vault_mark.exists()


def _was_this_vault(other: Location, root: str) -> bool:
    """Its vault is gone, and this one has most of its notes."""
    if not has_left(other):
        return False
    if paths := sample_of_paths(other.state.cache):
        return 2 * sum(os.path.exists(f"{root}/{path}") for path in paths) > len(paths)
    # A new folder may be given the inode of a deleted one, so this is the weaker evidence.
    return other.inode == inode_of(root) and (os.path.isdir(f"{root}/{ROOT}") or not other.state.vault_mark.exists())


def _take_over(other: Location, root: str, state: State) -> None:
    import shutil

    from .state.move import move_state

    old, old_root = other.state, other.root
    held_something = old.changes.exists() or old.sessions.each()
    move_state(old, state)
    if old.vault_mark.exists() and not state.vault_mark.exists():
        state.vault_mark.append(root)
    if os.path.isdir(old.cache) and not os.path.exists(state.cache):
        os.rename(old.cache, state.cache)
    shutil.rmtree(old.cache, ignore_errors=True)
    old.vault_mark.remove()
    old.location.remove()
    if held_something and old_root:
        inform(f"brought along the stage and history of {old_root}")
