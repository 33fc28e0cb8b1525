"""Properties of notes: what is written is read back, stays inert, and survives edits byte for byte."""

import random
import re

from memkit.errors import UsageError
from memkit.memory import FIELDS, Memory
from memkit.store import draft
from memkit.vault.code import code_in
from memkit.vault.note import Note, render
from texts import awkward

PATH = "80-memory/facts/note.md"
ACTIVE = re.compile(r"<%|%%|!\[|<[a-z]|`\s*\$?=|^\s*\$?=|(```|~~~) *dataview|(^|\s)#tag", re.MULTILINE)
FOREIGN = (
    "# a comment",
    "aliases: [a, b]",
    "my key:",
    "nested:\n  id: inner\n  tags:\n    - x",
    "",
    "text: |\n  status: block",
)


def acts(note):
    """That what we take for code is code is checked against real parsers, in test/real."""
    prose = []
    for section in re.split(r"(?m)^(?=##? )", note.replace("\u2028", "?")):
        for start, end in list(code_in(section)):
            section = section[:start] + re.sub(r"<(?!%)|[!#]|(?<!<)%", "?", section[start:end]) + section[end:]
        prose.append(section)
    return ACTIVE.search("".join(prose))


def random_fields(rng):
    while True:
        names = ("text", "title", "context", "cues", "evidence", "session", "mem0_id", "status")
        given = {name: awkward(rng) for name in names}
        try:
            fields = draft.checked({**given, "tags": [awkward(rng, 3) for _ in range(rng.randrange(3))]})
        except UsageError:
            continue
        links = tuple(f"relates to [[note-{number}]]" for number in range(3) if rng.random() < 0.4)
        return {
            **fields,
            "title": fields["title"] or "Title",
            "links": links,
            "category": rng.choice(["fact", "entity"]),
        }


def random_memory(rng):
    return Memory(**random_fields(rng), id="m-0123456789ab", created="2026-01-02", updated="2026-03-04", path=PATH)


def assert_same(actual, expected, text):
    for name in FIELDS:
        assert getattr(actual, name) == getattr(expected, name), (
            name,
            getattr(actual, name),
            getattr(expected, name),
            text,
        )


def check(rng):
    memory = random_memory(rng)
    text = render(memory)
    assert_same(Note(text, PATH).memory(0), memory, text)
    assert not acts(text), text

    foreign = rng.sample(FOREIGN, 3)
    text = text.replace("sync_targets", "\n".join([*foreign, "sync_targets"]), 1) + "\n## Mine\nKeep <b>this</b>.\n"
    newline = rng.choice(["\n", "\r\n"])
    text = text[: rng.choice([-1, None])].replace("\n", newline)
    note = Note(text, PATH)
    old = note.memory(0)
    note.edit(old, old)
    assert str(note) == text and not note.problem

    changes = dict(rng.sample(sorted(random_fields(rng).items()), rng.randint(1, 4)))
    note.edit(old, old.but(**changes))
    edited = Note(str(note), PATH).memory(0)
    lists = {name: tuple(sorted(getattr(edited, name))) for name in ("tags", "links")}
    wanted = old.but(**changes)
    assert_same(
        edited.but(**lists), wanted.but(**{name: tuple(sorted(getattr(wanted, name))) for name in lists}), str(note)
    )
    for kept in (*foreign, "## Mine\nKeep <b>this</b>."):
        assert kept.replace("\n", newline) in str(note), (kept, str(note))
    assert not acts(str(note).replace("<b>this", "").replace("\r\n", "\n")), str(note)
    assert newline == "\n" or "\n" not in str(note).replace("\r\n", "")

    junk = rng.choice(["", "---\n", "---\ntags:"]) + awkward(rng, 40)
    assert str(Note(junk, PATH)) == junk or Note(junk, PATH).problem, junk
    Note(junk, PATH).memory(0)


if __name__ == "__main__":
    for seed in range(3000):
        check(random.Random(seed))
