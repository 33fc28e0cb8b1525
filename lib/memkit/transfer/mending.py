"""Replaces what memkit 0.1 imported. It kept a bullet without its heading and a note as one text, and named no file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from ..errors import MemkitError
from ..files import read_text
from ..memory import RETIRED, Memory, content_key
from ..secrets import clean
from ..store.draft import guess_category, title_of
from ..store.transaction import Transaction
from ..vault.folder import MAX_NOTE_BYTES
from ..vault.note import Note
from . import decisions, documents
from .blocks import HEADING, blocks_of
from .items import Item
from .places import is_in_project, repository_of, scope_of
from .renewal import is_as_imported
from .wording import with_category

FRAGMENT = re.compile(r"From ([^\n]+?\.\w+)(?:, under [^\n]*)?")  # the context of a bullet


def is_old(memory: Memory) -> bool:
    """Whether memkit 0.1 imported it, and it still has the text that gave it its id."""
    is_unmarked = memory.source == "import" and not memory.import_checksum
    return is_unmarked and memory.id == content_key(memory.project, memory.text)


def file_of(memory: Memory) -> str:
    """The name of the file that an old memory was a bullet of, or ""."""
    found = FRAGMENT.fullmatch(memory.context.partition("\n")[0])
    return found[1] if found else ""


def is_edited(old: Memory, new: Memory) -> bool:
    """Whether an old memory has something that neither its source nor memkit 0.1 gave it."""
    has_own_context = old.context not in ("", new.context) and not file_of(old)
    has_own_category = old.category not in (new.category, guess_category(old.text))
    differs = any(getattr(old, name) not in ("", (), getattr(new, name)) for name in ("importance", "paths", "expires"))
    return has_own_context or has_own_category or differs


def is_misread(memory: Memory) -> bool:
    """Whether an old memory of a whole note shows that it is not what the note meant."""
    hides_sections = any(block.kind == HEADING for block in blocks_of(memory.context))
    was_guessed = memory.category == "preference" == guess_category(memory.text)
    is_false_preference = was_guessed and with_category({}, memory.text)["category"] != "preference"
    lost_title = memory.text.startswith(("- ", "* ", "## ")) and memory.title != title_of(memory.text)
    return hides_sections or lost_title or is_false_preference or decisions.has_ended(memory.status)


def _bullets(file: str) -> set[str]:
    try:
        note = Note(read_text(file, MAX_NOTE_BYTES).replace("\r\n", "\n"), "")
    except (MemkitError, OSError):
        return set()
    return {content_key("", clean(block.bullet)) for block in documents.body_of(note) if block.bullet}


def _namesakes(file: str) -> Iterator[str]:
    name, root = os.path.basename(file), repository_of(file)
    for folder, subfolders, files in os.walk(root) if root else ():
        subfolders[:] = [each for each in subfolders if each not in (".git", "node_modules")]
        if name in files and os.path.realpath(f"{folder}/{name}") != file:
            yield f"{folder}/{name}"


class Mending:
    def __init__(self, transaction: Transaction, imported: Sequence[Memory]) -> None:
        self.transaction, self.naming = transaction, transaction.workspace.naming
        self.old = {memory.id: memory for memory in imported if is_old(memory)}
        self.fragments = [memory for memory in self.old.values() if file_of(memory)]
        self.misread = {(m.project, m.title): m for m in self.old.values() if " " in m.title and is_misread(m)}
        self.replaced: dict[str, Item] = {}  # by the old memory's id, an item of its file
        self.scopes: dict[str, set[str]] = {}  # where each file's memories go
        # Every part of a long note asks about that note's whole text.
        self.refusal = lru_cache(4)(self._refusal)
        self.with_text = lru_cache(4)(self._with_text)

    def _with_text(self, text: str, scopes: tuple[str, ...]) -> list[Memory]:
        text = clean(text)
        keys = (content_key(scope, text) for scope in scopes)
        return [self.old[key] for key in keys if key in self.old]

    def _refusal(self, text: str, scopes: tuple[str, ...]) -> str:
        text = clean(text)
        if known := self.transaction.with_text(scopes, text):
            return f"it was {known.status} here" if known.status in RETIRED and not is_as_imported(known) else ""
        began_so = self.transaction.get(content_key(scopes[0], text))
        return "it was edited here" if began_so and began_so.source == "import" else ""

    def leave_out_refused(self, item: Item, scopes: tuple[str, ...]) -> str:
        """What the user retired or reworded must not come back with a heading. Returns why nothing is left, or ""."""
        text, reason, kept = item.fields["text"], "", 0
        for earlier, part in item.earlier.items():
            if earlier != item.fields["text"] and (refusal := self.refusal(earlier, scopes)):
                text, reason = text.replace("\n" + part if "\n" + part in text else part, "", 1), refusal
            else:
                kept += part != item.fields["text"]
        item.fields["text"] = text.strip() if reason else text
        return "" if kept and item.fields["text"] else reason

    def note_replaced(self, item: Item, scopes: tuple[str, ...]) -> list[Memory]:
        """The old memories that a draft stands for. A misread note that has changed since is known by its title."""
        if not self.old:
            return []
        self.scopes.setdefault(item.file, set()).update(scopes)
        name = os.path.basename(item.where.rpartition(" line ")[0])
        if name.lower() not in documents.LISTS or item.fields.get("default_project") is None:
            scopes = (*scopes, *self.naming.projects.current().names, "")  # where memkit 0.1 put it
        found = [old for text in item.earlier for old in self.with_text(text, scopes) if file_of(old) in ("", name)]
        found = found or [self.misread[key] for key in product(scopes, item.names) if key in self.misread]
        self.replaced.update((memory.id, item) for memory in found)
        return found

    def note_dropped(self, source: Item) -> None:
        """Add the bullets of a file that no draft stands for: an index's lines, and what the file has lost since."""
        file = source.file
        if not (
            fragments := [memory for memory in self.fragments if file_of(memory) == os.path.basename(source.where)]
        ):
            return
        own, scope = _bullets(file), scope_of(source.where)
        scopes = self.scopes.get(file) or set(self.naming.named(scope).names if scope else ("",))
        contexts = {memory.context for memory in fragments if content_key("", memory.text) in own}
        elsewhere = {key for namesake in _namesakes(file) for key in _bullets(namesake)}
        for memory in fragments:
            key = content_key("", memory.text)
            if key in own:
                is_ours = memory.project in scopes or bool(documents.INDEX_LINE.fullmatch(memory.text))
            else:
                is_placed = is_in_project(self.naming, file, memory.project) or memory.context in contexts
                is_ours = scope is not None and memory.project in scopes and is_placed and key not in elsewhere
            if is_ours:
                self.replaced.setdefault(memory.id, source)
