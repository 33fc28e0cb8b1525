"""Keeps our hooks and allow rules in Factory Droid's files."""

from collections.abc import Callable
from typing import Any

from ..common.wiring import AllowRules, Hooks


class HooksFile(Hooks):
    """Keeps our entries in hooks.json, whose events are at the top and not in an object named `hooks`."""

    def changed(self, text: str, change: Callable[[dict[str, Any]], None]) -> str:
        return super().changed(text, lambda events: change({"hooks": events}))

    def missing_events(self) -> list[str]:
        return []  # mem doctor still finds the file incomplete

    def by_hand(self) -> str:
        return self.added("")


class Allowlist(AllowRules):
    """Allows only whole programs, since Droid takes the entry `mem list` to allow every verb of `mem`."""

    def add(self, config: dict[str, Any]) -> None:
        allowed = self.inside(config, list, "commandAllowlist")
        allowed += [rule for rule in self.rules if " " not in rule and rule not in allowed]

    def take_out(self, config: dict[str, Any], rules: list[str]) -> None:
        allowed = self.inside(config, list, "commandAllowlist")
        allowed[:] = [rule for rule in allowed if rule not in rules]
        self.prune(config, "commandAllowlist")
