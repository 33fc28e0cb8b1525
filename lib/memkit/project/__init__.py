"""Which project a folder or a name means, and which others it sees.

git     what a repository's own files say
links   what the vault says, for all machines: changed origins, named folders, and joined and parted projects
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from .. import errors
from ..errors import MemkitError, UsageError, some_of, warn
from ..memory import Memory
from ..state.folder import MachineState
from .git import Clone, as_text, canonical, clone_at, folders_from, is_submodule, normalise, real_home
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
    """

    def __init__(self, name: str, *others: str, is_repository: bool = False, why: str = "") -> None:
        self.name, self.is_repository, self.why = name, is_repository, why
        self.names = tuple(dict.fromkeys((name, *others)))
        self.sees: dict[str, str] = {}
        self.folder = ""  # if that is what makes it a project

    @property
    def of_sessions(self) -> tuple[str, ...]:
        """A repository's sessions are under its own names. A plain folder's may have begun in a folder above."""
        return self.names if self.is_repository else (*self.names, *self.sees)

    @property
    def default_scope(self) -> str:
        """Where a memory goes that names no project. A session at HOME or / keeps its folder, or all would see it."""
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


def _end(name: str) -> str:
    return name.rpartition("/")[2].lower()


class Projects:
    """Resolves every name of a project, as seen from one working folder ("" for the process's own).

    `sizes` gives how many memories each name has, and `links` None if there are none. Both are asked when needed.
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
        self._known: dict[str, Project] = {}
        self._typed: dict[str, str] = {}

    @cached_property
    def sizes(self) -> dict[str, int]:
        return self._get_sizes()

    @cached_property
    def links(self) -> Links | None:
        return self._get_links()

    def forget(self) -> None:
        """For when the links have changed."""
        self._known.clear()
        for name in ("links", "unconverted", "_by_end"):
            vars(self).pop(name, None)

    # Repositories that this machine has seen

    @cached_property
    def sightings(self) -> dict[str, list[str]]:
        """Each repository's first name by its fingerprint. Version 0.1 also logged its later ones."""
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
        if clone.fingerprint in self.sightings:
            return
        # A plain folder with memories that becomes a repository takes them along, like any change of name.
        name = clone.root if not self._is_sighted(clone.root) and clone.root in self.sizes else clone.name
        self.sightings[clone.fingerprint] = [name]
        vars(self).pop("_by_end", None)
        if self.record and name.isprintable():
            try:
                MachineState().projects.append(f"{clone.fingerprint}\t{name}\n")
            except OSError:
                return  # a sandbox; the next command outside it records the name

    def last_name(self, fingerprint: str) -> str:
        """The name under which a repository was last followed."""
        return (self.links and self.links.last_name(fingerprint)) or self.sightings[fingerprint][-1]

    @cached_property
    def unconverted(self) -> dict[str, list[str]]:
        """The changes of name that version 0.1 logged, and that have not become links yet."""
        changed = (each for each in self.sightings.items() if len(each[1]) > 1)
        return {which: names for which, names in changed if not (self.links and self.links.last_name(which))}

    def due(self) -> list[Clone]:
        """The repositories whose change of name `store.projects.follow` has yet to record."""
        here = self.clone_around(self.here)
        if here:
            self._sight(here)
        clones = {clone.fingerprint: clone for clone in filter(None, [here])}
        for fingerprint, root in self.links.lately_changed() if self.links else ():  # a slip may have been undone
            if (clone := self._clone_at(root)) and clone.fingerprint == fingerprint and fingerprint in self.sightings:
                clones[fingerprint] = clone
        return [
            clone
            for which, clone in clones.items()
            if (clone.name + clone.root).isprintable()
            and (clone.name != self.last_name(which) or (self.links and self.links.is_due(which, clone.root)))
        ]

    def is_behind(self) -> bool:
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
        if folder not in self._known:
            folders = folders_from(folder)
            tops = [top for top in folders if self._clone_at(top)]
            clone = tops and self._clone_at(tops[0])
            plain = [as_text(each) for each in folders[folders.index(tops[-1]) + 1 if tops else 0 :]]
            project = self._of_clone(clone, tops) if clone else self._of_plain(as_text(folder), plain)
            for above in plain:
                self._let_see(project, self._of_place(above).names, "it is a folder above this one")
            if not clone and (folder + "/").startswith(real_home() + "/"):
                self._see_dotfiles(project)
            self._known[folder] = project
        return self._known[folder]

    def _of_place(self, path: str, clone: Clone | None = None) -> Project:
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
        return self._of_place(next(named, folder))

    def _of_clone(self, clone: Clone, tops: list[str]) -> Project:
        """`tops` are those of its work tree and of the repositories around it."""
        self._sight(clone)
        # What was stored for its folder is its own, unless a repository has gone by that name.
        place = [] if self._is_sighted(clone.root) or clone.root not in self.sizes else [clone.root]
        if clone.origin:
            project = Project(
                *self.names_of(clone.name, *place, clone=clone), is_repository=True, why="it is the origin"
            )
        else:
            project = self._of_place(clone.root, clone=clone)
        if clone.upstream and clone.upstream != clone.name:
            # A clone that has become a fork carried its upstream's memories, but must not change them.
            project.names = tuple(name for name in project.names if name != clone.upstream or type(name) is str)
            self._let_see(project, self.names_of(clone.upstream), "it is the upstream")
        if len(tops) > 1 and is_submodule(tops[0], tops[1]):
            outer = self._at(tops[1])
            self._let_see(project, (*outer.names, *outer.sees), "this is a submodule of it")
        if self.meanings(end := _end(project.name)) == [project.name]:  # for a header that was edited just now
            self._let_see(project, [end], "it is short for this project")
        return project

    def _see_dotfiles(self, project: Project) -> None:
        """Version 0.1 filed every plain folder under a repository at HOME, and those memories are still needed."""
        if (dotfiles := self._clone_at(real_home())) and (
            dotfiles.fingerprint in self.sightings or not project.default_scope
        ):
            self._let_see(project, self.names_of(dotfiles.name, clone=dotfiles), "it is the repository at HOME")

    def _let_see(self, project: Project, names: Sequence[str], reason: str) -> None:
        if not (self.links and self.links.are_parted(project.names, names[:1])):
            for name in names:
                if name not in project.names and not (self.links and self.links.are_parted(project.names, [name])):
                    project.sees.setdefault(name, reason)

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
            if last != clone.name and not is_back:  # not followed yet, as in a dry run
                earlier += self.names_of(last)
        return names + [name for name in earlier if not (self.links and self.links.are_parted(names, [name]))]

    def same(self, own: Sequence[str]) -> list[str]:
        """Without the earlier ones."""
        names = self.links.joined(own) if self.links else list(own)
        for name in tuple(names):
            for other in self._by_end.get(_end(name), ()):
                is_same = other not in names and (canonical(other) == name or self.meanings(other) == [name])
                if is_same and not (self.links and self.links.are_parted(names, [other])):
                    names.append(other)
        return names

    @cached_property
    def _by_end(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        if self.links:
            names = [*map(self.last_name, self.sightings), *self.links.names()]
        else:
            names = [seen[-1] for seen in self.sightings.values()]
        for name in {*self.sizes, *names}:
            found.setdefault(_end(name), []).append(name)
        return found

    def distinct(self, names: Iterable[str]) -> list[str]:
        """The projects that have these names, once each."""
        today = set()
        for name in names:
            clone = self._clone_at(name) if name.startswith("/") else None
            if self.sizes.get(name) or not name.startswith("/") or os.path.isdir(name):
                today.add(clone.name if clone and clone.origin and not self._is_sighted(name) else canonical(name))
        today -= {"", "/", real_home()}
        return self.links.distinct(today) if self.links else sorted(today)

    def known(self) -> list[str]:
        """Every project that has memories, a repository here, or a link. A short name for another is not one."""
        names = self.distinct(name for names in self._by_end.values() for name in names)
        return [name for name in names if len(self.meanings(name)) != 1]

    def meanings(self, label: str) -> list[str]:
        """The known projects whose names end so. In github.com/acme/billing, that is billing and acme/billing."""
        if not is_label(label) or (self.links and label in self.links.labels()):
            return []
        end = "/" + label.lower()
        names = (name for name in self._by_end.get(_end(label), ()) if not is_label(name) or name.count("/") > 1)
        found = self.distinct(name for name in names if name.lower().endswith(end))
        return [name for name in found if not (self.links and self.links.are_parted([name], [label]))]

    def is_known(self, label: str) -> bool:
        return label in self._by_end.get(_end(label), ()) or bool(self.meanings(label))

    def named(self, name: str) -> Project:
        """By an origin, a folder's path or any label, as a note or a record holds it."""
        if not name.strip():
            raise UsageError("the project's name is empty; leave it out for the current project")
        if (key := "\0" + name) not in self._known:
            if name.startswith(("/", ".", "~")) and os.path.isdir(folder := os.path.expanduser(name)):
                self._known[key] = self.at(folder)
            else:
                spelling = normalise(as_text(name))
                meant = meanings[0] if len(meanings := self.meanings(spelling)) == 1 else canonical(spelling)
                self._known[key] = Project(*self.names_of(meant, spelling)) if meant else Project("")
        return self._known[key]

    def in_full(self, typed: str) -> str:
        """A name that a person or an agent gave, for `named`. It says so if the name is new, and refuses a doubt."""
        if typed not in self._typed:
            self._typed[typed] = self._in_full(typed)
        return self._typed[typed]

    def _in_full(self, typed: str) -> str:
        if typed.startswith(("/", ".", "~")) and os.path.isdir(os.path.expanduser(typed)):
            return typed if self.named(typed).default_scope else "global"
        if typed.startswith(("./", "../", "~/")):
            warn(f"{typed} is not a folder, so it is taken as a project's name")
        elif is_label(label := normalise(as_text(typed))):
            here, meanings = self.current(), self.meanings(label)
            if here.name == label or any(name in here.names for name in meanings):
                return self.here
            if len(meanings) > 1:
                doubt = f"the project {label} is ambiguous ({some_of(meanings, 6)})"
                if not self.sizes.get(label):
                    raise UsageError(f"{doubt}; give more of its name")
                warn(f"{doubt}, so it is taken as the name that some memories have; give more of it for one of those")
            elif not self.is_known(label):
                say = errors.inform if errors.held is None else warn  # an agent must hear of it too
                say(f"{label} is a new project name; mem project lists the known ones")
        return typed

    def from_root(self, paths: tuple[str, ...]) -> tuple[str, ...]:
        """Paths as a memory holds them. One that is absolute, or exists only from the working folder, is rewritten."""
        here = os.path.realpath(self.folder or ".")
        root = checkout_root(here)

        def rewritten(path: str) -> str:
            local = os.path.normpath(os.path.join(here, path))
            is_local = path.startswith(("/", "./", "../")) or (
                os.path.exists(local) and not os.path.exists(f"{root}/{path}")
            )
            real = os.path.join(os.path.realpath(os.path.dirname(local)), os.path.basename(local))
            return real.removeprefix(root + "/") if is_local and real.startswith(root + "/") else path

        return tuple(dict.fromkeys(map(rewritten, paths)))

    def chosen(self, typed: str | None = None) -> Project:
        """The project that was typed, or else the current one."""
        if typed is None:
            return self.current()
        full = self.in_full(typed)
        return self.named(typed if full == "global" else full)

    def scope(self, typed: str | None = None) -> tuple[str, ...]:
        """The names whose memories are seen, besides the global ones: the current project's, or the given one's."""
        project = self.chosen(typed)
        return (*project.names, *project.sees)

    def own_scope(self, typed: str | None = None) -> tuple[str, ...]:
        """For sessions, and for review."""
        return self.chosen(typed).of_sessions

    def upkeep_scope(self, typed: str | None = None) -> tuple[str, ...] | None:
        """Upkeep changes memories, so it leaves out what is only seen. Outside a repository it covers all: None."""
        return self.chosen(typed).names if typed is not None or self.current().is_repository else None

    def are_one(self, one: str, other: str) -> bool:
        """A project may have several names."""
        return one == other or (
            bool(one and other) and (one in self.named(other).names or other in self.named(one).names)
        )

    def are_in_one(self, one: Memory, other: Memory) -> bool:
        if not (one.project and other.project) or one.project == other.project:
            return one.project == other.project
        return belongs(one, self.named(other.project).names) or belongs(other, self.named(one.project).names)
