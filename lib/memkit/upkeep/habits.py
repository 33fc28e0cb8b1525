"""Habits: what a person asks for in session after session, as the model finds them and their own words bear out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..capture.answer import candidate_of
from ..capture.candidate import MAX_TRIGGERS
from ..capture.extractors import Extractor
from ..capture.grounding import comparable, is_substantial
from ..capture.prompt import MEMORY, data_line
from ..capture.work import Work
from ..index import words
from ..index.filters import Filters
from ..index.similar import SIMILAR, likeness
from ..index.turns import TurnIndex
from ..memory import Memory, make_id
from ..prose import fitting
from ..recall.search import search
from ..secrets import clean
from ..state.ledger import Ledger
from ..state.sessions import Sessions
from ..store.proposals import HABIT, PREFIX, STRENGTHEN, Proposal, Proposals, version
from ..workspace import Workspace
from . import asking
from .requests import MAX_SENTENCE, Sentence, sentences_of

FEWEST_SESSIONS = 3  # that make a habit
MAX_SESSIONS = 100  # the latest
NEW_SESSIONS = 10  # before the scheduled job looks again
MAX_HABITS, MAX_QUOTES, RELATED = 5, 6, 20
Shown = tuple[dict[str, list[Sentence]], dict[str, Memory]]  # sentences by their session's label, memories by id


def _key(session: str) -> str:
    return make_id("habits", session)[2:]


def _sessions(
    workspace: Workspace, extractor: Extractor, filters: Filters, *, everything: bool
) -> dict[str, list[str]]:
    """Newest first, by the client to ask: under `agent`, a session goes to no model but its own client's."""
    sessions, by_client = Sessions(workspace.state), dict[str, list[str]]()
    if not sessions.ids():
        return {}
    history = TurnIndex(workspace.cache, sessions)
    history.catch_up()
    with Ledger(workspace.state, scratch=True) as ledger:
        since_setup = set(ledger.sessions(ledger.started()))
        for facts in history.newest(filters.projects, limit=MAX_SESSIONS):
            session, client = facts["session"], (facts["client"] or "") if extractor.kind == "agent" else ""
            is_offered = everything or session in since_setup or ledger.extracted(session)
            if is_offered and extractor.uses_model(client) and sessions.about(session).get("attended") != "no":
                by_client.setdefault(client, []).append(session)
    return by_client


def find(workspace: Workspace, extractor: Extractor, filters: Filters, *, asked: bool, everything: bool) -> int:
    """One call for each client that has enough sessions not yet looked at. Gives how many proposals it made."""
    proposals, made = Proposals(workspace), 0
    for client, sessions in _sessions(workspace, extractor, filters, everything=everything).items():
        judged = proposals.judged()
        new = sum(_key(session) not in judged for session in sessions)
        if not (new if asked else new >= NEW_SESSIONS and extractor.spare_calls()):
            continue
        earlier = [each for each in (*proposals.turned_down(), *proposals.waiting()) if each.quotes]
        judged.update(quote["key"] for each in earlier for quote in each.quotes)
        judged.update(PREFIX + each for proposal in earlier for each in proposal.versions.values())
        said = [one for name in sessions for one in sentences_of(workspace, name, filters, judged)]
        found: list[Proposal] = []
        if len({one.session for one in said}) >= FEWEST_SESSIONS:
            texts = [each.fields["text"] for each in reversed(earlier) if each.action == HABIT]
            prompt, shown = _prompt(said, _known(workspace, said), texts, extractor.room())
            items = asking.ask(extractor, client, prompt)
            for proposal in filter(None, (_checked(workspace, item, shown) for item in items[:MAX_HABITS])):
                is_again = any(PREFIX + each in judged for each in proposal.versions.values())
                if not (is_again or (proposal.action == HABIT and _is_among(proposal.fields["text"], texts))):
                    found.append(proposal)
        made += proposals.add(found, map(_key, sessions))
    return made


