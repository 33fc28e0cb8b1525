"""The lines of a turn that its writer says, rather than quotes or pastes."""

import re

from .languages import REQUEST

# Lines that nobody typed as speech: quotes, tables, code, prompts, logs and stack traces.
NOT_SPEECH = (
    r"^(?:\s{4}|\t|\s*(?:[>|$#+@{}<\[]|//|/\*|--|\d\d[:/-]\d\d|\d{4}-\d\d|at \S+ ?\(|File \"|npm (?:ERR|WARN)"
    r"|(?:ERROR|WARN\w*|INFO|DEBUG|FAIL\w*|error|warning|hint|help|fatal|remote|\w+(?:Error|Exception))\b[:\s\[]"
    r"|\S+:\d+))|[;{}]\s*$"
)
PASTE = (
    r"(?i)\b(?:review\w*|feedback|comments?|log|output|error|says?|said|wrote|email|message|docs?"
    r"|issue|ticket|text|prompt|rules|this|translate|proofread|rephrase|sentence|input|example|placeholder"
    r"|something like)\b"
)


def own_lines(content: str) -> list[str]:
    """Gives the lines that are speech, up to the first that introduces a paste."""
    lines: list[str] = []
    for line in re.sub(r"(?s)```.*?(?:```|\Z)|<(\w[\w-]*)[^<>\n]*>\n.*?</\1>", "\n", content).splitlines():
        intro, colon, _ = line.partition(": ")
        if (colon or line.rstrip().endswith(":")) and re.search(PASTE, intro) and not re.search(REQUEST, intro, re.I):
            return lines  # the rest is someone else's
        if line.strip() and not re.search(NOT_SPEECH, line):
            lines.append(line)
    return lines
