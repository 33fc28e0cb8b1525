"""The tools of the MCP server. Each gives what the command of the same name prints with --json."""

from collections.abc import Callable
from typing import Any

from ..capture.resuming import resume
from ..errors import UsageError
from ..index.filters import Filters
from ..memory import FIELDS, LIST, since_date
from ..recall.excerpt import excerpt
from ..recall.history import EXCERPT, History
from ..recall.hit import LONG_TEXT, worth_reading
from ..recall.search import search, warn_of_problems
from ..store.add import Request, store_each
from ..store.projects import write_waiting_links
from ..store.review import Verdicts, awaiting, named, proposed
from ..store.status import change_statuses
from ..upgrade import run_pending
from ..workspace import Workspace

Json = dict[str, Any]


MAX_RESULTS = 100
READS, ADDS, CHANGES = "reads", "adds", "changes"  # a client asks the user before it runs a tool that changes
TYPES = {"string": str, "boolean": bool, "integer": int, "array": list}


def _field(kind: str, description: str, **more: object) -> Json:
    return {"type": kind, "description": description, **({"items": {"type": "string"}} if kind == "array" else more)}


STORED = {
    name: _field(
        "array" if field.form == LIST else "string", field.tool, **({"enum": field.choices} if field.choices else {})
    )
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


class Tool:
    """The function's docstring is what the model reads. Of `fields`, the first `required` must be given."""

    def __init__(self, run: Callable[[Workspace, Json], Json], fields: str, *, required: int, effect: str) -> None:
        self.run, self.name, self.effect = run, run.__name__.lstrip("_"), effect
        self.fields = {name: ARGUMENTS[name] for name in fields.split()}
        self.required = fields.split()[:required]

    def definition(self) -> Json:
        return {
            "name": self.name,
            "description": " ".join((self.run.__doc__ or "").split()),
            "inputSchema": {"type": "object", "properties": self.fields, "required": self.required},
            "annotations": {
                "readOnlyHint": self.effect == READS,
                "destructiveHint": self.effect == CHANGES,
                "idempotentHint": True,
            },
        }

    def call(self, workspace: Workspace, arguments: object) -> Json:
        if not isinstance(arguments, dict):
            raise UsageError("the arguments must be an object")
        # Some models fill every optional argument with an empty value.
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        for name in self.required:
            if name not in given:
                raise UsageError(f"{name} is missing")
        for name, value in given.items():
            if name not in self.fields:
                raise UsageError(f"{self.name} takes {', '.join(self.fields)}, and no {name[:40]}")
            _check(name, value, self.fields[name])
        run_pending(workspace)
        if workspace.projects.is_behind():
            write_waiting_links(workspace)
        workspace.by_agent = self.effect != CHANGES
        return self.run(workspace, given)


def _check(name: str, value: Any, field: Json) -> None:
    if type(value) is not TYPES[field["type"]]:
        raise UsageError(f"{name} must be of type {field['type']}")
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        raise UsageError(f"{name} must hold only strings")
    if "enum" in field and value not in field["enum"]:
        raise UsageError(f"{name} must be one of {', '.join(field['enum'])}")
    if "minimum" in field and not field["minimum"] <= value <= field["maximum"]:
        raise UsageError(f"{name} must be from {field['minimum']} to {field['maximum']}")


def _filters(workspace: Workspace, given: Json, *, own: bool = False) -> Filters:
    project = None if given.get("all_projects") else workspace.project(given.get("project"))
    projects = (project.of_sessions if own else project.scope) if project else None
    since = since_date(given.get("since", ""))
    return Filters(projects, category=given.get("category", ""), tags=given.get("tags", ()), since=since)


def _recall(workspace: Workspace, given: Json) -> Json:
    """Search the user's long-term memory, best match first: this project's memories and the global ones. A `weak` one
    may be beside the point. Of one that is `cut`, show gives the whole text."""
    filters, query = _filters(workspace, given), given.get("query", "")
    if not (query or given.get("path")):
        raise UsageError("query is missing")
    history = History(workspace, may_rebuild=bool(given.get("history") or given.get("path")))
    if given.get("history") or given.get("path"):
        turns = history.search(query, filters, given.get("limit"), given.get("path", ""))
        outcomes = {turn.session: history.outcome(turn) for turn in reversed(turns)}  # of each session's best
        sessions = [
            {"session": session, "title": facts["title"], "then": excerpt(outcomes[session], {}, EXCERPT) or None}
            for session, facts in history.index.named(list(outcomes)).items()
        ]
        return {"results": [turn.as_json(whole=False) for turn in turns], "sessions": sessions}
    hits = search(workspace, query, filters, limit=given.get("limit", 10))
    in_history = all(hit.is_weak for hit in hits) and history.has_answer(query, filters)
    results = [
        hit.as_json(workspace) | ({"text": hit.passage(), "cut": True} if len(hit.memory.text) > LONG_TEXT else {})
        for hit in (hits if "limit" in given else worth_reading(hits))
    ]
    return {"results": results, **({"in_history": True} if in_history else {})}


def _sessions(workspace: Workspace, given: Json) -> Json:
    """List this project's past sessions, newest first, with the files that each changed."""
    return {"results": History(workspace).listed(_filters(workspace, given, own=True), given.get("limit", 10))}


def _resume(workspace: Workspace, given: Json) -> Json:
    """Say where a past session left off, in any client: its goal, plan, changed files, last failure and last words."""
    return resume(workspace, _filters(workspace, given, own=True).projects, given.get("session", "")).as_json()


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
    warn_of_problems(workspace)
    memory = workspace.find(given["id"], or_shared=True)
    memory = workspace.shared_note(memory) or memory
    workspace.usage.count([memory.id])
    return {**workspace.as_json(memory), "related": list(memory.links)}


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
    filters = _filters(workspace, given, own=True)
    return {
        "results": [workspace.as_json(memory) for memory in awaiting(workspace, filters)[::-1][:MAX_RESULTS]],
        "proposals": [proposal.as_json() for proposal in proposed(workspace, filters)[::-1][:MAX_RESULTS]],
    }


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(_recall, "query limit category tags since project all_projects history path", required=0, effect=READS),
        Tool(_sessions, "since limit project all_projects", required=0, effect=READS),
        Tool(_resume, "session project", required=0, effect=READS),
        Tool(_store, " ".join([*STORED, "project global"]), required=1, effect=ADDS),
        Tool(_show, "id", required=1, effect=READS),
        Tool(_forget, "id", required=1, effect=CHANGES),
        Tool(_review, "confirm reject text global project all_projects", required=0, effect=CHANGES),
    )
}
