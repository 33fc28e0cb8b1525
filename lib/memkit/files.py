"""Reads files, and writes them so that a kill or a full disk leaves them whole."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from .errors import MemkitError, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


MAX_JSON_DEPTH = 200
BOM = b"\xef\xbb\xbf"
ASSETS = os.path.dirname(os.path.abspath(__file__)) + "/assets"


def decode(data: bytes, name: str) -> str:
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MemkitError(f"{name} is not UTF-8{f' (line {line})' if line > 1 else ''}; save it as UTF-8") from None
    if "\0" in text:
        raise MemkitError(f"{name} holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")
    return text.removeprefix("\ufeff")


def read_text(path: str, limit: int = 1 << 26) -> str:
    """Returns a file's text, or "" if there is no such file."""
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            data = b"" if size > limit else file.read() if size else file.read(min(limit + 1, 1 << 27))
            if max(size, len(data)) > limit:
                raise MemkitError(f"{path} is larger than the limit of {limit:,} bytes")
            return decode(data, path)
    except (FileNotFoundError, NotADirectoryError):
        return ""


def read_or_empty(path: str, limit: int = 1 << 20) -> str:
    """Returns the text of another program's file that we can do without, or "" if it cannot be read."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(limit).removeprefix("\ufeff")
    except (OSError, ValueError):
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
    if is_too_deep(value):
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


def json_pieces(data: dict[str, Any], long_key: str, gap: str = "") -> Iterator[str]:
    """Yields an object's JSON in pieces, so that the list under `long_key` may be any iterable.

    `gap` is the white space that goes before each item of that list, and after the last.
    """
    import json

    encode = json.JSONEncoder(ensure_ascii=False).encode

    def text(value: object) -> str:
        written = encode(value)
        return written if printable(written) == written else json.dumps(value)

    yield "{"
    for number, (name, value) in enumerate(data.items()):
        yield f"{', ' if number else ''}{text(name)}: "
        if name == long_key:
            yield "["
            yield from (("," + (gap or " ") if at else gap) + text(item) for at, item in enumerate(value))
            yield gap + "]"
        else:
            yield text(value)
    yield "}\n"


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def make_private_folder(path: str) -> None:
    """Makes a folder and its missing parents, each closed to other users."""
    if not os.path.isdir(path):
        make_private_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def sync_file(descriptor: int) -> None:
    """Waits until a file would survive a power cut. On macOS, fsync reaches only the drive's cache."""
    import fcntl

    if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
        try:
            fcntl.fcntl(descriptor, full_sync)
            return
        except OSError:
            pass  # network file systems do not have it
    os.fsync(descriptor)


def sync_folder(path: str) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        sync_file(folder)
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
    """Swaps two files in one step. Returns False where the system or the file system cannot."""
    try:
        import ctypes

        system, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
        if sys.platform == "darwin":
            return not system.renamex_np(first, second, 2)  # RENAME_SWAP
        return not system.renameat2(-100, first, -100, second, 2)  # AT_FDCWD, RENAME_EXCHANGE
    except (ImportError, OSError, AttributeError):
        return False


def temporary_path(path: str) -> str:
    folder, name = os.path.split(path)
    return f"{folder}/.{name}.tmp"


def write_atomically(path: str, data: bytes, mode: int = 0o600) -> None:
    """Replaces a file durably. The caller holds a lock, since the temporary name is fixed so that kills leave one."""
    folder, temporary = os.path.dirname(path), temporary_path(path)
    make_private_folder(folder)
    remove(temporary)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            file.flush()
            sync_file(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        remove(temporary)
        raise OSError(error.errno, error.strerror, path) from None
    sync_folder(folder)
