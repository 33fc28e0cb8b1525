"""Connects memkit to opencode 1 and 2. Its hooks are a plugin of ours, which sends events as the other clients do."""

from __future__ import annotations

import json
import os
import re

from ...errors import MemkitError
from ...files import parse_json
from ...settings import xdg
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

    def asks_before_commands(self) -> bool:
        return self.wiring().rules.is_present()  # set-up adds them only where the user has made the shell ask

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
        return os.path.dirname(xdg("XDG_CONFIG_HOME", ".config")) + "/opencode"

    def sources(self) -> list[str]:
        folder = folder_from("XDG_DATA_HOME", ".local/share") + "/opencode"
        found = [path for path in files(folder, (".db",), 0) if os.path.basename(path).startswith("opencode")]
        named = os.path.normpath(os.path.join(folder, os.environ.get("OPENCODE_DB", "")))
        return [*found, named] if named not in found and os.path.isfile(named) else found

    def ask(self, headless: Headless, prompt: str) -> str:
        if headless.model and "/" not in headless.model:
            raise MemkitError(f"opencode wants PROVIDER/MODEL, not {headless.model}; fix MEM_EXTRACTOR_MODEL")
        if re.match(r"\D*[01]\.", headless.run("--version")):
            return self._ask_version_1(headless, prompt)
        return self._ask_version_2(headless, prompt)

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
        config = mapping(parse_json(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}", "OPENCODE_CONFIG_CONTENT"))
        return headless.run(
            *("run", "--pure", "--agent", "memkit", "--title", "memkit", *headless.model_flags),
            prompt=prompt,
            OPENCODE_DB=":memory:",
            OPENCODE_DISABLE_PROJECT_CONFIG="1",
            OPENCODE_CONFIG_CONTENT=json.dumps({**config, "agent": {"memkit": agent}, "share": "disabled"}),
        )


CLIENT = Opencode()
