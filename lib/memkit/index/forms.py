"""Finds the other forms of a word among the index's own words, by how they begin. No language needs a stemmer."""

from collections.abc import Callable, Container, Iterable, Iterator
from os.path import commonprefix

from . import words
from .words import FIRST_HAN, is_unspaced

Starting = Callable[[str, int], list[str]]  # returns at most so many of the index's words that have a beginning

ROOT, ENDING = 3, 3  # letters: the fewest that two forms share, and the most that either has after those
COMPOUND, PART = 9, 4  # letters: the fewest of a compound, and of one of its parts
MOST_READ, MOST_KEPT = 300, 16
MOST_PAIRS = 20  # a character that is in more of them has no one meaning
FORM, RELATED = 2, 1
SEPARATOR = "·"  # `words.split` leaves it in no word
# What most endings are made of, in Latin, Cyrillic, Greek, Hebrew and Arabic letters.
ENDING_LETTERS = "".join(("aeimnorsuy", "авеимоухыьюяєі", "αεηινοσυω", "הוימנת", "اتكمنهوي"))
RARER_LETTERS = "gktклт"
# Hindi's vowels, which are all that changes from form to form.
HINDI_ENDINGS = "\u093e\u093f\u0940\u0941\u0942\u0947\u094b\u0902\u092f\u090f\u0913"
HEBREW, PAST_ARABIC = "\u05d0", "\u0700"  # the scripts from Hebrew on join no words into compounds
UMLAUTS = (("ae", "a"), ("oe", "o"), ("ue", "u"))
# Hebrew and Arabic write these words as part of the next, in this order: and; that; in, to, like, from; the.
ATTACHED = (("ו", "و", "ف"), ("ש", "כש"), ("ב", "ל", "כ", "מ", "ب", "ل", "ك"), ("ה", "ال", "ل"))
FINAL_LETTERS = str.maketrans("ךםןףץ", "כמנפצ")


def may_inflect(stem: str) -> bool:
    return len(stem) >= ROOT and not is_unspaced(stem[0]) and not any(map(str.isdigit, stem))


def entries(stems: Iterable[str]) -> Iterator[str]:
    """Yields extra index entries, KEY·STEM, so that a search by prefix finds a stem by other spellings or its end."""
    for stem in dict.fromkeys(stems):
        if len(stem) == 2 and stem >= FIRST_HAN:
            yield stem[1] + SEPARATOR + stem
        elif may_inflect(stem):
            spellings = _spellings(stem)
            keys = [spelling for spelling in spellings if spelling != stem]
            if len(stem) >= COMPOUND and stem < HEBREW:
                keys += map(_from_the_end, _without_endings(spellings[-1], ENDING))
            yield from (key + SEPARATOR + stem for key in keys)


def kin_of(stem: str, starting: Starting) -> tuple[list[str], list[str]]:
    """Returns a stem's other forms, and its near matches: related words, its compounds, and its own last part."""
    spellings, found = _spellings(stem), dict[str, int]()
    for spelling in spellings:
        for entry in _beginning_like(spelling, starting):
            key, _, other = entry.partition(SEPARATOR)
            found[other or key] = max(found.get(other or key, 0), _kinship(spelling, key))
    if len(stem) >= PART and stem < HEBREW:
        related = (*_compounds_of(spellings[-1], starting), *_last_parts_of(stem, starting))
        found.update((other, RELATED) for other in related if not found.get(other))
    closest = sorted(found.keys() - {stem}, key=lambda other: (abs(len(other) - len(stem)), other))
    forms, near = ([other for other in closest if found[other] == kind][:MOST_KEPT] for kind in (FORM, RELATED))
    return forms, near


def pairs_with(char: str, starting: Starting) -> list[str]:
    """Returns the indexed pairs of characters that hold this one, or none if it is in too many."""
    found = [entry[-2:] for entry in starting(char, MOST_PAIRS + 1) if entry != char]
    return found if len(found) < MOST_PAIRS else []


