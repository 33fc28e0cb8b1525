"""Connects memkit to Claude Code."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator

from ..files import is_within
from ..project import git_folder
from ..project.git import folders_from
from ..state.turns import PLAN, SUMMARY, Turn
from .common.client import TOOL, Client, Event
from .common.own_notes import OwnNote, dashed, existing, folder_set_in, folders_named, recorded_folder, settings_in
from .common.reader import (
    WAKING,
    PairingReader,
    Record,
    blocks,
    entries,
    files,
    mapping,
    rejected,
    reply,
    string,
    text_of,
    turn,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..state.hook_session import HookSession
    from .common.headless import Headless
    from .common.wiring import Wiring

MAX_QUEUE = 100  # messages
MAX_NAME = 200  # characters of a name under projects/
PLAN_OPENING = "Implement the following plan:"
PLAN_CLOSING = "If you need specific details from before exiting plan mode"
SUMMARY_CLOSING = "If you need specific details from before|Please continue the conversation|Continue the conversation"
AFTER_TASK = r"(?m)^(?:Read the output file to retrieve the result|Full transcript available at): .*$"
WANTS_TO_CLARIFY = "The user wants to clarify these questions"  # the client's words, in place of the human's
REFUSED = ("The user doesn't want to", "[Request interrupted", "Permission to use", "<tool_use_error>Sibling tool call")


class Transcript(PairingReader):
    """Reads a transcript, in which a message typed while the agent works is queued, and may never get its own line.

    So a queued message is held until its line comes, and returned as it is if none does. The mark keeps the length of
    the queue and checksums of the messages returned early (`given`), so that a later read does not repeat them.
    """

    client = "claude-code"
    added_tags = (r"ide_\w+", r"local-command-\w+", "bash-stdout", "bash-stderr", "user-prompt-submit-hook")
    notices = (
        r"<(?:local-command-\w+|bash-(?:input|stdout|stderr)|teammate-message|cross-session-message)[ >]",
        rf"{PLAN_OPENING}|\w+ hook (?:feedback|blocking error)\b|Operation stopped by hook:",
        r"This session is being continued from|Caveat: The messages below were generated",
        r'\{"task_id":',
        r"Base directory for this skill:|Unknown (?:skill|slash command): \S+$",
    )
    known = (
        r"user|assistant|system|attachment|progress|summary|queue-operation|\w+-title|file-history-[\w-]+|last-prompt"
        r"|\w+-link|agent-[\w-]+|(?:permission-)?mode|tag|worktree-state|relocated|bridge-session|atis-latch"
        r"|attribution-snapshot|content-replacement|cost-state|api-request[\w-]*|call-started|tools-used"
    )

    def __init__(self, path: str, state: Record) -> None:
        super().__init__(path, state)
        self.queue: list[list[Turn]] = [[] for _ in range(state.get("queued", 0))]
        self.delivered: list[Turn] = []
        self.given: list[int] = list(state.get("given", ()))

    @staticmethod
    def claims(record: Record) -> bool:
        if record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict):
            return "parts" not in record["message"]  # as Qwen Code's has
        return (
            "type" in record
            and not {"role", "projectHash", "payload", "systemPayload"} & record.keys()
            and ("sessionId" in record or "leafUuid" in record)
        )

    def typed(self, text: str) -> str:
        if "-notification>" in text or re.fullmatch(AFTER_TASK, text):
            text = re.sub(AFTER_TASK, "", text)
        text = super().typed(re.sub(r"\[Request interrupted by user[\w ]{0,40}\]", "", text))
        if text.startswith("<command-"):  # a slash command, of which the arguments are the human's
            return text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
        return text

    def calls_in(self, record: Record) -> dict[str, Record]:
        return {string(call.get("id")): call for call in blocks(record, "tool_use")}

    def read(self, record: Record) -> list[Turn]:
        kind = record.get("type")
        if record.get("isSidechain"):
            self.state["child"] = True
            return []
        if kind == "progress":  # of a command or a sub-agent, which may be in another folder
            return []
        self.move_to(record.get("cwd"))
        self.note("id", record.get("sessionId"))
        self.tell("branch", record.get("gitBranch"))
        message, attachment = mapping(record.get("message")), mapping(record.get("attachment"))
        if kind == "queue-operation":
            self._read_queue(record)
        elif kind == "user":
            content, when = message.get("content"), record.get("timestamp")
            results = [made for block in blocks(record, "tool_result") for made in self._result(block, record)]
            text = text_of(content)
            if re.match(WAKING, text):
                self.note_notice()
            elif text and not results and not _is_clients_own(record):
                self.branch_off(record.get("parentUuid"), when)
            return results + (_plan_or_summary(record, text) or self._prompt(record, text, when)) if text else results
        elif attachment.get("type") == "queued_command":
            return self._prompt(attachment, attachment.get("prompt"), record.get("timestamp"))
        elif kind == "assistant" and not record.get("isApiErrorMessage") and message.get("model") != "<synthetic>":
            if not self.queue:
                self.given.clear()
            self.calls.update(self.calls_in(record))
            delivered, self.delivered = self.delivered, []
            return delivered + reply(message.get("content"), record.get("timestamp"))
        else:
            self._note_title(record)
        return []

    def finish(self) -> list[Turn]:
        early = self.delivered + [held for entry in self.queue for held in entry]
        given = self.given + [zlib.crc32(held["content"].encode()) for held in early]
        self.state.update(queued=len(self.queue), given=given[-MAX_QUEUE:])
        return early + super().finish()

    def _note_title(self, record: Record) -> None:
        """Records the title, the user's own first. A summary before the first message is another session's."""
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
            if reason.startswith(WANTS_TO_CLARIFY):
                return []
            said, by_user = turn("user", self.typed(reason), when), output.startswith(REFUSED[0])
            return (rejected(call_id, when, call.get("name"), call.get("input")) if by_user else []) + said
        if call.get("name") == "AskUserQuestion" and not failed:
            from .common.questions import exchanges

            return exchanges(self, call.get("input"), _answers(mapping(record.get("toolUseResult"))), when)
        if call.get("name") == "ExitPlanMode":
            plan = mapping(call.get("input")).get("plan") or mapping(record.get("toolUseResult")).get("plan")
            return [] if failed else reply(plan, when, PLAN)
        output = re.sub("</?tool_use_error>", "", output)
        return self.action(call_id, when, call.get("name"), call.get("input"), output, failed=failed)

    def _read_queue(self, record: Record) -> None:
        operation, text = record.get("operation"), self.typed(text_of(record.get("content")))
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
        text = self.typed(text_of(content))
        if not text:
            return []
        if (position := self._position(text)) is not None:
            self.queue[position] = []
        self.delivered = [held for held in self.delivered if held["content"] != text]
        if self.given and (check := zlib.crc32(text.encode())) in self.given:
            self.given.remove(check)
            return []
        human = (
            not _is_clients_own(flags)
            and mapping(flags.get("origin")).get("kind") in (None, "human")
            and flags.get("commandMode") in (None, "prompt")
        )
        if human and (entrypoint := string(flags.get("entrypoint"))):
            # Editors use the SDK too, so there a second prompt shows a person.
            is_first, self.state["prompted"] = "prompted" not in self.state, True
            self.tell_attended(not (entrypoint == "sdk-cli" or (entrypoint.startswith("sdk") and is_first)))
        return turn("user", text, when) if human else []


def _answers(result: Record) -> Record:
    """Returns the answer to each question, with the note that the human may have added to it."""
    answers, notes = mapping(result.get("answers")), mapping(result.get("annotations"))
    given = {asked: (answers[asked], mapping(notes.get(asked)).get("notes")) for asked in answers}
    return {asked: list(dict.fromkeys(string(text).strip() for text in texts)) for asked, texts in given.items()}


def _is_clients_own(record: Record) -> bool:
    return bool(record.get("isMeta") or record.get("isCompactSummary") or record.get("promptSource") == "system")


def _plan_or_summary(record: Record, text: str) -> list[Turn]:
    """Returns a plan or a compaction's summary, which the client records as the human's message."""
    when = record.get("timestamp")
    if text.startswith(PLAN_OPENING):
        return reply(text.removeprefix(PLAN_OPENING).partition(PLAN_CLOSING)[0], when, PLAN)
    if record.get("isCompactSummary"):
        summary = text.partition("\n")[2].rpartition("\nSummary:")[2] or text
        return reply(re.split(SUMMARY_CLOSING, summary)[0], when, SUMMARY)
    return []


class Claude(Client):
    name, reader, variables, default_home = "claude", Transcript, ("CLAUDE_CONFIG_DIR",), ".claude"
    project_files, personal_files = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("CLAUDE.md",)
    doubts = ("claudeMdExcludes", "CLAUDE_CODE_DISABLE_CLAUDE_MDS")
    settings_files = ("settings.json", ".claude/settings.json", ".claude/settings.local.json")
    rule_folders, folder_variable = (".claude/rules",), "CLAUDE_PROJECT_DIR"
    has_own_memory = True
    events = {**Client.events, "PostToolUseFailure": TOOL}

    def sources(self) -> list[str]:
        return [path for project in entries(self.home() + "/projects") for path in files(project.path, (".jsonl",), 0)]

    def is_persons_terminal(self) -> bool:
        # Its editor extensions set the variable in their terminals too. The agent's own shell has no terminal.
        return os.isatty(2) and not os.environ.get("CLAUDE_CODE_CHILD_SESSION")

    def wiring(self) -> Wiring:
        from .common.wiring import AllowRules, Hooks, Wiring

        folder = self.home()
        # A failure has no matcher, since any tool's error can be a trigger.
        tools = "Read|Edit|MultiEdit|Write|NotebookEdit|Bash"
        hooks = Hooks(folder + "/settings.json", self.name, dict.fromkeys(self.events, 10), PostToolUse=tools)
        return Wiring(self.name, folder, hooks, AllowRules(hooks.path, "Bash({}:*)"), skills=folder + "/skills")

    def sender(self, event: Event) -> Client:
        if "timestamp" not in event.payload:  # as in all of its own
            return self
        from .copilot import vscode_or

        return vscode_or(self, event)

    def meaning(self, event: Event) -> str:
        if "cursor_version" in event.payload:  # Cursor runs these hooks too, but is told only through its own
            return ""
        # Copilot CLI also runs the hooks in a repository's .claude/, and drops their answer. Its payloads have a time.
        return "" if "COPILOT_PROJECT_DIR" in os.environ and "timestamp" in event.payload else super().meaning(event)

    def is_attended(self, event: Event, session: HookSession) -> bool:
        return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")

    def own_notes(self, home: str) -> Iterator[OwnNote]:
        """Yields the notes. Several folders can share a name under projects/, so the records decide which it is."""
        projects = entries(home + "/projects")
        records = (existing([home], ".claude.json") or [home + ".json"])[0]
        used = set(mapping(settings_in(records).get("projects")))
        used.update(recorded_folder(path) for each in projects for path in files(each.path, (".jsonl",), 0))
        recorded = sorted(filter(os.path.isabs, used))
        with_roots = {*recorded, *map(_root, recorded)}
        owners = {each.path + "/memory": each.name for each in projects}
        if personal := _chosen_folder(home + "/settings.json"):  # the client loads it in every project
            owners[personal] = ""
        for place, name in owners.items():
            if notes := files(place, (".md",), 0):
                about = folders_named(name, with_roots, _name_of) if name else [""]
                yield from (OwnNote(note, about) for note in notes)
        # A project's settings may have come with a clone, so they count only for notes inside that project.
        for folder in filter(folders_from, recorded):
            for chosen in map(_chosen_folder, existing([folder + "/.claude"], "settings.json", "settings.local.json")):
                for note in files(chosen, (".md",), 0) if chosen and chosen not in owners else ():
                    if is_within(os.path.realpath(note), os.path.realpath(_root(folder))):
                        yield OwnNote(note, [_root(folder)])

    def ask(self, headless: Headless, prompt: str) -> str:
        flags = ("--no-session-persistence", "--safe-mode", "--strict-mcp-config", "--tools", "")
        return headless.run("--print", *flags, *headless.model_flags, "--system-prompt", headless.SYSTEM, prompt=prompt)


def _name_of(folder: str) -> str:
    """Returns a folder's name under projects/. A long one is cut, and ends in a hash of the path in base 36."""
    if len(name := dashed(folder)) <= MAX_NAME:
        return name
    checksum, digits = 0, ""
    for unit in memoryview(folder.encode("utf-16", "surrogatepass")).cast("H")[1:]:
        checksum = (checksum * 31 + unit) % 2**32
    checksum = min(checksum, 2**32 - checksum)
    while checksum:
        checksum, digit = divmod(checksum, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:MAX_NAME]}-{digits}"


def _root(folder: str) -> str:
    """Returns the folder whose memory this one uses: all the folders and worktrees of a repository share one."""
    return (git_folder(folder) or (folder,))[0]


def _chosen_folder(settings: str) -> str:
    return folder_set_in(settings, "autoMemoryDirectory")


CLIENT = Claude()
