"""Rereads a source that an earlier memkit staged, and puts the turns that it left out between those that it kept."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from itertools import chain

from ..state.sessions import Sessions
from ..state.turns import UNPROMPTED, Turn, action_id
from .private import without_private
from .reading import READERS


def folded(turns: Iterable[Turn]) -> list[Turn]:
    """Returns the turns with each lone action joined to the agent's turn before it."""
    kept: list[Turn] = []
    for turn in turns:
        last = kept[-1] if kept else {}
        if (
            action_id(turn)
            and last.get("role") == "assistant"
            and "kind" not in last
            and last.get("project") == turn.get("project")
        ):
            kept[-1] = {**last, "actions": [*last.get("actions", ()), *turn["actions"]]}
        else:
            kept.append(turn)
    return kept


class Rereading:
    """Rebuilds one session. Pass each turn of the source in order to `match`, and if it is new to `insert`.

    A staged turn keeps its text, since a purge may have changed that.
    """

    def __init__(self, sessions: Sessions, session: str, client: str) -> None:
        is_plain = client == "plain"
        self.session, self.is_plain = session, is_plain
        self.typed = next(kind("", {}) for kind in READERS if kind.client == client).typed
        self.staged = list(sessions.turns(session)) if os.path.exists(sessions.path(session)) else []
        self.action_ids = {one.get("id"): at for at, turn in enumerate(self.staged) for one in turn.get("actions", ())}
        self.unmatched: dict[tuple[str, ...], list[int]] = {}
        for at, turn in enumerate(self.staged):
            if turn["content"] or is_plain:
                self.unmatched.setdefault(_key(turn), []).append(at)
        self.unique = {key for key, places in self.unmatched.items() if len(places) == 1 and key[2] and not is_plain}
        self.last = -1
        self.inserted: dict[int, list[Turn]] = {}  # after the staged turn with each number
        self.changed = any(map(self._is_notice, self.staged))

    def match(self, turn: Turn) -> bool:
        """Says whether a turn is already staged, perhaps in other words, and adds the actions that it lacked."""
        if identity := action_id(turn):
            self.last = max(self.last, self.action_ids.get(identity, -1))
            return identity in self.action_ids
        places = self.unmatched.get(_key(turn), [])
        same = (at for at in places if self.staged[at]["content"] == turn["content"])
        reworded = (at for at in places[:1] if _key(turn) in self.unique or _opens_alike(self.staged[at], turn))
        if (at := next(chain(same, reworded), None)) is None:
            return False
        places.remove(at)
        self.last = max(self.last, at)
        for key in ("actions", UNPROMPTED):
            if key in turn and key not in self.staged[at]:
                self.staged[at][key], self.changed = turn[key], True
        return True

    def insert(self, turn: Turn) -> None:
        self.inserted.setdefault(len(self.staged) - 1 if self.is_plain else self.last, []).append(turn)
        self.changed = True

    def hide_private(self, marked: set[str]) -> None:
        """Takes the source's private text out of the turns that an earlier memkit staged."""
        if (hidden := [without_private(turn, marked) for turn in self.staged]) != self.staged:
            self.staged, self.changed = hidden, True

    def turns(self, first: int | None = None) -> list[Turn]:
        """Returns the session as it should now be staged, or only as far as its `first` staged turns."""
        turns = list(self.inserted.get(-1, ()))
        for at, turn in enumerate(self.staged[:first]):
            turns += [*([] if self._is_notice(turn) else [turn]), *self.inserted.get(at, ())]
        return folded(turns)

    def _is_notice(self, turn: Turn) -> bool:
        return turn["role"] == "user" and not (self.is_plain or self.typed(turn["content"]))


def _key(turn: Turn) -> tuple[str, ...]:
    return turn["role"], turn.get("kind", ""), turn.get("timestamp", "")


def _opens_alike(staged: Turn, turn: Turn) -> bool:
    """Says whether two turns agree up to where one of them was cut off, redacted or purged."""
    one, other = (
        re.split(r"(?i)<private\b|\[REDACTED]|\[purged]", each["content"])[0].strip() for each in (staged, turn)
    )
    was_changed = one != staged["content"] or other != turn["content"]
    return was_changed and (one.startswith(other) or other.startswith(one))
