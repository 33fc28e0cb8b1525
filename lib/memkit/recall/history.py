"""Finds the turns of captured sessions and docs that answer a query, and the turns around one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, product

from ..errors import MemkitError, UsageError, inform, some_of
from ..index import turn_ranking, words
from ..index.database import Json
from ..index.filters import Filters
from ..index.similar import likeness
from ..index.turn_ranking import Place
from ..index.turns import TurnIndex
from ..index.work import Change
from ..project import checkout_root
from ..state.sessions import Sessions
from ..state.turns import REJECTED, UNDONE, Action, Turn, action_text, whole_text
from ..workspace import Workspace
from . import landing
from .answers import best_passages
from .excerpt import excerpt
from .search import checked_query

EXCERPT = 500
MAX_SESSIONS, TURNS_EACH, MAX_TURNS = 5, 3, 10  # unless a limit is given
WEAK = 0.5  # of the best score
STRONG = 0.5  # of a query, in one passage
MAX_MATCHES = 50  # turns from which the words of a query get their weights
MAX_SEARCHED = 30_000  # characters of a turn
SHORT_PASSAGE = 150  # characters
MAX_EXCHANGE = 200  # turns that are read to find a hit's outcome
NEXT_COMMANDS = 8  # after a failed one, among which its remedy is looked for


class TurnHit:
    def __init__(self, place: Place, turn: Turn) -> None:
        self.session, self.number, self.reasons = place.session, place.turn, place.reasons
        self.place, self.turn = place, turn
        self.text = whole_text(turn) if place.is_action or not turn["content"] else str(turn["content"])
        self.speaker = turn.get("kind") or turn.get("name") or turn["role"]
        self.speaker += ", taken back" if UNDONE in turn else ""
        self.offset = place.offset  # where the search for its outcome starts

    def as_json(self, *, whole: bool = True) -> Json:
        return {
            "session": self.session,
            "turn": self.number,
            "role": self.turn["role"],
            "name": self.turn.get("name"),
            "kind": self.turn.get("kind"),
            **({UNDONE: True} if UNDONE in self.turn else {}),
            "text": self.text if whole else excerpt(self.text, self.reasons, EXCERPT),
            **({"actions": self.turn.get("actions", [])} if whole else {}),
            "time": self.turn.get("timestamp"),
            "project": self.turn.get("project"),
            "score": round(sum(self.reasons.values()), 4),
        }


def _worth_reading(places: list[Place]) -> list[Place]:
    """Returns a few turns of each of the best sessions, without the weak ones."""
    strong = [place for place in places if sum(place.reasons.values()) >= WEAK * sum(places[0].reasons.values())]
    by_session: dict[str, list[Place]] = {}
    for place in strong:
        by_session.setdefault(place.session, []).append(place)
    groups = list(by_session.values())[:MAX_SESSIONS]
    rounds = [group[0] for group in groups]
    rounds += [group[at] for at in range(1, TURNS_EACH) for group in groups if at < len(group) and group[at].share]
    return [place for place in strong if place in rounds[:MAX_TURNS]]


def commits_of(facts: Json) -> str:
    """Returns a session's last commits in a few words."""
    return some_of([sha[:7] for sha in reversed(facts.get("commits", ()))], 3)


def _commands(turn: Turn) -> list[Action]:
    return [action for action in turn.get("actions", ()) if "command" in action and action.get("error") != REJECTED]


