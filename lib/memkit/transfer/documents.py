"""Reads Markdown that holds many memories: an agent's instructions or rules, a memory file, or a long note."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..index.signs import can_fire
from ..memory import calendar_day, today
from ..recall.block import MAX_CHARACTERS
from ..vault.note import Note
from .blocks import HEADING, PARAGRAPH, Block, blocks_of
from .instructions import client_file_names, is_instructions, is_rule_file
from .items import Item, skipped, typed
from .leads import Earlier, gist
from .places import TOOL_FOLDER, repository_of, scope_of
from .statements import Statement, statements
from .wording import with_category

INDEX_LINE = re.compile(r"\W{0,4}\[[^\]\n]*\]\(([^:)\n]+\.md)\)[^\n]*")
NOTHING = re.compile(  # an include, a picture, a blank in a form, and what Claude Code puts atop every CLAUDE.md
    r"@\S+\.\w+|!\[[^\]]*\](?:\]|\(\S*\))|N/A|TB[CD]|This file provides guidance to .* in this repository\."
)


def is_document(name: str) -> bool:
    return is_instructions(name)


def is_list(note: Note) -> bool:
    blocks = [block for block in body_of(note) if block.kind != HEADING]
    return bool(blocks) and all(block.is_listed for block in blocks) and not note.fences


def body_of(note: Note) -> list[Block]:
    above = note.fences[0].count("\n") + len(note.header.lines) + 1 if note.fences else 0
    blocks = blocks_of("".join(note.body), above + 1)
    return [b for b in blocks if b.kind != PARAGRAPH or not all(map(NOTHING.fullmatch, b.text.split("\n")))]


def read(note: Note, name: str) -> Iterator[Item]:
    base, blocks = os.path.basename(name), body_of(note)
    index = {block for block in blocks if base == "MEMORY.md" and _is_index_line(block, name)}
    yield from (
        skipped(f"{name} line {block.number}", "it is a line of an index") for block in blocks if block in index
    )
    blocks = [_without_name(block, base) for block in blocks if block not in index]
    about = note.header.get("description")
    context = f"From {base}" + (about and f": {about}")
    fields = {"context": context, "paths": _globs(note) or _own_folder(name)}
    leads = leads_of(note, blocks)
    if not leads and is_rule_file(name) and not any(block.mark == "#" for block in blocks):
        leads = (Earlier(os.path.splitext(base)[0]),)  # the only title that it has, which may be never-do.mdc
    for statement in statements(blocks, leads):
        if not (index and statement.blocks[0].kind == HEADING):
            yield item_of(statement, name, with_category(typed(fields, (), _hints(statement)), statement.body))


def leads_of(note: Note, blocks: Sequence[Block]) -> tuple[str, ...]:
    """What the header says of all of the text, unless its one top heading says the same."""
    tops = [block.text.casefold() for block in blocks if block.mark == "#"]
    said = dict.fromkeys(note.header.get(key) for key in ("title", "description"))
    return tuple(Earlier(gist(text)) for text in said if text and tops != [text.casefold().rstrip(".")])


def _is_index_line(block: Block, name: str) -> bool:
    """It opens with a link to a note, which holds the memory itself."""
    link, folder = block.is_listed and INDEX_LINE.fullmatch(block.text), os.path.dirname(os.path.abspath(name))
    return bool(link and (folder.endswith("/memory") or os.path.exists(f"{folder}/{link[1]}")))


def _hints(statement: Statement) -> list[str]:
    """The last word of the nearest heading may name a category, but "Code organization" is no company."""
    words = statement.headings.rpartition("›")[2].lower().split()
    return [] if len(words) > 1 and words[-1].startswith("organi") else words[-1:]


def _without_name(block: Block, name: str) -> Block:
    """A title such as "CLAUDE.md" tells nothing."""
    is_named = block.kind == HEADING and block.text.lower().startswith(name.lower())
    return Block(HEADING, block.number, block.text[len(name) :].lstrip(" -–—:"), block.mark) if is_named else block


def item_of(statement: Statement, name: str, fields: dict[str, Any]) -> Item:
    fields = {**fields, "text": statement.text}
    days = [day for day in map(calendar_day, re.findall(r"\d{4}-\d\d-\d\d", statement.headings)) if "" < day <= today()]
    if days and not fields.get("created"):  # an entry of a log
        fields.update(created=days[-1], updated=days[-1])
    if len(statement.text) > MAX_CHARACTERS and statement.lead:
        # An agent is shown the passage that matched, and then a title if that has words of its own.
        fields["title"] = f"{statement.lead[-60:].strip()} ({os.path.basename(name)})"
    return Item(f"{name} line {statement.blocks[0].number}", fields)


def _globs(note: Note) -> Sequence[str]:
    """Cursor's and Copilot's are parted by commas, and often written as no YAML reader would take them."""
    header = note.header
    if header.get("alwaysapply").lower() == "true":
        return ()
    listed = ",".join(value for key in ("paths", "globs", "applyto") for value in header.values(key))
    globs: Iterable[str] = (glob.strip(" \"'") for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", listed))
    globs = [glob for glob in globs if glob]
    return globs if all(can_fire("paths", glob) for glob in globs) else ()


def _own_folder(name: str) -> Sequence[str]:
    """Instructions below a repository's root are for that folder alone."""
    folder = TOOL_FOLDER.sub("", os.path.realpath(os.path.dirname(name)))
    root = repository_of(folder)
    is_nested = root and root != folder and os.path.basename(name).lower() in client_file_names() and scope_of(name)
    return (os.path.relpath(folder, root) + "/",) if is_nested else ()
