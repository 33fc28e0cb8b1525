"""Connects memkit to Qwen Code."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ..memory import epoch
from ..project import checkout_root
from ..state.turns import PLAN, SUMMARY, Turn
from .common.client import COMPACTION, END, IDLE, PROMPT, TOOL, Call, Client, Event
from .common.own_notes import OwnNote, folder_set_in, folders_named, recorded_folder
from .common.reader import (
    WAKING,
    PairingReader,
    Record,
    entries,
    files,
    listed,
    mapping,
    rejected,
    reply,
    string,
    text_of,
    turn,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common.headless import Headless
    from .common.wiring import Wiring

ATTACHED_FILES = "--- Content from referenced files ---"
COMMAND_SLOTS = r"(?P<argument>\{\{args\}\})|[!@]\{[^{}]*\}"
OWN_MEMORY = r"/projects/-[^/]*/memory/|/\.qwen/memories/"
MID_TURN = "[User message received during tool execution]:"
# No flag turns all its tools off. Should a later version add one, --max-tool-calls stops the run at the first call.
TOOLS = (
    "agent,ask_user_question,cron_create,cron_delete,cron_list,edit,enter_plan_mode,enter_worktree,exit_plan_mode,"
    "exit_worktree,get_goal,glob,grep_search,list_agents,list_directory,loop_wakeup,monitor,notebook_edit,read_file,"
    "read_mcp_resource,record_artifact,report_findings,run_shell_command,send_message,skill,task_stop,todo_write,"
    "tool_call,tool_search,update_goal,web_fetch,web_search,write_file,zoom_image"
)


class Recording(PairingReader):
    """Reads a chat, whose records are shaped like Claude Code's and whose messages like Gemini CLI's."""

    client = "qwen-code"
    added_tags = ("hook_context", "state_snapshot", "qwen:user-prompt-submit-context")
    notices = (
        r"<(?:teammate|cross-session)-message[ >]|\w+ hook (?:feedback|blocking error)\b",
        r"Base directory for this skill:",
        r"You are Qwen Code, an interactive CLI agent\.",  # the text of /init
    )
    known = "user|assistant|tool_result|system"

    @staticmethod
    def claims(record: Record) -> bool:
        return "sessionId" in record and ("systemPayload" in record or "parts" in mapping(record.get("message")))

    def calls_in(self, record: Record) -> dict[str, Record]:
        calls = _parts(record, "functionCall")
        return {string(call.get("id")): {"name": call.get("name"), "input": call.get("args")} for call in calls}

    def read(self, record: Record) -> list[Turn]:
        kind, when = record.get("type"), record.get("timestamp")
        if record.get("isSidechain"):
            self.state["child"] = True
            return []
        self.note("id", record.get("sessionId"))
        self.move_to(record.get("cwd"))
        self.tell("branch", record.get("gitBranch"))
        if kind == "user":
            self.note_prompt(record.get("parentUuid"), when)
            return turn("user", self._prompt(record), when)
        if kind == "assistant":
            self.calls.update(self.calls_in(record))
            return reply(mapping(record.get("message")).get("parts"), when)
        if kind == "tool_result":
            return [made for result in _parts(record, "functionResponse") for made in self._result(result, record)]
        subtype, payload = record.get("subtype"), mapping(record.get("systemPayload"))
        if subtype == "custom_title":
            self.tell("title", payload.get("customTitle"))
        elif subtype == "rewind":
            self.take_back(record.get("parentUuid"), epoch(string(when)))
        elif subtype == "slash_command" and payload.get("sentToModel"):  # the next prompt is its expansion
            self.state["expanding"] = True
            return turn("user", self.typed(string(payload.get("rawCommand"))), when)
        elif subtype == "chat_compression":
            history = "".join(text_of(message.get("parts")) for message in listed(payload.get("compressedHistory"))[:2])
            summary = history.partition("<state_snapshot>")[2].partition("</state_snapshot>")[0]
            return reply(summary, when, SUMMARY)
        return []

    def _prompt(self, record: Record) -> str:
        from .common.templates import templates_in, without_template

        is_prompt = record.get("subtype") in (None, "mid_turn_user_message")
        sent = text_of(mapping(record.get("message")).get("parts"))
        if not is_prompt or record.get("provenance") not in (None, "real_user") or re.match(WAKING, sent):
            self.note_notice()
            return ""
        if self.state.pop("expanding", False):
            return ""
        text = self.typed(_unexpanded(sent, string(mapping(record.get("systemPayload")).get("displayText"))))
        # A headless run records only a custom command's expansion, unless a hook added to it.
        templates = templates_in(COMMAND_SLOTS, CLIENT.home() + "/commands", f"{self.place()[2]}/.qwen/commands")
        return without_template(text.removeprefix(MID_TURN).strip(), templates)

    def _result(self, result: Record, record: Record) -> list[Turn]:
        call_id, when, response = string(result.get("id")), record.get("timestamp"), mapping(result.get("response"))
        call, outcome = self.answered(call_id), mapping(record.get("toolCallResult"))
        if outcome.get("status") == "cancelled":
            return rejected(call_id, when, call.get("name"), call.get("input"))
        if outcome.get("errorType") == "execution_denied":
            return []
        if call.get("name") == "exit_plan_mode":
            return [] if "error" in response else reply(mapping(call.get("input")).get("plan"), when, PLAN)
        whole = string(response.get("output") or response.get("error"))
        output = _printed(whole)
        if call.get("name") == "ask_user_question" and output.startswith("User has provided"):
            from .common.questions import exchanges

            _, *parts = re.split(r"(?m)^\*\*(.*?)\*\*: ", output)
            return exchanges(self, call.get("input"), dict(zip(parts[::2], map(str.strip, parts[1::2]))), when)
        # Older versions call a command a success whatever its status.
        failed = "error" in response or (
            output != whole and bool(re.match("[1-9]", whole.rpartition("\nExit Code: ")[2]))
        )
        return self.action(call_id, when, call.get("name"), call.get("input"), output, failed=failed)


def _parts(record: Record, kind: str) -> list[Record]:
    return [mapping(part[kind]) for part in listed(mapping(record.get("message")).get("parts")) if kind in part]


def _unexpanded(sent: str, shown: str) -> str:
    """Returns a prompt without a command's template or attached files. Only `sent` has long pastes in full."""
    return shown if re.match(r"/[\w:-]+(?:\s|$)", shown) else sent.partition(ATTACHED_FILES)[0]


