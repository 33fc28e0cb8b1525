"""Secrets that need no label: their shape gives them away, or their place in a URL or a command."""

from collections.abc import Iterator

Spans = Iterator[tuple[int, int]]

REDACTED = "[REDACTED]"
# How much a value looks like a secret: `$TOKEN`, `swordfish`, `blue-door-42`, `S3cr3t!`, and what a machine makes.
NOTHING, WORD, NAME, ODD, RANDOM, NEVER = range(6)

# Providers' tokens: the prefixes, and what follows one.
_TOKENS = (
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ sk_ rk_live_ rk_test_ whsec_ lin_api_ ntn_ glsa_ nfp_", r"\w{16,}"),
    ("sk- xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp- AIza GOCSPX- pypi-Ag m0- m0sk_ dckr_pat_", r"[\w-]{20,}"),
    ("glpat- gldt- glrt- glptt- glcbt- ya29. 1//0 SG. hvs. hvb. hvr. dp.st. dp.pt.", r"[\w.-]{19,}[\w-]"),
    ("ABSK ATATT3 sntrys_ sntryu_ ops_eyJ AGE-SECRET-KEY-1 tskey- PMAK- sb_secret_", r"[\w+/=-]{24,}"),
    ("dop_v1_ doo_v1_ dapi sbp_ shpat_ shpss_ shpca_ rubygems_ SK", r"[0-9a-f]{32,}"),
    ("key-", r"[0-9a-f]{32}\b"),
    ("npm_ hf_ gsk_ r8_ xai- pplx-", r"[A-Za-z0-9]{30,}"),
    ("AKIA ASIA", r"[A-Z0-9]{16}\b"),
    ("eyJ", r"[\w-]{8,}(?:\.[\w-]*){1,3}\.[\w-]+"),
)
_TOKEN_CHARACTERS = bytes(120 if chr(byte).isalnum() or byte in b"_-+%~" else 32 for byte in range(256))
_PREFIXES = [(prefix, rest) for prefixes, rest in _TOKENS for prefix in prefixes.split()]
# Tokens whose mark is in the middle: the mark, and a pattern for the whole.
_MARKED_TOKENS = (
    (":AA", r"(?<!\d)(\d{8,12}:AA[\w-]{30,})"),  # Telegram
    ("Q~", r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-])"),  # Azure client secret
    (".G", r"(?<![\w-])([MNO][\w-]{22,27}\.G[\w-]{5}\.[\w-]{27,})"),  # Discord
    (".atlasv1.", r"\b(\w{14}\.atlasv1\.[\w=-]{40,})"),  # Terraform
    ("sig=", r"[?&;]sig=([\w%+/=]{40,})"),  # Azure shared access signature
    ("Signature=", r"[?&-]Signature=([\w%+/=~-]{26,})"),  # presigned URLs
    ("hooks", r"hooks(?:\.slack\.com/(?:services|workflows|triggers)|/\d{17,20})/([\w/-]{20,})"),  # Slack, Discord
)
# Words after a prefix make a name, such as sk-learn-estimator-v2, or a placeholder.
_WORDS = r"(?:[A-Z]?[a-z]+|(?!.*[^AEIOU]{4})[A-Z]+)(?:20\d\d)?|.*(?i:xxxxxx).*"

