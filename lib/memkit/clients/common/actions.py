"""Reduces a tool call to its file or command, and why it failed. A file's content and other output are never kept."""

import re

from ...memory import shorten
from ...secrets import clean
from ...shell import without_heredocs
from ...state.turns import REJECTED, Action
from .speech import said

MAX_COMMAND, MAX_LINES, MAX_LINE = 400, 4, 200  # characters, lines of an error, and characters of each
NO_REASON = "it ended with an error status"  # our own words, for a failure that printed none
SEARCHED = 20_000  # characters at each end of an output
WRITTEN = r"""(?s)\b(echo|printf)\s+(?:'[^']*'|"(?:[^"\\]|\\.)*"|[^'"|;&>\n])+(?=>(?!&)|\|\s*(?:sudo )?tee\b)"""
OUR_TEXT = r"(?s)\b(mem[- ]store|mem (?:edit|merge))\b.*"  # a memory has its own place, from which it can be purged
# A line that only a failure prints, and one that tells of a failure once the status shows that there was one.
SURE = (
    r"[ \t\u2009]*(?:(?:[\w./-]+: ){0,2}(?:fatal|panic|[Ee]rror|ERROR|ERRO)(?:\[\w+\])?[:!]"
    r"|(?:ERROR|ERRO|FAILED|FAIL:|npm ERR!|npm error) "
    r"|--- FAIL|E {3}\w|[\w.]*(?:Error|Exception): |\S+[:(]\d+[:,]\d+\)?: \S|\S+:\d+: error|CONFLICT |make.*: \*\*\* "
    r"|[\w.():/ -]{1,60}: (?:command not found|no matches found|[Nn]o such file|[Pp]ermission denied"
    r"|cannot access|No module named)|error Command |\S*sh: \d+: \S+: not found"
    r"|(?:[\w-]+: )?(?:unknown|unrecognized|illegal|invalid) (?:flag|option|command)|ERR_PNPM"
    r"|failed to |go: (?!downloading|added|finding|upgraded)|gh: )"
)
# A line that blames how a tool was called or set up, rather than the code.
OF_THE_TOOLS = (
    r"(?i)\b(?:unknown|unrecognized|unexpected|invalid|illegal|unsupported) (?:flag|option|argument|\w*command|version)"
    r"|(?:command|script|task|target|executable|sh: \d)\S* (?:\S+ )?not found|missing script|no rule to make"
    r"|cannot find (?:module|package)|no module named|ERR_PNPM|permission denied|connection refused|already in use"
    r"|no such file|not configured|ImproperlyConfigured"
)
# How a run of tests sums itself up. One that is green has not failed, whatever errors its tests log on the way.
GREEN = r"(?im)\b0 fail|\b\d+ pass|\btests? passed|^(?:ok|pass)\b"
RED = r"(?im)\b[1-9]\d* (?:fail|error)|^\W*FAIL\b|exited with code [1-9]|task failed"
QUOTED = r"'[^']*'" r'|"(?:[^"\\]|\\.)*"'
MAKES_COMMITS = r"\bgit\b.* (?:commit|cherry-pick|revert)\b"
NEW_COMMIT = r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] "
STATUS_LINE = r"Exit(?:ed with)? [Cc]ode"
LIKELY = (
    r"(?i)\b(?:errors?|fail\w*|fatal|cannot|can't|could not|couldn't|unable|denied|not found|no such|unknown|invalid"
    r"|refused|timed out|undefined|expected|missing|conflict)\b"
)
# A line of source that a compiler or a traceback quotes may well hold one of those words, as may a test that passed.
QUOTED_CODE = r"^\s*[✔✓]|[{;]\r?$|^[\s>]*(?:\d+ *)?\|\s|^[\s>]+(?:raise|throw|return|assert|if|except|def|func)\b"
# What these print is a file or a diff, whatever it looks like.
VIEWER = (
    r"\s*(?:sudo )?(?:cat|bat|less|head|tail|sed|awk|jq|nl|[ezf]?grep|rg|diff|curl"
    r"|git (?:-\S+ (?:\S+ )?)?(?:diff|show|log|blame|grep|cat-file)|gh (?:api|\w+ (?:view|diff)))\b"
)
OWN_COMPLAINT = r"(?:cat|head|tail|sed|awk|jq|grep|rg|diff|curl|gh|fatal|zsh|bash|sh|\(eval\)):|failed to |unknown flag"


