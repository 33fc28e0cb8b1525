"""The kinds of thing that set-up puts in a client's folder: entries in its config, a file of ours, and a link."""

import contextlib
import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from ...errors import MemkitError
from ...files import ASSETS, BOM, decode, parse_json, remove, write_atomically
from .json_edit import edited

MAX_CONFIG = 4 << 20
OWN_MARK = "Written by memkit: mem setup replaces this file, and mem setup --remove deletes it."


class Part(ABC):
    """Its content is a text, where "" stands for no file."""

    what = ""
    optional = False  # the rest of the client's set-up goes ahead if this cannot be done

    def __init__(self, path: str) -> None:
        self.path = path

    @abstractmethod
    def is_in(self, text: str) -> bool: ...

    @abstractmethod
    def added(self, text: str) -> str: ...

    @abstractmethod
    def removed(self, text: str) -> str: ...

    @abstractmethod
    def by_hand(self) -> str:
        """What the user must add if we cannot."""

    def made_safe(self, text: str) -> str:
        """Gives the text without the allow rules that earlier releases wrote and this one does not."""
        return text

    def missing_events(self) -> list[str]:
        """Of hooks, the events that they should pass on and do not."""
        return []

    def relinked(self, text: str) -> str:
        """The text with what is ours in it pointing to this copy of memkit. Nothing is added."""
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
    """Our entries in a JSON file of the user's. `pattern` finds them in its text."""

    pattern = ""

    @abstractmethod
    def add(self, config: dict[str, Any]) -> None: ...

    @abstractmethod
    def remove(self, config: dict[str, Any]) -> None: ...

    @abstractmethod
    def needles(self) -> list[str]:
        """The strings that a file holds once the user has added our entries by hand."""

    def example(self) -> dict[str, Any]:
        config: dict[str, Any] = {}
        self.add(config)
        return config

    def by_hand(self) -> str:
        return edited("", self.example())

    def is_in(self, text: str) -> bool:
        return bool(re.search(self.pattern, text))

    def added(self, text: str) -> str:
        try:
            config = self._parsed(text)
        except MemkitError:
            has_needles = all(json.dumps(needle, ensure_ascii=False)[1:] in text for needle in self.needles())
            if has_needles and not self.missing_events():
                return text
            raise
        self.add(config)
        return edited(text, config) if config else text

    def removed(self, text: str) -> str:
        if not self.is_in(text):
            return text
        config = self._parsed(text)
        self.remove(config)
        return edited(text, config) if config else ""

    def _parsed(self, text: str) -> dict[str, Any]:
        try:
            config = parse_json(text.lstrip("\ufeff").strip() or "{}", self.path)
        except MemkitError:
            if without_comments(text) != text:
                raise MemkitError(f"{self.path} has comments") from None
            raise
        if not isinstance(config, dict):
            raise MemkitError(f"{self.path} is not a JSON object")
        return config

    def inside(self, config: dict[str, Any], kind: type, *keys: str) -> Any:
        """The list or object under these keys, made if it is missing."""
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
        """Drop what is left empty along these keys."""
        if keys:
            self.prune(config[keys[0]], *keys[1:])
            if not config[keys[0]]:
                del config[keys[0]]


class OwnFile(Part):
    def __init__(self, path: str, what: str, comment: str, text: str, events: Iterable[str] = ()) -> None:
        super().__init__(path)
        self.what, self.text, self.events = what, f"{comment} {OWN_MARK}\n{text}", events

    def made_safe(self, text: str) -> str:
        return self.relinked(text)

    def missing_events(self) -> list[str]:
        text = self.read()
        return [event for event in self.events if event in self.text and event not in text]

    def is_in(self, text: str) -> bool:
        return OWN_MARK in text

    def added(self, text: str) -> str:
        if text and not self.is_in(text):
            raise MemkitError(f"{self.path} is not memkit's")
        return self.text

    def removed(self, text: str) -> str:
        return "" if self.is_in(text) else text

    def by_hand(self) -> str:
        return self.text

    def write(self, text: str) -> None:
        if text:
            super().write(text)
        else:
            _remove_with_folder(self.path)


class SkillLink(Part):
    """Its text is where the link points. The folder is linked, because Codex skips a linked SKILL.md."""

    what = "skill"
    optional = True
    skill = os.path.realpath(ASSETS + "/memory")

    def target(self) -> str:
        return os.path.dirname(self.path) + "/."

    def read(self) -> str:
        return os.readlink(self.path) if os.path.islink(self.path) else self.path if os.path.exists(self.path) else ""

    def is_in(self, text: str) -> bool:
        return text.rstrip("/").endswith("/memkit/assets/memory")

    def added(self, text: str) -> str:
        if os.path.realpath(self.path) == self.skill:
            return text
        if text and not self.is_in(text):
            raise MemkitError(f"{self.path} is another skill")
        return self.skill

    def removed(self, text: str) -> str:
        return "" if self.is_in(text) else text

    def by_hand(self) -> str:
        return f"a link to {self.skill}"

    def write(self, text: str) -> None:
        _remove_with_folder(self.path)
        if text:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            os.symlink(text, self.path)


def without_comments(text: str) -> str:
    return re.sub(r'("(?:[^"\\\n]|\\.)*")|//.*|/\*(?s:.*?)(?:\*/|\Z)', r"\1", text)


def _remove_with_folder(path: str) -> None:
    remove(path)
    with contextlib.suppress(OSError):  # it holds other files
        os.rmdir(os.path.dirname(path))
