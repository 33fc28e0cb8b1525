"""Has one handler for each meaning of an event. Each imports only what it uses, since a hook must be quick."""

from __future__ import annotations

import os
import sys

from ..clients.common.client import COMPACTION, END, IDLE, PROMPT, START, SUBAGENT, TOOL, Client
from ..index.filters import Filters
from ..project import checkout_version
from ..recall.block import MAX_MEMORIES
from ..recall.triggers import AT_A_TIME, Activity, triggered_memories
from ..state.folder import MachineState
from ..state.hook_session import HookSession
from ..state.turns import CHANGING
from . import background
from .injection import Injection
from .occasion import LOCK_SECONDS, Occasion

PROMPTS_BETWEEN_REMINDERS = 10
MAX_PROMPT = 200_000  # of a longer one, the two ends are searched for


def on_start(occasion: Occasion) -> None:
    """Briefs a session that begins, or that begins afresh after a compaction."""
    from ..recall.search import warn_of_problems

    if not occasion.open_memories():
        return
    if occasion.event.field("source") in ("compact", "clear"):
        occasion.session.compacted()
    warn_of_problems(occasion.workspace)
    injection = Injection(occasion.workspace, occasion.session.seen)
    occasion.brief(injection)
    occasion.give(injection, "(the session's start)")
    _start_checks(occasion)


def on_prompt(occasion: Occasion) -> None:
    """Injects the memories that a prompt matches or triggers, with the briefing and the notices if they are due."""
    from ..recall.search import relevant

    workspace, session, client, event = occasion.workspace, occasion.session, occasion.client, occasion.event
    if not occasion.open_memories() or (prompt := _typed(client, event.field("prompt"))) is None:
        return
    client.before_prompt(event, session)
    injection, filters, notices = Injection(workspace, session.seen), occasion.filters(), None
    hits = relevant(workspace, prompt, filters, limit=MAX_MEMORIES, seen=session.seen)
    if not session.greeted and client.is_attended(event, session):
        from .notices import Notices

        session.greeted, notices = True, Notices(workspace, workspace.project().scope)
        injection.remarks += notices.lines
    activity = Activity(workspace.projects.folder).of_prompt(prompt)
    triggered = [(memory, None) for memory in triggered_memories(workspace, activity, filters, session.seen, AT_A_TIME)]
    matched = [(hit.memory, hit.reasons) for hit in hits]
    for memory, reasons in sorted([*triggered, *matched], key=lambda each: each[0].is_shared):
        if len(injection.relevant) < MAX_MEMORIES:
            injection.add(memory, reasons)
    if any(root != workspace.checkout for root in session.repositories):
        from .repositories import add_for_prompt

        add_for_prompt(occasion, injection, prompt)
    if not session.prompted:
        from ..recall.briefing import last_session_lines

        injection.last_session = last_session_lines(workspace, workspace.project().of_sessions, session.id)
    occasion.brief(injection)
    session.prompted, session.ended = True, False
    session.prompts += 1
    if session.reminded_at and _may_remind(session):
        MachineState().drop_filters(session.id)
    occasion.give(injection, prompt)
    if notices and not workspace.dry_run:
        notices.mark_given()
    _start_checks(occasion)


def on_tool(occasion: Occasion) -> None:
    """Injects the memories that a tool call triggers. Of parallel calls, only the first injects each memory."""
    from .tool_filter import write_filter

    occasion.workspace.index.looks_for_edits = False
    if not occasion.open_memories():
        return
    injection = _after_call(occasion)
    if injection.lines or injection.remarks or occasion.session.has_changed:
        _give_once(occasion, injection)
    write_filter(occasion, may_remind=_may_remind(occasion.session))


def _give_once(occasion: Occasion, injection: Injection) -> None:
    from contextlib import ExitStack, suppress

    with ExitStack() as held:
        with suppress(OSError):  # a state folder that cannot be written
            held.enter_context(occasion.workspace.state.lock("tool hook", LOCK_SECONDS))
        if saved := occasion.session.if_saved_since():
            occasion.session = saved
            occasion.note_place()
            injection = _after_call(occasion)
        occasion.give(injection, "(a tool call)")


