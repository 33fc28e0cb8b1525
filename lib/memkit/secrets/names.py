"""Secrets that the name beside them gives away."""

from __future__ import annotations

from .values import (
    LETTERS,
    PUNCTUATION,
    REACH,
    REDACTED,
    Spans,
    has_digit_or_symbol,
    is_code,
    is_mixed,
    is_placeholder,
    is_random,
    match,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Match


# The names of secrets, under the stem that finds them.
_NAMES = {
    "pass": ("password", "passwd", "passphrase", "passcode", "pass"),
    "pw": ("pwd", "pw"),
    "secret": ("secret",),
    "token": ("token",),
    "key": ("key",),
    "auth": ("authorization", "auth"),
    "bearer": ("bearer",),
    "credential": ("credentials", "credential"),
    "cookie": ("cookie",),
}
_PASSWORDS = ("password", "passwd", "passphrase", "passcode")
_SECRET_KEYS = ("api", "access", "secret", "private", "account", "auth", "signing", "encryption", "master", "admin")
_SCHEME = r"(?:(?P<scheme>bearer|basic|token|apikey|bot) +)?"
_ASSIGNMENT = (
    r"(?P<suffix>[_-](?:base|data|prod|production|staging|dev|test|old|new|value|\d{1,2})|\d)?"
    r"""(?:\\?["'`]\]?|\*\*)?(?:: ?(?:str|string|&str)(?= =))?"""
    r"""(?P<sign>[ \t]{0,40}(?::=|=>|=(?!=)|:(?!:))(?:\*\*(?= ))?[ \t]{0,40}|>(?=[^<\s]{1,200}</)"""
    rf"""|\s{{1,40}}value: )(?:[bru](?=["']))?{_SCHEME}"""
)
_PROSE = (
    r"(?: (?:for|of|on|to|in|at)(?: \S{1,40}){1,5}?(?= is | was |: ))?"
    r"(?P<verb>:|['’]s| (?:(?:is|was)(?: now| still| set to| changed to)?:?|(?:changed |reset )?to))?[ \t]{1,3}\(?"
)
_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?![\s),+]|(?P=quote))(?:\\.|[^\\\n]){1,200}?)(?P=quote)(?!\w)"""
# An unquoted value runs to a space or a quote, or to the separator before the next name=value.
_BARE = r"""(?:\\?["'`“‘])?(?P<bare>(?:[^\s"'`“”’\\,;&<)]|<(?!/)|\)(?!\]\()|[,;&](?![\s"'\\&]|[\w ]{1,30}[=:]|\Z))+)"""
_VALUE = rf"(?:{_QUOTED}|{_BARE})"
_ORDINARY = (
    r"(?:.*(?:ed|ing|able)|true|false|yes|no|on|off|none|null|nil|undefined|str|string|bytes|text|int|bool|boolean|any"
    r"|optional|empty|blank|unset|default|example|test|dummy|fake|foo|bar|value|hidden|invalid|wrong|unknown|todo|tbd"
    r"|prompt|stdin|env|file|flag|option|argument|parameter|from|with|when|will|that|this|instead|must|only|here|n/a"
    r"|read|write|inherit|auto|always|never|same|x-oauth-basic)$"
)
_PROSE_CHARACTERS = LETTERS.decode() + " .,;?/_()-\n"
_LINKS = ("is", "was", "for", "of", "on", "to", "in", "at", "changed", "reset")


def by_name(text: str, lower: str) -> Spans:
    """Values that an assignment, a header, a flag or a sentence calls a secret."""
    for stem, names in _NAMES.items():
        at = lower.find(stem)
        while at >= 0:
            for name in names:
                if lower.startswith(name, at):
                    break
            else:
                name = ""
            end = at + len(name)
            if name and not text[end : end + 1].isalpha():
                before = text[max(0, at - 100) : at]
                if name in _PASSWORDS and before.endswith((" as the ", " is the ", " is my ")):
                    yield from _value_before(before, at)
                if found := _value_after(name, before, text, end):
                    start, stop = _value_span(found)
                    if _is_secret(name, before, found, text[start:stop]):
                        yield start, stop
                    at = max(at, stop - REACH)
            at = lower.find(stem, at + 1)


def _value_before(before: str, at: int) -> Spans:
    """The value that comes before its name, as in "use VALUE as the password"."""
    lead = before.rsplit(" ", 3)[0].rstrip("`'\"")
    value = lead.replace("\n", " ").rpartition(" ")[2].lstrip("`'\"")
    if len(value) >= 6 and has_digit_or_symbol(value) and not is_placeholder(value):
        end = at - len(before) + len(lead)
        yield end - len(value), end


def _value_after(name: str, before: str, text: str, end: int) -> Match[str] | None:
    if not _may_hold_value(text[end : end + 120]) and not _is_flag(before):
        return None
    if name == "cookie":
        return match(r"(?P<sign>: )[\w.-]{1,60}=" + _VALUE, text, end)
    return match(f"(?:{_ASSIGNMENT}|{_PROSE}){_VALUE}", text, end)


def _may_hold_value(after: str) -> bool:
    """Rules out, with no pattern, a sentence that merely goes on after the name."""
    words = after.split(None, 1)
    if not words or (after[0] in ".," and len(words[0]) == 1):
        return False
    if words[0] in _LINKS or after[0] in "_-":
        return bool(after.strip(_PROSE_CHARACTERS)) or max(map(len, after.split())) >= 20
    return len(words[0]) >= 16 or bool(words[0].strip(_PROSE_CHARACTERS))


def _value_span(found: Match[str]) -> tuple[int, int]:
    if found["quoted"]:
        return found.span("quoted")
    value = found["bare"]
    if REDACTED not in value:
        value = value.rstrip(PUNCTUATION)
        if value.startswith("**") and value.endswith("**"):
            return found.start("bare") + 2, found.start("bare") + len(value) - 2
    return found.start("bare"), found.start("bare") + len(value)


def _is_secret(name: str, before: str, found: Match[str], value: str) -> bool:
    """Whether the value is a secret: the surer the name and the syntax, the plainer the value may be."""
    parts = found.groupdict()
    sign, quoted = parts["sign"], bool(parts["quoted"])
    variable = bool(sign) and before.endswith(("_", "PG")) and before[-4:].isupper()
    if len(value) < 4 or is_placeholder(value) or (not quoted and is_code(found["bare"], variable and sign == "=")):
        return False
    if parts.get("scheme"):
        return is_random(value, 8) or (parts["scheme"].lower() == "basic" and not value[1:].islower())
    if name == "key" and not before.lower().rstrip("_- ").endswith(_SECRET_KEYS):
        public = "pub" in before[-12:].lower() or "cache" in before[-12:].lower()
        return not public and is_random(value, 16) and (variable or (bool(sign or parts["verb"]) and is_mixed(value)))
    if name in ("pass", "pwd", "pw") and not variable:
        in_word = before[-1:].isalpha() and found.string[found.start() - len(name)].islower()  # bypass, compass
        return not in_word and bool(sign) and is_random(value, 7) and value.lower() != value.upper()
    if name in (*_PASSWORDS, "pass", "pwd", "pw") or (name == "secret" and sign and (variable or quoted)):
        return _is_password(before, found, value, variable)
    if name in ("key", "token", "secret"):
        one_long_word = bool(sign) and len(value) >= 20 and value.isalpha() and value.islower()
        return one_long_word or is_random(value, 8 if sign else 12 if parts["verb"] else 16)
    return is_random(value, 16) and not (name == "auth" and match(r"[0-9a-f]{40}$", value))


def _is_password(before: str, found: Match[str], value: str, variable: bool) -> bool:
    """A password may be a plain word, where the syntax leaves no doubt that it is the value."""
    sign, quote = found["sign"], found["quote"]
    if not sign and not _is_flag(before):
        if quote and quote != "`" and (found["verb"] or quote == "'") and " " not in value:
            return not match(_ORDINARY, value)
        return len(value) >= 6 and has_digit_or_symbol(value)
    in_code = bool(sign) and not quote and not variable and sign.strip() == "="
    if has_digit_or_symbol(value):
        return not (in_code and match(r"[a-z_]*(?:pass|pw|_)[a-z_]*\d$", value))
    if match(_ORDINARY, value):
        return False
    if not sign or (variable and sign == "="):
        return True
    if ("pass" in value.lower() or "secret" in value.lower()) and not (value.isalpha() and value.islower()):
        return False  # a label, or a variable
    if quote:
        return " " not in value or value.islower()
    if in_code:
        return sign == "=" and before.endswith((";", "-", "?", "&"))
    ends_line = found.string[found.end() : found.end() + 1] in ("", "\n", "\r")
    return sign == ": " and ends_line and value.islower() and value == found["bare"]


def _is_flag(before: str) -> bool:
    return before.endswith("-") and before.rpartition(" ")[2].startswith("--") and "--no-" not in before[-12:]
