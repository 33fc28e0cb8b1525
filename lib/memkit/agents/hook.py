"""Reads one event of a client, and passes it to its handler.

Whatever goes wrong is logged, and the prompt or the call goes through.
"""

from __future__ import annotations

import os
import sys

from .. import errors
from ..clients import load_client
from ..clients.common.client import SUBAGENT, TOOL, Event
from ..errors import MemkitError
from ..files import parse_json
from ..settings import ON
from ..state.folder import MachineState, State
from ..workspace import Workspace
from . import background
from .handlers import HANDLERS
from .occasion import Occasion

SECONDS = 2.0
MAX_PAYLOAD = 16 << 20


class Hook:
    def __init__(self, client: str, *, dry_run: bool) -> None:
        self.name, self.client, self.dry_run = client, load_client(client), dry_run
        self.state: State | MachineState = MachineState()
        self.doing = "waiting for the client's payload"
        self.occasion: Occasion | None = None
        self.problems: list[str] = []

    def run(self) -> None:
        if os.environ.get("MEM_OFF", "").lower() in ON:
            return
        errors.held = self.problems
        background.set_deadline(SECONDS, self._give_up)
        try:
            event = _read_event()
            if os.environ.pop("MEM_PLUGIN_IS_NEW", "") and self.client.sender(event) is self.client:  # see plugin.sh
                background.start(self.name, background.PLUGIN)
            self._handle(event)
        except Exception as error:
            self.problems.append(errors.describe(error))
            if os.environ.get("MEM_DEBUG"):
                raise
        finally:
            self._log()

    def _handle(self, event: Event) -> None:
        self.client = self.client.sender(event)
        meaning = self.client.meaning(event)
        if not meaning or (event.field("agent_id") and meaning not in (TOOL, SUBAGENT)):  # a sub-agent's prompt or end
            return
        self.doing = "opening the vault"
        workspace = Workspace(dry_run=self.dry_run, folder=event.field("cwd"))
        self.state = workspace.state
        if workspace.settings.is_on("MEM_OFF"):
            return
        self.doing, self.occasion = f"handling {event.name[:40]}", Occasion(workspace, self.client, event, self.name)
        # The session is no longer idle. A call does not show that: a client's own agent may make one after a turn.
        if meaning != TOOL and not self.dry_run and self.occasion.session.idle_mark.exists():
            self.occasion.session.idle_mark.remove()
        HANDLERS[meaning](self.occasion)

    def _give_up(self) -> None:
        if self.occasion and self.occasion.is_reading:
            self.doing = "reading the notes; the index is finished in the background"
            if not self.dry_run:
                background.start(self.client.name, background.INDEX)  # or a large one would never be finished
        self.problems.append(f"gave up after {SECONDS:g} s while {self.doing}")
        self._log()

    def _log(self) -> None:
        for problem in self.problems:
            print(f"{errors.program}: {errors.printable(problem)}", file=sys.stderr)
        if self.problems and not self.dry_run:
            from ..state.journal import log_problems

            log_problems(self.state, self.client.name, self.problems)


def _read_event() -> Event:
    """Reads the payload until it parses, so that a client need not close stdin."""
    data, is_open = bytearray(os.environb.pop(b"MEM_PAYLOAD", b"")), True  # lib/filter.sh has read that much
    while True:
        if len(data) > MAX_PAYLOAD:
            raise MemkitError(f"the payload is larger than the limit of {MAX_PAYLOAD:,} bytes")
        try:
            if not is_open or data[-100:].rstrip().endswith(b"}"):
                payload = parse_json(data.decode(errors="replace").removeprefix("\ufeff"), "the payload")
                break
        except MemkitError:
            if not is_open:
                raise
        data += (piece := os.read(sys.stdin.fileno(), 1 << 18))
        is_open = bool(piece)
    if not (isinstance(payload, dict) and Event(payload).field("hook_event_name")):
        raise MemkitError("the payload is not a JSON object with a hook_event_name")
    return Event(payload)
