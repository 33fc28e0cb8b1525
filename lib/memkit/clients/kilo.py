"""Connects memkit to Kilo, a fork of opencode 1 that takes the same plugin and keeps the same tables."""

from __future__ import annotations

import os

from ..files import read_or_empty
from .opencode import Opencode
from .opencode.messages import Export

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common.headless import Headless
    from .common.wiring import Wiring

CONFIGS = ("kilo.jsonc", "kilo.json", "opencode.jsonc", "opencode.json", "config.json")  # it merges them all


class Messages(Export):
    client = "kilo"


class Kilo(Opencode):
    name, reader, variables, doubts = "kilo", Messages, ("KILO_DB",), ("KILO_DISABLE_PROJECT_CONFIG",)
    # A running daemon would answer with its own settings, and a signed-in Kilo would upload the session.
    headless_variables = {"KILO_NO_DAEMON": "1", "KILO_DISABLE_SESSION_INGEST": "1"}

    def wiring(self) -> Wiring:
        from .common.wiring import Wiring, plugin
        from .opencode.rules import Rules

        # Our rules go beside the user's, which they would replace from another file.
        configs = [f"{self.home()}/{name}" for name in CONFIGS]
        config = max(configs, key=lambda path: ('"permission"' in read_or_empty(path), os.path.exists(path)))
        rules = Rules(config, "{} *")
        rules.default = "ask"
        hooks = plugin(self.home() + "/plugins/memkit.js", self.name, "plugin", asset="opencode")
        return Wiring(self.name, self.home(), hooks, rules, advice="restart Kilo to load the plugin")

    def is_version_1(self, headless: Headless) -> bool:
        return True  # whatever its own number is


CLIENT = Kilo()
