"""Makes the text of the generated pages. None holds the time, so a page changes only when the memories do."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain

from ..errors import counted
from ..index import bulk
from ..index.links import Resolver
from ..memory import FOLDERS, Memory, shorten
from ..prose import fitting
from ..state.usage import UNUSED
from ..vault.layout import MERGED_INTO, PAGE
from .collection import Collection, by_project, tag_counts
from .lines import bullet, document, entry, sections, wikilink

CORE_BYTES, IDENTITY_BYTES = 7500, 2500  # 3,000 and 1,000 tokens, since ids and paths take more than prose
CANDIDATES = 100  # lines of one section, more than any budget holds
LISTED = 10  # lines of a section of REFLECTION.md
ABOUT_THE_USER = re.compile(r"(?i)(?:i|i['’](?:m|ve)|my|(?:the )?user(?:['’]s| is| has| works| lives| speaks| uses))\s")
PROFILE_TAGS = {"profile", "identity", "me"}


def _page(title: str, command: str, parts: Mapping[str, Sequence[str]]) -> str:
    notice = f"Written by `{command}`, which will replace any edit. Change the notes instead."
    return document({"type": PAGE}, title, ["", notice, *sections(parts, "Nothing yet.")])


def _within(title: str, parts: dict[str, list[str]], room: int) -> str:
    """Returns a page of at most `room` bytes. Its sections share them evenly, and pass on what they do not use."""
    room -= len(_page(title, "mem core", dict.fromkeys(parts, ())).encode())
    for left, heading in zip(range(len(parts), 0, -1), sorted(parts, key=lambda heading: len(parts[heading]))):
        parts[heading] = fitting(parts[heading], room // left)
        room -= len("\n".join([*parts[heading], ""]).encode())
    return _page(title, "mem core", parts)


def _line(collection: Collection, memory: Memory) -> str:
    use = collection.uses.get(memory.id, UNUSED)
    runs = use.successes + use.failures
    return entry(
        memory, memory.project, f"worked {use.successes} of {runs} times" if runs else "", *collection.stale(memory)
    )


def core(collection: Collection, ranked: Sequence[Memory]) -> str:
    groups: dict[str, list[Memory]] = {name: [] for name in (*FOLDERS.values(), "key procedures")}
    for memory in ranked:
        groups["key procedures" if memory.kind == "procedure" else FOLDERS[memory.category]].append(memory)
    parts = {
        heading.capitalize(): [_line(collection, memory) for memory in memories[:CANDIDATES]]
        for heading, memories in groups.items()
    }
    return _within("Core memories", parts, CORE_BYTES)


def _is_profile(memory: Memory) -> bool:
    if memory.project or memory.kind or memory.category == "preference":
        return False
    return bool(ABOUT_THE_USER.match(memory.text) or PROFILE_TAGS.intersection(map(str.lower, memory.tags)))


def _projects(collection: Collection) -> list[str]:
    """Returns a line about each project, starting with the one that has the most memories and uses."""
    rows = []
    for name, memories in by_project(collection.memories).items():
        if name:
            uses = sum(collection.uses.get(memory.id, UNUSED).count for memory in memories)
            topics = ", ".join(shorten(tag, 30) for tag, count in tag_counts(memories)[:3] if count > 1)
            about = f"{shorten(name, 120)}: {counted(len(memories), 'memory')}" + (topics and f", often on {topics}")
            rows.append((-len(memories) - uses, name, about))
    return [about for _, _, about in sorted(rows)]


def identity(collection: Collection, ranked: Sequence[Memory]) -> str:
    groups = {
        "Profile": [memory for memory in ranked if _is_profile(memory)],
        "Projects by familiarity": [],
        "Working patterns": [memory for memory in ranked if memory.kind],
        "Learned preferences": [memory for memory in ranked if memory.category == "preference" and not memory.kind],
    }
    parts = {heading: [_line(collection, memory) for memory in each[:CANDIDATES]] for heading, each in groups.items()}
    parts["Projects by familiarity"] = [bullet(about) for about in _projects(collection)[:CANDIDATES]]
    return _within("Identity", parts, IDENTITY_BYTES)


def _consolidated(collection: Collection) -> list[str]:
    """Returns a line for each insight, and for each memory that absorbed others, newest first."""
    absorbed = bulk.replaced(collection.index)
    links = chain.from_iterable(map(Resolver(collection.index).links_of, absorbed))
    counts = Counter(link.target for link in links if link.relation == MERGED_INTO)
    memories = [memory for memory in collection.memories if memory.kind == "insight" or counts.get(memory.id)]
    return [
        entry(memory, memory.kind, f"absorbed {counts[memory.id]}" if counts.get(memory.id) else "")
        for memory in sorted(memories, key=lambda memory: (memory.updated, memory.id), reverse=True)[:LISTED]
    ]


def _themes(collection: Collection) -> dict[str, list[str]]:
    """Returns a section on the commonest tags, and one on the tags that the most projects have."""
    holders: dict[str, list[Memory]] = {}
    for memory in reversed(collection.memories):
        for tag in memory.tags:
            holders.setdefault(tag.lower(), []).append(memory)

    def lines(groups: dict[str, list[Memory]], extent: Callable[[int], str]) -> list[str]:
        largest = sorted((tag for tag in groups if len(groups[tag]) > 1), key=lambda tag: (-len(groups[tag]), tag))
        return [
            bullet(f"{tag}: {extent(len(groups[tag]))}, such as {' and '.join(map(wikilink, groups[tag][:2]))}")
            for tag in largest[:LISTED]
        ]

    spread = {tag: [each[0] for name, each in by_project(held).items() if name] for tag, held in holders.items()}
    return {
        "Themes": lines(holders, lambda count: counted(count, "memory")),
        "Cross-project patterns": lines(spread, lambda count: f"in {count:,} projects"),
    }


def reflection(collection: Collection) -> str:
    used = [memory for memory in collection.memories if memory.id in collection.uses]
    used.sort(key=lambda memory: (-collection.uses[memory.id].count, memory.id))
    parts = {
        **_themes(collection),
        "Most used": [entry(memory, counted(collection.uses[memory.id].count, "use")) for memory in used[:LISTED]],
        "Consolidated": _consolidated(collection),
    }
    return _page("Reflection", "mem reflect", parts)
