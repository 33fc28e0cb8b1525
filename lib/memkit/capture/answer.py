"""Finds the candidates or cues in a model's reply, however it wraps them."""

from __future__ import annotations

import json
import re

from ..errors import MemkitError
from ..memory import CATEGORIES, IMPORTANCES, calendar_day
from .candidate import LESSON, MAX_CUES, TRIGGERS, Candidate
from .prompt import CLOSING

# In characters.
MAX_REPLY = 200_000
MAX_TEXT = 600
MAX_TRIGGER = 200
MAX_LISTED = 20  # quotes, or triggers of one kind, that are checked


def parse(reply: str) -> list[Candidate]:
    """Returns the candidates in a reply, not yet checked against the sessions. Raises MemkitError if it has no JSON."""
    items = items_in(reply)
    candidates = [candidate for item in items or () if (candidate := candidate_of(item))]
    if items is None or (items and not candidates):
        raise MemkitError('the extractor\'s reply holds no usable JSON of the form {"memories": [...]}')
    return candidates


def items_in(reply: str) -> list[object] | None:
    """Returns a reply's last `memories` list, since drafts come first, or else its bare memories, or else None."""
    if len(reply) > MAX_REPLY:
        raise MemkitError(f"the extractor's reply is over {MAX_REPLY} characters")
    reply = reply.rpartition(CLOSING.strip())[2]  # a command may echo its input
    reply = re.sub(r"(?s)^\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)", "", reply)
    decoder = json.JSONDecoder(strict=False, parse_int=float)
    wrapped: list[object] | None = None
    bare: list[object] = []
    end = failures = 0
    for start in re.finditer(r'\{(?=\s*")|\[(?=\s*\{)', reply):
        if start.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(reply, start.start())
        except (ValueError, RecursionError):
            failures += 1
            if failures > 100:
                break
            continue
        if isinstance(value, dict) and "memories" in value:
            memories = value["memories"]
            wrapped = memories if isinstance(memories, list) else [] if memories is None else [memories]
        else:
            bare += [item for item in (value if isinstance(value, list) else [value]) if candidate_of(item)]
    if wrapped is not None:
        return wrapped
    return bare or ([] if re.search(r"(?m)^[ \t]*\[\s*\]\s*$", reply) else None)


def candidate_of(item: object) -> Candidate | None:
    if not isinstance(item, dict):
        return None
    text = _string(item.get("text"))
    if not (text or item.get("repeats")) or len(text) > MAX_TEXT:
        return None
    category, importance = _string(item.get("category")).lower(), _string(item.get("importance")).lower()
    candidate: Candidate = {
        "text": text,
        "category": category if category in CATEGORIES else "other",
        "importance": importance if importance in IMPORTANCES else "medium",
        "personal": _string(item.get("scope")).lower() == "global",
        "cues": _cues(item.get("cues")),
        "evidence": _strings(item.get("evidence"), MAX_REPLY),
        "supersedes": _string(item.get("supersedes")) or None,
        "repeats": _string(item.get("repeats")),
        "permission": item.get("permission") not in (None, False, "false"),
        "failure": int(number[0]) if (number := re.match(r"\d{1,4}", str(item.get("failure")))) else 0,
    }
    if LESSON in (category, _string(item.get("kind")).lower()):
        candidate["kind"] = LESSON
    if expires := calendar_day(_string(item.get("expires"))):
        candidate["expires"] = expires
    for name in TRIGGERS:
        if triggers := _strings(item.get(name), MAX_TRIGGER):
            candidate[name] = triggers
    return candidate


def _strings(value: object, longest: int) -> list[str]:
    """Returns the texts of a list, or of a value that should have been one."""
    texts = map(_string, value[:MAX_LISTED] if isinstance(value, list) else [value])
    return [text for text in dict.fromkeys(texts) if 0 < len(text) <= longest]


def _cues(value: object) -> str:
    words = " ".join(map(_string, value if isinstance(value, list) else [value])).lower()
    return " ".join(list(dict.fromkeys(re.findall(r"[^\s,;]{1,40}", words)))[:MAX_CUES])


def parse_cues(reply: str) -> dict[str, str]:
    """Returns the cues in a reply by memory id. Raises MemkitError if it holds none."""
    items = [item for item in items_in(reply) or () if isinstance(item, dict)]
    if not (cues := {_string(item.get("id")): words for item in items if (words := _cues(item.get("cues")))}):
        raise MemkitError('the extractor\'s reply holds no usable JSON of the form {"memories": [{"id", "cues"}]}')
    return cues


def _string(value: object) -> str:
    return " ".join(value.encode(errors="replace").decode().split()) if isinstance(value, str) else ""
