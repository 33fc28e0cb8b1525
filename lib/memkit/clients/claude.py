"""Claude Code."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Mapping

from .common.client import Client, Event
from .common.reader import Reader, Record, entries, files, mapping, root, text_of, turn
from .common.speech import said, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..state.hook_session import HookSession
    from ..state.sessions import Turn
    from .common.headless import Headless
    from .common.wiring import Wiring


MAX_QUEUE = 100


class Transcript(Reader):
    """A message typed while the agent works is queued, and may never get a line of its own.

    So a queued message is held until its line comes, and given as it is if none does. The mark keeps the length of the
    queue and checksums of what was given early, so that a line that comes in a later read does not repeat it.
    """

    client = "claude-code"

    def __init__(self, path: str, state: Record) -> None:
        super().__init__(path, state)
        self.queue: list[list[Turn]] = [[] for _ in range(state.get("queued", 0))]
        self.delivered: list[Turn] = []
        self.given: list[int] = list(state.get("given", ()))

    @staticmethod
    def sources(environ: Mapping[str, str]) -> list[str]:
        home = root(environ, "CLAUDE_CONFIG_DIR", ".claude")
        projects = entries(f"{home}/projects") if home else []
        return [path for project in projects for path in files(project.path, (".jsonl",), depth=0)]

    @staticmethod
    def claims(record: Record) -> bool:
        if record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict):
            return True
        return (
            "type" in record
            and not {"role", "projectHash", "payload"} & record.keys()
            and ("sessionId" in record or "leafUuid" in record)
        )

    def wanted(self, line: bytes) -> bool:
        # Inside a JSON string a quote is escaped, so text can't imitate a key.
        if b'"tool_use_id":' in line[:1024]:
            return b'"text"' in line
        return b'"text"' in line or b'"user"' in line or b'"queue' in line

    def read(self, record: Record) -> list[Turn]:
        kind = record.get("type")
        if record.get("isSidechain"):
            self.state["child"] = True
            return []
        self.move_to(record.get("cwd"))
        self.note("id", record.get("sessionId"))
        message, attachment = mapping(record.get("message")), mapping(record.get("attachment"))
        if kind == "queue-operation":
            self._follow_queue(record)
        elif kind == "user":
            return self._prompt(record, message.get("content"), record.get("timestamp"))
        elif attachment.get("type") == "queued_command":
            return self._prompt(attachment, attachment.get("prompt"), record.get("timestamp"))
        elif kind == "assistant" and not record.get("isApiErrorMessage") and message.get("model") != "<synthetic>":
            if not self.queue:
                self.given.clear()
            delivered, self.delivered = self.delivered, []
            return delivered + turn("assistant", said(text_of(message.get("content"))), record.get("timestamp"))
        return []

    def finish(self) -> list[Turn]:
        early = self.delivered + [held for entry in self.queue for held in entry]
        given = self.given + [zlib.crc32(held["content"].encode()) for held in early]
        self.state.update(queued=len(self.queue), given=given[-MAX_QUEUE:])
        return early

    def _follow_queue(self, record: Record) -> None:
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
        return turn("user", text, when) if human else []


class Claude(Client):
    name, reader, variables = "claude", Transcript, ("CLAUDE_CONFIG_DIR",)

    def wiring(self) -> Wiring:
        from .common.wiring import ALLOWED, AllowList, Hooks, Wiring, folder_from

        folder = folder_from("CLAUDE_CONFIG_DIR", ".claude")
        hooks = Hooks(folder + "/settings.json", self.name, dict.fromkeys(self.events, 10))
        rules = AllowList(hooks.path, [f"Bash({command}:*)" for command in ALLOWED])
        return Wiring(self.name, folder, hooks, rules, skills=folder + "/skills")

    def is_attended(self, event: Event, session: HookSession) -> bool:
        return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")

    def ask(self, headless: Headless, prompt: str) -> str:
        flags = ("--no-session-persistence", "--safe-mode", "--strict-mcp-config", "--tools", "")
        return headless.run("--print", *flags, "--system-prompt", headless.SYSTEM, prompt=prompt)


CLIENT = Claude()
