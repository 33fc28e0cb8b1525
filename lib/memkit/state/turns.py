"""A turn of a session in the plain form, with the actions that came with it.

A turn has `role` ("user" is always a human; else "assistant", or "doc") and `content`. It may have `name`, `timestamp`,
`project`, `kind` and `actions`. An action has `tool`, and may have `path`, `command`, `error` and a client's `id`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


Turn = dict[str, "Any"]
Action = dict[str, str]
PLAN, SUMMARY = "plan", "summary"  # one that the human approved; what a compaction left
REJECTED = "the user rejected the call"  # as the error of an action
CHANGING = ("edit", "write", "replace", "patch", "create", "delete", "move", "rename")  # in the name of a tool


def action_id(turn: Turn) -> str:
    """Of a turn that a client's reader made for one action; else ""."""
    return "" if turn["content"] or len(turn.get("actions", ())) != 1 else str(turn["actions"][0].get("id", ""))


def changed_path(action: Action) -> str:
    is_change = "error" not in action and any(word in action["tool"].lower() for word in CHANGING)
    return action.get("path", "") if is_change else ""


def action_text(action: Action) -> str:
    if "command" in action:
        what = "$ " + action["command"]
    else:
        what = f"{'changed' if changed_path(action) else action['tool'].lower()} {action.get('path', '')}".rstrip()
    return what + ("\nfailed: " + action["error"] if "error" in action else "")


def whole_text(turn: Turn) -> str:
    return "\n".join(filter(None, [turn["content"], *dict.fromkeys(map(action_text, turn.get("actions", ())))]))
