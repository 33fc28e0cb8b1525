"""Records when memkit was turned off and on in each project."""

import time
from collections.abc import Collection

from .files import json_line
from .folder import State


class TimesOff:
    """Holds each switch as its time, a project's name, and whether it turned memkit off."""

    def __init__(self, state: State) -> None:
        self.state, self.switches = state, sorted(state.times_off.records())

    def projects(self, when: float = float("inf")) -> set[str]:
        """Returns the projects in which memkit is off, or was at that time."""
        latest = {project: is_off for moment, project, is_off in self.switches if moment <= when}
        return {project for project, is_off in latest.items() if is_off}

    def switch(self, names: Collection[str], *, off: bool) -> bool:
        """Turns a project off or on under these names, and says whether that changed anything."""
        changed = [name for name in names if (name in self.projects()) != off]
        if not self.state.read_only:
            self.state.times_off.add_lines(json_line([time.time(), name, off]) for name in changed)
        return bool(changed)
