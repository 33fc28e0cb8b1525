"""Adds our wiring to a client, or takes it out."""

from ..clients.common.parts import Part
from ..clients.common.wiring import Wiring
from ..errors import MemkitError, describe
from ..settings import home
from ..state.folder import MachineState


class Plan:
    """Works out what adding, removing or relinking some parts would write, before anything is written."""

    def __init__(self, parts: list[Part], *, removing: bool = False, relinking: bool = False) -> None:
        self.steps: list[tuple[Part, str, str]] = []  # each with its text before and after
        self.obstacles: dict[Part, str] = {}
        texts: dict[str, str] = {}
        is_adding = not (removing or relinking)
        for part in parts:
            try:
                before = texts[part.path] if part.path in texts else part.read()
                after = (part.removed if removing else part.relinked if relinking else part.added)(before)
                if after != before:
                    part.check_writable()
                    self.steps.append((part, before, after))
                texts[part.path] = after
            except (MemkitError, OSError) as error:
                if is_adding or part.is_present():
                    self.obstacles[part] = describe(error)
        self.is_blocked = not all(part.optional for part in self.obstacles)
        if is_adding and self.is_blocked:
            self.steps = []

    def carry_out(self) -> None:
        for part, before, after in self.steps:
            if part.read() != before:
                raise MemkitError(f"{part.path} changed while it was being set up; run this again")
            part.write(after)


def removal(client: Wiring, staying: list[Wiring]) -> Plan:
    """Returns the plan that unwires a client. Its skill stays if a `staying` client or install.sh shares it."""
    shared = [other.skill.path for other in staying]
    if MachineState().python.exists():  # install.sh made this link, and removes it
        shared.append(home() + "/.agents/skills/memory")
    return Plan([client.hooks, client.rules, *([] if client.skill.path in shared else [client.skill])], removing=True)
