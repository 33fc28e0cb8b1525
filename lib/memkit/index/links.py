"""Finds the links between memories, which are the wikilinks under ## Related, in both directions."""

import os
import re
import unicodedata
from collections.abc import Container, Iterable
from functools import cached_property
from typing import NamedTuple

from ..memory import Memory
from ..vault.folder import Vault
from ..vault.layout import ID_PART, RELATES_TO, id_part, note_path
from .notes import NoteIndex

WIKILINK = re.compile(r"\[\[([^\[\]|#]+)([|#][^\[\]]*)?\]\](?: \(([\w-]+)\))?")  # name, heading or alias, id


class Link(NamedTuple):
    """Stands for one wikilink of `line`. `target` is an id, or "" if no memory has that name."""

    source: Memory
    line: str
    relation: str
    name: str
    target: str


def _key(name: str) -> str:
    """Returns a name in the form in which Obsidian matches it."""
    return unicodedata.normalize("NFC", name).strip().lower().removesuffix(".md")


def worded_relation(relation: str) -> str:
    return " ".join(relation.lower().replace("-", " ").replace("_", " ").split())


class Resolver:
    """Finds a link's memory by path or file name, as Obsidian does, and after a rename by the id in the link."""

    def __init__(self, index: NoteIndex) -> None:
        self.index = index

    @cached_property
    def _tables(self) -> tuple[dict[str, str], dict[str, str]]:
        """Returns ids by name, and by their first part. Only a link that is not an exact path needs these."""
        by_name, by_id_part = dict[str, str](), dict[str, str]()
        for memory_id, path in self.index.paths_by_id().items():
            name, part = _key(path), id_part(memory_id)
            by_name[name] = by_name[name.rpartition("/")[2]] = memory_id
            if len(part) == ID_PART:  # a shorter one ends other names by chance
                by_id_part[part] = "" if part in by_id_part else memory_id
        by_name.pop("", None)  # staged memories have no path
        return by_name, by_id_part

    def target(self, match: re.Match[str]) -> str:
        if exact := self.index.link_target(match[3] or "", match[1] + ".md"):
            return exact
        key, (by_name, by_id_part) = _key(match[1]), self._tables
        return by_name.get(key) or by_id_part.get(key.rpartition("-")[2]) or by_name.get(key.rpartition("/")[2], "")

    def first_target(self, line: str) -> str:
        found = WIKILINK.search(line)
        return self.target(found) if found else ""

    def links_in(self, memory: Memory, line: str) -> list[Link]:
        relation = worded_relation(line.partition("[[")[0].strip(" :")) or RELATES_TO
        return [Link(memory, line, relation, found[1].strip(), self.target(found)) for found in WIKILINK.finditer(line)]

    def links_of(self, memory: Memory) -> list[Link]:
        return [link for line in memory.links for link in self.links_in(memory, line)]

    def without(self, lines: Iterable[str], targets: Container[str]) -> tuple[str, ...]:
        """Returns the lines less their links to these memories. A line that is left with no link goes too."""
        edits = ((line, WIKILINK.sub(lambda at: "" if self.target(at) in targets else at[0], line)) for line in lines)
        return tuple(new.strip() for old, new in edits if new == old or "[[" in new)


class VaultNames:
    """Says whether Obsidian finds a file for a name. Links may go to any file of the vault, not only to memories."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault

    @cached_property
    def _names(self) -> set[str]:
        """Returns each file's path from the vault's root and from every folder above it."""
        names = set[str]()
        for folder, subfolders, files in os.walk(self.vault.root):
            subfolders[:] = [subfolder for subfolder in subfolders if not subfolder.startswith(".")]
            for file in files:
                parts = _key(f"{folder}/{file}"[len(self.vault.root) + 1 :]).split("/")
                names.update("/".join(parts[at:]) for at in range(len(parts)))
        return names

    def __contains__(self, name: str) -> bool:
        return os.path.exists(self.vault.absolute(name.strip() + ".md")) or _key(name).lstrip("./") in self._names


def links_around(index: NoteIndex, memory: Memory) -> tuple[list[Link], list[Link]]:
    """Returns the links from a memory, and those to it."""
    name = note_path(memory)[:-3].rpartition("/")[2]
    part = max(re.split(r"[^ -~]", name), key=len).lower()
    sources = index.with_links_holding(part, id_part(memory.id))
    resolver = Resolver(index)
    inward = [link for source in sources for link in resolver.links_of(source) if link.target == memory.id]
    return resolver.links_of(memory), inward


def is_linkable(memory: Memory) -> bool:
    return not set("[]|#\n") & set(memory.path)
