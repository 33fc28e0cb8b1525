"""Groups memories by the telling words that they share, in time linear in their number."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

from ..index import words
from ..index.english import EVERYDAY, SHOP_TALK
from ..memory import Memory
from .collection import Collection

MAX_WORDS = 4  # in a theme's name
SAMPLE = 200  # of a theme's memories, enough to name it and to pick typical ones
WORDING = frozenset({"prefer", "user", "decid", "choos", "instead", "memori", "recur", "theme", "procedur"})
UNTELLING = EVERYDAY | SHOP_TALK | WORDING


class Theme:
    """`memories` has the most typical first. `words` are shared by at least half of them."""

    def __init__(self, collection: Collection, stem: str, memories: list[Memory]) -> None:
        sample = memories[-SAMPLE:]
        stems = {memory.id: _telling(collection.stems(memory)) for memory in sample}
        counts = Counter(stem for each in stems.values() for stem in each)
        sample.sort(key=lambda memory: -sum(counts[stem] - 1 for stem in stems[memory.id]))
        shared = sorted(counts, key=lambda other: (other != stem, -counts[other], other))[:MAX_WORDS]
        shared = [other for other in shared if counts[other] >= max(2, len(sample) / 2)]
        self.stem = stem
        self.memories = sample + memories[:-SAMPLE]
        self.words = _spelled(shared, sample[:5])
        self.name = ", ".join(self.words)


@cache
def _is_telling(stem: str) -> bool:
    return stem not in UNTELLING and not stem.isdigit() and (len(stem) > 2 or not stem.isascii())


def _telling(stems: list[str]) -> set[str]:
    return {stem for stem in stems if _is_telling(stem)}


def _spelled(stems: list[str], memories: Sequence[Memory]) -> list[str]:
    """The words that these stems came from."""
    text = " ".join(" ".join((*memory.tags, memory.text[:2000], memory.cues)) for memory in memories)
    written = list(dict.fromkeys(words.split(text)))
    spellings: dict[str, str] = {}
    for word, of_word in zip(written, words.stems_of_words([[word] for word in written])):
        for stem in of_word:
            spellings.setdefault(stem, word.lower())
    return list(dict.fromkeys(spellings.get(stem, stem) for stem in stems))


def holders_of(collection: Collection, memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    """The memories that hold each stem which could name a theme."""
    holders: dict[str, list[Memory]] = {}
    for memory in memories:
        for stem in set(collection.stems(memory)):
            holders.setdefault(stem, []).append(memory)
    return {stem: held for stem, held in holders.items() if len(held) > 1 and _is_telling(stem)}


def themes(collection: Collection, holders: dict[str, list[Memory]], limit: int) -> list[Theme]:
    """Themes that share no memory. A word is best when many memories hold it, and many more do not."""
    total = 2 * max(map(len, holders.values()), default=0)
    tags = {tag for held in holders.values() for memory in held[:3] for tag in memory.tags}
    tagged = {stem for stems in words.stems(tags) for stem in stems}

    def worth(stem: str) -> tuple[float, str]:
        count = len(holders[stem])
        return -math.log(count) * math.log(1 + total / count) * (1.5 if stem in tagged else 1), stem

    found: list[Theme] = []
    taken: set[str] = set()
    for stem in sorted(holders, key=worth):
        free = [memory for memory in holders[stem] if memory.id not in taken]
        if len(free) == 2 and len(_telling(collection.stems(free[0])) & _telling(collection.stems(free[1]))) < 3:
            continue  # one word in common may be chance
        if len(free) > 1:
            found.append(Theme(collection, stem, free))
            taken.update(memory.id for memory in free)
            if len(found) == limit:
                break
    return found
