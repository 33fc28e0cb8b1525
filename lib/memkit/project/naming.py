"""What a project's name means when a person, an agent or a record gives it. A plain recall needs none of this."""

from __future__ import annotations

import os
from collections.abc import Callable

from .. import errors
from ..errors import UsageError, some_of, warn
from ..memory import Memory
from . import Project, Projects, belongs, is_label, last_part
from .git import as_text, canonical, checkout_root, normalise


def _folder(name: str) -> str:
    """The folder whose path a name is, or ""."""
    return folder if name.startswith(("/", ".", "~")) and os.path.isdir(folder := os.path.expanduser(name)) else ""


class Naming:
    """`memories_of` gives the memories that have a name in their `project` field."""

    def __init__(self, projects: Projects, memories_of: Callable[[str], list[Memory]]) -> None:
        self.projects, self._memories_of = projects, memories_of
        self._typed: dict[str, str] = {}

    # Names as notes and records hold them

    def named(self, name: str) -> Project:
        """By an origin, a folder's path or a label."""
        if not name.strip():
            raise UsageError("the project's name is empty; leave it out for the current project")
        projects = self.projects
        if name not in projects.by_name:
            if folder := _folder(name):
                projects.by_name[name] = projects.at(folder)
            else:
                spelling = normalise(as_text(name))
                meant = meanings[0] if len(meanings := projects.meanings(spelling)) == 1 else canonical(spelling)
                projects.by_name[name] = Project(*projects.names_of(meant, spelling)) if meant else Project("")
        return projects.by_name[name]

    def are_one(self, one: str, other: str) -> bool:
        """A project may have several names."""
        return one == other or (
            bool(one and other) and (one in self.named(other).names or other in self.named(one).names)
        )

    def are_in_one(self, one: Memory, other: Memory) -> bool:
        if not (one.project and other.project) or one.project == other.project:
            return one.project == other.project
        return belongs(one, self.named(other.project).names) or belongs(other, self.named(one.project).names)

    # The projects that there are

    def _lives_on(self, name: str) -> bool:
        """Whether a name that a repository has left is still a project of its own, as a template's is."""
        projects, links = self.projects, self.projects.links
        if name.startswith("/"):
            return os.path.isdir(name) and projects.at(name).name == name
        if name in map(projects.last_name, projects.sightings):
            return True
        moves = links.moves_from(name) if links else []
        if not (links and moves):
            return False
        if any(move.private for move in moves):  # the change of origin was a slip, or may yet prove to be one
            return True
        carried = links.carried([move.other for move in moves], "")
        return any(memory.recallable and not belongs(memory, carried) for memory in self._memories_of(name))

    def _distinct(self, names: list[str]) -> list[str]:
        """As `Projects.distinct`, which counts a name that was left as the new one, with those that live on."""
        found, links = self.projects.distinct(names), self.projects.links
        left = {name for name in names if links and links.moves_from(name)}.difference(self.projects.same(found))
        return sorted({*found, *filter(self._lives_on, left)})

    def known(self) -> list[str]:
        """Every project that has memories, a repository here, or a link. A short name for another is not one."""
        names = self._distinct([name for names in self.projects.by_end.values() for name in names])
        return [name for name in names if len(self.projects.meanings(name)) != 1]

    def meanings(self, label: str) -> list[str]:
        """The known projects that someone may mean by a short name."""
        return self._distinct(self.projects.ending_in(label))

    def is_known(self, label: str) -> bool:
        return label in self.projects.by_end.get(last_part(label), ()) or bool(self.meanings(label))

    def is_name_of(self, project: Project, name: str) -> bool:
        """A name from which it only carried memories counts as long as no other project goes by it."""
        return name in project.names and (name in self.projects.same([project.name]) or not self._lives_on(name))

    # What a person or an agent typed

    def in_full(self, typed: str) -> str:
        """The name to give to `named`. It says so if the name is new, and refuses one that fits several projects."""
        if typed not in self._typed:  # so that a batch of records says it once
            self._typed[typed] = self._in_full(typed)
        return self._typed[typed]

    def _in_full(self, typed: str) -> str:
        if _folder(typed):
            return typed if self.named(typed).default_scope else "global"
        if typed.startswith(("./", "../", "~/")):
            warn(f"{typed} is not a folder, so it is taken as a project's name")
        elif is_label(label := normalise(as_text(typed))):
            here, meanings = self.projects.current(), self.meanings(label)
            if here.name == label or any(self.is_name_of(here, name) for name in meanings):
                return self.projects.here
            if len(meanings) > 1:
                doubt = f"the project {label} is ambiguous ({some_of(meanings, 6)})"
                # It may stand as the name that some memories have, unless a header would mean one of these by it.
                if not self.projects.sizes.get(label) or len(self.projects.meanings(label)) == 1:
                    raise UsageError(f"{doubt}; give more of its name")
                warn(f"{doubt}, so it is taken as the name that some memories have; give more of it for one of those")
            elif not self.is_known(label):
                say = errors.inform if errors.held is None else warn  # an agent must hear of it too
                say(f"{label} is a new project name; mem project lists the known ones")
        return typed

    def chosen(self, typed: str) -> Project:
        full = self.in_full(typed)
        return self.named(typed if full == "global" else full)

    def from_root(self, paths: tuple[str, ...]) -> tuple[str, ...]:
        """Paths as a memory holds them. One that is absolute, or exists only from the working folder, is rewritten."""
        here = os.path.realpath(self.projects.folder or ".")
        project = self.projects.current()
        root = project.roots.get(project.name) or checkout_root(here)

        def rewritten(path: str) -> str:
            local = os.path.normpath(os.path.join(here, path))
            is_local = path.startswith(("/", "./", "../")) or (
                os.path.exists(local) and not os.path.exists(f"{root}/{path}")
            )
            real = os.path.join(os.path.realpath(os.path.dirname(local)), os.path.basename(local))
            return real.removeprefix(root + "/") if is_local and real.startswith(root + "/") else path

        return tuple(dict.fromkeys(map(rewritten, paths)))
