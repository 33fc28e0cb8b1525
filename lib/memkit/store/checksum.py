"""Says whether an imported memory has been edited since its import."""

from collections.abc import Iterable

from ..memory import ADDS, FIELDS, RETIRED, Memory, make_id

# A source sets each field that has a flag, except the search words, since upkeep and other imports add to those.
FROM_SOURCE = [name for name, field in FIELDS.items() if field.flag and not (field.searched and field.again == ADDS)]
# Stored checksums cover these in this order, so any other field counts only when it is set.
ALWAYS_SUMMED = ("title", "category", "kind", "importance", "context", "paths", "expires")


def checksum(memory: Memory) -> str:
    """Returns a hash of the fields that a source sets. Retiring or restoring changes it, but review does not."""
    values: list[Iterable[str]] = [memory.text, memory.status if memory.status in RETIRED else ""]
    values += [getattr(memory, name) for name in ALWAYS_SUMMED]
    values += [(name, *value) for name in FROM_SOURCE if name not in ALWAYS_SUMMED and (value := getattr(memory, name))]
    return make_id(*("".join("".join(value).split()) for value in values))[2:]


def is_as_imported(memory: Memory) -> bool:
    """Says whether a memory is still as its last import left it."""
    return bool(memory.import_checksum) and memory.import_checksum == checksum(memory)
