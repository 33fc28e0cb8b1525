"""Weighs the pairs of characters in a prompt that has no spaces, so that those of one word add up to one word.

Each character is worth a share of a word. That goes to those of its pairs that occur in the index, since the others
most likely span two words. A Chinese character that is in no such pair is taken for a word by itself.
"""

import math
from collections.abc import Callable, Collection, Iterator
from itertools import groupby

from . import words
from .passages import EVERYDAY_WEIGHT, FAINT

SYLLABLE, LETTER = 0.5, 0.22  # of a word: a character of Chinese or Korean, and one of katakana or Thai
EDGE = 0.3  # what is left of that for a pair with a function word, which may be part of a real word after all
HANGUL = ("\uac00", "\ud7af")
LONGEST_LISTED = 6
MOST_CHARACTERS = 200


def weigh(
    split: list[str], function_words: Collection[str], everyday: Collection[str], is_held: Callable[[str], bool]
) -> dict[str, float]:
    """Returns each pair's weight. Relevance squares a weight, so it is the root of the pair's share of a word."""
    runs = [(script, "".join(chars)) for word in split for script, chars in groupby(word, words.script_of) if script]
    shares: dict[str, float] = {}
    grammar: list[str] = []
    left = MOST_CHARACTERS
    for script, run in dict.fromkeys(runs):
        if script == "hiragana":  # nearly all of it is particles and endings
            grammar += words.pairs(run)
        elif left > 0:
            for stem, share in _shares(run[:left], function_words, everyday, is_held):
                shares[stem] = shares.get(stem, 0) + share
            left -= len(run)
    return {stem: math.sqrt(min(share, 1)) for stem, share in shares.items()} | dict.fromkeys(grammar, FAINT)


def _shares(
    run: str, function_words: Collection[str], everyday: Collection[str], is_held: Callable[[str], bool]
) -> Iterator[tuple[str, float]]:
    pairs = words.pairs(run)
    held = {start for start, pair in enumerate(pairs) if is_held(pair)}
    skipped, plain = _covered(run, function_words), _covered(run, everyday)
    # Many Korean nouns of two syllables end like a particle, so a pair that is held stays whole.
    if ending := next((at for at in range(2 if 0 in held else 1, len(run)) if "-" + run[at:] in function_words), 0):
        skipped.update(range(ending, len(run)))
    share = SYLLABLE if run >= words.FIRST_HAN else LETTER
    is_chinese = run >= words.FIRST_HAN and not HANGUL[0] <= run[0] <= HANGUL[1]
    for at in (at for at in range(len(run)) if at not in skipped):
        own = [start for start in (at - 1, at) if 0 <= start < len(pairs)]
        whole = [start for start in own if skipped.isdisjoint((start, start + 1))]
        if chosen := [start for start in whole if start in held]:
            for start in chosen:
                is_plain = plain.issuperset(range(start, start + len(pairs[start])))
                yield pairs[start], share / len(chosen) * (EVERYDAY_WEIGHT**2 if is_plain else 1)
        else:
            left = share * (EVERYDAY_WEIGHT**2 if at in plain else 1)
            yield from ((pairs[start], left * EDGE) for start in own if start in held)
            yield run[at] if is_chinese or not whole else pairs[whole[0]], left


def _covered(run: str, listed: Collection[str]) -> set[int]:
    """Returns the positions that listed words take."""
    spans = ((at, end) for at in range(len(run)) for end in range(at + 1, min(at + LONGEST_LISTED, len(run)) + 1))
    return {position for at, end in spans if run[at:end] in listed for position in range(at, end)}