def short_command(command: str) -> str:
    """Returns a command without secrets or the text that it writes."""
    command = without_heredocs(clean(said(command))[:SEARCHED])  # a cut could part a secret from what reads it
    command = re.sub(WRITTEN, r"\1 … ", command[: 10 * MAX_COMMAND])
    command = re.sub(OUR_TEXT, r"\1 …", command)
    return shorten(command, MAX_COMMAND)


def short_error(text: str, most: int = MAX_LINES) -> str:
    lines = dict.fromkeys(shorten(line, MAX_LINE) for line in clean(said(text[:SEARCHED])).split("\n"))
    return "\n".join(list(filter(None, lines))[:most])


def _hides_failure(command: str, output: str) -> bool:
    """Says whether a pipe or a semicolon hid the status of a step whose output tells of a failure."""
    # re finds a line break far faster than it finds ^.
    if not (("|" in command or ";" in command) and re.search("\n" + SURE, "\n" + output)):
        return False
    is_green = re.search(GREEN, output) and not re.search(RED, output)
    return bool(re.search("[|;]", re.sub(QUOTED, "", without_heredocs(command[:SEARCHED])))) and not is_green


def failure(command: str, output: str, failed: bool) -> str:
    """Returns the lines that say why a command failed, also where a pipe hid its status, or "" if it did not."""
    output = output if len(output) <= 2 * SEARCHED else f"{output[:SEARCHED]}\n{output[-SEARCHED:]}"
    if not (failed or _hides_failure(command, output)):
        return ""
    lines = [line for line in said(output).split("\n") if line.strip() and not re.match(STATUS_LINE, line)]
    steps = [step for step in re.split(r"&&|\|\||[;\n]", command) if not re.match(r"\s*(?:cd |echo |$)", step)]
    shown = [bool(re.match(VIEWER, step)) for step in steps]
    if any(shown) and (all(shown) or not failed):
        is_one_remark = failed and len(lines) == 1 and re.match(r"\s*(?:gh|git|curl) ", steps[0]) and len(steps) == 1
        telling = [line for line in lines if is_one_remark or re.match(OWN_COMPLAINT, line)]
    else:
        sure = [line for line in lines if re.match(SURE, line)]
        telling = sorted(sure[:100], key=lambda line: not re.search(OF_THE_TOOLS, line[:1000]))[:MAX_LINES]
        if failed and not any(shown):
            is_short = len(lines) <= MAX_LINES  # and so all about the failure, but for the code that it quotes
            likely = [line for line in lines if (is_short and not line[0].isspace()) or re.search(LIKELY, line[:1000])]
            others = [line for line in likely if line not in telling and not re.search(QUOTED_CODE, line[-1000:])]
            others = others[: MAX_LINES - len(telling)]
            telling = [line for line in lines if line in telling or line in others]
    return short_error("\n".join(telling)) or (NO_REASON if failed else "")


def kept_of(tool: str, path: str, command: str, output: str, failed: bool) -> Action:
    """Returns a call as an action, which is empty if it touched no file, ran nothing and did not fail.

    `printed` has the new commits that its output names, for capture to look up.
    """
    error, makes_commits = "", "git" in command and re.search(MAKES_COMMITS, command[:SEARCHED])
    if output == REJECTED:
        error, command = REJECTED, short_command(command)
    elif command:
        error, command = failure(command, output, failed), short_command(command)
    elif failed:  # after its first line, a failed edit goes on to quote the file
        error = short_error(output[:2000], 1) or "it failed"
    printed = " ".join(re.findall(NEW_COMMIT, output[-SEARCHED:])) if makes_commits else ""
    given = {"path": path, "command": command, "error": error, "printed": printed}
    fields = {name: value for name, value in given.items() if value}
    return {"tool": tool, **fields} if fields and tool else {}
