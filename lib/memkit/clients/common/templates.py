"""Finds what the human typed in a custom command, which most clients store as its expanded template, with no flag."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cache

from ...files import read_or_empty
from .reader import files
from .speech import said

MIN_WORDING = 20  # characters; a human may well type the words of a shorter template


class Template:
    """Holds a command's wording. `slots` is a pattern for what the client fills in.

    Its group `argument` matches where a human's words go, and a group `default` what goes there if they gave none.
    """

    def __init__(self, text: str, slots: str) -> None:
        text = said(text.replace("\r\n", "\n"))
        self.wording: list[str] = []  # the fixed text before each gap
        self.is_typed: list[bool] = []  # for each gap, whether a human's words fill it
        found, at = list(re.finditer(slots, text)), 0
        self.defaults = {slot.groupdict().get("default") for slot in found}
        for slot in found:
            self._add_gap(text[at : slot.start()], bool(slot["argument"]))
            at = slot.end()
        if not any(slot["argument"] for slot in found):  # the arguments are then added at the end
            self._add_gap(text[at:], True)
            at = len(text)
        self.ending = text[at:].strip()
        self.size = len("".join(self.wording) + self.ending)

    def _add_gap(self, before: str, is_typed: bool) -> None:
        if before.strip() or not self.wording:
            self.wording.append(before.strip())
            self.is_typed.append(is_typed)
        else:  # nothing shows where a command's output ends and an argument begins
            self.is_typed[-1] &= is_typed

    def arguments(self, text: str) -> str | None:
        """Returns what the human typed, or None if the text is not an expansion of this template."""
        if self.size < MIN_WORDING or not (text.startswith(self.wording[0]) and text.endswith(self.ending)):
            return None
        rest, gaps = text[len(self.wording[0]) : len(text) - len(self.ending)], []
        for wording in self.wording[1:]:
            gap, found, rest = rest.partition(wording)
            if not found:
                return None
            gaps.append(gap)
        typed = (gap.strip() for gap, is_typed in zip([*gaps, rest], self.is_typed) if is_typed)
        return " ".join(dict.fromkeys(gap for gap in typed if gap and gap not in self.defaults))


def without_template(text: str, templates: Iterable[Template]) -> str:
    """Returns the arguments if the text is a command's expansion; otherwise the text."""
    lines = text.replace("\r\n", "\n")
    for template in sorted(templates, key=lambda template: -template.size):
        if (arguments := template.arguments(lines)) is not None:
            return arguments
    return text


def markdown_templates(paths: Iterable[str], slots: str) -> list[Template]:
    texts = map(read_or_empty, filter(os.path.isfile, paths))
    return [Template(re.sub(r"(?s)\A---\s*?\n(?:.*?\n)??---\s", "", text), slots) for text in texts]


@cache
def templates_in(slots: str, *folders: str) -> list[Template]:
    usable = (folder for folder in folders if os.path.isabs(folder) and folder.isprintable())
    return markdown_templates((path for folder in usable for path in files(folder, (".md",))), slots)
