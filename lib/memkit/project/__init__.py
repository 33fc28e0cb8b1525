"""Which project a folder is, which names that project has, and which other projects it sees.

A note names its project by an origin (github.com/acme/billing), a folder's path, or a label (billing). Notes are not
rewritten when a project gets a new name, so a project is a set of names.

git     what a repository's own files say
links   what the vault says, for all machines: changed origins, named folders, and joined and parted projects
naming  what a name means when it is given, as with --project
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from ..errors import MemkitError
from ..memory import Memory
from ..state.folder import MachineState
from .git import Clone, as_text, canonical, clone_at, folders_from, is_submodule, real_home
from .git import branch_at as branch_at
from .git import checkout_root as checkout_root
from .git import checkout_stamp as checkout_stamp
from .git import git_folder as git_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .links import Links


class Project:
    """`name` goes into new notes. `names` holds it and all the others that are this same project.

    `sees` has the names whose memories are recalled here but are not its own, each with the reason.
    `roots` has the folder from which a name's paths start, where that is not the top of this work tree.
    """

    def __init__(self, name: str, *others: str, is_repository: bool = False, why: str = "") -> None:
        self.name, self.is_repository, self.why = name, is_repository, why
        self.names = tuple(dict.fromkeys((name, *others)))
        self.sees: dict[str, str] = {}
        self.roots: dict[str, str] = {}
        self.folder = ""  # set if it goes by a folder and not by an origin

    @property
    def scope(self) -> tuple[str, ...]:
        """The names whose memories are recalled, besides the global ones."""
        return (*self.names, *self.sees)

    @property
    def of_sessions(self) -> tuple[str, ...]:
        """A repository's sessions are under its own names. A plain folder's may have begun in a folder above."""
        return self.names if self.is_repository else self.scope

    @property
    def default_scope(self) -> str:
        """Where a memory goes that names no project: at HOME or /, to the global scope. Sessions always use `name`."""
        return "" if self.name in ("/", real_home()) and not self.is_repository else self.name


def belongs(memory: Memory, names: Sequence[str]) -> bool:
    """Whether it is one of these projects'. Of a name that a repository has left, only some are: see links.Carried."""
    if memory.project not in names:
        return False
    holds = getattr(names[names.index(memory.project)], "holds", None)
    return not holds or holds(memory.id, memory.created)


def is_label(name: str) -> bool:
    """Neither a folder nor an origin."""
    first, slash, _ = name.partition("/")
    return bool(first) and not (slash and "." in first)


def last_part(name: str) -> str:
    return name.rpartition("/")[2].lower()


