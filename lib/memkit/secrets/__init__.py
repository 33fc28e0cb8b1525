"""Replaces recognisable secrets in text, and leaves the words around them."""

# A secret gives itself away by its shape, its place in a syntax, or a cue. Every stored text passes through here,
# so substring searches come first: an ordinary sentence compiles no pattern, and does not load `labels`.
from ..errors import printable
from .cues import by_cues
from .ratings import REDACTED
from .shapes import Spans, by_shape, in_places

__all__ = ["REDACTED", "clean", "redact"]


def redact(text: str) -> str:
    """Returns the text with the value of each recognisable secret replaced by [REDACTED]."""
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
    yield from in_places(text, lower)
    yield from by_cues(text, lower)
    is_piped = "|" in text and ("echo " in text or "printf " in text or "passwd" in text)  # the last is for `yes`
    if is_piped or ("<" in text and ("<<" in text or "< <(" in text)):
        from .piped import on_stdin

        yield from on_stdin(text)


def clean(text: str) -> str:
    """Returns the text without secrets, terminal codes or carriage returns."""
    if not text.isprintable():
        if "\x1b" in text:
            import re

            text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
        text = printable(text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ").lstrip("\ufeff"))
        text = text.encode(errors="replace").decode()
    return redact(text).strip()
