"""Finds the secrets near a cue. The clearer a value's link to the cue, the less it needs to look like a secret."""

import re

from .ratings import CHOSEN, CODE, NAME, NEVER, ODD, RANDOM, REDACTED, WORD
from .shapes import Spans
from .values import has, rate

# For each kind of cue, the lowest rating that makes a value a secret if it is (assigned, otherwise linked, only near).
_LEAST = {
    "password": (CODE, NAME, CHOSEN),
    "pass": (CHOSEN, CHOSEN, ODD),
    "pin": (NEVER, NEVER, NEVER),  # only digits count
    "secret": (WORD, CHOSEN, ODD),
    "token": (CHOSEN, ODD, RANDOM),
    "key": (ODD, RANDOM, RANDOM),
    "login": (NEVER, NEVER, CHOSEN),
    "cookie": (RANDOM, NEVER, RANDOM),
}
# Text before a cue can change its kind, or cancel it: (new kind, old kind, pattern). The first match wins.
_QUALIFIERS = (
    ("password", "pass", r"\bpw$|(?:(?<!proxy)[_.;&]|(?-i:[a-z](?=P))|ssh|require|store|root|bind)(?:pass|pwd?)$"),
    (
        "secret",
        "key",
        r"(?:api|access|secret|private|account|encryption|master|licen.e|app|shared|auth|jwt|recovery).?key$",
    ),
    ("secret", "login", r"""(?:["_.]|master)auth$|"credential$"""),
    ("", "password", r"(?:\bno|ask-?)\w+$"),
    ("", "pass", r"(?:by|com|first|second|two|render|proxy|tests?|---)[ _-]?pass$"),
    ("", "pin", r"(?:[a-z]|(?:gpio|version|led)[ _-])pin$"),
    ("", "secret", r"(?:existing|tls|pull)[ _-]?secrets?$|\barn:\S*$"),
    ("", "token", r"(?:page|next|continuation|design)[ _-]?token$"),
    ("", "key", r"(?:pub|publi\w+|site|cache.*|idempotency|partition|primary|sort|object|host|gpg|kms)[ _-]?key$"),
    ("secret", "token", r"(?:api|auth|access|refresh|bot)[_-]?token$"),
    ("token", "key", r"[?&]key$|[a-z]-key$|(?<!request)(?-i:_KEY)$"),
)
# Words that make a value something else, as in TOKEN_URL, "the key's fingerprint is", "stored in" or "--host".
_ABOUT = (
    r"(?:id|named?|called|file|path|dir|ur[il]|ref|arn|type|hash|hasher|hashing|sha|digest|checksum|fingerprint|commit"
    r"|branch|prefix|length|policy|field|label|version|address|contract|user|username|request|see|error|algorithm|host"
    r"|manager|provider|backend|timeout|strength|pod|header|command|encryption|mode|ssid|profile|migration)s?"
)
_ELSEWHERE = (
    rf"""(?:(?<![a-z]){_ABOUT}(?: is| was|(?!["'],))|(?-i:I[dD]| -[hHuUdDSnfiot]| by(?<!ied by))|\blogin:|[=!]= """
    r"|\b(?:in|at|as|from|under|on|for|of|via|into|through|has|add|the|an?|the (?:\w+ ){1,3}(?!was|its)\w+[^\Wis]s) "
    r"""|\w(?<!value)(?<!default)(?<!key)(?<!data)(?<!string)(?:": ?| ?= ?))[^\w/(]{0,4}$"""
)
_ID = r"^(?:(?:[a-z]{1,8}-)?[0-9a-f]{7,19}|[0-9a-f]{40}|[0-9a-f]{8}-[0-9a-f-]+)$"  # of a commit or a record
_VALUE = (
    r"""(?:(?P<quote>\\?["'`])(?P<quoted>(?![\s),+]|(?P=quote))(?:\\.|[^\\\n]){1,200}?)(?P=quote)(?![\w\[])"""
    # An unquoted value runs to a space or a quote, or to the separator before the next name=value.
    r"""|(?:\\?["'`“‘])?(?P<bare>(?!:')(?:[^\s"'`“”’\\,;&<)\u3000-\uffff]|<(?!/)|\)(?!\]\()"""
    r"""|[,;&](?![\s"'\\&]|[\w ]{1,30}[=:]|\Z)){1,200}[A-Za-z0-9_+/.%-]{0,8000}={0,2}))"""
)
# The rest of the name, its closing marks and type, then the operator: an operator, a tag's end, a field or a call.
_ASSIGNED = (
    r"""(?P<suffix>[\w-]{0,40})(?:\\?["'`]\]?|\*\*|\[\d{0,3}\])?(?:: ?(?:str|string|&str)(?= =))?"""
    r"""(?P<operator>[ \t]{0,40}(?:[:?]=|=>|=(?!=)|:-|:(?![:=?])|：)(?:\*\*(?= ))?[ \t]{0,40}|>(?=[^<\s]{1,200}</)"""
    r"""|><!\[CDATA\[|</\w{1,9}>\s{0,20}<(?:value|string)>|["']?\)\.(?:type|fill|send_?keys)\((?=["'])"""
    r"""|(?:,| \{)?\s{1,40}(?:\\?")?(?:value|default)(?:\\?")? ?[:=] ?|\)? (?:\|\||\?\?|or|===?) (?=["'])"""
    r"""|(?<=["']), ?(?=["'])|\((?=["'])|[ ](?!-))(?:(?:[bnru]|"{2}|(?:\[\]byte|\w+(?:::|\.)from)\()(?=["']))?"""
    r"(?P<scheme>(?:bearer|basic|token|(?<=authorization: )[a-z-]{3,12}) +)?"
)
# As in "the password for staging is now", or "password ->".
_SAID = (
    r"(?:(?: \([^)\n]{1,40}\)|,? (?:for|of|on|to|in|at|i|we|you|d[eou]l?|für|от|для)(?: \S{1,40}){1,5}?)"
    r"(?= (?:is|was|to|[-–—=]>?) |:)|(?: \S{1,40}){0,5}? (?:ist|lautet|es|este?|[éè]|är|er|je)(?= ))?"
    r"(?P<verb>['’]s| (?:is|was|are|(?:should|will|must) be|has been|type))?"
    r"(?: (?:now|still|just|[a-z]{3,12}ly))?(?P<to>(?: (?:set|changed|reset))? to)?"
    r"\*{0,2}(?: ?(?:[:|→–—：是为は]|[-=]>?(?= ))[ \t]{0,40}|[ \t]{1,40})\(?"
)
# A passphrase: several longish words that end the line, none of which is grammar.
_PHRASE = (
    r"(?:(?<=phrase)(?: for(?: \w{1,20}){1,4}?)?(?: is|:| ?=) |(?: is|:) (?=(?:\w{1,20} ){3}))(?-i:((?:(?!"
    r"(?:\w{2,20}(?:ed|ly|ble|um)|the|not|and|for|you|are|was|has|can|see|use|any|with|from|only|must|that|when|never)\b)"
    r"[a-z]{3,12}\b ?){3,24}))(?=\.?(?:[\r\n]|$))"
)
_VALUE_FIRST = r"""(?:"([^"\n]+)"|(?<![^\s'`])([^\s"'`]+?)['`]?),? """
_VALUE_FIRST += r"(?:as|(?:is|for|(?:[-–—] )?that's) (?:the|my|y?our)) (?:[\w-]+ ){0,3}\w+$"
_ADJECTIVE = r"(?:ible|ive|ous|ful|less|[ae]nt|al|ic|[ao]ry|ly|ect|ure|[ae]te|en|ere|ong|ple|ique|safe|dom|case"
_ADJECTIVE += r"|side|gain|ever)$|\W"
# The rest of the line. It goes on in the next only if it leaves the value open, as with a colon or a code fence.
_LINE = (
    r"(?:\r?\n(?=\S{1,200}(?:\n|$)))?(?:(?:: [|>]-?|[:：?]\**|\bis|</key>| \\)\s{1,20}(?:```\w{0,12}\s{1,20})?"
    r"|(?!\. (?-i:[A-Z]))[^\n\\]|\\(?![nr])){0,140}[^\s\\]{0,900}"
)
# A word, without the flag or the user's name that it may be joined to.
_WORD = (
    r"""(?<![A-Za-z\d_@#$%&!+./-])(?:-h?p|/p:|(?P<user>[a-z][a-z\d_.@-]{1,40}[:/])(?![^\s"']{0,200}[:/]))?"""
    r"""(?P<bare>(?:[^\s"'`|,;<>=\\\u2000-\uffff]|;(?!\w{0,40}=|\W)){6,}(?:=+(?![\w"'=]))?)"""
)


