"""How much one statement's signs weigh."""

import re
from functools import cache

from .english import CLAUSE_BREAK, ERRAND, START, plain_form
from .signs import ASKED, ENOUGH, PASSING, QUESTION, SIGNS, SPECIFICATION, TASK, UNSURE

MAX_WEIGHED = 800  # characters


def weigh(statement: str) -> tuple[int, str, bool]:
    """A statement's weight (0 if there is reason to doubt it), its category, and whether it is about the person."""
    plain = re.sub(r'"[^" ]+(?: [^" ]+){3,}"', "quote", plain_form(statement[:MAX_WEIGHED]))
    if not any_strong_sign().search(plain):
        return 0, "", False
    found = sorted(((sign, at) for sign in SIGNS if (at := re.search(sign[3], plain))), key=lambda pair: -pair[0][0])
    if re.search(f"{PASSING}|{SPECIFICATION}", plain):
        return 0, "", False
    signs = [sign for sign, _ in found]
    (top, kind, own, _), at = found[0]
    # Doubt is sought in the clause of the heaviest sign: people put a lasting remark and a complaint in one sentence.
    end = len(plain[: at.end()].rstrip(",. "))
    clause = re.split(CLAUSE_BREAK, plain[:end])[-1] + re.split(CLAUSE_BREAK, plain[end:])[0]
    asks = re.match(QUESTION, plain) or clause.endswith("?")
    doubtful: object
    if top == ASKED:
        doubtful = (asks or plain.endswith("?")) and not re.search(r"\b(?:can|could|will|would) you\b", plain)
    elif own and kind == "fact":
        doubtful = re.search(r"\bif i", clause)
    else:
        errand = top < ENOUGH and re.match(ERRAND, clause)
        doubtful = asks or errand or re.search(UNSURE, plain) or (top <= ENOUGH and re.search(TASK, clause))
    # "Always" is a sign and a quantifier, and must not count as both.
    weight = sum(sign[0] for sign, other in found if sign[0] > 1 or not at.start() <= other.start() < at.end())
    category = next((sign[1] for sign in signs if sign[1]), "")
    return 0 if doubtful else min(weight, max(top, ASKED - 1)), category, any(sign[2] for sign in signs)


@cache
def any_strong_sign() -> re.Pattern[str]:
    """The signs that count by themselves as one pattern, with their common openings tried once.

    Few sentences have any, and this finds that out several times faster than trying each sign.
    """
    branches: dict[str, list[str]] = {r"\b": [], START: [], "": []}
    for pattern in (sign[3] for sign in SIGNS if sign[0] > 1):
        depth = start = 0
        for token in re.finditer(r"\\.|\[[^]]*\]|[()|]", pattern + "|"):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if token[0] == "|" and not depth:
                branch, start = pattern[start : token.start()], token.end()
                opening = next(opening for opening in branches if branch.startswith(opening))
                branches[opening].append(branch.removeprefix(opening))
    at_word, at_clause, others = ("|".join(each) for each in branches.values())
    return re.compile(rf"(?!\B\w)(?:\b(?=\w)(?:{at_word})|{START}(?:{at_clause})|{others})")
