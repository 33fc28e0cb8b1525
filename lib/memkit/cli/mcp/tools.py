"""Defines the tools of the MCP server. Each returns what the command of the same name prints with --json."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...errors import UsageError
from ...memory import FIELDS, LIST
from ...recall.search import warn_of_problems
from ...store.add import Request, store_each
from ...store.review import Verdicts, awaiting, named, proposed
from ...store.status import change_statuses
from ...workspace import Workspace
from .. import flags, prepare, recall, resume, sessions, show
from ..arguments import filters_of

Json = dict[str, Any]

MAX_RESULTS = 100
READS, ADDS, CHANGES = "reads", "adds", "changes"  # a client asks the user before it runs a tool that changes
TYPES = {"string": str, "boolean": bool, "integer": int, "array": list}


def _field(kind: str, description: str, **more: object) -> Json:
    more = {"items": {"type": "string"}} if kind == "array" else {key: value for key, value in more.items() if value}
    return {"type": kind, "description": description, **more}


STORED = {
    name: _field("array" if field.form == LIST else "string", field.tool, enum=field.choices)
    for name, field in FIELDS.items()
    if field.tool
}
ARGUMENTS = {
    **STORED,
    "query": _field("string", "any text; not every word need match"),
    "history": _field("boolean", "search the turns of past sessions instead of memories"),
    "path": _field("string", "a file: gives the past sessions that changed it, and why; the query is then optional"),
    "session": _field("string", "a session's id, or the start of one; the default is the last one in this project"),
    "limit": _field("integer", "how many results (default: up to 10)", minimum=1, maximum=MAX_RESULTS),
    "since": _field("string", "only from this day on: 2027-01-31, 7d, 2w"),
    "project": _field("string", "a project's name, folder or origin; the default is the server's working folder"),
    "all_projects": _field("boolean", "look in every project"),
    "global": _field("boolean", "true if it holds in every project, as a preference does by default"),
    "id": _field("string", "a memory's id, or the start of one"),
    "confirm": _field("array", "the ids that the user wants to keep"),
    "reject": _field("array", "the ids that the user does not want"),
}


def _check(name: str, value: Any, field: Json) -> None:
    if type(value) is not TYPES[field["type"]]:
        raise UsageError(f"{name} must be of type {field['type']}")
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        raise UsageError(f"{name} must hold only strings")
    if "enum" in field and value not in field["enum"]:
        raise UsageError(f"{name} must be one of {', '.join(field['enum'])}")
    if "minimum" in field and not field["minimum"] <= value <= field["maximum"]:
        raise UsageError(f"{name} must be from {field['minimum']} to {field['maximum']}")


@dataclass
class Tool:
    """Checks a call's arguments, and runs it. The docstring of `run` is what the model reads."""

    run: Callable[[Workspace, Json], Json]
    effect: str
    fields: str
    required: str = ""

    def definition(self, name: str) -> Json:
        properties = {field: ARGUMENTS[field] for field in self.fields.split()}
        hints = {"readOnlyHint": self.effect == READS, "destructiveHint": self.effect == CHANGES}
        return {
            "name": name,
            "description": " ".join((self.run.__doc__ or "").split()),
            "inputSchema": {"type": "object", "properties": properties, "required": self.required.split()},
            "annotations": {**hints, "idempotentHint": True},
        }

    def call(self, workspace: Workspace, arguments: object) -> Json:
        if not isinstance(arguments, dict):
            raise UsageError("the arguments must be an object")
        # Some models fill every optional argument with an empty value.
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        if self.required and self.required not in given:
            raise UsageError(f"{self.required} is missing")
        for name, value in given.items():
            if name not in self.fields.split():
                raise UsageError(f"this tool takes {', '.join(self.fields.split())}, and no {name[:40]}")
            _check(name, value, ARGUMENTS[name])
        prepare(workspace)
        workspace.by_agent = self.effect != CHANGES
        return self.run(workspace, given)


def _recall(workspace: Workspace, given: Json) -> Json:
    """Search the user's long-term memory, best match first: this project's memories and the global ones. A `weak` one
    may be beside the point. Of one that is `cut`, show gives the whole text."""
    if not given.keys() & {"query", "path"}:
        raise UsageError("query is missing")
    data = recall.answer(given.get("query", ""), flags(**given, json=True, quiet=True, for_model=True), workspace).data
    return {**data, "results": list(data["results"])}


def _sessions(workspace: Workspace, given: Json) -> Json:
    """List this project's past sessions, newest first, with the files that each changed."""
    return sessions.run(flags(**{"limit": 10, **given}), workspace).data


def _resume(workspace: Workspace, given: Json) -> Json:
    """Say where a past session left off, in any client: its goal, plan, changed files, last failure and last words."""
    return resume.run(flags(name=given.get("session"), **given), workspace).data


def _store(workspace: Workspace, given: Json) -> Json:
    """Store a preference, fact, decision or entity that will still matter in a month. Always give cues. If the
    result lists a `similar` memory that is now out of date, store again with `supersedes`. What is global or critical
    holds in this project at once, and elsewhere once the user has confirmed it or said it themselves."""
    if given.pop("global", False):
        if "project" in given:
            raise UsageError("give project or global, not both")
        given["project"] = None
    elif "project" in given:
        given["project"] = workspace.naming.in_full(given["project"])
    return next(store_each(workspace, [Request(workspace, given)])).as_json(workspace)


def _show(workspace: Workspace, given: Json) -> Json:
    """Show one memory in full, with its links."""
    return show.run(flags(name=given["id"], around=show.AROUND), workspace).data


def _forget(workspace: Workspace, given: Json) -> Json:
    """Archive a memory when the user asks, so that it is no longer recalled. The user can restore it."""
    return change_statuses(workspace, [given["id"]], "archived")[0].as_json(workspace)


def _review(workspace: Workspace, given: Json) -> Json:
    """List the memories and proposals that await the user's review, or confirm and reject some as the user has
    decided. With `text` or `global`, the one that is confirmed is reworded or made global."""
    warn_of_problems(workspace)
    edits = {"text": given["text"]} if "text" in given else {}
    edits.update({"project": None} if given.get("global") else {})
    if edits or given.get("confirm") or given.get("reject"):
        confirmed, rejected = (named(workspace, given.get(key, ())) for key in ("confirm", "reject"))
        verdicts = Verdicts(workspace).decide(confirmed, rejected, edits)
        return {"results": [result.as_json(workspace) for result in verdicts.results], "proposals": verdicts.proposals}
    filters = filters_of(flags(**given), workspace, own=True)
    return {
        "results": [workspace.as_json(memory) for memory in awaiting(workspace, filters)[::-1][:MAX_RESULTS]],
        "proposals": [proposal.as_json() for proposal in proposed(workspace, filters)[::-1][:MAX_RESULTS]],
    }


TOOLS = {
    "recall": Tool(_recall, READS, "query limit category tags since project all_projects history path"),
    "sessions": Tool(_sessions, READS, "since limit project all_projects"),
    "resume": Tool(_resume, READS, "session project"),
    "store": Tool(_store, ADDS, " ".join([*STORED, "project global"]), required="text"),
    "show": Tool(_show, READS, "id", required="id"),
    "forget": Tool(_forget, CHANGES, "id", required="id"),
    "review": Tool(_review, CHANGES, "confirm reject text global project all_projects"),
}
