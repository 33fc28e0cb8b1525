"""Stores items in one transaction, and records what became of each."""

import re
from typing import Any

from ..errors import MemkitError, progress
from ..index.links import WIKILINK, is_linkable
from ..memory import RETIRED, Memory, content_key, is_same_text
from ..state.followed import Followed
from ..state.usage import Use
from ..store.add import Request, put
from ..store.checksum import is_as_imported
from ..store.draft import MAX_LINE, MAX_TEXT, title_of
from ..store.projects import bring_in
from ..store.results import finish
from ..store.status import is_review_required
from ..store.traces import eraser_of_all
from ..store.transaction import Transaction
from ..vault.layout import link_to, slug
from ..vault.repeats import TEXT, Repeats
from ..workspace import Workspace
from . import whole
from .items import DRAFT, FAILED, PROJECT_LINK, SKIPPED, SOURCE, TOMBSTONE, WHOLE, Item, keys_of
from .origins import origins_of
from .places import Source
from .reimport import Reimport, reimported, repeats

IMPORTED, UPDATED, UNCHANGED, ARCHIVED = "imported", "updated", "unchanged", "archived"
ACTIONS = (IMPORTED, UPDATED, UNCHANGED, ARCHIVED, SKIPPED, FAILED)
HOLDS_PURGED = "it was purged here, or holds text that was"


def import_items(workspace: Workspace, followed: Followed, items: list[Item]) -> list[Item]:
    """Stores the items and sets the `action` of each. Returns them, with one more for each memory that it archived."""
    found = [item for item in items if item.form != SOURCE]
    due = sorted((item for item in found if not item.action), key=lambda item: item.form != TOMBSTONE)
    _keep_other_titles(due)
    with Transaction(workspace) as transaction:
        run = Import(transaction, followed)
        failed_paths = {item.source.path for item in found if item.action == FAILED}
        for item in items:
            if item.form == SOURCE and item.source.path not in failed_paths:
                run.reimport.cover(item.source)
        steps = {DRAFT: run.draft, WHOLE: run.whole, TOMBSTONE: run.tombstone, PROJECT_LINK: run.project_link}
        for number, item in enumerate(due, 1):
            try:
                steps[item.form](item)
            except MemkitError as error:
                item.set_outcome(FAILED, str(error))
                item.keeps = run.reimport.earlier(item.source)  # the failed item may be any of them, so all stay
            progress("importing", number, len(due))
        run.link(due)
        found += run.archive(found)
    finish(transaction)
    counted_here = workspace.usage.of(list(run.uses))
    workspace.usage.add({memory_id: use for memory_id, use in run.uses.items() if memory_id not in counted_here})
    return found


def undo_import(workspace: Workspace, followed: Followed, sources: list[Source]) -> list[Item]:
    """Archives the memories of these sources as if they said nothing now, so that a later import brings them back."""
    with Transaction(workspace) as transaction:
        run = Import(transaction, followed)
        for source in sources:
            run.reimport.cover_whole(source)
        archived = run.archive([], "its import was taken back")
    finish(transaction)
    return archived


def _keep_other_titles(items: list[Item]) -> None:
    """Merges items that have the same text: the first gets all their paths, and their titles in its context."""
    firsts: dict[str, dict[str, Any]] = {}
    for fields, source in ((item.fields, item.source) for item in items if item.form == DRAFT):
        first = firsts.setdefault(content_key(str(fields.get("project", source.project)), str(fields["text"])), fields)
        if first is not fields and first.get("paths"):
            first["paths"] = fields["paths"] = [*first["paths"], *fields["paths"]] if fields.get("paths") else ()
        if (title := fields.get("title")) not in (None, first.get("title"), fields["text"]):
            context, line = first.get("context") or "", f"Also titled: {title}"
            if isinstance(context, str) and len(context) < MAX_TEXT // 2 and line not in context.split("\n"):
                first["context"] = f"{context}\n\n{line}".lstrip()


