"""Judges values: the surer a label and its link to a value, the less the value needs to look like a secret."""

import re

from .shapes import CHOSEN, NAME, NEVER, NOTHING, ODD, RANDOM, REDACTED, TRANSLATIONS, WORD, Spans

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$"
_LICENCE = r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}$"
# A generator's symbols can spell a call or a template by chance, but those have longer words.
_GENERATED = r"(?!.*(?:(?-i:[a-z]{6}|[A-Z_]{6})|\s|a-z|://))(?=(?:[^!@#%^&*]*[!@#%^&*]){2})(?=.*\d)(?:\W{0,3}\w){12}"
# A word with a digit may be a password with a dot in it, so it is a file or a host only if its ending is a usual one.
_FILE = (
    r"(?:[\w.@-]*/[\w./@-]*|[A-Za-z_.@-]+|[\w@-]+\.[\w.@-]+)\.[a-z]{1,5}|[\w@-]+\.(?:[ch]|[cjtr]s|[jt]sx|py|go|rb|kt|sh"
    r"|md|db|gz|io|java|cpp|php|sql|txt|log|csv|pdf|png|zip|env|ini|cfg|conf|json|toml|ya?ml|xml|html|pem|key|crt|pub"
    r"|pfx|jks|gpg|enc|kdbx|xlsx|docx|com|net|org|dev|lan|local)"
)
_SOMETHING_ELSE = (
    r"\$(?:[{(]|(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|\d)(?![\w$!@#%^*])|env:)|%(?:\w+%|[sv]\b|\()|![a-z]+$"  # a variable
    r"|[#%]?[<\[({](?:\W|[a-z_ ./|:,-]*\d?(?:[>\])}(\[]|$))|\W*$|\^[(\[]"  # a template, or a pattern
    r"|.*(?:\.\.\.|…|\*\*\*|xxxx|•••|your[ _-]|[_-]here$|redacted|placeholder|change[_-]?(?:me|it)$|\$\{|\{\{)"
    r"|(?:my|the|new|old|some|db)?[_-]?(?:pass(?:wor[dt]|wd|phrase)?|pwd?|secret|token|(?:api)?[_-]?key)$"
    r"|[a-z][a-z0-9+]{1,15}://|(?:arn|vault):|sha\d+[:-]\S{40}|0x[0-9a-f]{1,40}$|\w+\.\.\w+$"  # an address, hash, range
    rf"|(?:~|\.\.?|[a-z]:)[/\\]|(?-i:/[a-z._-]+\d?(?:/|$)|/Users/|(?:{_FILE})(?:[:#][\dL:-]+)?$)"  # a file
    r"|(?-i:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|[A-Z]{2,8}\d{0,4}-\d{1,5}$)|(?:pr)?#\d+$|--\w"  # a constant, ticket or flag
    r"|\d{1,5}(?:[-.,:/]\d{1,5})*(?:t[\d:.]+z?)?$|[v^~>=]*\d+\.\d+\.|[\w.-]+:\d{2,5}$"  # a number, date, version, port
    r"|[~<>=$]*(?!\d{7})\d[\d.,]*[+%]?-?(?:[a-z]{1,2}"
    r"|(?:bit|byte|char|digit|sec|min|hour|day|week|month|year|req)[a-z]*)(?:[-/][\w/.-]{1,12})?$"  # a quantity
)
_CODE = (
    r"[*&@:!$-]*[A-Za-z_](?:[A-Za-z_.:?>-]|\d+(?![a-z\d]))*[(\[<](?:.*[)\]>(\[]|[\w.=*]*)$"  # a call, index or type
    r"|[$@]?(?:[a-z_][A-Za-z_]*(?:\d\d?[a-z]*)?(?:(?:\??\.|->|::)[A-Za-z_]+\d{0,3})+"
    r"|[A-Za-z_]+(?:\.[A-Za-z_]+|:+\w+)+)!?$"
)
# Words that describe a secret or stand where one could, and defaults that everyone knows.
_ORDINARY = (
    r"^(?:.*(?:ed|ing|able)|true|false|none|null|bytes|text|bool|boolean|optional|empty|blank|unset|default|example"
    r"|test|dummy|fake|value|hidden|invalid|wrong|unknown|todo|prompt|stdin|files?|flag|option|argument|parameter|from"
    r"|with|when|will|that|this|instead|must|only|here|read|write|inherit|auto|always|never|same|incorrect|mismatch"
    r"|plain|plaintext|hash|[bs]crypt|compat|enforce|require|x-oauth-basic|postgres|mysql|redis|root|admin|guest"
    r"|public|private)$"
)
# Technical words whose digits say nothing about secrecy.
_JARGON = (
    r"(?<![a-z\d])(?:1password|k8s|2fa|e2e|i18n|l10n|a11y|[vsx]\d{1,3}\b|(?:sha|md|base|utf|aes|rsa|[hrep]s|argon"
    r"|pbkdf|oauth|ed|pkcs|u?int|float|latin|ipv|fido|auth|mem|ec|erc|secp|chacha|python|win|arm|amd|rfc|iso|tls|log"
    r"|b(?=64|32))-?#?\d+(?:id|url|gcm|mb4|[kr]1|j)?)(?!\d)|(?-i:V\d\b|2FA|OAuth2|E2E|Base64|S3(?=[A-Z][a-z]))"
)
_SYLLABLES = r"(?:(?=[a-z]{0,3}[aeiouy])|(?<=[AEIOU]))[a-z]{2,}(?![a-z])"
_SHORT_WORD = r"[A-Z](?:tr|tx|fg|gr|sg|md)|I[ndfs]|O[fnr]|[TNGD]o|[BM]y|A[st]|Up|Db|Ex|IDs|URLs|V\d"
_CAMEL_CASE = (
    rf"(?:{_SYLLABLES}|db|[a-z]?)\d?\d?(?:(?:[A-Z]{{1,5}}{_SYLLABLES}|{_SHORT_WORD})\d{{0,4}})+[A-Z]{{0,4}}\d?"
)
_NAME = r"[a-z]{3,}2[a-z]{3,}|[^A-Za-z]*|[a-z\d]+(?:[-_./:#@=]+[a-z\d]+){2,}|.* .*"
# What programmers call things. Other words with a number are more likely a password that someone chose.
_TECHNICAL = (
    r"(?<![a-z])(?:prod|production|stag(?:e|ing)|dev|test|qa|db|tls|ssl|certs?|creds|credentials|secrets?|keys?|token"
    r"|auth|app|api|web|user|node|host|server|service|vault|config|env|main|build|release|step|case|east|west|keepass"
    r"|ubuntu|debian|chrome|firefox|safari|ios|android|windows|java|postgres|mysql|redis|tty|eth)(?![a-z])"
)
_CHOSEN = r"(?!@|[a-z]+\d$|[A-Za-z]+$)(?=.*(?:[^\W\d]{3}|\d{6}[A-Za-z]))[\w.!@#$%^&*?+-]+$"
_ADJECTIVE = (
    r"(?:ible|ive|ous|ful|less|[ae]nt|al|ic|[ao]ry|ly|ect|ure|ate|en|ere|ong|ple|ique|safe|lete|dom|case|side|gain)$|\W"
)
_PIN = r"\d{4,}$"
# As people spell passwords, and not names: a digit inside a word, digits with symbols, or Summer2026.
_ODD = (
    r"[A-Za-z]\d+[A-Za-z]|^\d[A-Za-z]+\d|^(?=.*\d).*(?:\w[!@#$%^&*]|[!#%^&*]\w)|[a-z][@$!][a-z].*[!\d]"
    r"|^[A-Z][A-Za-z]{3,}\d{2,}$"
)

