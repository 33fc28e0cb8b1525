"""Writes memories as JSON that imports back whole, as a section for AGENTS.md, and as a Graphviz graph."""

import textwrap
from collections.abc import Iterable
from typing import Any

from ..index.filters import Filters
from ..index.links import Resolver
from ..memory import CATEGORIES, FIELDS, IMPORTANCES, Memory, shorten
from ..recall.strength import strength
from ..state.usage import UNUSED
from ..vault import project_links
from ..vault.repeats import Repeats
from ..workspace import Workspace

EXPORT_FORMAT, EXPORT_VERSION = "memkit", 1
EVEN_IF_EMPTY = ("id", "text", "category", "project", "tags")
COLOURS = dict(zip(CATEGORIES, ("#f6c667", "#9ecdf0", "#8fd9b6", "#e6b3d3", "#d4d4d4")))
LABEL, LABEL_WIDTH = 52, 15  # characters


def document(workspace: Workspace, filters: Filters) -> dict[str, Any]:
    """Returns the export, whose `memories` is an iterator. It has the tombstones too, so that purges carry over."""
    uses, keys, known = workspace.usage.of(), workspace.index.tombstones(), workspace.projects.links
    links = sorted(known.in_vault + known.waiting, key=lambda link: (link.subject, link.order))
    links = [link for link in links if filters.projects is None or {link.one, link.other} & set(filters.projects)]
    repeats = Repeats(workspace.vault.root).paths

    def entry(memory: Memory) -> dict[str, Any]:
        fields = {name: value for name in FIELDS if (value := getattr(memory, name)) or name in EVEN_IF_EMPTY}
        fields["project"] = memory.project or None
        if paths := repeats.get(memory.id):
            fields["repeats"] = [path.partition(f"/{memory.id}_")[2].removesuffix(".md") for path in paths.values()]
        return {**fields, "use": vars(uses[memory.id])} if memory.id in uses else fields

    return {
        "format": EXPORT_FORMAT,
        "version": EXPORT_VERSION,
        "project_links": [project_links.fields_of(link) for link in links],
        "tombstones": [
            {"id": gone.id, "key": keys[gone.id], "purged_at": gone.purged_at, "traces": gone.traces}
            for gone in sorted(workspace.index.with_ids(list(keys)), key=lambda gone: gone.id)
        ],
        # In an order that does not depend on the index, so that two exports can be compared.
        "memories": map(entry, filter(filters.accepts, workspace.index.each(by_id=True))),
    }


def markdown_lines(workspace: Workspace, filters: Filters, *, with_own: bool) -> list[str]:
    """Returns a section that lists the shared notes, and `with_own` also the project's confirmed memories."""
    notes = [] if not workspace.shared else list(workspace.shared.index.newest(filters, None))
    own = (one for one in workspace.index.newest(filters, None) if one.project and not workspace.shared_note(one))
    memories = [*notes, *(one for one in own if one.status != "unconfirmed")] if with_own else notes
    lines = []
    for memory in sorted(memories, key=lambda one: (IMPORTANCES.index(one.importance), one.created, one.id)):
        marks = [memory.paths and "for " + ", ".join(memory.paths), memory.expires and f"until {memory.expires}"]
        about = "; ".join(mark for mark in marks if mark)
        if memory.may_inject:
            lines.append("- " + (memory.text + memory.subject).replace("\n", "\n  ") + (about and f" ({about})"))
    return ["## Project memory", "", *lines] if lines else []


def _quoted(text: str) -> str:
    """Quotes a text for Graphviz, which reads backslashes and HTML entities even between quotes."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n") + '"'


def dot_lines(workspace: Workspace, filters: Filters) -> Iterable[str]:
    """Draws the recalled memories as circles, sized by strength and coloured by category, and their links."""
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
            label = _quoted(textwrap.fill(shorten(memory.title, LABEL), LABEL_WIDTH))
            yield f'  "{memory.id}" [label={label}, tooltip={_quoted(memory.summary())}, {look}];'
            edges.update({(memory.id, link.target, link.relation): None for link in resolver.links_of(memory)})
    for source, target, relation in edges:
        if target in shown:
            yield f'  "{source}" -> "{target}" [label={_quoted(shorten(relation, 40))}];'
    yield "}"
