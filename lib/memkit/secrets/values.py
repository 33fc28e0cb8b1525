"""Rates how much a value looks like a secret, rather than a reference, a path, a version, a name or a word."""

import re
from functools import lru_cache

from .ratings import CHOSEN, CODE, NAME, NOTHING, ODD, RANDOM, REDACTED, WORD

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
_LICENCE = r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}$"
# A generator's symbols can spell a call or a template by chance, but those have longer words.
_GENERATED = r"(?!.*(?:(?-i:[a-z]{9}|[A-Z_]{6})|\s|a-z|://))(?=(?:[^!@#%^&*]*[!@#%^&*]){2})(?=.*\d)(?:\W{0,3}\w){12}"
_FILE = (
    r"[\w.@-]*/[\w./@-]*\.[a-z]{1,5}|[\w@.-]+\.(?:[ch]|[cjtr]s|[jt]sx|py|go|rb|kt|sh|md|db|gz|7z|io|java|cpp|php|sql"
    r"|txt|log|csv|pdf|png|zip|env|ini|cfg|conf|json|toml|ya?ml|xml|html|pem|key|crt|pub|pfx|p12|jks|gpg|enc|kdbx|xlsx"
    r"|docx|com|net|org|dev|lan|local|internal)"
)
# What stands for a secret, or says where it is.
_REFERENCE = (
    r"\$(?:[{(]|(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|\d)(?![\w$!@#%^*])|env:)"  # a variable
    r"|%(?:\w+[%(]|[sv]\b|\()|![a-z]+$|[#%]?[<\[({](?:\W|[a-z_ ./|:,~-]*\d?(?:[>\])}(\[]|$))|\W*$|\^[(\[]"  # a template
    r"|.*(?:\.\.\.|…|\*\*\*|xxxx|•••|your[a-z]*(?:[ _-]|key|token|secret|pass)|[_-]here$|redacted|placeholder"
    r"|change[_-]?(?:me|it)$|\$\{|\{\{)|(?:test|mock|fake|dummy|example)[_-][a-z_-]+\d?$"  # a placeholder
    r"|(?!(?-i:P)\w+\d)(?:[a-z_]+\.|my|the|new|old|some|db)?[_-]?(?:pass(?:wor[dt]|wd|phrase)?|pwd?|secret|token)\d?$"
    r"|(?:[a-z_]+\.|my|the)?[_-]?(?:api)?[_-]?key\d?$|[a-z][a-z0-9+]{1,15}://|(?:arn|vault):"  # a label, an address
    r"|sha\d+[:-]\S{40}|0x[0-9a-f]{1,40}$|\w+\.\.\w|(?:pr)?#\d+$|--\w"  # a hash, a range or a flag
    rf"|(?:~|\.\.?|[a-z]:)[/\\]|(?-i:/[a-z._-]+\d?(?:/|$)|/Users/|(?:{_FILE})(?:[:#][\dL:-]+)?$)"  # a file
    r"|(?-i:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|[A-Z]{2,8}-?\d{0,4}-\d{1,5}$)"  # a constant or a ticket
)
# Words that describe a secret or stand where one could, and defaults that everyone knows.
_ORDINARY = (
    r"(?:true|false|none|null|bytes|text|bool|boolean|string|optional|required?|empty|blank|unset|default|example|test"
    r"|dummy|fake|value|hidden|invalid|wrong|unknown|todo|prompt|stdin|files?|flag|option|argument|parameter|from|with"
    r"|when|will|that|this|instead|must|only|here|read|write|inherit|auto|always|never|same|incorrect|mismatch|plain"
    r"|plaintext|hash|[bs]crypt|compat|enforce|(?:en|dis)abled|x-oauth-basic|postgres|mysql|redis|root|admin|guest"
    r"|public|private|strong|weak|input|minimum|maximum)!?$"
)
_CODE = (
    r"[*&@:!$-]*[A-Za-z_](?:[A-Za-z_.:?>-]|\d+(?![a-z\d]))*[(\[<](?:.*[)\]>(\[]|[\w.=*:<-]*)$"  # a call, index or type
    r"|[$@]?[A-Za-z_]+(?:(?:\??\.|->|:+)[A-Za-z_]+)+!?$|(?i:[a-z]+(?:ed|ing|able))$"  # a member, or a participle
    r"|[a-z_-]+[_-](?:password|key|token)$"  # the name of a secret
    r"|\d{1,5}(?:[-.,:/]\d{1,5})*(?:T[\d:.]+Z?)?$|(?:.*[@v^~>=-])?\d+\.\d+\.|[\w.-]+:\d{2,5}$"  # number, version, port
    r"|[~<>=$]*(?!\d{7})\d[\d.,]*[+%]?-?(?:[A-Za-z]{1,2}"
    r"|(?:rem|bit|byte|char|digit|sec|min|hour|day|week|month|year|req)[a-z]*)(?:[-/][\w/.-]{1,12})?$"  # a quantity
)
# Technical words whose digits say nothing about secrecy.
_JARGON = (
    r"(?<![a-z\d])(?:1password|k8s|2fa|[bep]2[bcep]|mp[34]a?|i18n|l10n|a11y|neo4j|[vsx]\d{1,3}\b|(?:sha|md|base|utf|aes|rsa|[hrep]s|argon"
    r"|pbkdf|oauth|ed|pkcs|u?int|float|latin|ipv|fido|auth|mem|ec|erc|secp|chacha|python|win|arm|amd|rfc|iso|tls|log"
    r"|http|zip|web|gpt|sqlite|b(?=64|32))-?#?\d+(?:id|url|gcm|mb4|[kr]1|j)?)(?-i:(?![a-z]{4}|\d))"
    r"|(?-i:(?<=[a-z]{2})V\d(?![a-z\d]|[A-Z][A-Z\d])|2FA|OAuth2|E2E|Base64|S3(?=[A-Z]))"
)
# What programmers call things. Other words with a number are more likely a password that someone chose.
_TECHNICAL = (
    r"(?:(?<![a-z])|(?-i:(?=[A-Z])))(?:prod|production|stag(?:e|ing)|dev|test|qa|db|tls|ssl|certs?|creds|credentials"
    r"|secrets?|keys?|token|auth|login|app|api|web|user|node|host|server|service|vault|config|env|main|build|release"
    r"|step|case|east|west|central|self|this|id|backup|admin|ubuntu|debian|chrome|firefox|safari|ios"
    r"|android|windows|java|postgres|mysql|redis)(?-i:(?![a-z]|(?<=[A-Z])[A-Z]))"
)
# A short word with one digit, a2b, user@host, and what has the marks of a path or an expression.
_NAME = r"[A-Za-z]{1,7}\d$|[a-z]{3,}2[a-z]{3,}$|[a-z][a-z\d._-]+@(?:[a-z][a-z\d.-]*|\d)$|\d+-[a-z]+$|[@#.-]"
_NAME += (
    r"|.*(?:[\s/:~(){}\[\]]|=[^=])|(?:Ctrl|Alt|Cmd)\+|[^a-zA-Zа-я]*$|(?:[A-Z]\d{3}|[A-Z]{2,5}\d+)(?:[A-Z][a-z]{3,})+$"
)
# As people spell passwords, and not names: a digit inside a word, or a symbol as well as a digit or a capital.
_ODD = r"[A-Za-z]\d+[a-z]|^\d[A-Za-z]+\d|^(?=.*\d).*(?:\w[!@#$^&*]|[!#^&*]\w)|^(?=.*[A-Z]).*[a-z][@$!#][A-Za-z]"
_MORE_THAN_A_WORD = r"\d|\w[!@#%^&*]|^[a-z]{20,}$|^[a-z]{4,}(?:-[a-z]{4,}){2,}$|^(?:[A-Z][a-z]{2,}[_-]?){3,}$"
_SYLLABLES = r"(?:(?=[a-z]{0,3}[aeiouy])|(?<=[AEIOU]))[a-z]{2,}(?![a-z])"
_SHORT_WORD = r"[A-Z](?:tr|tx|fg|gr|sg|md)|I[ndfs]|O[fnr]|[TNGD]o|[BM]y|A[st]|Up|Db|Ex|IDs|URLs|V\d"
_CAMEL_CASE = (
    rf"(?:{_SYLLABLES}|db|[a-z]?)\d?\d?(?:(?:[A-Z]{{1,5}}{_SYLLABLES}|{_SHORT_WORD})\d{{0,4}})+[A-Z]{{0,4}}\d?"
)


