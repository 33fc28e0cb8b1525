"""Reads Markdown that holds many memories: an agent's instructions or rules, a memory file, or a long note."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from ..errors import inform
from ..index.triggers import can_fire
from ..memory import calendar_day, shorten, today
from ..vault.layout import ROOT, slug
from ..vault.note import Note
from . import decisions
from .blocks import HEADING, PARAGRAPH, Block, blocks_of, comments, outside_code, without
from .instructions import client_file_names, is_instructions, is_rule_file
from .items import Item, skipped, typed
from .places import TOOL_FOLDER, repository_of, scope_of
from .statements import Prose, Statement, statements
from .wording import with_category

INDEX_LINE = re.compile(r"\W{0,4}\[[^\]\n]*\]\(([^:)\n]+\.md)\)[^\n]*")
NOTHING = re.compile(  # an include, a picture, a blank in a form, and what Claude Code puts atop every CLAUDE.md
    r"@\S+\.\w+|!\[[^\]]*\](?:\]|\(\S*\))|N/A|TB[CD]|This file provides guidance to .* in this repository\."
)
PATH_KEYS = ("paths", "globs", "applyto", "filematchpattern")
# Tools fence what they write with a tag of their own, or with two comments such as "BEGIN x" and "END x".
FENCE = re.compile(
    r"(?im)^ *(?:<(/?)(claude-mem-context|laravel-boost-guidelines)>"
    r"|<!--([^<>\n]{0,80}?)(?<![a-z])(?:begin|start|(end))(?![a-z])([^<>\n]{0,200})-->)"
)
BY_HAND = re.compile(r"manual|custom|user|ignore")  # such a fence keeps a tool away from what a person wrote
TITLE = 70  # characters
LARGE = 2000  # characters of a memory, of which an agent is shown so little that the user is told


def is_document(name: str) -> bool:
    return is_instructions(name)


def is_scoped(note: Note, name: str) -> bool:
    """Says whether a file's header limits it to some paths, which makes it a file of rules wherever it lies."""
    path = os.path.abspath(name)
    is_note = note.header.get("type") or f"/{ROOT}/" in path or decisions.PLACE.search(path)
    return any(key in note.header.entries for key in PATH_KEYS if key != "paths" or not is_note)


def is_list(note: Note) -> bool:
    blocks = [block for block in body_of(note) if block.kind != HEADING]
    return bool(blocks) and all(block.is_listed for block in blocks) and not note.fences


def _first_line(note: Note) -> int:
    return note.fences[0].count("\n") + len(note.header.lines) + 2 if note.fences else 1


def body_of(note: Note, left_out: Sequence[tuple[int, int]] = ()) -> list[Block]:
    """Gives the blocks of a note's body, without the spans `left_out` and the paragraphs that say nothing."""
    blocks = blocks_of(without("".join(note.body), left_out), _first_line(note))
    kept: list[Block] = []
    for block, following in zip(blocks, [*blocks[1:], None]):
        if block.kind != PARAGRAPH or not all(map(NOTHING.fullmatch, block.text.split("\n"))):
            kept.append(block)
        elif kept and following and (kept[-1].text.endswith(":") or _are_peers(kept[-1], following)):
            kept.append(block)  # without it, that label or heading would be over what follows
    return kept


def _are_peers(heading: Block, later: Block) -> bool:
    """Says whether both blocks are headings, and the later one is not under the first."""
    return heading.kind == later.kind == HEADING and len(later.mark) <= len(heading.mark)


def _generated(text: str) -> dict[tuple[int, int], str]:
    """Finds the outermost spans that a tool fenced as its own, each with the name in its fence."""
    found: dict[tuple[int, int], str] = {}
    opened: dict[str, int] = {}
    for fence in FENCE.finditer(outside_code(text)):
        name = fence[2] or " ".join(re.findall(r"[\w-]+", fence[3] + " " + fence[5])).lower().strip("-_ ")
        if not (fence[1] or fence[4]):
            opened[name] = fence.start()
        elif name and not BY_HAND.search(name):
            # An opening comment often says more than the closing one, such as "do not edit".
            starts = [opened.pop(each) for each in list(opened) if each.startswith(name)]
            while starts and found and next(reversed(found))[1] > starts[-1]:
                found.popitem()
            found.update({(start, fence.end()): name for start in starts[-1:]})
    return found


