"""Says which files an imported memory came from.

An origin is PLACE::NAME. For a file of the memory's own repository, the place stands for that repository and the name
starts at its root. For any other file, and one that git ignores, the place stands for the machine, and the name is ~/…
or absolute. The place is empty where it was not recorded.
"""

import os

from ..memory import Memory, make_id
from ..project import git_folder
from ..settings import home
from ..state.folder import MachineState
from ..workspace import Workspace

BETWEEN = " // "  # two origins in `also_in`; no real path has it


def origins_of(memory: Memory) -> list[str]:
    """Returns the origins of the files that say a memory. The first one decides its fields."""
    others = [each if "::" in each[:14] else "::" + each for each in memory.also_in.split(BETWEEN) if each]
    return [f"{memory.imported_place}::{memory.imported_from}", *others] if memory.imported_from else []


def fields_for(origins: list[str]) -> dict[str, str]:
    """Returns the fields in which a memory stores these origins."""
    first, *others = dict.fromkeys(origins)
    place, _, name = first.partition("::")
    return {"imported_place": place, "imported_from": name, "also_in": BETWEEN.join(others)}


def name_in(origin: str) -> str:
    return origin.partition("::")[2]


def is_in_repository(origin: str) -> bool:
    return name_in(origin).partition("/")[0] not in ("", "~")


def with_place(origin: str, project: str) -> str:
    """Returns an origin with its place filled in from the project, if it is a repository's file and has none."""
    return place_of(project) + origin if origin.startswith("::") and is_in_repository(origin) else origin


def place_of(repository: str) -> str:
    return make_id(repository)[2:]


def places_of(workspace: Workspace, root: str) -> list[str]:
    """Returns the places of the repository at a folder: one for its name, and one for its path."""
    return [place_of(name) for name in (workspace.projects.at(root).name, (git_folder(root) or (root,))[0])]


def this_machine(*, keep: bool) -> str:
    """Returns this machine's place, and with `keep` saves it.

    It is derived from the host, so as to outlive a lost state folder, and saved because host names change.
    """
    file = MachineState().place
    if not (place := file.read()):
        place = make_id(os.uname().nodename, home(), str(os.stat(home()).st_ino if os.path.isdir(home()) else 0))[2:]
        if keep:
            file.replace(place)
    return place