def _known(workspace: Workspace, said: Sequence[Sentence]) -> list[Memory]:
    """The memories that could already state one of the habits."""
    names = {name for project in {one.project for one in said} - {""} for name in workspace.naming.named(project).names}
    query = "\n".join(one.text for one in said[:RELATED])
    hits = search(workspace, query, Filters(sorted(names)), limit=RELATED, count_use=False)
    standing = workspace.index.with_ids(workspace.index.standing_ids(sorted(names))[: 3 * RELATED])
    return list({memory.id: memory for memory in (*standing, *(hit.memory for hit in hits))}.values())


def _prompt(said: Sequence[Sentence], known: Sequence[Memory], earlier: Sequence[str], room: int) -> tuple[str, Shown]:
    labels = {session: f"s{at}" for at, session in enumerate(dict.fromkeys(one.session for one in said), 1)}
    memories = fitting((data_line({"id": one.id}, clean(one.text), MEMORY) for one in known), room // 6)
    texts = fitting((data_line({}, text, MEMORY) for text in earlier), room // 10)
    parts = {"known-memories": memories, "turned-down": texts, "sentences": []}
    lines = (data_line({"session": labels[one.session]}, one.text, 4 * MAX_SENTENCE) for one in said)
    parts["sentences"] = fitting(lines, room - len(asking.framed(asking.HABITS, parts).encode()))
    shown: dict[str, list[Sentence]] = {}
    for sentence in said:
        shown.setdefault(labels[sentence.session], []).append(sentence)
    return asking.framed(asking.HABITS, parts), (shown, {one.id: one for one in known if one.id in "".join(memories)})


def _quoted(item: dict[str, Any], shown: Mapping[str, Sequence[Sentence]]) -> list[Sentence]:
    """One sentence for each session in which the human did type what the model quotes."""
    found = {}
    for quote in (quote for quote in asking.listed(item.get("quotes")) if isinstance(quote, dict)):
        text = comparable(str(quote.get("text", "")))
        for sentence in shown.get(str(quote.get("session")), ()):
            whole = comparable(sentence.text)
            if text == whole or (is_substantial(text) and text in whole):
                found[sentence.session] = sentence
    return list(found.values())[:MAX_QUOTES]


def _checked(workspace: Workspace, item: dict[str, Any], shown: Shown) -> Proposal | None:
    habit, said = candidate_of(item), _quoted(item, shown[0])
    if stored := shown[1].get(str(item.get("known"))):  # only what was said in spite of it counts
        names = workspace.naming.named(stored.project).names if stored.project else None
        said = [one for one in said if Filters(names).in_scope(one.project) and (one.day or "9") >= stored.created]
    if not habit or item["verdict"] != "habit" or len(said) < FEWEST_SESSIONS:
        return None
    quotes, commands = [one.quote for one in said], _were_run(workspace, habit.get("commands", []), said)
    if stored:
        commands = [command for command in commands if command not in stored.commands]
        fields: dict[str, Any] = {"commands": commands} if commands else {}
        if stored.importance in ("medium", "low"):
            fields["importance"] = "high"
        return Proposal(STRENGTHEN, stored.project, {stored.id: version(stored)}, quotes, fields) if fields else None
    projects = {one.project for one in said}
    project = "" if habit["personal"] or len(projects) > 1 else projects.pop()
    fields = {"text": clean(habit["text"]), "cues": clean(habit["cues"]), "commands": commands}
    return Proposal(HABIT, project, quotes=quotes, fields=fields)


def _were_run(workspace: Workspace, commands: list[str], said: Sequence[Sentence]) -> list[str]:
    """A trigger is kept only if the agent ran it in one of these sessions."""
    sessions, run = Sessions(workspace.state), set[str]()
    for sentence in said if commands else ():
        if workspace.state.sessions.named(sentence.session).exists():
            run.update(filter(Work(list(sessions.turns(sentence.session))).ran, commands))
    return [clean(command) for command in commands if command in run and "<" not in command][:MAX_TRIGGERS]


def _is_among(text: str, others: Sequence[str]) -> bool:
    own, *rest = map(frozenset, words.stems([text, *others]))
    return any(likeness(own, other) >= SIMILAR for other in rest)
