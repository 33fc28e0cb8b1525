"""Describes what memkit needs in a client's settings: hooks, allow rules and the skill."""

import json
import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ...errors import MemkitError
from ...files import ASSETS, parse_json, read_text
from ...settings import home
from .json_edit import edited
from .parts import Config, OwnFile, Part, SkillLink
from .reader import listed, mapping

# An allowed command runs unasked, and in some clients outside the sandbox. So none of these can change a setting,
# write to a given path or run a given program. Only mem-store changes memories, within store/trust.py.
ALLOWED_VERBS = ("show", "list", "tags", "reflect", "doctor", "sessions", "resume")
ALLOWED = ("mem-store", "mem-recall", *(f"mem {verb}" for verb in ALLOWED_VERBS))
# Earlier releases allowed these too. They can change or confirm any memory, so set-up takes them out.
UNSAFE = ("mem edit", "mem restore", "mem review", "mem link", "mem merge")


def program() -> str:
    """Returns the absolute path of `mem`, since a client's PATH may not be the shell's."""
    lib = os.path.dirname(os.path.dirname(os.path.realpath(ASSETS)))
    return os.path.dirname(lib) + "/bin/mem" if os.path.exists(lib + "/launch.sh") else os.path.realpath(sys.argv[0])


def with_this_program(command: str) -> str:
    """Returns a shell command that ends in the path of another copy's `mem`, with ours in its place."""
    try:
        old = shlex.split(command)[-1]
    except (ValueError, IndexError):
        return command
    if not os.path.isabs(old) or os.path.realpath(old) == program() or not command.endswith(shlex.quote(old)):
        return command
    return command.removesuffix(shlex.quote(old)) + shlex.quote(program())


def plugin(path: str, client: str, what: str, asset: str = "") -> OwnFile:
    """Returns the file for hooks that are JavaScript: the function that runs `mem hook`, then the client's asset."""
    caller = read_text(ASSETS + "/hook.js").replace('["mem", "client"]', json.dumps([program(), client]), 1)
    return OwnFile(path, what, "//", caller + "\n" + read_text(f"{ASSETS}/{asset or client}-{what}.js"))


@dataclass
class Wiring:
    """Holds the parts that set-up adds to one client."""

    name: str
    folder: str
    hooks: Part
    rules: Part = field(default_factory=Part)
    skills: str = ""  # its folder of skills, if not the one that clients share
    advice: str = ""  # what is left for the user to do
    approvals: str = ""  # the file in which it names the hooks that the user has approved
    approved: tuple[str, ...] = ()  # what that file holds once they all are
    folder_shows_it: bool = True  # False if the folder is no sign of a client that needs this wiring

    def __post_init__(self) -> None:
        self.skill = SkillLink((self.skills or home() + "/.agents/skills") + "/memory")

    def is_installed(self) -> bool:
        return bool(shutil.which(self.name)) or (self.folder_shows_it and os.path.isdir(self.folder))


