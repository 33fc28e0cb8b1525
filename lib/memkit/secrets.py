"""Replaces recognisable secrets in text, and leaves the words around them."""

# Every stored text passes through here, so a pattern is compiled only once a substring search has found its trigger,
# and is tried only at that spot. A secret gives itself away by its shape, its place in a syntax, or its name.

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from re import Match

    Spans = Iterator[tuple[int, int]]

REDACTED = "[REDACTED]"

# A provider's token: the prefixes, and the pattern that follows one.
_TOKENS = (
    ("AKIA ASIA", r"[A-Z0-9]{16}\b"),  # AWS
    ("ABSK", r"[A-Za-z0-9+/]{60,}=*"),  # AWS Bedrock
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
    ("glpat- gldt- glrt- glptt- glcbt-", r"[\w-]{20,}(?:\.\w{2}\.\w{9})?"),  # GitLab
    ("xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", r"[\w-]{15,}"),  # Slack
    ("sk-", r"[\w-]{20,}"),  # OpenAI, Anthropic, OpenRouter, DeepSeek
    ("AIza GOCSPX-", r"[\w-]{24,}"),  # Google
    ("ya29. 1//0", r"[\w-][\w.-]{28,}[\w-]"),  # Google OAuth
    ("sk_ rk_live_ rk_test_ whsec_", r"\w{16,}"),  # Stripe
    ("npm_ hf_ gsk_ r8_ xai- pplx-", r"[A-Za-z0-9]{30,}"),  # npm, Hugging Face, Groq, Replicate, xAI, Perplexity
    ("pypi-Ag", r"[\w-]{30,}"),
    ("SG.", r"[\w-]{16,}\.[\w-]{16,}"),  # SendGrid
    ("SK key-", r"[0-9a-f]{32}\b"),  # Twilio, Mailgun
    ("eyJ", r"[\w-]{8,}(?:\.[\w-]*){1,3}\.[\w-]+"),  # JSON web tokens
    ("hvs. hvb. hvr. dp.st. dp.pt.", r"(?:\w{1,20}\.)?[\w-]{24,}"),  # Vault, Doppler
    ("AGE-SECRET-KEY-1", r"[A-Z0-9]{40,}"),
    ("m0- m0sk_", r"[\w-]{24,}"),  # Mem0
    ("dop_v1_ doo_v1_ dapi sbp_", r"[0-9a-f]{32,}"),  # DigitalOcean, Databricks, Supabase
    ("shpat_ shpss_ shpca_ rubygems_", r"[0-9a-f]{32,}"),  # Shopify, RubyGems
    ("dckr_pat_ tskey- PMAK- sb_secret_", r"[\w-]{24,}"),  # Docker, Tailscale, Postman, Supabase
    ("lin_api_ ntn_ glsa_ nfp_", r"\w{32,}"),  # Linear, Notion, Grafana, Netlify
    ("ATATT3 sntrys_ sntryu_ ops_eyJ", r"[\w+/=-]{40,}"),  # Atlassian, Sentry, 1Password
)
# Tokens whose mark is in the middle: the mark, and a pattern for the whole.
_MARKED_TOKENS = (
    (":AA", r"(?<!\d)(\d{8,12}:AA[\w-]{30,})"),  # Telegram
    ("Q~", r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-])"),  # Azure client secret
    (".G", r"(?<![\w-])([MNO][\w-]{22,27}\.G[\w-]{5}\.[\w-]{27,})"),  # Discord
    (".atlasv1.", r"\b(\w{14}\.atlasv1\.[\w=-]{40,})"),  # Terraform
    ("sig=", r"[?&;]sig=([\w%+/=]{40,})"),  # Azure shared access signature
    ("Signature=", r"[?&-]Signature=([\w%+/=~-]{26,})"),  # presigned URLs
)
_PREFIXES = [(prefix, rest) for prefixes, rest in _TOKENS for prefix in prefixes.split()]

