"""Putting one prompt to a client's own model, with no tools, no hooks and no saved session."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import time
import uuid

from ..errors import MemkitError
from ..files import Lock, make_private_folder, parse_json, write_atomically
from . import process
from .ledger import extractor_folder
from .readers.session import mapping, string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..workspace import Workspace

COMMANDS = {"claude-code": "claude", "codex": "codex", "gemini": "gemini", "opencode": "opencode"}
SYSTEM = "You read text and reply with JSON, as the message asks."
# Set with -c, since --disable refuses a feature that the installed version does not know.
CODEX_FEATURES = (
    "hooks shell_tool unified_exec view_image multi_agent apps plugins browser_use computer_use image_generation"
    " sleep_tool goals tool_suggest memories shell_snapshot"
)
CODEX_SETTINGS = (
    *('web_search="disabled"', "notify=[]", "project_doc_max_bytes=0"),
    *(f"tools.{tool}.enabled=false" for tool in ("update_plan", "experimental_request_user_input")),
    *(f"features.{feature}=false" for feature in CODEX_FEATURES.split()),
)
# A model's entry in Codex's catalog turns tools on whatever the features say, so we pass a copy without these.
CODEX_MODEL: dict[str, object] = {
    **dict.fromkeys(("tool_mode", "multi_agent_version", "apply_patch_tool_type")),
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
GEMINI_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": []},
    "skills": {"enabled": False},
    "context": {"includeDirectoryTree": False},
}


class Headless:
    """It runs in a folder of ours, so that no project's instructions or settings apply."""

    def __init__(self, workspace: Workspace, client: str) -> None:
        self.name = COMMANDS[client]
        self.program = shutil.which(self.name) or ""
        if not self.program:
            raise MemkitError(f"the agent extractor needs {self.name} on PATH; add its folder, or set MEM_EXTRACTOR")
        self.folder = extractor_folder(workspace)
        self.deadline = 0.0

    def ask(self, prompt: str, seconds: float) -> str:
        make_private_folder(self.folder)
        self.deadline = time.monotonic() + seconds
        ways = {"claude": self._claude, "codex": self._codex, "gemini": self._gemini, "opencode": self._opencode}
        return ways[self.name](prompt)

    def _run(self, *arguments: str, prompt: str = "", **variables: str) -> str:
        command, seconds = [self.program, *arguments], self.deadline - time.monotonic()
        return process.run(self.name, command, prompt, seconds, variables=variables, folder=self.folder)

    def _write(self, name: str, text: str) -> str:
        with Lock(self.folder + ".lock"):
            write_atomically(f"{self.folder}/{name}", text.encode())
        return f"{self.folder}/{name}"

    def _claude(self, prompt: str) -> str:
        flags = ("--no-session-persistence", "--safe-mode", "--strict-mcp-config", "--tools", "")
        return self._run("--print", *flags, "--system-prompt", SYSTEM, prompt=prompt)

    def _codex(self, prompt: str) -> str:
        overrides = [word for setting in CODEX_SETTINGS for word in ("-c", setting)]
        for server in parse_json(self._run("mcp", "list", "--json", *overrides), "codex's list of MCP servers"):
            overrides += ["-c", f"mcp_servers.{mapping(server).get('name')}.enabled=false"]
        catalog = mapping(parse_json(self._run("debug", "models"), "codex's list of models"))
        models = [{**mapping(model), **CODEX_MODEL} for model in catalog.get("models", ())]
        path = self._write("codex-models", json.dumps({**catalog, "models": models}))
        overrides += ["-c", f"model_catalog_json={json.dumps(path, ensure_ascii=False)}"]
        flags = ("--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
        return self._run("exec", *flags, *overrides, "-", prompt=prompt)

    def _gemini(self, prompt: str) -> str:
        self._write(".gemini/settings.json", json.dumps(GEMINI_SETTINGS))
        # The folder's settings count only if it is trusted, and --skip-trust is not enough for that.
        variables = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": self._write("system.md", SYSTEM)}
        flags, chat = ("-e", "none", "--allowed-mcp-server-names", "none"), str(uuid.uuid4())
        try:
            return self._run(*flags, "--session-id", chat, prompt=prompt, **variables)
        finally:
            self.deadline = time.monotonic() + 15
            with contextlib.suppress(MemkitError):  # a chat that stays is not captured, since its folder is ours
                self._run("--delete-session", chat, **variables)

    def _opencode(self, prompt: str) -> str:
        if re.match(r"\D*[01]\.", self._run("--version")):
            return self._opencode_1(prompt)
        # Its `run` cannot drop every tool and plugin. Without --standalone, it would start a background service.
        call = ("api", "--standalone", "post", "/api/experimental/generate")
        body = json.dumps({"prompt": prompt}, ensure_ascii=False)
        reply = self._run(*call, "-d", body, OPENCODE_LOG_LEVEL="ERROR")  # or its log would keep the prompt
        return string(mapping(mapping(parse_json(reply, "opencode's reply")).get("data")).get("text"))

    def _opencode_1(self, prompt: str) -> str:
        agent = {"mode": "primary", "prompt": SYSTEM, "permission": {"*": "deny"}}
        config = mapping(parse_json(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}", "OPENCODE_CONFIG_CONTENT"))
        return self._run(
            *("run", "--pure", "--agent", "memkit", "--title", "memkit"),
            prompt=prompt,
            OPENCODE_DB=":memory:",
            OPENCODE_DISABLE_PROJECT_CONFIG="1",
            OPENCODE_CONFIG_CONTENT=json.dumps({**config, "agent": {"memkit": agent}, "share": "disabled"}),
        )
