"""Says which files with one id are one memory. A file that only began as a copy is a memory of its own."""

from ..memory import Memory, content_key, is_same_text
from .layout import id_part, original_path


def is_copy(memory: Memory, of: Memory) -> bool:
    """Says whether a file is a sync tool's conflict copy, or holds nothing that the other lacks."""
    if original_path(memory.path) != memory.path:
        return True
    adds_nothing = memory.context in of.context and memory.extra in of.extra
    return adds_nothing and memory.project == of.project and is_same_text(memory.text, of.text)


def is_purged(memory: Memory, key: str) -> bool:
    """Says whether the tombstone with a memory's id and this content key is meant for its file or for its text.

    A later note that only reuses the purged one's file name, and so gets its id, is not purged.
    """
    is_own_file = original_path(memory.path).endswith(f"-{id_part(memory.id)}.md")
    return is_own_file or not memory.text or key in ("", content_key(memory.project, memory.text))
