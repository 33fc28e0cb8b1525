"""Connects memkit to opencode 1 and 2. Its hooks are a plugin of ours, which sends events as the other clients do."""

from __future__ import annotations

import json
import os
import re

from ...errors import MemkitError
from ...files import parse_json
from ...settings import xdg
from .. import load_client
from ..common.client import IDLE, Client, Event, folder_from
from ..common.reader import DatabaseReader, files, mapping, string
from .messages import Export

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..common.headless import Headless
    from ..common.wiring import Wiring


class Opencode(Client):
    name, reader, variables = "opencode", Export, ("OPENCODE_DB",)
    project_files = personal_files = ("AGENTS.md",)
    doubts = ("OPENCODE_DISABLE_PROJECT_CONFIG",)
    events = {**Client.events, "Stop": IDLE}  # it has no event for a session's end
    headless_variables: dict[str, str] = {}  # what a fork needs besides, as our extractor

    def asks_before_commands(self) -> bool:
        caller = load_client("kilo") if os.environ.get("KILO") else self  # Kilo sets opencode's variable too
        return caller.wiring().rules.is_present()  # set-up adds them only where the shell asks

    def wiring(self) -> Wiring:
        from ..common.wiring import Wiring, plugin
        from .rules import Rules

        folder = self.home()
        config = folder + ("/opencode.jsonc" if os.path.exists(folder + "/opencode.jsonc") else "/opencode.json")
        hooks = plugin(folder + "/plugins/memkit.js", self.name, "plugin")
        return Wiring(self.name, folder, hooks, Rules(config, "{} *"), advice="restart opencode to load the plugin")

    def database_reader(self) -> type[DatabaseReader]:
        from .database import Tables

        return Tables

    def to_capture(self, event: Event) -> tuple[str, str]:
        return event.field("session_id"), ""  # every session is in one database, which capture finds by itself

    def home(self) -> str:
        return os.path.dirname(xdg("XDG_CONFIG_HOME", ".config")) + "/" + self.name

    def sources(self) -> list[str]:
        folder = folder_from("XDG_DATA_HOME", ".local/share") + "/" + self.name
        found = [path for path in files(folder, (".db",), 0) if os.path.basename(path).startswith(self.name)]
        named = os.path.normpath(os.path.join(folder, os.environ.get(self.variables[0], "")))
        return [*found, named] if named not in found and os.path.isfile(named) else found

    def ask(self, headless: Headless, prompt: str) -> str:
        if headless.model and "/" not in headless.model:
            raise MemkitError(f"{self.name} wants PROVIDER/MODEL, not {headless.model}; fix MEM_EXTRACTOR_MODEL")
        return (self._ask_version_1 if self.is_version_1(headless) else self._ask_version_2)(headless, prompt)

    def is_version_1(self, headless: Headless) -> bool:
        return bool(re.match(r"\D*[01]\.", headless.run("--version")))

    def _ask_version_2(self, headless: Headless, prompt: str) -> str:
        """Asks a private server, since `run` cannot drop every tool and plugin, and `api` shows its body in ps."""
        import base64

        from ...external.http import call
        from ...external.process import serving

        provider, _, model = headless.model.partition("/")
        body = {"prompt": prompt, **({"model": {"providerID": provider, "id": model}} if model else {})}
        password = os.urandom(24).hex()
        command = (headless.program, "serve", "--stdio", "--hostname", "127.0.0.1", "--port", "0")
        variables = {"OPENCODE_PASSWORD": password, "OPENCODE_LOG_LEVEL": "ERROR", "MEM_OFF": "1"}
        with serving(self.name, command, headless.seconds_left(), variables, headless.folder) as greeting:
            url = string(mapping(parse_json(greeting, "the first line of opencode serve")).get("url"))
            if not re.fullmatch(r"http://127\.0\.0\.1:\d+", url):
                raise MemkitError("opencode serve gave no address on this machine; set MEM_EXTRACTOR to another")
            headers = {"Authorization": "Basic " + base64.b64encode(f"opencode:{password}".encode()).decode()}
            url += "/api/experimental/generate"
            reply = call(self.name, "POST", url, body, headers=headers, seconds=headless.seconds_left())
        return string(mapping(mapping(reply).get("data")).get("text"))

    def _ask_version_1(self, headless: Headless, prompt: str) -> str:
        agent = {"mode": "primary", "prompt": headless.SYSTEM, "permission": {"*": "deny"}}
        prefix = self.name.upper()
        config = mapping(parse_json(os.environ.get(f"{prefix}_CONFIG_CONTENT") or "{}", f"{prefix}_CONFIG_CONTENT"))
        variables = {
            f"{prefix}_DB": ":memory:",
            f"{prefix}_DISABLE_PROJECT_CONFIG": "1",
            f"{prefix}_CONFIG_CONTENT": json.dumps({**config, "agent": {"memkit": agent}, "share": "disabled"}),
        }
        flags = ("--pure", "--agent", "memkit", "--title", "memkit", *headless.model_flags)
        return headless.run("run", *flags, prompt=prompt, **variables, **self.headless_variables)


CLIENT = Opencode()
