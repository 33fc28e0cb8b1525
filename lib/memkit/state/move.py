"""Takes one vault's state into another's, which may have its own. Every step can be repeated after a kill."""

import os
import shutil
from contextlib import ExitStack

from ..errors import MemkitError
from ..files import make_private_folder
from .files import LINES_JOINED, MOVES, STAYS, StateFile
from .folder import State
from .ledger import Ledger
from .sessions import PURGED, Sessions
from .stage import Change, Stage
from .turns import Turn
from .usage import Usage


def move_state(old: State, new: State) -> None:
    """Adds the old state to the new one, and then removes it with its cache."""
    with ExitStack() as locks:
        for name in ("extraction", "sessions", "mem0", "notes"):
            for state in sorted((old, new), key=lambda state: state.key):
                locks.enter_context(state.lock(name))
        _join_stages(Stage(old), Stage(new))
        for kind in old.kinds:
            for file in kind.each() if kind.move in (MOVES, LINES_JOINED) else ():
                _move(file, StateFile(new.folder, file.name))
        if old.ledger.each() or old.sessions.each():
            _join_histories(old, new)
        if not Usage(new).add(Usage(old).of()):
            raise MemkitError(f"{new.folder} cannot be written; fix its permissions, and run this again")
        for file in (file for kind in old.kinds if kind.move != STAYS for file in kind.each()):
            file.remove()  # a purge would no longer reach it
        shutil.rmtree(old.cache, ignore_errors=True)


def _move(file: StateFile, target: StateFile) -> None:
    if not target.exists():
        make_private_folder(os.path.dirname(target.path))
        os.rename(file.path, target.path)
    elif file.move == LINES_JOINED:
        target.set_lines(dict.fromkeys([*target.lines(), *file.lines()]))


def _join_stages(old: Stage, new: Stage) -> None:
    changes = old.load()
    for memory_id, later in new.load().items():
        earlier = changes.get(memory_id)
        if not earlier or later.after.status == "purged":
            changes[memory_id] = later
        elif earlier.after.status != "purged":
            changes[memory_id] = Change(earlier.before, later.applied_to(earlier.after))
    new.save(changes)


def _join_histories(old: State, new: State) -> None:
    leaving, arriving = Sessions(old), Sessions(new)
    with Ledger(old) as old_ledger, Ledger(new) as ledger:
        ledger.set_complete(False)  # so that the next capture counts any turn that neither ledger has
        in_both = set(leaving.ids()) & set(arriving.ids())
        recorded = {}
        for session in in_both - ledger.docs().keys():  # a doc is staged whole, so one version is enough
            ours, theirs = list(arriving.turns(session)), list(leaving.turns(session))
            if (turns := _united(ours, theirs)) != ours:
                arriving.replace(session, turns)
            recorded[session] = len(_united(ours[: ledger.extent(session)[0]], theirs[: old_ledger.extent(session)[0]]))
        ledger.take_in(old_ledger)
        for session, count in recorded.items():
            ledger.set_extent(session, count, 0)
        ledger.commit()
    new.applied_purges.remove()  # the next sync then erases from each history what the other vault purged
    for session in set(leaving.ids()) - in_both:
        _move(old.sessions.named(session), new.sessions.named(session))
    for session in arriving.forgotten() & set(arriving.ids()):
        arriving.replace(session, ())
        new.session_facts.named(session).remove()


def _united(ours: list[Turn], theirs: list[Turn]) -> list[Turn]:
    """Returns our turns, and then those that only they have. A turn that either side has purged stays purged."""
    ours, theirs = ours[:], theirs[:]
    for at, (one, other) in enumerate(zip(ours, theirs)):
        if _identity(one)[:-1] == _identity(other)[:-1] and (PURGED in one["content"]) != (PURGED in other["content"]):
            ours[at] = theirs[at] = one if PURGED in one["content"] else other
    unmatched: dict[tuple[str, str, str], list[int]] = {}
    for at, turn in enumerate(ours):
        unmatched.setdefault(_identity(turn), []).append(at)
    # Which turn holds an action depends on when each side captured it.
    held = {action["id"]: at for at, turn in enumerate(ours) for action in turn.get("actions", ()) if "id" in action}
    for turn in theirs:
        actions = [action for action in turn.get("actions", ()) if action.get("id") not in held]
        if places := unmatched.get(_identity(turn)):
            at = max([places.pop(0), *(held.get(action.get("id"), 0) for action in turn.get("actions", ()))])
            own = ours[at].get("actions", [])
            if new := [action for action in actions if "id" in action or not own]:
                ours[at] = {**ours[at], "actions": own + new}
        elif "actions" not in turn:
            ours.append(turn)
        elif turn["content"] or actions:
            ours.append({**turn, "actions": actions})
    return ours


def _identity(turn: Turn) -> tuple[str, str, str]:
    """Returns what tells a turn from others. An exact time is enough, since two releases may word it differently."""
    time = turn.get("timestamp", "")
    return turn["role"], time, "" if "." in time else turn["content"]
