"""Brings the memories of earlier imports into step with their files, unless somebody has edited them since."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from ..errors import MemkitError
from ..files import is_within
from ..memory import RETIRED, Memory, content_key, unite_field
from ..project.git import as_text, real_home
from ..state.followed import Followed
from ..store import draft
from ..store.checksum import FROM_SOURCE, checksum, is_as_imported
from ..store.status import is_review_required
from ..store.transaction import Transaction
from ..workspace import Workspace
from .items import keys_of
from .origins import fields_for, is_in_repository, name_in, origins_of, places_of, this_machine, with_place
from .places import Source, ignored_in, other_worktrees, repository_of
from .sources import read_again


def _clauses(text: str) -> list[str]:
    """Splits a text at line breaks and colons, and returns each piece as lower-case words without punctuation."""
    clauses = (" ".join(re.findall(r"\w+", part)) for part in re.split(r"\n|: ", text.casefold()))
    return list(filter(None, clauses))


def repeats(text: str, memory: Memory, *, with_headings: bool = True) -> bool:
    """Says whether a text has a memory's last clause word for word, and `with_headings` all its other words too."""
    new, old = _clauses(text), _clauses(memory.text)
    has_all = not with_headings or set(" ".join(old).split()) <= set(" ".join(new).split())
    return bool(old) and old[-1] in new and has_all


def file_in_context(memory: Memory) -> str:
    """Returns the file that an imported memory's context names, if it has no origin (as in 0.1), or else ""."""
    found = not memory.import_checksum and re.fullmatch(r"From (.+?\.\w+)(?:, under .*)?", memory.context)
    return found[1] if found and memory.source == "import" and not memory.imported_from else ""


def reimported(transaction: Transaction, memory: Memory, origins: Sequence[str], **fields: Any) -> Memory:
    """Updates a memory from its source, with a new checksum so that it still counts as unedited."""
    # An origin with no place gives way to the file of that name which turns out to say the memory.
    placed = {name_in(origin): origin for origin in origins if not origin.startswith("::")}
    if origins := [placed.get(name_in(each), each) if each.startswith("::") else each for each in origins]:
        fields.update(fields_for(list(origins)))
    return transaction.update(memory, touch=False, **fields, import_checksum=checksum(memory.but(**fields)))


def bring_back(workspace: Workspace, memories: Sequence[Memory]) -> None:
    """Restores memories that an import archived. It never fails or waits long, since the next import does it too."""
    with suppress(OSError, MemkitError):
        with workspace.state.lock("notes", 0.2) as is_free:
            if not is_free or is_review_required(workspace):
                return
        with Transaction(workspace) as transaction:
            for memory in filter(None, (transaction.get(each.id) for each in memories)):
                if memory.status == "archived" and is_as_imported(memory):
                    reimported(transaction, memory, (), status="")