_LABEL = (
    rf"(?:(?P<password>pass(?:w?or[dt]|wd|phrase|code)s?|(?<=de )passe|psk|(?:{'|'.join(TRANSLATIONS)})[а-яі]{{0,2}}"
    r"|(?-i:(?<=[A-Z\d]_)P(?:ASS|WD?))|(?<![a-z])pw(?! = )|(?<=require)pass)"
    r"|(?P<pin>(?<![a-z])pin(?: code)?)"
    r"|(?P<pass>pass|pwd?(?! --)|clave|parola|(?<=master)auth|(?-i:(?<!\w)AUTH(?: default)?(?= )))|(?P<secret>secret)"
    r"|(?P<login>credentials?|creds|log ?in|sign in|pw|connect(?:ion)?(?=\([^,\n]{1,99},)"
    r"|auth(?:enticate)?(?=\(| ?[=:] ?(?:[(\[]|[a-z\d]{1,20}[:/]))|(?<=[a-z][_.])auth(?==))"
    r"|(?P<token>token|bearer|authorization|密钥)|(?P<key>key|auth)|(?P<cookie>cookie))"
    r"(?-i:(?![a-z])(?!(?<=[A-Z])[A-Z]))"
)
# The least rating of a value that is assigned to the label, said to be it or near it; and words that undo the label.
_KINDS = {
    "password": (WORD, NAME, ODD, r"\bno|ask"),
    "pin": (NAME, NAME, NEVER, r"gpio|version|led"),
    "pass": (CHOSEN, CHOSEN, NEVER, r"by|com|first|second|two|render|tests?|---"),
    "secret": (WORD, ODD, ODD, r"existing|tls|pull"),
    "token": (ODD, ODD, RANDOM, r"page|next|continuation|design"),
    "key": (
        RANDOM,
        RANDOM,
        RANDOM,
        r"pub|publi\w+|site|cache.*|idempotency|partition|primary|sort|object|host|gpg|kms",
    ),
    "cookie": (NEVER, NEVER, RANDOM, r"magic"),
    "login": (ODD, ODD, ODD, r"last"),
}
_SECRET_KEY = (
    r"(?:api|access|secret|private|account|encryption|master|admin|licen[sc]e|app|client|shared"
    r"|subscription|auth|session|jwt|hmac|wi-?fi|wpa2?)[ _-]?$|signing_$"
)
# Words that make a value something else about the secret, as in TOKEN_URL or "the key's fingerprint is".
_ABOUT = (
    r"(?:id|named?|called|file|path|dir|ur[il]|ref|arn|type|hash|hasher|sha|digest|checksum|fingerprint|commit|branch"
    r"|prefix|length|policy|field|label|version|address|contract|user|username|request|see|error|algorithm"
    r"|manager|provider|backend|timeout|strength|pod)s?"
)
_ELSEWHERE = rf"(?:(?<![a-z]){_ABOUT}(?: is| was)?|(?-i:I[dD])|\b(?:in|at|by|from|under|on|for|of|via|into) )\W*$"
# What stands between a label and a word that the sentence offers as its value. An English noun after "password" makes
# the sentence one about something else, such as the password policy.
_OFFERED = {
    "password": r"""^[^ -~].{0,20}$|^.(?! (?!that|should)[a-z]{4}).*(?:[:—–]\s+|\(["']| \d """
    r"""|\b(?:is|was|to|try|use|it'?s|ist|est|es|[èé]|je) )["'`]?$""",
    "secret": r"^. \d $",  # the number of a router's cipher
    "login": r"""(?:[^\s:]:|\w ?/ ?|["'], ?["'])$""",
}
_OTHER_NAME = r'\w(?<!value)(?<!default)(?:": ?| ?= ?)\W?$'
_ID = rf"^(?:[0-9a-f]{{7,19}}$|[0-9a-f]{{40}}$|{_UUID})"  # of a commit or a record
_VALUE = (
    r"""(?:(?P<quote>\\?["'`])(?P<quoted>(?![\s),+]|(?P=quote))(?:\\.|[^\\\n]){1,200}?)(?P=quote)(?![\w\[])"""
    # An unquoted value runs to a space or a quote, or to the separator before the next name=value.
    r"""|(?:\\?["'`“‘])?(?P<bare>(?:[^\s"'`“”’\\,;&<)\u3000-\uffff]|<(?!/)|\)(?!\]\()"""
    r"""|[,;&](?![\s"'\\&]|[\w ]{1,30}[=:]|\Z)){1,200}[A-Za-z0-9_+/=.%-]{0,8000}))"""
)
_ASSIGNED = (
    r"""(?P<suffix>[\w-]{0,40})(?:\\?["'`]\]?|\*\*)?(?:: ?(?:str|string|&str)(?= =))?"""
    r"""(?P<sign>[ \t]{0,40}(?:[:?]=|=>|=(?!=)|:-|:(?![:=?])|：)(?:\*\*(?= ))?[ \t]{0,40}|>(?=[^<\s]{1,200}</)"""
    r"""|(?:,| \{)?\s{1,40}(?:\\?")?(?:value|default)(?:\\?")? ?[:=] ?| (?:\|\||\?\?|or) (?=["'])"""
    r"""|\]?["']?\)\.(?:fill|type|send_?keys)\(|(?<=["']), ?(?=["'])|\((?=["'])|[ ](?!-))"""
    r"""(?:[bnru](?=["']))?(?P<scheme>(?:bearer|basic|token|apikey|bot) +)?"""
)
_SAID = (
    r"(?:(?: \([^)\n]{1,40}\)|,? (?:for|of|on|to|in|at|i|we|you|del?)(?: \S{1,40}){1,5}?)"
    r"(?= (?:is|was|to|es|[-–—=]) |:))?"
    r"(?P<verb>['’]s| (?:is|was|are|(?:should|will|must) be|has been|ist|lautet|est|es|é))?"
    r"(?: (?:now|still|just|[a-z]{3,12}ly))?(?P<to>(?: (?:set|changed|reset))? to)?"
    r"\*{0,2}(?: ?(?:[:|→–—：是为は]|[-=]>?(?= ))[ \t]{0,40}|[ \t]{1,40})\(?"
)
# The rest of the sentence. It goes on in the next line only after a colon, or into a code fence.
_LINE_GOES_ON = r"(?:: [|>]-?|[:：]\**|\bis)\s{1,20}(?:```\w{0,12}\s{1,20})?"
_SENTENCE = rf"(?:{_LINE_GOES_ON}|[.?!](?!\s)|[.?!] (?=try |use |it.s )|[^\n.?!\\]|\\(?![nr])){{0,140}}[^\s\\]{{0,900}}"
_WORD = r"""(?<![A-Za-z\d_@#$%&!+./-])(?P<bare>[^\s"'`|,;<>=\\\u2000-\uffff]{6,}(?:=+(?![\w"'=]))?)"""


