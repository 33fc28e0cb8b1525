"""Finds what needs tidying among the memories of a scope."""

from ..index.filters import Filters
from ..index.links import Link, Resolver, VaultNames
from ..recall.strength import phase
from ..state.usage import UNUSED
from ..store.proposals import MERGE, SUPERSEDE, Proposals
from ..store.review import proposed
from ..vault.layout import original_path
from ..workspace import Workspace
from . import tags
from .collection import Collection
from .overlaps import Overlaps


def _links(workspace: Workspace, collection: Collection) -> tuple[set[str], list[Link]]:
    """Returns the ids of the memories that have a link or are linked to, and the links that are broken."""
    resolver, names = Resolver(workspace.index), VaultNames(workspace.vault)
    linked, broken = set(), []
    for link in (link for memory in collection.memories if memory.links for link in resolver.links_of(memory)):
        linked.add(link.target)
        is_staged = link.target in collection.by_id and not collection.by_id[link.target].path
        if is_staged or workspace.index.outage or link.name in names:
            linked.add(link.source.id)
        else:
            broken.append(link)
    return linked, broken


class Health:
    """Holds the findings. A `broken` link leads nowhere in Obsidian; mem maintain repairs it if it has a `target`."""

    def __init__(self, workspace: Workspace, collection: Collection) -> None:
        memories, index = collection.memories, workspace.index
        linked, self.broken = _links(workspace, collection)
        if shared := workspace.shared:
            theirs = shared.index.as_seen(shared.index.newest(Filters(collection.projects), None))
            collection.include(theirs.values())
        self.stale = [(memory, reasons) for memory in collection.memories if (reasons := workspace.stale(memory))]
        self.untagged = [memory for memory in memories if not memory.tags]
        self.unlinked = [memory for memory in memories if memory.id not in linked]
        self.cueless = [memory for memory in collection.memories if not memory.cues]
        self.dormant = [one for one in memories if phase(one, collection.uses.get(one.id, UNUSED)) == "dormant"]
        overlaps = Overlaps(collection, collection.memories, Proposals(workspace).judged())
        self.duplicates, self.contradictions = overlaps.duplicates, overlaps.contradictions
        for proposal in proposed(workspace, Filters(collection.projects)):
            if proposal.action == SUPERSEDE:
                kept, other = proposal.memories
                self.contradictions.insert(0, (other, kept, f"mem review has {proposal.id}"))
            elif proposal.action == MERGE:
                self.duplicates.insert(0, proposal.memories)
        self.lopsided = tags.lopsided(collection)
        copies = index.copies()
        self.copies = {
            path: copies.get(path, original_path(path))
            for path in index.paths(collection.projects)
            if path in copies or original_path(path) != path
        }
