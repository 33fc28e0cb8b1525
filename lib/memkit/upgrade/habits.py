"""Turns the habits that 0.2.0 proposed into what the learning pass would have made of them.

A waiting habit becomes a memory with its count, a rejected one a rejected memory, and a proposal to strengthen a
memory becomes that memory's count.
"""

from contextlib import suppress

from ..capture.permission import grants_permission
from ..memory import make_id, today
from ..state.files import Record, json_line
from ..state.sessions import Sessions
from ..store.add import Request, put
from ..store.repeats import count_sessions
from ..store.results import finish
from ..store.transaction import Transaction
from ..vault.repeats import Repeats
from ..workspace import Workspace

ACTIONS = ("habit", "strengthen")


def run(workspace: Workspace) -> None:
    for file in (workspace.state.proposals, workspace.state.turned_down):
        if not any(record.get("action") in ACTIONS for record in file.records()):
            continue
        with workspace.state.lock("sessions"):
            records = file.records()
            with Transaction(workspace) as transaction:
                for record in (each for each in records if each.get("action") in ACTIONS):
                    _convert(transaction, record, is_rejected=file is workspace.state.turned_down)
            file.set_lines(json_line(record) for record in records if record.get("action") not in ACTIONS)
        finish(transaction)


def _convert(transaction: Transaction, record: Record, *, is_rejected: bool) -> None:
    workspace, sessions = transaction.workspace, [quote["session"] for quote in record["quotes"]]
    memory = transaction.get(next(iter(record["versions"]), ""))
    if record["action"] == "habit" and (evidence := _words(workspace, record["quotes"][0])):
        status = "rejected" if is_rejected else "pending" if grants_permission(record["fields"]["text"]) else ""
        fields = {**record["fields"], "project": record["project"] or None, "status": status, "evidence": evidence}
        fields.update(category="preference", source="auto-capture", session=sessions[0])
        memory = put(transaction, Request(workspace, fields)).memory
    if memory and memory.text and not is_rejected:
        count_sessions(transaction, Repeats(workspace.vault.root), memory, dict.fromkeys(sessions, today()))


def _words(workspace: Workspace, quote: Record) -> str:
    """Returns the words to which a proposal's quote points, or "" if they are gone."""
    with suppress(FileNotFoundError):
        for turn in Sessions(workspace.state).turns(quote["session"]):
            text: str = turn["content"][quote["start"] : quote["end"]]
            if make_id(quote["session"], text)[2:] == quote["key"]:
                return text
    return ""
