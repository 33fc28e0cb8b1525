"""Keeps what reflection proposes. A proposal waits for the user to accept it, and lapses if its grounds change."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from ..memory import Memory, make_id
from ..state.files import StateFile, json_line
from ..state.sessions import Sessions
from ..workspace import Workspace

SUPERSEDE, MERGE, INSIGHT, HABIT, STRENGTHEN = "supersede", "merge", "insight", "habit", "strengthen"
PREFIX = "p-"


def version(memory: Memory) -> str:
    """Returns a hash that changes when a memory's text or project does."""
    return make_id(memory.id, memory.project, memory.text)[2:]


def pair_key(one: Memory, other: Memory) -> str:
    return make_id(*sorted(map(version, (one, other))))[2:]


def quote_of(session: str, start: int, text: str) -> dict[str, Any]:
    """Returns where the human's words are in a turn. They are not copied, so a purge need only reach the session."""
    return {"session": session, "start": start, "end": start + len(text), "key": make_id(session, text)[2:]}


@dataclass
class Proposal:
    """Proposes an action on the memories in `versions`, of which the first is kept. `fields` are what it writes."""

    action: str
    project: str
    versions: dict[str, str] = field(default_factory=dict)
    quotes: list[dict[str, Any]] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    why: str = ""

    def __post_init__(self) -> None:
        grounds = sorted([*self.versions.values(), *(quote["key"] for quote in self.quotes)])
        self.id = PREFIX + make_id(self.action, *grounds)[2:]
        self.memories: list[Memory] = []
        self.said: list[tuple[str, str]] = []  # the session and the words of each quote

    def stands(self, workspace: Workspace) -> bool:
        """Loads its memories and quotes, and says whether they are as they were."""
        found = workspace.index.get_many(list(self.versions))
        held = (found[name] for name in self.versions if name in found)
        self.memories = [memory for memory in held if memory.recallable and not memory.is_expired]
        self.said = [(quote["session"], words) for quote in self.quotes if (words := _words(workspace, quote))]
        return list(map(version, self.memories)) == list(self.versions.values()) and len(self.said) == len(self.quotes)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "proposes": self.action,
            "project": self.project or None,
            "why": self.why or None,
            "memories": [{"id": memory.id, "text": memory.text} for memory in self.memories],
            "fields": self.fields,
            "quotes": [{"session": session, "text": words} for session, words in self.said],
        }


def _words(workspace: Workspace, quote: dict[str, Any]) -> str:
    session, start, end = quote["session"], quote["start"], quote["end"]
    try:
        texts = (turn["content"][start:end] for turn in Sessions(workspace.state).turns(session))
        return next((text for text in texts if quote_of(session, start, text) == quote), "")
    except FileNotFoundError:
        return ""


def _read(file: StateFile) -> list[Proposal]:
    proposals = {}
    for fields in file.records():
        with suppress(TypeError, KeyError, AttributeError):  # damaged, and no memory is lost with it
            proposal = Proposal(**fields)
            proposals[proposal.id] = proposal
    return list(proposals.values())


def _write(file: StateFile, proposals: Iterable[Proposal]) -> None:
    """Writes one proposal a line, so that a purge drops just those that name the memory or the session."""
    file.set_lines(json_line(asdict(proposal)) for proposal in proposals)


class Proposals:
    """Reads and writes the proposals, and in `judged` a hash of all that a model or the user has dealt with."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.state = workspace, workspace.state

    def judged(self) -> set[str]:
        return set(self.state.judged.lines())

    def turned_down(self) -> list[Proposal]:
        """Returns the rejected insights and habits, which a model could offer again in other words."""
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
        """Records a proposal as decided, so that it is not made again and its quotes support no other."""
        if self.workspace.dry_run:
            return
        with self.state.lock("sessions"), self.state.lock("notes"):
            if rejected and proposal.action in (INSIGHT, HABIT) and proposal.stands(self.workspace):
                _write(self.state.turned_down, [*self.turned_down(), proposal])
            keys = [proposal.id, *(quote["key"] for quote in proposal.quotes)]
            keys += [PREFIX + each for each in proposal.versions.values() if proposal.action == STRENGTHEN]
            self.state.judged.add_lines(keys)
            _write(self.state.proposals, (each for each in _read(self.state.proposals) if each.id != proposal.id))
