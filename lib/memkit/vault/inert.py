"""Keeps stored text from acting as Markdown structure, HTML or plugin code in Obsidian.

Backslashes and code fences do not stop Templater or Dataview; only a real character inside the trigger does.
That character is the invisible word joiner. Joiners in the text itself are doubled, so `restore` is exact.
"""

import re

JOINER = "\u2060"
LANGUAGES = (
    "bash|sh|shell|zsh|console|text|diff|python|py|js|ts|jsx|tsx|json|yaml|toml|ini|sql|go|rust|java|c|cpp|css|nix"
)

# Each pattern ends where a joiner goes, and is compiled only for text that holds its trigger.
HAZARDS = (
    ("<", r"<(?=[%A-Za-z/!?])"),  # Templater, HTML
    ("![", r"!(?=\[)"),  # embeds, remote images
    ("[[", r"\[(?=\[\s)"),  # a shell test is not a wikilink
    ("%%", r"%(?=%)"),  # comments, which hide text from a reviewer
    ("#", r"(?m)^ {0,3}#(?=#?(?:\s|$))|(?<![\w&/#])#(?=[^\s!#])"),  # our own heading levels, tags
    ("=", r"(?m)(?:`|^)(?:[^\S\n]|[>*+\-\d.)\ufeff])*(?=\$?=)"),  # Dataview's inline queries
    ("```", rf"(?m)```(?!`)[ \t]*(?![ \t]|$|(?:{LANGUAGES})$)"),  # fences that a plugin runs
    ("~~~", rf"(?m)~~~(?!~)[ \t]*(?![ \t]|$|(?:{LANGUAGES})$)"),
)


def defuse(text: str) -> str:
    text = text.replace(JOINER, JOINER * 2)
    places = {match.end() for trigger, pattern in HAZARDS if trigger in text for match in re.finditer(pattern, text)}
    if not places:
        return text
    cuts = [0, *sorted(places), len(text)]
    return JOINER.join(text[start:end] for start, end in zip(cuts, cuts[1:]))


def restore(text: str) -> str:
    if JOINER not in text:
        return text
    return JOINER.join(part.replace(JOINER, "") for part in text.split(JOINER * 2))
