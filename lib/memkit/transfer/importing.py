"""Stores items in one transaction, and records what became of each."""

import re
from typing import Any

from ..errors import MemkitError, progress
from ..index.links import WIKILINK, is_linkable
from ..memory import RETIRED, Memory, content_key, is_same_text, unite_field
from ..state.usage import Use
from ..store.add import Request, put
from ..store.draft import MAX_LINE, MAX_TEXT, title_of
from ..store.projects import bring_in
from ..store.results import finish
from ..store.status import is_gated
from ..store.transaction import Transaction
from ..vault.layout import link_to, slug
from ..workspace import Workspace
from . import mending, renewal, whole
from .items import DRAFT, FAILED, PROJECT_LINK, SKIPPED, SOURCE, TOMBSTONE, WHOLE, Item
from .places import is_in_project, origin_of

IMPORTED, UPDATED, UNCHANGED, ARCHIVED = "imported", "updated", "unchanged", "archived"
ACTIONS = (IMPORTED, UPDATED, UNCHANGED, ARCHIVED, SKIPPED, FAILED)


def import_items(workspace: Workspace, items: list[Item], defaults: dict[str, Any]) -> None:
    """`defaults` may hold a project (None for global), tags and pending. They do not alter a whole memory.

    Afterwards every one of `items` has its action, and there is one more for each memory that left its source.
    """
    read = [item for item in items if item.form == SOURCE]
    items[:] = [item for item in items if item.form != SOURCE]
    due = sorted((item for item in items if not item.action), key=lambda item: item.form != TOMBSTONE)
    _keep_other_titles(due)
    with Transaction(workspace) as transaction:
        run = Import(transaction, defaults, read)
        steps = {DRAFT: run.draft, WHOLE: run.whole, TOMBSTONE: run.tombstone, PROJECT_LINK: run.project_link}
        for number, item in enumerate(due, 1):
            try:
                steps[item.form](item)
            except MemkitError as error:
                item.ends(FAILED, str(error))
            progress("importing", number, len(due))
        run.link(due)
        for item in (item for item in items if item.earlier and not item.fields):  # a note that holds nothing
            run.mending.note_replaced(item, ())
        unsure = {item.file for item in items if item.action == FAILED}
        items += run.archive([source for source in read if source.file not in unsure])
    finish(transaction)
    counted_here = workspace.usage.of(list(run.uses))
    workspace.usage.add({memory_id: use for memory_id, use in run.uses.items() if memory_id not in counted_here})


def _keep_other_titles(items: list[Item]) -> None:
    """Items with one text become one memory, with the first one's title. The other titles go in its context.

    It is for the paths of them all.
    """
    firsts: dict[str, dict[str, Any]] = {}
    for fields in (item.fields for item in items if item.form == DRAFT):
        project = fields.get("project", fields.get("default_project"))
        first = firsts.setdefault(content_key(str(project), str(fields["text"])), fields)
        if first is not fields and first.get("paths"):
            first["paths"] = fields["paths"] = [*first["paths"], *fields["paths"]] if fields.get("paths") else ()
        if (title := fields.get("title")) not in (None, first.get("title"), fields["text"]):
            context, line = first.get("context") or "", f"Also titled: {title}"
            if isinstance(context, str) and len(context) < MAX_TEXT // 2 and line not in context.split("\n"):
                first["context"] = f"{context}\n\n{line}".lstrip()