def by_cue(text: str, kind: str, at: int, after: int, read: dict[str, int]) -> Spans:
    """Returns the secrets of the cue between the two positions. `read` holds how far each kind has been searched."""
    lead = text[max(0, at - 100) : after]
    kind = next((new for new, old, pattern in _QUALIFIERS if old == kind and has(pattern, lead[-60:])), kind)
    if not kind or (text[after - 2 : after + 1].isupper() and text[after : after + 1].isalpha()):
        return
    if kind == "password" and (phrase := _match(_PHRASE, text, after)):
        yield phrase.span(1)
    if found := kind != "login" and _match(_ASSIGNED + _VALUE, text, after):
        start, end = _span(found)
        is_about = has(rf"(?:^|[_-]|(?-i:(?=[A-Z][a-z]))){_ABOUT}(?-i:(?![a-z]))", found["suffix"])
        if is_about or (text.startswith(REDACTED, start) and found["operator"] != " "):
            return
        if _is_secret(kind, text[start:end], _least_assigned(kind, lead, found)):
            yield start, end
            return
    kind = "login" if lead.endswith("passwd") else kind  # also a command, whose argument is a user
    if kind != "login":
        yield from _said(kind, lead, text, after)
        yield from _in_column(kind, text, after)
    if line := _match(_LINE, text, after):
        yield from _nearby(kind, text, at, after, max(at, read.get(kind, 0)), line.end())
        read[kind] = line.end()


