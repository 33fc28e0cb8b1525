"""Acts on one event of a client. Whatever goes wrong is logged, and the prompt goes through."""

from __future__ import annotations

import json
import os
import sys
import time

from .. import errors
from ..errors import MemkitError
from ..files import parse_json, remove
from ..settings import ON, state_home
from . import background
from .deadline import set_deadline
from .session import Session, save

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..workspace import Workspace

SECONDS, REMOTE_SECONDS, LOCK_SECONDS = 2.0, 1.0, 0.2
MAX_PAYLOAD = 16 << 20
MAX_PROMPT = 200_000  # of a longer one, the two ends are searched for
MAX_SEARCHED = 8 << 20  # bytes of a transcript


class Hook:
    def __init__(self, client: str, *, dry_run: bool) -> None:
        self.client, self.dry_run = client, dry_run
        self.state, self.doing = state_home(), "waiting for the client's payload"
        self.payload: dict[str, Any] = {}
        self.problems: list[str] = []
        self.recalling = False

    def run(self) -> None:
        if os.environ.get("MEM_OFF", "").lower() in ON:
            return
        errors.held = self.problems
        set_deadline(SECONDS, self._give_up)
        try:
            self._act()
        except Exception as error:
            self.problems.append(errors.describe(error))
            if os.environ.get("MEM_DEBUG"):
                raise
        finally:
            self._log()

    def _log(self) -> None:
        for problem in self.problems:
            print(f"{errors.program}: {errors.printable(problem)}", file=sys.stderr)
        if self.problems and not self.dry_run:
            from .journal import log_problems

            log_problems(self.state, self.client, self.problems)

    def _give_up(self) -> None:
        if self.recalling and not self.dry_run:
            background.start(self.client, background.INDEX)  # or a large first index would never be finished
        self.problems.append(f"gave up after {SECONDS:g} s while {self.doing}")
        self._log()

    def _field(self, name: str) -> str:
        value = self.payload.get(name)
        return value if isinstance(value, str) else ""

    def _act(self) -> None:
        from ..workspace import Workspace

        self._read_payload()
        self.doing = "opening the vault"
        workspace = Workspace(dry_run=self.dry_run, folder=self._field("cwd"))
        self.state = workspace.state
        if workspace.settings.is_on("MEM_OFF") or self._field("agent_id"):  # a sub-agent's prompt is a model's
            return
        event, session = self._field("hook_event_name"), Session(workspace.state, self._field("session_id"))
        self.doing = f"handling {event[:40]}"
        if event in ("UserPromptSubmit", "BeforeAgent"):
            self._prompt(workspace, session)
        elif event == "PreCompact" or (event == "PreCompress" and self._field("trigger") == "manual"):
            if not self.dry_run:
                session.compacted()
                session.save()
            self._capture(session)
        elif event == "SessionEnd":
            self._capture(session)
        elif event == "Stop" and self.client == "opencode":  # it has no event for a session's end
            self._capture(session, once_quiet=True)

    def _read_payload(self) -> None:
        """It is whole once it parses, so a client need not close stdin."""
        data = bytearray()
        while True:
            piece = os.read(sys.stdin.fileno(), 1 << 18)
            data += piece
            if len(data) > MAX_PAYLOAD:
                raise MemkitError(f"the payload is larger than the limit of {MAX_PAYLOAD:,} bytes")
            try:
                if not piece or piece.rstrip().endswith(b"}"):
                    self.payload = parse_json(data.decode("utf-8-sig", "replace"), "the payload")
                    break
            except MemkitError:
                if not piece:
                    raise
        if not (isinstance(self.payload, dict) and self._field("hook_event_name")):
            raise MemkitError("the payload is not a JSON object with a hook_event_name")

    def _prompt(self, workspace: Workspace, session: Session) -> None:
        from .injection import Injection

        if self.client == "opencode" and not self.dry_run:
            remove(session.idle_mark)
        prompt = _typed(self._field("prompt"))
        if prompt is None or background.is_indexing(workspace.state):
            return
        if self.client == "gemini":
            self._notice_compaction(session)
        workspace.deadline, workspace.index.patience = time.monotonic() + REMOTE_SECONDS, LOCK_SECONDS
        self.doing, self.recalling = "reading the notes; the index is finished in the background", True
        injection = Injection(workspace, session, prompt, attended=not session.greeted and self._is_attended(session))
        self.doing, self.recalling = "recording what was injected", False
        if injection.text:
            output = {"hookEventName": self._field("hook_event_name"), "additionalContext": injection.text}
            print(json.dumps({"hookSpecificOutput": output}), flush=True)
        if not self.dry_run:
            injection.record(self.client)

    def _is_attended(self, session: Session) -> bool:
        """Whether a person reads the answers. Where the client does not say, a second prompt does."""
        if self.client == "claude":
            return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        if self.client == "codex":
            is_ephemeral = self.payload.get("transcript_path", "") is None
            return not is_ephemeral and b'"source":"exec"' not in self._transcript(0, 4096).replace(b" ", b"")
        return bool(self.payload.get("attended", session.prompted))

    def _transcript(self, start: int, size: int) -> bytes:
        try:
            with open(self._field("transcript_path"), "rb") as file:
                file.seek(start)
                return file.read(size)
        except (OSError, ValueError):
            return b""

    def _notice_compaction(self, session: Session) -> None:
        """No event of Gemini CLI's tells of an automatic compaction, but its transcript gains the summary."""
        path = self._field("transcript_path")
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        start = max(session.offset, size - MAX_SEARCHED)
        if session.primed and size > start and b"<state_snapshot>" in self._transcript(start, size - start):
            session.compacted()
        session.offset = size

    def _capture(self, session: Session, *, once_quiet: bool = False) -> None:
        # opencode keeps every session in one database, which capture finds by itself.
        path = "" if self.client == "opencode" else self._field("transcript_path")
        if not (session.id if self.client == "opencode" else os.path.isfile(path)):
            return  # the client kept no transcript
        if self.dry_run:
            print(f"dry run: capture {path or session.id}", file=sys.stderr)
        elif once_quiet:
            save(session.idle_mark, {"pid": os.getpid()})
            background.start(self.client, background.CAPTURE_ONCE_QUIET, session.id, str(os.getpid()))
        else:
            remove(session.idle_mark)
            background.start(
                self.client, background.CAPTURE, "" if path else session.id, path and os.path.abspath(path)
            )


def _typed(prompt: str) -> str | None:
    """The user's own words, without private spans. None if a client or an agent wrote all of the prompt."""
    lowered = prompt.lower()
    if prompt.lstrip().startswith("<") or any(tag in lowered for tag in ("<private", ";private", "relevant-memories")):
        from ..capture.readers.speech import typed

        if not (prompt := typed(prompt)):
            return None
    return prompt if len(prompt) <= MAX_PROMPT else f"{prompt[: MAX_PROMPT // 2]}\n{prompt[-MAX_PROMPT // 2 :]}"
