"""Keeps stored text from acting as Markdown structure, HTML or plugin code in Obsidian.

Backslashes and code fences do not stop Templater or Dataview; only a real character inside the syntax does.
That character is the invisible word joiner. Joiners in the text itself are doubled, so `restore` is exact.
People copy code out of notes, so there it goes only into the little that still acts.
"""

import re

from .markdown import SECTIONS, headings

JOINER = "\u2060"
LANGUAGES = (
    "bash|sh|shell|zsh|fish|console|powershell|text|diff|python|py|js|javascript|ts|typescript|jsx|tsx|json|yaml|yml"
    "|toml|ini|xml|html|css|sql|go|rust|java|kotlin|swift|c|cpp|csharp|ruby|php|lua|nix|make|dockerfile|markdown|md"
)
OURS = "|".join(SECTIONS)

# Each pattern ends where a joiner goes, and is compiled only for text that holds its marker.
IN_PROSE = (
    ("<", r"<(?=[%A-Za-z/!?])"),  # Templater, HTML
    ("![", r"!(?=\[)"),  # embeds, remote images
    ("[[", r"\[(?=\[\s)"),  # a shell test is not a wikilink
    ("%%", r"%(?=%)"),  # comments, which hide text from a reviewer
    ("$$", r"\$(?=\$)"),  # a block of math, which could swallow a fence
    ("#", r"(?m)^ {0,3}#(?=#?(?:\s|$))|(?<![\w&/#])#(?=[^\s!#])"),  # our own heading levels, tags
    ("##", rf"(?im)^[ \t>*+\-\d.)]*#(?=#[ \t]+(?:{OURS})\b)"),  # our own headings in a quote or a list
    ("\n", rf"(?im)^[ \t>*+\-\d.)]*(?:{OURS})[ \t]*\n[ \t>]*(?=-+[ \t]*$)"),  # or underlined
    ("=", r"(?m)(?:`|^)(?:[^\S\n]|[>*+\-\d.)\ufeff])*(?=\$?=)"),  # Dataview's inline queries
    ("```", rf"(?m)```(?!`)[ \t]*(?![ \t]|$|(?:{LANGUAGES})$)"),  # fences that a plugin runs
    ("~~~", rf"(?m)~~~(?!~)[ \t]*(?![ \t]|$|(?:{LANGUAGES})$)"),
)


def defuse(text: str, *, has_code: bool = True) -> str:
    """Returns a text with joiners put in, to be written at the start of a paragraph.

    With `has_code=False` its code is treated as prose, and the result is safe to write anywhere.
    """
    text = text.replace(JOINER, JOINER * 2)
    places = {match.end() for marker, pattern in IN_PROSE if marker in text for match in re.finditer(pattern, text)}
    # A fence that is not known to be closed is made none. Left open, it would turn the next section's code into prose.
    fences = {match.start() for match in re.finditer("```+|~~~+", text)} if "```" in text or "~~~" in text else set()
    if has_code and (fences or (places and "`" in text)):
        return _without_headings(_joined(text, _around_code(text, places | fences, fences)))
    return _joined(text, places | fences)


def _around_code(text: str, places: set[int], fences: set[int]) -> set[int]:
    """Returns the places for joiners without those in code and its fences, except where code could still run."""
    from .code import code_in

    for start, end in code_in(text):
        opening = text.rfind("\n", 0, start - 1) + 1
        if "dataview" not in text[opening:start].lower() or text[start - 1] != "\n":  # that block is meant to run
            places.difference_update(range(start, end))
        if text[start - 1] == "\n":
            places -= {next(at for at in range(line, len(text)) if at in fences) for line in (opening, end)}
        else:
            places -= {end, opening + len(text[opening:start].rstrip("`"))}
        places.update(match.end() for match in re.compile("<(?=%)").finditer(text, start, end))
        if query := re.compile(r"[\s\ufeff]*(?:>[>\s\ufeff]*\s)?(?=\$?=)").match(text, start, end):
            places.add(query.end())
    return places


def _without_headings(text: str) -> str:
    """Puts a joiner into each line of code that `Note` would take for a heading."""
    lines = text.split("\n")
    for at, _ in headings(lines, own_end_code=False):
        lines[at] = f"#{JOINER}{lines[at][1:]}"
    return "\n".join(lines)


def _joined(text: str, places: set[int]) -> str:
    """Returns the text with a joiner at each of these places."""
    if JOINER in text:  # one on each side of a doubled joiner would read as a second pair
        ends = {match.end(): match.start() for match in re.finditer(JOINER + "+", text)}
        places = {ends.get(at, at) for at in places}
    cuts = [0, *sorted(places), len(text)]
    return JOINER.join(text[start:end] for start, end in zip(cuts, cuts[1:]))


def restore(text: str) -> str:
    if JOINER not in text:
        return text
    return JOINER.join(part.replace(JOINER, "") for part in text.split(JOINER * 2))
