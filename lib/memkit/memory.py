"""A memory: its fields, their allowed values and its identity."""

from __future__ import annotations

import time
from datetime import date, datetime, timedelta

from .errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


CATEGORIES = ("preference", "fact", "decision", "entity", "other")
FOLDERS = dict(zip(CATEGORIES, ("preferences", "facts", "decisions", "entities", "other")))

IMPORTANCES = ("critical", "high", "medium", "low")
SOURCES = ("explicit", "auto-capture", "import")
KINDS = ("procedure", "insight", "lesson")
TRIGGER_FIELDS = ("paths", "errors", "commands")  # the fields that say when a memory is needed
AWAITING_REVIEW = ("unconfirmed", "pending")
RETIRED = ("superseded", "archived", "rejected", "purged")
NOT_RECALLED = ("pending", *RETIRED)
SEPARATOR = "\0"
SHARED = ".memkit"  # the folder of a repository that holds its shared notes
SHARED_ID = "-shared"  # ends the id of one, where a memory of the person's own has that id


LINE, BLOCK, WORDS, DATE, LIST = "line", "block", "words", "date", "list"
ALWAYS, IF_SET = "always", "if set"
REPLACES, ADDS = "replaces", "adds"
FIELDS: dict[str, Field] = {}


class Field:
    """All that the product knows of one field. Notes, the index, --json, flags, MCP and import all go by this."""

    def __init__(
        self,
        form: str = LINE,
        default: str = "",
        *,
        choices: tuple[str, ...] = (),
        header: str = "",  # when it is a key of the note's header; without, vault/note.py has a place for it
        json: str = IF_SET,  # when --json gives it, and not null; without, it has no key there
        searched: bool = False,  # besides the text and the title
        again: str = "",  # what it does when its memory is stored again
        guessed: bool = False,  # a memory stored without it gets one from its text
        inherited: bool = False,  # a memory stored without it gets that of the one that it supersedes
        flag: tuple[str, ...] = (),  # of mem-store and mem edit: the flag, its value's name and its help
        tool: str = "",  # its description in MCP's store
    ) -> None:
        self.form, self.default, self.choices = form, () if form == LIST else default, choices
        self.header, self.json, self.searched = header, json, searched
        self.again, self.guessed, self.inherited, self.flag, self.tool = again, guessed, inherited, flag, tool

    def __set_name__(self, owner: type, name: str) -> None:
        FIELDS[name] = self
        setattr(owner, name, self.default)


_field: Any = Field  # to a type checker, a memory's attribute is its value
_CUES = "10 to 15 words that a later request would hold, and the text does not"
_CONTEXT = "why, or how it came up"
_EXPIRES = "for what is temporary: the last day on which it holds, as 2027-01-31"


def _trigger(flag: str, value: str, about: str) -> Any:
    return Field(
        LIST,
        header=IF_SET,
        again=ADDS,
        inherited=True,
        flag=(flag, value, about + "; repeatable"),
        tool=about,
    )


