"""Secrets that need no label: their shape gives them away, or their place in a URL or a command."""

from collections.abc import Iterator

Spans = Iterator[tuple[int, int]]

REDACTED = "[REDACTED]"
# How much a value looks like a secret: `$TOKEN`, `swordfish`, `db-prod-2`, `blue-door-42`, `S3cr3t!`, and what a
# machine makes.
NOTHING, WORD, NAME, CHOSEN, ODD, RANDOM, NEVER = range(7)
# "Password" in other languages.
TRANSLATIONS = (
    *("kennwort", "wachtwoord", "senha", "heslo", "salasana", "adgangskode"),
    *("contraseña", "hasło", "lösenord", "şifresi", "şifre", "jelszó", "mật khẩu", "парол", "κωδικός", "סיסמה"),
    *("المرور", "पासवर्ड", "密码", "密碼", "口令", "パスワード", "비밀번호", "비번", "암호"),
)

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
_ARGUMENT = r"[^-\s]\S{0,99} "
# From a prompt to what expect answers.
_SEND = r"""[^\n]{0,40}?["'{*:][\s;){]{1,20}(?:\w{1,20}\.)?send(?:line)?(?:\(| (?:-- )?)(?=["']|\S+\\[rn])"""
# On a network device, the key follows a word such as "key" and perhaps the number of its cipher.
_DEVICE = r"[^\n]{0,80}?(?:\b(?:key|md5|sha|aes|des|secret)|(?<=text)|(?<=key))(?: \d{1,3})? (?!md5|\d{1,3} )" + _VALUE
_LAST_TEXT = r"""\((?:[^()\n]{0,100}, ?)?b?["']([^\s"']{1,200})["'](?:\)|, ?[\d{])"""  # of a call
_CALLS = ["jwt.sign", "jwt.encode", ".hashsync", "bcrypt.hash", "wifi.begin", "_superuser"]
# The flags that take a password, and how the names of their programs start.
_FLAGS = {
    "-p": ["sshpass", "mongo", " login", "-keychain", "useradd"],
    "-P": ["sqlcmd", "isql", "bcp", "zip", "mosquitto_", "ipmitool", "ssh-keygen", "security import"],
    "-a": ["redis-cli", "valkey-cli"],
    "-w": ["ldap", "-password"],
    "-k": ["openssl", "-partition-list"],
    "-N": ["ssh-keygen"],
}
_FLAG = "[a-z]{0,8}" + _OPTIONS + "(?-i:%s)(?:[ =]|(?<=-p))" + _VALUE
# A place for a password: a piece that the text must hold, the words that start it, what follows, and the least rating.
_PLACES = (
    ("-----", ["-----begin "], _PRIVATE_KEY, NOTHING),
    # In an address.
    ("@", ["://"], _URL_PASSWORD, WORD),
    ("@", ["://"], r"(?<!ssh://)([\w-]{20,200})(?::|:x-oauth-basic)?@", RANDOM),
    ("@", ["expdp", "impdp", "rman"], rf"{_OPTIONS}\w{{1,40}}/([^\s@]{{1,100}})@", WORD),
    ("@tcp(", [":"], r"([^\s:]{1,100})@tcp\(", WORD),
    ("qlplus", ["sqlplus"], rf"{_OPTIONS}\w{{1,40}}/([^\s@]{{1,100}})", WORD),
    ("=", ["_pat=", "sessionid=", "sessid=", "session=", "appid="], r"(\w{20,200})(?![\w-])", RANDOM),
    # After a flag.
    *((flag.lower(), programs, _FLAG % flag, WORD) for flag, programs in _FLAGS.items()),
    *(("snmp", ["snmp"], _FLAG % flag, WORD) for flag in ("-A", "-X", "-c")),
    (" -", ["secret set", "securestring"], _FLAG % "-b|--body|--value", WORD),
    ("-p", ["mysql", "mariadb", "7z", "unrar"], rf"[a-z-]{{0,8}}{_OPTIONS}(?-i:-p){_VALUE}", WORD),
    ("-p", [" -u"], rf"[\w-]{{0,40}}{_OPTIONS}-p {_VALUE}", CHOSEN),
    ("/p", [" /p:", " /p "], _VALUE, CHOSEN),
    ("-u", ["smbclient", "rpcclient", "lftp"], rf"{_OPTIONS}-u {_USER}[%,]{_VALUE}", WORD),
    ("-u", [" -u "], r"([\w-]{20,200}):\s", RANDOM),
    (" -", ["curl"], rf"{_OPTIONS}(?:-[a-z]{{0,4}}u ?|--(?:proxy-)?user[ =]){_USER}:{_VALUE}", WORD),
    (" -", [" -u ", " --user ", " -a ", " --auth "], rf"{_USER}:{_VALUE}", ODD),
    ("=", ["--from-literal"], rf"[ =][\w.-]{{1,60}}={_VALUE}", ODD),
    ("=", ["secrets set", "kv put"], rf"{_OPTIONS}\w{{1,60}}={_VALUE}", CHOSEN),
    # As an argument.
    ("user", ["add_user ", "net user ", "/user:"], _ARGUMENT + _VALUE, CHOSEN),
    ("_pass", ["change_password ", "wpa_passphrase "], _ARGUMENT + _VALUE, CHOSEN),
    ("s set ", ["secrets set "], _ARGUMENT + _VALUE, CHOSEN),
    ("s set ", ["mc alias set "], _ARGUMENT * 3 + _VALUE, WORD),
    (" -", ["htpasswd", "_passwd"], rf" -\w{{0,4}}b\w{{0,4}}(?:{_OPERAND}){{1,2}} {_VALUE}", NAME),
    ("-sec", ["to-securestring "], _VALUE, WORD),
    ("xpect", ["ssword", "assphrase"], _SEND + _VALUE, WORD),
    ("\\r", ["send "], r"""(?:-- )?"([^\s"\\]{1,200})\\r""", CHOSEN),
    # In the configuration of a network device.
    ("unity ", ["server community ", "snmp community ", "ocommunity ", "rwcommunity "], _VALUE, CHOSEN),
    ("key", ["key-string "], _VALUE, CHOSEN),
    ("key", ["tacacs", "radius", "isakmp ", "ospf ", "ntp auth", "ascii-text", "option key"], _DEVICE, CHOSEN),
    ("user", ["snmp-server ", "createuser ", "privilege "], _DEVICE, CHOSEN),
    # In code, and after a user's name.
    *((quote, _CALLS, _LAST_TEXT, CHOSEN) for quote in ('")', "')", '", ', "', ")),
    ("', ", ["'root', ", "'admin', "], rf"(?='){_VALUE}", ODD),
    ('", ', ['"root", ', '"admin", '], rf'(?="){_VALUE}', ODD),
    ("identified ", ["create user ", "alter user ", "grant "], rf"[^\n;]{{1,100}}? identified {_BY}", WORD),
    ("identified ", ["identified "], _BY, ODD),
    ("/ ", ["admin / ", "root / ", ".com / "], _VALUE, CHOSEN),
    *((user, [user], _VALUE, ODD) for user in (" admin:", " admin/", " root:")),
    (":5432:", [":5432:"], rf"[\w*-]{{1,60}}:[\w*-]{{1,60}}:{_VALUE}", WORD),  # .pgpass
)
# One character is found much faster than a word, so each piece is filed under its first punctuation mark, if any.
_FILED: dict[str, dict[str, list[tuple[list[str], str, int]]]] = {}
for _place in _PLACES:
    _mark = _place[0].lstrip("abcdefghijklmnopqrstuvwxyz ")[:1]
    _FILED.setdefault(_mark, {}).setdefault(_place[0], []).append(_place[1:])


def by_shape(text: str) -> Spans:
    """Finds providers' tokens. Each has a long run of token characters, so only long words are searched."""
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
    """Gives where a secret may stand in a key file, a URL or a command, and the least rating that makes it one."""
    for mark in filter(lower.__contains__, _FILED):
        for piece in filter(lower.__contains__, _FILED[mark]):
            for starts, rest, least in _FILED[mark][piece]:
                if any(map(lower.__contains__, starts)):
                    import re

                    for found in re.finditer(f"(?:{'|'.join(starts)})(?={rest})", text, re.IGNORECASE):
                        yield (*found.span(1), least)
