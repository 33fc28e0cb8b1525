"""Turns text into the stems that are indexed and searched for."""

import sqlite3
from collections.abc import Iterable
from functools import cache
from itertools import chain, groupby

from .english import ALSO_FOREIGN, IRREGULAR, STOP_WORDS

MAX_WORD = 40
MAX_REMEMBERED = 100_000
# The scripts that put no spaces between words: Thai and Lao, Burmese, Khmer; then Japanese, Chinese and Korean.
UNSPACED = (
    *((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF)),
    *((0x3040, 0x9FFF), (0xAC00, 0xD7AF), (0x20000, 0x3FFFF)),
)
FIRST_HAN = "\u3400"  # from here on, an unspaced character is a syllable or a word; before it, a letter
SPELLINGS = (("won't", ""), ("n't", "nt"), ("c++", "cpp "), ("C++", "cpp "), ("c#", "csharp "), ("C#", "csharp "))
UNDECOMPOSED = dict(zip("øØłŁđĐıæÆœŒ", ("o", "O", "l", "L", "d", "D", "i", "ae", "Ae", "oe", "Oe")))
# Letters that Arabic, Persian and Hindi write in more than one way.
VARIANTS = dict(zip("\u0671\u0649\u06cc\u06a9\u0629\u0901", "\u0627\u064a\u064a\u0643\u0647\u0902"))
# Latin, Greek and Cyrillic accents; the vowel marks of Hebrew and Arabic; and Hindi's dot below.
ACCENTS = (("\u0300", "\u036f"), ("\u0591", "\u05bd"), ("\u05bf", "\u05c7"), ("\u064b", "\u065f"), ("\u093c", "\u093c"))
INVISIBLE = "\u2060\xad\ufe0f\u200d\u0640\u0670"  # within a word, as is the stroke that stretches an Arabic one
# The commonest words of the other languages that can be typed in ASCII. They only decide whether to look closer.
FOREIGN = """
das dem ein eine einen und sind nicht von zu auf bei wird werden wir ich wie wo bitte auch noch nur aus nach mach ja
nein danke el la los las una en que por para se lo como eso esto hay si le les une et pas dans pour sur je nous il
ce qui oui merci da um uma na nao isso di che sono gli della het een niet ik voor och att inte nie jak czy tak bir
bu ile yang
"""
# These could also be English or code. They count in stored text, but not in a prompt, which they would slow down.
MAYBE_FOREIGN = "der die den des ist mit im es de del un con y al est du au o os dos em com non per van w z jest dan"
DIGITS = bytes.maketrans(b"123456789", b"000000000")
ASCII_WORDS = bytes(byte if chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))


class _Letters(dict[int, str]):
    """Serves as a table for str.translate: letters lose their accents, and all else becomes a space."""

    def __missing__(self, code: int) -> str:
        import unicodedata

        letters = UNDECOMPOSED.get(chr(code)) or unicodedata.normalize("NFKD", chr(code))
        kept = (VARIANTS.get(char, char) for char in letters if not any(low <= char <= high for low, high in ACCENTS))
        bare = unicodedata.normalize("NFC", "".join(kept))
        self[code] = "".join(char if char == "_" or unicodedata.category(char)[0] in "LNM" else " " for char in bare)
        return self[code]


_letters = _Letters(dict.fromkeys(map(ord, INVISIBLE), ""))
_foreign, _maybe_foreign = frozenset(FOREIGN.split()), frozenset((FOREIGN + MAYBE_FOREIGN).split())
_stems_of: dict[str, list[str]] = {}


def split(text: str) -> list[str]:
    text = text.replace("’", "'")
    for written, indexed in SPELLINGS:
        if written in text:
            gap = " " if "#" in written else ""  # C# counts only at the start of a word, unlike in "spec#intro"
            text = (gap + text).replace(gap + written, gap + indexed)
    if "." in text and b"0.0" in text.encode(errors="replace").translate(DIGITS):
        import re

        dotted = r"[0-9]{1,20}(?:\.[0-9]{1,20})+"  # also kept as one word, since 3.1.7 is not 3.7.1
        text = re.sub(dotted, lambda number: f"{number[0]} {number[0].replace('.', 'p')} ", text)
    if text.isascii():
        return text.encode().translate(ASCII_WORDS).decode().split()
    import unicodedata

    return unicodedata.normalize("NFC", text).translate(_letters).split()


