"""Picks from a session's turns the few passages that are likeliest to answer a question."""

from collections.abc import Mapping, Sequence

from .excerpt import pieces_of, starts_in

PASSAGE = 220  # characters
REPEATED = 0.6  # what a word of the question is still worth once a chosen passage has it
SPECIFIC = 0.15  # what each name, number or piece of code adds, up to four, since an answer has some
ANNOUNCING = 0.4  # what is left for a passage that only says what comes next, or asks
ANNOUNCEMENTS = ("let me ", "now let", "now i", "i'll ", "verify", "run ")


def _is_specific(word: str) -> bool:
    """Says whether a word is quoted, or is spelt like code, a number or a name."""
    bare = word.strip("()[]*.,:;!?")
    is_plain = bare.replace("-", "").replace("'", "").isalpha() and bare[1:].islower()
    return len(bare) > 2 and not is_plain


def _quality(passage: str, asked: Sequence[str]) -> float:
    """Returns what a passage's matches are multiplied by: more if it has specifics that the question lacks."""
    specifics = {word for word in passage.split() if _is_specific(word) and word.lower().strip("`") not in asked}
    is_announcement = passage.lower().lstrip("-#*1234567890. ").startswith(ANNOUNCEMENTS) or passage.endswith("?")
    return (1 + SPECIFIC * min(len(specifics), 4)) * (ANNOUNCING if is_announcement else 1)


def best_passages(texts: Sequence[str], weights: Mapping[str, float], room: int) -> dict[int, str]:
    """Returns what to show of each text, by its place, in so many characters. The best text comes first."""
    starts, pieces = starts_in("\n".join(texts), weights), [pieces_of(text, 2 * PASSAGE) for text in texts]
    windows = []  # each is a text's place, a range of its pieces, the starts of words that they hold, and a factor
    for at, own in enumerate(pieces):
        held = [{start for start in starts if start in piece} for piece in map(str.lower, own)]
        for first in (number for number, found in enumerate(held) if found):
            end, size = first + 1, len(own[first])
            while end < len(own) and size + len(own[end]) <= PASSAGE + (end == first + 1) * PASSAGE // 2:
                end, size = end + 1, size + len(own[end])
            factor = _quality(" ".join(own[first:end]), list(weights)) / (1 + at / 10)
            windows.append((at, range(first, end), set().union(*held[first:end]), factor))
    chosen: dict[int, set[int]] = {}
    while windows and room > 0:
        at, span, found, _ = max(windows, key=lambda each: sum(map(starts.__getitem__, each[2])) * each[3])
        chosen.setdefault(at, set()).update(span)
        room -= sum(len(pieces[at][number]) + 1 for number in span) + 15
        starts.update({start: starts[start] * REPEATED for start in found})
        windows = [each for each in windows if each[0] != at or chosen[at].isdisjoint(each[1])]
    return {at: _joined(pieces[at], numbers) for at, numbers in chosen.items()}


def _joined(pieces: Sequence[str], numbers: set[int]) -> str:
    """Returns these pieces in order, with … wherever others are left out."""
    text = "" if 0 in numbers else "…"
    for at in sorted(numbers):
        text += pieces[at] + (" " if at + 1 in numbers else "… " if at + 1 < len(pieces) else "")
    return text.rstrip()