def is_form_of_any(word: str, beginnings: Container[str]) -> bool:
    return any(
        spelling[:end] in beginnings and _kinship(spelling, spelling[:end]) == FORM
        for spelling in _spellings(word)
        for end in range(max(len(spelling) - ENDING, 2), len(spelling) + 1)
    )


def _beginning_like(word: str, starting: Starting) -> list[str]:
    """Returns the index's words that begin like this one. Where they are too many, they must share more of it."""
    found: list[str] = []
    for end in range(min(ROOT + max(len(word) - PART, 0) // 2, PART + 1), len(word) + 1):
        if len(found := starting(word[:end], MOST_READ)) < MOST_READ:
            break
    return found


def _compounds_of(word: str, starting: Starting) -> Iterator[str]:
    # The English stemmer leaves "migrat" of Migration, but of a longer word in -ation not even the "at".
    roots = [_without_endings(word, ENDING - 1)[-1], *([word[:-2]] if word.endswith("at", PART) else [])]
    for root in roots:
        others = (entry.rpartition(SEPARATOR)[2] for entry in starting(_from_the_end(root), MOST_READ))
        yield from (other for other in others if root in _spellings(other)[-1][2:])


def _last_parts_of(stem: str, starting: Starting) -> Iterator[str]:
    for part in (stem[at:] for at in range(ROOT, len(stem) - PART) if len(stem) >= COMPOUND):
        others = starting(part[: max(PART, len(part) - 2)], MOST_READ)
        yield from (other for other in others if SEPARATOR not in other and _kinship(part, other) == FORM)


def _kinship(word: str, other: str) -> int:
    """Returns FORM if two words differ only by their endings, RELATED if they share most of the shorter, or 0."""
    shared = len(commonprefix((word, other)))
    short, long = sorted((word[shared:], other[shared:]), key=len)
    # The shorter the root, the more its endings must look the part: "port" is no form of "pork".
    are_usual = not (short + long).strip(ENDING_LETTERS + RARER_LETTERS if shared > ROOT else ENDING_LETTERS)
    if len(long) <= min(shared - 1 if are_usual else shared - ROOT, ENDING):
        return FORM
    return RELATED if (shared > PART and len(short) <= shared - 2) or (shared == PART and not short) else 0


def _spellings(stem: str) -> list[str]:
    """Returns the stem, then its plainer spellings, as with u for ue or without a prefix. The plainest is last."""
    if HEBREW <= stem < PAST_ARABIC:
        found = [stem.translate(FINAL_LETTERS)]
        for choices in ATTACHED:
            found += [word[len(one) :] for word in found for one in choices if word.startswith(one)]
        return list(dict.fromkeys(found[:1] + [word for word in found if len(word) >= ROOT]))
    if len(root := stem.rstrip(HINDI_ENDINGS)) in range(ROOT, len(stem)):
        return [stem, root]
    plain = stem
    for spelt, vowel in UMLAUTS:
        plain = plain.replace(spelt, vowel)
    is_participle = plain.startswith("ge") and plain.endswith(("t", "en")) and len(plain) > 2 + PART
    found = [stem, plain, plain[2:] if is_participle else plain]
    if len(plain) >= COMPOUND and plain.endswith("en"):  # the English stemmer cuts Migration, but not Migrationen
        found += [cut for cut in words.stems([plain[:-2]])[0] if cut != plain[:-2]]
    return list(dict.fromkeys(found))


def _without_endings(word: str, most: int) -> list[str]:
    """Returns the word, and each shorter one that may be its root."""
    shortest = min(max(len(word.rstrip(ENDING_LETTERS)), len(word) - most, PART), len(word))
    return [word[:end] for end in range(len(word), shortest - 1, -1)]


def _from_the_end(root: str) -> str:
    return SEPARATOR + root[::-1][: PART + 2]