def rate(value: str) -> int:
    """From NOTHING to RANDOM."""
    if len(value) < 4 or REDACTED in value or _match(f"(?!{_GENERATED})(?:{_SOMETHING_ELSE})", value := value[:256], 0):
        return NOTHING
    rest = re.sub(_JARGON, "_", value, flags=re.IGNORECASE)
    scrambled = sum(len(part) for part in re.findall(r"[A-Za-z\d]{6,}", rest) if _is_scrambled(part))
    if scrambled >= max(12, len(value) / 2) or re.match(f"{_UUID}|{_LICENCE}|{_GENERATED}", value):
        return RANDOM
    if re.match(_CODE, rest):
        return NOTHING
    if len(rest) >= 6 and not re.fullmatch(_NAME, rest) and (re.search(_ODD, rest) or scrambled == len(value) >= 8):
        return ODD
    if len(rest) >= 6 and re.search(r"\d|\w[!@#%^&*]|^[a-z]{20,}$|^(?:[A-Z][a-z]{2,}){3,}$", rest):
        return CHOSEN if rest == value and re.match(_CHOSEN, value) and not _has(_TECHNICAL, value) else NAME
    return NOTHING if rest != value or _has(_ORDINARY, value) else WORD


def _is_scrambled(part: str) -> bool:
    """Whether digits and cases change more often than in words."""
    pieces = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", part))
    is_hex = pieces > 1 and _has(r"^[\da-f]{12,}$", part)
    return is_hex or (pieces > max(2, len(part) ** 0.5) and not re.fullmatch(_CAMEL_CASE, part))


