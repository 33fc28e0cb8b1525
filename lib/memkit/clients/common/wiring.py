"""What memkit needs in a client's settings: hooks, allow rules and the skill."""

import json
import os
import re
import shlex
import shutil
import sys
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...errors import MemkitError
from ...files import ASSETS, parse_json, read_text
from ...settings import home
from .json_edit import edited
from .parts import Config, OwnFile, Part, SkillLink, without_comments
from .reader import mapping

# An allowed command runs unasked, and in Codex outside the sandbox. So none of these can change a setting, write to a
# path that it is given, or run a program that it is given. Only mem-store changes memories, within store/trust.py.
ALLOWED_VERBS = ("show", "list", "tags", "reflect", "doctor", "sessions", "resume")
ALLOWED = ("mem-store", "mem-recall", *(f"mem {verb}" for verb in ALLOWED_VERBS))
# Earlier releases allowed these too. They can change or confirm any memory, so set-up takes them out.
UNSAFE = ("mem edit", "mem restore", "mem review", "mem link", "mem merge")


def program() -> str:
    """The absolute path of `mem`, since a client's PATH may not be the shell's."""
    lib = os.path.dirname(os.path.dirname(os.path.realpath(ASSETS)))
    return os.path.dirname(lib) + "/bin/mem" if os.path.exists(lib + "/launch.sh") else os.path.realpath(sys.argv[0])


def with_this_program(command: str) -> str:
    """A shell command that ends in the path of another copy's `mem`, with ours in its place."""
    try:
        old = shlex.split(command)[-1]
    except (ValueError, IndexError):
        return command
    if not os.path.isabs(old) or os.path.realpath(old) == program() or not command.endswith(shlex.quote(old)):
        return command
    return command.removesuffix(shlex.quote(old)) + shlex.quote(program())


def folder_from(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or os.path.join(home(), default)))


def plugin(path: str, client: str, what: str, events: Iterable[str]) -> OwnFile:
    """For a client whose hooks are JavaScript: the function that runs `mem hook`, and then that client's asset."""
    caller = read_text(ASSETS + "/hook.js").replace('["mem", "client"]', json.dumps([program(), client]), 1)
    return OwnFile(path, what, "//", caller + "\n" + read_text(f"{ASSETS}/{client}-{what}.js"), events)


@dataclass
class Wiring:
    name: str
    folder: str
    hooks: Part
    rules: Part
    skills: str = ""  # its folder of skills, if not the one that clients share
    advice: str = ""  # what is left for the user to do
    approvals: str = ""  # the file in which it names the hooks that the user has approved
    approved: tuple[str, ...] = ()  # what that file holds once they all are

    def __post_init__(self) -> None:
        self.skill = SkillLink((self.skills or home() + "/.agents/skills") + "/memory")

    def is_installed(self) -> bool:
        return bool(shutil.which(self.name)) or os.path.isdir(self.folder)


