"""Takes purged text out of the state folder, each kind of file in the way that it names."""

import json
import os
from collections.abc import Callable, Sequence
from functools import partial

from ..memory import Memory
from ..state.files import DELETED, LINES_DROPPED, NO_TEXT, TEXT_REPLACED, StateFile
from ..state.folder import State
from ..vault.inert import defuse

PURGED = "[purged]"
MIN_PHRASE = 8  # a shorter text turns up by chance in other sentences, which must stay as they are


def phrases_of(memories: Sequence[Memory]) -> list[str]:
    """Longest first, in each spelling that our files use."""
    texts = {text for memory in memories for text in (memory.text, memory.text.rstrip("."), memory.evidence)}
    spellings = {
        spelling
        for text in texts
        if len(text) >= MIN_PHRASE
        for spelling in (
            text,
            " ".join(text.split()),
            defuse(text),
            json.dumps(text)[1:-1],
            json.dumps(text, ensure_ascii=False)[1:-1],
        )
    }
    return sorted(spellings, key=len, reverse=True)


def without_lines(text: str, signs: list[str]) -> str:
    return "".join(line for line in text.splitlines(keepends=True) if not any(sign in line for sign in signs))


def _without_phrases(text: str, phrases: list[str]) -> str:
    for phrase in phrases:
        text = text.replace(phrase, PURGED)
    return text


def _is_json_text(phrase: str) -> bool:
    """True if it can stand only inside a JSON string, so that replacing it breaks no structure."""
    try:
        return isinstance(json.loads(f'"{phrase}"'), str)
    except ValueError:
        return False


def _rewrite(file: StateFile, edit: Callable[[str], str]) -> None:
    with open(file.path, encoding="utf-8", errors="replace", newline="") as opened:
        text = opened.read()
    if (edited := edit(text)) != text:
        file.replace(edited)


def erase_memories(state: State, memories: Sequence[Memory]) -> None:
    phrases = phrases_of(memories)
    signs, in_json = [*phrases, *(memory.id for memory in memories)], list(filter(_is_json_text, phrases))
    for file in (file for kind in state.kinds if kind.purge != NO_TEXT for file in kind.each()):
        if file.purge == DELETED or file.name.endswith(".tmp"):  # left by a kill
            file.remove()
        elif file.purge == LINES_DROPPED:
            _rewrite(file, partial(without_lines, signs=signs))
        elif file.purge == TEXT_REPLACED:
            _rewrite(
                file, partial(_without_phrases, phrases=in_json if file.name.endswith((".json", ".jsonl")) else phrases)
            )


def erase_session(state: State, session: str) -> None:
    for file in (file for kind in state.named_after_sessions for file in kind.each()):
        if os.path.splitext(os.path.basename(file.name))[0] == session:
            file.remove()
    for file in (file for kind in state.kinds if kind.purge == LINES_DROPPED for file in kind.each()):
        _rewrite(file, partial(without_lines, signs=[session]))
