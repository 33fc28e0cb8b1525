"""Edits the things that set-up puts in a client's folder: entries in its config, a file of ours, and a link."""

import contextlib
import os
import re
from collections.abc import Callable
from typing import Any

from ...errors import MemkitError
from ...files import ASSETS, BOM, decode, parse_json, remove, write_atomically
from .json_edit import edited

MAX_CONFIG = 4 << 20
STRING = r'"(?:[^"\\\n]|\\.)*"'  # in JSON
OWN_MARK = "Written by memkit: mem setup replaces this file, and mem setup --remove deletes it."


class Part:
    """Adds one thing to a file, and removes it. It works on the file's text, where "" stands for no file.

    This base class adds nothing, so it serves as the `rules` of a client that has no allow rules.
    """

    what = ""
    optional = False  # the rest of the client's set-up goes ahead if this cannot be done
    pattern = ""  # finds what is ours in the text

    def __init__(self, path: str = "") -> None:
        self.path = path

    def is_in(self, text: str) -> bool:
        return bool(text and re.search(self.pattern, text))

    def added(self, text: str) -> str:
        return text

    def removed(self, text: str) -> str:
        return "" if self.is_in(text) else text

    def by_hand(self) -> str:
        """Returns what the user must add if we cannot."""
        return ""

    def made_safe(self, text: str) -> str:
        """Returns the text without the allow rules that earlier releases wrote and this one does not."""
        return text

    def missing_events(self) -> list[str]:
        """Returns the events that the hooks should pass on, but do not."""
        return []

    def relinked(self, text: str) -> str:
        """Returns the text with our part, if it has one, pointing to this copy of memkit."""
        return self.added(text) if self.is_in(text) else text

    def target(self) -> str:
        return os.path.realpath(self.path)  # a linked config stays linked

    def read(self) -> str:
        try:
            with open(self.path, "rb") as file:
                data = file.read(MAX_CONFIG + 1)
        except FileNotFoundError:
            return ""
        if len(data) > MAX_CONFIG:
            raise MemkitError(f"{self.path} is larger than the limit of {MAX_CONFIG:,} bytes")
        return ("\ufeff" if data.startswith(BOM) else "") + decode(data, self.path)

    def is_present(self) -> bool:
        try:
            return self.is_in(self.read())
        except (MemkitError, OSError):
            return False

    def check_writable(self) -> None:
        folder = os.path.dirname(self.target())
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        for path in (self.target(), folder):
            if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
                raise MemkitError(f"{path} is read-only")

    def write(self, text: str) -> None:
        target = self.target()
        if not text and not os.path.islink(self.path):
            remove(target)
            return
        mode = os.stat(target).st_mode & 0o7777 if os.path.exists(target) else 0o600
        write_atomically(target, (text or "{}\n").encode(), mode)
        os.chmod(target, mode)  # whatever the umask


class Config(Part):
    """Keeps our entries in a JSON file of the user's."""

    def add(self, config: dict[str, Any]) -> None:
        raise NotImplementedError

    def remove(self, config: dict[str, Any]) -> None:
        raise NotImplementedError

    def by_hand(self) -> str:
        return self.added("")

    def added(self, text: str) -> str:
        return self.changed(text, self.add)

    def removed(self, text: str) -> str:
        return self.changed(text, self.remove) if self.is_in(text) else text

    def changed(self, text: str, change: Callable[[dict[str, Any]], None]) -> str:
        """Returns the text after a change of its value. A file with comments can be read, but not changed."""
        config = self.parsed(text)
        change(config)
        if config == self.parsed(text):
            return text
        if without_comments(text) != text:
            raise MemkitError(f"{self.path} has comments")
        parse_json(text.lstrip("\ufeff").strip() or "{}", self.path)  # nor can one with a trailing comma
        return edited(text, config) if config else ""

    def parsed(self, text: str) -> dict[str, Any]:
        plain = re.sub(rf"({STRING})|,(?=\s*[]}}])", r"\1", without_comments(text))
        config = parse_json(plain.lstrip("\ufeff").strip() or "{}", self.path)
        if not isinstance(config, dict):
            raise MemkitError(f"{self.path} is not a JSON object")
        return config

    def inside(self, config: dict[str, Any], kind: type, *keys: str) -> Any:
        """Returns the list or object under these keys, and makes it if it is missing."""
        value: Any = config
        for depth, key in enumerate(keys, 1):
            expected = kind if depth == len(keys) else dict
            if value.get(key) is None:
                value[key] = expected()
            value = value[key]
            if not isinstance(value, expected):
                name = "a list" if expected is list else "an object"
                raise MemkitError(f"{'.'.join(keys[:depth])} in {self.path} is not {name}")
        return value

    def prune(self, config: dict[str, Any], *keys: str) -> None:
        """Drops what is left empty along these keys."""
        if keys:
            self.prune(config[keys[0]], *keys[1:])
            if not config[keys[0]]:
                del config[keys[0]]


class OwnFile(Part):
    """Keeps a file that is all ours, and says so in its first line. `comment` is what starts a comment there."""

    pattern = re.escape(OWN_MARK)

    def __init__(self, path: str, what: str, comment: str, text: str) -> None:
        super().__init__(path)
        self.what, self.text = what, f"{comment} {OWN_MARK}\n{text}"

    def made_safe(self, text: str) -> str:
        return self.relinked(text)

    def added(self, text: str) -> str:
        if text and not self.is_in(text):
            raise MemkitError(f"{self.path} is not memkit's")
        return self.text

    def by_hand(self) -> str:
        return self.text

    def write(self, text: str) -> None:
        if text:
            super().write(text)
        else:
            _remove_with_folder(self.path)


class SkillLink(Part):
    """Links the skill's folder, since some clients skip a linked SKILL.md. Its text is where the link points."""

    what = "skill"
    optional = True
    pattern = "/memkit/assets/memory/*$"
    skill = os.path.realpath(ASSETS + "/memory")

    def target(self) -> str:
        return os.path.dirname(self.path) + "/."

    def read(self) -> str:
        return os.readlink(self.path) if os.path.islink(self.path) else self.path if os.path.exists(self.path) else ""

    def added(self, text: str) -> str:
        if os.path.realpath(self.path) == self.skill:
            return text
        if text and not self.is_in(text):
            raise MemkitError(f"{self.path} is another skill")
        return self.skill

    def by_hand(self) -> str:
        return f"a link to {self.skill}"

    def write(self, text: str) -> None:
        _remove_with_folder(self.path)
        if text:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            os.symlink(text, self.path)


def without_comments(text: str) -> str:
    return re.sub(rf"({STRING})|//.*|/\*(?s:.*?)(?:\*/|\Z)", r"\1", text)


def _remove_with_folder(path: str) -> None:
    remove(path)
    with contextlib.suppress(OSError):  # it holds other files
        os.rmdir(os.path.dirname(path))
