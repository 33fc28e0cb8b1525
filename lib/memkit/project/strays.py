"""Finds the memories that may be a project's own, but stay apart until the user joins or parts them."""

from ..errors import counted, printable
from . import Project, Projects, is_label, last_part
from .git import real_home
from .sightings import UNDER_HOME

FORMER = "a former name of this project"
EARLIER = "which may have been another folder"
TAKEN = "which has those of a former name of this project"
AMBIGUOUS = "a short name that is ambiguous"


def stray_names(projects: Projects, project: Project) -> dict[str, str]:
    """Returns each name that the user has yet to decide on, with the reason why it may be this project's."""
    links, sightings, found = projects.links, projects.sightings, {}
    for name in project.names:
        for label in filter(is_label, projects.by_end.get(last_part(name), ())):
            if name.lower().endswith("/" + label.lower()) and len(projects.meanings(label)) > 1:
                found[label] = AMBIGUOUS
    if project is projects.current():
        if clone := projects.clone_around(projects.here):
            found.update(dict.fromkeys(projects.plain_folders_in(clone), EARLIER))
            found.update(dict.fromkeys([clone.alias, *sightings.names.get(clone.fingerprint, ())], FORMER))
        elif project.folder:
            found[project.folder] = EARLIER
            if project.folder.startswith(real_home() + "/"):
                found.update(dict.fromkeys(sightings.names.get(UNDER_HOME, ()), FORMER))
    for name in [name for name in found if name in links.closed]:
        # It was this folder's own name, until a folder at that path became a repository, perhaps on another machine.
        if found[name] == FORMER or sightings.is_same_folder(name, name):
            found.update(dict.fromkeys(links.keepers(name), TAKEN))
    decided = {"", *project.scope, *links.closed}
    return {
        name: why for name, why in found.items() if not (name in decided or links.are_parted(project.names, [name]))
    }


def strays(projects: Projects) -> list[dict[str, object]]:
    """Returns the `name`, the number of `memories` and a `notice` for each undecided name of the current project."""
    project, found = projects.current(), []
    counted_already = set(project.scope)
    for name, why in stray_names(projects, project).items():
        names = set(projects.names_of(name)) - counted_already
        counted_already |= names
        if count := sum(projects.sizes.get(each, 0) for each in names):
            found.append({"name": name, "memories": count, "notice": _notice(name, why, count)})
    return found


def _notice(name: str, why: str, count: int) -> str:
    from shlex import quote

    are, them = ("is", "it") if count == 1 else ("are", "them")
    fix = f"mem project --join {quote(name)} brings {them} here, and --part leaves {them}"
    return printable(f"{counted(count, 'memory')} {are} under {name}, {why}; {fix}")
