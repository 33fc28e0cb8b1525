"""Records that a memory was said again, which renews it and raises its count."""

from __future__ import annotations

from collections.abc import Container, Mapping

from ..errors import MemkitError
from ..memory import Memory, make_id
from ..vault.repeats import TEXT, Repeats, repeat_path
from .transaction import Transaction


def session_key(session: str) -> str:
    """Gives the name by which the vault knows a session."""
    return make_id("session", session)[2:]


def count_sessions(
    transaction: Transaction, repeats: Repeats, memory: Memory, days: Mapping[str, str], ignored_in: Container[str] = ()
) -> Memory:
    """Counts each of these sessions once for a memory, and dates it by the last of their `days`."""
    days = {**({memory.session: memory.created} if memory.session else {}), **days}
    counted = repeats.paths.setdefault(memory.id, {})
    new = {
        key: repeat_path(memory.id, day, key, was_ignored=session in ignored_in)
        for session, day in days.items()
        if (key := session_key(session)) not in counted
    }
    if not new or days.keys() == {memory.session}:
        return memory
    if cause := transaction.vault.unwritable():
        raise MemkitError(cause)
    transaction.write_files(dict.fromkeys(new.values(), TEXT))
    counted.update(new)
    return transaction.update(memory, touch=False, updated=max(memory.updated, *days.values()))
