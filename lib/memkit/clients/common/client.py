"""What memkit needs to know of a client, with the answers that hold for most."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...state.hook_session import HookSession
    from .headless import Headless
    from .reader import DatabaseReader, Reader
    from .wiring import Wiring


PROMPT, COMPACTION, END, IDLE = "prompt", "compaction", "end", "idle"  # what an event can mean


class Event:
    """What a client sends to a hook."""

    def __init__(self, payload: dict[str, Any]) -> None:
        self.payload, self.name = payload, payload.get("hook_event_name", "")

    def field(self, name: str) -> str:
        value = self.payload.get(name)
        return value if isinstance(value, str) else ""

    def transcript(self, start: int, size: int) -> bytes:
        try:
            with open(self.field("transcript_path"), "rb") as file:
                file.seek(start)
                return file.read(size)
        except (OSError, ValueError):
            return b""


class Client:
    name: str  # also that of its command
    reader: type[Reader]
    variables: tuple[str, ...]  # those that move its files
    events = {"UserPromptSubmit": PROMPT, "PreCompact": COMPACTION, "SessionEnd": END}

    def wiring(self) -> Wiring:
        """What set-up puts in its folder."""
        raise NotImplementedError

    def ask(self, headless: Headless, prompt: str) -> str:
        """Its own model's reply, with no tools, no hooks and no saved session."""
        raise NotImplementedError

    def database_reader(self) -> type[DatabaseReader] | None:
        """For a client that keeps its sessions in SQLite."""
        return None

    def meaning(self, event: Event) -> str:
        return self.events.get(event.name, "")

    def is_attended(self, event: Event, session: HookSession) -> bool:
        """Whether a person reads the answers. Where the client does not say, a second prompt does."""
        return bool(event.payload.get("attended", session.prompted))

    def before_prompt(self, event: Event, session: HookSession) -> None:
        """Tell the session of what happened without an event."""

    def to_capture(self, event: Event) -> tuple[str, str]:
        """A session's id or a transcript's path; neither if the client kept none."""
        path = event.field("transcript_path")
        return "", os.path.abspath(path) if os.path.isfile(path) else ""
