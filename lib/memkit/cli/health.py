"""Report in Markdown what needs tidying among the memories.

  mem health
  mem health --all-projects --limit 100 > health.md

It lists what is wrong: stale and contradictory memories, broken links, conflict copies and
near-duplicates. Cue-less, dormant, untagged and unlinked memories and lopsided tags are only
counted, unless you give --limit. It changes nothing. In a repository it covers that project and
global memories. mem doctor checks the installation.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import counted
from ..index.links import Link
from ..memory import Memory
from ..upkeep.health import Health
from ..upkeep.lines import bullet, capped, entry, wikilink
from ..workspace import Workspace
from .arguments import positive
from .reply import Reply
from .scope import add_scope, collection_of, projects_of

LISTED = 10  # lines of a section
Section = tuple[str, Sequence[Any], Callable[[Any], str], str]  # its heading, its items, their lines, and advice


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--limit", metavar="N", type=positive, help="list every section, with N lines each")


def _memory(memory: Memory) -> str:
    return entry(memory, lead=memory.id)


def _group(memories: Sequence[Memory], remark: str = "") -> str:
    others = " ".join(f"{other.id} {wikilink(other)}" for other in memories[1:6])
    return entry(memories[0], remark, f"like {others}", lead=memories[0].id)


def _broken(link: Link) -> str:
    renamed = f" (renamed; it is {link.target})" if link.target else ""
    return bullet(f"{link.source.id} {wikilink(link.source)} {link.relation} `{link.name}`{renamed}")


def _as_json(health: Health, workspace: Workspace) -> dict[str, Any]:
    absolute = workspace.vault.shown
    return {
        **{name: [one.id for one in getattr(health, name)] for name in ("untagged", "unlinked", "cueless", "dormant")},
        "stale": [{"id": memory.id, "reasons": reasons} for memory, reasons in health.stale],
        "near_duplicates": [[memory.id for memory in group] for group in health.duplicates],
        "contradictions": [[older.id, newer.id] for older, newer, _ in health.contradictions],
        "lopsided_tags": [{"tag": tag, "reason": reason} for tag, reason in health.lopsided],
        "broken_links": [
            {"id": link.source.id, "name": link.name, "target": link.target or None} for link in health.broken
        ],
        "conflict_copies": [{"path": absolute(path), "of": absolute(of)} for path, of in health.copies.items()],
    }


def run(args: Namespace, workspace: Workspace) -> Reply:
    projects = projects_of(args, workspace)
    collection = collection_of(workspace, projects)
    health = Health(workspace, collection)
    if_shared = " Where one is shared, `mem edit` or `mem forget` one of the two." if collection.shared else ""
    if_stale = "`mem edit ID` brings one up to date, and `mem forget ID` archives it."
    if_opposed = "`mem link RIGHT WRONG --as supersedes` settles one." + if_shared
    if_copied = "Move what you want to keep into the note, then delete the copy."
    wrong: list[Section] = [
        ("Stale", health.stale, lambda row: entry(row[0], *row[1], lead=row[0].id), if_stale),
        ("Possible contradictions", health.contradictions, lambda pair: _group(pair[:2], pair[2]), if_opposed),
        ("Conflict copies", [*health.copies.items()], lambda pair: bullet("`{}` beside `{}`".format(*pair)), if_copied),
        ("Broken links", health.broken, _broken, "`mem maintain` repairs links to renamed notes. Edit the others."),
        ("Near-duplicates", health.duplicates, _group, "`mem merge KEEP ABSORB` joins them." + if_shared),
    ]
    untidy: list[Section] = [
        ("Cue-less", health.cueless, _memory, "`mem edit ID --cues WORDS` lets other words find it."),
        ("Dormant", health.dormant, _memory, "These are still recalled. `mem forget ID` archives one."),
        ("Lopsided tags", health.lopsided, lambda row: bullet(": ".join(row)), "`mem edit ID --untag T` removes one."),
        ("Untagged", health.untagged, _memory, "`mem tags suggest ID` offers tags."),
        ("Unlinked", health.unlinked, _memory, "`mem link A B` links two."),
    ]
    scope = "every project" if projects is None else "this project and global memories"
    lines = ["# Memory health", "", f"{counted(len(collection.memories), 'memory')}, from {scope}."]
    limit = args.limit or LISTED
    if not any(items for _, items, _, _ in wrong):
        lines += ["", "Nothing is stale, conflicting or broken."]
    for heading, items, shown, advice in wrong + (untidy if args.limit else []):
        if items:
            listed = capped(list(map(shown, items[:limit])), limit, len(items))
            lines += ["", f"## {heading} ({len(items):,})", "", advice, "", *listed]
    counts = [f"- {heading}: {len(items):,}" for heading, items, _, _ in untidy if items]
    if counts and not args.limit:
        lines += ["", "## Could be tidier", "", f"`mem health --limit {LISTED}` lists these.", "", *counts]
    data = {"memories": len(collection.memories), **_as_json(health, workspace)} if args.json else {}
    return Reply(data, answer=lines)
