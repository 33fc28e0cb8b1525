"""Describes a turn of a session in the plain form, with the actions that came with it.

A turn has `role` ("user" is always a human; else "assistant", or "doc") and `content`. It may have `name`, `timestamp`,
`project`, `kind` and `actions`. An action has `tool`, and may have `path`, `command`, `error` and a client's `id`.
A commit's action has `commit`, and may have `authored`, `title`, and the lines `files` and `added`.
"""

from .files import Record

Turn = Record
Action = dict[str, str]
PLAN, SUMMARY = "plan", "summary"  # one that the human approved; what a compaction left
# A turn has these keys, set to "yes", if the human took it back, and if the agent said it in reply to a notice.
UNDONE, UNPROMPTED = "undone", "unprompted"
COMMIT = "commit"  # the tool of an action that stands for a commit
REJECTED = "the user rejected the call"  # as the error of an action
CHANGING = ("edit", "write", "replace", "patch", "create", "delete", "move", "rename")  # in the name of a tool


def action_id(turn: Turn) -> str:
    """Returns the id of a turn's action if that is all that the turn holds, and otherwise ""."""
    return "" if turn["content"] or len(turn.get("actions", ())) != 1 else str(turn["actions"][0].get("id", ""))


def changed_path(action: Action) -> str:
    is_change = "error" not in action and any(word in action["tool"].lower() for word in CHANGING)
    return action.get("path", "") if is_change else ""


def action_text(action: Action) -> str:
    if "commit" in action:
        what = f"committed {action['commit'][:7]} {action.get('title', '')}".rstrip()
    elif "command" in action:
        what = "$ " + action["command"]
    else:
        what = f"{'changed' if changed_path(action) else action['tool'].lower()} {action.get('path', '')}".rstrip()
    return what + ("\nfailed: " + action["error"] if "error" in action else "")


def whole_text(turn: Turn) -> str:
    return "\n".join(filter(None, [turn["content"], *dict.fromkeys(map(action_text, turn.get("actions", ())))]))
