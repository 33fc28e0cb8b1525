"""Makes the Obsidian Bases file, which holds views of the memories.

Obsidian saves each change to a view into that file, so a checksum in its first line shows whether it is still ours.
"""

import zlib
from collections.abc import Iterable
from string import Template

from ..files import ASSETS, read_text
from ..memory import AWAITING_REVIEW, RETIRED
from ..vault.layout import NOT_MEMORIES, TOMBSTONE
from ..workspace import Workspace

MAX_GONE = 1000


def _first_line(body: bytes) -> str:
    return f"# Written by `mem core`, which leaves it alone once you change it. Checksum: {zlib.crc32(body):08x}"


def is_unchanged(data: bytes) -> bool:
    first, _, body = data.replace(b"\r\n", b"\n").partition(b"\n")
    return first == _first_line(body).encode()


def _strings(words: Iterable[str]) -> str:
    return ", ".join(f'"{word}"' for word in words)


def base(workspace: Workspace) -> str:
    """Returns the text of the Bases file.

    A note does not say that the code which it names was deleted, so the file lists those ids, if they need no quoting.
    """
    gone = (memory.id for memory in workspace.index.with_deleted_files() if workspace.against_code(memory).gone)
    body = Template(read_text(f"{ASSETS}/vault/memories.base")).substitute(
        not_memories=_strings((TOMBSTONE, *NOT_MEMORIES)),
        retired=_strings(RETIRED),
        awaiting=_strings(AWAITING_REVIEW),
        gone=_strings(sorted(name for name in gone if name.replace("-", "").isalnum())[:MAX_GONE]),
    )
    return f"{_first_line(body.encode())}\n{body}"
