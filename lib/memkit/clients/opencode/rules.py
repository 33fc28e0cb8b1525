"""Keeps our allow rules in opencode's config."""

from fnmatch import fnmatchcase
from typing import Any

from ...files import read_or_empty
from ..common.json_edit import edited
from ..common.reader import mapping, string
from ..common.wiring import AllowRules


def _entry(rule: str) -> dict[str, str]:
    return {"action": "shell", "resource": rule, "effect": "allow"}


class Rules(AllowRules):
    """Adds our rules only if the user has made opencode ask before commands. The last rule that matches wins.

    Both versions read the object `permission`. Version 2 then reads the list `permissions`.
    """

    optional = True
    default = "allow"  # what the client does with a command if its config does not say

    def by_hand(self) -> str:
        if '"permissions"' in read_or_empty(self.path):
            return edited("", {"permissions": list(map(_entry, self.rules))})
        return edited("", {"permission": {"bash": dict.fromkeys(self.rules, "allow")}})

    def add(self, config: dict[str, Any]) -> None:
        permission = _by_pattern(config.get("permission"))
        shell = _by_pattern(permission.get("bash"))
        if shell.get("*", permission.get("*", self.default)) == "ask":
            missing = {rule: "allow" for rule in self.rules if rule not in shell}
            config["permission"] = {**permission, "bash": {**shell, **missing}}
        listed = _listed(config)
        general = [at for at, entry in enumerate(listed) if _covers_every_command(mapping(entry))]
        if general and listed[general[-1]].get("effect") == "ask":
            after = general[-1] + 1  # so that the user's narrower rules still win
            listed[after:after] = [entry for entry in map(_entry, self.rules) if entry not in listed[after:]]

    def take_out(self, config: dict[str, Any], rules: list[str]) -> None:
        listed = _listed(config)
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
