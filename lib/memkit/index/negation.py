"""What a text speaks against, which its stems do not show."""

from . import words
from .english import STOP_WORDS

NEGATIONS = {"not", "no", "never", "without", "cannot", "dont", "stop", "stopped"}
NEGATIONS |= {verb + ending for verb in ("avoid", "dislike", "hate") for ending in ("", "s")}
REJECTIONS = NEGATIONS | {"over", "than", "instead"}  # these also turn down what follows
PASSED_OVER = STOP_WORDS | {"use", "using"}


def plain_words(text: str) -> list[str]:
    return words.split(text.lower().replace("’", "'").replace("n't", " not"))


def denied(said: list[str], signs: set[str] = NEGATIONS) -> set[str]:
    """Of `plain_words`: the start of the first telling word after each negation, or "" where none follows."""
    following = (said[at + 1 : at + 9] for at, word in enumerate(said) if word in signs)
    return {next((word[:4] for word in after if word not in PASSED_OVER), "") for after in following}
