"""Links between memories: the wikilinks under ## Related, followed both ways, added, removed and redirected."""

from __future__ import annotations

import os
import re
from functools import cached_property

from ..errors import MemkitError, UsageError, warn
from ..files import decode
from ..memory import make_id, shorten, unite
from ..push import BOM
from ..vault.layout import ID_PART, id_part, link_to, note_path
from ..vault.note import Note
from ..writer import Transaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable
    from typing import Callable

    from ..index.notes import NoteIndex
    from ..memory import Memory
    from ..vault.folder import Vault
    from ..workspace import Workspace

WIKILINK = re.compile(r"\[\[([^\[\]|#]+)([|#][^\[\]]*)?\]\](?: \(([\w-]+)\))?")  # name, heading or alias, id
RELATES_TO, MERGED_INTO = "relates to", "merged into"
HAS_LINKS = "live AND (links != '' OR instr(text, '[[') OR instr(context, '[['))"
LINKABLE = "live AND status != 'purged'"
MAX_RELATION = 40


class Link:
    """One wikilink of `line`. `target` is an id, or "" if no memory has that name."""

    def __init__(self, source: Memory, line: str, relation: str, name: str, target: str) -> None:
        self.source, self.line, self.relation, self.name, self.target = source, line, relation, name, target


def _key(name: str) -> str:
    """A name as Obsidian matches it."""
    if not name.isascii():
        import unicodedata

        name = unicodedata.normalize("NFC", name)
    return name.strip().lower().removesuffix(".md")


def _endings(path: str) -> list[str]:
    """Each name that reaches a file: its path from the vault's root or from any folder above it."""
    parts = _key(path).split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]


def _worded(relation: str) -> str:
    return " ".join(relation.lower().replace("-", " ").replace("_", " ").split())


def checked_relation(relation: str) -> str:
    worded = _worded(relation)
    if not worded.replace(" ", "").isalpha() or len(worded) > MAX_RELATION:
        expected = f"words of at most {MAX_RELATION} letters, such as builds-on"
        raise UsageError(f"a relation is {expected}, not {shorten(relation, MAX_RELATION)!r}")
    return worded


class Resolver:
    """Finds a link's memory by path or file name, as Obsidian does, and after a rename by the id in the link."""

    def __init__(self, index: NoteIndex) -> None:
        self.index = index

    def _id_where(self, condition: str, value: str) -> str:
        rows = self.index.rows(f"SELECT id FROM memories WHERE {LINKABLE} AND {condition}", (value,))
        return str(rows[0][0]) if rows else ""

    @cached_property
    def _tables(self) -> tuple[dict[str, str], dict[str, str]]:
        """Ids by name, and by their first part. Only a link that is not an exact path needs these."""
        by_name, by_id_part = dict[str, str](), dict[str, str]()
        rows = self.index.rows(f"SELECT id, path FROM memories WHERE {LINKABLE} ORDER BY length(path) DESC")
        for memory_id, path in rows:
            name, part = _key(path), id_part(memory_id)
            by_name[name] = by_name[name.rpartition("/")[2]] = memory_id
            if len(part) == ID_PART:  # a shorter one ends other names by chance
                by_id_part[part] = "" if part in by_id_part else memory_id
        by_name.pop("", None)  # staged memories have no path
        return by_name, by_id_part

    def target(self, match: re.Match[str]) -> str:
        exact = self._id_where("id = ?", match[3]) if match[3] else ""
        if exact := exact or self._id_where("n = (SELECT n FROM files WHERE path = ?)", match[1] + ".md"):
            return exact
        key, (by_name, by_id_part) = _key(match[1]), self._tables
        return by_name.get(key) or by_id_part.get(key.rpartition("-")[2]) or by_name.get(key.rpartition("/")[2], "")

    def first_target(self, line: str) -> str:
        found = WIKILINK.search(line)
        return self.target(found) if found else ""

    def links_in(self, memory: Memory, line: str) -> list[Link]:
        relation = _worded(line.partition("[[")[0].strip(" :")) or RELATES_TO
        return [Link(memory, line, relation, found[1].strip(), self.target(found)) for found in WIKILINK.finditer(line)]

    def links_of(self, memory: Memory) -> list[Link]:
        return [link for line in memory.links for link in self.links_in(memory, line)]

    def without(self, lines: Iterable[str], targets: Container[str]) -> tuple[str, ...]:
        """The lines less their links to these memories. A line that is left with no link goes too."""
        edits = ((line, WIKILINK.sub(lambda at: "" if self.target(at) in targets else at[0], line)) for line in lines)
        return tuple(new.strip() for old, new in edits if new == old or "[[" in new)


