"""Where a state folder's vault is. The folder is named after the vault's real path, which a move or a link changes."""

import os
import zlib

from ..errors import MemkitError
from ..settings import default_vault
from .folder import State

DEFAULT = "default"


def path_key(path: str) -> str:
    data = os.fsencode(path)
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"  # hashlib would cost a recall 2 ms


def vault_key(root: str) -> str:
    """Names a vault's state and cache. The default vault's does not change when the home folder moves."""
    real = os.path.realpath(root)
    return DEFAULT if root == default_vault() or real == os.path.realpath(default_vault()) else path_key(real)


def inode_of(root: str) -> str:
    """What a folder keeps when it is renamed; "" if it is out of reach."""
    try:
        status = os.stat(root)
    except OSError:
        return ""
    return f"{status.st_dev}:{status.st_ino}"


class Location:
    """The vault's real path, its inode, and each path that it was named by. The default vault needs no record."""

    def __init__(self, state: State) -> None:
        self.state = state
        try:
            self.real, self.inode, *self.names = state.location.read().split("\n")
        except (OSError, MemkitError, ValueError):
            self.real, self.inode, self.names = "", "", []

    @property
    def root(self) -> str:
        """State from before there were records has the vault's path in its mark."""
        return default_vault() if self.state.key == DEFAULT else self.real or self.state.vault_mark.read()

    def knows(self, root: str) -> bool:
        if self.state.key == DEFAULT:
            return self.state.vault_mark.exists() or not inode_of(root)
        return root in self.names and inode_of(root) in ("", self.inode)

    def save(self) -> None:
        text = "\n".join([self.real, self.inode, *self.names])
        if vars(self) != vars(Location(self.state)):
            with self.state.lock("location"):
                self.state.location.replace(text)
