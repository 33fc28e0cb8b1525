"""What reflection proposes. A proposal changes nothing until the user accepts it, and lapses if its grounds change."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ..memory import Memory, make_id
from ..state.files import StateFile
from ..state.sessions import Sessions
from ..workspace import Workspace

SUPERSEDE, MERGE, INSIGHT, HABIT, STRENGTHEN = "supersede", "merge", "insight", "habit", "strengthen"
PREFIX = "p-"


def version(memory: Memory) -> str:
    """Changes when its text or its scope does."""
    return make_id(memory.id, memory.project, memory.text)[2:]


def pair_key(one: Memory, other: Memory) -> str:
    return make_id(*sorted(map(version, (one, other))))[2:]


def quote_of(session: str, start: int, text: str) -> dict[str, Any]:
    """Where the human's words stand in a turn. They are not copied, so erasing them from the session is enough."""
    return {"session": session, "start": start, "end": start + len(text), "key": make_id(session, text)[2:]}


@dataclass
class Proposal:
    """`versions` has the memories that it is about by id, any that is kept first. `fields` are what it would write."""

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
        """Whether its memories and quotes are as they were. It loads them."""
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
    for line in file.lines():
        try:
            proposal = Proposal(**json.loads(line))
        except (ValueError, TypeError, KeyError, AttributeError):
            continue  # damaged, and no memory is lost with it
        proposals[proposal.id] = proposal
    return list(proposals.values())


def _write(file: StateFile, proposals: Iterable[Proposal]) -> None:
    """One a line, so that a purge drops just those that name the memory or the session."""
    text = "".join(json.dumps(asdict(proposal), ensure_ascii=False) + "\n" for proposal in proposals)
    if text != file.read():
        file.replace(text)


class Proposals:
    """`judged` has a hash of all that a model or the user has dealt with. Only a dry run goes without the locks."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.state = workspace, workspace.state

    def judged(self) -> set[str]:
        return set(self.state.judged.lines())

    def turned_down(self) -> list[Proposal]:
        """The rejected insights and habits, which a model could offer again in other words."""
        return _read(self.state.turned_down)

    def waiting(self) -> list[Proposal]:
        """Oldest first."""
        proposals = _read(self.state.proposals)
        judged = self.judged() if proposals else ()
        return [each for each in proposals if each.id not in judged and each.stands(self.workspace)]

    def add(self, proposals: Sequence[Proposal], judged: Iterable[str] = ()) -> int:
        """Gives how many were new. Those that have lapsed are dropped, and so is one that a purge overtook."""
        with self.state.lock("sessions"), self.state.lock("notes"):
            self.workspace.index.refresh()
            if self.workspace.index.outage:
                return 0  # with the vault away, all would seem to have lapsed
            waiting = self.waiting()
            known = self.judged().union(each.id for each in waiting)
            new = {each.id: each for each in proposals if each.id not in known and each.stands(self.workspace)}
            _write(self.state.proposals, [*waiting, *new.values()])
            self._note(key for key in judged if key not in known)
        return len(new)

    def settle(self, proposal: Proposal, *, rejected: bool) -> None:
        """It is not proposed again, and its quotes bear out no other."""
        if self.workspace.dry_run:
            return
        with self.state.lock("sessions"), self.state.lock("notes"):
            if rejected and proposal.action in (INSIGHT, HABIT) and proposal.stands(self.workspace):
                _write(self.state.turned_down, [*self.turned_down(), proposal])
            keys = [proposal.id, *(quote["key"] for quote in proposal.quotes)]
            self._note(
                [*keys, *(PREFIX + each for each in proposal.versions.values() if proposal.action == STRENGTHEN)]
            )
            _write(self.state.proposals, (each for each in _read(self.state.proposals) if each.id != proposal.id))

    def _note(self, keys: Iterable[str]) -> None:
        if lines := "".join(f"\n{key}" for key in keys):  # a line that a kill tore spoils no other
            self.state.judged.append(lines)