@lru_cache(maxsize=1024)
def rate(value: str) -> int:
    """Returns how much a value looks like a secret, from NOTHING to RANDOM."""
    value = value[:256]
    if len(value) < 4 or REDACTED in value or has(f"^(?!{_GENERATED})(?:{_REFERENCE}|{_ORDINARY})", value):
        return NOTHING
    rest = re.sub(_JARGON, "_", value, flags=re.IGNORECASE)
    scrambled = sum(len(part) for part in re.findall(r"[A-Za-z\d]{6,}", rest) if _is_scrambled(part))
    if scrambled >= max(12, len(value) / 2) or re.match(f"{_UUID}|{_LICENCE}|{_GENERATED}", value):
        return RANDOM
    if re.match(_CODE, rest) or re.match(_CODE, value):
        return CODE
    is_name = len(rest) < 6 or re.match(_NAME, rest)
    is_technical = rest != value or has(_TECHNICAL + r"|-[\da-f]{8,10}-", value)  # the last is a pod
    is_technical = is_technical and not (rest == value and has(r"^[a-z]+(?:123|\d{4})$", value))  # as admin123
    is_slug = re.fullmatch(r"[a-z\d]+(?:[-_.#]+[a-z\d]+)+", value)
    if not (is_name or (is_technical and is_slug)) and (re.search(_ODD, rest) or scrambled >= max(8, len(value) - 2)):
        return ODD
    if len(rest) >= 6 and re.search(_MORE_THAN_A_WORD, rest):
        return NAME if is_name or is_technical or not has(r"^(?=.*\d).*(?:[^\W\d_]{3}|\d{5}[a-z])", value) else CHOSEN
    return WORD if rest == value else CODE


def _is_scrambled(part: str) -> bool:
    """Says whether a piece is hexadecimal or unpronounceable, or mixes digits and cases more than words do."""
    pieces = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", part))
    is_wordless = has(r"^(?=.*\d)(?=.*[a-f])[\da-f]{12,}$|^(?=.{12})[a-z]*[b-df-hj-np-tv-xz]{8}", part)
    return is_wordless or (pieces > max(2, len(part) ** 0.5) and not re.fullmatch(_CAMEL_CASE, part))


def has(pattern: str, text: str) -> bool:
    """Says whether the pattern is found in the text, in any case."""
    return bool(re.search(pattern, text, re.IGNORECASE))
