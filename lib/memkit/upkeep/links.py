"""Links between memories: the wikilinks under ## Related, followed both ways."""

from __future__ import annotations

import re

from ..vault.layout import ID_PART, note_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..index.notes import NoteIndex
    from ..memory import Memory

WIKILINK = re.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\](?: \(([\w-]+)\))?")


class Link:
    """One wikilink of `line`. `target` is an id, or "" if no memory has that name."""

    def __init__(self, source: Memory, line: str, relation: str, name: str, target: str) -> None:
        self.source, self.line, self.relation, self.name, self.target = source, line, relation, name, target


class Resolver:
    """Finds a link's memory by path or file name, as Obsidian does, and after a rename by the id in the link."""

    def __init__(self, index: NoteIndex) -> None:
        self.by_name: dict[str, str] = {}
        self.by_id: dict[str, str] = {}
        rows = index.rows("SELECT id, path FROM memories WHERE live AND status != 'purged' ORDER BY length(path) DESC")
        for memory_id, path in rows:
            name = path[:-3].lower()
            self.by_name[name] = self.by_name[name.rpartition("/")[2]] = memory_id
            self.by_id[memory_id] = self.by_id[memory_id.removeprefix("m-")[:ID_PART].lower()] = memory_id

    def links_of(self, memory: Memory) -> Iterable[Link]:
        for line in memory.links:
            relation = line.partition("[[")[0].strip(" :") or "relates to"
            for name, memory_id in WIKILINK.findall(line):
                key = name.strip().lower().removesuffix(".md")
                target = (
                    self.by_id.get(memory_id) or self.by_name.get(key) or self.by_id.get(key.rpartition("-")[2], "")
                )
                yield Link(memory, line, relation, name.strip(), target or self.by_name.get(key.rpartition("/")[2], ""))


def links_around(index: NoteIndex, memory: Memory) -> tuple[list[Link], list[Link]]:
    """The links from a memory, and those to it."""
    signs = (note_path(memory)[:-3].rpartition("/")[2].lower(), memory.id.removeprefix("m-")[:ID_PART].lower())
    sources = index.select_fresh("live AND links != '' AND (instr(lower(links), ?) OR instr(lower(links), ?))", signs)
    if not (sources or memory.links):
        return [], []
    resolver = Resolver(index)
    inward = [link for source in sources for link in resolver.links_of(source) if link.target == memory.id]
    return list(resolver.links_of(memory)), inward
