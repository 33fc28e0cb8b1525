"""Declares a memory: its fields, their allowed values and its identity."""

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
KINDS = ("procedure", "insight", "lesson")
TRIGGER_FIELDS = ("paths", "errors", "commands")  # the fields that say when a memory is needed
AWAITING_REVIEW = ("unconfirmed", "pending")
RETIRED = ("superseded", "archived", "rejected", "purged")
NOT_RECALLED = ("pending", *RETIRED)
MUTED = "muted"  # a search finds it, but it is never injected
SEPARATOR = "\0"
SHARED = ".memkit"  # the folder of a repository that holds its shared notes
SHARED_ID = "-shared"  # added to a shared note's id if one of the person's own memories has that id


LINE, BLOCK, WORDS, DATE, LIST = "line", "block", "words", "date", "list"
ALWAYS, IF_SET = "always", "if set"
REPLACES, ADDS = "replaces", "adds"
FIELDS: dict[str, Field] = {}


class Field:
    """Declares one field. Notes, the index, --json, flags, MCP, edit, merge, import, export and sharing go by this."""

    def __init__(
        self,
        form: str = LINE,
        default: str = "",
        *,
        choices: tuple[str, ...] = (),
        header: str = IF_SET,  # when the note's header has it; with "", vault/note.py puts it elsewhere
        json: str = IF_SET,  # in --json: ALWAYS as it is, IF_SET as null when empty, and "" never
        searched: bool = False,  # its words are indexed, as those of the text and the title are
        again: str = "",  # whether a new value REPLACES or ADDS to the old when the memory is stored again
        guessed: bool = False,  # a memory stored without it gets one from its text
        inherited: bool = False,  # a memory stored without it gets that of the one that it supersedes
        personal: bool = False,  # it means something only in one person's vault, so it is never shared
        flag: tuple[str, ...] = (),  # of mem-store and mem edit: the flag, its value's name and its help
        tool: str = "",  # its description in MCP's store
    ) -> None:
        self.form, self.default, self.choices = form, () if form == LIST else default, choices
        self.header, self.json, self.searched, self.personal = header, json, searched, personal
        self.again, self.guessed, self.inherited, self.flag, self.tool = again, guessed, inherited, flag, tool

    def __set_name__(self, owner: type, name: str) -> None:
        FIELDS[name] = self
        setattr(owner, name, self.default)


_field: Any = Field  # to a type checker, a memory's attribute is its value
_CUES = "10 to 15 words that a later request would hold, and the text does not"
_KIND = "a lesson is learnt from the work: the symptom, what failed, and what works"
_CONTEXT = "why, or how it came up"
_EXPIRES = "for what is temporary: the last day on which it holds, as 2027-01-31"


def _list(flag: str, value: str, about: str) -> Any:
    """Declares a list in the header to which a repeatable flag adds."""
    return Field(LIST, again=ADDS, inherited=True, flag=(flag, value, about + "; repeatable"), tool=about)