def _least_assigned(kind: str, lead: str, found: re.Match[str]) -> int:
    """Returns the least rating of an assigned value, which is lowest where the syntax shows that it is a literal."""
    (literal, linked, _), operator, value = _LEAST[kind], found["operator"], found["quoted"] or found["bare"]
    is_setting = has(r"(?-i:[A-Z\d]_[A-Z]+|[A-Z]{8})$|(?<![\w-])-[\w-]+$|[;?&]\w+$", lead[-40:])  # variable, flag, URL
    if found["scheme"] or (found["suffix"] and not found["suffix"].isupper()):
        return ODD if kind == "token" else max(linked, CHOSEN)
    if operator == " " and not (is_setting or found["quote"] == "'"):
        return NEVER
    if found["suffix"]:
        return max(linked, ODD) if value.isdigit() else linked
    if found["quoted"]:
        is_message = has(r"^(?-i:[A-Z])\D* \D*$| = ", value)
        return NEVER if is_message else linked if operator[0] in ",(" and not is_setting else literal
    if operator == "=" and is_setting:
        return literal
    in_command = operator == " " and has(r"(?:\s-[\w-]+ \S+|login|^(?-i:[a-z]\w+)) --\S+$", lead)
    ends_setting = _match(r"[\r\n]|$| +#| \w+=", found.string, found.end()) and "(" not in lead.rpartition("\n")[2]
    is_word = value[1:].islower() and (operator.endswith(": ") or (value.isalpha() and "=" in operator))
    is_sure = kind == "password" or has(r"[\w-]secret$", lead)  # "secret" alone is as often followed by a secret's name
    return WORD if is_sure and (in_command or (is_word and ends_setting)) else linked


