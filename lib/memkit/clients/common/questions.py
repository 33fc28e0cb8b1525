"""Reads the questions that an agent asks through a tool, and the human's answers to them."""

import re

from ...state.turns import Turn
from .reader import Reader, Record, listed, mapping, reply, string, turn
from .records import Unusable, parse

ADDED_OPTIONS = ("Yes", "No", "None of the above")  # by the clients


def exchange(reader: Reader, question: Record, answer: object, when: object) -> list[Turn]:
    """Returns a question and its answer. A chosen option is in the agent's words, so only typed text is the human's."""
    options = question.get("options") or question.get("choices")
    labels = [string(mapping(each).get("label", each)) for each in options] if isinstance(options, list) else []
    chosen, typed = [], []
    for text in map(string, answer if isinstance(answer, list) else [answer]):
        while label := next((each for each in (*labels, *ADDED_OPTIONS) if each and _opens(text, each, labels)), ""):
            chosen.append(label)
            text = text[len(label) + 2 :]
        typed.append(text.removeprefix("user_note: "))
    asked = string(question.get("question")) + ("\nChosen: " + ", ".join(chosen) if chosen else "")
    return reply(asked, when) + turn("user", reader.typed("\n".join(typed)), when)


def _opens(text: str, label: str, labels: list[str]) -> bool:
    """Says whether an answer is this option, or a list of options that starts with it."""
    rest = text.removeprefix(label + ", ")
    return text == label or (rest != text and any(re.match(re.escape(each) + "(?:, |$)", rest) for each in labels))


def exchanges(reader: Reader, arguments: object, answers: Record, when: object) -> list[Turn]:
    """Returns the turns for a call's `questions`. Clients file an answer under its question's text, id or number."""
    made = []
    for number, question in enumerate(listed(mapping(arguments).get("questions"))):
        keys = (*(string(question.get(key)) for key in ("question", "id", "header")), str(number))
        answer = next((answers[key] for key in keys if key in answers), None)
        made += exchange(reader, question, mapping(answer).get("answers", answer), when)
    return made


def object_in(text: str) -> Record:
    """Returns the JSON object that a text spells, or an empty one."""
    try:
        return parse(text.encode())
    except Unusable:
        return {}
