"""Changes to the links between projects: following a changed origin, and naming, joining and parting."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence

from ..errors import MemkitError, UsageError, counted, inform
from ..memory import make_id, now, shorten, since_date, utc
from ..project import Project, belongs, is_label
from ..project.git import Clone, as_text, normalise
from ..project.links import JOINED, MOVED, NAMED, PARTED, SEEN, UNDONE, ProjectLink, place_of, save
from ..secrets import clean
from ..vault import project_links
from ..vault.layout import PROJECT_LINKS
from ..workspace import Workspace
from .transaction import Transaction
from .trust import check_by_user

DOUBT_SECONDS = 86400  # for so long, a change onto a project that exists is taken for a slip
MAX_LABEL = 100
YES, NEVER = "yes", "9999"  # for a link's `due` and `private`


class Linking:
    """Within a transaction. A link goes into the state folder first, and into the vault when it can."""

    def __init__(self, transaction: Transaction) -> None:
        self.transaction, self.workspace = transaction, transaction.workspace
        self.projects = self.workspace.projects
        self.projects.forget()  # another command may have got here first
        self.links = self.workspace.project_links()

    def add(self, links: Iterable[ProjectLink]) -> list[ProjectLink]:
        """Each takes the place of the last about the same names. Gives those that said something new."""
        local, added = {link.subject: link for link in self.links.local}, []
        for link in links:
            last = self.links.latest.get(link.subject)
            is_said = last and (last.kind, {last.one, last.other}) == (link.kind, {link.one, link.other})
            if is_said and link.kind in (JOINED, PARTED, NAMED):
                continue
            link = link.but(revision=str(int(last.revision) + 1 if last else 0), time=link.time or now(), file="")
            local[link.subject] = self.links.latest[link.subject] = link
            added.append(link)
        if added:
            self._keep(local.values())
        return added

    def _keep(self, local: Iterable[ProjectLink]) -> None:
        if not self.workspace.dry_run:
            save(self.workspace.state.local_links, local)
            self.projects.forget()
            self.links = self.workspace.project_links()

    def bring_in(self, fields: dict[str, object]) -> bool:
        """A link of another vault, as it is. False if this one has it, or a later word on those names."""
        link = project_links.checked({name: clean(str(value)) for name, value in fields.items() if value})
        last = self.links.latest.get(link.subject)
        if last and (int(last.revision), last.time) >= (int(link.revision), link.time):
            return False
        self._keep([*self.links.local, link.but(due=now())])
        self.write()
        return True

    def write(self) -> None:
        """Put those in the vault that were waiting for it."""
        waiting = self.links.unwritten()
        files = dict(map(project_links.render, waiting))
        if files and not self.workspace.vault.unwritable():
            self.transaction.write_files({f"{PROJECT_LINKS}/{name}": text for name, text in files.items()})
            self._keep(link for link in self.links.local if link not in waiting)

    def convert(self, clone: str, names: list[str]) -> None:
        """A history that version 0.1 logged. It stays on this machine until the repository shows that it holds."""
        others = list(self.projects.sightings.items())
        earlier = [name for _, seen in others[: others.index((clone, names))] for name in seen]
        moves = [
            move.but(private=NEVER if new in earlier else "")
            for at, new in enumerate(names)
            for old in names[:at]
            for move in self._moves(clone, self.projects.same([old]), new)
        ]
        self.add([*moves, ProjectLink(kind=SEEN, clone=clone, one=names[-1])])

    def follow(self, clone: Clone) -> None:
        which = clone.fingerprint
        old, seen = self.projects.last_name(which), self.links.latest.get((SEEN, which))
        if old == clone.root:
            self._take_subfolders(clone)
        arrivals = [link for link in self.links.of(MOVED) if (link.clone, link.other) == (which, old)]
        if old != clone.name:
            changes = self._change(clone, old, arrivals)
        elif seen and not seen.other:
            changes = [self._placed(link, is_doubted=bool(link.private)) for link in arrivals]
        else:
            changes = [link.but(private="") for link in arrivals if "" < link.private <= now()]
        self.add([*changes, ProjectLink(kind=SEEN, clone=which, one=clone.name, other=clone.root)])

    def _take_subfolders(self, clone: Clone) -> None:
        """Their memories go to the repository's path, and from there to each name that it gets."""
        for folder in self.projects.plain_subfolders(clone):
            moves = self._moves(clone.fingerprint, self.projects.same([folder]), clone.root)
            self.add(self._placed(move, is_doubted=False) for move in moves if move.subject not in self.links.latest)

    def _change(self, clone: Clone, old: str, arrivals: list[ProjectLink]) -> list[ProjectLink]:
        """`arrivals` are the moves that brought this repository to the name that it now leaves."""
        new, brought = clone.name, [link for link in arrivals if link.before]
        # A repository that loses its origin is not back where it began.
        is_back = any(link.one == new for link in brought) and not (new == clone.root and not old.startswith("/"))
        is_slip = is_back or any(link.private for link in brought)
        was_brief = bool(brought) and max(link.time for link in brought) > utc(time.time() - DOUBT_SECONDS)
        is_doubted = not is_back and self._exists_apart(new, [old, *(link.one for link in brought)], clone)
        changes = []
        if is_slip or (was_brief and not self.workspace.index.memories_of(old)):
            known = {link.subject for link in self.links.in_vault}
            changes += [
                link.but(kind=UNDONE, private="", due=YES if link.subject in known else "") for link in arrivals
            ]
        changes += [
            self._placed(link.but(other=new), is_doubted=is_doubted) if link.before else link.but(other=new)
            for link in arrivals
            if link.one != new
        ]
        if is_slip:
            return changes + self._stored_meanwhile(clone, old)
        label = self.links.label_of(old)
        names = self.projects.same([old, label] if label else [old])
        # What other repositories brought to the old name comes along too.
        names += self.links.carried(names, clone.fingerprint)
        moves = self._moves(clone.fingerprint, names, new)
        return changes + [self._placed(move, is_doubted=is_doubted) for move in moves]

    def _exists_apart(self, new: str, earlier: Sequence[str], clone: Clone) -> bool:
        """Whether the new name is a project already, and nothing says that it is this one."""
        names = [name for name in self.projects.same([new]) if name == new or not is_label(name)]
        if not clone.origin or not {*names, *self.links.carried(names, "")}.isdisjoint(earlier):
            return False
        others = (self.projects.last_name(which) for which in self.projects.sightings if which != clone.fingerprint)
        return new in others or any(map(self.workspace.index.memories_of, names))

    def _moves(self, clone: str, names: Sequence[str], new: str) -> list[ProjectLink]:
        """By date, so that what another machine stored earlier comes too. Near the day, time zones need the ids."""
        moves = []
        for name in dict.fromkeys(names):
            before = min(since_date("yesterday"), getattr(name, "before", "9"))
            had = [memory for memory in self.workspace.index.memories_of(name) if belongs(memory, [name])]
            # A hand-written note may have no date but its file's, which each edit changes.
            ids = [memory.id for memory in had if memory.created >= before or memory.id == make_id("path", memory.path)]
            if name != new and (had or name == names[0]):
                link = ProjectLink(kind=MOVED, one=clean(name), other=clean(new), clone=clone, before=before)
                moves.append(link.but(ids=" ".join(sorted(ids)), time=getattr(name, "until", "")))
        return moves

    def _placed(self, move: ProjectLink, *, is_doubted: bool) -> ProjectLink:
        """A move that carries no memory is kept out of the vault, and one that may be a slip waits."""
        private = utc(time.time() + DOUBT_SECONDS) if is_doubted else ""
        # Another machine needs a repository's earlier path to tell where in it the sub-folders with memories are.
        has_subfolders = move.one[0] == "/" and any(
            each.one.startswith(move.one + "/") for each in self.links.of(MOVED)
        )
        return move.but(
            private=private, due=YES if has_subfolders or self.workspace.index.memories_of(move.one) else ""
        )

    def _stored_meanwhile(self, clone: Clone, old: str) -> list[ProjectLink]:
        """Of a name that was a slip, the repository keeps only what it stored there itself."""
        lines = self.workspace.state.stored_in_clones.lines()
        own = {line.partition(" ")[2] for line in lines if line.partition(" ")[0] == clone.fingerprint}
        ids = sorted(memory.id for memory in self.workspace.index.memories_of(old) if memory.id in own)
        if not ids:
            return []
        fix = f"mem edit {ids[0]} --project . moves one, and mem project --join {old} makes the two one project"
        inform(f"{counted(len(ids), 'memory')} went to {old} while that was this repository's name; {fix}")
        return [
            ProjectLink(
                kind=MOVED, one=old, other=clone.name, clone=clone.fingerprint, ids=" ".join(ids), private="yes"
            )
        ]