class Import:
    def __init__(self, transaction: Transaction, defaults: dict[str, Any], read: list[Item]) -> None:
        self.transaction, self.workspace, self.defaults = transaction, transaction.workspace, defaults
        self.links: dict[str, tuple[str, ...]] = {}  # of the new drafts, as their sources wrote them
        self.uses: dict[str, Use] = {}
        self.imported = [memory for memory in transaction.index.imported() if not memory.is_shared]
        self.mending = mending.Mending(transaction, self.imported)
        self.covered = self._covered(read)
        self.names: dict[tuple[str, str], str] = {}  # of each file, for the memories of a project
        self.said: set[str] = set()  # the content key of each draft, whatever its project
        self.origins: dict[str, list[str]] = {}  # the files that gave each memory in this run
        self.holds = is_gated(self.workspace) and transaction.index.has_more_than(0)  # a backup is restored whole

    def _covered(self, read: list[Item]) -> dict[str, set[str]]:
        """For each memory, those of its files that were read or found gone."""
        covered: dict[str, set[str]] = {}
        for memory_id, origin in renewal.covered_by(self.workspace.naming, self.imported, [s.file for s in read]):
            covered.setdefault(memory_id, set()).add(origin)
        return covered

    def _record(self, item: Item, memory: Memory, action: str, reason: str = "") -> None:
        item.id, item.project, item.memory = memory.id, memory.project, memory
        item.ends(action, reason)

    def _request(self, item: Item) -> Request:
        given = {**item.fields, "source": "import", "pending": self.defaults.get("pending")}
        given["tags"] = [*given["tags"], *self.defaults.get("tags", ())]
        if "project" in self.defaults:
            given["project"] = given.get("project") or self.defaults["project"]
        elif given.get("default_project") is not None:
            given["project"] = given["default_project"] or None
        request = Request(self.workspace, given)
        if "project" not in given:  # so that a second import, from inside a repository, makes no copies
            request.scopes = (*request.scopes, "")
        return request

    def draft(self, item: Item) -> None:
        request, text = self._request(item), item.fields["text"]
        replaced = self.mending.note_replaced(item, request.scopes)
        if reason := self.mending.leave_out_refused(item, request.scopes):
            item.ends(SKIPPED, reason)
            return
        if item.fields["text"] != text:
            request = self._request(item)
        if not request.scope_given and replaced and replaced[0].category != "preference":
            request.scopes = (replaced[0].project, *request.scopes)  # it stays where it was
        links = request.fields.pop("links", ())
        self.said.add(content_key("", request.fields["text"]))
        known = self.transaction.with_text(request.scopes, request.fields["text"])
        is_renewed = bool(known and self._renew(known, request, self._origin(item, known.project)))
        if known and not known.paths and not is_renewed:
            request.fields.pop("paths", None)  # what holds everywhere is not narrowed by a second source
        is_followed = bool(known and known.status not in RETIRED and renewal.is_as_imported(known))
        stored = put(self.transaction, request)
        memory, origin = stored.memory, self._origin(item, stored.memory.project)
        self.origins.setdefault(memory.id, []).append(origin)
        if is_followed and not is_renewed and not memory.is_shared and memory.imported_from:
            memory = renewal.with_origins(self.transaction, memory, (*renewal.origins_of(memory), origin))
        if stored.action == "created":
            self.links[memory.id] = links
            self._record(item, renewal.renew(self.transaction, memory, imported_from=origin), IMPORTED)
        elif is_renewed:
            self._record(item, memory, UPDATED)
        else:
            self._record(item, memory, stored.action, _was(memory) if stored.action == SKIPPED else "")

    def _origin(self, item: Item, project: str) -> str:
        if item.file and (item.file, project) not in self.names:
            is_own = is_in_project(self.workspace.naming, item.file, project)
            self.names[item.file, project] = origin_of(item.file, is_own=is_own)
        return self.names.get((item.file, project), "")

    def _renew(self, known: Memory, request: Request, origin: str) -> bool:
        """Give a memory what its source now says of it. One that an import archived comes back, from any source."""
        fields, status = request.fields, request.fields.get("status", "")
        is_back = known.status in RETIRED and status not in RETIRED
        is_own = origin and origin == known.imported_from and status != "pending"  # the gate holds an update too
        new = Memory(**fields).but(category=request.category, title=fields.get("title") or title_of(known.text))
        if known.id in self.origins or known.is_shared:
            return False
        if origin and mending.is_old(known) and known.status not in RETIRED:
            if status == "pending" or mending.is_edited(known, new):
                self.transaction.update(known, touch=False, imported_from=origin, import_checksum="edited")
                return True
        elif not (renewal.is_as_imported(known) and (is_back or is_own)):
            return False
        changes = {name: getattr(new, name) for name in renewal.FROM_SOURCE}
        changes["status"] = status if is_back or status in RETIRED else known.status
        unread = set(renewal.origins_of(known)[1:]) - self.covered.get(known.id, set())
        if unread and not is_back:  # it still holds for the paths of those files
            changes["paths"] = known.paths and new.paths and unite_field("paths", known.paths, new.paths)
        changes["also_in"] = "" if is_back else known.also_in
        return renewal.renew(self.transaction, known, **changes, imported_from=origin) is not known

    def archive(self, read: list[Item]) -> list[Item]:
        """Archive what these files and folders no longer say, and what memkit 0.1 made of them."""
        transaction, due = self.transaction, {}
        for memory_id, covered in self._covered(read).items():
            memory = transaction.get(memory_id)
            if not memory or memory.status in RETIRED or not renewal.is_as_imported(memory):
                continue
            saying = self.origins.get(memory.id, [])
            kept = (origin for origin in renewal.origins_of(memory) if origin in saying or origin not in covered)
            if origins := [*kept, *saying]:  # another file still says it, or it has moved to one
                renewal.with_origins(transaction, memory, origins)
            elif content_key("", memory.text) not in self.said:
                due[memory.id] = memory, memory.imported_from, "its source no longer says it"
        for source in read:
            self.mending.note_dropped(source)
        files = {source.file for source in read}
        for memory_id, item in self.mending.replaced.items():
            old = transaction.get(memory_id)
            if old and mending.is_old(old) and old.status not in RETIRED and item.file in files:
                due[memory_id] = old, self._origin(item, old.project), "this import replaces what memkit 0.1 made of it"
        return [self._archived(*each) for each in due.values()]

    def _archived(self, memory: Memory, origin: str, reason: str) -> Item:
        item = Item(origin, {})
        try:
            memory = renewal.renew(self.transaction, memory, status="archived", imported_from=origin)
        except MemkitError as error:
            return item.ends(FAILED, str(error))
        self._record(item, memory, ARCHIVED, reason)
        return item

    def whole(self, item: Item) -> None:
        transaction = self.transaction
        memory, use = whole.memory_of(item.fields, self.workspace.vault), whole.use_of(item.fields)
        known = transaction.get(memory.id)
        if (
            not known
            and (same := transaction.with_text([memory.project], memory.text))
            and same.id not in transaction.changed
        ):
            known = same  # whereas two notes of the source with one text both come
        if not known:
            is_held = self.holds and memory.recallable
            self._record(item, transaction.add(memory.but(status="pending") if is_held else memory), IMPORTED)
        elif known.status in RETIRED and known.status != memory.status:
            self._record(item, known, SKIPPED, _was(known))
        elif known.project != memory.project or not is_same_text(known.text, memory.text):
            self._record(item, known, SKIPPED, "the memory with its id has another text or project here, and is kept")
        else:
            self._record(item, known, UNCHANGED)
        if use and item.action != SKIPPED:
            self.uses[item.id] = use

    def project_link(self, item: Item) -> None:
        item.ends(IMPORTED if bring_in(self.transaction, item.fields) else UNCHANGED)

    def tombstone(self, item: Item) -> None:
        """It keeps the memory out from now on, but an import never deletes one."""
        transaction, memory_id = self.transaction, whole.checked_id(item.fields.get("id"))
        key = whole.checked_id(item.fields["key"]) if item.fields.get("key") else ""
        item.id, known = memory_id, transaction.get(memory_id)
        if known and known.status != "purged":
            item.ends(SKIPPED, "it was purged there but is a memory here; mem forget --purge erases it")
        elif known:
            item.ends(UNCHANGED)
        else:
            marks = {
                name: " ".join(str(item.fields.get(name) or "")[:MAX_LINE].split()) for name in ("purged_at", "traces")
            }
            transaction.purge(Memory(id=memory_id, **marks), key)
            item.ends(IMPORTED)

    def link(self, items: list[Item]) -> None:
        """Point the new notes' links at the notes that their targets became."""
        if not any(self.links.values()):
            return
        ids = {slug(name, 500): item.id for item in reversed(items) if item.id for name in item.names}
        ids.pop("", None)

        def pointed(match: re.Match[str]) -> str:
            target = self.transaction.get(ids.get(slug(match[1].removesuffix(".md"), 500), ""))
            if not (target and target.text and is_linkable(target)):
                return match[0]
            return link_to(target, "").lstrip() + (f" ({match[3]})" if match[3] else "")

        for memory_id, links in self.links.items():
            memory = self.transaction.changed[memory_id]
            self.transaction.update(memory, touch=False, links=tuple(WIKILINK.sub(pointed, line) for line in links))


def _was(memory: Memory) -> str:
    return f"it was {memory.status} here"
