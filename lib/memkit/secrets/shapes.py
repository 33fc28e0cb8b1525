"""Finds the secrets that need no label, by their shape or by their place in a URL or a command."""

from collections.abc import Iterator

from .ratings import NOTHING, ODD, RANDOM, WORD

Spans = Iterator[tuple[int, int]]

# Providers' tokens: the prefixes, and what follows one.
_TOKENS = (
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ sk_live_ sk_test_ rk_live_ rk_test_ whsec_ glsa_ nfp_ sbp_", r"\w{16,}"),
    ("sk- xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp- AIza GOCSPX- pypi-Ag m0- m0sk_ dckr_pat_", r"[\w-]{20,}"),
    ("glpat- gldt- glrt- glptt- glcbt- ya29. 1//0 SG. hvs. hvb. hvr. dp.st. dp.pt. sq0", r"[\w.-]{19,}[\w-]"),
    (
        "ABSK ATATT3 sntrys_ sntryu_ ops_eyJ AGE-SECRET-KEY-1 tskey- PMAK- NRAK- sb_secret_ xkeysib- pul- lsv2_",
        r"[\w+/=-]{24,}",
    ),
    ("npm_ hf_ sk_ gsk_ r8_ ntn_ lin_api_ pplx- dop_v1_ doo_v1_ shpat_ shpss_ rubygems_ sqp_ squ_", r"[^\W_]{30,}"),
    ("key- dapi SK shpca_", r"[0-9a-f]{32}\b"),
    ("AKIA ASIA", r"[A-Z0-9]{16}\b(?:[ ,:/]{1,3}[\w+/]{40}(?![\w+/]))?"),  # with its secret, if that comes next
    ("eyJ", r"[\w-]{8,}(?:\.[\w-]*){1,3}\.[\w-]+"),
)
_TOKEN_CHARACTERS = bytes(120 if chr(byte).isalnum() or byte in b"_-+%~" else 32 for byte in range(256))
# A prefix starts a word, or follows an escape such as \n or %3D. It comes first so that re can skip to it.
# The last choice consumes a near miss, which would otherwise be read again from each prefix inside it.
_PREFIXED = r"({0}(?:(?<![A-Za-z0-9]{0})|(?<=\\[nrt]{0})|(?<=%[0-9A-F][0-9A-F]{0})){1})|{0}[\w-]{{256,}}"
# Each kind of token: a piece that it holds, and its pattern.
_SHAPES = (
    *((word, _PREFIXED.format(word.replace(".", r"\."), rest)) for words, rest in _TOKENS for word in words.split()),
    (":AA", r"(?<!\d)(\d{8,12}:AA[\w-]{30,})"),  # Telegram
    ("Q~", r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-])"),  # Azure client secret
    (".G", r"(?<![\w-])([MNO][\w-]{22,27}\.G[\w-]{5}\.[\w-]{27,})"),  # Discord
    (".atlasv1.", r"\b(\w{14}\.atlasv1\.[\w=-]{40,})"),  # Terraform
    ("ig", r"(?i)[?&;-]sig(?:nature)?=([\w%+/=~-]{26,})"),  # signed URLs
    ("hooks", r"hooks(?:\.slack\.com/(?:services|workflows|triggers)|/\d{17,20})/([\w/-]{20,})"),  # Slack, Discord
)
# Most other providers also put a short prefix before 32 or more random characters. The ids of records are shorter.
_ANY_PROVIDER = r"(?<![\w/+.-])(?!sha\d|[pc][ks]_)((?:[a-z][a-z\d]{1,7}[_-]){1,3}(?=[\da-z]*[A-Z])(?=[\dA-Z]*[a-z])"
_ANY_PROVIDER += r"(?=(?:[A-Za-z]{0,30}\d){2})[A-Za-z\d]{32}[\w-]*)"
# Words after a prefix make a name, such as sk-learn-estimator-v2, or a placeholder.
_WORDS = r"(?:[A-Z]?[a-z]+|(?!.*[^AEIOU]{4})[A-Z]+)(?:20\d\d)?|.*(?i:xxxxxx).*"