class Hooks(Config):
    """The `hooks` object that most clients share. `timeouts` names the events."""

    what = "hooks"

    def __init__(self, path: str, client: str, timeouts: dict[str, int], **matchers: str) -> None:
        super().__init__(path)
        self.timeouts, self.matchers = timeouts, matchers
        self.label: dict[str, str] = {}  # the fields that name a hook, for a client that has them
        self.pattern = rf"\bmem\\?[\"']? hook {client}\b"
        # A client blocks the prompt on status 2, and Gemini CLI also when the command is missing.
        self.arguments = f" hook {client} 2>/dev/null || true"
        self.command = shlex.quote(program()) + self.arguments

    def needles(self) -> list[str]:
        return [self.command, *self.timeouts]

    def missing_events(self) -> list[str]:
        try:
            events = mapping(self._parsed(without_comments(self.read())).get("hooks"))
        except (MemkitError, OSError):
            return []
        wired = [
            event for event, groups in events.items() if isinstance(groups, list) and any(map(self._ours_in, groups))
        ]
        return [event for event in self.timeouts if event not in wired]

    def example(self) -> dict[str, Any]:
        """Without those that are there already, which would then run twice."""
        hooks = super().example()["hooks"]
        return {"hooks": {event: hooks[event] for event in self.missing_events() or hooks}}

    def _is_ours(self, hook: object) -> bool:
        return isinstance(hook, dict) and bool(re.search(self.pattern, str(hook.get("command"))))

    def _ours_in(self, group: Any) -> list[dict[str, Any]]:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        return list(filter(self._is_ours, hooks)) if isinstance(hooks, list) else []

    def add(self, config: dict[str, Any]) -> None:
        for event, timeout in self.timeouts.items():
            groups = self.inside(config, list, "hooks", event)
            ours = [hook for group in groups for hook in self._ours_in(group)]
            for hook in ours:
                if not hook["command"].endswith(self.command):  # variables that the user put in front stay
                    hook["command"] = self.command
                hook.update({**self.label, **hook})
            if not ours:
                matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
                hook = {"type": "command", "command": self.command, "timeout": timeout, **self.label}
                groups.append({**matcher, "hooks": [hook]})

    def relinked(self, text: str) -> str:
        """Edits the text itself, so that it works in a file with comments too."""

        def relink(found: re.Match[str]) -> str:
            command = parse_json(found[0], self.path)
            if not command.endswith(self.arguments):
                return found[0]
            moved = with_this_program(command.removesuffix(self.arguments)) + self.arguments
            return found[0] if moved == command else json.dumps(moved, ensure_ascii=False)

        return re.sub(rf'"(?:[^"\\\n]|\\.)*{re.escape(self.arguments)}"', relink, text)

    def remove(self, config: dict[str, Any]) -> None:
        events = config.get("hooks")
        for event, groups in list(events.items() if isinstance(events, dict) else ()):
            for group in list(filter(self._ours_in, groups if isinstance(groups, list) else ())):
                group["hooks"] = [hook for hook in group["hooks"] if not self._is_ours(hook)]
                if not group["hooks"]:
                    groups.remove(group)
                    self.prune(config, "hooks", event)


class AllowRules(Config):
    """Allow rules among the user's own, in a JSON config."""

    what = "allow rules"

    @abstractmethod
    def take_out(self, config: dict[str, Any], commands: Iterable[str]) -> None:
        """Removes the rules that allow these commands."""

    def remove(self, config: dict[str, Any]) -> None:
        self.take_out(config, ALLOWED + UNSAFE)

    def made_safe(self, text: str) -> str:
        if not (self.is_in(text) and any(command in text for command in UNSAFE)):
            return text
        config = self._parsed(text)
        self.take_out(config, UNSAFE)
        return edited(text, config)


class AllowList(AllowRules):
    """Rules in the list under `permissions.allow`. `form` is a rule with {} for its command."""

    def __init__(self, path: str, form: str) -> None:
        super().__init__(path)
        self.form, self.rules = form, list(map(form.format, ALLOWED))
        self.pattern = "|".join(map(re.escape, self.rules))

    def needles(self) -> list[str]:
        return self.rules

    def take_out(self, config: dict[str, Any], commands: Iterable[str]) -> None:
        allowed, unwanted = self.inside(config, list, "permissions", "allow"), list(map(self.form.format, commands))
        allowed[:] = [rule for rule in allowed if rule not in unwanted]
        self.prune(config, "permissions", "allow")

    def add(self, config: dict[str, Any]) -> None:
        allowed = self.inside(config, list, "permissions", "allow")
        allowed += [rule for rule in self.rules if rule not in allowed]
        self.take_out(config, UNSAFE)


class NoRules(Part):
    """For a client that never asks, or has no place for rules that hold in every project."""

    def __init__(self) -> None:
        super().__init__("")

    def is_in(self, text: str) -> bool:
        return False

    def added(self, text: str) -> str:
        return text

    def removed(self, text: str) -> str:
        return text

    def by_hand(self) -> str:
        return ""
