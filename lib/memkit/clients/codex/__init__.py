"""Codex CLI."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping

from ...files import parse_json
from ...state.turns import PLAN, SUMMARY, Turn
from ..common.client import Client, Event
from ..common.reader import Reader, Record, action, files, mapping, root, string, text_of, turn
from ..common.speech import said, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...state.hook_session import HookSession
    from ..common.headless import Headless
    from ..common.own_notes import OwnNote
    from ..common.templates import Template
    from ..common.wiring import Wiring


PROMPT_SLOTS = r"\$\$|(?P<argument>\$[1-9]|\$[A-Z][A-Z0-9_]*)"
ROLES = {"UserMessage": "user", "user_message": "user", "AgentMessage": "assistant", "agent_message": "assistant"}

APPROVAL = "Implement the plan."  # what the client sends when the human accepts one
HANDED_ON = "A previous agent produced the plan below"  # and with the plan, to start on it in a new session

# Set with -c, since --disable refuses a feature that the installed version does not know.
FEATURES = (
    "hooks shell_tool unified_exec view_image multi_agent apps plugins browser_use computer_use image_generation"
    " sleep_tool goals tool_suggest memories shell_snapshot"
)
SETTINGS = (
    *('web_search="disabled"', "notify=[]", "project_doc_max_bytes=0"),
    *(f"tools.{tool}.enabled=false" for tool in ("update_plan", "experimental_request_user_input")),
    *(f"features.{feature}=false" for feature in FEATURES.split()),
)
# A model's entry in Codex's catalog turns tools on whatever the features say, so we pass a copy without these.
MODEL: dict[str, object] = {
    **dict.fromkeys(("tool_mode", "multi_agent_version", "apply_patch_tool_type")),
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


class Rollout(Reader):
    """Only events are read: `response_item` lines repeat them, mixed with the client's own text under role user."""

    client = "codex"
    previous, plan = ("", ""), ""
    prompts: list[Template] | None = None

    @staticmethod
    def sources(environ: Mapping[str, str]) -> list[str]:
        home = root(environ, "CODEX_HOME", ".codex")
        folders = [f"{home}/sessions", f"{home}/archived_sessions"] if home else []
        return [path for folder in folders for path in files(folder, (".jsonl", ".jsonl.zst"))]

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record

    def wanted(self, line: bytes) -> bool:
        if b'"response_item"' in line[:128]:
            return False
        return b'"item_completed"' in line[:256] or any(
            part in line for part in (b'Message"', b'_message"', b'"cwd"', b'"compacted"')
        )

    def read(self, record: Record) -> list[Turn]:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "session_meta" and "child" not in self.state:  # any later header was copied from a parent
            self.state["child"] = "subagent" in mapping(payload.get("source")) or (
                payload.get("thread_source") == "subagent"
            )
            self.note("id", payload.get("id"))
            self.tell_attended(payload.get("source") != "exec")
            self.tell("branch", mapping(payload.get("git")).get("branch"))
            self.move_to(payload.get("cwd"))
            self.name_origin(payload.get("cwd"), mapping(payload.get("git")).get("repository_url"))
        elif kind == "turn_context":
            self.move_to(payload.get("cwd"))
        elif kind == "compacted" and not self.state.get("child"):  # its first line is a preamble
            return turn(
                "assistant", said(string(payload.get("message")).partition("\n")[2]), record.get("timestamp"), SUMMARY
            )
        elif kind == "event_msg" and not self.state.get("child"):
            item = mapping(payload.get("item")) if payload.get("type") == "item_completed" else payload
            return self._message(item, record.get("timestamp")) or self._action(item, record.get("timestamp"))
        return []

    def _message(self, item: Record, when: object) -> list[Turn]:
        form = string(item.get("type"))
        if form not in ROLES:
            return []
        role, text = ROLES[form], text_of(item.get("content") or item.get("message"))
        if role == "user" and text.lstrip().startswith("# "):  # an editor puts its open files and selection first
            text = re.split(r"(?m)^## My request(?: for Codex)?:", text)[-1]
        if role == "user" and text.startswith(HANDED_ON):
            return turn("assistant", said(text.partition("\n\n")[2]), when, PLAN)
        text = self._without_prompt(typed(text)) if role == "user" else said(text)
        if role == "user":
            plan, self.plan = self.plan, ""
            if text == APPROVAL:
                return turn("assistant", plan, when, PLAN) or turn(role, text, when)
        previous, self.previous = self.previous, (form, text)
        in_both_forms = previous[1] == text and previous[0] != form and ROLES.get(previous[0]) == role
        return [] if in_both_forms else turn(role, text, when)

    def _action(self, item: Record, when: object) -> list[Turn]:
        kind, call_id = item.get("type"), item.get("id")
        failed = item.get("status") == "failed" or bool(item.get("exit_code"))
        if kind == "Plan":
            self.plan = said(string(item.get("text")))
        elif kind == "FileChange":
            changes = mapping(item.get("changes"))
            paths = [*changes, *(mapping(change).get("move_path") for change in changes.values())]
            output = string(item.get("stderr"))
            return [
                made
                for path in paths
                for made in action(call_id, when, "apply_patch", {"path": path}, output, failed=failed and bool(path))
            ]
        elif kind == "CommandExecution" and item.get("status") != "declined":
            words = (
                list(map(string, item["command"]))
                if isinstance(item.get("command"), list)
                else [string(item.get("command"))]
            )
            command = words[-1] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)
            parts = map(mapping, item["parsed_cmd"]) if isinstance(item.get("parsed_cmd"), list) else ()
            reads = [part for part in parts if part.get("type") == "read" and not failed]
            ran = action(
                call_id, when, "shell", {"command": command}, string(item.get("aggregated_output")), failed=failed
            )
            return ran + [
                made
                for part in reads
                for made in action(call_id, when, "read", {"path": part.get("path")}, "", failed=False)
            ]
        return []

    def _without_prompt(self, text: str) -> str:
        from ..common.templates import markdown_templates, without_template

        if self.prompts is None:
            home = root(os.environ, "CODEX_HOME", ".codex")
            self.prompts = markdown_templates(files(f"{home}/prompts", (".md",)) if home else (), PROMPT_SLOTS)
        return without_template(text, self.prompts)


