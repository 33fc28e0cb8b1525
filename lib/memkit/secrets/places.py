"""Secrets that their place in a syntax gives away."""

from .values import REACH, Spans, is_placeholder, is_random, match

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


def by_place(text: str, lower: str) -> Spans:
    """Private keys, and passwords in URLs and on command lines."""
    places = [place for place in _PLACES if place[0] in lower]
    if "-----" in text:
        places.append(("-----begin ", _PRIVATE_KEY))
    if "@" in text:
        places += [("://", _URL_PASSWORD), ("://", _URL_TOKEN)]
    for trigger, pattern in places:
        at = lower.find(trigger)
        while at >= 0:
            if found := match(pattern, text, at):
                value = found[1]
                if pattern is _PRIVATE_KEY or (
                    is_random(value, 20) if pattern is _URL_TOKEN else not is_placeholder(value)
                ):
                    yield found.span(1)
                at = max(at, found.end() - REACH)
            at = lower.find(trigger, at + 1)
