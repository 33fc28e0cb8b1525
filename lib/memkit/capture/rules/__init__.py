"""The extractor that needs no model: sentences whose form shows that they outlast the task."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...index.words import is_unspaced
from ...secrets import REDACTED
from ...state.turns import Turn
from ..candidate import Candidate
from . import languages
from .english import BUILD, CLAUSE_BREAK, FILLER, plain_form
from .signs import ASKED, ENOUGH, PASSING, SIGNS
from .voice import own_lines
from .weight import weigh
from .wording import cues_for, is_personal, trimmed

MAX_TURN = 4000  # characters; more than this was pasted, not typed
LONG_TURN = 900  # a brief for one task is full of rules, so past this only a request to remember counts
MAX_TEXT = 400
RETRACTABLE = 3  # "scratch that" reaches this many prompts back

RETRACTION = r"\b(?:(?:ignore|forget) what i (?:said|told)|take (?:it|that) back|scra(?:tch|p) that|changed my mind)\b"
SENTENCE = r'\S(?:"[^"]*"|.)*?(?:(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?]+(?=\s)|$)'
# A sentence that only points at what is to be kept.
LEANING = (
    rf"^(?:(?:{FILLER}|can you|could you),? )*(?:(?:add|put|stick|note|save|write|jot|remember|record) (?:that|this|it)"
    r"(?: (?:down|in|to|into|for|please)\b[^:]*|[.!?]?)$|make a note of|(?:thats|that is|its|this is)(?: \S+){1,7}$"
    r"|(?:always|never|dont ever) \w+ (?:it|that|this|them|those|one)\b(?!.* before))"
)


def extract(turns: Iterable[Turn]) -> list[Candidate]:
    """The candidates in the human turns, best first, and no more than one a paragraph."""
    found: list[tuple[int, int, Candidate]] = []
    prompts = (turn["content"] for turn in turns if turn["role"] == "user" and len(turn["content"]) <= MAX_TURN)
    for number, content in enumerate(prompts):
        if found and number - found[-1][1] <= RETRACTABLE and re.search(RETRACTION, plain_form(content)):
            found.pop()
        brief = len(content) > LONG_TURN or re.search(r"(?m)^(?:#+ |\*\*|\d+[.)] )", content)
        # What follows "write a ..." is likely to specify that one thing, so it takes more to count.
        building = bool(re.match(rf"(?:(?:{FILLER}|now|can you),? )*{BUILD}", plain_form(content)))
        lines = own_lines(content)
        for before, line in zip(["", *lines], lines):
            best = _best(line, ASKED if brief else ENOUGH + building) or _requested(before, line)
            if best:
                found.append((best[0], number, best[1]))
    unique: dict[str, Candidate] = {}
    for _, _, candidate in sorted(found, key=lambda entry: entry[:2], reverse=True):  # a later one may be a correction
        unique.setdefault(plain_form(candidate["text"]).rstrip(".!"), candidate)
    return list(unique.values())


def _best(line: str, enough: int) -> tuple[int, Candidate] | None:
    """The weightiest statement in a paragraph, with the neighbouring sentences that it needs."""
    if enough == ASKED and not any(re.search(sign[3], plain_form(line)) for sign in SIGNS if sign[0] == ASKED):
        return None  # saves weighing every sentence of a long brief
    spans = [found.span() for found in re.finditer(SENTENCE, line)]
    sentences = [line[start:end] for start, end in spans]
    weights = [weigh(sentence)[0] for sentence in sentences]
    first = last = weights.index(max(weights))
    if not weights[first]:
        return None
    leans = re.search(LEANING, plain_form(sentences[first]))
    if first and (weights[first - 1] or (leans and _words(sentences[first - 1]) > 3)):
        first -= 1
    if last + 1 < len(spans) and (weights[last + 1] or (leans and first == last)):
        last += 1
    evidence = line[spans[first][0] : spans[last][1]].strip()
    weight, category, personal = weigh(evidence)
    text, afterthought = trimmed(evidence), plain_form(" ".join(sentences[last + 1 :]))
    if weight < enough or (_words(afterthought) < 7 and re.search(rf"{PASSING}|kidding|\bjk\b", afterthought)):
        return None
    useful = " ".join(clause for clause in re.split(CLAUSE_BREAK, text) if REDACTED not in clause)
    if _words(useful) < 3 or len(text) > MAX_TEXT or (leans and first == last):
        return None
    return weight, {
        "text": text,
        "category": category or "fact",
        "importance": "high" if weight >= ASKED or (category == "preference" and weight > ENOUGH) else "medium",
        "personal": is_personal(text, category, by_sign=personal),
        "cues": cues_for(text),
        "evidence": evidence,
        "supersedes": None,
    }


def _requested(before: str, line: str) -> tuple[int, Candidate] | None:
    """A request in another language. A line that a colon leads into was pasted, unless the colon ends the request."""
    is_led_into = before.rstrip().endswith((":", "："))
    if not (found := languages.requested(f"{before} {line}" if is_led_into else line)):
        return None
    text, evidence = found
    if _words(text) < 3 or len(text) > MAX_TEXT or REDACTED in text:
        return None
    is_liking = languages.is_liking(text)
    return ASKED, {
        "text": text,
        "category": "preference" if is_liking else "fact",
        "importance": "high",
        "personal": is_liking,
        "cues": "",
        "evidence": evidence,
        "supersedes": None,
    }


def _words(text: str) -> int:
    return len(text.split()) + sum(map(is_unspaced, text)) // 2