def by_label(text: str, at: int) -> Spans:
    """The secrets of the label that starts at this position, if one does."""
    label, before = _match(_LABEL, text, at), text[max(0, at - 100) : at]
    kind = label.lastgroup if label else None
    kind = "token" if kind == "key" and _has(_SECRET_KEY, before[-16:]) else kind
    if not label or not kind or _has(rf"(?:{_KINDS[kind][3]})[ _-]?$|\barn:\S*$", before):
        return
    if found := _match(_ASSIGNED + _VALUE, text, label.end()):
        start, end = _span(found)
        is_about = _has(rf"(?:^|[_-]|(?-i:(?=[A-Z][a-z]))){_ABOUT}(?-i:(?![a-z]))", found["suffix"])
        if is_about or (text.startswith(REDACTED, start) and found["sign"] != " "):
            return
        if _is_secret(kind, text[start:end], _least_assigned(kind, before + label[0], found)):
            more_words = _has("phrase", label[0]) and _match(r"(?: [a-z]+){2,11}(?=\.?(?:[\r\n]|$))", text, end)
            yield start, more_words.end() if more_words else end
            return
    kind = "login" if label[0] == "passwd" else kind  # also a command, whose argument is a user
    yield from _said(kind, before, text, at, label.end())
    yield from _in_sentence(kind, text, label.end())
    yield from _in_column(kind, text, label.end())


