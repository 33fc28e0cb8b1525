"""Finds the lines of a turn that are its writer's own words, rather than quoted or pasted."""

import re

from .requests import REQUEST

BLOCK = r"(?s):?\s*```.*?(?:```|\Z)|<(\w[\w-]*)[^<>\n]*>\n.*?</\1>"
# Lines that nobody typed as speech: quotes, tables, code, prompts, logs and stack traces.
NOT_SPEECH = (
    r"^(?:\s{4}|\t|\s*(?:[>|${}<]|\[(?!Image #)|\+(?!1\b)|@(?:@|[\w.]+(?:\(|$))|#\D|//|/\*|-- |\d\d[:/-]\d\d|\d{4}-\d\d"
    r"|at \S+ ?\(|File \"|npm (?:ERR|WARN)|(?:ERROR|WARN\w*|INFO|DEBUG|FAIL\w*|\w+(?:Error|Exception))\b[:\s\[]"
    r"|(?:error|warning|hint|help|fatal|remote)(?: [A-Z]+\d+)?[:\[]|\S+:\d+))|[{}]\s*$|[)\]\w]\);\s*$"
)
PASTED = (
    r"review\w*|feedback|comments?|logs?|output|errors?|says?|said|wrote|email|message|docs?|issue|ticket|text|prompt"
    r"|translate|proofread|rephrase|sentence|input|example|placeholder|something like|readme|notes|page"
)
# What shows that the words after a colon are the writer's own.
OWN = (
    r"\b(?:(?:I|we) (?:\w+ )?(?:say|said|wrote)|(?:my|a few|some) (?:\w+ )?(?:comments|feedback|notes)|for every)\b"
    r"(?!.*\b(?:from|by|says|said|wrote)\b)"
)
OUTPUT = r"(?i)\b(?:logs?|output|errors?)\b"
# What introduces someone else's words. The rules use the wide ANY_INTRO; a model can judge, so it gets SURE_INTRO.
SURE_INTRO = rf"(?i)(?!.*{OWN})(?P<intro>.*\b(?:(?:{PASTED})\b.{{0,40}}(?=:\s*$)|(?:says|said|wrote)(?=: )))"
ANY_INTRO = rf"(?i)(?P<intro>(?:(?!: ).)*\b(?:{PASTED}|rules|this)\b(?:(?!: ).)*(?=: )|.*(?=:\s*$))"
MAX_INTRO = 500  # characters of a line that are searched for one


def own_lines(content: str, intro: str = ANY_INTRO) -> list[str]:
    """Returns the lines that are speech, up to the first that introduces a paste.

    With SURE_INTRO, the last paragraph after a program's output is speech too.
    """
    lines: list[str] = []
    rest = iter(re.sub(BLOCK, "\n", content).splitlines())
    for line in rest:
        if (found := re.match(intro, line[:MAX_INTRO])) and not re.search(REQUEST, found["intro"], re.I):
            if intro != SURE_INTRO:
                return lines
            output, _, closing = "\n".join(rest).strip().rpartition("\n\n")
            is_closing = output and re.search(OUTPUT, found["intro"])
            return [*lines, found["intro"], *(own_lines(closing) if is_closing else ())]
        if line.strip() and not re.search(NOT_SPEECH, line):
            lines.append(line)
    return lines