class Memory:
    """Treat as immutable: `but` gives a changed copy. An absent value is "", so a global memory's project is ""."""

    id: str = _field(json=ALWAYS)
    text: str = _field(BLOCK, json=ALWAYS, tool="one statement that makes sense by itself")
    title: str = _field(json=ALWAYS, again=REPLACES, guessed=True, flag=("--title", "T", "the note's heading"))
    category: str = _field(
        LINE, "other", choices=CATEGORIES, header=ALWAYS, again=REPLACES, guessed=True,
        flag=("--category", "C", ", ".join(CATEGORIES)), tool="the kind of statement",
    )  # fmt: skip
    mem0_id: str = _field(header=ALWAYS)
    source: str = _field(LINE, "explicit", choices=SOURCES, header=ALWAYS)
    importance: str = _field(
        LINE, "medium", choices=IMPORTANCES, header=ALWAYS, again=REPLACES, inherited=True,
        flag=("--importance", "I", "critical, high, medium or low"), tool="critical ones are given to every session",
    )  # fmt: skip
    kind: str = _field(
        choices=KINDS,
        header=IF_SET,
        again=REPLACES,
        inherited=True,
        flag=("--kind", "K", ", ".join(KINDS)),
        tool="a lesson is learnt from the work: the symptom, what failed, and what works",
    )
    status: str = _field(header=IF_SET)
    project: str = _field(header=IF_SET)
    author: str = _field(header=IF_SET)  # who shared it
    shared_as: str = _field(header=IF_SET, json="")  # on the author's copy: the id of its shared note
    cues: str = _field(
        WORDS,
        header=IF_SET,
        json=ALWAYS,
        searched=True,
        again=ADDS,
        inherited=True,
        flag=("--cues", "WORDS", _CUES),
        tool=_CUES,
    )
    paths: tuple[str, ...] = _trigger("--path", "GLOB", "a file or folder that it is about, from the project's root")
    errors: tuple[str, ...] = _trigger("--error", "TEXT", "a literal piece of output that shows the problem is back")
    commands: tuple[str, ...] = _trigger("--command", "TEXT", "the start of a shell command that it is about")
    expires: str = _field(DATE, header=IF_SET, again=REPLACES, flag=("--expires", "DATE", _EXPIRES), tool=_EXPIRES)
    supersedes: str = _field(header=IF_SET, tool="the id of the memory that this one replaces")  # once it is confirmed
    # What an agent asked for it, and the user has yet to grant; see store/trust.py.
    wanted_project: str = _field(header=IF_SET, again=REPLACES)  # or "global"
    wanted_importance: str = _field(choices=("critical",), header=IF_SET, again=REPLACES)
    session: str = _field(header=IF_SET)  # the session that it was captured from
    evidence: str = _field(header=IF_SET)  # the human's words in that session, or for a lesson the agent's
    imported_from: str = _field(header=IF_SET)  # its file: from its project's root, else ~/… or absolute
    imported_place: str = _field(header=IF_SET, json="")  # a hash of that file's repository or machine
    also_in: str = _field(header=IF_SET, json="")  # the other imported files that say it; see transfer/origins.py
    import_checksum: str = _field(header=IF_SET, json="")  # shows an edit since then; see transfer/origins.py
    created: str = _field(DATE, header=ALWAYS)
    updated: str = _field(DATE, header=ALWAYS)
    aliases: str = _field(json="", searched=True)  # Obsidian's other names for the note; never edited
    # Without memory and memory/CATEGORY, which every note carries.
    tags: tuple[str, ...] = _field(
        LIST, searched=True, again=ADDS, inherited=True, flag=("--tag", "T", "add a tag; repeatable"), tool="topics"
    )
    context: str = _field(
        BLOCK, json=ALWAYS, searched=True, again=REPLACES, flag=("--context", "T", _CONTEXT), tool=_CONTEXT
    )
    extra: str = _field(BLOCK, json="", searched=True)  # the note's other sections; never edited
    links: tuple[str, ...] = _field(LIST, json="", again=ADDS)  # the lines under ## Related
    path: str = _field("", json="")  # from the vault's root, and "" while only staged; it cannot be given
    purged_at: str = _field("", json="")  # of a tombstone, in UTC
    traces: str = _field("", json="")  # of a tombstone: hashes that find its text in a session; see store/traces.py

    # Not fields: what the checkout shows, on the copies that Workspace.against_code gives to be read.
    gone: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    def but(self, **fields: Any) -> Memory:
        return Memory(**{**self.__dict__, **fields})

    @property
    def is_shared(self) -> bool:
        return self.path.startswith(SHARED + "/")

    @property
    def recallable(self) -> bool:
        return self.status not in NOT_RECALLED

    @property
    def is_expired(self) -> bool:
        return bool(self.expires) and "" < calendar_day(self.expires) < today()

    @property
    def is_stale(self) -> bool:
        return bool(self.gone) or self.is_expired

    @property
    def wish(self) -> str:
        """Gives what an agent asked for it, in words that follow "to be", or ""."""
        project = self.wanted_project if self.wanted_project in ("", "global") else f"in {self.wanted_project}"
        return " and ".join(filter(None, (project, self.wanted_importance)))

    def summary(self, width: int = 120) -> str:
        return shorten(self.text, width)

    @property
    def subject(self) -> str:
        """What to show after the text: the title, where it adds something, as in "db7.internal — Staging host"."""
        words, text = self.title.rstrip("…").lower().split(), self.text[:2000].lower()
        return f" — {shorten(self.title, 80)}" if len(words) > 1 and not all(word in text for word in words) else ""


LIST_FIELDS = tuple(name for name, field in FIELDS.items() if field.form == LIST)


def category_of(word: str) -> str:
    """A category as people write it, or its folder's name. Any other word comes back in lower case."""
    word = word.lower()
    return word if word in FOLDERS else next((of for of, folder in FOLDERS.items() if folder == word), word)


