"""Reads a note's YAML header in the forms that people and Obsidian write, and edits it a line at a time."""

import re

from .inert import defuse, restore

ESCAPES = dict(zip('0abtnvfre "/\\N_LP', '\0\a\b\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029'))
NULLS = ("", "~", "null", "Null", "NULL")
NOT_TEXT = ("null", "true", "false", "yes", "no", "on", "off", "y", "n")  # YAML 1.1 readers retype these
PLAIN = str.maketrans(dict.fromkeys(" _-./+@(),", "a"))


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(min(int(code[1:], 16), 0x10FFFF)) if len(code) > 1 else ESCAPES.get(code, "\\" + code)


def _split_comment(text: str) -> tuple[str, str]:
    """Returns a one-line value, and the comment after it with its leading space."""
    if "#" not in text:
        return text, ""
    quoted = re.match(r"""\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|\[.*\])""", text)
    comment = re.compile(r"(?<!\S)#").search(text, quoted.end() if quoted else 0)
    end = len(text[: comment.start()].rstrip()) if comment else len(text)
    return text[:end], text[end:]


def _scalar(text: str) -> str:
    text = text.strip()
    if text in NULLS:
        return ""
    if text[0] == '"' == text[-1]:
        text = text[1:-1]
        if "\\" in text:
            text = re.sub(r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)", _unescape, text)
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON writes emoji in pairs
    elif text[0] == "'" == text[-1]:
        text = text[1:-1].replace("''", "'")
    return restore(text)


def _is_item(line: str) -> bool:
    return line.lstrip()[:2].rstrip() == "-"


def _item(line: str) -> str:
    return _scalar(_split_comment(line.lstrip()[1:])[0])


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def quote(value: str) -> str:
    """Returns a scalar that every YAML reader takes as this text."""
    value = defuse(value, has_code=False)
    plain = value.translate(PLAIN).isalnum() and (value[0].isalpha() or value[0] == "/") and value[-1] != " "
    if plain and value.lower() not in NOT_TEXT and not (value[0] in "eE" and value[1:].lstrip("+-").isdigit()):
        return value
    if len(value) == 36 and value.count("-") == 4 and value[8] == "-" and not value.strip("0123456789abcdef-"):
        return value  # a UUID
    value = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(char if char.isprintable() else _escape(ord(char)) for char in value) + '"'


class Header:
    """Holds the lines between the fences, each with its line ending. `problem` says why they must not be edited."""

    def __init__(self, lines: list[str], newline: str = "\n") -> None:
        self.lines, self.newline = lines, newline
        self._scan()

    def _scan(self) -> None:
        """Finds each key's lines: its own, and the indented lines and list items after it."""
        self.entries: dict[str, list[int]] = {}
        self.problem = ""
        span = None
        for number, line in enumerate(self.lines):
            if line[0] in " \t#\r\n" or (line[0] == "-" and _is_item(line)) or line[0] == "]":
                if span and line[0] != "#" and line.strip():
                    span[1] = number + 1
                continue
            key, colon, _ = line.partition(":")
            if not colon or line[0] == "{":
                self.problem = f"line {number + 2} of its header is not `key: value`"
                continue
            key = key.strip("\"' \t").lower()
            span = [number, number + 1]
            if self.entries.setdefault(key, span) is not span:
                self.problem = f"its header has `{key[:40]}` twice"

    def values(self, key: str) -> list[str]:
        """Returns a list's items, or a scalar as a list of one. Empty values are left out."""
        if key not in self.entries:
            return []
        start, end = self.entries[key]
        text = _split_comment(self.lines[start].partition(":")[2])[0].strip()
        if end > start + 1:
            rest = [line.strip() for line in self.lines[start + 1 : end]]
            if text[:1] in ("|", ">"):
                return [restore(("\n" if text[0] == "|" else " ").join(rest).strip())]
            if not text and (items := [_item(line) for line in rest if _is_item(line)]):
                return [item for item in items if item]
            text = " ".join([text, *(_split_comment(line)[0] for line in rest)]).strip()
        if text[:1] == "[" and text[-1] == "]" and text[1] != "[":
            parts = re.findall(r"""\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,]+)""", text[1:-1]) if text != "[]" else []
            return [value for part in parts if (value := _scalar(part))]
        return [value] if (value := _scalar(text)) else []

    def get(self, key: str) -> str:
        return " ".join(self.values(key))

    def _replace(self, key: str, lines: list[str]) -> None:
        start, end = self.entries.get(key, (len(self.lines), len(self.lines)))
        self.lines[start:end] = lines
        self._scan()

    def _first_line(self, key: str, scalar: str) -> str:
        """Returns the key's line with a new value, and its spelling and comment as they were."""
        old = self.lines[self.entries[key][0]].rstrip("\r\n") if key in self.entries else key
        spelling, _, value = old.partition(":")
        return f"{spelling}:{' ' + scalar if scalar else ''}{_split_comment(value)[1]}{self.newline}"

    def set(self, key: str, scalar: str) -> None:
        """Sets a key to a value that is already quoted. An empty value removes the key, unless it has a comment."""
        line = self._first_line(key, scalar)
        self._replace(key, [line] if scalar or "#" in line or (key == "mem0_id" and key in self.entries) else [])

    def set_list(self, key: str, items: list[str]) -> None:
        start, end = self.entries.get(key, (0, 0))
        block = self.lines[start + 1 : end]
        indent = next((line[: line.index("-")] for line in block if _is_item(line)), None)
        if indent is None:
            block, indent = [], "  "
        kept = [line for line in block if not _is_item(line) or _item(line) in ("", *items)]
        present = {_item(line) for line in kept if _is_item(line)}
        added = [f"{indent}- {quote(item)}{self.newline}" for item in items if item not in present]
        self._replace(key, [self.lines[start] if block else self._first_line(key, ""), *kept, *added])
