"""Keeps the stage: the changes to memories that were acknowledged, and have not yet reached the vault.

They share one file, replaced in one step, so a change to several memories happens whole or not at all.
"""

from __future__ import annotations

from ..errors import MemkitError
from ..files import parse_json
from ..memory import ADDS, FIELDS, LIST_FIELDS, RETIRED, WORDS, Memory, unite_field
from .files import Record, json_line
from .folder import State

FORMAT = 1


class Change:
    """Holds a memory as it was (None for a new one) and as it should be.

    For a purge, `after` has the status "purged" and no text, and `key` is the content key of the purged text.
    """

    def __init__(self, before: Memory | None, after: Memory, key: str = "") -> None:
        self.before, self.after, self.key = before, after, key

    def applied_to(self, current: Memory) -> Memory:
        """Returns our change on top of what the note holds now, which the user may have edited since."""
        after = self.after
        # A new memory can meet its own note, if it was stored while the vault was away. What it gives is then added.
        given = [name for name, field in FIELDS.items() if field.again == ADDS]
        if after.source == "explicit":
            given += ["mem0_id", *(name for name, field in FIELDS.items() if field.again and not field.guessed)]
        before = self.before or after.but(**{name: getattr(Memory, name) for name in given})
        fields: Record = {}
        for name in {*vars(before), *vars(after)}:
            was, value = getattr(before, name), getattr(after, name)
            if was == value or name == "path":
                continue
            if name in LIST_FIELDS:
                value = _merged(name, was, value, getattr(current, name))
            elif FIELDS[name].form == WORDS and getattr(current, name) != was:
                value = " ".join(_merged(name, was.split(), value.split(), getattr(current, name).split()))
            fields[name] = value
        if not self.before and (after.status in RETIRED or (after.source == "explicit" and not after.status)):
            fields["status"] = after.status
        return current.but(**fields)


def _merged(name: str, was: list[str], wanted: list[str], current: list[str]) -> tuple[str, ...]:
    kept = [item for item in current if item in wanted or item not in was]
    return unite_field(name, kept, [item for item in wanted if item not in was])


def _memory(fields: Record) -> Memory:
    return Memory(**{name: tuple(value) if name in LIST_FIELDS else value for name, value in fields.items()})


class Stage:
    def __init__(self, state: State) -> None:
        self.file, self.path = state.changes, state.changes.path

    def load(self) -> dict[str, Change]:
        changes = {}
        for number, line in enumerate(self.file.read().split("\n"), 1):
            if line.strip():
                where = f"{self.path} line {number}"
                try:
                    entry = parse_json(line, where)
                except MemkitError as error:
                    raise MemkitError(f"{error}; repair that line, or move it to a file of your own") from None
                if not isinstance(entry, dict) or entry.get("format") != FORMAT:
                    raise MemkitError(f"{where} is not in a format that this memkit knows; upgrade memkit")
                after = _memory(entry["after"])
                changes[after.id] = Change(entry["before"] and _memory(entry["before"]), after, entry["key"])
        return changes

    def save(self, changes: dict[str, Change]) -> None:
        entries = (
            {"format": FORMAT, "before": one.before and vars(one.before), "after": vars(one.after), "key": one.key}
            for one in changes.values()
        )
        self.file.replace("".join(json_line(entry) + "\n" for entry in entries))
