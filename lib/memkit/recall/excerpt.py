"""The part of a long text that a query matched, cut between sentences or words."""

from collections.abc import Mapping

from ..memory import Memory

CUT = "… (mem show has the rest)"


def _sentences(text: str, width: int) -> list[str]:
    """None is longer than half the width."""
    pieces = []
    for line in text.replace("**", "").replace(". ", ".\n").split("\n"):
        words = "" if line.lstrip().startswith("```") else " ".join(line.split())
        while len(words) > width // 2:
            cut = words.rfind(" ", 0, width // 2)
            cut = cut if cut > 0 else width // 2
            pieces.append(words[:cut])
            words = words[cut:].lstrip()
        if words.strip("-|=`*_#: "):
            pieces.append(words)
    return pieces


def excerpt(text: str, reasons: Mapping[str, float], width: int) -> str:
    """One line of at most `width` characters. `reasons` weighs the query's stems; with no match, it is the start."""
    if len(text) <= width:
        return " ".join(text.split())
    lower = text.lower()
    # A stem's last letter is often not the word's.
    starts = {stem[:-1] if len(stem) > 4 else stem: weight for stem, weight in reasons.items() if " " not in stem}
    starts = {start: weight for start, weight in starts.items() if start in lower}
    pieces = _sentences(text if starts else text[: 2 * width], width) or [""]
    held = [{start for start in starts if start in piece} for piece in map(str.lower, pieces)]

    def end_from(first: int) -> int:
        end, room = first, width - 2
        while end < len(pieces) and (room := room - len(pieces[end]) - 1) >= 0:
            end += 1
        return end

    def worth(first: int) -> float:
        """What follows a match explains it, so the best passage opens with one."""
        return (
            sum(map(starts.__getitem__, set().union(*held[first : end_from(first)])))
            + sum(map(starts.__getitem__, held[first])) / 2
        )

    first = max((at for at, found in enumerate(held) if found), key=worth, default=0)
    end = end_from(first)
    while first and end_from(first - 1) >= end:
        first -= 1
    is_cut = end < len(pieces) or (not starts and len(text) > 2 * width)
    return ("…" if first else "") + " ".join(pieces[first:end]) + ("…" if is_cut else "")


def with_opening(text: str, reasons: Mapping[str, float], width: int) -> str:
    """An excerpt of a memory. Its opening is kept, since that may be a heading or a ban that governs the rest."""
    if not (passage := excerpt(text, reasons, width)).startswith("…"):
        return passage
    opening = _sentences(text[:width], width // 2)[:1]
    return " ".join([*opening, excerpt(text, reasons, width - sum(len(piece) + 1 for piece in opening))])


def shown_of(memory: Memory, reasons: Mapping[str, float], width: int) -> str:
    """Gives what an agent is shown of a long memory.

    An import keeps a text whole where any line may govern the later ones, so nothing of it is skipped: it is the start.
    """
    if memory.source != "import":
        return with_opening(memory.text, reasons, width)
    start = memory.text[: width - len(CUT)]
    end = max(map(start.rfind, (". ", "\n", "。")))  # a sentence may end in its ban
    return " ".join(start[: end + 1 if end > width // 2 else None].split()) + CUT
