"""Holds the links that say how projects' names relate. None is edited: a later one on the same names replaces it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from ..memory import make_id, now
from ..state.folder import State
from .git import real_home

# What each kind says of `one` and `other`.
JOINED = "joined"  # they are one project
KEPT = "kept"  # `one` is a name that takes no new memories, and `other` has those that are under it
PARTED = "parted"  # neither sees the other
NAMED = "named"  # the folder `one` has the name `other`, or with "" no longer
KINDS = (JOINED, KEPT, PARTED, NAMED)
FIELDS = ("kind", "one", "other", "folder", "source", "revision", "time")


class ProjectLink:
    """States one thing about two names. `file` is its name in the vault, once it is there."""

    kind = one = other = time = file = ""
    folder = ""  # where in the repository the paths of kept memories start, if not at its top
    source = ""  # the project that kept memories came from, if it has them too
    revision = "0"  # orders the links about the same names, since clocks differ

    def __init__(self, **fields: str) -> None:
        vars(self).update(fields)

    def but(self, **fields: str) -> ProjectLink:
        return ProjectLink(**{**vars(self), **fields})

    @property
    def subject(self) -> tuple[str, ...]:
        return (self.one,) if self.kind == NAMED else tuple(sorted((self.one, self.other)))

    @property
    def order(self) -> tuple[int, str, str]:
        return int(self.revision), self.time, self.kind

    def as_row(self) -> str:
        return "\t".join(getattr(self, name) for name in (*FIELDS, "file")) + "\n"


def from_rows(lines: Iterable[str]) -> list[ProjectLink]:
    """Reads the links that `as_row` wrote into a state file, and passes over damaged lines."""
    rows = (line.split("\t") for line in lines)
    return [ProjectLink(**dict(zip((*FIELDS, "file"), row))) for row in rows if len(row) == len(FIELDS) + 1]


def place_of(folder: str) -> str:
    """Returns a folder's path as every machine knows it."""
    return "~" + folder[len(real_home()) :] if folder.startswith(real_home() + "/") else folder


class Links:
    """Answers questions from the links that are `in_vault`, and those `waiting` in the state folder to go there."""

    def __init__(self, state: State, in_vault: Iterable[ProjectLink] = ()) -> None:
        self.state, self.in_vault = state, list(in_vault)
        folder = os.path.dirname(state.waiting_links.path)
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        files = (state.waiting_links.named(name) for name in names if name[0] != ".")
        self.waiting = from_rows(line for file in files for line in file.lines())
        self._arrange()

    def _arrange(self) -> None:
        ordered = sorted(self.in_vault + self.waiting, key=lambda link: link.order)
        self.latest = {link.subject: link for link in ordered}
        self._parted = {link.subject for link in self.of(PARTED)}
        self.kept = self.of(KEPT)
        self.closed = {link.one for link in self.kept}  # the names that take no new memories
        self._groups: dict[str, list[str]] = {}
        for link in sorted(self.of(JOINED), key=lambda link: link.time, reverse=True):
            one, other = (self._groups.get(name, [name]) for name in (link.one, link.other))
            if one is not other and not self.are_parted(one, other):  # two machines may have disagreed
                self._groups.update(dict.fromkeys(group := sorted(one + other), group))
        self.labels = {*self._groups, *(link.other for link in self.of(NAMED))}  # the user made these projects

    def of(self, kind: str) -> list[ProjectLink]:
        return [link for link in self.latest.values() if link.kind == kind]

    def names(self) -> list[str]:
        """Returns the projects that are joined, or that keep another name's memories."""
        return [*self._groups, *(link.other for link in self.kept)]

    def label_of(self, folder: str) -> str:
        link = self.latest.get((place_of(folder),))
        return link.other if link else ""

    def are_parted(self, names: Iterable[str], others: Sequence[str]) -> bool:
        pairs = (tuple(sorted((name, other))) for name in names for other in others)
        return bool(self._parted) and not self._parted.isdisjoint(pairs)

    def joined(self, names: Sequence[str]) -> list[str]:
        """Returns these names, and then all that are joined to them."""
        return list(dict.fromkeys([*names, *(other for name in names for other in self._groups.get(name, ()))]))

    def kept_by(self, names: Sequence[str]) -> list[ProjectLink]:
        """Returns the links through which a project with these names has the memories of closed names."""
        own = (link for link in self.kept if link.other in names)
        return [link for link in own if not self.are_parted(names, [link.one, link.source])]

    def with_sources(self, names: Sequence[str]) -> list[str]:
        """Returns these names, and the projects that their kept memories came from, whose purges and mutes apply."""
        return [*names, *(link.source for link in self.kept if link.one in names and link.source)]

    def keepers(self, name: str) -> list[str]:
        """Returns the projects that have the memories of a closed name."""
        return [link.other for link in self.kept if link.one == name and link in self.kept_by([link.other])]

    # Changes

    def add(self, link: ProjectLink) -> bool:
        """Makes a link the latest about its names. Returns False if the latest says the same already."""
        last = self.latest.get(link.subject)
        if last and (last.kind, {last.one, last.other}) == (link.kind, {link.one, link.other}):
            return False
        return self.take(link.but(revision=str(int(last.revision) + 1 if last else 0), time=now()))

    def take(self, link: ProjectLink) -> bool:
        """Adds a link as it is, to wait for the vault. Returns False if it or a later one is here already."""
        if (last := self.latest.get(link.subject)) and last.order >= link.order:
            return False
        self.waiting.append(link)
        self._arrange()
        if not self.state.read_only:
            self.state.waiting_links.named(make_id(link.as_row())).replace(link.as_row())
        return True

    def mark_written(self, link: ProjectLink, file: str) -> None:
        """Notes that a waiting link is now this file of the vault."""
        self.waiting.remove(link)
        self.in_vault.append(link.but(file=file))
        self.state.links_copy.append(link.but(file=file).as_row())  # in case the vault is away at the next command
        self.state.waiting_links.named(make_id(link.as_row())).remove()