def _least_assigned(kind: str, lead: str, found: re.Match[str]) -> int:
    """A password may be a plain word only where the syntax leaves no doubt that it is the value."""
    sign, value, least = found["sign"], found["quoted"] or found["bare"], ODD if found["scheme"] else _KINDS[kind][0]
    is_variable, is_flag = _has(r"(?-i:[A-Z\d]_[A-Z]+|[A-Z]{8})$", lead[-20:]), _has(r"(?<![\w-])-[\w-]+$", lead[-40:])
    if sign == " " and not (is_flag or is_variable or found["scheme"] or found["quote"] == "'"):
        return NEVER
    if least != WORD:
        if kind == "token" and (is_variable or _has("key$", lead)) and not found["suffix"]:
            return NAME if is_variable and value.isalnum() else CHOSEN if sign != ": " or found["quote"] else ODD
        return max(least, ODD) if found["suffix"] else least
    if found["suffix"]:
        return ODD if value.isdigit() or kind != "password" or not found["suffix"].isupper() else NAME
    if found["quoted"]:
        is_message = " " in value and not value.islower()
        return NEVER if is_message else NAME if sign[0] in ",(" and not is_variable else WORD
    if sign == "=" and (is_variable or is_flag or _has(r"[;?&]\w+$", lead[-20:])):
        return WORD
    if _has(r"(?:pass|pw|_)[a-z_]*\d$", value[-40:]):
        return ODD
    if kind == "secret":
        return CHOSEN if _has(r"\wsecret$", lead) else ODD  # by itself, it is as often followed by a secret's name
    in_command = sign == " " and _has(r"(?:\s-[\w-]+ \S+|login) --\S+$", lead)
    ends_line = _has("phrase$", lead) or _match(r"[\r\n]|$", found.string, found.end())
    return WORD if in_command or (sign == ": " and value.islower() and ends_line) else NAME


