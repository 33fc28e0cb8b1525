"""Checks what a caller gives for a memory, and makes it safe. All text passes through here before it is written."""

from functools import lru_cache

from ..errors import UsageError, warn
from ..index.triggers import can_fire
from ..memory import (
    BLOCK,
    DATE,
    FIELDS,
    HEADER_LISTS,
    LINE,
    LIST,
    TRIGGER_FIELDS,
    WORDS,
    Memory,
    category_of,
    last_day,
    shorten,
    since_date,
    unite,
    unite_field,
)
from ..secrets import clean
from ..state.files import Record
from ..vault.note import AUTOMATIC_TAGS

MAX_TEXT = 100_000  # characters of a memory's text, and of its context
MAX_LINE = 4_000  # of any other field
MAX_TAGS = 100  # and triggers of each kind

TASTES = {"prefer", "like", "love", "hate", "dislike", "enjoy"}
HABITS = {*TASTES, "avoid", "alway", "never", "usually", "rather"}  # without a final s
LOCAL_PHRASES = ("here", "this repo", "this repository", "this project", "this codebase", "this service", "this app")
DECISION_PHRASES = (
    *("decided", "decision", "chose", "chosen", "we agreed", "settled on", "going with", "go with", "opted"),
    *("we picked", "switched to", "we will use", "we'll use", "we adopted"),
)
ENTITY_PHRASES = (
    *("is our", "is my", "works at", "works on", "reports to", "owns", "maintains", "leads", "manages", "stands for"),
    *("email is", "is the lead", "is the owner", "is the maintainer", "is the tech lead", "is responsible for"),
)


def within(name: str, value: object, limit: int) -> str:
    if not isinstance(value, str):
        raise UsageError(f"{name} must be text, not {type(value).__name__}")
    if len(value) > limit:
        raise UsageError(f"{name} is longer than the limit of {limit:,} characters")
    return value


def _text(name: str, given: object, limit: int) -> str:
    value = within(name, given, limit)
    try:
        value.encode()
    except UnicodeEncodeError:
        raise UsageError(f"{name} is not valid UTF-8") from None
    return _clean_short(value) if len(value) < 50 else clean(value)


_clean_short = lru_cache(256)(clean)  # categories, projects and tags repeat through a batch


def _line(name: str, value: object) -> str:
    return " ".join(_text(name, value, MAX_LINE).split())


def words(name: str, value: object) -> list[str]:
    items = value if isinstance(value, (list, tuple)) else [value]
    return [_line(name, str(item) if isinstance(item, (int, float)) else item) for item in items if item is not None]


def tag(name: str) -> str:
    """Returns the nearest thing that Obsidian takes for a tag."""
    kept = "".join(
        char if char.isalnum() or char in "_-/" or char > "\u02ff" else " " for char in name.replace("\u2060", "")
    )
    name = "-".join(kept.split()).strip("/")
    return "n" + name if name.isdigit() else name


def choice(name: str, value: str) -> str:
    value = category_of(value)
    if value not in FIELDS[name].choices:
        raise UsageError(f"{name} must be one of {', '.join(FIELDS[name].choices)}, not {shorten(value, 40)!r}")
    return value


def checked(given: Record) -> Record:
    """Returns the memory fields among `given`, ready to write. Fields that are None are left out."""
    fields: Record = {}
    for name, value in given.items():
        if value is None or name not in FIELDS or name in ("author", "shared_as"):
            continue
        form = FIELDS[name].form
        if form == BLOCK:
            fields[name] = _text(name, value, MAX_TEXT)
        elif name == "expires":
            fields[name] = last_day(_line(name, value))
        elif form == DATE:
            if day := since_date(_line(name, value)):
                fields[name] = day
        elif FIELDS[name].choices:
            if word := _line(name, value):
                fields[name] = choice(name, word)
        elif form == LINE:
            fields[name] = _line(name, value)
        elif form == WORDS:
            fields[name] = " ".join(unite(_line(name, " ".join(words(name, value))).replace(",", " ").split()))
        elif name == "tags":
            tags = [tag(part) for word in words(name, value) for part in word.replace(" #", ",").split(",")]
            fields[name] = unite([word for word in tags if word and word.lower() not in AUTOMATIC_TAGS])
        elif name in HEADER_LISTS:
            fields[name] = unite_field(name, list(filter(None, words(name, value))))
            for trigger in (each for each in fields[name] if name in TRIGGER_FIELDS and not can_fire(name, each)):
                warn(f"the trigger {shorten(trigger, 40)!r} would fire on nearly anything, so it never does; narrow it")
        elif form == LIST:
            fields[name] = tuple(filter(None, words(name, value)))
        if name in ("tags", *HEADER_LISTS) and len(fields[name]) > MAX_TAGS:
            raise UsageError(f"a memory has more {name} than the limit of {MAX_TAGS}")
    if "status" in fields:
        fields["status"] = fields["status"].lower()
    if fields.get("status") == "purged":
        raise UsageError("the status purged is memkit's own; mem forget --purge gives it")
    if fields.get("text") == "":
        raise UsageError("the memory's text is empty")
    return fields


def title_of(text: str) -> str:
    """Returns the first sentence, or as much of it as makes a title."""
    sentence = text[:300].partition("\n")[0]
    end = sentence.find(". ", 15)
    return shorten(sentence[:end] if end > 0 else sentence, 70).rstrip(".:").strip() or "Memory"


def title_after(memory: Memory, text: str) -> str:
    """Returns a memory's title once it has this text. A title that was made from the old text is made anew."""
    return title_of(text) if memory.title == title_of(memory.text) else memory.title


def _is_taste(said: list[str]) -> bool:
    """Says whether words state a taste, as "I always…" and "Likes tea" do, but not "User passwords are never…"."""
    verbs = [word.removesuffix("s") for word in said]
    if any(word in ("i", "i'd") and not HABITS.isdisjoint(verbs[at + 1 : at + 4]) for at, word in enumerate(said)):
        return True
    for filler in ("the", "user", "strongly", "really"):
        verbs = verbs[1:] if verbs[:1] == [filler] else verbs
    opens_with_taste = len(verbs) > 1 and verbs[0] in TASTES and verbs[1] not in ("are", "i", "were", "have")
    return opens_with_taste or " ".join(said[:2]).startswith(("call me", "my preferred", "my favo"))


def guess_category(text: str) -> str:
    """Returns a category for a text. A preference is global, so only words about a person make one."""
    said = [word.strip('.,;:!?()"') for word in text[:1000].lower().replace("’", "'").split()]
    line = f" {' '.join(said)} "

    def has(*phrases: str) -> bool:
        return any(f" {phrase} " in line for phrase in phrases)

    if has(*DECISION_PHRASES):
        return "decision"
    if _is_taste(said) and not has(*LOCAL_PHRASES):
        return "preference"
    if has(*ENTITY_PHRASES):
        return "entity"
    return "decision" if has("because") and has("use", "uses", "instead of", "over", "not") else "fact"


def procedure_text(text: str, steps: list[str], preconditions: list[str], postconditions: list[str]) -> str:
    """Returns a procedure as plain Markdown for the memory's text, so that recall gives its steps."""
    blocks = [text]
    for heading, items in (("Preconditions", preconditions), ("Steps", steps), ("Postconditions", postconditions)):
        if lines := [line for line in words(heading.lower(), items) if line]:
            marked = (f"{n}. {line}" if heading == "Steps" else f"- {line}" for n, line in enumerate(lines, 1))
            blocks.append("\n".join([heading + ":", *marked]))
    return "\n\n".join(blocks)
