"""Reading, writing and locking files so that a kill or a full disk leaves them whole."""

from __future__ import annotations

import os
import sys

from .errors import MemkitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_JSON_DEPTH = 200


def decode(data: bytes, name: str) -> str:
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MemkitError(f"{name} is not UTF-8{f' (line {line})' * (line > 1)}; save it as UTF-8") from None
    if "\0" in text:
        raise MemkitError(f"{name} holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")
    return text.removeprefix("\ufeff")


def read_text(path: str, limit: int = 1 << 26) -> str:
    """A file's text, or "" if there is no such file."""
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            data = b"" if size > limit else file.read() if size else file.read(min(limit + 1, 1 << 27))
            if max(size, len(data)) > limit:
                raise MemkitError(f"{path} is larger than the limit of {limit:,} bytes")
            return decode(data, path)
    except (FileNotFoundError, NotADirectoryError):
        return ""


def parse_json(text: str | bytes, name: str) -> Any:
    import json

    too_deep = MemkitError(f"{name} is nested deeper than the limit of {MAX_JSON_DEPTH}")
    try:
        value = json.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise MemkitError(f"{name} is not valid JSON ({error})") from None
    brackets = text.count("[") + text.count("{") if isinstance(text, str) else len(text)
    if brackets > MAX_JSON_DEPTH and is_too_deep(value):
        raise too_deep
    return value


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nests = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, (dict, list))]
        if not nests:
            return False
        level = [item for nest in nests for item in nest]
    return True


def make_private_folder(path: str) -> None:
    """Like makedirs, but every folder that it makes is closed to other users."""
    if not os.path.isdir(path):
        make_private_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def sync_folder(path: str) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    except OSError:
        pass  # network and FUSE file systems may not sync folders
    finally:
        os.close(folder)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        return


def exchange(one: str, other: str) -> bool:
    """Swap two files in one step. False where the system or the file system cannot."""
    try:
        import ctypes

        system, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
        if sys.platform == "darwin":
            return not system.renamex_np(first, second, 2)  # RENAME_SWAP
        return not system.renameat2(-100, first, -100, second, 2)  # AT_FDCWD, RENAME_EXCHANGE
    except (ImportError, OSError, AttributeError):
        return False


def write_atomically(path: str, data: bytes, mode: int = 0o600) -> None:
    """Replace a file durably. The temporary name is fixed, so what a kill leaves is reused; callers lock."""
    folder, name = os.path.split(path)
    make_private_folder(folder)
    temporary = f"{folder}/.{name}.tmp"
    remove(temporary)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        remove(temporary)
        raise OSError(error.errno, error.strerror, path) from None
    sync_folder(folder)


class Lock:
    """An exclusive lock that dies with its process. Entering gives False if wait is off and another holds it."""

    def __init__(self, path: str, *, wait: bool = True) -> None:
        self.path, self.wait = path, wait

    def __enter__(self) -> bool:
        import fcntl

        make_private_folder(os.path.dirname(self.path))
        self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | (0 if self.wait else fcntl.LOCK_NB))
        except BlockingIOError:
            return False
        return True

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
