"""Finds the failed calls of a session that could be traps, each with the call that then worked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..clients.common.actions import NO_REASON, OF_THE_TOOLS
from ..state.turns import REJECTED, Action, Turn, changed_path
from .work import LOOKING

FOLLOWED = 12  # calls after a failure, among which its fix is looked for
MAX_BETWEEN = 2
MISSING = r"(?i)does not exist|no such file|file not found|cannot find the (?:file|path)"
# The path follows the reason, or else comes before it.
MISSING_PATH = (
    r"(?i)not exist: (\S+)|file or directory[:,] (?:(?:\w+ )?['\"]([^'\"]+)|(\S+))"
    r"|([^\s:'\"]+)['\"]?: (?:\[Errno 2] )?no such file(?! or directory[:,] )"
)
# A command that checks the code being written. Its errors are about that code, unless they are OF_THE_TOOLS.
CHECK = (
    r"(?i)\b(?:\w*tests?|\w*lint|typecheck|tsc|mypy|ruff|vet|fmt|build|compile|checks?|clippy|jest|rspec|tox|commit"
    r"|merge|rebase|cherry-pick)\b"
)
AT_A_LINE = r"^\W*\S+\.\w+[:(]\d+"
OF_THE_CODE = rf"{AT_A_LINE}|--- FAIL|^FAILED |^E   |\b(?:Assertion|Syntax|Type|Name|Attribute|Value)Error\b"


@dataclass
class Failure:
    """Holds a failed call. `line` is the line of its error that says why, and `missing` a path that was not there."""

    session: str
    number: int  # of its turn
    turn: Turn
    action: Action
    line: str
    missing: str
    remark: str  # what the agent said next
    fix: Action | None
    between: list[Action]  # what the agent ran or changed before its fix


def call_text(action: Action) -> str:
    """Returns a call as its command, or else as its tool and path."""
    return action.get("command") or f"{action['tool']} {action.get('path', '')}".strip()


def failures_in(session: str, turns: Sequence[Turn]) -> Iterator[Failure]:
    """Yields a session's failures, less rejected calls and the errors in the code being written."""
    calls = [(number, action) for number, turn in enumerate(turns) for action in turn.get("actions", ())]
    calls = [(number, action) for number, action in calls if "commit" not in action]
    for at, (number, action) in enumerate(calls):
        if line := _telling_line(action):
            later = [each for _, each in calls[at + 1 : at + 1 + FOLLOWED] if "error" not in each]
            fix = max(later, key=lambda each: likeness(action, each), default=None)
            between = list(filter(_does_something, later[: later.index(fix)]))[:MAX_BETWEEN] if fix else []
            is_last = action is turns[number]["actions"][-1]
            following = turns[number + 1 : number + 2] if is_last else []
            remark = next((turn["content"] for turn in following if turn["role"] == "assistant"), "")
            yield Failure(session, number, turns[number], action, line, _missing(action, line), remark, fix, between)


def _telling_line(action: Action) -> str:
    """Returns the line of a call's error that says why it failed, or "" if it is no trap."""
    if action.get("error", NO_REASON) in (NO_REASON, REJECTED):
        return ""
    lines = action["error"].split("\n")
    if of_tools := [line for line in lines if re.search(OF_THE_TOOLS, line) and not re.match(AT_A_LINE, line)]:
        return of_tools[0]
    is_of_code = re.search(CHECK, action.get("command", "")) or any(re.search(OF_THE_CODE, line) for line in lines)
    return "" if is_of_code else lines[0]


def _missing(action: Action, line: str) -> str:
    if not re.search(MISSING, line):
        return ""
    named = re.search(MISSING_PATH, line)
    return (action.get("path") or (named and named[named.lastindex or 0]) or "").removeprefix("./").rstrip("/")


def _does_something(action: Action) -> bool:
    """Says whether a call changed a file, or ran a command that does more than look."""
    command = action.get("command")
    return bool(changed_path(action) or (command and not re.match(LOOKING + " (?!.*&&)", command + " ")))


def likeness(one: Action, other: Action) -> float:
    """Returns the share of two calls' words that both have."""
    own, others = (set(re.findall(r"\w+", call_text(action))) for action in (one, other))
    return len(own & others) / max(len(own | others), 1)
