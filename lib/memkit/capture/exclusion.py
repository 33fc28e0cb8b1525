"""Matches the folders and projects that the user keeps out of capture."""

import os
from fnmatch import fnmatchcase

from ..project.git import canonical, normalise
from ..state.times_off import TimesOff
from ..workspace import Workspace


class Exclusion:
    """Holds the projects that are off, and MEM_EXCLUDE: folders, projects and globs of either, separated by commas.

    Each of those covers what is under it. `setting` changes whenever any of this does.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.times_off = TimesOff(workspace.state)
        self.off = self.times_off.projects()
        self.setting = ",".join([workspace.settings.get("MEM_EXCLUDE"), *sorted(self.off)])
        self.patterns: set[str] = set()
        for entry in workspace.settings.get("MEM_EXCLUDE").split(","):
            if entry := os.path.expanduser(os.path.expandvars(entry.strip().strip("\"'"))):
                self.patterns.update((normalise(entry).casefold(), canonical(normalise(entry)).casefold()))
                if os.path.isabs(entry):
                    self.patterns.add(os.path.realpath(entry).casefold())
                    if os.path.exists(entry + "/.git"):
                        self.patterns.add(workspace.projects.at(entry).name.casefold())

    def covers(self, *names: str) -> bool:
        """Says whether any name is excluded. A pattern that is no path matches anywhere: `billing` in acme/billing."""
        for pattern in self.patterns:
            inside = "/" + pattern.strip("/") + "/"
            for name in (f"/{name.casefold().strip('/')}/" for name in names if name):
                if pattern.startswith("/"):
                    found = name.startswith(inside) or fnmatchcase(name, inside + "*") or pattern == "/"
                else:
                    found = inside in name or fnmatchcase(name, f"*{inside}*")
                if found:
                    return True
        return not self.off.isdisjoint(names)
