"""Chooses the terms of a prompt that are worth searching for, however much was pasted into it."""

from . import words
from .passages import EVERYDAY_WEIGHT, NO_KIN, Kin, View, weight_of

MAX_TERMS = 20
MAX_CANDIDATES = 250
MAX_FOREIGN = 1500  # characters that are weighed as another language
END_LINES = 8  # people type above or below what they paste
PASTED = 0.25
ERROR_WORDS = ("rror:", "ERROR", "xception:", "fatal", "panic:")


def _looks_typed(line: str) -> bool:
    tokens = line[:1000].split()
    plain = sum(token.strip(".,?!\"'`()").replace("'", "").isalpha() for token in tokens)
    # Other scripts have their own punctuation, and marks that are no letters.
    is_foreign = not line.isascii() and words.foreignness(line) > len(tokens) / 2
    return not line[0].isspace() and (plain >= 0.7 * len(tokens) or is_foreign)


def _ends_first(items: list[str], count: int) -> list[str]:
    return [items[at] for step in range(min(count, len(items))) for at in (step, -1 - step)]


def _main_lines(lines: list[str]) -> list[str]:
    """Returns the lines that the user typed, and the error that is the point of what they pasted."""
    if len(lines) <= 2:
        return lines
    errors = [line for line in lines if any(word in line for word in ERROR_WORDS)]
    return [line for line in _ends_first(lines, END_LINES) if _looks_typed(line)] + errors[:1] + errors[-1:]


def _foreign_lines(lines: list[str], view: View) -> list[str]:
    """Returns the lines that are not English. An unclear line is judged by the others, or else by the stored text."""
    scores = [words.foreignness(line) for line in lines]
    is_likely = sum(scores) > 0 or (view.is_foreign and not any(scores))
    return [line for line, score in zip(lines, scores) if score > 0 or (score == 0 and is_likely)]


def telling(text: str) -> set[str]:
    """Returns the stems of a text that are neither function words nor everyday ones."""
    if words.foreignness(text) > 0:
        from . import languages

        stems = [stem for stem, weight in languages.weigh(text).items() if weight > EVERYDAY_WEIGHT]
    else:
        stems = words.stems([text])[0]
    return {stem for stem in stems if weight_of(stem) == 1}


class Query:
    """Weighs a prompt's stems. `asked` has what it is about, and `terms` those of them that are searched for.

    `kin` has the other forms of its words, unless it is English.
    """

    def __init__(self, prompt: str, view: View) -> None:
        lines = [line for line in prompt.splitlines() if line.strip()]
        main = [line if len(line) < 1000 else f"{line[:500]} {line[-500:]}" for line in _main_lines(lines)]
        texts, foreign = list(map(words.split, main)), _foreign_lines(main, view)
        if len(lines) > 2 or len(prompt) >= 1000:
            texts += [words.split(line[:500]) for line in _ends_first(lines, END_LINES)]
            rest = [word for word in dict.fromkeys(words.split(prompt)) if word[:4].isalpha() and len(word) > 3]
            texts.append(_ends_first(rest, MAX_CANDIDATES // 2))
        weights: dict[str, float] = {}
        for at, stems in enumerate(words.stems_of_words(texts)):
            for stem in stems:
                if len(weights) < MAX_CANDIDATES:
                    weights.setdefault(stem, 1.0 if at < len(main) else PASTED)
        self.kin: dict[str, Kin] = {}
        self.is_foreign = bool(foreign)
        if foreign:
            from . import languages

            weights, self.kin = languages.read("\n".join(foreign)[:MAX_FOREIGN], weights, view)
        self.asked = self.terms = weights
        if len(weights) > MAX_TERMS:
            self.asked = dict(list(weights.items())[:MAX_TERMS])
            counts = {stem: view.rarity(stem, 30) or len(self.kin.get(stem, NO_KIN)[0]) for stem in weights}
            known = [stem for stem in weights if counts[stem] or stem in self.asked]
            known.sort(key=lambda stem: (-weights[stem] * weight_of(stem), counts[stem] or 31))
            self.terms = {stem: weights[stem] for stem in known[:MAX_TERMS]}