class History:
    """Searches past sessions. With `may_rebuild` off, as for a hook or a hint, a lost index is not built again."""

    def __init__(self, workspace: Workspace, *, may_rebuild: bool = True) -> None:
        self.workspace = workspace
        self.sessions = Sessions(workspace.state)
        self.index = TurnIndex(workspace.cache, self.sessions, may_rebuild=may_rebuild)
        self.matches: list[Place] = []  # of the last search, best first, with those that were not returned

    def _hits(self, find: Callable[[], list[Place]]) -> list[TurnHit]:
        for everything in (False, True):
            self.index.catch_up(everything=everything)
            places = self.index.read(find)
            if all(map(self.index.is_current, {place.session for place in places})):
                break
        return self._read(places)

    def _read(self, places: Iterable[Place]) -> list[TurnHit]:
        turns = ((place, next(self.sessions.read(place.session, place.offset), None)) for place in places)
        return [TurnHit(place, found[2]) for place, found in turns if found]

    def search(self, query: str, filters: Filters, limit: int | None = None, path: str = "") -> list[TurnHit]:
        """Returns the best turns first. For a `path` or a commit's hash, they are the requests behind it."""
        if filters.category or filters.tags:
            raise UsageError("turns have no category or tags; history is narrowed by date, project or path")
        query = checked_query(query)
        if path:
            return self._requests(partial(self._changes, query, filters, path), f"{query} {path}", limit)
        sha = query.strip().lower()
        if 7 <= len(sha) <= 64 and not sha.strip("0123456789abcdef"):
            find_commit = partial(landing.behind_commit, self.index, self.workspace.checkout, sha, filters.projects)
            if hits := self._requests(find_commit, "", limit):
                return hits

        def find() -> list[Place]:
            places = turn_ranking.search(self.index, query, filters, limit or 0)
            self.matches = places
            return places[:limit] if limit else _worth_reading(places)

        return self._hits(find)

    def _requests(self, changes: Callable[[], list[Change]], about: str, limit: int | None) -> list[TurnHit]:
        """Returns the requests that led to some changes. Their excerpts will favour the words of `about`."""
        stems, offsets = dict.fromkeys(words.stems([about])[0], 0.0), dict[tuple[str, int], int]()

        def find() -> list[Place]:
            found = changes()[: limit or MAX_TURNS]
            offsets.update(((session, turn), changed_at) for _, session, turn, _, changed_at in found)
            return [Place(session, turn, offset, stems) for _, session, turn, offset, _ in found]

        hits = self._hits(find)
        for hit in hits:
            hit.offset = offsets[hit.session, hit.number]
        return hits

    def _changes(self, query: str, filters: Filters, given: str) -> list[Change]:
        """Returns the changes of a line, or else of a file or folder: those that match the query, then the newest."""
        path, _, line = given.rpartition(":") if given.rpartition(":")[2].isdecimal() else (given, "", "")
        folder = os.path.realpath(self.workspace.projects.folder or ".")
        root, here = checkout_root(folder), os.path.normpath(os.path.join(folder, os.path.expanduser(path)))
        from_root = (here + "/").removeprefix(root + "/").rstrip("/")
        sha, name_then = landing.blamed(self.workspace.checkout, from_root, int(line[:9])) if line else ("", "")
        changes = landing.behind_commit(self.index, root, sha, filters.projects, name_then) if sha else []
        if line and not changes:
            inform(f"no session is known to be behind line {line}, so these are the changes of the file")
        for is_folder, name in product((False, True), (from_root, os.path.normpath(path))):
            changes = changes or self.index.changes_of(name, filters.projects, is_folder=is_folder)
        if filters.since:
            recent = {facts["session"] for facts in self.index.newest(None, since=filters.since)}
            changes = [change for change in changes if change[1] in recent]
        matches = turn_ranking.search(self.index, query, filters, 200) if query.strip() else []
        ranks = {session: rank for rank, session in enumerate(dict.fromkeys(place.session for place in matches))}
        return sorted(changes, key=lambda change: ranks.get(change[1], len(ranks)))

    def facts(self, sessions: Iterable[str]) -> dict[str, Json]:
        """Returns what mem sessions shows of these sessions, and which of their files are `not_in_checkout`."""
        named, here = self.index.named(list(dict.fromkeys(sessions))), self.workspace.projects.current().names
        for session, facts in named.items():
            root = self.workspace.checkout if facts["project"] in here else ""
            facts["not_in_checkout"] = landing.missing_work(self.index, root, session) if root else []
        return named

    def has_answer(self, query: str, filters: Filters) -> bool:
        if not os.path.exists(self.index.path):
            return False
        places = self.index.read(lambda: turn_ranking.search(self.index, query, filters, 0))
        return any(place.share >= STRONG for place in places[:MAX_TURNS])

    def passages(self, session: str, room: int) -> list[tuple[TurnHit, str]]:
        """Returns the parts of a session's matching turns that are likeliest to answer the last search."""
        weights: dict[str, float] = {}
        for place in self.matches[:MAX_MATCHES]:
            weights.update({stem: max(part, weights.get(stem, 0)) for stem, part in place.reasons.items()})
        own = (place for place in self.matches if place.session == session)
        hits = self._read(islice(own, room // SHORT_PASSAGE + 1))
        found = best_passages([hit.text[:MAX_SEARCHED] for hit in hits], weights, room)
        openings = [(hit, excerpt(hit.text, {}, room // 2)) for hit in hits[:1]]  # if only a synonym or a date matched
        return [(hits[at], text) for at, text in found.items()] or openings

    def outcome(self, hit: TurnHit) -> str:
        """Returns the agent's last words after a turn, before the human spoke again."""
        later = [turn for start, turn in self._exchange(hit) if start > hit.place.offset and "kind" not in turn]
        return next((str(turn["content"]) for turn in reversed(later) if turn["content"]), "")

    def remedy(self, hit: TurnHit) -> str:
        """Returns, for a command of this turn that failed, the most alike of the next few that worked."""
        failed = [action for action in _commands(hit.turn) if "error" in action]
        if not (hit.place.is_action and failed):
            return ""
        actions = [action for _, turn in self._exchange(hit) for action in _commands(turn)]
        meant = max(failed, key=lambda action: len(hit.reasons.keys() & words.stems([action_text(action)])[0]))
        wording, after = frozenset(words.split(meant["command"])), actions.index(meant) + 1
        worked = [action["command"] for action in actions[after : after + NEXT_COMMANDS] if "error" not in action]
        alike = {command: likeness(wording, set(words.split(command))) for command in worked}
        return max((command for command in alike if alike[command] >= 0.5), key=alike.__getitem__, default="")

    def _exchange(self, hit: TurnHit) -> Iterator[tuple[int, Turn]]:
        for start, _, turn in islice(self.sessions.read(hit.session, hit.offset), MAX_EXCHANGE):
            if start > hit.offset and turn["role"] != "assistant":
                return
            yield start, turn

    def listed(self, filters: Filters, limit: int | None) -> list[Json]:
        return self.index.newest(filters.projects, since=filters.since, limit=limit or -1)

    def around(self, session: str, number: int, distance: int) -> list[TurnHit]:
        turns = islice(enumerate(self.sessions.read(session)), max(number - distance, 0), number + distance + 1)
        hits = [TurnHit(Place(session, at, offset, {}), turn) for at, (offset, _, turn) in turns]
        if not hits or hits[-1].number < number:
            raise MemkitError(f"session {session} has no turn {number}")
        return hits