class Memory:
    """Holds one memory, which never changes: `but` returns a changed copy. An absent value is "" or ()."""

    id: str = _field(header="", json=ALWAYS)
    text: str = _field(BLOCK, header="", json=ALWAYS, tool="one statement that makes sense by itself")
    title: str = _field(
        header="", json=ALWAYS, again=REPLACES, guessed=True, flag=("--title", "T", "the note's heading")
    )
    category: str = _field(
        LINE, "other", choices=CATEGORIES, header=ALWAYS, again=REPLACES, guessed=True,
        flag=("--category", "C", ", ".join(CATEGORIES)), tool="the kind of statement",
    )  # fmt: skip
    mem0_id: str = _field(header=ALWAYS, personal=True)
    source: str = _field(LINE, "explicit", choices=("explicit", "auto-capture", "import"), header=ALWAYS)
    importance: str = _field(
        LINE, "medium", choices=IMPORTANCES, header=ALWAYS, again=REPLACES, inherited=True,
        flag=("--importance", "I", "critical, high, medium or low"), tool="critical ones are given to every session",
    )  # fmt: skip
    kind: str = _field(
        choices=KINDS, again=REPLACES, inherited=True, flag=("--kind", "K", ", ".join(KINDS)), tool=_KIND
    )
    status: str = _field()
    project: str = _field()  # "" is global
    author: str = _field()  # who shared it
    shared_as: str = _field(json="", personal=True)  # on the author's copy: the id of its shared note
    cues: str = _field(
        WORDS, json=ALWAYS, searched=True, again=ADDS, inherited=True, flag=("--cues", "WORDS", _CUES), tool=_CUES
    )
    paths: tuple[str, ...] = _list("--path", "GLOB", "a file or folder that it is about, from the project's root")
    errors: tuple[str, ...] = _list("--error", "TEXT", "a literal piece of output that shows the problem is back")
    commands: tuple[str, ...] = _list("--command", "TEXT", "the start of a shell command that it is about")
    expires: str = _field(DATE, again=REPLACES, flag=("--expires", "DATE", _EXPIRES), tool=_EXPIRES)
    supersedes: str = _field(personal=True, tool="the id of the memory that this one replaces")
    # What an agent asked for it, and the user has yet to grant; see store/trust.py.
    wanted_project: str = _field(again=REPLACES)  # or "global"
    wanted_importance: str = _field(choices=("critical",), again=REPLACES)
    session: str = _field(personal=True)  # the session that it was captured from
    evidence: str = _field(personal=True)  # the human's words in that session, or for a lesson the agent's
    # Where it was imported from; see transfer/origins.py.
    # The content key of a text that passed review by being said again. While it matches, learning may change the text.
    learnt_as: str = _field(json="", personal=True)
    imported_from: str = _field(personal=True)  # from its project's root, else ~/… or absolute
    imported_place: str = _field(json="", personal=True)  # a hash of that file's repository or machine
    also_in: str = _field(json="", personal=True)  # the other imported files that say it
    import_checksum: str = _field(json="", personal=True)  # shows an edit since then
    created: str = _field(DATE, header=ALWAYS)
    updated: str = _field(DATE, header=ALWAYS)
    aliases: str = _field(header="", json="", searched=True)  # Obsidian's other names for the note; never edited
    # Without memory and memory/CATEGORY, which every note carries.
    tags: tuple[str, ...] = _field(
        LIST, header="", searched=True, again=ADDS, inherited=True,
        flag=("--tag", "T", "add a tag; repeatable"), tool="topics",
    )  # fmt: skip
    context: str = _field(
        BLOCK, header="", json=ALWAYS, searched=True, again=REPLACES, flag=("--context", "T", _CONTEXT), tool=_CONTEXT
    )
    extra: str = _field(BLOCK, header="", json="", searched=True)  # the note's other sections; never edited
    links: tuple[str, ...] = _field(LIST, header="", json="", again=ADDS)  # the lines under ## Related
    path: str = _field("", header="", json="")  # from the vault's root, and "" while only staged; it cannot be given
    purged_at: str = _field("", header="", json="")  # of a tombstone, in UTC
    traces: str = _field("", header="", json="")  # of a tombstone: hashes that find its text; see store/traces.py

    # Not fields: what the checkout shows, on the copies that Workspace.against_code returns.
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
    def may_inject(self) -> bool:
        return self.recallable and self.status != MUTED and not self.is_expired

    @property
    def is_expired(self) -> bool:
        return bool(self.expires) and "" < calendar_day(self.expires) < today()

    @property
    def is_stale(self) -> bool:
        return bool(self.gone) or self.is_expired

    @property
    def wish(self) -> str:
        """Returns what an agent asked that it become, such as "global and critical", or ""."""
        project = self.wanted_project if self.wanted_project in ("", "global") else f"in {self.wanted_project}"
        return " and ".join(filter(None, (project, self.wanted_importance)))

    def summary(self, width: int = 120) -> str:
        return shorten(self.text, width)

    @property
    def subject(self) -> str:
        """Returns the title to show after the text if it adds something, as in "db7.internal — Staging host"."""
        words, text = self.title.rstrip("…").lower().split(), self.text[:2000].lower()
        return f" — {shorten(self.title, 80)}" if len(words) > 1 and not all(word in text for word in words) else ""