def foreignness(text: str, *, is_stored: bool = False) -> int:
    """Returns a score that is positive if a text's start seems foreign, negative if English, and 0 if unclear."""
    typed = text[:300].lower().split()
    foreign = len((_maybe_foreign if is_stored else _foreign).intersection(typed))
    if not text.isascii():
        foreign += sum(_foreign_words_in(word) for word in typed if not word.isascii())
    english = len(STOP_WORDS.intersection(typed) - ALSO_FOREIGN)
    return foreign if foreign >= english else -english


def _foreign_words_in(word: str) -> int:
    letters = [char for char in word if char.isalpha() and not char.isascii()]
    return (len(letters) + 1) // 2 if letters and is_unspaced(letters[0]) else min(len(letters), 1)


def is_unspaced(char: str) -> bool:
    return char >= "\u0e00" and any(low <= ord(char) <= high for low, high in UNSPACED)


def script_of(char: str) -> str:
    """Returns "hiragana" or "katakana", between which Japanese words end, or else "unspaced" or nothing."""
    if "\u3040" <= char <= "\u30ff":
        return "hiragana" if char < "\u30a0" else "katakana"
    return "unspaced" if is_unspaced(char) else ""


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


def _starts_part(word: str, at: int) -> bool:
    """Says whether a part of a word starts here: at the S of parseStream and of HTTPServer, but not the L of URLs."""
    after = word[at + 1 : at + 3]
    return word[at].isupper() and (not word[at - 1].isupper() or (len(after) == 2 and all(map(str.islower, after))))


def _parts(word: str) -> list[str]:
    """Splits userId and user_id into user, id and userid, and a script with no spaces into pairs of characters."""
    if not word.isascii() and any(map(is_unspaced, word)):
        parts: list[str] = []
        for script, chars in groupby(word, script_of):
            parts += (pairs if script else _parts)("".join(chars))
        return parts
    word = word[: 4 * MAX_WORD]
    if "_" not in word and (word[1:].islower() or word.isupper() or word.isdigit()):
        return [word.casefold()[:MAX_WORD]]
    spaced = "".join(" " + char if _starts_part(word, at) else char for at, char in enumerate(word))
    parts = spaced.replace("_", " ").casefold().split()
    return [part[:MAX_WORD] for part in ([*parts, "".join(parts)] if len(parts) > 1 else parts)]


@cache
def _porter() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter ascii', content='', columnsize=0)")
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
    return db


def _stem(words: list[str]) -> dict[str, str]:
    """Returns each word's stem. SQLite's stemmer has no function to call, so the words pass through a table."""
    db = _porter()
    db.execute("INSERT INTO words(rowid, word) VALUES (1, ?)", (" ".join(words),))
    found = {words[at]: stem for stem, at in db.execute("SELECT term, offset FROM stems")}
    db.rollback()
    return found


def stems_of_words(texts: list[list[str]]) -> list[list[str]]:
    if len(_stems_of) > MAX_REMEMBERED:
        _stems_of.clear()
    if new := set().union(*texts).difference(_stems_of):
        parts = {word: [IRREGULAR.get(part, part) for part in _parts(word) if part not in STOP_WORDS] for word in new}
        stem = _stem([part for part in set().union(*parts.values()) if part.isascii()])
        _stems_of.update((word, [stem.get(part, part) for part in parts[word]]) for word in new)
    return [list(chain.from_iterable(map(_stems_of.__getitem__, words))) for words in texts]


def stems(texts: Iterable[str]) -> list[list[str]]:
    """Returns each text's stems in order, without stop words. It is faster with many texts at once."""
    return stems_of_words([split(text) for text in texts])


def files_in(text: str) -> list[str]:
    """Returns the words that may name a file: those with an extension or a folder, dotfiles, and such as Makefile."""
    names = []
    for word in text.split():
        if "." in word[:-1] or "/" in word or "file" in word:
            name = word.strip("`'\"(),:;?!@*").rstrip(".`'\")").partition(":")[0].removesuffix("'s")
            last = name.rpartition("/")[2]
            is_known = last.endswith("file") and len(last) > 4 and last[0].isupper()
            if is_known or ("." in last and last.rpartition(".")[2][:1].isalpha()) or (last and "/" in name):
                names.append(name)
    return list(dict.fromkeys(names))
