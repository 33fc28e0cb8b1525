"""Shows what awaits review, and on a terminal asks about each item in turn."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..capture.candidate import comparable
from ..capture.excerpt import typed_in
from ..errors import MemkitError, printable, warn
from ..index import words
from ..index.similar import alike_groups, similar_to
from ..memory import Memory
from ..state.sessions import Sessions
from ..store.proposals import Proposal
from ..store.review import Verdicts, may_reword
from ..workspace import Workspace
from .proposal import proposal_lines
from .reply import indented, label, listed, scope_of

ALIKE = 0.4  # low, since likeness only orders them
Decision = tuple[str, dict[str, Any]]  # y, n or s, and the edits that go with a y


def together(memories: Sequence[Memory]) -> list[Memory]:
    """Returns the memories in their order, except that each follows the one that it is most like."""
    texts = [set(stems) for stems in words.stems(memory.text for memory in memories)]
    return [memory for group in alike_groups(memories, texts, ALIKE) for memory in group]


def item_lines(item: Memory | Proposal, workspace: Workspace, *, in_full: bool = False) -> list[str]:
    """Returns an item with its evidence, and `in_full` also with the turn before that and the memories like it."""
    if isinstance(item, Proposal):
        return proposal_lines(item)
    old = workspace.index.get(item.supersedes) if item.supersedes else None
    similar = similar_to(workspace.index, [item])[item.id] if in_full else []
    details = (
        listed(scope_of(item), item.created, item.session and f"session {Sessions.short(item.session)}"),
        in_full and _turn_before(item, workspace),
        item.evidence and f'evidence: "{item.evidence}"',
        item.wish and f"an agent stored it; confirming makes it {item.wish}",
        old and f"would replace {old.id}: {old.summary()}",
        *(f"like {one.id} {label(one)} {one.summary()}" for one in similar),
    )
    return [f"{item.id} {label(item)} {indented(item.text)}", *(f"  {line}" for line in details if line)]


def _turn_before(memory: Memory, workspace: Workspace) -> str:
    """Returns a line with the end of what the agent had said before the quote, or "" if that is not known."""
    with suppress(OSError):  # its session is on another machine
        for typed in typed_in(memory.session, Sessions(workspace.state).turns(memory.session)):
            if typed.before and memory.evidence and comparable(memory.evidence) in comparable(typed.text):
                return f'after:    "…{typed.before}"'
    return ""


def _read(question: str, text: str = "") -> str:
    """Returns a typed line, which starts out as `text` where Python has line editing."""
    with suppress(ImportError):
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(text))
    return input(question).strip()


def _ask(item: Memory | Proposal, workspace: Workspace) -> Decision:
    """Asks until the user gives y, n, s or u. An edit is shown, and then asked about. Quitting raises EOFError."""
    edits: dict[str, Any] = {}
    question = "keep it?" if isinstance(item, Memory) else "accept it?"
    text = item.text if isinstance(item, Memory) else item.fields.get("text", "")
    changes = "[e]dit, [m]ove, " if may_reword(item) else ""
    while True:
        answer = _read(f"{question} [y]es, [n]o, {changes}[s]kip, [u]ndo, [q]uit: ").lower() or "s"
        if answer in ("q", "quit"):
            raise EOFError
        if answer in ("y", "yes", "n", "no", "s", "skip", "u", "undo"):
            return answer[0], edits
        if changes and answer in ("e", "edit"):
            text = edits["text"] = _read("text: ", printable(" ".join(text.split()))) or text
            print(f"  it now reads: {printable(text)}")
        elif changes and answer in ("m", "move") and (name := _read("to which project, or global: ")):
            try:
                edits["project"] = None if name == "global" else workspace.naming.in_full(name)
            except MemkitError as error:
                warn(str(error))


def ask_each(waiting: Sequence[Memory | Proposal], workspace: Workspace) -> Verdicts:
    """Asks about each item, and acts on the answers however the review ends. Until then, any can be undone."""
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    decisions: list[Decision] = []
    with suppress(EOFError, KeyboardInterrupt, OSError):
        while (at := len(decisions)) < len(waiting):
            lines = item_lines(waiting[at], workspace, in_full=True)
            print(printable("\n".join([f"\n{at + 1} of {len(waiting)}, {len(waiting) - at} left", *lines])))
            decision = _ask(waiting[at], workspace)
            decisions = decisions[:-1] if decision[0] == "u" else [*decisions, decision]
            if len(decisions) == len(waiting) and _read("that was the last; Enter saves, [u]ndo: ").lower()[:1] == "u":
                decisions.pop()
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    verdicts = Verdicts(workspace)
    for item, (answer, edits) in zip(waiting, decisions):
        try:
            if answer != "s":
                verdicts.decide(*(([item], [], edits) if answer == "y" else ([], [item], {})))
        except MemkitError as error:
            warn(f"{item.id} still awaits review: {error}")
    return verdicts