def read(note: Note, name: str) -> Iterator[Item]:
    """Gives an item for each statement of a file, and a skipped one for each part that is left out."""
    base, text = os.path.basename(name), "".join(note.body)
    generated = _generated(text)
    for (start, _), tool in generated.items():
        if tool != "memkit":
            line = _first_line(note) + text.count("\n", 0, start)
            yield skipped(f"{name} line {line}", f"it is a block that a tool generates ({tool})")
    if comments(without(text, list(generated))):
        inform(f"{name}: its HTML comments are left out")
    blocks = body_of(note, list(generated))
    index = {block for block in blocks if base == "MEMORY.md" and _is_index_line(block, name)}
    yield from (
        skipped(f"{name} line {block.number}", "it is a line of an index") for block in blocks if block in index
    )
    blocks = [_without_name(block, base) for block in blocks if block not in index]
    about = note.header.get("description")
    context = f"From {base}" + (about and f": {about}")
    fields = {"context": context, "paths": _globs(note) or _own_folder(name)}
    leads = leads_of(note, blocks)
    is_rules = is_rule_file(name) or is_scoped(note, name)
    if not leads and is_rules and not any(block.mark == "#" for block in blocks):
        leads = (Prose(os.path.splitext(base)[0]),)  # the only title that it has, which may be never-do.mdc
    found = [
        each
        for each in statements(blocks, leads)
        if not (index and each.blocks[-1].kind == HEADING and len(each.blocks) == 1)
    ]
    for statement, title in zip(found, titles_of(found)):
        if len(statement.text) > LARGE and len(statement.blocks) > 2:
            inform(
                f"{name} line {statement.blocks[0].number}: {len(statement.text):,} characters stay one memory, since "
                "their opening is too long to repeat; to have them cut, give it a heading that is not over the rest"
            )
        own = with_category(typed(fields, (), _hints(statement)), statement.body)
        yield item_of(statement, name, {**own, "title": title})


def leads_of(note: Note, blocks: Sequence[Block]) -> tuple[str, ...]:
    """Gives what the header says of all of the text, unless the text opens with the same for all of it."""
    tops = [block for block in blocks if block.mark == "#"]
    opening = takewhile(lambda block: block.kind == PARAGRAPH or [block] == tops, blocks) if len(tops) < 2 else ()
    repeated = {block.text.casefold().rstrip(".") for block in opening}
    said = dict.fromkeys(note.header.get(key) for key in ("title", "description"))
    return tuple(Prose(text) for text in said if text and text.casefold().rstrip(".") not in repeated)


def titles_of(found: Sequence[Statement]) -> list[str]:
    """Gives each statement a title: its own first words, from its nearest heading or label on if that is short.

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
    return Item(f"{name} line {statement.blocks[0].number}", fields)


def _globs(note: Note) -> Sequence[str]:
    """Cursor's and Copilot's are parted by commas, and often written as no YAML reader would take them."""
    header = note.header
    if header.get("alwaysapply").lower() == "true":
        return ()
    listed = ",".join(value for key in PATH_KEYS for value in header.values(key))
    globs: Iterable[str] = (glob.strip(" \"'") for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", listed))
    globs = [glob for glob in globs if glob]
    return globs if all(can_fire("paths", glob) for glob in globs) else ()


def _own_folder(name: str) -> Sequence[str]:
    """Instructions below a repository's root are for that folder alone."""
    folder = TOOL_FOLDER.sub("", os.path.realpath(os.path.dirname(name)))
    root = repository_of(folder)
    is_nested = root and root != folder and os.path.basename(name).lower() in client_file_names() and scope_of(name)
    return (os.path.relpath(folder, root) + "/",) if is_nested else ()
