"""Allow rules in opencode's config."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from ...files import read_text
from ..common.reader import mapping, string
from ..common.wiring import ALLOWED, UNSAFE, AllowRules


def _entry(rule: str) -> dict[str, str]:
    return {"action": "shell", "resource": rule, "effect": "allow"}


class Rules(AllowRules):
    """opencode runs any command unless the user has made it ask. The last rule that matches wins.

    Both versions read the object `permission`. Version 2 then reads the list `permissions`.
    """

    rules = tuple(f"{command} *" for command in ALLOWED)
    pattern = "|".join(re.escape(f'"{rule}"') for rule in rules)
    entries = tuple(map(_entry, rules))
    optional = True

    def needles(self) -> list[str]:
        return list(self.rules) if '"ask"' in read_text(self.path) else []

    def example(self) -> dict[str, Any]:
        if '"permissions"' in read_text(self.path):
            return {"permissions": list(self.entries)}
        return {"permission": {"bash": dict.fromkeys(self.rules, "allow")}}

    def add(self, config: dict[str, Any]) -> None:
        self.take_out(config, UNSAFE)
        permission = _by_pattern(config.get("permission"))
        shell = _by_pattern(permission.get("bash"))
        if shell.get("*", permission.get("*")) == "ask":
            missing = {rule: "allow" for rule in self.rules if rule not in shell}
            config["permission"] = {**permission, "bash": {**shell, **missing}}
        listed = _listed(config)
        general = [at for at, entry in enumerate(listed) if _covers_every_command(mapping(entry))]
        if general and listed[general[-1]].get("effect") == "ask":
            after = general[-1] + 1  # so that the user's narrower rules still win
            listed[after:after] = [entry for entry in self.entries if entry not in listed[after:]]

    def take_out(self, config: dict[str, Any], commands: Iterable[str]) -> None:
        rules, listed = [f"{command} *" for command in commands], _listed(config)
        listed[:] = [entry for entry in listed if entry not in map(_entry, rules)]
        if shell := mapping(mapping(config.get("permission")).get("bash")):
            for rule in rules:
                if shell.get(rule) == "allow":
                    del shell[rule]
            self.prune(config, "permission", "bash")


def _listed(config: dict[str, Any]) -> list[Any]:
    listed = config.get("permissions")
    return listed if isinstance(listed, list) else []


def _covers_every_command(entry: dict[str, Any]) -> bool:
    return entry.get("resource") == "*" and fnmatchcase("shell", string(entry.get("action")))


def _by_pattern(setting: object) -> dict[str, Any]:
    return setting if isinstance(setting, dict) else {"*": setting} if setting else {}
