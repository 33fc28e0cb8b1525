"""Shows what awaits review, and on a terminal asks about each item in turn."""

from __future__ import annotations

import os
import signal
import termios
import tty
from collections.abc import Iterator, Sequence
from contextlib import suppress
from select import select
from typing import Any

from ..capture.candidate import comparable
from ..capture.excerpt import typed_in
from ..errors import MemkitError, printable, warn
from ..index import words
from ..index.similar import alike_groups, similar_to
from ..memory import Memory, shorten
from ..state.sessions import Sessions
from ..store.proposals import Proposal
from ..store.review import Verdicts, may_reword
from ..vault.repeats import Repeats
from ..workspace import Workspace
from . import flags
from .proposal import proposal_lines
from .reply import BOLD, Reply, indented, label, listed, scope_of, styled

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
    times = Repeats(workspace.vault.root).times(item.id) if in_full else 1
    triggers = "; ".join((*item.errors, *item.paths)) if item.kind == "lesson" else ""
    details = (
        listed(scope_of(item), item.created, item.session and f"session {Sessions.short(item.session)}"),
        in_full and _turn_before(item, workspace),
        triggers and f"failure:  {shorten(triggers, 160)}" + (f", in {times} sessions" if times > 1 else ""),
        item.evidence and not (in_full and triggers) and f'evidence: "{item.evidence}"',
        item.wish and f"an agent stored it; confirming makes it {item.wish}",
        in_full and item.status == "pending" and "no agent gets it until you keep it",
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


def _line(question: str, text: str = "") -> str:
    """Returns a typed line, which starts out as `text` where Python has line editing."""
    with suppress(ImportError):
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(text))
    return input(question).strip()


def _keys() -> Iterator[str]:
    """Yields each key as it is pressed. Of a word that comes whole with its Enter, only the first letter counts."""
    while True:
        modes = termios.tcgetattr(0)
        try:
            tty.setcbreak(0, termios.TCSANOW)
            typed = os.read(0, 1)
            while typed[-1:] not in b"\r\n" and select([0], [], [], 0)[0]:
                typed += os.read(0, 1)
        finally:
            termios.tcsetattr(0, termios.TCSANOW, modes)
        if typed in (b"", b"\x04"):
            raise EOFError
        if not typed.startswith(b"\x1b"):  # an arrow key ends in a letter
            yield from (typed[:1] if typed[-1:] in b"\r\n" else typed).decode(errors="replace").lower()


def _ask(item: Memory | Proposal, workspace: Workspace, keys: Iterator[str]) -> Decision:
    """Asks until the user gives y, n, s or u. An edit is shown, and then asked about. Quitting raises EOFError."""
    edits: dict[str, Any] = {}
    question = "keep it?" if isinstance(item, Memory) else "accept it?"
    text = item.text if isinstance(item, Memory) else item.fields.get("text", "")
    changes, allowed = ("[e]dit, [m]ove, ", "ynsuqem") if may_reword(item) else ("", "ynsuq")
    while True:
        print(f"{question} [y]es, [n]o, {changes}[s]kip, [u]ndo, [q]uit: ", end="", flush=True)
        print(key := next(key for key in keys if key in allowed))
        if key == "q":
            raise EOFError
        if key in "ynsu":
            return key, edits
        if key == "e":
            text = edits["text"] = _line("text: ", printable(" ".join(text.split()))) or text
            print(f"  it now reads: {printable(text)}")
        elif name := _line("to which project, or global: "):
            try:
                edits["project"] = None if name == "global" else workspace.naming.in_full(name)
                print(f"  keeping it moves it to {printable(edits['project'] or 'every project')}")
            except MemkitError as error:
                warn(str(error))


def _decisions(waiting: Sequence[Memory | Proposal], workspace: Workspace) -> list[Decision]:
    """Returns the answers that the user gave before they finished, quit or were interrupted."""
    decisions: list[Decision] = []
    keys = _keys()
    with suppress(EOFError, KeyboardInterrupt, OSError, termios.error):
        while (at := len(decisions)) < len(waiting):
            first, *details = item_lines(waiting[at], workspace, in_full=True)
            lines = ["", f"{at + 1} of {len(waiting)}, {len(waiting) - at} left", styled(first, BOLD), *details]
            Reply({}, lines).emit(flags())
            decision = _ask(waiting[at], workspace, keys)
            decisions = decisions[:-1] if decision[0] == "u" else [*decisions, decision]
            if len(decisions) == len(waiting):
                print("that was the last; Enter saves, [u]ndo: ", end="", flush=True)
                decisions = decisions[:-1] if next(keys) == "u" else decisions
    with suppress(OSError):  # the terminal may be gone
        print(flush=True)
    return decisions


def ask_each(waiting: Sequence[Memory | Proposal], workspace: Workspace) -> Verdicts:
    """Asks about each item, and acts on the answers however the review ends. Until then, any can be undone."""
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    decisions = _decisions(waiting, workspace)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    verdicts = Verdicts(workspace)
    for item, (answer, edits) in zip(waiting, decisions):
        try:
            if answer != "s":
                verdicts.decide(*(([item], [], edits) if answer == "y" else ([], [item], {})))
        except MemkitError as error:
            warn(f"{item.id} still awaits review: {error}")
    return verdicts