class VaultNames:
    """Says whether Obsidian finds a file for a name. Links may go to any file of the vault, not only to memories."""

    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._names: set[str] | None = None

    def __contains__(self, name: str) -> bool:
        if os.path.exists(self.vault.absolute(name.strip() + ".md")):
            return True
        if self._names is None:
            self._names = set()
            for folder, subfolders, files in os.walk(self.vault.root):
                subfolders[:] = [subfolder for subfolder in subfolders if not subfolder.startswith(".")]
                for file in files:
                    self._names.update(_endings(f"{folder}/{file}"[len(self.vault.root) + 1 :]))
        return _key(name).lstrip("./") in self._names


def links_around(index: NoteIndex, memory: Memory) -> tuple[list[Link], list[Link]]:
    """The links from a memory, and those to it."""
    name = note_path(memory)[:-3].rpartition("/")[2]
    sign = max(re.split(r"[^ -~]", name), key=len).lower()  # SQLite folds the case of ASCII only
    where = "live AND links != '' AND (instr(lower(links), ?) OR instr(lower(links), ?))"
    sources = index.select_fresh(where, (sign, id_part(memory.id)))
    resolver = Resolver(index)
    inward = [link for source in sources for link in resolver.links_of(source) if link.target == memory.id]
    return resolver.links_of(memory), inward


def is_linkable(memory: Memory) -> bool:
    return not set("[]|#\n") & set(memory.path)


def add_link(transaction: Transaction, source: Memory, target: Memory, relation: str) -> Memory:
    if source.id == target.id:
        raise UsageError(f"{source.id} cannot link to itself")
    if not is_linkable(target):
        raise MemkitError(f"Obsidian cannot link to {target.path}; take [ ] | and # out of its name")
    _pin_id(transaction, target)
    known = Resolver(transaction.index).links_of(source)
    if any((link.target, link.relation) == (target.id, relation) for link in known):
        return source
    return transaction.update(source, touch=False, links=(*source.links, link_to(target, relation)))


def _pin_id(transaction: Transaction, memory: Memory) -> None:
    """A hand-written note's id comes from its path until it is written down, and a rename would change it."""

    def edit(data: bytes) -> bytes:
        note = Note(decode(data, memory.path), memory.path)
        note.edit(memory, memory)
        return BOM * data.startswith(BOM) + str(note).encode()

    writable = os.access(transaction.vault.absolute(memory.path), os.W_OK) and not transaction.vault.unwritable()
    out_of_reach = not writable or memory.path in transaction.index.problems()
    if memory.id == make_id("path", memory.path) and not transaction.workspace.dry_run and not out_of_reach:
        transaction.vault.rewrite(memory.path, edit)
        transaction.index.note_own_writes([memory.path])


def remove_link(transaction: Transaction, source: Memory, target: Memory, relation: str = "") -> Memory:
    """Remove the links of one relation, or of any."""
    resolver, lines = Resolver(transaction.index), list[str]()
    for line in source.links:
        is_meant = any(relation in ("", link.relation) for link in resolver.links_in(source, line))
        lines += resolver.without([line], [target.id]) if is_meant else [line]
    return transaction.update(source, touch=False, links=tuple(lines))


def redirect(transaction: Transaction, new_target: Callable[[Memory, re.Match[str]], Memory | None]) -> int:
    """Point each wikilink for which `new_target` gives a memory at that one. Returns how many notes changed."""
    changed = 0
    for indexed in transaction.index.each(HAS_LINKS):
        memory = transaction.changed.get(indexed.id, indexed)

        def pointed(match: re.Match[str], source: Memory = memory) -> str:
            target = new_target(source, match)
            if not target or not is_linkable(target):
                return match[0]
            remark = f" ({match[3]})" if match[3] and not transaction.get(match[3]) else ""  # the user's, not an id
            return link_to(target, "").lstrip().replace("]]", f"{match[2] or ''}]]") + remark

        fields = {name: WIKILINK.sub(pointed, getattr(memory, name)) for name in ("text", "context")}
        links = tuple(WIKILINK.sub(pointed, line) for line in memory.links)
        try:
            links = links if links == memory.links else unite(links)
            changed += transaction.update(memory, touch=False, links=links, **fields) is not memory
        except MemkitError as error:
            warn(f"{error}; its link was not redirected")
    return changed


def repair_links(workspace: Workspace) -> int:
    """Mend the links that lead nowhere in Obsidian since their note was renamed. Returns how many notes changed."""
    with Transaction(workspace) as transaction:
        if workspace.index.outage:
            return 0
        workspace.index.refresh(everything=True)
        resolver, names = Resolver(workspace.index), VaultNames(workspace.vault)

        def renamed(_: Memory, match: re.Match[str]) -> Memory | None:
            target_id = resolver.target(match)
            target = transaction.get(target_id) if target_id and match[1] not in names else None
            return target if target and target.path else None

        return redirect(transaction, renamed)
