"""Holds the queries of the note index."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial

from ..batches import batches, marks
from ..memory import FIELDS, IMPORTANCES, NOT_RECALLED, Memory, calendar_day, today
from . import triggers
from .filters import Filters
from .freshness import FreshNotes
from .passages import SHIFT
from .tables import AWAITING, COLUMNS, FROM_A_FILE, from_row, precedence

SCREENFUL = 50
PRESENT = "live AND status != 'purged'"
RECALLED = f"live AND status NOT IN {NOT_RECALLED}"
CAPTURED = "FROM memories INDEXED BY captured_memories WHERE evidence != '' AND category != 'preference'"
IMPORTED = f"FROM memories INDEXED BY imported_memories WHERE {FROM_A_FILE}"
UNCONFIRMED = "memories INDEXED BY unconfirmed_memories WHERE live AND status = 'unconfirmed'"
PREFERENCE_OR_CRITICAL = "(category = 'preference' OR importance = 'critical')"  # exactly as in its partial index


def in_scope(projects: Sequence[str] | None) -> tuple[str, Sequence[str]]:
    """Returns an SQL condition, with its values, for global memories and those of these projects."""
    names = ("", *(projects or ()))
    return ("1", ()) if projects is None else (f"project IN ({marks(names)})", names)


def _file_triggers(projects: Sequence[str]) -> str:
    return f"FROM triggers WHERE kind IN ({triggers.PATH}, {triggers.MENTION}) AND project IN ({marks(projects)})"


class NoteIndex(FreshNotes):
    """Answers questions about memories. A tombstone has the status "purged", and a key is a content key."""

    def _fresh(self, where: str, values: Sequence[object] = ()) -> list[Memory]:
        """Returns the memories that meet a condition, once they have been checked against their notes."""
        memories = self.select(where, values)
        return memories if not memories or self.verify(memories) else self.select(where, values)

    def paged(
        self, where: str, values: Sequence[object] = (), order: str = "n", fields: Collection[str] = FIELDS
    ) -> Iterator[Memory]:
        """Yields memories a page at a time. They are not checked against their notes, since it may be all of them."""
        for rows in self.pages(f"SELECT {', '.join(fields)}, {order} FROM memories WHERE {where}", order, values):
            yield from (from_row(row, fields) for row in rows)

    # By name

    def get(self, memory_id: str) -> Memory | None:
        return next(iter(self.with_ids([memory_id])), None)

    def get_many(self, ids: Sequence[str]) -> dict[str, Memory]:
        return {memory.id: memory for memory in self.with_ids(ids)}

    def with_ids(self, ids: Sequence[str]) -> list[Memory]:
        return [memory for batch in batches(ids) for memory in self._fresh(f"live AND id IN ({marks(batch)})", batch)]

    def with_id_like(self, start: str) -> list[Memory]:
        """Returns the first few memories whose id starts so, with or without its m-."""
        bounds = [bound for prefix in (start, "m-" + start) for bound in (prefix, prefix + "~")]
        return self._fresh("live AND (id BETWEEN ? AND ? OR id BETWEEN ? AND ?) LIMIT 4", bounds)

    def at_paths(self, paths: Sequence[str]) -> list[Memory]:
        files = f"SELECT n FROM files WHERE path IN ({marks(paths)})"
        return self._fresh(f"live AND id IN (SELECT id FROM memories WHERE n IN ({files}))", paths)

    def with_keys(self, keys: Sequence[str], *, or_tombstone: str = "") -> list[Memory]:
        where = f"live AND (key IN ({marks(keys)}) OR (id = ? AND status = 'purged'))"
        return self._fresh(where, [*keys, or_tombstone])

    def with_mem0_ids(self, ids: Sequence[str]) -> list[Memory]:
        return self._fresh(f"live AND mem0_id != '' AND mem0_id IN ({marks(ids)})", ids)

    def notes_of(self, memory_id: str) -> list[Memory]:
        """Returns every file in the vault with this id: its tombstone first, then its note, then copies."""
        return sorted(self._fresh("n > 0 AND id = ?", (memory_id,)), key=partial(precedence, 1))

    def reusing_id(self, memory_id: str) -> list[Memory]:
        """Returns the other memories whose headers hold this id."""
        return self.select("n IN (SELECT n FROM reused_ids WHERE id = ?)", (memory_id,))

    # By what they hold

    def each(self, *, tombstones: bool = False, by_id: bool = False) -> Iterator[Memory]:
        return self.paged("live" if tombstones else PRESENT, order="id" if by_id else "n")

    def newest(self, filters: Filters, status: str | None) -> Iterator[Memory]:
        """Yields memories, the last updated first. `status` may be "all", or None for those that are recalled."""
        scope, values = in_scope(filters.projects)
        has, statuses = (RECALLED, []) if not status else (PRESENT, []) if status == "all" else ("status = ?", [status])
        fields = "'', ''" if filters.only_scope else "category, tags"  # without them, the index alone answers
        sql = f"""SELECT n, {fields}, updated FROM memories INDEXED BY memories_by_date
                  WHERE {PRESENT} AND {has} AND {scope} AND updated >= ? AND (updated, n) < (?, ?)
                  ORDER BY updated DESC, n DESC LIMIT ?"""
        last, count = ("~", 0), SCREENFUL  # each later query asks for more, since it must pass over the earlier rows
        while rows := self.rows(sql, (*statuses, *values, filters.since, *last, count)):
            last, count = (rows[-1][-1], rows[-1][0]), 4 * count
            wanted = [n for n, category, tags, day in rows if filters.accepts_fields(category, tags.split("\n"), day)]
            for numbers in batches(wanted):
                found = self.numbered(numbers)
                found = found if self.verify(list(found.values())) else self.numbered(numbers)
                for memory in filter(None, map(found.get, numbers)):
                    if filters.accepts(memory) and (status in ("all", memory.status) if status else memory.recallable):
                        yield memory

    def containing(self, text: str) -> list[Memory]:
        """Returns the newest memories that hold this lower-case text letter for letter."""
        return self.select("live AND instr(lower(text), ?) ORDER BY n DESC LIMIT 2000", (text,))

    def unknown(self, stems: Sequence[str]) -> list[str]:
        """Returns the stems that no recalled memory has."""
        return [stem for stem in stems if not self.rows("SELECT 1 FROM search(?) LIMIT 1", (f'"{stem}"',))]

    def of_session(self, session: str) -> list[Memory]:
        return self._fresh("live AND session = ?", (session,))

    def awaiting_review(self) -> list[Memory]:
        """Returns the memories that await review, oldest first."""
        return self._fresh(f"{AWAITING} ORDER BY created, n")

    def awaiting_sizes(self) -> dict[str, int]:
        """Returns how many memories await review in each project."""
        sql = f"SELECT project, count(*) FROM memories INDEXED BY awaiting_memories WHERE {AWAITING} GROUP BY project"
        return dict(self.rows(sql))

    def captured_or(self, statuses: Sequence[str]) -> list[Memory]:
        """Returns the memories that have `evidence` from a session, and those with one of these statuses."""
        return self.select(f"live AND (evidence != '' OR status IN ({marks(statuses)}))", statuses)

    def lessons(self) -> list[Memory]:
        """Returns the lessons that are recalled or await review, and those that were rejected."""
        return self.select("live AND kind = 'lesson' AND status != 'superseded'")

    def imported(self) -> Iterator[Memory]:
        return self.paged(f"{PRESENT} AND source = 'import'")

    def without_cues(self) -> Iterator[Memory]:
        return self.paged(f"{RECALLED} AND cues = ''")

    def with_links(self) -> Iterator[Memory]:
        return self.paged("live AND (links != '' OR instr(text, '[[') OR instr(context, '[['))")

    def with_links_holding(self, *parts: str) -> list[Memory]:
        """Returns the memories whose links hold one of these parts, which must be lower-case ASCII."""
        holds = " OR ".join("instr(lower(links), ?)" for _ in parts)
        return self._fresh(f"live AND links != '' AND ({holds})", parts)

    # Ids, keys and paths alone

    def critical_ids(self, projects: Sequence[str] | None) -> list[str]:
        """Returns the ids of the critical memories, the newest first."""
        return self._ids_by_importance(projects, "importance = 'critical'")

    def preference_ids(self, projects: Sequence[str] | None, *, imported: bool) -> list[str]:
        """Returns the ids of the imported preferences or of the others, the more important and newer first."""
        return self._ids_by_importance(projects, f"importance != 'critical' AND (source = 'import') = {imported:d}")

    def _ids_by_importance(self, projects: Sequence[str] | None, condition: str) -> list[str]:
        scope, values = in_scope(projects)
        rows = f"memories WHERE {RECALLED} AND {PREFERENCE_OR_CRITICAL} AND {condition} AND {scope}"
        order = "instr('critical high medium low', importance), updated DESC, id DESC"
        return self.column(f"SELECT id FROM {rows} ORDER BY {order}", values)

    def withheld(self, filters: Filters) -> dict[int, str]:
        """Returns the ids of the memories in scope that are expired, muted or excluded, by their numbers."""
        scope, values = in_scope(filters.projects)
        sql = f"""SELECT n, id, expires FROM memories INDEXED BY expiring_memories
                  WHERE expires != '' AND expires < ? AND {RECALLED} AND {scope}"""
        found = {n: memory_id for n, memory_id, day in self.rows(sql, (today(), *values)) if calendar_day(day)}
        muted = f"SELECT n, id FROM memories INDEXED BY muted_memories WHERE status = 'muted' AND live AND {scope}"
        found.update(self.rows(muted, values))
        for ids in batches(list(filters.excluded)):
            found.update(self.rows(f"SELECT n, id FROM memories WHERE live AND id IN ({marks(ids)})", ids))
        found.update(self.unconfirmed_in(filters.above))
        return found

    def unconfirmed_in(self, projects: Sequence[str]) -> dict[int, str]:
        """Returns the ids of these projects' unconfirmed memories, by their numbers."""
        sql = f"SELECT n, id FROM {UNCONFIRMED} AND project IN ({marks(projects)})"
        return dict(self.rows(sql, projects)) if projects else {}

    def origins(self, projects: Sequence[str] | None, limit: int = -1) -> list[str]:
        """Returns the `imported_from` of the memories that came from files."""
        scope, values = in_scope(projects)
        return self.column(f"SELECT DISTINCT imported_from {IMPORTED} AND {scope} LIMIT ?", (*values, limit))

    def imported_from(self, name: str, projects: Sequence[str]) -> list[Memory]:
        """Returns the recalled memories that came from a file of this name."""
        scope, values = in_scope(projects)
        sql = f"SELECT {COLUMNS} {IMPORTED} AND imported_from = ? AND {RECALLED} AND {scope}"
        return list(map(from_row, self.rows(sql, (name, *values))))

    def weightiest(self, projects: Sequence[str], count: int, without: Collection[int], *, imported: bool) -> list[int]:
        """Returns the numbers of about `count` memories, neither critical nor preferences, the most important first."""
        wanted = f"{RECALLED} AND n NOT IN ({','.join(map(str, without))}) AND category != 'preference'"
        wanted += f" AND (source = 'import') = {imported:d}"
        sql = f"SELECT n FROM memories WHERE {wanted} AND project = ? AND importance = ? ORDER BY updated DESC LIMIT ?"
        numbers: list[int] = []
        for importance in IMPORTANCES[1:]:
            room = count - len(numbers)
            for project in (*projects, "") if room > 0 else ():
                numbers += self.column(sql, (project, importance, room))
        return numbers

    def text_stems(self, numbers: Sequence[int]) -> dict[int, list[str]]:
        """Returns the first stems of each recalled memory's text, without those of its cues."""
        own = f"passages.id BETWEEN n << {SHIFT} AND (n + 1 << {SHIFT}) - 1"
        rows = f"memories JOIN passages ON {own} WHERE n IN ({marks(numbers)})"
        sql = f"SELECT n, substr(stems, 1, 1000), text_length FROM {rows}"
        return {n: stems.split()[:length] for n, stems, length in self.rows(sql, numbers)}

    def write_order(self, ids: Sequence[str]) -> dict[str, tuple[bool, float, int]]:
        """Returns a key that sorts the memories of one day, latest last. A staged change is later than any note."""
        sql = "SELECT id, n < 0, coalesce(modified, 0), abs(n) FROM memories LEFT JOIN files USING (n)"
        return {row[0]: row[1:] for row in self.rows(f"{sql} WHERE live AND id IN ({marks(ids)})", ids)}

    def unconfirmed(self) -> dict[str, str]:
        """Returns the project of each unconfirmed memory by its id, newest first."""
        return dict(self.rows(f"SELECT id, project FROM {UNCONFIRMED} ORDER BY updated DESC, n DESC"))

    def shared_copies(self, projects: Sequence[str] | None, having: str = PRESENT) -> dict[str, str]:
        """Returns the id of each memory that the person has shared, by the id of its shared note."""
        scope, values = in_scope(projects)
        rows = f"memories INDEXED BY shared_copies WHERE shared_as != '' AND {having} AND project != '' AND {scope}"
        return dict(self.rows(f"SELECT shared_as, id FROM {rows}", values))

    def tombstones(self) -> dict[str, str]:
        """Returns the key of each tombstone by its id."""
        return dict(self.rows("SELECT id, key FROM memories WHERE live AND status = 'purged' ORDER BY id"))

    def ids(self) -> set[str]:
        return set(self.column("SELECT id FROM memories"))

    def has_more_than(self, count: int) -> bool:
        return bool(self.rows("SELECT 1 FROM memories WHERE live LIMIT 1 OFFSET ?", (count,)))

    def link_target(self, memory_id: str, path: str) -> str:
        """Returns the id of the memory that has this id, or else this path, or else ""."""
        sql = f"SELECT id FROM memories WHERE {PRESENT} AND (id = ? OR n = (SELECT n FROM files WHERE path = ?))"
        return str(next(iter(self.column(sql + " ORDER BY id != ?", (memory_id, path, memory_id))), ""))

    def paths_by_id(self) -> dict[str, str]:
        """Returns each memory's path, longest first. A staged memory's is ""."""
        return dict(self.rows(f"SELECT id, path FROM memories WHERE {PRESENT} ORDER BY length(path) DESC"))

    def ids_by_mem0_id(self) -> dict[str, str]:
        return dict(self.rows("SELECT mem0_id, id FROM memories WHERE mem0_id != '' ORDER BY live"))

    def unmirrored_ids_by_path(self) -> dict[str, str]:
        return dict(self.rows("SELECT path, id FROM memories WHERE live AND path != '' AND mem0_id = ''"))

    def keys(self) -> set[str]:
        """Returns the key of every text that some note or staged change holds."""
        return set(self.column("SELECT key FROM memories WHERE text != ''"))

    def keys_by_id(self, ids: Sequence[str]) -> dict[str, str]:
        return dict(self.rows(f"SELECT id, key FROM memories WHERE live AND id IN ({marks(ids)})", ids))

    def holders_of_keys(self, keys: Sequence[str]) -> list[tuple[str, str, str]]:
        """Returns the id, key and text of each memory with one of these keys."""
        sql = f"SELECT id, key, text FROM memories WHERE live AND text != '' AND key IN ({marks(keys)})"
        return self.rows(sql, keys)

    def recalled_projects_by_key(self) -> dict[str, str]:
        return dict(self.rows(f"SELECT key, project FROM memories WHERE n IN (SELECT id >> {SHIFT} FROM passages)"))

    def triggers_except(self, projects: Sequence[str], ids: Sequence[str]) -> list[tuple[int, str]]:
        """Returns the kind and form of each trigger in scope, but not of these memories."""
        (scope, values), ids = in_scope(projects), ids[:900]
        others = f"n NOT IN (SELECT n FROM memories WHERE id IN ({marks(ids)}))"
        kinds = f"kind IN {tuple(range(triggers.MENTION + 1))}"
        return self.rows(f"SELECT kind, trigger FROM triggers WHERE {kinds} AND {scope} AND {others}", (*values, *ids))

    # What git has said of the files that memories name

    def naming_files(self, projects: Sequence[str]) -> Iterator[Memory]:
        """Yields the projects' memories that name files. No one checkout can speak for global memories."""
        for numbers in batches(self.column(f"SELECT DISTINCT n {_file_triggers(projects)}", projects)):
            yield from self.numbered(numbers).values()

    def first_day(self, projects: Sequence[str]) -> str:
        """Returns the day on which the oldest memory that names a file was made."""
        sql = f"SELECT coalesce(min(created), '') FROM memories WHERE n IN (SELECT n {_file_triggers(projects)})"
        return str(self.column(sql, projects)[0])

    def is_checkout_due(self, root: str, stat_digest: str, projects: Sequence[str]) -> bool:
        is_checked = self.rows("SELECT 1 FROM checkouts WHERE root = ? AND stat_digest = ?", (root, stat_digest))
        return not is_checked and bool(
            self.rows(f"SELECT 1 {_file_triggers(projects)} LIMIT 1", projects)
            or self.shared_copies(projects)
            or self.rows(f"SELECT 1 {CAPTURED} AND project IN ({marks(projects)}) LIMIT 1", projects)
        )

    def set_moves(self, root: str, stat_digest: str, moves: Sequence[triggers.Move]) -> None:
        """Replaces one checkout's moved files, and rebuilds the triggers of the memories that name them."""

        def write() -> None:
            before = self.db.execute("SELECT id, name, place, now FROM moves WHERE root = ?", (root,)).fetchall()
            self.db.execute("INSERT OR REPLACE INTO checkouts VALUES (?, ?)", (root, stat_digest))
            self.db.execute("DELETE FROM moves WHERE root = ?", (root,))
            self.db.executemany("INSERT INTO moves VALUES (?, ?, ?, ?, ?)", [(*move, root) for move in moves])
            for ids in batches(list({move[0] for move in {*before} ^ {*moves}})):
                numbers = self.column(f"SELECT n FROM memories WHERE {RECALLED} AND id IN ({marks(ids)})", ids)
                for n in numbers:
                    triggers.remove(self.db, n)
                triggers.add(self.db, list(self.numbered(numbers).items()))
            self._drop_moves_of_purged()

        self.write(write)
        vars(self).pop("_has_moves", None)

    @cached_property
    def _has_moves(self) -> bool:
        return bool(self.rows("SELECT 1 FROM moves LIMIT 1"))

    def moves_of(self, memory: Memory) -> list[tuple[str, str, str, str]]:
        """Returns the checkout, then the rest of a Move, for each moved file that the memory still names."""
        sql = "SELECT root, name, place, now FROM moves WHERE id = ?"
        rows = self.rows(sql, (memory.id,)) if memory.project and self._has_moves else []
        is_captured = memory.source == "auto-capture"  # so it may describe a file of its session without naming it
        return [row for row in rows if is_captured or row[1] in memory.paths or row[1] in triggers.mentions(memory)]

    def with_deleted_files(self) -> list[Memory]:
        return self.select(f"{RECALLED} AND id IN (SELECT id FROM moves WHERE now = '')")

    def _drop_moves_of_purged(self) -> None:
        self.rows(f"DELETE FROM moves WHERE NOT EXISTS (SELECT 1 FROM memories WHERE id = moves.id AND {PRESENT})")

    def scrub(self) -> None:
        self._drop_moves_of_purged()
        super().scrub()

    # The vault as a whole

    def revision(self) -> int:
        return int(self.column("SELECT token FROM revision")[0])

    def sizes(self) -> dict[str, int]:
        """Returns how many memories are recalled in each project."""
        return dict(self.rows("SELECT project, size FROM scopes"))

    def note_count(self) -> int:
        return int(self.column(f"SELECT count(*) FROM memories WHERE {PRESENT} AND n > 0")[0])

    def paths(self, projects: Sequence[str] | None = None) -> list[str]:
        """Returns the path of every file, less the notes of other projects."""
        scope, values = in_scope(projects)
        elsewhere = f"SELECT n FROM memories WHERE NOT {scope}"
        return self.column(f"SELECT path FROM files WHERE n NOT IN ({elsewhere}) ORDER BY path", values)

    def folders(self) -> list[str]:
        return self.column("SELECT path FROM folders")

    def paths_without_memory(self) -> list[str]:
        """Returns the paths of episodes, generated pages and empty notes."""
        return self.column("SELECT path FROM files WHERE problem = '' AND n NOT IN (SELECT n FROM memories)")

    def problems(self) -> dict[str, str]:
        """Returns what is wrong with each note or folder that could not be read in full."""
        sql = "SELECT path, problem FROM {} WHERE problem != ''"
        return dict(self.rows(sql.format("folders")) + self.rows(sql.format("files")))

    def unread(self) -> bool:
        """Says whether some note or folder could not be read at all, so that a memory may be in it unseen."""
        files = "SELECT 1 FROM files WHERE problem != '' AND path LIKE '%.md' AND n NOT IN (SELECT n FROM memories)"
        return bool(self.rows(f"SELECT 1 FROM folders WHERE problem != '' UNION ALL {files} LIMIT 1"))

    def copies(self) -> dict[str, str]:
        """Returns each note that is hidden because another file has its id, as after a sync conflict, and that file."""
        sql = """SELECT copy.path, kept.path FROM memories copy JOIN memories kept USING (id)
                 WHERE NOT copy.live AND kept.live AND kept.n > 0"""
        return dict(self.rows(sql))

    def purges(self) -> list[Memory]:
        """Returns the tombstones whose text has not been stored again."""
        again = "SELECT 1 FROM memories other WHERE other.key = memories.key AND other.live AND other.text != ''"
        return self.select(f"live AND status = 'purged' AND NOT EXISTS ({again})")