def _said(kind: str, lead: str, text: str, after: int) -> Spans:
    """Finds the value in "the password for staging is VALUE", and in "use VALUE as the password"."""
    found = _match(_SAID + _VALUE, text, after)
    if found and (not found["to"] or has(r"\b(?:(?:re)?set|chang|updat|rotat)", lead[-50:] + found[0][:100])):
        start, end = _span(found)
        value = text[start:end]
        is_quoted = found["quote"] in ('"', "'") and not has(r"^(?-i:[A-Z])\D* ", value)
        is_last = len(value) > 6 and _match(r"\.?(?:\n|$)|[.,] | (?:lol|btw|if|but)\b", text, end)
        is_plain = found["verb"] and (is_quoted or (is_last and value[1:].islower() and not has(_ADJECTIVE, value)))
        if _is_secret(kind, value, WORD if is_plain and kind == "password" else _LEAST[kind][1]):
            yield start, end
    ends_phrase = _match(r"(?! \w)| (?:for|of|on|to|in|and|when|if)\b", text, after)
    if ends_phrase and (found := re.search(_VALUE_FIRST, lead)):
        start, end = found.span(1 if found[1] else 2)
        if _is_secret(kind, lead[start:end], max(CHOSEN if " for " in found[0] else NAME, _LEAST[kind][1])):
            yield after - len(lead) + start, after - len(lead) + end


def _nearby(kind: str, text: str, at: int, after: int, unread: int, stop: int) -> Spans:
    """Finds each value in the rest of the line that looks like a secret, and is not said to be something else."""
    for word in re.compile(_WORD).finditer(text, unread, stop):
        start, end = _span(word)
        value, gap = text[start:end], text[max(0, at - 4 if kind == "login" else after, start - 40) : start]
        is_path = word["user"] and word["user"][-1] == "/" and not value.isalnum()
        least = max(CHOSEN if kind == "pass" and gap.endswith('"') else _LEAST[kind][2], ODD if is_path else CHOSEN)
        is_plain = value.isdigit() or (value.isalpha() and value[1:].islower())
        if start < after or is_plain or not _is_secret(kind, value, least):
            continue
        is_argument = kind == "login" and has(r"(?:login|auth)[ =]$", gap) and len(value) >= 20  # `wandb login KEY`
        is_long_name = kind in ("pass", "login") and has(r"^(?:\D{20,}|[\da-f]+|.{41,})$", value)
        is_other_noun = kind in ("pass", "login") and has(r" (?!code|one|it|key|login|pass|pw)\w+ (?:is|to) $", gap[4:])
        is_elsewhere = (is_other_noun or has(_ELSEWHERE, gap)) and not (word["user"] or kind == "cookie")
        if is_argument or not (is_long_name or is_elsewhere or has(_ID, value)):
            yield start, end


def _in_column(kind: str, text: str, at: int) -> Spans:
    """Finds the cells under a label that heads a column of a table."""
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
    """Says whether a value is rated `least` or higher. Digits alone can be a PIN or a password."""
    if value.isdigit() and (kind == "pin" or (kind.startswith("pass") and least <= CHOSEN)):
        return len(value) >= (8 if least == CHOSEN else 4)
    is_possible = least < NEVER and len(value) >= (12 if least == RANDOM else 4)
    return is_possible and rate(value) >= least and not (kind == "key" and has(_ID, value))


def _span(found: re.Match[str]) -> tuple[int, int]:
    """Returns where the value is, without the punctuation of the sentence around it."""
    if not found["bare"]:
        return found.span("quoted")
    value = found["bare"].lstrip("(:*")
    start = found.end("bare") - len(value)
    value = value.rstrip(".:?]}>)" if value.count(")") > value.count("(") else ".:?]}>").removesuffix("**")
    return start, start + len(value)


def _match(pattern: str, text: str, at: int) -> "re.Match[str] | None":
    return re.compile(pattern, re.IGNORECASE).match(text, at)