# A line break and its indent, as typed, quoted, or escaped inside a string.
_BREAK = r"(?:[\s>]|\\{1,4}[rn])"
_INSIDE = r"(?:[^-]|-(?!----))"
# The body: all up to the END line, or else the headers and as many lines of base64 as there are.
_PRIVATE_KEY = (
    rf"-----begin [a-z0-9 ]{{0,30}}private key(?: block)?-----{_BREAK}{{0,80}}(?!{_BREAK})("
    rf"(?={_INSIDE}{{0,200}}?[a-z0-9+/]{{16}}){_INSIDE}*(?<!\\)[a-z0-9+/=](?=(?:[^\w-]|(?<=\\)[rn]){{0,80}}-----end )"
    rf"|(?:[a-z-]{{4,20}}: [^\r\n\\]{{1,80}}(?:\r?\n|\\r|\\n){{1,4}} *){{0,3}}"
    rf"[a-z0-9+/=]{{16,}}(?:{_BREAK}+[a-z0-9+/=]{{20,}})*(?:{_BREAK}+[a-z0-9+/=]+(?=\.\.\.|\Z))?)"
)
_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?![\s),+]|(?P=quote))(?:\\.|[^\\\n]){1,200}?)(?P=quote)(?!\w)"""
# An unquoted value runs to a space or a quote, or to the separator before the next name=value.
_BARE = r"""(?:\\?["'`“‘])?(?P<bare>(?:[^\s"'`“”’\\,;&<)]|<(?!/)|\)(?!\]\()|[,;&](?![\s"'\\&]|[\w ]{1,30}[=:]|\Z))+)"""
_VALUE = rf"(?:{_QUOTED}|{_BARE})"
_ARGUMENTS = r"(?:[^\n|;]|(?<=\\)\n){0,400}?"
_ARGUMENT = r"""(?:\\?["'])?((?<=["'])[^"'\\\n]+|[^\s"'`\\]+)"""

# A place where only a secret can stand: the trigger, and the pattern from there on.
_PLACES = (
    ("curl ", rf"""curl{_ARGUMENTS}\s(?:-[a-z]{{0,4}}u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{{0,100}}:{_ARGUMENT}"""),
    ("mysql", rf"mysql(?:dump|admin)?(?= ){_ARGUMENTS} (?-i:-p){_ARGUMENT}"),
    ("sshpass ", rf"sshpass -p ?{_ARGUMENT}"),
    ("docker login", rf"docker login{_ARGUMENTS} -p {_ARGUMENT}"),
    ("redis-cli", rf"redis-cli{_ARGUMENTS} -a {_ARGUMENT}"),
    ("hooks", r"hooks(?:\.slack\.com/(?:services|workflows|triggers)|/\d{17,20})/([\w/-]{20,})"),  # Slack, Discord
    ("identified ", r"identified (?:with \w{1,40} )?by '([^'\n]{1,200})'"),
)
_URL_PASSWORD = r"""://[^\s:/"'\[]{0,100}:(?!\d{1,5}[/?#,])([^\s/"'`]{1,2000}|[^\s@:"'`]{1,200})@[\w\[${<]"""
_URL_TOKEN = r"(?<=http|ttps)://([\w-]{20,200})(?::|:x-oauth-basic)?@"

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
_ORDINARY = (
    r"(?:.*(?:ed|ing|able)|true|false|yes|no|on|off|none|null|nil|undefined|str|string|bytes|text|int|bool|boolean|any"
    r"|optional|empty|blank|unset|default|example|test|dummy|fake|foo|bar|value|hidden|invalid|wrong|unknown|todo|tbd"
    r"|prompt|stdin|env|file|flag|option|argument|parameter|from|with|when|will|that|this|instead|must|only|here|n/a"
    r"|read|write|inherit|auto|always|never|same|x-oauth-basic)$"
)
# Words with a digit that describe a secret and are not one.
_JARGON = (
    r"1password|(?:sha|md|base|utf|aes|rsa|[hrep]s|argon|pbkdf|oauth|ed|x|pkcs|u?int|latin|ipv|fido|auth|mem|ec)"
    r"-?#?\d+(?:id)?\b|\b[vs]\d\b|k8s|2fa|^\d+\+?-?(?:[a-z]{1,2}|bits?|bytes?|char\w*|digits?|days?|hours?|min\w*)\b"
    r"|^\d{4}-\d\d-\d\d$|^v?\d+(?:\.\d+)+$|^(?-i:[A-Z]{2,6})-\d{1,5}$"
)

_LETTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_IN_TOKEN = _LETTERS + b"0123456789_-+%~"
_TOKEN_SHAPE = bytes(120 if byte in _IN_TOKEN else 32 for byte in range(256))
_PROSE_CHARACTERS = _LETTERS.decode() + " .,;?/_()-\n"
_LINKS = ("is", "was", "for", "of", "on", "to", "in", "at", "changed", "reset")
_PUNCTUATION = ".:?)]}>"
_LONG_RUN = b"x" * 20
_REACH = 256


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
    yield from _by_shape(text, plain.translate(_TOKEN_SHAPE))
    yield from _by_place(text, lower)
    yield from _by_name(text, lower)


def _match(pattern: str, text: str, at: int = 0) -> Match[str] | None:
    import re

    return re.compile(pattern, re.IGNORECASE).match(text, at)


def _by_shape(text: str, shape: bytes) -> Spans:
    """Providers' tokens. Each holds a long run of token characters, so only the surroundings of those are searched."""
    around, end = [], 0
    while (start := shape.find(_LONG_RUN, end)) >= 0:
        seen, end = end, shape.find(b" ", start)
        if end < 0:
            end = len(shape)
        is_uuid = end - start == 36 and text[start + 8 : start + 24 : 5] == "----"
        if not is_uuid:
            around.append(text[max(seen, start - 24) : end + 1])
    suspects = "".join(around)
    if not suspects:
        return
    patterns = [pattern for mark, pattern in _MARKED_TOKENS if mark in suspects]
    prefixes = [(prefix, rest) for prefix, rest in _PREFIXES if prefix in suspects]
    if not patterns and not prefixes:
        return
    import re

    for prefix, rest in prefixes:
        # The prefix starts a word, or follows an escape such as \n or %3D. It comes first so that re can skip to it.
        word = re.escape(prefix)
        starts = rf"(?<![A-Za-z0-9]{word})|(?<=\\[nrt]{word})|(?<=%[0-9A-F]{{2}}{word})"
        # The last choice consumes a near miss, which would otherwise be read again from each prefix inside it.
        patterns.append(rf"({word}(?:{starts}){rest})|{word}[\w-]{{{_REACH},}}")
    for pattern in patterns:
        for found in re.finditer(pattern, text, re.ASCII):
            if found[1] and _is_token(found[1]):
                yield found.span(1)


def _is_token(value: str) -> bool:
    """Tells a token from a placeholder, or from a long name such as sk-learn-compatible-estimator-v2."""
    parts = value.replace("_", "-").split("-")
    return "xxxxxx" not in value.lower() and any(
        len(part) >= 8 and not (part.isalpha() and (part.islower() or part.istitle())) for part in parts
    )


def _by_place(text: str, lower: str) -> Spans:
    """Private keys, and passwords in URLs and on command lines."""
    places = [place for place in _PLACES if place[0] in lower]
    if "-----" in text:
        places.append(("-----begin ", _PRIVATE_KEY))
    if "@" in text:
        places += [("://", _URL_PASSWORD), ("://", _URL_TOKEN)]
    for trigger, pattern in places:
        at = lower.find(trigger)
        while at >= 0:
            if found := _match(pattern, text, at):
                value = found[1]
                if pattern is _PRIVATE_KEY or (
                    _is_random(value, 20) if pattern is _URL_TOKEN else not _is_placeholder(value)
                ):
                    yield found.span(1)
                at = max(at, found.end() - _REACH)
            at = lower.find(trigger, at + 1)


def _by_name(text: str, lower: str) -> Spans:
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
                    at = max(at, stop - _REACH)
            at = lower.find(stem, at + 1)


def _value_before(before: str, at: int) -> Spans:
    """The value that comes before its name, as in "use VALUE as the password"."""
    lead = before.rsplit(" ", 3)[0].rstrip("`'\"")
    value = lead.replace("\n", " ").rpartition(" ")[2].lstrip("`'\"")
    if len(value) >= 6 and _has_digit_or_symbol(value) and not _is_placeholder(value):
        end = at - len(before) + len(lead)
        yield end - len(value), end


def _value_after(name: str, before: str, text: str, end: int) -> Match[str] | None:
    if not _may_hold_value(text[end : end + 120]) and not _is_flag(before):
        return None
    if name == "cookie":
        return _match(r"(?P<sign>: )[\w.-]{1,60}=" + _VALUE, text, end)
    return _match(f"(?:{_ASSIGNMENT}|{_PROSE}){_VALUE}", text, end)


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
        value = value.rstrip(_PUNCTUATION)
        if value.startswith("**") and value.endswith("**"):
            return found.start("bare") + 2, found.start("bare") + len(value) - 2
    return found.start("bare"), found.start("bare") + len(value)


def _is_secret(name: str, before: str, found: Match[str], value: str) -> bool:
    """Whether the value is a secret: the surer the name and the syntax, the plainer the value may be."""
    parts = found.groupdict()
    sign, quoted = parts["sign"], bool(parts["quoted"])
    variable = bool(sign) and before.endswith(("_", "PG")) and before[-4:].isupper()
    if len(value) < 4 or _is_placeholder(value) or (not quoted and _is_code(found["bare"], variable and sign == "=")):
        return False
    if parts.get("scheme"):
        return _is_random(value, 8) or (parts["scheme"].lower() == "basic" and not value[1:].islower())
    if name == "key" and not before.lower().rstrip("_- ").endswith(_SECRET_KEYS):
        public = "pub" in before[-12:].lower() or "cache" in before[-12:].lower()
        return not public and _is_random(value, 16) and (variable or (bool(sign or parts["verb"]) and _is_mixed(value)))
    if name in ("pass", "pwd", "pw") and not variable:
        in_word = before[-1:].isalpha() and found.string[found.start() - len(name)].islower()  # bypass, compass
        return not in_word and bool(sign) and _is_random(value, 7) and value.lower() != value.upper()
    if name in (*_PASSWORDS, "pass", "pwd", "pw") or (name == "secret" and sign and (variable or quoted)):
        return _is_password(before, found, value, variable)
    if name in ("key", "token", "secret"):
        one_long_word = bool(sign) and len(value) >= 20 and value.isalpha() and value.islower()
        return one_long_word or _is_random(value, 8 if sign else 12 if parts["verb"] else 16)
    return _is_random(value, 16) and not (name == "auth" and _match(r"[0-9a-f]{40}$", value))


def _is_password(before: str, found: Match[str], value: str, variable: bool) -> bool:
    """A password may be a plain word, where the syntax leaves no doubt that it is the value."""
    sign, quote = found["sign"], found["quote"]
    if not sign and not _is_flag(before):
        if quote and quote != "`" and (found["verb"] or quote == "'") and " " not in value:
            return not _match(_ORDINARY, value)
        return len(value) >= 6 and _has_digit_or_symbol(value)
    in_code = bool(sign) and not quote and not variable and sign.strip() == "="
    if _has_digit_or_symbol(value):
        return not (in_code and _match(r"[a-z_]*(?:pass|pw|_)[a-z_]*\d$", value))
    if _match(_ORDINARY, value):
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


def _is_code(word: str, in_shell: bool) -> bool:
    word = word[:_REACH]
    is_call = _match(_CALL, word) and (not in_shell or word[-1] in "([])")
    return bool(is_call or _match(_ATTRIBUTE, word.rstrip(_PUNCTUATION)))


def _is_flag(before: str) -> bool:
    return before.endswith("-") and before.rpartition(" ")[2].startswith("--") and "--no-" not in before[-12:]


def _is_placeholder(value: str) -> bool:
    return REDACTED in value or bool(_match(_PLACEHOLDER, value[:_REACH]))


def _has_digit_or_symbol(value: str) -> bool:
    import re

    rest = re.sub(_JARGON, "", value[:_REACH], flags=re.IGNORECASE)
    return bool(re.search(r"\d|[@#$%^&*+]|!.", rest)) or _is_mixed(value)


def _is_mixed(value: str) -> bool:
    """Whether the case changes too often for camelCase."""
    value = value[:_REACH]
    changes = sum(a.islower() and (b.isupper() or b.isdigit()) for a, b in zip(value, value[1:]))
    return len(value) >= 12 and changes * 7 >= len(value) and not value.islower() and not _match(_CAMEL_CASE, value)


def _is_random(value: str, shortest: int) -> bool:
    if len(value) < shortest or " " in value or value.isdigit() or not _has_digit_or_symbol(value):
        return False
    return not _match(r"(?-i:[a-z_]+\d|[a-z]+(?:[/:.][\w-]+)*[/:.][a-z]+)$", value[:_REACH])