def _said(kind: str, before: str, text: str, at: int, after: int) -> Spans:
    """As in "the password for staging is VALUE", and "use VALUE as the password"."""
    found = _match(_SAID + _VALUE, text, after)
    if found and (not found["to"] or _has(r"\b(?:(?:re)?set|chang|updat|rotat)", before[-40:] + found[0][:100])):
        start, end = _span(found)
        value = text[start:end]
        is_quoted = found["quote"] in ('"', "'") and (" " not in value or _has("phrase", text[at:after]))
        is_last_word = len(value) > 6 and _match(r"\.?(?:\n|$)|\. ", text, end) and not _has(_ADJECTIVE, value)
        is_plain = found["verb"] and (is_quoted or (is_last_word and value.islower() and not found["quote"]))
        least = WORD if is_plain and kind == "password" else _KINDS[kind][1]
        if kind == "pass" and _match(r" (?:to|as|in|into)\b|=", text, end):  # the verb, as in "pass zip_64 to it"
            least = ODD
        if _is_secret(kind, value, least) and not (kind == "login" and _has("[:/]", value)):
            yield start, end
    ends_phrase = _match(r"(?! \w)| (?:for|of|on|to|in|and|when)\b", text, after)
    found = re.search(r"""(?<![^\s"'`])([^\s"'`]+)["'`]? (?:as|is|for) (?:the|my|y?our) (?:\w+ ){0,2}$""", before)
    if found and ends_phrase and _is_secret(kind, found[1], max(CHOSEN if " for " in found[0] else 0, _KINDS[kind][1])):
        yield at - len(before) + found.start(1), at - len(before) + found.end(1)


def _in_sentence(kind: str, text: str, at: int) -> Spans:
    """A value that is unmistakable may stand anywhere in the rest of the sentence."""
    sentence = _KINDS[kind][2] < NEVER and _match(_SENTENCE, text, at)
    for word in re.compile(_WORD).finditer(text, at, sentence.end() if sentence else at):
        start, end = _span(word)
        if kind == "login" and (user := re.match(r"[a-z][a-z_.@-]*\d?[:/](?!.*[:/])", text[start:end])):
            start += user.end()
        gap, value = text[at:start][-30:], text[start:end]
        is_offered = kind in _OFFERED and _has(_OFFERED[kind], text[at - 1 : start])
        least = RANDOM if "/" in value else CHOSEN if is_offered else _KINDS[kind][2]
        if _is_secret(kind, value, least) and not (_has(_ID, value) or value.isdigit()):
            is_product = _has(r"^[a-z]+\d+$", value) and _has(r"\w $", gap) and not is_offered  # "with Opera120"
            if kind == "cookie" or not (is_product or _has(_ELSEWHERE, gap) or _has(_OTHER_NAME, gap)):
                yield start, end


def _in_column(kind: str, text: str, at: int) -> Spans:
    """The cells under a label that heads a column of a table."""
    if kind == "key" or not (right := _match(r"\** {0,40}(?:[|,\t].{0,200})?\r?\n", text, at)):
        return
    above, _, left = text[max(0, at - 500) : at].rpartition("\n")
    for bar in "|,\t":
        bars, at = (left + right[0]).count(bar), right.end()
        row = rf'(?:[^{bar}\n]*[{bar}]){{{left.count(bar)}}}[ `*"]*([^{bar}\s`"]*).*\n?'
        is_header = bars and bar not in above.rpartition("\n")[2] and len(left) < 200
        while is_header and (found := _match(row, text, at)) and found[0].count(bar) == bars:
            if _is_secret(kind, found[1], CHOSEN if kind == "password" else ODD):
                yield found.span(1)
            at = found.end()


def _is_secret(kind: str, value: str, least: int) -> bool:
    if kind == "pin" or (kind == "password" and least <= NAME and value.isdigit()):
        return least <= NAME and bool(re.match(_PIN, value))
    is_possible = least < NEVER and len(value) >= (16 if kind == "key" else 12 if least == RANDOM else 4)
    return is_possible and rate(value) >= least and not (kind in ("key", "cookie", "login") and _has(_ID, value))


def _span(found: re.Match[str]) -> tuple[int, int]:
    """Where the value is, without the punctuation of the sentence around it."""
    if not found["bare"]:
        return found.span("quoted")
    value = found["bare"].lstrip("(:*")
    start = found.end("bare") - len(value)
    value = value.rstrip(".:?]}>)" if value.count(")") > value.count("(") else ".:?]}>").removesuffix("**")
    return start, start + len(value)


def _match(pattern: str, text: str, at: int) -> "re.Match[str] | None":
    return re.compile(pattern, re.IGNORECASE).match(text, at)


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))
