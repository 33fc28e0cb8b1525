"""Says which project a folder is, which names that project has, and which other projects it sees.

A folder's project is the first of these that it has:

1. the origin of its repository;
2. the name that the user gave to its repository's root or, outside a repository, to it or a folder above;
3. the path of its repository's root, or else its own. A later folder at a repository's path gets a number after it.

Notes are not rewritten when a project gets another name, so a project is a set of names. The user overrides that set
by joining and parting.

git, ssh   what a repository's own files say, and which host an alias is
links      what the vault says for all machines: named folders, and joined, kept and parted names
sightings  which repositories and folders this machine has seen
naming     what a name means when it is given, as with --project
strays     memories that may be a project's own, but wait for the user to say so
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from .git import Clone, as_text, canonical, clone_at, folders_from, is_submodule, real_home
from .git import branch_at as branch_at
from .git import checkout_root as checkout_root
from .git import checkout_version as checkout_version
from .git import git_folder as git_folder
from .links import JOINED, KEPT, Links, ProjectLink
from .sightings import Sightings


class Scope(tuple[str, ...]):
    """Holds the names whose memories are recalled. Of those also in `above`, the unconfirmed memories are not."""

    above: tuple[str, ...] = ()


class Project:
    """Holds one project's names. `name` goes into new notes, and `names` has it and all the others.

    `sees` has the names whose memories are recalled here but are not its own, each with the reason.
    `roots` has the folder from which a name's paths start, where that is not the top of this work tree.
    """

    def __init__(self, name: str, *others: str, is_repository: bool = False, why: str = "") -> None:
        self.name, self.is_repository, self.why = name, is_repository, why
        self.names = tuple(dict.fromkeys((name, *others)))
        self.sees: dict[str, str] = {}
        self.roots: dict[str, str] = {}
        self.folder = ""  # set if it goes by a folder and not by an origin
        self.above: tuple[str, ...] = ()  # of a repository: the names of the plain folders above it

    @property
    def scope(self) -> Scope:
        """Returns the names whose memories are recalled, besides the global ones."""
        scope = Scope((*self.names, *self.sees))
        scope.above = self.above
        return scope

    @property
    def of_sessions(self) -> tuple[str, ...]:
        """Returns the names that its sessions are under. Those of a plain folder may have begun in a folder above."""
        return self.names if self.is_repository else self.scope

    @property
    def default_scope(self) -> str:
        """Returns the project of a memory that names none, which at HOME or / is global. Sessions always use `name`."""
        return "" if self.name in ("/", real_home()) and not self.is_repository else self.name


def is_label(name: str) -> bool:
    """Says whether a name is neither a folder nor an origin."""
    first, slash, _ = name.partition("/")
    return bool(first) and not (slash and "." in first)


def last_part(name: str) -> str:
    return name.rpartition("/")[2].lower()


class Projects:
    """Finds the project of a folder.

    `folder` is the working folder, or "" for the process's own. `sizes` has how many memories each name has.
    """

    def __init__(self, folder: str, sizes: dict[str, int], links: Links, sightings: Sightings) -> None:
        self.folder, self.sizes, self.links, self.sightings = folder, sizes, links, sightings
        self.by_name: dict[str, Project] = {}  # filled by `Naming.named`
        self._by_folder: dict[str, Project] = {}
        self._clones: dict[str, Clone | None] = {}
        self._by_end: dict[str, list[str]] = {}
        try:
            self.here = os.path.realpath(folder) if folder else os.getcwd()
        except FileNotFoundError:  # the working folder was removed
            self.here = ""

    def forget(self) -> None:
        """Drops what was worked out from the sizes, links and sightings, after one of them has changed."""
        self.by_name, self._by_folder, self._by_end = {}, {}, {}

    def is_behind(self) -> bool:
        """Says whether any link waits to be written into the vault. Finding the current project may add one."""
        self.current()
        return bool(self.links.waiting) and not self.links.state.read_only

    # The project of a folder

    def current(self) -> Project:
        return self._at(self.here) if self.here else Project("")

    def at(self, folder: str) -> Project:
        return self._at(os.path.realpath(folder))

    def clone_at(self, top: str) -> Clone | None:
        if top not in self._clones:
            self._clones[top] = clone_at(top)
        return self._clones[top]

    def clone_around(self, folder: str) -> Clone | None:
        return next(filter(None, map(self.clone_at, folders_from(folder))), None)

    def _at(self, folder: str) -> Project:
        if folder not in self._by_folder:
            folders = folders_from(folder)
            tops = [top for top in folders if self.clone_at(top)]
            clone = tops and self.clone_at(tops[0])
            plain = [as_text(each) for each in folders[folders.index(tops[-1]) + 1 if tops else 0 :]]
            project = self._of_clone(clone, tops) if clone else self._of_plain(as_text(folder), plain)
            for above in plain:
                names = self._of_place(above, self.path_name(above)).names
                self._let_see(project, names, "it is a folder above this one", root=above)
                project.above += tuple(name for name in names if clone and name in project.sees)
            if folder == real_home() and (dotfiles := self.clone_at(folder)):
                self._let_see(project, self.names_of(dotfiles.origin or folder), "it is the repository at HOME")
            self._by_folder[folder] = project
        return self._by_folder[folder]

    def _of_place(self, path: str, name: str, *, is_repository: bool = False) -> Project:
        """Returns the project of a plain folder, or of a repository with no origin."""
        label = self.links.label_of(path)
        why = "its repository has no origin" if is_repository else "it is in no repository"
        why = "you named its folder" if label else why
        project = Project(*self.names_of(label or name, name), is_repository=is_repository, why=why)
        project.folder = path
        return project

    def _of_plain(self, folder: str, folders: list[str]) -> Project:
        """Returns the project of a folder in no repository. A named folder covers its sub-folders."""
        if not folders:
            return Project(folder, why="HOME and / are no project")
        top = next(filter(self.links.label_of, folders), folder)
        project = self._of_place(top, self.path_name(top))
        if top != folder:
            project.roots = dict.fromkeys(project.names, top)
        return project

    def _of_clone(self, clone: Clone, tops: list[str]) -> Project:
        """Returns a repository's project. `tops` has the top of its work tree, then those of the ones around it."""
        name = self.name_of(clone)
        if clone.origin:
            project = Project(*self.names_of(name), is_repository=True, why="it is the origin")
        else:
            project = self._of_place(clone.root, name, is_repository=True)
        for link in self.links.kept_by(project.names):
            if link.folder:
                project.roots.update(dict.fromkeys(self.links.joined([link.one]), f"{tops[0]}/{link.folder}"))
        if clone.upstream:
            self._let_see(project, self.names_of(clone.upstream), "it is the upstream")
        if len(tops) > 1 and is_submodule(tops[0], tops[1]):
            outer = self._at(tops[1])
            self._let_see(project, outer.scope, "this is a submodule of it", root=tops[1])
            project.roots.update((name, root) for name, root in outer.roots.items() if name in project.sees)
        # A note's header may have been edited to the short name so lately that `sizes` does not have it yet.
        if self.meanings(end := last_part(project.name)) == [project.name]:
            self._let_see(project, [end], "it is short for this project")
        return project

    def _let_see(self, project: Project, names: Sequence[str], reason: str, root: str = "") -> None:
        """Lets a project see another, unless the user has parted them. The other's paths start at `root`, if given."""
        if not self.links.are_parted(project.names, names[:1]):
            for name in names:
                if name not in project.scope and not self.links.are_parted(project.names, [name]):
                    project.sees[name] = reason
                    if root:
                        project.roots[name] = root

    # Telling a folder from others that have had its path

    def path_name(self, path: str, clone: Clone | None = None) -> str:
        """Returns the name of a repository or plain folder: its path, or "path (2)" and so on if another had that."""
        own = self.sightings.names.get(clone.fingerprint, ()) if clone else ()
        name, number = path, 1
        while name in self.links.closed or (name not in own and self._is_taken(name, clone)):
            number += 1
            name = f"{path} ({number})"
        return name

    def _is_taken(self, name: str, clone: Clone | None) -> bool:
        if self.sightings.is_repository(name):
            return True
        return bool(clone and name in self.sightings.folders and not self._was_plain(clone, name, clone.root))

    def _was_plain(self, clone: Clone, name: str, folder: str) -> bool:
        """Says whether the repository was made by git init in or above the same plain folder that had this name."""
        return self.sightings.is_same_folder(name, folder) and not clone.was_cloned()

    def note_memories(self, names: Iterable[str]) -> None:
        """Logs the plain folders among these projects, so that each is recognised if it becomes a repository."""
        for name in names:
            folder = self.current().folder if name == self.current().name else name
            if folder.startswith("/") and os.path.isdir(folder) and not self.clone_around(folder):
                self.sightings.note_folder(self.path_name(folder), folder)

    def name_of(self, clone: Clone) -> str:
        """Returns a repository's own name. A new name is logged, and linked to the earlier ones that it inherits."""
        source = self.clone_at(clone.origin) if clone.origin.startswith("/") else None
        if source and not source.origin:  # a local clone goes by the name of its source
            return self.name_of(source)
        name = clone.origin or self.path_name(clone.root, clone)
        earlier = self.sightings.names.get(clone.fingerprint, [])
        if earlier[-1:] != [name]:
            try:
                for link in self._links_for(clone, name, earlier):
                    if link.one != name and link.subject not in self.links.latest and link.one.isprintable():
                        self.links.add(link)
                self.sightings.note_repository(clone.fingerprint, name)
            except OSError:
                pass  # a sandbox; the next command outside it does this again
            self.forget()
        return name

    def _links_for(self, clone: Clone, name: str, earlier: list[str]) -> list[ProjectLink]:
        """Returns the links that keep memories when a folder becomes a repository, gets an origin or has an alias."""
        kept = {}
        if not earlier:
            for folder in self.plain_folders_in(clone):
                if self._was_plain(clone, old := self.path_name(folder), folder):
                    kept[old] = folder[len(clone.root) + 1 :]
        elif all(old.startswith("/") for old in earlier) and earlier[-1] == self.path_name(clone.root, clone):
            kept[earlier[-1]] = ""
        links = [ProjectLink(kind=KEPT, one=old, other=name, folder=inside) for old, inside in kept.items()]
        if clone.alias and clone.alias in (*self.sizes, *earlier) and clone.alias not in self.links.labels:
            links.append(ProjectLink(kind=JOINED, one=clone.alias, other=name))
        return links

    def plain_folders_in(self, clone: Clone) -> list[str]:
        """Returns a repository's root, and the folders in it that have had memories and are in no inner repository."""
        names = {*self.sizes, *self.sightings.folders, *self.links.labels}
        inside = {name for name in names if name.startswith(clone.root + "/") and os.path.isdir(name)}
        return [clone.root, *sorted(name for name in inside if checkout_root(name) == clone.root)]

    # The names of one project

    def names_of(self, *own: str) -> list[str]:
        """Returns these names of one project, and all its others: joined, spelled otherwise, short, and kept."""
        names = list(dict.fromkeys(own))
        for name in names:  # it grows while it is walked
            alike = (
                other
                for other in self.by_end.get(last_part(name), ())
                if other != name and (canonical(other) == name or self.meanings(other) == [name])
            )
            kept = (link.one for link in self.links.kept_by(names))
            for other in (*self.links.joined([name]), *alike, *kept):
                if other not in names and not self.links.are_parted(names, [other]):
                    names.append(other)
        return names

    def others_with(self, name: str) -> list[str]:
        """Returns the other projects in use that have a closed name's memories too, as a template and its copy may."""
        return self.distinct(set(self.links.keepers(name)).difference(self.current().names))

    @property
    def by_end(self) -> dict[str, list[str]]:
        """Returns every name that has memories, a link or a repository on this machine, by its last part."""
        if not self._by_end:
            sighted = (name for names in self.sightings.names.values() for name in names)
            for name in {*self.sizes, *self.links.names(), *sighted}:
                self._by_end.setdefault(last_part(name), []).append(name)
        return self._by_end

    def distinct(self, names: Iterable[str]) -> list[str]:
        """Returns one name for each project among these. It omits closed names, HOME, / and empty, abandoned names."""
        left = {link.source for link in self.links.kept}
        in_use = {its[-1] for its in self.sightings.names.values()}
        open_names = set(names) - self.links.closed - {"", "/", real_home()}
        by_group = {}
        # The last of a group of joined names wins, so the order prefers a name in use, and any name to a path.
        for name in sorted(open_names, key=lambda name: (name in in_use, name)):
            is_gone = name.startswith("/") and not os.path.isdir(name)
            is_left = name in left and name not in in_use
            if self.sizes.get(name) or not (is_gone or is_left):
                by_group[min(self.links.joined([canonical(name)]))] = canonical(name)
        return sorted(by_group.values())

    def meanings(self, label: str) -> list[str]:
        """Returns the projects that a short name may mean: billing or acme/billing may mean github.com/acme/billing."""
        if not is_label(label) or label in self.links.labels:
            return []
        names = (name for name in self.by_end.get(last_part(label), ()) if not is_label(name) or name.count("/") > 1)
        fitting = (name for name in names if name.lower().endswith("/" + label.lower()))
        return self.distinct(name for name in fitting if not self.links.are_parted([canonical(name)], [label]))