def today() -> str:
    return time.strftime("%Y-%m-%d")


def utc(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def now() -> str:
    """In UTC, and exact enough to order two commands."""
    seconds = time.time()
    return f"{utc(seconds)}.{int(seconds % 1 * 1000):03}Z"


def _parsed(timestamp: str) -> datetime:
    """An ISO 8601 time, here. One with no zone is local already."""
    clock, zone = timestamp[:19], timestamp[19:].lstrip(".,0123456789").strip().replace("Z", "+00:00")
    return datetime.fromisoformat(clock + zone).astimezone()


def local_day(timestamp: str) -> str:
    try:
        return str(_parsed(timestamp).date())
    except (ValueError, OverflowError, OSError):
        return timestamp[:10]


def in_utc(timestamp: str) -> str:
    try:
        return utc(_parsed(timestamp).timestamp()) + "Z"
    except (ValueError, OverflowError, OSError):
        return timestamp


def epoch(timestamp: str) -> float:
    """Gives an ISO 8601 time in seconds with their fraction, or 0 if it is none."""
    fraction = timestamp[19:].removesuffix(timestamp[19:].lstrip(".0123456789"))
    try:
        return _parsed(timestamp).timestamp() + float("0" + fraction)
    except (ValueError, OverflowError, OSError):
        return 0


def calendar_day(text: str) -> str:
    """YYYY-MM-DD from a date or a time, or "" if the calendar has no such day."""
    try:
        year, month, day = text.strip().lower().replace("/", "-").replace("t", " ").partition(" ")[0].split("-")
        return str(date(int(year), int(month), int(day))) if len(year) == 4 else ""
    except (ValueError, OverflowError):
        return ""


def last_day(text: str) -> str:
    """The value of `expires`, which may be empty."""
    if text and not calendar_day(text):
        raise UsageError(f"expires must be a day of the calendar, as 2027-01-31, not {shorten(text, 40)!r}")
    return calendar_day(text)


def since_date(text: str) -> str:
    """YYYY-MM-DD from a date, a time, or so many days or weeks ago."""
    text = text.strip().lower()
    ago = {"today": "0d", "yesterday": "1d"}.get(text, text)
    try:
        if ago[:-1].isdigit() and ago[-1] in "dw":
            return str(date.today() - timedelta(int(ago[:-1]) * (7 if ago[-1] == "w" else 1)))
    except (ValueError, OverflowError):
        pass
    if text and not calendar_day(text):
        raise UsageError(f"{text!r} is not a date; write 2027-01-31, 7d, 2w, today or yesterday")
    return calendar_day(text)


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text[: width * 4].split())
    if len(line) <= width and len(text) <= width * 4:
        return line
    cut = line[: width - 1]
    return (cut.rpartition(" ")[0] if " " in cut[width // 2 :] else cut) + "…"


def make_id(*parts: str) -> str:
    import hashlib

    return f"m-{hashlib.sha256(SEPARATOR.join(parts).encode('utf-8', 'replace')).hexdigest()[:12]}"


def content_key(project: str, text: str) -> str:
    """What a text shares with all its spellings. It is also a new memory's id, so that two machines agree."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    return make_id(project, " ".join(text.casefold().split()).removesuffix("."))


def is_same_text(one: str, other: str) -> bool:
    """Spacing, a final full stop and the capitals of prose aside. In `git branch -D`, the case is the meaning."""
    if content_key("", one) != content_key("", other):
        return False
    has_one_case = any(text.islower() or text.isupper() for text in (one, other))
    opens_sentence = True
    for word, twin in zip(one.removesuffix(".").split(), other.removesuffix(".").split()):
        if word != twin and word.lower() == twin.lower():
            is_plain_word = word.strip(".,;:!?()").replace("'", "").isalpha()
            if not ((opens_sentence and word[1:] == twin[1:]) or (is_plain_word and has_one_case)):
                return False
        opens_sentence = word.endswith((".", "!", "?", ":"))
    return True


def unite(*groups: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    """Words in their first order and spelling, once each whatever their case."""
    seen: dict[str, str] = {}
    for group in groups:
        for word in group:
            seen.setdefault(word.casefold(), word)
    return tuple(seen.values())


def unite_field(name: str, *groups: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    """In a trigger the case is the meaning, as in `git branch -D`."""
    return (
        tuple(dict.fromkeys(item for group in groups for item in group)) if name in TRIGGER_FIELDS else unite(*groups)
    )
