"""Holds every command to the declarations in memory.py, so that a new field needs no other change.

Usage: fields.py CHECK, in a repository.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from memkit.memory import ADDS, DATE, FIELDS, HEADER_LISTS, LIST, WORDS
from memkit.vault.note import Note

WITH_FLAG = [name for name, field in FIELDS.items() if field.flag]
TEXT = "Invoices are append-only"


def mem(*arguments):
    return json.loads(subprocess.run(["mem", *arguments, "--json"], check=True, stdout=subprocess.PIPE).stdout)


def sample(name, number):
    """Gives a value that is not the default. The numbers 1 and 2 give different ones, where the field has two."""
    field = FIELDS[name]
    if field.choices:
        return [choice for choice in field.choices if choice != field.default][-number:][0]
    word = f"2099-01-0{number}" if field.form == DATE else f"{name}-sample-{number}"
    return (word,) if field.form == LIST else word


def samples(number):
    return {name: sample(name, number) for name in WITH_FLAG}


def flags(values):
    pairs = ((FIELDS[name].flag[0], value[0] if FIELDS[name].form == LIST else value) for name, value in values.items())
    return [word for pair in pairs for word in pair]


def both(name):
    """Gives what a field that collects its values holds after it was given both samples."""
    return f"{sample(name, 1)} {sample(name, 2)}" if FIELDS[name].form == WORDS else sample(name, 1) + sample(name, 2)


def assert_holds(path, expected):
    memory = Note(Path(path).read_text(), "80-memory/note.md").memory(0)
    wrong = {name: (getattr(memory, name), value) for name, value in expected.items() if getattr(memory, name) != value}
    assert not wrong, wrong


def store_and_edit():
    stored = mem("store", TEXT, *flags(samples(1)))
    assert_holds(stored["path"], samples(1))
    (shown,) = mem("list")["results"]
    assert json.dumps({name: shown[name] for name in WITH_FLAG}) == json.dumps(samples(1)), shown
    mem("store", TEXT, *flags(samples(2)))
    assert_holds(
        stored["path"], {name: both(name) if FIELDS[name].again == ADDS else sample(name, 2) for name in WITH_FLAG}
    )
    lists = [name for name in WITH_FLAG if name in HEADER_LISTS]
    mem("edit", stored["id"], *flags(dict.fromkeys(lists, ("",))))
    assert_holds(stored["path"], dict.fromkeys(lists, ()))
    edited = mem("edit", mem("store", "Refunds take a week")["id"], *flags(samples(1)))
    assert_holds(edited["path"], samples(1))


def merge():
    bare, full = (
        mem("store", TEXT, "--importance", "low", "--expires", sample("expires", 1)),
        mem("store", "Refunds take a week", *flags(samples(1))),
    )
    mem("merge", bare["id"], full["id"])
    assert_holds(bare["path"], {name: value for name, value in samples(1).items() if not FIELDS[name].guessed})


def export_and_import():
    values = {name: sample(name, 1) for name, field in FIELDS.items() if field.header or field.flag}
    Path("all.json").write_text(json.dumps({**mem("export"), "memories": [{"id": "m-1", "text": TEXT, **values}]}))
    for machine in ("second", "third"):
        os.environ["HOME"] += machine
        mem("import", "all.json")
        Path("all.json").write_text(json.dumps(mem("export")))
        (note,) = Path.home().glob(".local/share/memkit/vault/80-memory/*/*.md")
        assert_holds(note, values)


def reimport():
    for number in (1, 2):
        Path("records.json").write_text(json.dumps([{"text": TEXT, **samples(number)}]))
        mem("import", "records.json")
    (shown,) = mem("list")["results"]
    is_search_word = {name: FIELDS[name].searched and FIELDS[name].again == ADDS for name in WITH_FLAG}
    assert_holds(shown["path"], {name: both(name) if is_search_word[name] else sample(name, 2) for name in WITH_FLAG})


def share():
    personal = {name: sample(name, 1) for name, field in FIELDS.items() if field.personal}
    stored = mem("store", TEXT, *flags(samples(1)))
    note = Note(Path(stored["path"]).read_text(), "80-memory/note.md")
    note.edit(note.memory(0), note.memory(0).but(**{**personal, "shared_as": ""}))
    Path(stored["path"]).write_text(str(note))
    mem("share", stored["id"])
    (shared,) = Path(".memkit").glob("*-*.md")
    assert_holds(shared, {**samples(1), **{name: FIELDS[name].default for name in personal}})


globals()[sys.argv[1]]()
