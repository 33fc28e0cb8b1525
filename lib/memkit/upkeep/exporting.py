"""Memories as JSON that imports back whole, and as a Graphviz graph."""

from __future__ import annotations

import json

from ..errors import printable
from ..memory import CATEGORIES, FIELDS, shorten
from ..strength import strength
from ..usage import UNUSED
from .links import Resolver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..filters import Filters
    from ..memory import Memory
    from ..workspace import Workspace

FORMAT, VERSION = "memkit", 1
ALWAYS = ("id", "text", "category", "project", "tags")
COLOURS = dict(zip(CATEGORIES, ("#f6c667", "#9ecdf0", "#8fd9b6", "#e6b3d3", "#d4d4d4")))
LABEL_WIDTH, LABEL_LINES = 15, 4


def document(workspace: Workspace, filters: Filters) -> dict[str, Any]:
    """`memories` is an iterator. Tombstones come along, so that what was purged here stays purged there."""
    uses = workspace.usage.of()

    def entry(memory: Memory) -> dict[str, Any]:
        fields = {name: value for name in FIELDS if (value := getattr(memory, name)) or name in ALWAYS}
        fields["project"] = memory.project or None
        return {**fields, "use": vars(uses[memory.id])} if memory.id in uses else fields

    tombstones = workspace.index.rows("SELECT id, key FROM memories WHERE live AND status = 'purged' ORDER BY id")
    return {
        "format": FORMAT,
        "version": VERSION,
        "tombstones": [{"id": memory_id, "key": key} for memory_id, key in tombstones],
        "memories": map(entry, _by_id(workspace, filters)),
    }


def _by_id(workspace: Workspace, filters: Filters) -> Iterator[Memory]:
    """In an order that does not depend on the index, so that two exports can be compared."""
    last = ""
    while page := workspace.index.select("live AND status != 'purged' AND id > ? ORDER BY id LIMIT 2000", (last,)):
        yield from filter(filters.accepts, page)
        last = page[-1].id


def json_lines(whole: dict[str, Any]) -> Iterator[str]:
    """One JSON object with a memory on each line."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    yield json.dumps({**whole, "memories": []}).removesuffix("]}")
    held = ""
    for entry in whole["memories"]:
        if held:
            yield held + ","
        held = encode(entry)
        held = held if printable(held) == held else json.dumps(entry)
    yield held + "\n" * bool(held) + "]}"


def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities even between quotes."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n") + '"'


def _label(title: str) -> str:
    lines = [""]
    for word in shorten(title, (LABEL_WIDTH - 2) * LABEL_LINES).split():
        for at in range(0, len(word), LABEL_WIDTH):
            piece = word[at : at + LABEL_WIDTH]
            if lines[-1] and len(lines[-1]) + len(piece) >= LABEL_WIDTH:
                lines.append("")
            lines[-1] = f"{lines[-1]} {piece}".lstrip()
    return "\n".join(lines)


def dot_lines(workspace: Workspace, filters: Filters) -> Iterable[str]:
    """The recalled memories as circles, sized by strength and coloured by category, and the links between them."""
    uses, resolver = workspace.usage.of(), Resolver(workspace.index)
    key = "".join(f'<td bgcolor="{colour}">{category}</td>' for category, colour in COLOURS.items())
    yield "digraph memories {"
    yield '  graph [layout=neato, overlap=false, sep="+34", pack=12, fontname=Helvetica];'
    yield f'  label=<<table border="0" cellpadding="6"><tr>{key}<td>larger is stronger</td></tr></table>>;'
    yield '  node [shape=circle, style=filled, fixedsize=shape, color="#666666", fontname=Helvetica];'
    yield '  edge [color="#666666", fontname=Helvetica, fontsize=10, len=2.8];'
    shown, edges = set(), dict[tuple[str, str, str], None]()
    for memory in workspace.index.each():
        if memory.recallable and filters.accepts(memory):
            shown.add(memory.id)
            inches = 0.8 + 1.2 * strength(memory, uses.get(memory.id, UNUSED))
            look = f'width={inches:.2f}, fontsize={inches * 7:.1f}, fillcolor="{COLOURS[memory.category]}"'
            words = f"label={_quoted(_label(memory.title))}, tooltip={_quoted(memory.summary())}"
            yield f'  "{memory.id}" [{words}, {look}];'
            edges.update({(memory.id, link.target, link.relation): None for link in resolver.links_of(memory)})
    for source, target, relation in edges:
        if target in shown:
            yield f'  "{source}" -> "{target}" [label={_quoted(shorten(relation, 40))}];'
    yield "}"
