"""Weighs the words of a prompt that may not be English, and finds their other forms. English prompts do not load it."""

from __future__ import annotations

from functools import cache

from ..files import ASSETS, read_text
from . import forms, words
from .english import SHOP_TALK
from .passages import EVERYDAY_WEIGHT, FAINT, Kin, View, weight_of

MOST_WORDS = 30  # whose forms are looked up
MOST_FAINT = 6
CODE = frozenset("`/._")
JOINED = "\u05d5\u05e9\u0648"  # "and" and "that", which Hebrew and Arabic write as part of the next word
LISTED = 0.15  # a prompt is in a listed language if that share of its words is on the list
SHORT = 4  # letters; in any other language, a function word has no more than this,
COMMON, FEWEST_ROWS = 0.05, 3  # and is in this share of the rows


class Language:
    """Holds one section of assets/languages.txt, which explains the three groups."""

    def __init__(self, listed: str) -> None:
        self.function_words, self.shared, self.everyday = (group.split() for group in listed.split("|"))


def read(typed: str, weights: dict[str, float], view: View) -> tuple[dict[str, float], dict[str, Kin]]:
    """Returns a query's weights, corrected for the language of the typed words, and the other forms of those words."""
    own, split = weigh(typed, view), words.split(typed)
    parts = words.stems_of_words([[word] for word in split])
    whole = {stems[0] for stems in parts if len(stems) == 1}  # identifiers do not inflect
    kin: dict[str, Kin] = {}
    repeated: set[str] = set()  # two forms of one word count once
    for stem in [stem for stem in own if own[stem] > FAINT][:MOST_WORDS]:
        if len(stem) == 1 and stem >= words.FIRST_HAN:
            kin[stem] = (), forms.pairs_with(stem, view.starting)
        elif stem in whole and stem not in repeated and forms.may_inflect(stem):
            others, near = map(_subjects_among, forms.kin_of(stem, view.starting))
            kin[stem] = others, near
            repeated.update(other for other in others if other not in kin)
    weighed = set().union(*parts)
    return {
        **{stem: weight for stem, weight in own.items() if weight > FAINT and stem not in repeated},
        **{stem: weight for stem, weight in weights.items() if stem not in weighed and stem not in own},
        **dict.fromkeys([stem for stem in own if own[stem] == FAINT][:MOST_FAINT], FAINT),
    }, kin


def weigh(typed: str, view: View | None = None) -> dict[str, float]:
    """Returns what each stem counts for, from 0 to 1. With a view, the person's own memories are evidence too."""
    split, said = words.split(typed), _said(typed)
    spoken = [_known()[name] for name in _spoken_in(said)]
    listed = {word: 0.0 for one in spoken for word in said.intersection(one.function_words)}
    joined = [word for word in said if word[0] in JOINED]
    listed.update((word, 0) for one in spoken for word in joined if word[1:] in one.function_words)
    shared = {word for one in spoken for word in said.intersection(one.shared)}
    is_unlisted = len(said) > 2 and (not listed or len(listed) + len(shared) < LISTED * len(said))
    # Alone among keywords, such a word is more likely meant as English.
    listed.update(dict.fromkeys(shared, FAINT if listed or len(shared) > 1 else EVERYDAY_WEIGHT))
    everyday = {beginning for one in spoken for beginning in one.everyday}

    def weight(word: str, stem: str) -> float:
        if word not in said or word in listed:
            return listed.get(word, 1)
        if is_unlisted and _seems_a_function_word(word, stem, view):
            return FAINT
        is_discounted = weight_of(stem) < 1 or stem in SHOP_TALK  # as English
        return EVERYDAY_WEIGHT if not is_discounted and forms.is_form_of_any(word, everyday) else 1

    weights: dict[str, float] = {}
    for word, stems in zip(split, words.stems_of_words([[word] for word in split])):
        for stem in (stem for stem in stems if not words.is_unspaced(stem[0])):
            weights[stem] = max(weights.get(stem, 0), weight(word.casefold(), stem))
    if scripts := set(map(words.script_of, set(typed))) - {""}:
        from . import unspaced

        spoken = [_known()[name] for name in (("ja",) if "hiragana" in scripts else ("zh", "ko"))]
        grammar = {word for one in spoken for word in one.function_words}
        everyday = {word for one in spoken for word in one.everyday}
        weights |= unspaced.weigh(split, grammar, everyday, lambda pair: not view or view.rarity(pair, 1) > 0)
    return weights


def subjects(stems: list[str]) -> list[str]:
    """Returns the stems that are no function words, nor so short that they may be one of an unlisted language."""
    return [stem for stem in _subjects_among(stems) if len(stem) >= SHORT or stem >= words.FIRST_HAN]


def with_english_capitals(typed: str) -> str:
    """Returns text in which a capital marks a name: German's nouns lose theirs, and Chinese is taken out."""
    spaced = "".join(" - " if words.is_unspaced(char) else char for char in typed)
    if "de" in _spoken_in(_said(typed)):
        return " ".join(word.lower() if word[1:].islower() else word for word in spaced.split())
    return spaced


@cache
def _known() -> dict[str, Language]:
    sections = read_text(ASSETS + "/languages.txt").split("\n[")[1:]
    return {section[:2]: Language(section[3:]) for section in sections}


@cache
def _function_words() -> frozenset[str]:
    return frozenset().union(*(one.function_words for one in _known().values()))


def _said(typed: str) -> frozenset[str]:
    """Returns a text's words in lower case, without code and acronyms, so that `bin` and MIT do not pass for German."""
    prose = " ".join(token for token in typed.split() if not token.isascii() or CODE.isdisjoint(token.rstrip(".")))
    is_shouted = typed.isupper()
    return frozenset(word.casefold() for word in words.split(prose) if is_shouted or not word[1:].isupper())


def _spoken_in(said: frozenset[str]) -> list[str]:
    """Returns the languages that list most of these words. A few words may fit several equally."""
    counts = {
        name: 2 * len(said.intersection(one.function_words)) + len(said.intersection(one.shared))
        for name, one in _known().items()
    }
    most = max(counts.values())
    return [name for name, count in counts.items() if count == most > 0]


def _seems_a_function_word(word: str, stem: str, view: View | None) -> bool:
    """Says whether a word is short and common, as the words that say least are in every language."""
    if len(word) > SHORT or not word.isalpha():
        return False
    common = max(round(COMMON * view.visible), FEWEST_ROWS) if view else 0
    return len(word) <= 2 or (view is not None and view.rarity(stem, common) == common)


def _subjects_among(stems: list[str]) -> list[str]:
    """Drops function words and everyday ones, which may only look like a form, as "run" does of "rune"."""
    return [stem for stem in stems if weight_of(stem) == 1 and stem not in _function_words()]
