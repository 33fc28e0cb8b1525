"""Finds a vault's state folder, which is named after the vault's real path.

A path that leads to the vault through a link shares that folder. A vault that has moved starts with an empty one, and
the user is told the command that brings its stage and history.
"""

import os
import zlib
from collections.abc import Iterator

from .errors import MemkitError, warn
from .files import read_or_empty
from .settings import default_vault
from .state.folder import State
from .vault.layout import ROOT

DEFAULT = "default"


def vault_key(root: str) -> str:
    """Returns the name of a vault's state and cache. The default vault's stays the same when the home folder moves."""
    real = os.fsencode(os.path.realpath(root))
    if root == default_vault() or real == os.fsencode(os.path.realpath(default_vault())):
        return DEFAULT
    return f"{zlib.crc32(real):08x}{zlib.adler32(real):08x}"  # hashlib would cost a recall 2 ms


def _paths(state: State) -> list[str]:
    """Returns the real path of a state's vault, an unused line, and then each path by which it was opened."""
    return read_or_empty(state.location.path).split("\n")


def root_of(state: State) -> str:
    """Returns where a state's vault was last used, or "". memkit 0.1 recorded that only in `vault_mark`."""
    return default_vault() if state.key == DEFAULT else _paths(state)[0] or state.vault_mark.read()


def state_of(root: str, *, dry_run: bool) -> State:
    """Returns the state of the vault at a path."""
    state, exists = State(vault_key(root), read_only=dry_run), os.path.exists(root)
    if state.key != DEFAULT and not exists:  # a link on a disk that is away no longer gives the real path
        for other in state.others():
            if root in _paths(other)[2:]:
                return State(other.key, read_only=dry_run)
    is_new = exists and not state.vault_mark.exists() if state.key == DEFAULT else root not in _paths(state)[2:]
    if is_new and root.isprintable() and not dry_run:
        try:
            _register(root, state)
        except OSError:
            pass  # a sandbox or a full disk; the next command tries again
        except MemkitError as error:
            warn(str(error))
    return state


def _register(root: str, state: State) -> None:
    """Records a path on its first use. The record comes last, so the next command finishes what a kill cut short."""
    if os.path.exists(root):
        for other in state.others():
            if root_of(other) and vault_key(root_of(other)) == state.key:  # its path is now a link to this vault
                from .state.move import move_state

                move_state(other, state)
                other.vault_mark.remove()
                other.location.remove()
            elif root in (paths := _paths(other))[2:]:  # the link led to that vault before
                with other.lock("location"):
                    other.location.replace("\n".join([*paths[:2], *(path for path in paths[2:] if path != root)]))
        for advice in stranded(state, root):
            warn(advice)
    if state.key != DEFAULT:
        with state.lock("location"):
            state.location.replace("\n".join([os.path.realpath(root), "", *_paths(state)[2:], root]))


def stranded(state: State, root: str) -> Iterator[str]:
    """Yields advice for each missing vault that left a stage or history, with the command that moves those here."""
    for other in state.others():
        if has_left(other) and (other.changes.exists() or other.sessions.each()):
            import shlex

            fix = f"run MEM_VAULT={shlex.quote(root_of(other))} mem setup --vault {shlex.quote(root)}"
            yield f"{other.folder} holds the stage and history of a vault that is missing; if it is now this one, {fix}"


def has_left(state: State) -> bool:
    """Says whether a state's vault is no longer at its path. It may only be unmounted."""
    root = root_of(state)
    return bool(root) and not os.path.exists(f"{root}/{ROOT}" if state.vault_mark.exists() else root)