def _printed(result: str) -> str:
    """Returns what a command printed, without the rest of its result, which repeats the command."""
    if not result.startswith("Command: "):
        return result
    output = result.partition("\nDirectory: ")[2].partition("\nOutput: ")[2]
    output = output.rpartition("\nExit Code: ")[0] or output
    return output.removesuffix("\nError: (none)").removeprefix("(empty)")


def _runtime_folder(home: str) -> str:
    """Returns the folder in which the client now keeps its chats and notes."""
    chosen = folder_set_in(home + "/settings.json", "advanced", "runtimeOutputDir")
    return os.environ.get("QWEN_RUNTIME_DIR") or chosen or home


class Qwen(Client):
    name, reader, variables, default_home = "qwen", Recording, ("QWEN_HOME", "QWEN_RUNTIME_DIR"), ".qwen"
    project_files, personal_files = ("QWEN.md", "AGENTS.md", ".qwen/QWEN.local.md"), ("QWEN.md", "AGENTS.md")
    doubts, settings_files = ("fileName", "folderTrust"), ("settings.json", ".qwen/settings.json")
    rule_folders = (".qwen/rules",)
    has_own_memory = True
    # Not SessionStart, whose context is lost on a resume, nor SubagentStart, whose context built-in agents never get.
    events = {
        "UserPromptSubmit": PROMPT,
        "PostToolUse": TOOL,
        "PostToolUseFailure": TOOL,
        "PostCompact": COMPACTION,
        "Stop": IDLE,  # a headless run has no SessionEnd
        "SessionEnd": END,
    }

    def sources(self) -> list[str]:
        folders = dict.fromkeys((_runtime_folder(self.home()), self.home()))
        projects = [project for folder in folders for project in entries(folder + "/projects")]
        return [path for project in projects for path in files(project.path + "/chats", (".jsonl",), 0)]

    def wiring(self) -> Wiring:
        from .common.wiring import AllowRules, Hooks, Wiring

        tools = "^(read_file|edit|write_file|notebook_edit|run_shell_command)$"
        hooks = Hooks(self.home() + "/settings.json", self.name, dict.fromkeys(self.events, 10), PostToolUse=tools)
        hooks.label = {"name": "memkit"}
        # Under the tool's own name, a rule would also give the shell to headless runs, which otherwise have none.
        return Wiring(self.name, self.home(), hooks, AllowRules(hooks.path, "Bash({} *)"))

    def meaning(self, event: Event) -> str:
        if event.name == "UserPromptSubmit":
            if not event.field("prompt").strip():
                return ""  # it also fires after every round of tool calls
            event.payload["prompt"] = _unexpanded(event.field("prompt"), event.field("submitted_prompt"))
        path = string(mapping(event.payload.get("tool_input")).get("file_path"))
        if path and re.search(OWN_MEMORY, path):
            return ""  # its own memory writer looks like the session, and would use up what is meant for that
        return super().meaning(event)

    def call(self, event: Event) -> Call:
        call = super().call(event)
        if call.command:
            response = mapping(event.payload.get("tool_response"))
            call.output = _printed(call.output or text_of(response.get("llmContent")))
        return call

    def process(self) -> str:
        return os.environ.get("QWEN_CODE_LAUNCHER_PID", "")

    def own_notes(self, home: str) -> Iterator[OwnNote]:
        """Yields the notes. Several folders can share a name under projects/, so the records decide which it is."""
        base = os.environ.get("QWEN_CODE_MEMORY_BASE_DIR") or _runtime_folder(home)
        yield from (OwnNote(note, [""]) for note in files(base + "/memories", (".md",)))
        projects = entries(base + "/projects")
        recorded = {recorded_folder(path) for each in projects for path in files(each.path + "/chats", (".jsonl",), 0)}
        roots = set(map(checkout_root, filter(os.path.isabs, recorded)))
        for project in projects:
            if notes := files(project.path + "/memory", (".md",)):
                about = folders_named(project.name, roots)
                yield from (OwnNote(note, about) for note in notes)

    def ask(self, headless: Headless, prompt: str) -> str:
        flags = ("--safe-mode", "--chat-recording=false", "--max-tool-calls=0", f"--exclude-tools={TOOLS}")
        return headless.run(*flags, *headless.model_flags, "--system-prompt", headless.SYSTEM, prompt=prompt)


CLIENT = Qwen()
