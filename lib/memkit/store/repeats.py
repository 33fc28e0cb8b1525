"""Records that a memory was said again, which renews it and raises its count."""

from collections.abc import Container, Iterable, Mapping

from ..errors import MemkitError
from ..memory import Memory, make_id
from ..vault.repeats import TEXT, Repeats, repeat_path
from .transaction import Transaction


def session_key(session: str) -> str:
    """Returns the name by which the vault knows a session."""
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


def take_over_counts(transaction: Transaction, keep: Memory, others: Iterable[Memory]) -> None:
    """Counts for a memory the sessions of those that were merged into it."""
    repeats = Repeats(transaction.vault.root)
    for other in others:
        paths = repeats.paths.get(other.id, {}).values()
        transaction.write_files({path.replace(other.id, keep.id, 1): TEXT for path in paths})
        if other.session and not transaction.vault.unwritable():
            count_sessions(transaction, Repeats(transaction.vault.root), keep, {other.session: other.created})


def drop_counts(transaction: Transaction, memory_ids: Container[str] = (), session: str = "") -> None:
    """Removes the counts of these memories, and what one session added to any count."""
    key, counted = session_key(session), Repeats(transaction.vault.root).paths
    paths = [path for name in counted for each, path in counted[name].items() if name in memory_ids or each == key]
    transaction.write_files({}, paths)