_BREAK = r"(?:[\s>]|\\{1,4}[rn])"  # a line break and its indent, as typed, quoted, or escaped inside a string
_INSIDE = r"(?:[^-]|-(?!----))"
# The body: all up to the END line, or else the headers and as many lines of base64 as there are.
_PRIVATE_KEY = (
    rf"[a-z0-9 ]{{0,30}}private key(?: block)?-----{_BREAK}{{0,80}}(?!{_BREAK})("
    rf"(?={_INSIDE}{{0,200}}?[a-z0-9+/]{{16}}){_INSIDE}*(?<!\\)[a-z0-9+/=](?=(?:[^\w-]|(?<=\\)[rn]){{0,80}}-----end )"
    rf"|(?:[a-z-]{{4,20}}: [^\r\n\\]{{1,80}}(?:\r?\n|\\r|\\n){{1,4}} *){{0,3}}"
    rf"[a-z0-9+/=]{{16,}}(?:{_BREAK}+[a-z0-9+/=]{{20,}})*(?:{_BREAK}+[a-z0-9+/=]+(?=\.\.\.|\Z))?)"
)
_GAP = r"(?: |\\\n){1,20}"
_OPERAND = rf"""{_GAP}(?:"[^"\n]{{0,200}}"|'[^'\n]{{0,200}}'|[^-\s|;&"'\\][^\s|;]{{0,200}})"""
# The rest of one command. A sentence that only names the program has more words in a row than this allows.
_OPTIONS = rf"(?:{_OPERAND})?(?:{_GAP}-[^\s|;]{{1,200}}(?:{_OPERAND}){{0,2}}){{0,12}}?{_GAP}"
_VALUE = r"""(?:\\?["'])?((?<=["'])[^"'\\\n]{1,200}|(?!-)[^\s"'`\\]{0,200}[^\s"'`\\.,;)])"""
_USER = r"""["']?[\w.@${}\\-]{0,100}"""
_URL_PASSWORD = r"""[^\s:/"'\[]{0,100}:(?!\d{1,5}[/?#,])([^\s/"'`]{1,2000}|[^\s:"'`]{1,200})@(?!sha\d)[\w\[${<]"""
# The flags that take a password, even a plain word, and how the names of their programs start.
_FLAGS = {
    "-p[ =]?": "sshpass|mongo| login|-keychain|useradd",
    "-h?p": "mysql|mariadb|7z|rar",
    "-P[ =]": "sqlcmd|isql|bcp|zip|mosquitto_|ipmitool|ssh-keygen|security import",
    "-a ": "redis-cli|valkey-cli",
    "-w ": "ldap|-password",
    "-k ": "openssl|-partition-list",
    "-N ": "ssh-keygen",
    "-[AXc] ": "snmp",
    "(?:-b|--body|--value)[ =]": "secret set|securestring",
    "--value (?=.{0,200}SecureString)": "put-parameter",
    rf"(?:-[a-z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_USER}[:%,]": "curl|smbclient|lftp",
}
# The places of a password: a piece that the text must hold, the words that start one, what follows, the least rating.
_PLACES = [
    ("-----", "-----begin ", _PRIVATE_KEY, NOTHING),
    ("@", "//", _URL_PASSWORD, WORD),
    ("@", "://", r"(?<!ssh://)(?=[a-z]*\d)(\w{20,200})(?::|:x-oauth-basic)?@", WORD),
    ("/", "sqlplus|expdp|impdp|rman target|:thin:", rf"(?:{_OPTIONS})?\w{{1,40}}/([^\s@]{{1,100}})", WORD),
    ("@tcp(", ":", r"([^\s:]{1,100})@tcp\(", WORD),
    ("p -a ", "http -a ", f"{_USER}:{_VALUE}", WORD),
    (" -u ", " -u ", r"""["']?(\w{20,200}):""", RANDOM),  # a key as the user's name
    (":5432:", ":5432:", rf"[\w*-]{{1,60}}:[\w*-]{{1,60}}:{_VALUE}", WORD),  # .pgpass
    ("p ", " -p | /p | /rp ", rf"(?<!mkdir -p )(?![a-z]+[_@-]){_VALUE}", ODD),  # of any other program
    *((" -", names, rf"[a-z-]{{0,8}}{_OPTIONS}(?-i:{flag}){_VALUE}", WORD) for flag, names in _FLAGS.items()),
]


def by_shape(text: str) -> Spans:
    """Finds providers' tokens. Each has a long run of token characters, so only long words are searched."""
    if b"x" * 20 not in text.encode("ascii", "replace").translate(_TOKEN_CHARACTERS):
        return
    suspects = " ".join([word for word in text.split() if len(word) >= 20])
    runs = suspects.replace("-", "_").split("_")[1:]
    others = [_ANY_PROVIDER] if any(len(run) >= 32 and run[:32].isalnum() and not run.islower() for run in runs) else []
    for pattern in [pattern for mark, pattern in _SHAPES if mark in suspects] + others:
        import re

        for found in re.finditer(pattern, text, re.ASCII):
            if not all(re.fullmatch(_WORDS, part) for part in re.findall(r"[A-Za-z\d]{8,}", found[1] or "")):
                yield found.span(1)


def in_places(text: str, lower: str) -> Spans:
    """Finds what stands where a key file, a URL or a command has its secret."""
    for piece, starts, rest, least in _PLACES:
        if piece in lower and any(map(lower.__contains__, starts.split("|"))):
            import re

            for found in re.finditer(f"(?:{starts})(?={rest})", text, re.IGNORECASE):
                from .values import rate

                if rate(found[1]) >= least:
                    yield found.span(1)
