"""Says where each kind of file goes in the vault, and how notes name each other."""

from ..memory import FOLDERS, Memory

ROOT = "80-memory"
MUTED = f"{ROOT}/muted"
TOMBSTONE, EPISODE, PAGE = "memory-tombstone", "memory-episode", "memory-page"  # values of the header's `type`
MUTE = "memory-mute"
REPEAT, REPEATS = "memory-repeat", f"{ROOT}/repeats"
NOT_MEMORIES = (EPISODE, PAGE, MUTE, REPEAT)
PROJECT_LINK, PROJECT_LINKS = "memory-project-link", f"{ROOT}/project-links"  # its `type`, and their folder
ID_PART = 8

SUPERSEDES, SUPERSEDED_BY, BUILDS_ON = "supersedes", "superseded by", "builds on"  # relations, under ## Related
RELATES_TO, MERGED_INTO = "relates to", "merged into"


def slug(title: str, limit: int = 60) -> str:
    """Returns a name of whole words and at most `limit` bytes that every file system and Obsidian Sync accept."""
    if not title.rstrip("…").isascii():
        import unicodedata

        title = unicodedata.normalize("NFC", title)
    title = title.lower().replace("'", "")
    words = title.translate({ord(char): " " for char in set(title) if not char.isalnum()}).split()
    name = "-".join(words)
    cut = name.encode()[:limit].decode(errors="ignore")
    if name[len(cut) :][:1] in ("", "-"):
        return cut
    whole, _, part = cut.rpartition("-")
    is_unspaced = not part.isascii() and len(part.encode()) > limit // 2  # a sentence of Chinese is one word here
    return cut if is_unspaced or not whole else whole


def id_part(memory_id: str) -> str:
    return memory_id.removeprefix("m-")[:ID_PART].lower()


def note_path(memory: Memory) -> str:
    """Returns the path that a memory's note has, or will have."""
    return memory.path or f"{ROOT}/{FOLDERS[memory.category]}/{slug(memory.title) or 'memory'}-{id_part(memory.id)}.md"


def tombstone_path(memory_id: str) -> str:
    # A Markdown file in a visible folder, because Obsidian Sync carries nothing else by default.
    return f"{ROOT}/tombstones/{memory_id}.md"


def is_note_path(path: str) -> bool:
    return path.startswith(ROOT + "/") and path[-3:].lower() == ".md" and "/." not in path


def original_path(path: str) -> str:
    """Returns the path of the note that a sync tool's conflict copy was made from. Any other path is unchanged."""
    if "conflict" not in path.lower():
        return path
    import re

    return re.sub(r"(?i)(\.sync-conflict-[\w-]+| \([^()/]*conflicted copy[^()/]*\))+(?=\.md$)", "", path)


def link_to(memory: Memory, relation: str, alias: str = "") -> str:
    """Returns a line for ## Related. It always holds the target's id or its first part, which outlive a rename."""
    target = note_path(memory)[:-3]
    link = f"[[{target}|{alias}]]" if alias else f"[[{target}]]"
    return f"{relation} {link}" + ("" if target.endswith("-" + id_part(memory.id)) else f" ({memory.id})")
