"""Report in Markdown what needs tidying among the memories.

  mem health
  mem health --all-projects --limit 100 > health.md

It lists untagged, unlinked, cue-less, near-duplicate, contradictory and dormant memories, lopsided
tags, broken links and conflict copies, and changes nothing. In a repository it covers that project
and global memories. mem doctor checks the installation.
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


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--limit", metavar="N", type=positive, default=10, help="lines a section (default 10)")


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
    parts: list[tuple[str, Sequence[Any], Callable[[Any], str], str]] = [
        (
            "Conflict copies",
            list(health.copies.items()),
            lambda pair: bullet(f"`{pair[0]}` beside `{pair[1]}`"),
            "Move what you want to keep into the note, then delete the copy.",
        ),
        ("Broken links", health.broken, _broken, "`mem maintain` mends links to renamed notes. Edit the others."),
        ("Near-duplicates", health.duplicates, _group, "`mem merge KEEP ABSORB` joins them."),
        (
            "Possible contradictions",
            health.contradictions,
            lambda pair: _group(pair[:2], pair[2]),
            "`mem link RIGHT WRONG --as supersedes` settles one.",
        ),
        ("Cue-less", health.cueless, _memory, "`mem edit ID --cues WORDS` lets other words find it."),
        ("Dormant", health.dormant, _memory, "These are still recalled. `mem forget ID` archives one."),
        ("Lopsided tags", health.lopsided, lambda row: bullet(": ".join(row)), "`mem edit ID --untag T` removes one."),
        ("Untagged", health.untagged, _memory, "`mem tags suggest ID` offers tags."),
        ("Unlinked", health.unlinked, _memory, "`mem link A B` links two."),
    ]
    scope = "every project" if projects is None else "this project and global memories"
    lines = ["# Memory health", "", f"{counted(len(collection.memories), 'memory')}, from {scope}."]
    for heading, items, shown, advice in parts:
        lines += ["", f"## {heading} ({len(items):,})"]
        if items:
            lines += ["", advice, "", *capped(list(map(shown, items[: args.limit])), args.limit, len(items))]
    data = {"memories": len(collection.memories), **_as_json(health, workspace)} if args.json else {}
    return Reply(data, answer=lines)
