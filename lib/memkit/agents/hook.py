"""Acts on one event of a client. Whatever goes wrong is logged, and the prompt or the call goes through."""

from __future__ import annotations

import json
import os
import sys
import time

from .. import errors
from ..clients import load_client
from ..clients.common.client import COMPACTION, IDLE, PROMPT, START, SUBAGENT, TOOL, Event
from ..clients.common.speech import typed
from ..errors import MemkitError
from ..files import parse_json
from ..project import checkout_root, checkout_stamp
from ..settings import ON
from ..state.folder import MachineState, State
from ..state.hook_session import HookSession
from ..upgrade import run_pending
from ..workspace import Workspace
from . import background
from .deadline import set_deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .injection import Injection


SECONDS, REMOTE_SECONDS, LOCK_SECONDS = 2.0, 1.0, 0.2
MAX_PAYLOAD = 16 << 20
MAX_PROMPT = 200_000  # of a longer one, the two ends are searched for


class Hook:
    def __init__(self, client: str, *, dry_run: bool) -> None:
        self.client, self.dry_run = load_client(client), dry_run
        self.state: State | MachineState = MachineState()
        self.doing = "waiting for the client's payload"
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
            from ..state.journal import log_problems

            log_problems(self.state, self.client.name, self.problems)

    def _give_up(self) -> None:
        if self.recalling and not self.dry_run:
            background.start(self.client.name, background.INDEX)  # or a large first index would never be finished
        self.problems.append(f"gave up after {SECONDS:g} s while {self.doing}")
        self._log()

    def _act(self) -> None:
        event = _read_event()
        self.doing = "opening the vault"
        workspace = Workspace(dry_run=self.dry_run, folder=event.field("cwd"))
        self.state = workspace.state
        meaning, agent = self.client.meaning(event), event.field("agent_id")
        if workspace.settings.is_on("MEM_OFF") or not meaning or (agent and meaning not in (TOOL, SUBAGENT)):
            return  # a sub-agent's prompt is a model's
        session = HookSession(workspace.state, event.field("session_id"), agent)
        self.doing = f"handling {event.name[:40]}"
        # A call starts no turn: it may be that of a client's own agent, at work after the last one.
        if meaning != TOOL and not self.dry_run and session.idle_mark.exists():
            session.idle_mark.remove()
        if meaning in (START, PROMPT, TOOL, SUBAGENT):
            self._note_place(workspace, event, session)
            self._speak(workspace, event, meaning, session)
        else:
            if meaning == COMPACTION:
                session.compacted()
            session.ended = meaning != COMPACTION
            if session.is_known and not self.dry_run:
                session.save()
            self._capture(event, session, once_quiet=meaning == IDLE)

    def _note_place(self, workspace: Workspace, event: Event, session: HookSession) -> None:
        """Logs the repository at the session's folder whenever that changes, so that capture need not guess it."""
        here = workspace.projects.here
        clone = workspace.projects.clone_around(here)
        place = [checkout_root(here), clone.fingerprint, clone.origin] if clone else [here]
        if place == session.place or not (session.id and os.path.isdir(here)):
            return
        if not session.place or (event.field("source") == "resume" and not session.began_above(here + "/")):
            session.above, session.repositories = "" if clone else here, []
        session.place = place
        if clone:
            session.work_in(place[0])
        if not self.dry_run:
            from ..capture.visits import record_visit

            record_visit(workspace.state, session.id, os.path.abspath(event.field("cwd") or here))

    def _speak(self, workspace: Workspace, event: Event, meaning: str, session: HookSession) -> None:
        from .injection import Injection

        prompt = _typed(event.field("prompt")) if meaning == PROMPT else ""
        if prompt is None or background.is_indexing(workspace.state):
            return
        workspace.deadline, workspace.index.lock_seconds = time.monotonic() + REMOTE_SECONDS, LOCK_SECONDS
        self.doing, self.recalling = "reading the notes; the index is finished in the background", True
        run_pending(workspace)
        if workspace.projects.is_behind():
            from ..store.projects import follow

            follow(workspace)
        injection = Injection(workspace, session, self.client, event)
        if meaning == TOOL:
            injection.after_call(self.client.call(event))
            if injection.text or session.has_new_exclusions or session.has_moved:
                self._once(event, injection)
            return
        if meaning == START:
            if event.field("source") in ("compact", "clear"):
                session.compacted()
            injection.at_start()
        elif meaning == PROMPT:
            self.client.before_prompt(event, session)
            injection.at_prompt(prompt, attended=not session.greeted and self.client.is_attended(event, session))
            session.ended = False
        else:
            injection.for_subagent()
        self._give(event, injection)
        if meaning != SUBAGENT and not self.dry_run:
            self._start_checks(workspace)
            # For what a session that is still running has noted. Until there is a note, a session's end is soon enough.
            if not session.is_known and workspace.state.followed_notes.exists():
                background.start(self.client.name, background.FOLLOW, workspace.checkout)

    def _start_checks(self, workspace: Workspace) -> None:
        if workspace.index.is_full_check_due():
            background.start(self.client.name, background.CHECK)
        root = workspace.checkout
        stamp = root and root.isprintable() and not workspace.index.in_memory and checkout_stamp(root)
        if stamp and any(
            each.index.is_checkout_due(root, stamp, workspace.projects.current().names) for each in workspace.stores
        ):
            workspace.note_checkout()
            background.start(self.client.name, background.CODE, root)

    def _once(self, event: Event, injection: Injection) -> None:
        """Calls that ran side by side may have found the same memories, and only the first gives them."""
        from contextlib import ExitStack, suppress

        with ExitStack() as held:
            with suppress(OSError):  # a state folder that cannot be written
                held.enter_context(injection.workspace.state.lock("tool hook", LOCK_SECONDS))
            if session := injection.session.if_saved_since():
                self._note_place(injection.workspace, event, session)
                injection = type(injection)(injection.workspace, session, self.client, event)
                injection.after_call(self.client.call(event))
            self._give(event, injection)

    def _give(self, event: Event, injection: Injection) -> None:
        self.doing, self.recalling = "recording what was injected", False
        if injection.text:
            print(json.dumps(self.client.answer(event, injection.text, injection.summary)), flush=True)
        if not self.dry_run:
            injection.record(self.client.name)

    def _capture(self, event: Event, session: HookSession, *, once_quiet: bool) -> None:
        session_id, path = self.client.to_capture(event)
        if not (session_id or path):
            return
        if self.dry_run:
            print(f"dry run: capture {path or session_id}", file=sys.stderr)
        elif once_quiet:
            session.idle_mark.overwrite({"pid": os.getpid()})
            processes = str(os.getpid()), self.client.process()
            background.start(self.client.name, background.CAPTURE_ONCE_QUIET, session.id, path, *processes)
        else:
            background.start(self.client.name, background.CAPTURE, session_id, path)


