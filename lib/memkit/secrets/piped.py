"""Finds what a command gives to a secret store, or to a program that reads a password, on standard input."""

import re

from .ratings import REDACTED
from .shapes import Spans

_READER = (
    r"secrets?[ :](?:[\w-]+ )?(?:set|create|put|add|import|bulk|update|edit)\b|create secret|secret-tool store"
    r"|secretsmanager |kubeseal|ssm put-parameter|\b(?:go)?pass (?:insert|add)"
    r"|(?:vault|bao) (?:kv p|write|login|operator unseal|encrypt)"
    r"|\benv[ :](?:add|set)\b|variable set|keyring set|systemd-creds|\bop (?:item|signin)|\bbw unlock|keepassxc-cli"
    r"|credential[\w -]{0,20} (?:approve|store)|sudo (?:-\S+ (?:\S+ )?){0,3}(?:-[a-z]{0,3}S|--stdin)|cryptsetup|kinit"
    r"|(?<![\w.-])(?<!etc/)(?<!tmp/)(?:ch|smb|ht|vnc|k|mk|sasl)?passwd2?(?![\w./-])|ssh-add|sshpass|\bsu -"
    r"|(?:pass|token|key|secret)[\w-]{0,12}[ =-](?:stdin|/dev/stdin|fd\b|fd:0|-(?!\S))|--with-(?:token|api-key)"
    r"|(?<=[a-z]{2}) login(?![\w./-])"
)
# A search or a message may name a reader without running it.
_STEP = (
    r"""(?!\s*(?:[ezf]?grep|rg|sed|awk|tee|cat|echo)\b)(?:(?:ssh [^|;&\n"']{0,80}|[^|;&\n"']{0,80}sh -c )["'])?"""
    rf"""(?:[^|;&\n"'\\]|\\\n|"[^"\n]{{0,80}}"|'[^'\n]{{0,80}}'){{0,200}}?(?:{_READER})"""
)
_PIPE = r"\|(?!\|)(?:\s|\\\n){0,40}"
_PIPED_ON = rf"(?:{_PIPE}(?:base64|tr|tee|head|jq|cat)\b[^|;&\n]{{0,80}}){{0,3}}{_PIPE}{_STEP}"
_WORD = r"""(?:\$\([^()\n]{0,200}\)|\$?'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\.|<[\w -]{1,40}>|[^\s|;&<>()"'`\\])+"""
_PRINTER = r"\b(?:echo|printf|yes)(?= )"
_PRINTED = rf"{_PRINTER}((?:(?: |\\\n)+{_WORD})+) *(?:2>\S+ *)?"
# What stands for a secret, or only lays it out: a variable, a placeholder, a format or a flag.
_NO_VALUE = (
    r"\$\([^()]*\)|\$\{[^{}]*\}|\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d)\b|<[\w -]+>|\{\{[^{}]*\}\}|%[sb]|\\[nr]|^-[neE]+$"
    rf"|(?i:your[_-][\w-]+|x{{4,}})|(?:\b\w+)?[:=]?{re.escape(REDACTED)}|\b\w+[:=](?=\$[{{(A-Z]|\$[a-z_]+\b)|\W"
)
_MOST_PRINTS = 4  # in one group, as for a password and its confirmation


def on_stdin(text: str) -> Spans:
    """Returns the spans of the text that reaches such a program, also by way of a variable that the command sets."""
    variables = set()
    for start, end in (*_piped(text), *_redirected(text)):
        given = text[start:end]
        variables.update(re.findall(r"\$\{?(\w+)", given))
        if text[start - 1] != "\n":
            yield from _literals(text, start, end)
        elif re.sub(_NO_VALUE, "", given):  # a heredoc's body goes whole
            yield start, end
    for found in re.finditer(rf"(?<![\w-])(\w+)=({_WORD})", text) if variables else ():
        if found[1] in variables:
            yield from _literals(text, *found.span(2))


def _piped(text: str) -> Spans:
    """Returns the arguments of each echo, printf or yes that prints into such a program."""
    done = 0
    for pipe in re.finditer(_PIPED_ON, text) if "|" in text else ():
        end = pipe.start()
        starts = [found.start() for found in re.compile(_PRINTER).finditer(text, done, end)]
        is_group, done = text[max(0, end - 9) : end].rstrip().endswith((")", "}")), pipe.end()
        printed = re.compile(_PRINTED + (r"(?:[;&)}\s]|sleep \d)*" if is_group else ""))
        for start in reversed(starts[-_MOST_PRINTS:]):
            if (found := printed.match(text, start, end)) and found.end() == end:
                yield found.span(1)
                end = start


def _redirected(text: str) -> Spans:
    """Returns what such a program reads from `<<< WORD`, `< <(echo WORD)` or a heredoc."""
    done = 0
    for given in re.finditer(rf"""<<< *({_WORD})|< <\({_PRINTED}|<<-? *["'\\]?([\w-]+)["']?(.{{0,200}})\n""", text):
        before = text[max(0, given.start() - 300) : given.start()].replace("\\\n", " ")
        after = given[4] or text[given.end() : given.end() + 300]
        if not (re.match(_STEP, re.split("[|;&\n]", before)[-1]) or re.match(_PIPED_ON, after.lstrip(" "))):
            continue
        if not given[3]:
            yield given.span(1 if given[1] else 2)
        elif given.end() > done:
            closing = re.compile(rf"\n[ \t]*{given[3]}(?![\w-])").search(text, given.end() - 1)
            done = closing.start() if closing else len(text)
            yield given.end(), done


def _literals(text: str, start: int, end: int) -> Spans:
    """Returns each word that holds a value, without its quotes or the `user:` that chpasswd reads."""
    for word in re.compile(_WORD).finditer(text, start, end):
        start, end = word.span()
        if word[0][0] in "\"'" and word[0][0] == word[0][-1]:
            start, end = start + 1, end - 1
        # Single quotes make a dollar sign part of the value, unless the name after it shows that a variable was meant.
        value = word[0].replace("$", "") if word[0][0] == "'" and not word[0].isupper() else word[0]
        if end - start > 3 and re.sub(_NO_VALUE, "", value):
            user = re.match(r"[a-z_]{1,20}:(?=.)", text[start:end]) if "chpasswd" in text[end : end + 30] else None
            yield start + (user.end() if user else 0), end
