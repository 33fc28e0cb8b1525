"""Commits, pulls and pushes the notes, and nothing else of the user's.

Notes are committed on top of the last commit that this machine and the upstream share, and that commit is then joined
to both. So the user's unpushed commits never travel, other people's files never land in the work tree, and the user's
own pull finds the notes already merged. Where neither side has other work, the history is a straight line.
"""

from __future__ import annotations

from contextlib import suppress

from ...errors import MemkitError, counted, warn
from ...external.git import GitError
from ...store.purge import keep_later_stores
from ...store.transaction import Transaction
from ...vault.folder import MAX_NOTE_BYTES
from ...vault.layout import original_path, tombstone_path
from ...workspace import Workspace
from .repository import Notes, Repository, differing
from .upstream import Upstream
from .versions import Texts, Version, merge
from .work_tree import Overtaken, WorkTree

TRIES = 8
UPDATE, PULL, JOIN = "Update memories (memkit)", "Pull memories (memkit)", "Join memories (memkit)"


def exchange(workspace: Workspace, *, again: bool = False) -> dict[str, int]:
    """Exchanges notes with the upstream, and returns counts. If that is out of reach, it commits them before it fails.

    With `again`, this command has already named the notes that are held back.
    """
    if workspace.dry_run:
        return Exchange(workspace, again).preview()
    with workspace.state.lock("git"):
        return Exchange(workspace, again).run()