def follow(workspace: Workspace) -> None:
    """Record what `Projects.is_behind` found. It never fails a command: the next one tries again."""
    projects = workspace.projects
    try:
        if not (projects.due() or projects.unconverted) and workspace.vault.unwritable():
            return
        with workspace.state.lock("notes", 0.2) as is_free:
            if not is_free:
                return
        with Transaction(workspace) as transaction:
            linking = Linking(transaction)
            for which, names in projects.unconverted.items():
                linking.convert(which, names)
            for clone in projects.due():
                linking.follow(clone)
            linking.write()
    except (OSError, MemkitError):
        return


def _decide(workspace: Workspace, links: list[ProjectLink]) -> list[ProjectLink]:
    check_by_user(workspace, "join, part or name projects")
    with Transaction(workspace) as transaction:
        linking = Linking(transaction)
        added = linking.add(
            project_links.checked({"kind": link.kind, "one": clean(link.one), "other": clean(link.other)}).but(due=YES)
            for link in links
        )
        linking.write()
    return added


def _joins(workspace: Workspace, one: str, other: str) -> list[ProjectLink]:
    """Every pair is linked, so that the rest stay joined when one of them is parted."""
    links = workspace.project_links()
    ours, theirs = links.joined([one]), links.joined([other])
    if other in ours:
        return []
    return [ProjectLink(kind=JOINED, one=name, other=its) for name in ours for its in theirs]


