"""Finds duplicates, contradictions and procedures among new memories, without a model."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..errors import counted
from ..index.filters import Filters
from ..index.links import Resolver
from ..index.similar import alike_groups
from ..memory import Memory, content_key
from ..state.reflected import Reflected
from ..store.proposals import Proposals
from ..store.transaction import Transaction
from ..vault.layout import BUILDS_ON
from ..workspace import Workspace
from . import digests, episodes, pages
from .collection import Collection, by_project
from .lines import bullet, entry
from .overlaps import Overlaps, keeper_first

SHOWN = 6  # memories of one finding
REPEATS = 3  # episodes that make a procedure
ALIKE = 0.5  # lower than for duplicates, since episodes describe the same work in looser words
SORTS = ("duplicates", "contradictions", "procedures")


class Finding:
    """Holds one finding. `commands` has the shell commands that could settle it, each under its purpose."""

    def __init__(self, about: str, memories: Sequence[Memory], commands: dict[str, list[str]]) -> None:
        self.about, self.memories, self.project = about, memories, memories[0].project
        self.commands = {purpose: shlex.join(words) for purpose, words in commands.items()}


@dataclass
class Reflection:
    """Holds the result. `findings` has the first few of each of SORTS, and `totals` says how many there were."""

    new: int
    findings: dict[str, list[Finding]]
    totals: dict[str, int]
    episode: str | None = None
    page: str | None = None


def _duplicate(group: Sequence[Memory]) -> Finding:
    command = ["mem", "merge", *(memory.id for memory in group[:SHOWN])]
    return Finding("they say nearly the same", group[:SHOWN], {"join them; --text rewords the result": command})


def _contradiction(older: Memory, newer: Memory, why: str) -> Finding:
    commands = {
        "if the second is right": ["mem", "link", newer.id, older.id, "--as", "supersedes"],
        "if the first is right": ["mem", "forget", newer.id],
        "if they agree after all": ["mem", "merge", *(memory.id for memory in keeper_first([older, newer]))],
        "if it is unsettled": ["mem", "link", newer.id, older.id, "--as", "contradicts"],
    }
    return Finding(why, [older, newer], commands)


def _episodes(workspace: Workspace, collection: Collection, filters: Filters) -> Mapping[str, Sequence[Memory]]:
    """Returns each episode's memories that are in scope, except procedures and what a procedure builds on."""
    if not (lines := episodes.latest_stored(workspace)):
        return {}
    resolver, found = Resolver(workspace.index), {}
    procedures = [memory for memory in collection.memories if memory.kind == "procedure"]
    done = {link.target for memory in procedures for link in resolver.links_of(memory) if link.relation == BUILDS_ON}
    for name, entries in lines.items():
        targets = [resolver.first_target(line) for line in entries]
        memories = [collection.by_id[target] for target in targets if target in collection.by_id and target not in done]
        if memories := [one for one in memories if one.kind != "procedure" and filters.in_scope(one.project)]:
            found[name] = memories
    return found


def _procedures(collection: Collection, by_episode: Mapping[str, Sequence[Memory]], new: set[str]) -> list[Finding]:
    """Finds similar memories that recur in several episodes, at least one of which is `new`."""
    episodes_of: dict[str, set[str]] = {}
    for name, memories in by_episode.items():
        for memory in memories:
            episodes_of.setdefault(memory.id, set()).add(name)
    findings = []
    for memories in by_project(collection.by_id[memory_id] for memory_id in episodes_of).values():
        for group in alike_groups(memories, collection.text_stems(memories), ALIKE):
            names = set().union(*(episodes_of[memory.id] for memory in group))
            if len(names) >= REPEATS and names & new:
                shown, text = group[-SHOWN:], group[-1].summary(200)
                scope = f"--project={shown[0].project}" if shown[0].project else "--global"
                links = [word for memory in shown for word in ("--builds-on", memory.id)]
                command = ["mem-store", f"Procedure: {text}", "--kind", "procedure", f"--step={text}", scope, *links]
                purpose = "name the procedure, and give each step its own --step"
                findings.append(Finding(f"{len(names)} episodes", shown, {purpose: command}))
    return findings


def reflect(workspace: Workspace, projects: Sequence[str] | None, *, everything: bool, limit: int) -> Reflection:
    """Reflects on the new memories, or with `everything` on all, and writes an episode and REFLECTION.md."""
    filters = Filters(projects)

    def prepare(collection: Collection) -> Callable[[Transaction], Reflection]:
        by_episode = _episodes(workspace, collection, filters)
        seen = Reflected(workspace.state).keys()
        own = (memory for memory in collection.memories if filters.in_scope(memory.project))
        keys = {memory.id: content_key(memory.project, memory.text) for memory in own}
        new = {name for name, key in keys.items() if everything or key not in seen}
        unseen = sorted({*keys.values(), *by_episode} - seen)
        changed = {collection.by_id[name].project for name in new}
        among = (memory for memory in collection.memories if memory.project in changed)
        overlaps = Overlaps(collection, among, Proposals(workspace).judged())
        groups = [group for group in overlaps.duplicates if any(memory.id in new for memory in group)]
        pairs = [pair for pair in reversed(overlaps.contradictions) if pair[0].id in new or pair[1].id in new]
        procedures = _procedures(collection, by_episode, set(by_episode if everything else unseen))
        totals = (len(groups), len(pairs), len(procedures))
        findings = (
            list(map(_duplicate, groups[:limit])),
            [_contradiction(*pair) for pair in pairs[:limit]],
            procedures[:limit],
        )
        result = Reflection(len(new), dict(zip(SORTS, findings)), dict(zip(SORTS, totals)))
        page = digests.reflection(collection) if unseen else ""

        def write(transaction: Transaction) -> Reflection:
            if unseen:
                _record(transaction, result, page, unseen)
                if not workspace.dry_run:
                    sizes = {name: size for name, size in workspace.index.sizes().items() if filters.in_scope(name)}
                    Reflected(workspace.state).add(sizes, unseen)  # last, so that a kill only means reflecting again
            return result

        return write

    return pages.from_whole_vault(workspace, prepare)


def _record(transaction: Transaction, result: Reflection, page: str, unseen: list[str]) -> None:
    counts = ", ".join(f"{kind}: {total:,}" for kind, total in result.totals.items())
    parts = {"Summary": [bullet(f"{counted(result.new, 'memory')} looked at; {counts}")]}
    for kind, findings in result.findings.items():
        parts[kind.title()] = [
            entry(memory, lead=f"({number})") for number, found in enumerate(findings, 1) for memory in found.memories
        ]
    result.episode = episodes.log(transaction, "reflection", unseen, parts)
    for path, action in pages.write(transaction, {pages.REFLECTION: page}).items():
        result.page = None if action == pages.SKIPPED else path
