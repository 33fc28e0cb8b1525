"""Reads Markdown that holds many memories: an agent's instructions or rules, a memory file, or a long note."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from ..errors import inform
from ..index.triggers import can_fire
from ..memory import calendar_day, shorten, today
from ..vault.layout import ROOT, slug
from ..vault.note import Note
from . import decisions
from .blocks import COMMENT, HEADING, PARAGRAPH, Block, blocks_of, matches_outside_code, without
from .instructions import client_file_names, instructed_folder, is_rule_file
from .items import Item, skipped, typed, with_category
from .places import source_of
from .statements import Prose, Statement, statements

INDEX_LINE = re.compile(r"\W{0,4}\[[^\]\n]*\]\(([^:)\n]+\.md)\)[^\n]*")
FILLER = re.compile(  # an include, a picture, a blank in a form, and what Claude Code puts atop every CLAUDE.md
    r"@\S+\.\w+|!\[[^\]]*\](?:\]|\(\S*\))|N/A|TB[CD]|This file provides guidance to .* in this repository\."
)
PATH_KEYS = ("paths", "globs", "applyto", "filematchpattern")
GENERATED = re.compile(  # the blocks that memory tools write into instruction files
    r"(?ms)^ *(?:<(claude-mem-context)>.*?</\1>|<!-- memkit:begin -->.*?<!-- memkit:end -->)"
)
TITLE = 70  # characters
LARGE = 2000  # characters of a memory, of which an agent is shown so little that the user is told


def is_scoped(note: Note, name: str) -> bool:
    """Says whether a file's header limits it to some paths, which makes it a file of rules wherever it lies."""
    path = os.path.abspath(name)
    is_note = note.header.get("type") or f"/{ROOT}/" in path or decisions.PLACE.search(path)
    return any(key in note.header.entries for key in PATH_KEYS if key != "paths" or not is_note)


def is_list(note: Note) -> bool:
    """Says whether a file has only list items and headings."""
    blocks = [block for block in body_of(note) if block.kind != HEADING]
    return bool(blocks) and all(block.is_listed for block in blocks) and not note.fences


def _first_line(note: Note) -> int:
    return note.fences[0].count("\n") + len(note.header.lines) + 2 if note.fences else 1


def body_of(note: Note) -> list[Block]:
    """Returns the blocks of a note's body, without those that are generated or say nothing."""
    blocks = blocks_of(without(GENERATED, "".join(note.body)), _first_line(note))
    kept: list[Block] = []
    for block, after in zip(blocks, [*blocks[1:], None]):
        if block.kind != PARAGRAPH or not all(map(FILLER.fullmatch, block.text.split("\n"))):
            kept.append(block)
        elif kept and after:
            is_whole_section = kept[-1].kind == after.kind == HEADING and len(after.mark) <= len(kept[-1].mark)
            if is_whole_section or kept[-1].text.endswith(":"):
                kept.append(block)  # without it, that heading or label would be over what comes next
    return kept


def read(note: Note, name: str) -> Iterator[Item]:
    """Returns an item for each statement of a file, and a skipped one for each part that is left out."""
    base, text = os.path.basename(name), "".join(note.body)
    for match in matches_outside_code(GENERATED, text):
        if tool := match[1]:
            line = _first_line(note) + text.count("\n", 0, match.start())
            yield skipped(f"{name} line {line}", f"it is a block that a tool generates ({tool})")
    if matches_outside_code(COMMENT, without(GENERATED, text)):
        inform(f"{name}: its HTML comments are left out")
    blocks = body_of(note)
    index = [block for block in blocks if base == "MEMORY.md" and _is_index_line(block, name)]
    yield from (skipped(f"{name} line {block.number}", "it is a line of an index") for block in index)
    blocks = [_without_name(block, base) for block in blocks if block not in index]
    about = note.header.get("description")
    fields = {"context": f"From {base}" + (about and f": {about}"), "paths": _globs(note) or _own_folder(name)}
    leads = leads_of(note, blocks)
    is_rules = is_rule_file(name) or is_scoped(note, name)
    if not leads and is_rules and not any(block.mark == "#" for block in blocks):
        leads = (Prose(os.path.splitext(base)[0]),)  # the only title that it has, which may be never-do.mdc
    found = list(statements(blocks, leads))
    if index:  # whose headings are now empty
        found = [each for each in found if [block.kind for block in each.blocks] != [HEADING]]
    for statement, title in zip(found, titles_of(found)):
        if len(statement.text) > LARGE and len(statement.blocks) > 2:
            inform(
                f"{name} line {statement.blocks[0].number}: {len(statement.text):,} characters stay one memory, since "
                "their opening is too long to repeat; to have them cut, give it a heading that is not over the rest"
            )
        heading = statement.headings.rpartition("›")[2]  # which may name a category
        own = with_category(typed(fields, (), [heading]), statement.body)
        yield item_of(statement, name, {**own, "title": title})


