"""Replaces recognisable secrets in text, and leaves the words around them."""

# A secret gives itself away by its shape, its place in a syntax, or its label. Every stored text passes through here,
# so substring searches come first: an ordinary sentence compiles no pattern, and does not load `values`.
from ..errors import printable
from .shapes import REDACTED, TRANSLATIONS, Spans, by_shape, in_places

__all__ = ["REDACTED", "clean", "redact"]

# How labels start, and the longer words that are labels too.
_ENGLISH = "pass,pw,psk,pin,clave,parola,secret,token,key,auth,bearer,cred,cookie,login,log in,sign in,connect"
_STEMS = [*_ENGLISH.split(","), *filter(str.isascii, TRANSLATIONS)]
_NON_ASCII_STEMS = {word: max(word) for word in TRANSLATIONS if not word.isascii()}  # a rare letter is found faster
_LONGER = (
    "passw",
    "passp",
    "passc",
    "passe ",
    "passord",
    "pwd",
    "creds",
    "creden",
    "authorization",
    "connection(",
    "authenticate(",
)
_PRINTERS = ("echo ", "printf ", "passwd")  # the last is for `yes`, which as a word is in many a table
_PUNCTUATION = str.maketrans("", "", ".,;:?!()[]`_/-")


def redact(text: str) -> str:
    """Gives the text with the value of each recognisable secret replaced by [REDACTED]."""
    if len(text) < 20 and text.isascii() and text.replace("-", "").isalnum():  # as most values in a note's header are
        return text
    # Repeated, because a replacement can bring the next secret within a pattern's reach.
    while True:
        pieces, done = [], 0
        for start, end in sorted(_secrets(text)):
            if start >= done:
                pieces += [text[done:start], REDACTED]
            done = max(done, end)
        if not pieces:
            return text
        text = "".join(pieces) + text[done:]


def _secrets(text: str) -> Spans:
    lower = text.replace("İ", "i").lower()  # the one letter whose lower case is longer, which would shift positions
    yield from by_shape(text)
    for start, end, least in in_places(text, lower):
        from .values import rate

        if rate(text[start:end]) >= least:
            yield start, end
    is_redirected = "<" in text and ("<<" in text or "< <(" in text)
    if is_redirected or ("|" in text and any(map(text.__contains__, _PRINTERS))):
        from .piped import on_stdin

        yield from on_stdin(text)
    foreign = [] if text.isascii() else [stem for stem, letter in _NON_ASCII_STEMS.items() if letter in lower]
    for stem in filter(lower.__contains__, _STEMS + foreign):
        at = -1
        while (at := lower.find(stem, at + 1)) >= 0:
            ends_word = not "a" <= text[at + len(stem) : at + len(stem) + 1] <= "z" or lower.startswith(_LONGER, at)
            if ends_word and _may_have_value(text[max(0, at - 60) : at], text[at : at + 140]):
                from .values import by_label

                yield from by_label(text, at)


def _may_have_value(before: str, after: str) -> bool:
    """Rules out a label that has only prose around it."""
    label, _, rest = after.partition(" ")
    if before.endswith(("-", "_")) or rest.startswith(tuple("=:?|")) or any(sign in label for sign in "=:>\"'`"):
        return True
    if label.lower().startswith(("passw", "passp", "passc", "pin")):
        said = rest.partition("\n")[0].partition(". ")[0].partition("is ")[2]
        if said and (said[0] in "\"'0123456789" or " " not in said):  # a quotation, a number or a sentence's last word
            return True
    # The value may come first, as in "use VALUE as the password".
    around = before + after if any(map(before[-30:].__contains__, (" as ", " is ", " for the "))) else after
    for word in around.replace("n't", "").replace("'s ", " ").split():
        if len(word) >= 6 and not (len(word) < 20 and word.isalpha() and word[1:].islower()):
            letters = word.translate(_PUNCTUATION)
            is_plain = letters.isalpha() and (word.isupper() or sum(map(str.isupper, letters[1:-3])) < 2)
            if len(letters) >= 20 or not (is_plain or len(letters) < 5 or ("/" in word and word.islower())):
                return True
    return False


def clean(text: str) -> str:
    """Text with no secrets, terminal codes or carriage returns."""
    if not text.isprintable():
        if "\x1b" in text:
            import re

            text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
        text = printable(text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ").lstrip("\ufeff"))
        text = text.encode(errors="replace").decode()
    return redact(text).strip()
