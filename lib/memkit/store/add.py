"""Stores a text as a new memory, or adds to the memory that already says it."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from ..errors import MemkitError, UsageError
from ..index.similar import Sieve, similar_to
from ..index.triggers import mentions
from ..index.words import files_in
from ..memory import (
    ADDS,
    AWAITING_REVIEW,
    FIELDS,
    LIST,
    REPLACES,
    RETIRED,
    Memory,
    content_key,
    today,
    unite,
    unite_field,
)
from ..secrets import clean
from ..state.files import Record
from ..state.stored import note_stored
from ..vault.layout import BUILDS_ON, link_to
from ..workspace import Workspace
from . import draft, trust
from .checksum import checksum, is_as_imported
from .results import Stored, finish
from .status import inherit, is_review_required, set_status, supersede
from .transaction import NOT_IMPORTED, Transaction

BATCH = 500
FEW = 20  # up to this many new memories are each searched for
PROCEDURE_PARTS = ("steps", "preconditions", "postconditions")


class Request:
    """Holds one memory to store, checked, from a mapping with the keys of `mem-store --jsonl`.

    Without a `project` key it gets the default scope, and with None it is global.
    """

    def __init__(self, workspace: Workspace, given: Record) -> None:
        if given.get("text") is None:
            raise UsageError('"text" is missing')
        self.fields = fields = draft.checked(given)
        if any(parts := [given.get(name) or [] for name in PROCEDURE_PARTS]):
            fields.update(draft.checked({"text": draft.procedure_text(fields["text"], *parts)}), kind="procedure")
        if fields.get("paths"):
            fields["paths"] = workspace.naming.from_root(fields["paths"])
        elif (named := tuple(files_in(fields["text"][:1000]))) and "session" not in fields:
            # A file that is named from a subfolder would otherwise be taken for any package's.
            here = tuple(name for name in named if name[0] != "/" and os.path.isfile(name))
            from_root = workspace.naming.from_root(here) if here else ()
            if local := tuple(path for path in from_root if "./" + path not in here and path not in here):
                fields["paths"] = local
        self.guessed = "category" not in fields
        self.category = fields.get("category") or (
            "other" if fields.get("kind") else draft.guess_category(fields["text"])
        )
        self.replaces = fields.pop("supersedes", "")
        self.builds_on = draft.words("builds_on", given.get("builds_on"))
        if given.get("pending") not in (None, True, False):
            raise UsageError("pending must be true or false")
        if given.get("pending") or (is_review_required(workspace) and fields.get("status") not in RETIRED):
            fields["status"] = "pending"
        name = fields.pop("project", None) or None
        self.scope_given = "project" in given
        self.scopes: tuple[str, ...] = ("",)
        if name or (not self.scope_given and self.category != "preference"):
            project = workspace.naming.named(name) if name else workspace.projects.current()
            if name or project.default_scope:
                self.scopes = (clean(project.name), *project.names[1:])


def store_each(workspace: Workspace, requests: Iterable[Request], *, find_similar: bool = True) -> Iterator[Stored]:
    """Stores requests and yields their results. Each batch is one transaction, so that other writers get a turn."""
    requests, sieve, stored = iter(requests), None, 0
    transaction = Transaction(workspace)
    while batch := list(islice(requests, BATCH)):
        if not workspace.dry_run:  # a dry run writes nothing, so only its one transaction knows what came before
            transaction = Transaction(workspace)
        try:
            with transaction:
                results = [put(transaction, request) for request in batch]
        except MemkitError as error:
            if not stored:
                raise
            raise MemkitError(f"{error}; the first {stored:,} were stored, and it is safe to run this again") from None
        stored += len(batch)
        note_stored(
            workspace.state, {each.memory.id: each.action == "unchanged" for each in results if each.on_purpose}
        )
        if any(result.memory.paths or mentions(result.memory) for result in results):
            workspace.note_checkout()
        new = [result for result in finish(transaction, results) if result.action in ("created", "staged")]
        if new and find_similar:
            if sieve or len(new) > FEW:
                sieve = sieve or Sieve()
                sieve.catch_up(workspace.index)
            similar = similar_to(workspace.index, [result.memory for result in new], sieve)
            for result in new:
                others = similar[result.memory.id]
                result.similar = [other for other in others if transaction.changed.get(other.id, other).recallable]
        yield from results


def put(transaction: Transaction, request: Request) -> Stored:
    """Stores one memory within a transaction that may hold other changes."""
    workspace, fields = transaction.workspace, request.fields
    category, scopes, old = request.category, request.scopes, None
    if request.replaces:
        old = transaction.changed.get(request.replaces) or workspace.find(request.replaces, purged=True)
        _check_may_supersede(workspace, request, old)
        if old.text:  # it takes the old one's place, or projects that had that one would be left with neither
            category = old.category if request.guessed else category
            scopes = scopes if request.scope_given or old.project in scopes else (old.project,)
    known = transaction.with_text(scopes, fields["text"])
    if workspace.by_agent:
        here = trust.own_project(workspace)
        fields, scopes = trust.kept_here(workspace, scopes[0], fields, old), (clean(here.name), *here.names[1:])
        known = known if known and known.recallable else transaction.with_text(scopes, fields["text"])
        if known and known.text and (known.status == "rejected" or not trust.may_change(workspace, known)):
            return Stored(known, "unchanged" if known.recallable else "skipped")
        if known and known.status in AWAITING_REVIEW:
            fields["status"] = known.status  # for an agent to say it again does not confirm it
    key, on_purpose = content_key(scopes[0], fields["text"]), fields.get("source", "explicit") == "explicit"
    if not (known or on_purpose) and (named := transaction.get(fields.get("id") or key)):
        known = named if content_key(named.project, named.text) != key else None  # it began as this text
    turned_down = ("rejected", "purged") if fields.get("status") == "pending" else ()
    if known and known.status in (turned_down if on_purpose else RETIRED):
        return Stored(known, "unchanged" if known.status == fields.get("status") else "skipped")
    if known and known.status != "purged":
        memory, action = _add_to(transaction, known, fields, on_purpose=on_purpose), "updated"
    else:
        reuse = known and known.path  # the id of a tombstone in the vault, which this lifts
        memory_id = known.id if known and reuse else transaction.free_id(fields.get("id") or key)
        defaults = {"created": fields.get("updated") or today(), "updated": fields.get("created") or today()}
        fields = {**defaults, **fields, "title": fields.get("title") or draft.title_of(fields["text"])}
        memory = Memory(**fields).but(id=memory_id, category=category, project=scopes[0])
        memory, action = transaction.add(memory), "created"
    if request.builds_on:
        bases = [workspace.find(name) for name in request.builds_on]
        links = unite(memory.links, [link_to(base, BUILDS_ON) for base in bases if base.id != memory.id])
        memory = transaction.update(memory, links=links)
    if old and on_purpose and old.id != memory.id:
        memory = inherit(transaction, old, memory, given=fields)
    if old and memory.status in AWAITING_REVIEW:
        memory = transaction.update(memory, supersedes=old.id)
    elif old and fields.get("status") not in AWAITING_REVIEW:
        memory = supersede(transaction, old, memory)
    guessed = request.guessed and action == "created" and not (old or memory.kind)
    result = Stored(memory, "unchanged" if memory is known else action, guessed=guessed)
    result.on_purpose = on_purpose
    result.superseded = old.id if old and fields.get("status") not in AWAITING_REVIEW else ""
    return result


def _check_may_supersede(workspace: Workspace, request: Request, old: Memory) -> None:
    """Refuses to supersede a memory that another project has, unless the request names that project."""
    is_named = request.scope_given and (request.scopes[0] == "" or old.project in request.scopes)
    here = workspace.projects.current()
    is_foreign = here.is_repository and not request.scope_given and old.project not in ("", *here.names)
    if not is_named and (old.project in here.sees or is_foreign):
        fix = f"to change it there, add --project {old.project}, or else leave out --supersedes"
        which = "this project only sees" if old.project in here.sees else "is another project"
        raise MemkitError(f"{old.id} belongs to {old.project}, which {which}; {fix}")
    if not is_named and (others := workspace.projects.others_with(old.project)):
        raise MemkitError(
            f"{others[0]} has {old.id} too, and would lose it; leave out --supersedes, or add --project ."
        )


def _add_to(transaction: Transaction, known: Memory, fields: Record, *, on_purpose: bool) -> Memory:
    status = fields.get("status", "")
    if status in AWAITING_REVIEW and known.status not in (status, *RETIRED):
        return known  # what still needs review does not alter what has passed it
    changes = {}
    for name, value in fields.items():
        field, had = FIELDS[name], getattr(known, name)
        if value and field.again == REPLACES and on_purpose:
            changes[name] = value
        elif field.again == ADDS and field.form == LIST:
            changes[name] = unite_field(name, had, value)
        elif field.again == ADDS and (words := unite(had.split(), value.split())) != unite(had.split()):
            changes[name] = " ".join(words)
    if on_purpose and known.is_expired:
        changes.setdefault("expires", "")  # to say it again is to say that it holds
    if transaction.workspace.by_agent and known.imported_from and known.status not in RETIRED:
        if is_as_imported(known):  # what an agent adds is no edit of the user's, so the rule still goes with its files
            changes["import_checksum"] = checksum(known.but(**changes))
    elif on_purpose and known.imported_from:
        changes.update(NOT_IMPORTED)
    memory = transaction.update(known, touch=on_purpose, **changes)
    if on_purpose and known.status in (*RETIRED, *AWAITING_REVIEW):
        memory = set_status(transaction, memory, status)
    return memory