def _check(project: Project) -> None:
    if not project.default_scope:
        raise UsageError("HOME and / are no project, and nor is global; go to a project's folder, or give --project")


def join(workspace: Workspace, project: Project, other: Project) -> list[ProjectLink]:
    _check(project)
    _check(other)
    return _decide(workspace, _joins(workspace, project.name, other.name))


def part(workspace: Workspace, project: Project, name: str) -> list[ProjectLink]:
    """`name` leaves the project, or is no longer seen from it. From a name that folders were given, this one leaves."""
    _check(project)
    links, stays, leaves = workspace.project_links(), project.name, name
    if name and any(link.other == name for link in links.of(NAMED)) and name in project.names:
        stays, leaves = name, project.folder or project.name
    if stays == leaves or not name:
        raise UsageError(f"{project.name} cannot be parted from {'itself' if name else 'the global memories'}")
    group = links.joined([stays])
    parted = [ProjectLink(kind=PARTED, one=own, other=leaves) for own in group if own != leaves]
    unnamed = [ProjectLink(kind=NAMED, one=place_of(leaves))] if links.label_of(leaves) in group else []
    return _decide(workspace, parted + unnamed)


def name_folder(workspace: Workspace, folder: str, label: str) -> list[ProjectLink]:
    """With "", it goes by its path again. The memories that it had stay with it either way."""
    _check(workspace.projects.at(folder))
    is_plain = label.isprintable() and len(label) <= MAX_LABEL and not label.startswith(("/", ".", "~"))
    if label and not (is_plain and normalise(label)):
        fix = f"give one line of up to {MAX_LABEL} characters that is no path, such as billing"
        raise UsageError(f"{shorten(label, 40)!r} cannot be a project's name; {fix}")
    clone, links = workspace.projects.clone_around(folder), workspace.project_links()
    own, label = clone.name if clone else as_text(folder), normalise(as_text(label))
    named = []
    if not (clone and clone.origin) and (label or links.label_of(own)):
        named = [ProjectLink(kind=NAMED, one=place_of(own), other=label)]
    names = [name for name in (label, links.label_of(own)) if name]
    return _decide(workspace, [*named, *(link for name in names for link in _joins(workspace, own, name))])
