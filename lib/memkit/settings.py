"""Reads settings from the environment and then the config file, and names the folders that we use."""

from __future__ import annotations

import os

from .errors import MemkitError
from .files import read_text, write_atomically

DEFAULTS = {
    "MEM_VAULT": "",
    "MEM_PYTHON": "",
    "MEM_PENDING": "off",
    "MEM_OFF": "off",
    "MEM_BRIEFING_TOKENS": "1800",
    "MEM_GIT": "off",
    "MEM0_URL": "",
    "MEM0_API_KEY": "",
    "MEM0_USER_ID": "",
    "MEM_EMBED_URL": "",
    "MEM_EMBED_MODEL": "",
    "MEM_EMBED_API_KEY": "",
    "MEM_SEMANTIC_THRESHOLD": "",
    "MEM_EXTRACTOR": "rules",
    "MEM_EXTRACTOR_MODEL": "",
    "MEM_EXTRACTOR_API_KEY": "",
    "MEM_EXTRACTOR_PROMPT_BYTES": "32000",
    "MEM_EXTRACTOR_TIMEOUT": "120",
    "MEM_EXTRACT_UNATTENDED": "off",
    "MEM_DAILY_BUDGET": "20",
    "MEM_EXCLUDE": "",
}
THE_DEFAULT = "the default"  # what `Settings.origin` says of a setting that is not set
ON, OFF = ("1", "on", "true", "yes"), ("0", "off", "false", "no")


def home() -> str:
    return os.path.expanduser("~")


def xdg(variable: str, default: str) -> str:
    base = os.environ.get(variable, "")
    return os.path.join(base if os.path.isabs(base) else os.path.join(home(), default), "memkit")


def state_home() -> str:
    return xdg("XDG_STATE_HOME", ".local/state")


def cache_home() -> str:
    return xdg("XDG_CACHE_HOME", ".cache")


def default_vault() -> str:
    return xdg("XDG_DATA_HOME", ".local/share") + "/vault"


def _assignment(line: str) -> tuple[str, str] | None:
    name, equals, value = line.strip().removeprefix("export ").partition("=")
    name, value = name.strip(), value.strip()
    if not equals or not name.isidentifier():
        return None
    if value[:1] in ("'", '"'):
        inside, closed, rest = value[1:].partition(value[0])
        if closed and rest.lstrip()[:1] in ("", "#"):
            return name, inside
        if value[-1] == value[0]:
            return name, value[1:-1]
    return name, value.replace("\t#", " #").partition(" #")[0].rstrip().replace("\\ ", " ")


class Settings:
    def __init__(self) -> None:
        self.path = xdg("XDG_CONFIG_HOME", ".config") + "/config"
        self.text = read_text(self.path, 1 << 20)
        self.flags: dict[str, str] = {}
        self.config: dict[str, str] = {}
        for number, line in enumerate(self.text.splitlines(), 1):
            if line.strip()[:1] not in ("", "#"):
                assignment = _assignment(line)
                if not assignment:
                    raise MemkitError(f"{self.path} line {number} is not NAME=value; fix or remove it")
                self.config[assignment[0]] = assignment[1]

    def get(self, name: str) -> str:
        return self.flags.get(name) or os.environ.get(name) or self.config.get(name) or DEFAULTS[name]

    def origin(self, name: str) -> str:
        """Says where a setting came from, worded to go in brackets after its value."""
        if self.flags.get(name):
            return "given on the command line"
        if os.environ.get(name):
            return "set in the environment"
        return f"set in {self.path}" if self.config.get(name) else THE_DEFAULT

    def invalid(self, name: str, expected: str) -> MemkitError:
        return MemkitError(f"{name}={self.get(name)} ({self.origin(name)}) must be {expected}")

    def is_on(self, name: str) -> bool:
        value = self.get(name).lower()
        if value not in ON + OFF:
            raise self.invalid(name, "on or off")
        return value in ON

    def number(self, name: str, most: float = 1e9) -> float:
        try:
            if 0 <= (value := float(self.get(name))) <= most:
                return value
        except ValueError:
            pass
        raise self.invalid(name, f"a number from 0 to {most:,.0f}")

    def vault(self) -> str:
        first, slash, rest = self.get("MEM_VAULT").partition("/")
        path = os.path.expanduser(os.path.expandvars(first)) + slash + rest or default_vault()
        if not os.path.isabs(path) and not os.environ.get("MEM_VAULT"):
            raise self.invalid("MEM_VAULT", "an absolute path")
        return os.path.abspath(path)

    def save(self, values: dict[str, str], *, dry_run: bool = False) -> list[str]:
        """Sets names in the config file ("" removes one), keeping its other lines. Returns the names that changed."""
        changed = [name for name, value in values.items() if self.config.get(name, "") != value]
        newline = "\r\n" if "\r\n" in self.text else "\n"
        lines = self.text.splitlines()
        for name in changed:
            value = values[name]
            if not value.isprintable():
                raise MemkitError(f"{name} cannot hold a line break or control character")
            quote = "" if _assignment(f"{name}={value}") == (name, value) else "'" if '"' in value else '"'
            places = [at for at, line in enumerate(lines) if (_assignment(line) or " ")[0] == name]
            lines = [line for at, line in enumerate(lines) if at not in places]
            if value:
                lines.insert(places[0] if places else len(lines), f"{name}={quote}{value}{quote}")
        if changed and not dry_run:
            self.text = "".join(line + newline for line in lines)
            write_atomically(os.path.realpath(self.path), self.text.encode())
            self.config.update(values)
        return changed
