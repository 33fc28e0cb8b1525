"""Keeps what reflection proposes. A proposal waits for the user to accept it, and lapses if its memories change."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from ..memory import Memory, make_id
from ..state.files import StateFile, json_line
from ..workspace import Workspace

SUPERSEDE, MERGE, INSIGHT = ACTIONS = "supersede", "merge", "insight"
PREFIX = "p-"


def version(memory: Memory) -> str:
    """Returns a hash that changes when a memory's text or project does."""
    return make_id(memory.id, memory.project, memory.text)[2:]


def pair_key(one: Memory, other: Memory) -> str:
    return make_id(*sorted(map(version, (one, other))))[2:]


@dataclass
class Proposal:
    """Proposes an action on the memories in `versions`, of which the first is kept. `fields` are what it writes."""

    action: str
    project: str
    versions: dict[str, str] = field(default_factory=dict)
    fields: dict[str, Any] = field(default_factory=dict)
    why: str = ""

    def __post_init__(self) -> None:
        self.id = PREFIX + make_id(self.action, *sorted(self.versions.values()))[2:]
        self.memories: list[Memory] = []

    def stands(self, workspace: Workspace) -> bool:
        """Loads its memories, and says whether they are all still recalled and unchanged."""
        found = workspace.index.get_many(list(self.versions))
        held = (found[name] for name in self.versions if name in found)
        self.memories = [memory for memory in held if memory.recallable and not memory.is_expired]
        return list(map(version, self.memories)) == list(self.versions.values())

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "proposes": self.action,
            "project": self.project or None,
            "why": self.why or None,
            "memories": [{"id": memory.id, "text": memory.text} for memory in self.memories],
            "fields": self.fields,
            "quotes": [],
        }


def _read(file: StateFile) -> list[Proposal]:
    proposals = {}
    for fields in file.records():
        with suppress(TypeError, KeyError, AttributeError):  # damaged, and no memory is lost with it
            proposal = Proposal(**{name: value for name, value in fields.items() if name != "quotes"})
            proposals[proposal.id] = proposal
    return [proposal for proposal in proposals.values() if proposal.action in ACTIONS]


def _write(file: StateFile, proposals: Iterable[Proposal]) -> None:
    """Writes one proposal a line, so that a purge drops just those that name the memory."""
    file.set_lines(json_line(asdict(proposal)) for proposal in proposals)


class Proposals:
    """Reads and writes the proposals, and in `judged` a hash of all that a model or the user has dealt with."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.state = workspace, workspace.state

    def judged(self) -> set[str]:
        return set(self.state.judged.lines())

    def turned_down(self) -> list[Proposal]:
        """Returns the rejected insights, which a model could offer again in other words."""
        return _read(self.state.turned_down)

    def waiting(self) -> list[Proposal]:
        """Returns the proposals that still await the user, oldest first."""
        proposals = _read(self.state.proposals)
        judged = self.judged() if proposals else ()
        return [each for each in proposals if each.id not in judged and each.stands(self.workspace)]

    def add(self, proposals: Sequence[Proposal], judged: Iterable[str] = ()) -> int:
        """Adds proposals, drops those that have lapsed, and returns how many were new."""
        with self.state.lock("sessions"), self.state.lock("notes"):
            self.workspace.index.refresh()
            if self.workspace.index.outage:
                return 0  # with the vault away, all would seem to have lapsed
            waiting = self.waiting()
            known = self.judged().union(each.id for each in waiting)
            new = {each.id: each for each in proposals if each.id not in known and each.stands(self.workspace)}
            _write(self.state.proposals, [*waiting, *new.values()])
            self.state.judged.add_lines(key for key in judged if key not in known)
        return len(new)

    def settle(self, proposal: Proposal, *, rejected: bool) -> None:
        """Records a proposal as decided, so that it is not made again."""
        if self.workspace.dry_run:
            return
        with self.state.lock("sessions"), self.state.lock("notes"):
            if rejected and proposal.action == INSIGHT and proposal.stands(self.workspace):
                _write(self.state.turned_down, [*self.turned_down(), proposal])
            self.state.judged.add_lines([proposal.id])
            _write(self.state.proposals, (each for each in _read(self.state.proposals) if each.id != proposal.id))