LIST_FIELDS = tuple(name for name, field in FIELDS.items() if field.form == LIST)
HEADER_LISTS = tuple(name for name in LIST_FIELDS if FIELDS[name].header)


def category_of(word: str) -> str:
    """Returns the category that a word or a folder's name means. Any other word comes back in lower case."""
    word = word.lower()
    return word if word in FOLDERS else next((of for of, folder in FOLDERS.items() if folder == word), word)


def today() -> str:
    return time.strftime("%Y-%m-%d")


def utc(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def now() -> str:
    """Returns the time in UTC, exact enough to order two commands."""
    seconds = time.time()
    return f"{utc(seconds)}.{int(seconds % 1 * 1000):03}Z"


def epoch(timestamp: str) -> float:
    """Returns an ISO 8601 time in seconds with their fraction, or 0 if it is none. One with no zone is local."""
    clock, rest = timestamp[:19], timestamp[19:]
    zone = rest.lstrip(".,0123456789")
    try:
        moment = datetime.fromisoformat(clock + zone.strip().replace("Z", "+00:00")).astimezone()
        return moment.timestamp() + float("0" + rest.removesuffix(zone).replace(",", "."))
    except (ValueError, OverflowError, OSError):
        return 0


def local_day(timestamp: str) -> str:
    return str(date.fromtimestamp(seconds)) if (seconds := epoch(timestamp)) else timestamp[:10]


def in_utc(timestamp: str) -> str:
    return utc(seconds) + "Z" if (seconds := epoch(timestamp)) else timestamp


def calendar_day(text: str) -> str:
    """Returns YYYY-MM-DD from a date or a time, or "" if the calendar has no such day."""
    try:
        year, month, day = text.strip().lower().replace("/", "-").replace("t", " ").partition(" ")[0].split("-")
        return str(date(int(year), int(month), int(day))) if len(year) == 4 else ""
    except (ValueError, OverflowError):
        return ""


def last_day(text: str) -> str:
    """Returns a value of `expires` as YYYY-MM-DD. It may be empty, but anything else that is no date is refused."""
    if text and not calendar_day(text):
        raise UsageError(f"expires must be a day of the calendar, as 2027-01-31, not {shorten(text, 40)!r}")
    return calendar_day(text)


def since_date(text: str) -> str:
    """Returns YYYY-MM-DD from a date, a time, or so many days or weeks ago."""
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
    """Returns a text as one line of at most `width` characters."""
    line = " ".join(text[: width * 4].split())
    if len(line) <= width and len(text) <= width * 4:
        return line
    cut = line[: width - 1]
    return (cut.rpartition(" ")[0] if " " in cut[width // 2 :] else cut) + "…"


def make_id(*parts: str) -> str:
    import hashlib

    return f"m-{hashlib.sha256(SEPARATOR.join(parts).encode('utf-8', 'replace')).hexdigest()[:12]}"


def content_key(project: str, text: str) -> str:
    """Returns a hash that all spellings of a text share. It is also a new memory's id, so that two machines agree."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    return make_id(project, " ".join(text.casefold().split()).removesuffix("."))


def is_same_text(one: str, other: str) -> bool:
    """Says whether two texts differ only in spacing, a final full stop and capitals, but not as -d and -D do."""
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
    """Returns the words in their first order and spelling, once each whatever their case."""
    seen: dict[str, str] = {}
    for group in groups:
        for word in group:
            seen.setdefault(word.casefold(), word)
    return tuple(seen.values())


def unite_field(name: str, *groups: tuple[str, ...] | list[str]) -> tuple[str, ...]:
    """Unites the values of a list field. Triggers keep their case, since `git branch -D` is not `git branch -d`."""
    if name in HEADER_LISTS:
        return tuple(dict.fromkeys(item for group in groups for item in group))
    return unite(*groups)