class Projects:
    """Finds the project of a folder. `folder` is the working folder, or "" for the process's own.

    With `record`, new repositories are logged. `sizes` gives how many memories each name has, and `links` gives the
    links between projects, or None if there are none. Each is called only when it is needed.
    """

    def __init__(
        self,
        folder: str,
        *,
        record: bool,
        sizes: Callable[[], dict[str, int]] = dict,
        links: Callable[[], Links | None] = lambda: None,
    ) -> None:
        self.folder, self.record = folder, record
        self._get_sizes, self._get_links = sizes, links
        self._clones: dict[str, Clone | None] = {}
        self._by_folder: dict[str, Project] = {}
        self.by_name: dict[str, Project] = {}  # filled by `Naming.named`
        self._were_plain: set[str] = set()  # the fingerprints of new repositories whose sub-folders have memories

    @cached_property
    def sizes(self) -> dict[str, int]:
        return self._get_sizes()

    @cached_property
    def links(self) -> Links | None:
        return self._get_links()

    def forget(self) -> None:
        """Drop what was worked out from the links, since they have changed."""
        self._by_folder.clear()
        self.by_name.clear()
        for name in ("links", "unconverted", "by_end"):
            vars(self).pop(name, None)

    # Repositories that this machine has seen

    @cached_property
    def sightings(self) -> dict[str, list[str]]:
        """Each repository's name when memkit first ran in it, by fingerprint. Version 0.1 added its later ones."""
        found: dict[str, list[str]] = {}
        try:
            for line in MachineState().projects.lines():
                fingerprint, _, name = line.partition("\t")
                if name and (name := canonical(name)) not in found.setdefault(fingerprint, []):
                    found[fingerprint].append(name)
        except (OSError, MemkitError):
            pass  # they are logged again
        return found

    def _is_sighted(self, name: str) -> bool:
        return any(name in names for names in self.sightings.values())

    def _sight(self, clone: Clone) -> None:
        """Log a repository that is new to this machine."""
        if clone.fingerprint in self.sightings:
            return
        if subfolders := self.plain_subfolders(clone):
            self._were_plain.add(clone.fingerprint)
        # If it had memories as a plain folder, its path counts as its first name, so they follow it to its origin.
        had_memories = not self._is_sighted(clone.root) and (subfolders or clone.root in self.sizes)
        name = clone.root if had_memories else clone.name
        self.sightings[clone.fingerprint] = [name]
        vars(self).pop("by_end", None)
        if self.record and name.isprintable():
            try:
                MachineState().projects.append(f"{clone.fingerprint}\t{name}\n")
            except OSError:
                return  # a sandbox; the next command outside it records the name

    def plain_subfolders(self, clone: Clone) -> list[str]:
        """The folders in a repository that were projects before it was made. A repository inside it keeps its own."""
        names = [*self.sizes, *self.links.labels()] if self.links else self.sizes
        # A folder that is not on this machine may be a repository on another.
        inside = {name for name in names if name.startswith(clone.root + "/") and os.path.isdir(name)}
        if not inside or any(clone.root in seen for each, seen in self.sightings.items() if each != clone.fingerprint):
            return []  # they went to the repository that stood here before

        def is_plain(folder: str) -> bool:
            below_root = (each for each in folders_from(folder) if len(each) > len(clone.root))
            return not any(self._clone_at(each) or self._is_sighted(each) for each in below_root)

        kept = (name for name in inside if not (self.links and self.links.are_parted([clone.name], [name])))
        return sorted(filter(is_plain, kept))

    def last_name(self, fingerprint: str) -> str:
        """A repository's name as it was last recorded. If it has another now, its origin or its place has changed."""
        return (self.links and self.links.last_name(fingerprint)) or self.sightings[fingerprint][-1]

    @cached_property
    def unconverted(self) -> dict[str, list[str]]:
        """The changes of name that version 0.1 logged, and that have not become links yet."""
        changed = (each for each in self.sightings.items() if len(each[1]) > 1)
        return {which: names for which, names in changed if not (self.links and self.links.last_name(which))}

    def due(self) -> list[Clone]:
        """The repositories with a change that `store.projects.follow` has yet to record."""
        here = self.clone_around(self.here)
        if here:
            self._sight(here)
        clones = {clone.fingerprint: clone for clone in filter(None, [here])}
        # A mistaken origin may have been set back in a repository where no command has run since.
        for fingerprint, root in self.links.lately_changed() if self.links else ():
            if (clone := self._clone_at(root)) and clone.fingerprint == fingerprint and fingerprint in self.sightings:
                clones[fingerprint] = clone
        return [
            clone
            for which, clone in clones.items()
            if (clone.name + clone.root).isprintable()
            and (
                clone.name != self.last_name(which)
                or which in self._were_plain
                or (self.links and self.links.is_due(which, clone.root))
            )
        ]

    def is_behind(self) -> bool:
        """Whether `store.projects.follow` has anything to do."""
        return self.record and bool(self.due() or self.unconverted or (self.links and self.links.unwritten()))

    # Folders

    @cached_property
    def here(self) -> str:
        try:
            return os.path.realpath(self.folder) if self.folder else os.getcwd()
        except FileNotFoundError:  # the working folder was removed
            return ""

    def _clone_at(self, top: str) -> Clone | None:
        if top not in self._clones:
            self._clones[top] = clone_at(top)
        return self._clones[top]

    def clone_around(self, folder: str) -> Clone | None:
        return next(filter(None, map(self._clone_at, folders_from(folder))), None)

    def current(self) -> Project:
        return self._at(self.here) if self.here else Project("")

    def at(self, folder: str) -> Project:
        return self._at(os.path.realpath(folder))

    def _at(self, folder: str) -> Project:
        if folder not in self._by_folder:
            folders = folders_from(folder)
            tops = [top for top in folders if self._clone_at(top)]
            clone = tops and self._clone_at(tops[0])
            plain = [as_text(each) for each in folders[folders.index(tops[-1]) + 1 if tops else 0 :]]
            project = self._of_clone(clone, tops) if clone else self._of_plain(as_text(folder), plain)
            for above in plain:
                self._let_see(project, self._of_place(above).names, "it is a folder above this one", root=above)
            if not clone and (folder + "/").startswith(real_home() + "/"):
                self._see_dotfiles(project)
            self._by_folder[folder] = project
        return self._by_folder[folder]

    def _of_place(self, path: str, clone: Clone | None = None) -> Project:
        """A plain folder, or a repository with no origin. It goes by its path, unless the user has named it."""
        label = self.links.label_of(path) if self.links else ""
        why = "you named its folder" if label else "its repository has no origin" if clone else "it is in no repository"
        project = Project(*self.names_of(label or path, path, clone=clone), is_repository=bool(clone), why=why)
        project.folder = path
        return project

    def _of_plain(self, folder: str, folders: list[str]) -> Project:
        """A named folder covers its sub-folders, as a repository does."""
        if not folders:
            return Project(folder, why="HOME and / are no project")
        named = (each for each in folders if self.links and self.links.label_of(each))
        project = self._of_place(next(named, folder))
        if project.folder != folder:
            project.roots = dict.fromkeys(project.names, project.folder)
        return project

    def _of_clone(self, clone: Clone, tops: list[str]) -> Project:
        """`tops` has the top folder of its work tree, then those of the repositories around it."""
        self._sight(clone)
        # What was stored for its folder is its own, unless a repository has gone by that name.
        place = [] if self._is_sighted(clone.root) or clone.root not in self.sizes else [clone.root]
        if clone.origin:
            project = Project(
                *self.names_of(clone.name, *place, clone=clone), is_repository=True, why="it is the origin"
            )
        else:
            project = self._of_place(clone.root, clone=clone)
        project.names = tuple(dict.fromkeys((*project.names, *self.plain_subfolders(clone))))
        # A memory of a plain sub-folder has its paths from there, wherever the repository is now.
        paths = sorted(name for name in (*project.names, clone.root) if name.startswith("/"))
        for path in paths:
            if top := next((each for each in paths if path.startswith(each + "/")), ""):
                project.roots[path] = tops[0] + path.removeprefix(top)
        if clone.upstream and clone.upstream != clone.name:
            # A clone that became a fork has its upstream as an earlier name. It sees those memories and owns none.
            project.names = tuple(name for name in project.names if name != clone.upstream or type(name) is str)
            self._let_see(project, self.names_of(clone.upstream), "it is the upstream")
        if len(tops) > 1 and is_submodule(tops[0], tops[1]):
            outer = self._at(tops[1])
            self._let_see(project, outer.scope, "this is a submodule of it", root=tops[1])
            project.roots.update(
                (name, root) for name, root in outer.roots.items() if project.roots.get(name) == tops[1]
            )
        # A note's header may have been edited to the short name so lately that `sizes` does not have it yet.
        if self.meanings(end := last_part(project.name)) == [project.name]:
            self._let_see(project, [end], "it is short for this project")
        return project

    def _see_dotfiles(self, project: Project) -> None:
        """Version 0.1 filed every plain folder under a repository at HOME, and those memories are still needed."""
        if (dotfiles := self._clone_at(real_home())) and (
            dotfiles.fingerprint in self.sightings or not project.default_scope
        ):
            names = self.names_of(dotfiles.name, clone=dotfiles)
            self._let_see(project, names, "it is the repository at HOME", root=real_home())

    def _let_see(self, project: Project, names: Sequence[str], reason: str, root: str = "") -> None:
        """Unless the user has parted them. `root` is where their paths start, if that is elsewhere."""
        if not (self.links and self.links.are_parted(project.names, names[:1])):
            for name in names:
                if name not in project.scope and not (self.links and self.links.are_parted(project.names, [name])):
                    project.sees[name] = reason
                    if root:
                        project.roots[name] = root

    # Names

    def names_of(self, *own: str, clone: Clone | None = None) -> list[str]:
        """These names of one project, and all its others: joined, spelled otherwise, short, and earlier."""
        names = self.same(own)
        earlier = self.links.carried(names, clone.fingerprint if clone else "") if self.links else []
        for seen in self.unconverted.values():
            earlier += [name for at, later in enumerate(seen) if later in names for name in self.same(seen[:at])]
        if clone and clone.fingerprint in self.sightings:
            last = self.last_name(clone.fingerprint)
            is_back = clone.name in self.sightings[clone.fingerprint]
            if last != clone.name and not is_back:  # the change is not recorded yet, as in a dry run
                earlier += self.names_of(last)
        return names + [name for name in earlier if not (self.links and self.links.are_parted(names, [name]))]

    def same(self, own: Sequence[str]) -> list[str]:
        """Like `names_of`, without the earlier names."""
        names = self.links.joined(own) if self.links else list(own)
        for name in tuple(names):
            for other in self.by_end.get(last_part(name), ()):
                is_same = other not in names and (canonical(other) == name or self.meanings(other) == [name])
                if is_same and not (self.links and self.links.are_parted(names, [other])):
                    names.append(other)
        return names

    @cached_property
    def by_end(self) -> dict[str, list[str]]:
        """Every name that has memories, a repository here or a link, by its last part."""
        found: dict[str, list[str]] = {}
        if self.links:
            names = [*map(self.last_name, self.sightings), *self.links.names()]
        else:
            names = [seen[-1] for seen in self.sightings.values()]
        for name in {*self.sizes, *names}:
            found.setdefault(last_part(name), []).append(name)
        return found

    def distinct(self, names: Iterable[str]) -> list[str]:
        """One name for each project among these. Empty folders that are gone, HOME and / are left out."""
        today = set()
        for name in names:
            clone = self._clone_at(name) if name.startswith("/") else None
            if self.sizes.get(name) or not name.startswith("/") or os.path.isdir(name):
                today.add(clone.name if clone and clone.origin and not self._is_sighted(name) else canonical(name))
        today -= {"", "/", real_home()}
        return self.links.distinct(today) if self.links else sorted(today)

    def meanings(self, label: str) -> list[str]:
        """The projects that a short name in a note's header may mean."""
        return self.distinct(self.ending_in(label))

    def ending_in(self, label: str) -> list[str]:
        """The names that a label is short for, as billing and acme/billing are for github.com/acme/billing."""
        if not is_label(label) or (self.links and label in self.links.labels()):
            return []
        end = "/" + label.lower()
        names = (name for name in self.by_end.get(last_part(label), ()) if not is_label(name) or name.count("/") > 1)
        found = (name for name in names if name.lower().endswith(end))
        return [name for name in found if not (self.links and self.links.are_parted([canonical(name)], [label]))]