class Hooks(Config):
    """Keeps our entries in the `hooks` object that most clients have. `timeouts` names the events."""

    what = "hooks"

    def __init__(self, path: str, client: str, timeouts: dict[str, int], **matchers: str) -> None:
        super().__init__(path)
        self.timeouts, self.matchers = timeouts, matchers
        self.label: dict[str, str] = {}  # the fields that name a hook, for a client that has them
        self.pattern = rf"\bmem\\?[\"']? hook {client}\b"
        # A client blocks the prompt on status 2, and Gemini CLI also when the command is missing.
        self.arguments = f" hook {client} 2>/dev/null || true"
        self.command = shlex.quote(program()) + self.arguments

    def missing_events(self) -> list[str]:
        try:
            events = mapping(self.parsed(self.read()).get("hooks"))
        except (MemkitError, OSError):
            return []
        return [event for event in self.timeouts if not any(map(self._ours_in, listed(events.get(event))))]

    def by_hand(self) -> str:
        """Returns the hooks to add, without those that are there already and would then run twice."""
        config = json.loads(self.added(""))
        hooks = config["hooks"]
        return edited("", {**config, "hooks": {event: hooks[event] for event in self.missing_events() or hooks}})

    def _ours_in(self, group: dict[str, Any]) -> list[dict[str, Any]]:
        return [hook for hook in listed(group.get("hooks")) if self.is_in(str(hook.get("command")))]

    def add(self, config: dict[str, Any]) -> None:
        for event, timeout in self.timeouts.items():
            groups = self.inside(config, list, "hooks", event)
            ours = [hook for group in listed(groups) for hook in self._ours_in(group)]
            for hook in ours:
                if not hook["command"].endswith(self.command):  # variables that the user put in front stay
                    hook["command"] = self.command
                hook.update({**self.label, **hook})
            if not ours:
                matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
                hook = {"type": "command", "command": self.command, "timeout": timeout, **self.label}
                groups.append({**matcher, **self._group_of(hook)})

    def _group_of(self, hook: dict[str, Any]) -> dict[str, Any]:
        return {"hooks": [hook]}

    def relinked(self, text: str) -> str:
        """Edits the command in the text itself, so that it works in a file with comments too."""

        def relink(found: re.Match[str]) -> str:
            command = parse_json(found[0], self.path)
            if not command.endswith(self.arguments):
                return found[0]
            moved = with_this_program(command.removesuffix(self.arguments)) + self.arguments
            return found[0] if moved == command else json.dumps(moved, ensure_ascii=False)

        return re.sub(rf'"(?:[^"\\\n]|\\.)*{re.escape(self.arguments)}"', relink, text)

    def remove(self, config: dict[str, Any]) -> None:
        for event, groups in list(mapping(config.get("hooks")).items()):
            for group in filter(self._ours_in, listed(groups)):
                group["hooks"] = [hook for hook in group["hooks"] if hook not in self._ours_in(group)]
                if not group["hooks"]:
                    groups.remove(group)
                    self.prune(config, "hooks", event)


class FlatHooks(Hooks):
    """Keeps our entries in a file that has a version, and lists each event's hooks without groups around them."""

    def _ours_in(self, group: dict[str, Any]) -> list[dict[str, Any]]:
        return super()._ours_in({"hooks": [group]})

    def _group_of(self, hook: dict[str, Any]) -> dict[str, Any]:
        return hook

    def add(self, config: dict[str, Any]) -> None:
        config.setdefault("version", 1)
        super().add(config)

    def remove(self, config: dict[str, Any]) -> None:
        for event, hooks in list(mapping(config.get("hooks")).items()):
            for hook in filter(self._ours_in, listed(hooks)):
                hooks.remove(hook)
                self.prune(config, "hooks", event)
        if list(config) == ["version"]:
            config.clear()


class AllowRules(Config):
    """Keeps our rules in the list under `permissions.allow`. `form` is a rule with {} for its command."""

    what = "allow rules"

    def __init__(self, path: str, form: str) -> None:
        super().__init__(path)
        self.form, self.rules = form, list(map(form.format, ALLOWED))
        self.pattern = "|".join(re.escape(f'"{rule}"') for rule in self.rules)

    def add(self, config: dict[str, Any]) -> None:
        allowed = self.inside(config, list, "permissions", "allow")
        allowed += [rule for rule in self.rules if rule not in allowed]

    def take_out(self, config: dict[str, Any], rules: list[str]) -> None:
        allowed = self.inside(config, list, "permissions", "allow")
        allowed[:] = [rule for rule in allowed if rule not in rules]
        self.prune(config, "permissions", "allow")

    def remove(self, config: dict[str, Any]) -> None:
        self.take_out(config, list(map(self.form.format, ALLOWED + UNSAFE)))

    def added(self, text: str) -> str:
        text = super().added(text)
        with suppress(MemkitError):  # mem doctor names the rules to remove from a file with comments
            return self.made_safe(text)
        return text

    def made_safe(self, text: str) -> str:
        unsafe = list(map(self.form.format, UNSAFE))
        return self.changed(text, lambda config: self.take_out(config, unsafe)) if self.is_in(text) else text
