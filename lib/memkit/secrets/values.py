"""What a value looks like: random, a placeholder, or a piece of code."""

from __future__ import annotations

from collections.abc import Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Match


Spans = Iterator[tuple[int, int]]

REDACTED = "[REDACTED]"
LETTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
PUNCTUATION = ".:?)]}>"
REACH = 256  # characters of a value that are looked at

_PLACEHOLDER = (
    r"\$(?:[{(]|(?-i:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)(?![\w$!@#%^*])|env:)|%(?:\w+%|s\b|\()|![a-z]+$"
    r"|[#%]?[<\[({](?:\W|[A-Za-z_ ./|:,-]*\d?(?:[>\])}(\[]|$))"
    r"|.*(?:\.\.\.|…|\*\*\*|xxxx|•••|your[ _-]|[_-]here$|redacted|placeholder|change[_-]?(?:me|it)$|\$\{|\{\{)"
    r"|(?:my|the|new|old|some)?[_-]?(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api)?[_-]?key)$"
    r"|[a-z][a-z0-9+]{1,15}://|arn:|(?:~|\.\.?|[a-z]:)[/\\]|(?-i:/[a-z._-]+(?:/|$)|/Users/)"
    r"|[\w./-]+\.(?:pem|key|json|txt|env|ya?ml|toml)$"
    r"|(?-i:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$)|\W*$"
)
_CALL = r"[*&@:-]*[A-Za-z_][\w.:?>-]*[(\[<](?:.*[)\]>(\[]|[\w.=*]*$)"  # or an index, or a generic type
_ATTRIBUTE = r"[A-Za-z_]+\d{0,2}(?:(?:\??\.|->|::)[A-Za-z_]+\d{0,3})+!?$"
_CAMEL_CASE = r"(?-i:[a-z]*(?:\d+[a-z]+)?(?:[A-Z]{1,4}[a-z]{2,}\d{0,3}|[_.-][a-z]*(?![a-z]))*[A-Z]{0,4})$"
# Words with a digit that describe a secret and are not one.
_JARGON = (
    r"1password|(?:sha|md|base|utf|aes|rsa|[hrep]s|argon|pbkdf|oauth|ed|x|pkcs|u?int|latin|ipv|fido|auth|mem|ec)"
    r"-?#?\d+(?:id)?\b|\b[vs]\d\b|k8s|2fa|^\d+\+?-?(?:[a-z]{1,2}|bits?|bytes?|char\w*|digits?|days?|hours?|min\w*)\b"
    r"|^\d{4}-\d\d-\d\d$|^v?\d+(?:\.\d+)+$|^(?-i:[A-Z]{2,6})-\d{1,5}$"
)


def match(pattern: str, text: str, at: int = 0) -> Match[str] | None:
    import re

    return re.compile(pattern, re.IGNORECASE).match(text, at)


def is_code(word: str, in_shell: bool) -> bool:
    word = word[:REACH]
    is_call = match(_CALL, word) and (not in_shell or word[-1] in "([])")
    return bool(is_call or match(_ATTRIBUTE, word.rstrip(PUNCTUATION)))


def is_placeholder(value: str) -> bool:
    return REDACTED in value or bool(match(_PLACEHOLDER, value[:REACH]))


def has_digit_or_symbol(value: str) -> bool:
    import re

    rest = re.sub(_JARGON, "", value[:REACH], flags=re.IGNORECASE)
    return bool(re.search(r"\d|[@#$%^&*+]|!.", rest)) or is_mixed(value)


def is_mixed(value: str) -> bool:
    """Whether the case changes too often for camelCase."""
    value = value[:REACH]
    changes = sum(a.islower() and (b.isupper() or b.isdigit()) for a, b in zip(value, value[1:]))
    return len(value) >= 12 and changes * 7 >= len(value) and not value.islower() and not match(_CAMEL_CASE, value)


def is_random(value: str, shortest: int) -> bool:
    if len(value) < shortest or " " in value or value.isdigit() or not has_digit_or_symbol(value):
        return False
    return not match(r"(?-i:[a-z_]+\d|[a-z]+(?:[/:.][\w-]+)*[/:.][a-z]+)$", value[:REACH])