class Reimport:
    """Tracks, during one import, which memories came from each source before, and what those sources now say."""

    def __init__(self, transaction: Transaction, followed: Followed) -> None:
        self.transaction, self.workspace, self.followed = transaction, transaction.workspace, followed
        self.machine = this_machine(keep=not self.workspace.dry_run)
        self.saying: dict[str, list[str]] = {}  # the origins that gave each memory in this run
        self.covered: dict[str, set[str]] = {}  # those of each memory's origins that were read or found gone
        self.earlier = cache(lambda source: [memory for memory, _ in self._given_by(source)])  # before this run
        self._in_other_worktrees = cache(_keys_in_other_worktrees)
        self._ignored_in = cache(ignored_in)

    @cached_property
    def _by_origin(self) -> dict[str, list[tuple[Memory, str]]]:
        """Returns the imported memories by their completed origins, or by the file's name in their context."""
        found: dict[str, list[tuple[Memory, str]]] = {}
        for memory in self.transaction.index.imported():
            for origin in origins_of(memory) or filter(None, [file_in_context(memory)]):
                found.setdefault(with_place(origin, memory.project), []).append((memory, origin))
        return found

    def origins(self, source: Source) -> list[str]:
        """Returns every origin that stands for a source: this machine's first, then those of its repository."""
        if source.path and not source.origins:
            real, root = os.path.realpath(source.path), source.root and repository_of(source.root)
            # A file that has been replaced by a link goes by both names.
            paths = (real, os.path.join(os.path.realpath(os.path.dirname(source.path)), os.path.basename(source.path)))
            named = [(self.machine, re.sub(rf"^{re.escape(real_home())}(?=/|$)", "~", path)) for path in paths]
            if root:
                places = [*places_of(self.workspace, root), *self.followed.repositories.get(root, ())]
                places = self.followed.repositories[root] = list(dict.fromkeys(places))
                inside = [os.path.relpath(path, root) for path in paths if is_within(path, root)]
                named += [(place, name) for place in places for name in inside]
            origins = (f"{place}::{draft.words('the name of the file', as_text(name))[0]}" for place, name in named)
            # An ignored file is known by its path, so it keeps the ones that it had before its repository moved.
            earlier = self.followed.files.get(source.path, {}).get("origins", ()) if self._is_ignored(source) else ()
            source.origins = list(dict.fromkeys((*origins, *earlier)))
        return source.origins

    def _is_ignored(self, source: Source) -> bool:
        """Says whether git ignores a source, so that another clone's file of that name is a different one."""
        real = os.path.realpath(source.path)
        return bool(source.root) and f"{real}/".startswith(self._ignored_in(source.root))

    def _is_own(self, source: Source, project: str) -> bool:
        """Says whether a source lies in this project."""
        naming, projects = self.workspace.naming, self.workspace.projects
        return bool(source.root) and naming.are_one(projects.at(source.root).name, project)

    def origin(self, source: Source, project: str) -> str:
        """Returns the origin that a memory of this project gets from a source, or "" for the standard input."""
        origins = self.origins(source)
        is_shared = self._is_own(source, project) and not self._is_ignored(source)
        own = filter(is_in_repository, origins) if is_shared else ()
        return next(iter((*own, *origins)), "")

    def _given_by(self, source: Source) -> Iterator[tuple[Memory, str]]:
        """Returns the memories of a file, or of the files that have gone from a folder, each with its origin."""
        for origin in self.origins(source):
            for each in _gone_from(source.path, origin, self._by_origin) if os.path.isdir(source.path) else [origin]:
                for memory, recorded in self._by_origin.get(each, ()):
                    if not is_in_repository(each) or self._is_own(source, memory.project):
                        yield memory, recorded

    def cover(self, source: Source) -> None:
        """Records that a source was read to its end, so that its memories can be archived if it no longer says them.

        A memory has not left a repository's file while another worktree's copy of that file says it.
        """
        for memory, origin in self._given_by(source):
            elsewhere = self._in_other_worktrees(source, name_in(origin)) if is_in_repository(origin) else ()
            if content_key("", memory.text) not in elsewhere:
                self.covered.setdefault(memory.id, set()).add(origin)
            elif memory.status == "archived" and is_as_imported(memory):
                needs_review = source.options.get("pending") or is_review_required(self.workspace)
                reimported(self.transaction, memory, [origin], status="pending" if needs_review else "")

    def cover_whole(self, source: Source) -> None:
        """Records that a file, or every file in a folder, says nothing."""
        starts = tuple(f"{origin}/".replace("::./", "::") for origin in self.origins(source))
        for origin in (origin for origin in self._by_origin if f"{origin}/".startswith(starts)):
            for memory, recorded in self._by_origin[origin]:
                self.covered.setdefault(memory.id, set()).add(recorded)

    def without_origin(self, source: Source, scopes: Sequence[str]) -> list[Memory]:
        """Returns the memories of these projects whose context alone says that they came from a file of this name."""
        named = self._by_origin.get(os.path.basename(source.path), ())
        return [memory for memory, _ in named if memory.project in scopes]

    def update(self, known: Memory, new: Memory, origin: str) -> bool:
        """Updates a memory to what its source now says, and says whether that changed any of its fields.

        One that an import archived comes back, from any source.
        """
        origins, status = origins_of(known), new.status
        changes = {name: getattr(new, name) for name in FROM_SOURCE}
        if known.id in self.saying or known.is_shared:
            return False
        if not is_as_imported(known):
            # A memory that is just what its source says has no edit to keep.
            is_same = all(getattr(known, name) == value for name, value in changes.items())
            if origin and is_same and known.source == "import" and known.status not in RETIRED:
                reimported(self.transaction, known, [*origins, origin])
            return False
        is_back = known.status in RETIRED and status not in RETIRED
        covered = self.covered.get(known.id, set())
        is_first = bool(origins) and (origins[0] == origin or (origins[0] in covered and origins[0].startswith("::")))
        if not (is_back or (is_first and status != "pending")):  # an update needs review as a new memory does
            return False
        for name in ("errors", "commands"):  # an instruction file has none, so it leaves those that an agent added
            changes[name] = changes[name] or getattr(known, name)
        changes["status"] = status if is_back or status in RETIRED else known.status
        if set(origins[1:]) - covered and not is_back:  # it still holds for the paths of those files
            changes["paths"] = known.paths and new.paths and unite_field("paths", known.paths, new.paths)
        reimported(self.transaction, known, [origin] if is_back and origin else origins, **changes)
        return any(getattr(known, name) != value for name, value in changes.items())

    def dropped(self, said: set[str]) -> Iterator[Memory]:
        """Removes from each memory the origins that no longer say it, and yields the memories that have none left.

        A memory whose content key is in `said` stays all the same.
        """
        for memory_id, covered in self.covered.items():
            memory = self.transaction.get(memory_id)
            if memory and memory.status not in RETIRED and is_as_imported(memory):
                saying = self.saying.get(memory_id, [])
                staying = [each for each in origins_of(memory) if each in saying or each not in covered]
                if origins := staying + saying:
                    reimported(self.transaction, memory, origins)
                elif content_key("", memory.text) not in said:
                    yield memory


def _keys_in_other_worktrees(source: Source, name: str) -> set[str]:
    """Returns the content keys of what the other worktrees of a source's repository say in the file of this name."""
    copies = (replace(source, path=f"{top}/{name}", root=top) for top in other_worktrees(source.root))
    return keys_of(item for copy in copies for item in read_again(copy) if item.fields.get("status") not in RETIRED)


def _gone_from(folder: str, origin: str, known: dict[str, Any]) -> Iterator[str]:
    """Returns the known origins below a folder whose files no longer exist. What cannot be read has not gone."""
    start = origin[:-1] if name_in(origin) == "." else origin.rstrip("/") + "/"
    for each in (each for each in known if each.startswith(start)):
        try:
            os.lstat(f"{folder}/{each.removeprefix(start)}")
        except FileNotFoundError:
            yield each
        except OSError:
            continue
