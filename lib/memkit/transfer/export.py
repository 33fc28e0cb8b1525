"""Memories as JSON that imports back whole, and as a Graphviz graph."""

from collections.abc import Iterable
from typing import Any

from ..index.filters import Filters
from ..index.links import Resolver
from ..memory import CATEGORIES, FIELDS, Memory, shorten
from ..project.links import ProjectLink
from ..recall.strength import strength
from ..state.usage import UNUSED
from ..vault import project_links
from ..workspace import Workspace

EXPORT_FORMAT, EXPORT_VERSION = "memkit", 1
EVEN_IF_EMPTY = ("id", "text", "category", "project", "tags")
COLOURS = dict(zip(CATEGORIES, ("#f6c667", "#9ecdf0", "#8fd9b6", "#e6b3d3", "#d4d4d4")))
LABEL_WIDTH, LABEL_LINES = 15, 4


def document(workspace: Workspace, filters: Filters) -> dict[str, Any]:
    """`memories` is an iterator. Tombstones come along, so that what was purged here stays purged there."""
    uses, keys = workspace.usage.of(), workspace.index.tombstones()

    known = workspace.projects.links
    links = sorted(known.in_vault + known.waiting, key=lambda link: (link.subject, link.order))

    def is_wanted(link: ProjectLink) -> bool:
        return filters.projects is None or link.other in filters.projects or link.one in filters.projects

    def entry(memory: Memory) -> dict[str, Any]:
        fields = {name: value for name in FIELDS if (value := getattr(memory, name)) or name in EVEN_IF_EMPTY}
        fields["project"] = memory.project or None
        return {**fields, "use": vars(uses[memory.id])} if memory.id in uses else fields

    return {
        "format": EXPORT_FORMAT,
        "version": EXPORT_VERSION,
        "project_links": [project_links.fields_of(link) for link in links if is_wanted(link)],
        "tombstones": [
            {"id": gone.id, "key": keys[gone.id], "purged_at": gone.purged_at, "traces": gone.traces}
            for gone in sorted(workspace.index.with_ids(list(keys)), key=lambda gone: gone.id)
        ],
        # In an order that does not depend on the index, so that two exports can be compared.
        "memories": map(entry, filter(filters.accepts, workspace.index.each(by_id=True))),
    }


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
