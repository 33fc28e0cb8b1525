"""Finds the part of a long text that a query matched, and cuts it between sentences or words."""

from collections.abc import Mapping

from ..memory import Memory
from ..prose import sentences

CUT = "… (mem show has the rest)"


def pieces_of(text: str, width: int) -> list[str]:
    """Returns a text's sentences without fences and rules, cut so that none is longer than half the width."""
    pieces = []
    for sentence in sentences(text.replace("**", "")):
        words = "" if sentence.startswith("```") else " ".join(sentence.split())
        while len(words) > width // 2:
            cut = words.rfind(" ", 0, width // 2)
            cut = cut if cut > 0 else width // 2
            pieces.append(words[:cut])
            words = words[cut:].lstrip()
        if words.strip("-|=`*_#: "):
            pieces.append(words)
    return pieces


def starts_in(text: str, reasons: Mapping[str, float]) -> dict[str, float]:
    """Returns the weight of each stem that a text holds, less its last letter, which is often not the word's."""
    lower = text.lower()
    starts = {stem[:-1] if len(stem) > 4 else stem: weight for stem, weight in reasons.items() if " " not in stem}
    return {start: weight for start, weight in starts.items() if start in lower}


def excerpt(text: str, reasons: Mapping[str, float], width: int) -> str:
    """Returns a line of at most `width` characters that best matches the stems in `reasons`, or else the start."""
    if len(text) <= width:
        return " ".join(text.split())
    starts = starts_in(text, reasons)
    pieces = pieces_of(text if starts else text[: 2 * width], width) or [""]
    held = [{start for start in starts if start in piece} for piece in map(str.lower, pieces)]

    def end_from(first: int) -> int:
        end, room = first, width - 2
        while end < len(pieces) and (room := room - len(pieces[end]) - 1) >= 0:
            end += 1
        return end

    def worth(first: int) -> float:
        found = set().union(*held[first : end_from(first)])
        # What comes after a match explains it, so the best passage opens with one.
        return sum(starts[start] for start in found) + sum(starts[start] for start in held[first]) / 2

    first = max((at for at, found in enumerate(held) if found), key=worth, default=0)
    end = end_from(first)
    while first and end_from(first - 1) >= end:
        first -= 1
    is_cut = end < len(pieces) or (not starts and len(text) > 2 * width)
    return ("…" if first else "") + " ".join(pieces[first:end]) + ("…" if is_cut else "")


def shown_of(memory: Memory, reasons: Mapping[str, float], width: int) -> str:
    """Returns what an agent is shown of a long memory: its opening, which may be a ban, and the part that matched.

    An imported text is shown only from its start, since any line of it may be a condition on the later ones.
    """
    text = memory.text
    if memory.source == "import":
        start = text[: width - len(CUT)]
        end = max(map(start.rfind, (". ", "\n", "。")))  # a sentence may end in its ban
        return " ".join(start[: end + 1 if end > width // 2 else None].split()) + CUT
    if not (passage := excerpt(text, reasons, width)).startswith("…"):
        return passage
    opening = pieces_of(text[:width], width // 2)[:1]
    return " ".join([*opening, excerpt(text, reasons, width - sum(len(piece) + 1 for piece in opening))])