class Exchange:
    def __init__(self, workspace: Workspace, again: bool) -> None:
        self.workspace, self.again = workspace, again
        self.repository = Repository(workspace)
        self._check()
        self.upstream = Upstream(self.repository)
        self.held: dict[str, str] = {}
        self.done: dict[str, set[str]] = {"committed": set(), "pulled": set(), "pushed": set(), "restored": set()}
        self.head = ""

    def _check(self) -> None:
        if obstacle := self.workspace.vault.outage() or self.repository.obstacle():
            raise MemkitError(obstacle)

    def _counts(self) -> dict[str, int]:
        held = {} if self.again else self.held
        for path, reason in held.items():
            warn(f"{self.workspace.vault.shown(path)} is held back from git: {reason}")
        return {**{name: len(paths) for name, paths in self.done.items()}, "held back": len(held)}

    def preview(self) -> dict[str, int]:
        """Returns the counts of a dry run. It does not fetch, so it says only whether there is something to pull."""
        repository, head = self.repository, self.repository.head()
        tree = WorkTree(self.workspace, repository, head, read_only=True)
        self.held = tree.held
        self.done["committed"] = differing(tree.notes, repository.notes(head)) if tree.notes else set()
        tip = self.upstream.remote and self.upstream.tip()
        is_behind = not repository.contains(head, tip)
        if self.upstream.remote and tree.notes:
            known = repository.merge_base(head, tip) or repository.ask("merge-base", "HEAD", str(self.upstream))
            self.done["pushed"] = differing(tree.notes, repository.notes(known))
        return {**self._counts(), "branch to pull from": int(is_behind)}

    def run(self) -> dict[str, int]:
        try:
            for _ in range(TRIES - 1):
                with suppress(Overtaken):
                    self._round()
                    break
            else:
                self._round()
        finally:
            self.repository.clean_up()
            counts = self._counts()
        return counts

    def _round(self) -> None:
        """Fetches, merges, commits and pushes once."""
        if not self.upstream.remote:
            self._take(None)
            return
        try:
            tip = self.upstream.fetch()
        except MemkitError as error:
            self._take(None)
            raise MemkitError(f"memories are committed here, but not pulled or pushed: {error}") from None
        self._keep_later_stores(tip)
        self._push(tip, *self._take(tip))

    def _keep_later_stores(self, tip: str) -> None:
        """Assigns a new id to each memory that was stored here after a purge whose tombstone is about to arrive."""
        repository, index = self.repository, self.workspace.index
        self.head = repository.head()
        arriving = repository.notes(tip).keys() - repository.notes(self._base(tip)).keys()
        ids = [name for path in arriving if path == tombstone_path(name := path.rpartition("/")[2][:-3])]
        files = repository.read(tip, list(map(tombstone_path, index.ids_with_notes(ids))), MAX_NOTE_BYTES)
        if memories := [Version(path, data.decode(errors="replace")).note().memory(0) for path, data in files.items()]:
            with Transaction(self.workspace) as transaction:
                keep_later_stores(transaction, list(filter(None, memories)))

    def _take(self, tip: str | None) -> tuple[str, Notes]:
        """Merges the upstream's notes into ours, and commits. A `tip` of None means that there is nothing to merge.

        Returns the commit that has the upstream's notes on top of the shared history, and the merged notes.
        """
        repository = self.repository
        with Transaction(self.workspace) as transaction:
            self._check()
            repository.left_out.intersection_update(repository.not_files)
            self.head = repository.head()
            base = self.head if tip is None else self._base(tip)
            theirs = base if tip is None else tip
            tree = WorkTree(self.workspace, repository, self.head, base, theirs)
            self.held = tree.held
            if lost := tree.lost(self.head):
                tree.write(transaction, lost)
                self.done["restored"].update(lost)
                warn(f"restored {counted(len(lost), 'missing note')} from git; to delete so many, commit that yourself")
                tree = WorkTree(self.workspace, repository, self.head, base, theirs)
            notes = self._merge(transaction, tree, base, theirs)
            self.done["committed"] |= differing(repository.without_left_out(tree.notes), repository.notes(self.head))
            repository.stage(notes)
            if tip is None:
                self._move(repository.extend(self.head, notes, UPDATE))
                return "", notes
            only_notes = tip and repository.tree(base, repository.notes(tip)) == repository.tree(tip)
            shared = tip if only_notes else repository.extend(base, repository.notes(tip), PULL)
            if not repository.contains(self.head, shared) or repository.notes(self.head) != notes:
                self._move(self._joined(shared, notes, tip))
        return shared, notes

    def _base(self, tip: str) -> str:
        """Returns the last commit whose notes both sides have seen: a common ancestor, or a pull that is unpushed."""
        repository = self.repository
        base = repository.merge_base(self.head, tip)
        if base == self.head or not tip:
            return base
        for commit, parents, subject in reversed(repository.log("--topo-order", self.head, "--not", tip)):
            is_pull = (parents, subject) == (base, PULL)
            if is_pull and repository.tree(base, repository.notes(commit)) == repository.tree(commit):
                base = commit
        return base

    def _merge(self, transaction: Transaction, tree: WorkTree, base: str, tip: str) -> Notes:
        """Writes what the upstream changed into the vault, and returns the notes to commit."""
        repository = self.repository
        if repository.notes(base) == repository.notes(tip):
            return repository.without_left_out(tree.notes)
        paths = differing(repository.notes(base), tree.notes, repository.notes(tip))
        sides = tree.texts_in(base, paths), tree.texts, tree.texts_in(tip, paths)
        paths -= repository.left_out
        was, ours, theirs = ({path: side[path] for path in paths & side.keys()} for side in sides)
        their_notes = repository.notes(tip)
        for side, blobs in ((was, repository.notes(base)), (theirs, their_notes)):
            # A file that git finds unchanged may still differ in line endings from a fresh checkout.
            side.update({path: ours[path] for path in side.keys() & ours.keys() if blobs[path] == tree.notes[path]})
        files = merge(was, ours, theirs)
        incoming: Texts = {path: text for path, text in files.items() if text != tree.texts.get(path)}
        removed = ours.keys() - files.keys()
        notes = {path: blob for path, blob in repository.without_left_out(tree.notes).items() if path not in removed}
        for path, text in incoming.items():
            notes[path] = their_notes[path] if text == theirs.get(path) else repository.hash_text(path, text)
        tree.write(transaction, incoming, removed)
        self.done["pulled"].update(map(original_path, incoming), removed)
        return notes

    def _joined(self, shared: str, notes: Notes, tip: str) -> str:
        """Returns a commit that has the user's commits, the shared commit and these notes, with a merge if need be."""
        repository = self.repository
        own, tree = self._own_work(notes, tip), repository.tree(self.head, notes)
        if repository.contains(shared, own) and repository.tree(shared, notes) == tree:
            return repository.extend(shared, notes, UPDATE)
        if repository.contains(own, shared):
            return repository.extend(own, notes, UPDATE)
        return repository.commit(tree, JOIN, own, shared)

    def _own_work(self, notes: Notes, tip: str) -> str:
        """Returns the branch without our last unpushed commits, which would trip a later pull --rebase."""
        repository = self.repository
        if not self.head:
            return ""
        elsewhere = (*filter(None, [tip]), "--remotes", "--tags", f"--exclude={self.upstream.local}", "--branches")
        own = self.head
        for _, parents, subject in repository.log("--first-parent", self.head, "--not", *elsewhere):
            if subject not in (UPDATE, PULL, JOIN):
                break
            own = parents.partition(" ")[0]
        amended = own != self.head and repository.tree(own, notes) != repository.tree(self.head, notes)
        return self.head if amended else own

    def _move(self, commit: str) -> None:
        if commit != self.head:
            try:
                self.repository.run("update-ref", "-m", "memkit", self.repository.branch, commit, self.head)
            except GitError as error:
                raise Overtaken(str(error)) from None
            self.head = commit

    def _push(self, tip: str, shared: str, notes: Notes) -> None:
        repository = self.repository
        if notes == repository.notes(tip) and repository.contains(tip, shared):
            return
        tree = repository.tree(tip, notes)
        update = repository.extend(shared, notes, UPDATE)
        try:
            self.upstream.push(update if shared == tip else repository.commit(tree, JOIN, tip, update))
        except MemkitError as error:
            if isinstance(error, GitError) and self.upstream.tip() != tip:
                raise Overtaken(f"{self.upstream} keeps moving; try again") from None
            raise MemkitError(f"memories are committed here, but not pushed: {error}") from None
        self.done["pushed"] |= differing(notes, repository.notes(tip))
        if update != self.head:
            self._move(self._joined(update, notes, update))
