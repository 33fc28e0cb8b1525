"""Connects memkit to Codex CLI."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator

from ...errors import MemkitError
from ...files import parse_json, read_text
from ...vault.folder import MAX_NOTE_BYTES
from ..common.client import Client, Event
from ..common.own_notes import OwnNote, existing
from ..common.reader import files, mapping
from .rollout import Rollout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...state.hook_session import HookSession
    from ..common.headless import Headless
    from ..common.wiring import Wiring

PROFILE, HANDBOOK = "memory_summary.md", "MEMORY.md"  # the files of its own memory
INDEX_SECTIONS = r"What.s in Memory|Task \d"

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


class Codex(Client):
    name, reader, variables, default_home = "codex", Rollout, ("CODEX_HOME",), ".codex"
    project_files = personal_files = ("AGENTS.override.md|AGENTS.md",)
    doubts, settings_files = ("untrusted", "project_doc_"), ("config.toml", ".codex/config.toml")
    has_own_memory = True

    def sources(self) -> list[str]:
        folders = (self.home() + "/sessions", self.home() + "/archived_sessions")
        return [path for folder in folders for path in files(folder, (".jsonl", ".jsonl.zst"))]

    def calling_session(self) -> str:
        return os.environ["CODEX_THREAD_ID"]

    def wiring(self) -> Wiring:
        from ..common.parts import OwnFile
        from ..common.wiring import ALLOWED, Hooks, Wiring

        folder = self.home()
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

    def own_notes(self, home: str) -> Iterator[OwnNote]:
        """Lists the summary, which is about the person, and each task group of the handbook."""
        written = existing((home + "/memories", home + "/memories_v2"), PROFILE, HANDBOOK)
        latest = sorted(written, key=os.path.getmtime)[-1:]  # of its memory's two versions, one is in use
        for path in existing(map(os.path.dirname, latest), PROFILE, HANDBOOK):
            try:
                text = read_text(path, MAX_NOTE_BYTES)
            except (OSError, MemkitError):
                yield OwnNote(path, [""])  # whoever reads it then fails too, and says why
                continue
            if os.path.basename(path) == PROFILE:
                yield OwnNote(path, [""], _knowledge(text))
                continue
            yield OwnNote(path, [""], "")  # so that the removal of the file's last group is noticed
            for group in re.split(r"(?m)^# (?=Task Group)", text)[1:]:
                yield from (OwnNote(path, folders, _knowledge(group)) for folders in _folders_of(group))

    def ask(self, headless: Headless, prompt: str) -> str:
        overrides = [word for setting in SETTINGS for word in ("-c", setting)]
        servers = parse_json(headless.run("mcp", "list", "--json", *overrides), "codex's list of MCP servers")
        # The names go inside the value, since Codex splits a key at each dot.
        if names := [json.dumps(mapping(server).get("name"), ensure_ascii=False) for server in servers]:
            overrides += ["-c", "mcp_servers={" + ",".join(name + "={enabled=false}" for name in names) + "}"]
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
    return home.endswith("/.codex") or os.path.realpath(home) == os.path.realpath(CLIENT.home())


def _knowledge(text: str) -> str:
    """Returns a text's sections, without those that only point to sessions, and without marks such as [Task 1]."""
    sections = re.split(r"(?m)^(?=## )", text)[1:]
    return re.sub(r" ?\[Task \d+\]", "", "".join(each for each in sections if not re.match(INDEX_SECTIONS, each[3:])))


def _folders_of(group: str) -> list[list[str]]:
    """Returns the folders that a task group applies to. The members of one list must all be of one project.

    A model writes the field, so it may hold several folders, words between them, or a pattern.
    """
    import glob

    value = " ".join(re.findall(r"(?m)^applies_to: *cwd=([^;\n]*)", group))
    value = re.sub(r"\$HOME\b|\$\{HOME\}", "~", value)
    words = [word.rstrip(".:") for word in re.findall(r"(?<![\w.])[/~][^\s,`'\"()|]*", value)]
    # A folder's name may hold spaces, so the whole value and what is quoted are tried too.
    spelled = [value.strip(" `"), *re.findall(r"[`'\"]([/~].*?)[`'\"]", value), *words]
    paths = [
        os.path.normpath(os.path.expanduser(each)) for each in spelled if each.startswith(("/", "~")) and each != "/"
    ]
    if folders := list(dict.fromkeys(filter(os.path.isdir, paths))):
        return [[folder] for folder in folders[: 1 if folders[0] == paths[0] else None]]
    matched = [each for path in paths for each in glob.glob(path) if os.path.isdir(each)]
    return [matched or paths[:1]]


CLIENT = Codex()