# A line break and its indent, as typed, quoted, or escaped inside a string.
_BREAK = r"(?:[\s>]|\\{1,4}[rn])"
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
_BY = rf"(?:with \w{{1,40}} )?by {_VALUE}"
_STDIN = r"(?:sudo -\w{0,3}S|[^|\n]{0,100}(?:passw[\w -]{0,9}stdin|chpasswd|with-token|passphrase-fd))"
# A place for a password: a sign that the text must hold, the words that start it, what follows, and the least rating.
_PLACES = (
    ("-----", ["-----begin "], _PRIVATE_KEY, NOTHING),
    ("@", ["://"], _URL_PASSWORD, WORD),
    ("@", ["://"], r"(?<!ssh://)([\w-]{20,200})(?::|:x-oauth-basic)?@", RANDOM),
    ("@tcp(", [":"], r"([^\s:]{1,100})@tcp\(", WORD),
    ("@", ["sqlplus", "expdp", "impdp", "rman"], rf"{_OPTIONS}\w{{1,40}}/([^\s@]{{1,100}})@", WORD),
    ("-p", ["mysql", "mariadb", "7z", "unrar"], rf"[a-z-]{{0,8}}{_OPTIONS}(?-i:-p){_VALUE}", WORD),
    ("-p", ["sshpass", "mongo", " login"], rf"[a-z]{{0,7}}{_OPTIONS}(?-i:-p) ?{_VALUE}", WORD),
    ("-p", ["sqlcmd", "bcp", "zip", "mosquitto_"], rf"[a-z]{{0,3}}{_OPTIONS}(?-i:-P) ?{_VALUE}", WORD),
    ("-p", [" -u"], rf"[\w-]{{0,40}}{_OPTIONS}-p {_VALUE}", ODD),
    ("-a", ["redis-cli", "valkey-cli"], rf"{_OPTIONS}-a {_VALUE}", WORD),
    ("-w", ["ldap", "-password"], rf"[a-z]{{0,7}}{_OPTIONS}(?-i:-w) {_VALUE}", WORD),
    (" -", ["curl"], rf"{_OPTIONS}(?:-[a-z]{{0,4}}u ?|--(?:proxy-)?user[ =]){_USER}:{_VALUE}", WORD),
    (" -", [" -u ", " --user ", " -a ", " --auth "], rf"{_USER}[:%]{_VALUE}", ODD),
    (" -", ["htpasswd"], rf" -\w{{0,4}}b\w{{0,4}}(?:{_OPERAND}){{1,2}} {_VALUE}", NAME),
    ("|", ["echo ", "printf "], rf"""(?:-n |'%s' )?(?:["']?\w{{1,40}}:)?{_VALUE}["']? ?\| ?{_STDIN}""", WORD),
    ("identified ", ["create user ", "alter user ", "grant "], rf"[^\n;]{{1,100}}? identified {_BY}", WORD),
    ("identified ", ["identified "], _BY, ODD),
    ("/ ", ["admin / ", "root / "], _VALUE, ODD),
    (":5432:", [":5432:"], rf"[\w*-]{{1,60}}:[\w*-]{{1,60}}:{_VALUE}", WORD),  # .pgpass
)
_SIGNS = {place[0] for place in _PLACES}


def by_shape(text: str) -> Spans:
    """Providers' tokens. Each holds a long run of token characters, so only long words are searched for a prefix."""
    if b"x" * 20 not in text.encode("ascii", "replace").translate(_TOKEN_CHARACTERS):
        return
    suspects = " ".join([word for word in text.split() if len(word) >= 20])
    patterns = [pattern for mark, pattern in _MARKED_TOKENS if mark in suspects]
    for prefix, rest in [each for each in _PREFIXES if each[0] in suspects]:
        # It starts a word, or follows an escape such as \n or %3D. It comes first so that re can skip to it.
        word = prefix.replace(".", r"\.")
        starts = rf"(?<![A-Za-z0-9]{word})|(?<=\\[nrt]{word})|(?<=%[0-9A-F]{{2}}{word})"
        # The last choice consumes a near miss, which would otherwise be read again from each prefix inside it.
        patterns.append(rf"({word}(?:{starts}){rest})|{word}[\w-]{{256,}}")
    for pattern in patterns:
        import re

        for found in re.finditer(pattern, text, re.ASCII):
            if not all(re.fullmatch(_WORDS, part) for part in re.findall(r"[A-Za-z\d]{8,}", found[1] or "")):
                yield found.span(1)


def in_places(text: str, lower: str) -> Iterator[tuple[int, int, int]]:
    """Where a secret may stand in a key file, a URL or a command, and the least rating that makes it one."""
    signs = [sign for sign in _SIGNS if sign[0] in lower and sign in lower]  # one character is found much faster
    for sign, starts, rest, least in _PLACES if signs else ():
        if sign in signs and any(start in lower for start in starts):
            import re

            for found in re.finditer(f"(?:{'|'.join(starts)})(?={rest})", text, re.IGNORECASE):
                yield (*found.span(1), least)
