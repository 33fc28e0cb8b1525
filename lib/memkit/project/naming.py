"""Says what a project's name means when a person, an agent or a record gives it. A plain recall needs none of this."""

import os

from .. import errors
from ..errors import UsageError, some_of, warn
from . import Project, Projects, is_label, last_part
from .git import as_text, canonical, checkout_root, normalise, without_alias
from .links import NAMED


def _folder(name: str) -> str:
    """Returns the folder whose path a name is, or ""."""
    return folder if name.startswith(("/", ".", "~")) and os.path.isdir(folder := os.path.expanduser(name)) else ""


class Naming:
    def __init__(self, projects: Projects) -> None:
        self.projects = projects
        self._typed: dict[str, str] = {}

    # Names as notes and records hold them

    def named(self, name: str) -> Project:
        """Returns the project that an origin, a folder's path or a label means."""
        if not name.strip():
            raise UsageError("the project's name is empty; leave it out for the current project")
        if name not in self.projects.by_name:
            self.projects.by_name[name] = self._named(name)
        return self.projects.by_name[name]

    def _named(self, name: str) -> Project:
        projects = self.projects
        if keepers := projects.links.keepers(name):  # whatever stands at its path today is another project
            return Project(*projects.names_of(*(keepers if len(keepers) == 1 else [name, *keepers])))
        if folder := _folder(name):
            return projects.at(folder)
        spelling = normalise(as_text(without_alias(name.strip())))
        meant = meanings[0] if len(meanings := projects.meanings(spelling)) == 1 else canonical(spelling)
        return Project(*projects.names_of(meant, spelling)) if meant else Project("")

    def are_one(self, one: str, other: str) -> bool:
        """Says whether two names, as notes hold them, are of one project."""
        return one == other or (
            bool(one and other) and (one in self.named(other).names or other in self.named(one).names)
        )

    def purged_with(self, name: str) -> list[str]:
        """Returns the names under which a purge reaches this project's sessions."""
        return self.projects.links.with_sources(self.named(name).of_sessions)

    # The projects that there are

    def known(self) -> list[str]:
        """Returns every project that has memories, a repository here or a link, but no short name of another."""
        names = self.projects.distinct(name for names in self.projects.by_end.values() for name in names)
        return [name for name in names if len(self.projects.meanings(name)) != 1]

    def is_known(self, label: str) -> bool:
        return label in self.projects.by_end.get(last_part(label), ()) or bool(self.projects.meanings(label))

    # What a person or an agent typed

    def in_full(self, typed: str) -> str:
        """Returns the name to pass to `named`. It reports a new name, and refuses one that fits several projects."""
        if typed not in self._typed:  # so that a batch of records says it once
            self._typed[typed] = self._in_full(typed)
        return self._typed[typed]

    def _in_full(self, typed: str) -> str:
        links = self.projects.links
        if folder := _folder(typed):
            if not self.projects.at(folder).default_scope:
                return "global"
            return folder + "/." if typed in links.closed else typed  # the folder, and not the name that it once had
        if typed.startswith(("./", "../", "~/")):
            warn(f"{typed} is not a folder, so it is taken as a project's name")
        elif is_label(label := normalise(as_text(without_alias(typed)))):
            here, meanings = self.projects.current(), self.projects.meanings(label)
            names_a_folder = any(link.other == label for link in links.of(NAMED))
            is_its_end = here.default_scope.lower().endswith("/" + label.lower()) and not names_a_folder
            if here.name == label or is_its_end or any(name in here.names for name in meanings):
                return self._in_full(self.projects.here)
            if len(meanings) > 1:
                doubt = f"the project {label} is ambiguous ({some_of(meanings, 6)})"
                if not self.projects.sizes.get(label):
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
        """Rewrites each path that is absolute, or exists only from the working folder, to start at the root."""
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
