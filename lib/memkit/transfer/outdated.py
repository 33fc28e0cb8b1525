"""Compares imported memories with what their files say now, without waiting for the next import."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache

from ..files import is_within
from ..index.filters import Filters
from ..memory import Memory, content_key
from ..state.followed import Followed, stat_digest_of
from ..store.checksum import is_as_imported
from ..workspace import Store, Workspace
from .origins import is_in_repository, name_in, origins_of, places_of, with_place


class ImportedFiles:
    """Reads the files behind the memories of the current project. `stat_digests` has each file that was read."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.projects = workspace, workspace.project().scope
        self.followed = Followed(workspace.state)
        self.records = {
            path: record
            for path, record in self.followed.files.items()
            if "keys" in record and ("source" in record or self.followed.home_of(path))
        }
        self.paths = {origin: path for path, record in self.records.items() for origin in record["origins"]}
        self.places = places_of(workspace, workspace.checkout) if workspace.checkout else []
        self.stat_digests: dict[str, str] = {}
        self._keys: dict[str, set[str] | None] = {}
        self._file_of = cache(self._find_file)

    def keys_in(self, path: str, followed_as: str = "") -> set[str] | None:
        """Returns the content keys of what a file says, or None if it cannot be read.

        `followed_as` is the same file in the checkout from which it was imported.
        """
        if path not in self._keys:
            record, self.stat_digests[path] = self.records.get(followed_as or path, {}), stat_digest_of(path)
            if self.stat_digests[path] == record.get("stamp"):
                self._keys[path] = None if record["failed"] else set(record["keys"])
            elif not self.stat_digests[path]:
                # An imported file may be missing only for a moment, so its deletion is left to the next import.
                self._keys[path] = None if "source" in self.records.get(path, {}) else set()
            else:
                from .following import keys_in_file  # only for a file that has changed, or another checkout's

                self._keys[path] = keys_in_file(self.followed, path, record)
        return self._keys[path]

    def _is_instructions(self, name: str) -> bool:
        """Says whether a file holds instructions, and so is checked even if another machine imported it."""
        from .instructions import is_instructions

        return is_instructions("/" + name)

    def _find_file(self, origin: str) -> tuple[str, str]:
        """Returns the file to read for an origin, or "", and the file that was imported.

        They differ for a repository's file, which is read in the current checkout.
        """
        path, checkout = self.paths.get(origin, ""), self.workspace.checkout
        root = self.records[path].get("source", {}).get("root", "") if path else ""
        if not is_in_repository(origin) or origin.partition("::")[0] not in self.places or (path and not root):
            return path if path and not self.followed.is_away(path) else "", path
        name = os.path.relpath(path, root) if path and is_within(path, root) else name_in(origin)
        return f"{checkout}/{name}" if path or self._is_instructions(name) else "", path

    def _has_left(self, key: str, origin: str) -> bool:
        """Says whether the file behind an origin is known to lack the text with this content key."""
        path, followed_as = self._file_of(origin)
        keys = self.keys_in(path, followed_as) if path else None
        return keys is not None and key not in keys

    def _memories(self, store: Store) -> Iterator[tuple[Memory, str]]:
        """Returns each memory in scope whose file is kept in step, with its content key."""
        followed = set(map(name_in, self.paths))
        for name in store.index.origins(self.projects):
            if not name or name in followed or self._is_instructions(name):  # a shared note has no origin
                memories = store.index.imported_from(name, self.projects)
                yield from ((memory, content_key("", memory.text)) for memory in memories)

    def with_keys(self, keys: set[str]) -> set[str]:
        """Returns the ids of the imported memories, shared ones included, that have one of these content keys."""
        stores = self.workspace.stores if keys else ()
        return {memory.id for store in stores for memory, key in self._memories(store) if key in keys}

    def outdated(self) -> set[str]:
        """Returns the ids of the unedited memories that have left every file which said them."""
        return {
            memory.id
            for memory, key in self._memories(self.workspace)
            if (origins := origins_of(memory))
            and all(self._has_left(key, with_place(origin, memory.project)) for origin in origins)
            and is_as_imported(memory)
        }

    def returned(self) -> list[Memory]:
        """Returns the memories that an import archived, and that their file says again, as after a change of branch."""
        found = []
        for memory in self.workspace.index.newest(Filters(self.projects), "archived"):
            for origin in origins_of(memory) if is_as_imported(memory) else ():
                path, followed_as = self._file_of(with_place(origin, memory.project))
                source = self.records.get(followed_as, {}).get("source")
                is_due = path and source and not source.get("options", {}).get("pending")
                if is_due and content_key("", memory.text) in (self.keys_in(path, followed_as) or ()):
                    found.append(memory)
        return found