def _after_call(occasion: Occasion) -> Injection:
    workspace, session, call = occasion.workspace, occasion.session, occasion.client.call(occasion.event)
    injection = Injection(workspace, session.seen)
    activity = Activity(workspace.projects.folder).of_call(call.paths, call.command, call.output)
    # Nearly every call triggers nothing, and then the session's exclusions need not be worked out.
    if triggered_memories(workspace, activity, Filters(workspace.project().scope), session.seen, 1):
        for memory in triggered_memories(workspace, activity, occasion.filters(), session.seen, AT_A_TIME):
            injection.add(memory)
    if session.prompted:  # some clients have no event after a compaction in mid-turn
        occasion.brief(injection)
    if session.above or not workspace.checkout:
        from .repositories import add_for_call

        add_for_call(occasion, injection, call, activity)
    if session.prompts and _may_remind(session) and call.paths and _is_edit(occasion):
        from ..recall.briefing import reminders

        if injection.remind(reminders(workspace, workspace.project().scope)):
            session.reminded_at = session.prompts
    return injection


def _may_remind(session: HookSession) -> bool:
    return not session.reminded_at or session.prompts - session.reminded_at >= PROMPTS_BETWEEN_REMINDERS


def _is_edit(occasion: Occasion) -> bool:
    tool = occasion.event.field("tool_name").lower()
    return any(word in tool for word in CHANGING) and not occasion.event.field("error")


def on_subagent(occasion: Occasion) -> None:
    """Injects the critical rules into a sub-agent that starts."""
    from ..recall.briefing import critical

    occasion.workspace.index.looks_for_edits = False
    if occasion.open_memories():
        injection = Injection(occasion.workspace, occasion.session.seen)
        room = min(occasion.budget(), injection.room())
        rules = critical(occasion.workspace, occasion.filters(), room)
        injection.add_standing([rule for rule in rules if rule.id not in injection.seen], room)
        occasion.give(injection, "(a sub-agent's start)")


def on_compaction(occasion: Occasion) -> None:
    """Captures the session so far, and notes that the model will have lost its memories."""
    occasion.session.compacted()
    if source := _to_capture(occasion, has_ended=False):
        background.start(occasion.client.name, background.CAPTURE, *source)


def on_end(occasion: Occasion) -> None:
    """Captures the session."""
    if source := _to_capture(occasion, has_ended=True):
        background.start(occasion.client.name, background.CAPTURE, *source)


def on_idle(occasion: Occasion) -> None:
    """Captures the session once it has stayed quiet, for a client that reports no end."""
    session, client = occasion.session, occasion.client
    if source := _to_capture(occasion, has_ended=True):
        session.idle_mark.overwrite({"pid": os.getpid()})
        processes = str(os.getpid()), client.process()
        background.start(client.name, background.CAPTURE_ONCE_QUIET, session.id, source[1], *processes)


def _to_capture(occasion: Occasion, *, has_ended: bool) -> tuple[str, str] | None:
    """Saves the session, and returns its id and its transcript's path, or None in a dry run or if it has neither."""
    session_id, path = occasion.client.to_capture(occasion.event)
    if occasion.workspace.dry_run:
        if session_id or path:
            print(f"dry run: capture {path or session_id}", file=sys.stderr)
        return None
    occasion.session.ended = has_ended
    if occasion.session.is_known:
        occasion.session.save()
    return (session_id, path) if session_id or path else None


def _start_checks(occasion: Occasion) -> None:
    """Starts the background work that is due: on the notes, the checkout, the followed files and git."""
    workspace, client, root = occasion.workspace, occasion.client.name, occasion.workspace.checkout
    if workspace.dry_run:
        return
    if workspace.index.is_full_check_due():
        background.start(client, background.CHECK)
    stat_digest = root and root.isprintable() and not workspace.index.in_memory and checkout_version(root)
    if stat_digest and any(
        each.index.is_checkout_due(root, stat_digest, workspace.project().names) for each in workspace.stores
    ):
        workspace.note_checkout()
        background.start(client, background.CODE, root)
    # A new session reimports the followed notes, which a running one may have changed. With none yet, capture does it.
    if not occasion.session.is_known and workspace.state.followed_notes.exists():
        background.start(client, background.FOLLOW, root)
    if not occasion.session.is_known and workspace.settings.is_on("MEM_GIT"):
        background.start(client, background.SYNC)


def _typed(client: Client, prompt: str) -> str | None:
    """Returns the user's own words without private spans, or None if a client or an agent wrote all of the prompt."""
    lowered = prompt.lower()
    is_tagged = any(tag in lowered for tag in ("<private", ";private", "relevant-memories"))
    if (is_tagged or prompt.lstrip().startswith("<")) and not (prompt := client.reader("", {}).typed(prompt)):
        return None
    return prompt if len(prompt) <= MAX_PROMPT else f"{prompt[: MAX_PROMPT // 2]}\n{prompt[-MAX_PROMPT // 2 :]}"


HANDLERS = {
    START: on_start,
    PROMPT: on_prompt,
    TOOL: on_tool,
    SUBAGENT: on_subagent,
    COMPACTION: on_compaction,
    END: on_end,
    IDLE: on_idle,
}