def leads_of(note: Note, blocks: Sequence[Block]) -> tuple[str, ...]:
    """Returns the header's title and description as leads, unless the text itself opens with them."""
    tops = [block for block in blocks if block.mark == "#"]
    opening = takewhile(lambda block: block.kind == PARAGRAPH or [block] == tops, blocks) if len(tops) < 2 else ()
    repeated = {block.text.casefold().rstrip(".") for block in opening}
    said = dict.fromkeys(note.header.get(key) for key in ("title", "description"))
    return tuple(Prose(text) for text in said if text and text.casefold().rstrip(".") not in repeated)


def titles_of(found: Sequence[Statement]) -> list[str]:
    """Returns a title for each statement: its first words, after its nearest heading or label if that is short.

    Those that would get the same file name are titled from the first word in which their texts differ. A title is
    always a part of the text, since any other would be shown to agents without what governs it.
    """
    titles, alike = [], dict[str, list[int]]()
    for at, statement in enumerate(found):
        text, body = statement.text, statement.body
        nearest = text.removesuffix(body).rpartition(" › ")[2]
        titles.append(_title(nearest + body if len(nearest) <= TITLE // 2 else body))
        alike.setdefault(slug(titles[-1]), []).append(at)
    for group in (group for group in alike.values() if len(group) > 1):
        words = [found[at].text.split() for at in group]
        shared = next((at for at, column in enumerate(zip(*words)) if len(set(column)) > 1), None)
        for at, own in zip(group, words if shared is not None else ()):
            titles[at] = _title(" ".join(own[shared:]))
    return titles


def _title(text: str) -> str:
    words = (word for word in text[: TITLE * 4].split() if word.strip("-#>|") and not word.startswith("```"))
    return shorten(" ".join(words), TITLE).rstrip(".:")


def _is_index_line(block: Block, name: str) -> bool:
    """Says whether a list item opens with a link to another note, and so is only an index entry."""
    link, folder = block.is_listed and INDEX_LINE.fullmatch(block.text), os.path.dirname(os.path.abspath(name))
    return bool(link and (folder.endswith("/memory") or os.path.exists(f"{folder}/{link[1]}")))


def _without_name(block: Block, name: str) -> Block:
    """Takes the file's name off a heading, since a title such as "CLAUDE.md" tells nothing."""
    is_named = block.kind == HEADING and block.text.lower().startswith(name.lower())
    return replace(block, text=block.text[len(name) :].lstrip(" -–—:")) if is_named else block


def item_of(statement: Statement, name: str, fields: dict[str, Any]) -> Item:
    """Makes an item of a statement. One under a heading with a past date, as in a log, has that date."""
    fields = {**fields, "text": statement.text}
    days = [day for day in map(calendar_day, re.findall(r"\d{4}-\d\d-\d\d", statement.headings)) if "" < day <= today()]
    if days and not fields.get("created"):
        fields.update(created=days[-1], updated=days[-1])
    return Item(f"{name} line {statement.blocks[0].number}", fields)


def _globs(note: Note) -> Sequence[str]:
    """Returns the globs of a header. Cursor's and Copilot's are parted by commas, and are often not valid YAML."""
    if note.header.get("alwaysapply").lower() == "true":
        return ()
    listed = ",".join(value for key in PATH_KEYS for value in note.header.values(key))
    globs = [glob for each in re.findall(r"(?:\{[^{}]*\}|[^,])+", listed) if (glob := each.strip(" \"'"))]
    return globs if all(can_fire("paths", glob) for glob in globs) else ()


def _own_folder(name: str) -> Sequence[str]:
    """Returns the subfolder of a repository that an instruction file applies to, as a memory's `paths`."""
    root = os.path.basename(name).lower() in client_file_names() and source_of(name).root
    folder = instructed_folder(os.path.realpath(os.path.dirname(name)))
    return (os.path.relpath(folder, root) + "/",) if root and folder.startswith(root + "/") else ()