class Import:
    """Stores the items of one import, with a method for each form of item."""

    def __init__(self, transaction: Transaction, followed: Followed) -> None:
        self.transaction, self.workspace = transaction, transaction.workspace
        self.reimport, self.eraser = Reimport(transaction, followed), eraser_of_all(self.workspace)
        self.links: dict[str, tuple[str, ...]] = {}  # of the new drafts, as their sources wrote them
        self.uses: dict[str, Use] = {}
        self.repeats = Repeats(transaction.vault.root)
        self.repeated: dict[str, Memory] = {}  # memories with no origin, which a new one repeats with its headings
        # A backup that is restored into an empty vault needs no review.
        self.needs_review = is_review_required(self.workspace) and transaction.index.has_more_than(0)

    def _record(self, item: Item, memory: Memory, action: str, reason: str = "") -> None:
        item.id, item.project, item.memory = memory.id, memory.project, memory
        item.set_outcome(action, reason)

    def _request(self, item: Item) -> Request:
        options = item.source.options
        given = {**item.fields, "source": "import", "pending": options.get("pending")}
        given["tags"] = [*given["tags"], *options.get("tags", ())]
        if "project" in options:
            given["project"] = given.get("project") or options["project"]
        elif item.source.project is not None:
            given["project"] = given.get("project") or item.source.project or None
        request = Request(self.workspace, given)
        if "project" not in given:  # so that a second import, from inside a repository, makes no copies
            request.scopes = (*request.scopes, "")
        return request

    def draft(self, item: Item) -> None:
        """Stores a text as mem-store would, or updates the memory that has it, and records its origin."""
        request, reimport = self._request(item), self.reimport
        fields, links = request.fields, request.fields.pop("links", ())
        if self._is_kept_elsewhere(item, request):
            return
        known = self.transaction.with_text(request.scopes, fields["text"])
        if not known and (reason := self._why_not(item, request)):
            earlier = reimport.earlier(item.source)
            item.keeps = [old for old in earlier if repeats(fields["text"], old, with_headings=False)]
            item.set_outcome(SKIPPED, reason)
            return
        for name in ("title", "context"):
            if self.eraser and fields.get(name):
                fields[name] = self.eraser.erased(fields[name], request.scopes[0])
        new = Memory(**fields).but(category=request.category, title=fields.get("title") or title_of(fields["text"]))
        is_updated = bool(known and reimport.update(known, new, reimport.origin(item.source, known.project)))
        known = known and self.transaction.get(known.id)
        if known and not known.paths:
            fields.pop("paths", None)  # what holds everywhere is not narrowed by a second source
        is_in_step = bool(known and known.imported_from and known.status not in RETIRED and is_as_imported(known))
        stored = put(self.transaction, request)
        memory, origins = stored.memory, list(filter(None, [reimport.origin(item.source, stored.memory.project)]))
        reimport.saying.setdefault(memory.id, []).extend(origins)
        if stored.action == "created":
            self.links[memory.id] = links
            self._record(item, reimported(self.transaction, memory, origins), IMPORTED)
        else:
            memory = reimported(self.transaction, memory, origins_of(memory) + origins) if is_in_step else memory
            action = UPDATED if is_updated else stored.action
            self._record(item, memory, action, f"it was {memory.status} here" if action == SKIPPED else "")
        if memory.recallable:
            for old in reimport.without_origin(item.source, request.scopes):
                if old.id == content_key(old.project, old.text) and repeats(memory.text, old):
                    self.repeated[old.id] = old

    def _is_kept_elsewhere(self, item: Item, request: Request) -> bool:
        """Says whether the project once chosen for the item's file has its memory, and if so records that one."""
        options = item.source.options
        if "kept_in" not in options or options["kept_in"] in request.scopes:
            return False
        scopes = self.workspace.naming.named(options["kept_in"] or "global").names
        if not (known := self.transaction.with_text(scopes, request.fields["text"])):
            return False
        self.reimport.saying.setdefault(known.id, []).append(self.reimport.origin(item.source, known.project))
        if known.status == "archived" and is_as_imported(known):
            status = request.fields.get("status", "")
            self._record(item, reimported(self.transaction, known, (), status=status), UPDATED)
        else:
            self._record(item, known, SKIPPED if known.status in RETIRED else UNCHANGED)
        return True

    def _why_not(self, item: Item, request: Request) -> str:
        """Returns why a new text must be skipped, or "". It is skipped whole, as a cut could change its meaning."""
        text, source = request.fields["text"], item.source
        scopes = (*request.scopes[:1], *filter(None, [source.options.get("kept_in")]))
        if self.eraser and any(self.eraser.erased(text, scope) != text for scope in scopes):
            return HOLDS_PURGED
        for old in (*self.reimport.earlier(source), *self.reimport.without_origin(source, request.scopes)):
            if old.status in ("archived", "rejected") and not is_as_imported(old) and repeats(text, old):
                return f"it repeats {old.id}, which was {old.status} here"
        return ""

    def archive(self, items: list[Item], why: str = "its source no longer says it") -> list[Item]:
        """Archives what the sources no longer say, and what a new memory has replaced."""
        # A source still says a text that was skipped, or that the person has now imported into a second project.
        said = (it for it in items if not it.id or it.source.project is None or "project" in it.source.options)
        due = [(memory, why) for memory in self.reimport.dropped(keys_of(said))]
        replaced = (old for old in self.repeated.values() if old.recallable and old.id not in self.reimport.saying)
        due += [(memory, "this import repeats it with its headings") for memory in replaced]
        archived = []
        for memory, reason in due:
            archived.append(item := Item(memory.imported_from or memory.id, {}))
            try:
                self._record(item, reimported(self.transaction, memory, (), status="archived"), ARCHIVED, reason)
            except MemkitError as error:
                item.set_outcome(FAILED, str(error))
        return archived

    def whole(self, item: Item) -> None:
        """Restores a memory as it was exported, unless this vault has it already."""
        transaction = self.transaction
        memory, use = whole.memory_of(item.fields, self.workspace.vault), whole.use_of(item.fields)
        known, same = transaction.get(memory.id), transaction.with_text([memory.project], memory.text)
        if not known and same and same.id not in transaction.changed:
            known = same  # but two notes of this same import may share a text
        if not known and self.eraser and self.eraser.erased(memory.text, memory.project) != memory.text:
            item.set_outcome(SKIPPED, HOLDS_PURGED)
        elif not known:
            is_held = self.needs_review and memory.recallable
            self._record(item, transaction.add(memory.but(status="pending") if is_held else memory), IMPORTED)
        elif known.status in RETIRED and known.status != memory.status:
            self._record(item, known, SKIPPED, f"it was {known.status} here")
        elif known.project != memory.project or not is_same_text(known.text, memory.text):
            self._record(item, known, SKIPPED, "the memory with its id has another text or project here, and is kept")
        else:
            self._record(item, known, UNCHANGED)
        if use and item.action != SKIPPED:
            self.uses[item.id] = use
        if item.action != SKIPPED and (paths := whole.repeats_of(item.fields, item.id, self.repeats)):
            transaction.write_files(dict.fromkeys(paths, TEXT))

    def project_link(self, item: Item) -> None:
        item.set_outcome(IMPORTED if bring_in(self.transaction, item.fields) else UNCHANGED)

    def tombstone(self, item: Item) -> None:
        """Adds an exported tombstone, unless its memory is here: an import never deletes one."""
        transaction, memory_id = self.transaction, whole.checked_id(item.fields.get("id"))
        key = whole.checked_id(item.fields["key"]) if item.fields.get("key") else ""
        item.id, known = memory_id, transaction.get(memory_id)
        if known and known.status != "purged":
            item.set_outcome(SKIPPED, "it was purged there but is a memory here; mem forget --purge erases it")
        elif known:
            item.set_outcome(UNCHANGED)
        else:
            at, traces = (" ".join(str(item.fields.get(n) or "")[:MAX_LINE].split()) for n in ("purged_at", "traces"))
            transaction.purge(Memory(id=memory_id, purged_at=at, traces=traces), key)
            item.set_outcome(IMPORTED)

    def link(self, items: list[Item]) -> None:
        """Points the new notes' links at the notes that their targets became."""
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