def _read_event() -> Event:
    """The payload is whole once it parses, so a client need not close stdin."""
    data = bytearray()
    while True:
        piece = os.read(sys.stdin.fileno(), 1 << 18)
        data += piece
        if len(data) > MAX_PAYLOAD:
            raise MemkitError(f"the payload is larger than the limit of {MAX_PAYLOAD:,} bytes")
        try:
            if not piece or data[-100:].rstrip().endswith(b"}"):
                payload = parse_json(data.decode(errors="replace").removeprefix("\ufeff"), "the payload")
                break
        except MemkitError:
            if not piece:
                raise
    if not (isinstance(payload, dict) and Event(payload).field("hook_event_name")):
        raise MemkitError("the payload is not a JSON object with a hook_event_name")
    return Event(payload)


def _typed(prompt: str) -> str | None:
    """The user's own words, without private spans. None if a client or an agent wrote all of the prompt."""
    lowered = prompt.lower()
    is_tagged = any(tag in lowered for tag in ("<private", ";private", "relevant-memories"))
    if (is_tagged or prompt.lstrip().startswith("<")) and not (prompt := typed(prompt)):
        return None
    return prompt if len(prompt) <= MAX_PROMPT else f"{prompt[: MAX_PROMPT // 2]}\n{prompt[-MAX_PROMPT // 2 :]}"
