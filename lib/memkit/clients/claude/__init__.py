"""Claude Code."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterable, Mapping

from ...state.turns import PLAN, SUMMARY, Turn
from ..common.client import TOOL, Client, Event
from ..common.pairing import PairingReader
from ..common.reader import Record, action, entries, files, mapping, root, string, text_of, turn
from ..common.speech import said, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...state.hook_session import HookSession
    from ..common.headless import Headless
    from ..common.own_notes import OwnNote
    from ..common.wiring import Wiring


MAX_QUEUE = 100

PLAN_OPENING, PLAN_CLOSING = (
    "Implement the following plan:",
    "If you need specific details from before exiting plan mode",
)
WANTS_TO_CLARIFY = "The user wants to clarify these questions"  # the client's words, in place of the human's
REFUSED = ("The user doesn't want to", "[Request interrupted", "Permission to use", "<tool_use_error>Sibling tool call")


class Transcript(PairingReader):
    """A message typed while the agent works is queued, and may never get a line of its own.

    So a queued message is held until its line comes, and given as it is if none does. The mark keeps the length of the
    queue and checksums of what was given early, so that a line that comes in a later read does not repeat it.
    """

    client = "claude-code"

    def __init__(self, path: str, state: Record) -> None:
        super().__init__(path, state)
        self.queue: list[list[Turn]] = [[] for _ in range(state.get("queued", 0))]
        self.delivered: list[Turn] = []
        self.last_place: tuple[object, ...] = ()  # nearly every record repeats it
        self.given: list[int] = list(state.get("given", ()))

    @staticmethod
    def sources(environ: Mapping[str, str]) -> list[str]:
        home = root(environ, "CLAUDE_CONFIG_DIR", ".claude")
        projects = entries(f"{home}/projects") if home else []
        return [path for project in projects for path in files(project.path, (".jsonl",), depth=0)]

    @staticmethod
    def claims(record: Record) -> bool:
        if record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict):
            return "parts" not in record["message"]  # as Qwen Code's has
        return (
            "type" in record
            and not {"role", "projectHash", "payload", "systemPayload"} & record.keys()
            and ("sessionId" in record or "leafUuid" in record)
        )

    def wanted(self, line: bytes) -> bool:
        # Inside a JSON string a quote is escaped, so text can't imitate a key.
        if b'"type":"progress"' in line[:1024]:
            return False
        return any(map(line.__contains__, (b'"user"', b'"text"', b'"tool_use"', b'"queue', b'-title"')))

    def calls_in(self, record: Record) -> dict[str, Record]:
        calls = _blocks(mapping(record.get("message")).get("content"), "tool_use")
        return {string(call.get("id")): call for call in calls}

    def read(self, record: Record) -> list[Turn]:
        kind = record.get("type")
        if record.get("isSidechain"):
            self.state["child"] = True
            return []
        if (place := (record.get("cwd"), record.get("sessionId"), record.get("gitBranch"))) != self.last_place:
            self.last_place = place
            self.move_to(place[0])
            self.note("id", place[1])
            self.tell("branch", place[2])
        message, attachment = mapping(record.get("message")), mapping(record.get("attachment"))
        if kind == "queue-operation":
            self._read_queue(record)
        elif kind == "user":
            content, when = message.get("content"), record.get("timestamp")
            results = [made for block in _blocks(content, "tool_result") for made in self._result(block, record)]
            text = text_of(content)
            return results + (_outline(record, text) or self._prompt(record, text, when)) if text else results
        elif attachment.get("type") == "queued_command":
            return self._prompt(attachment, attachment.get("prompt"), record.get("timestamp"))
        elif kind == "assistant" and not record.get("isApiErrorMessage") and message.get("model") != "<synthetic>":
            if not self.queue:
                self.given.clear()
            self.calls.update(self.calls_in(record))
            delivered, self.delivered = self.delivered, []
            return delivered + turn("assistant", said(text_of(message.get("content"))), record.get("timestamp"))
        else:
            self._note_title(record)
        return []

    def finish(self) -> list[Turn]:
        early = self.delivered + [held for entry in self.queue for held in entry]
        given = self.given + [zlib.crc32(held["content"].encode()) for held in early]
        self.state.update(queued=len(self.queue), given=given[-MAX_QUEUE:])
        return early + super().finish()

    def _note_title(self, record: Record) -> None:
        """A name that the user gave beats the client's. A summary before the first message is another session's."""
        if record.get("type") == "custom-title":
            self.state["named"] = True
            self.tell("title", record.get("customTitle"))
        elif record.get("type") in ("ai-title", "summary") and "folder" in self.state and not self.state.get("named"):
            self.tell("title", record.get("aiTitle") or record.get("summary"))

    def _result(self, result: Record, record: Record) -> list[Turn]:
        call_id, when = string(result.get("tool_use_id")), record.get("timestamp")
        call = self.answered(call_id)
        output, failed = text_of(result.get("content")), bool(result.get("is_error"))
        if failed and output.startswith(REFUSED):  # it never ran, but the human may have said why
            reason = output.partition("the user said:")[2].strip()
            return [] if reason.startswith(WANTS_TO_CLARIFY) else turn("user", typed(reason), when)
        if call.get("name") == "ExitPlanMode":
            plan = mapping(call.get("input")).get("plan") or mapping(record.get("toolUseResult")).get("plan")
            return [] if failed else turn("assistant", said(string(plan)), when, PLAN)
        return action(call_id, when, call.get("name"), call.get("input"), output, failed=failed)

    def _read_queue(self, record: Record) -> None:
        operation, text = record.get("operation"), typed(text_of(record.get("content")))
        if operation == "enqueue":
            command = re.match(r"/[\w:-]+(?:\s|$)|!", text)
            self.queue.append([] if command else turn("user", text, record.get("timestamp")))
            if len(self.queue) > MAX_QUEUE:
                self.delivered += self.queue.pop(0)
        elif operation == "popAll":  # taken back into the editor
            self.queue.clear()
        elif self.queue:
            entry = self.queue.pop(self._position(text) or 0)
            if operation == "remove":  # handed to the running turn; after "dequeue", a line follows
                self.delivered += entry

    def _position(self, text: str) -> int | None:
        return next((at for at, entry in enumerate(self.queue) if entry and entry[0]["content"] == text), None)

    def _prompt(self, flags: Record, content: object, when: object) -> list[Turn]:
        text = typed(text_of(content))
        if not text:
            return []
        if (position := self._position(text)) is not None:
            self.queue[position] = []
        self.delivered = [held for held in self.delivered if held["content"] != text]
        if self.given and (check := zlib.crc32(text.encode())) in self.given:
            self.given.remove(check)
            return []
        human = (
            not (flags.get("isMeta") or flags.get("isCompactSummary") or flags.get("promptSource") == "system")
            and mapping(flags.get("origin")).get("kind") in (None, "human")
            and flags.get("commandMode") in (None, "prompt")
        )
        if human and (entrypoint := string(flags.get("entrypoint"))):
            # Editors use the SDK too, so there a second prompt shows a person.
            is_first, self.state["prompted"] = "prompted" not in self.state, True
            self.tell_attended(not (entrypoint == "sdk-cli" or (entrypoint.startswith("sdk") and is_first)))
        return turn("user", text, when) if human else []


def _blocks(content: object, kind: str) -> list[Record]:
    return [block for block in content if mapping(block).get("type") == kind] if isinstance(content, list) else []


def _outline(record: Record, text: str) -> list[Turn]:
    """A plan or a compaction's summary, which the client puts in the human's mouth."""
    when = record.get("timestamp")
    if text.startswith(PLAN_OPENING):
        return turn("assistant", said(text.removeprefix(PLAN_OPENING).partition(PLAN_CLOSING)[0]), when, PLAN)
    if record.get("isCompactSummary"):
        summary = text.partition("\n")[2].rpartition("\nSummary:")[2] or text
        ends = (
            "If you need specific details from before",
            "Please continue the conversation",
            "Continue the conversation",
        )
        for end in ends:
            summary = summary.partition(end)[0]
        return turn("assistant", said(summary), when, SUMMARY)
    return []


class Claude(Client):
    name, reader, variables = "claude", Transcript, ("CLAUDE_CONFIG_DIR",)
    project_files, personal_files = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("CLAUDE.md",)
    doubts = ("claudeMdExcludes", "CLAUDE_CODE_DISABLE_CLAUDE_MDS")
    settings_files = ("settings.json", ".claude/settings.json", ".claude/settings.local.json")
    rule_folders, folder_variable = (".claude/rules",), "CLAUDE_PROJECT_DIR"
    has_own_memory = True
    events = {**Client.events, "PostToolUseFailure": TOOL}

    def is_persons_terminal(self) -> bool:
        # Its editor extensions set the variable in their terminals too. The agent's own shell has no terminal.
        return os.isatty(2) and not os.environ.get("CLAUDE_CODE_CHILD_SESSION")

    def wiring(self) -> Wiring:
        from ..common.wiring import AllowList, Hooks, Wiring, folder_from

        folder = folder_from("CLAUDE_CONFIG_DIR", ".claude")
        # A failure has no matcher, since any tool's error can be a trigger.
        tools = "Read|Edit|MultiEdit|Write|NotebookEdit|Bash"
        hooks = Hooks(folder + "/settings.json", self.name, dict.fromkeys(self.events, 10), PostToolUse=tools)
        rules = AllowList(hooks.path, "Bash({}:*)")
        return Wiring(self.name, folder, hooks, rules, skills=folder + "/skills")

    def meaning(self, event: Event) -> str:
        # Copilot CLI also runs the hooks in a repository's .claude/, and drops their answer. Its payloads have a time.
        return "" if "COPILOT_PROJECT_DIR" in os.environ and "timestamp" in event.payload else super().meaning(event)

    def is_attended(self, event: Event, session: HookSession) -> bool:
        return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")

    def home(self) -> str:
        return root(os.environ, "CLAUDE_CONFIG_DIR", ".claude") or ""

    def own_notes(self, home: str) -> Iterable[OwnNote]:
        from .own_notes import own_notes

        return own_notes(home)

    def ask(self, headless: Headless, prompt: str) -> str:
        flags = ("--no-session-persistence", "--safe-mode", "--strict-mcp-config", "--tools", "")
        return headless.run("--print", *flags, *headless.model_flags, "--system-prompt", headless.SYSTEM, prompt=prompt)


CLIENT = Claude()
