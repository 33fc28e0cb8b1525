"""Extracts memories without a model. It keeps only what the person asks to have remembered."""

import re
from collections.abc import Iterable, Iterator

from ..index.words import is_unspaced
from ..secrets import REDACTED
from ..state.turns import Turn
from . import requests
from .candidate import Candidate, Grounded, Saying
from .voice import own_lines

MAX_TURN = 4000  # characters; more than this was pasted, not typed
MAX_TEXT = 400
FEWEST_WORDS = 3
RETRACTABLE = 3  # "scratch that" reaches this many prompts back
RETRACTION = r"\b(?:(?:ignore|forget) what i (?:said|told)|take (?:it|that) back|scra(?:tch|p) that|changed my mind)\b"


def extract(session: str, turns: Iterable[Turn]) -> list[Grounded]:
    """Returns the requests to remember in the human turns. The latest is first, since it may correct an earlier one."""
    found: list[tuple[int, Grounded]] = []
    prompts = (turn for turn in turns if turn["role"] == "user" and len(turn["content"]) <= MAX_TURN)
    for number, turn in enumerate(prompts):
        if found and number - found[-1][0] <= RETRACTABLE and re.search(RETRACTION, turn["content"], re.I):
            found.pop()
        for candidate in _requests(turn["content"]):
            found.append((number, Grounded(candidate, [Saying(session, turn, candidate["evidence"][0])])))
    return [finding for _, finding in reversed(found)]


def _requests(content: str) -> Iterator[Candidate]:
    """Returns the first request of each paragraph of a prompt."""
    lines = own_lines(content)
    for before, line in zip(["", *lines], lines):
        # A line that a colon leads into was pasted, unless the colon ends the request.
        is_led_into = before.rstrip().endswith((":", "："))
        text, evidence = requests.requested(f"{before} {line}" if is_led_into else line) or ("", "")
        length = len(text.split()) + sum(map(is_unspaced, text)) // 2
        if length >= FEWEST_WORDS and len(text) <= MAX_TEXT and REDACTED not in text:
            yield {
                "text": text,
                "category": "preference" if requests.is_preference(text) else "fact",
                "importance": "high",
                "personal": requests.is_personal(text),
                "cues": "",
                "evidence": [evidence],
                "supersedes": None,
            }
