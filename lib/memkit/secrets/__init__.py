"""Replaces recognisable secrets in text, and leaves the words around them."""

# Every stored text passes through here, so a pattern is compiled only once a substring search has found its trigger,
# and is tried only at that spot. A secret gives itself away by its shape, its place in a syntax, or its name.
from ..errors import printable
from .names import by_name
from .places import by_place
from .tokens import by_shape
from .values import REDACTED, Spans

__all__ = ["REDACTED", "clean", "redact"]


def redact(text: str) -> str:
    """Return the text with the value of each recognisable secret replaced by [REDACTED]."""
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
    plain = text.encode("ascii", "replace")  # one byte a character, so positions carry over
    lower = plain.lower().decode()
    yield from by_shape(text, plain)
    yield from by_place(text, lower)
    yield from by_name(text, lower)


def clean(text: str) -> str:
    """Text with no secrets, terminal codes or carriage returns."""
    if not text.isprintable():
        if "\x1b" in text:
            import re

            text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
        text = printable(text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ").lstrip("\ufeff"))
        text = text.encode(errors="replace").decode()
    return redact(text).strip()