class Codex(Client):
    name, reader, variables = "codex", Rollout, ("CODEX_HOME",)
    project_files = personal_files = ("AGENTS.override.md|AGENTS.md",)
    doubts, settings_files = ("untrusted", "project_doc_"), ("config.toml", ".codex/config.toml")
    has_own_memory = True

    def calling_session(self) -> str:
        return os.environ["CODEX_THREAD_ID"]

    def wiring(self) -> Wiring:
        from ..common.parts import OwnFile
        from ..common.wiring import ALLOWED, Hooks, Wiring, folder_from

        folder = folder_from("CODEX_HOME", ".codex")
        seconds = {**dict.fromkeys(self.events, 10), "SessionEnd": 3}
        hooks = Hooks(folder + "/hooks.json", self.name, seconds, PostToolUse="^(Bash|apply_patch)$")
        text = "".join(f'prefix_rule(pattern = {json.dumps(name.split())}, decision = "allow")\n' for name in ALLOWED)
        rules = OwnFile(folder + "/rules/memkit.rules", "allow rules", "#", text)
        advice = "Codex skips hooks until you approve them: start codex, and run /hooks"
        keys = tuple(f"{hooks.path}:{re.sub(r'(?<=.)(?=[A-Z])', '_', event).lower()}:" for event in self.events)
        return Wiring(self.name, folder, hooks, rules, advice=advice, approvals=folder + "/config.toml", approved=keys)

    def meaning(self, event: Event) -> str:
        if event.field("source") == "resume":
            return ""  # a prompt follows, and before it may come a compaction's start, which would brief it twice
        # Its own memory writer looks like a session, and would copy our memories into Codex's.
        return "" if _is_memory_writer(event) else super().meaning(event)

    def is_attended(self, event: Event, session: HookSession) -> bool:
        is_ephemeral = event.payload.get("transcript_path", "") is None
        return not is_ephemeral and b'"source":"exec"' not in event.transcript(0, 4096).replace(b" ", b"")

    def home(self) -> str:
        return root(os.environ, "CODEX_HOME", ".codex") or ""

    def own_notes(self, home: str) -> Iterable[OwnNote]:
        from .own_notes import own_notes

        return own_notes(home)

    def ask(self, headless: Headless, prompt: str) -> str:
        overrides = [word for setting in SETTINGS for word in ("-c", setting)]
        for server in parse_json(headless.run("mcp", "list", "--json", *overrides), "codex's list of MCP servers"):
            overrides += ["-c", f"mcp_servers.{mapping(server).get('name')}.enabled=false"]
        catalog = mapping(parse_json(headless.run("debug", "models"), "codex's list of models"))
        models = [{**mapping(model), **MODEL} for model in catalog.get("models", ())]
        path = headless.write("codex-models", json.dumps({**catalog, "models": models}))
        overrides += ["-c", f"model_catalog_json={json.dumps(path, ensure_ascii=False)}"]
        flags = ("--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
        return headless.run("exec", *flags, *headless.model_flags, *overrides, "-", prompt=prompt)


def _is_memory_writer(event: Event) -> bool:
    home, name = os.path.split(event.field("cwd").rstrip("/"))
    if event.field("transcript_path") or not name.startswith("memories"):
        return False
    moved = os.environ.get("CODEX_HOME")
    return home.endswith("/.codex") or bool(moved and os.path.realpath(moved) == os.path.realpath(home))


CLIENT = Codex()
