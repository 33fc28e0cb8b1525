"""Allow rules in opencode's config."""

import re
from typing import Any

from ...files import read_text
from ..common.parts import Config
from ..common.wiring import ALLOWED


class Rules(Config):
    """opencode runs any command unless the user has made it ask. The last rule that matches wins."""

    what = "allow rules"
    rules = tuple(f"{command} *" for command in ALLOWED)
    sign = "|".join(re.escape(f'"{rule}"') for rule in rules)
    optional = True

    def needles(self) -> list[str]:
        return list(self.rules) if '"ask"' in read_text(self.path) else []

    def example(self) -> dict[str, Any]:
        return {"permission": {"bash": dict.fromkeys(self.rules, "allow")}}

    def add(self, config: dict[str, Any]) -> None:
        permission = _by_pattern(config.get("permission"))
        shell = _by_pattern(permission.get("bash"))
        if shell.get("*", permission.get("*")) == "ask":
            missing = {rule: "allow" for rule in self.rules if rule not in shell}
            config["permission"] = {**permission, "bash": {**shell, **missing}}

    def remove(self, config: dict[str, Any]) -> None:
        shell = self.inside(config, dict, "permission", "bash")
        for rule in self.rules:
            if shell.get(rule) == "allow":
                del shell[rule]
        self.prune(config, "permission", "bash")


def _by_pattern(setting: object) -> dict[str, Any]:
    return setting if isinstance(setting, dict) else {"*": setting} if setting else {}
