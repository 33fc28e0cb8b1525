"""Changes a JSON file's value while keeping the text of every part that stays the same."""

import json
import re
from collections.abc import Iterator
from typing import Any

DECODER = json.JSONDecoder()
SPACE = re.compile(r"[ \t\r\n\ufeff]*")


def edited(text: str, value: dict[str, Any]) -> str:
    """Returns `text`, which is blank or a JSON object, with this value. New parts keep its indent and line endings."""
    start = _skip(text, 0)
    if start == len(text):
        return edited("{}\n", value)
    indent = re.search(r"\n([ \t]+)\S", text)
    editor = _Editor(text, indent[1] if indent else "  ")
    end = DECODER.raw_decode(text, start)[1]
    return text[:start] + editor.render(start, value, "\r\n" if "\r\n" in text else "\n") + text[end:]


def _skip(text: str, at: int) -> int:
    space = SPACE.match(text, at)
    return space.end() if space else at


class _Editor:
    def __init__(self, text: str, indent: str) -> None:
        self.text, self.indent = text, indent

    def _members(self, start: int) -> Iterator[tuple[Any, int, int, int]]:
        """Returns each member's key (in a list, its value), its start, the start of its value, and its end."""
        text, at = self.text, start
        while text[at] not in "]}":
            value_start = _skip(text, at + 1)
            name, end = DECODER.raw_decode(text, value_start)
            if text[start] == "{":
                value_start = _skip(text, _skip(text, end) + 1)
                end = DECODER.raw_decode(text, value_start)[1]
            yield name, at + 1, value_start, end
            at = _skip(text, end)

    def _fresh(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self.indent, ensure_ascii=False).replace("\n", margin)

    def render(self, start: int, new: Any, margin: str) -> str:
        """Returns the text for the value at `start`. `margin` is a line break and the indent of the value's line."""
        text = self.text
        old, end = DECODER.raw_decode(text, start)
        if json.dumps(old) == json.dumps(new):
            return text[start:end]
        if not (old and new and type(old) is type(new) and isinstance(old, (dict, list))):
            return self._fresh(new, margin)
        members, pieces, inner = list(self._members(start)), [], margin + self.indent
        closing = text[members[-1][3] : end]
        in_place = isinstance(new, list) and len(new) == len(members)
        for at, name in enumerate(new):
            value = new[name] if isinstance(new, dict) else name
            if kept := members[at] if in_place else next((each for each in members[::-1] if each[0] == name), None):
                pieces.append(text[kept[1] : kept[2]] + self.render(kept[2], value, inner))
            else:
                label = json.dumps(name, ensure_ascii=False) + ": " if isinstance(new, dict) else ""
                pieces.append(inner + label + self._fresh(value, inner))
        return text[start] + ",".join(pieces) + closing
