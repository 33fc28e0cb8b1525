"""Say which project this folder is and why, list the known ones, or name, join, part and turn off one.

  mem project
  mem project --name acme
  mem project --join github.com/acme/old-billing
  mem project --off

What you name, join or part is kept in the vault, and so holds on all your machines. No note is changed.
--off holds on this machine. What is said meanwhile is not captured later, and commands still work.
"""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from ..errors import UsageError, counted, some_of, warn
from ..memory import shorten
from ..project import Project, is_label
from ..project.git import canonical, normalise
from ..project.links import KINDS, ProjectLink
from ..project.strays import stray_names, strays
from ..recall.search import warn_of_problems
from ..state.times_off import TimesOff
from ..store import projects as changes
from ..store.trust import check_by_user
from ..vault import project_links
from ..vault.layout import PROJECT_LINKS
from ..workspace import Workspace
from .reply import BOLD, Reply, styled


def add_arguments(parser: ArgumentParser) -> None:
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--name", metavar="NAME", help="name this folder and all that is under it; '' takes that back")
    change.add_argument("--join", metavar="P", help="make this project and that one the same, as after a new origin")
    change.add_argument("--part", metavar="P", help="undo a join, leave a former name, or stop seeing that project")
    change.add_argument("--off", action="store_true", help="capture and inject nothing in this project")
    change.add_argument("--on", action="store_true", help="undo that")
    parser.add_argument("--project", metavar="P", help="this project, in place of the current one")


def _other(workspace: Workspace, typed: str) -> Project:
    """Returns the project to join or part. It refuses an unknown name, since such a link would stay for good."""
    if is_label(label := normalise(typed)) and label[0] not in ".~" and not workspace.naming.is_known(label):
        raise UsageError(f"no project is known as {shorten(label, 60)}; mem project lists them")
    return workspace.project(typed)


def _as_name(typed: str) -> str:
    is_folder = typed.startswith(("/", ".", "~")) and os.path.isdir(os.path.expanduser(typed))
    return os.path.realpath(os.path.expanduser(typed)) if is_folder else normalise(typed)


def _join(workspace: Workspace, project: Project, typed: str) -> list[ProjectLink]:
    """Joins a project. A name from a notice is taken as typed, since its full form may be this very project."""
    projects, name = workspace.projects, _as_name(typed)
    if name in project.names:
        return []
    if name not in stray_names(projects, project) and not projects.links.are_parted([project.name], [name]):
        return changes.join(workspace, project, _other(workspace, typed))
    is_in_use = os.path.isdir(name) and projects.at(name).name == name
    if name.startswith("/") and not is_in_use:
        return changes.keep(workspace, project, name)
    return changes.join(workspace, project, Project(name))


def _to_part(workspace: Workspace, project: Project, typed: str) -> str:
    """Returns the name to part from. It prefers a name that the project has, sees, or was warned of in a notice."""
    links, name = workspace.projects.links, _as_name(typed)
    others = {*links.with_sources(project.scope), *stray_names(workspace.projects, project)} - {project.name}
    if name in (project.name, *others) or links.are_parted(project.names, [name]):
        return name
    ends_so = [other for other in others if other.lower().endswith("/" + name.lower())]
    return ends_so[0] if len(ends_so) == 1 else _other(workspace, typed).default_scope


def _change(args: Namespace, workspace: Workspace) -> list[ProjectLink]:
    projects = workspace.projects
    if args.name is not None:
        if not os.path.isdir(folder := os.path.expanduser(args.project or ".")):
            raise UsageError(f"{args.project} is not a folder, and only a folder can be named")
        label = args.name.strip()
        own = projects.at(folder).names
        if others := [name for name in projects.meanings(label) if name[0] != "/" and name not in own]:
            raise UsageError(f"{label} already means {some_of(others, 3)}; choose another name, or --join that project")
        return changes.name_folder(workspace, os.path.realpath(folder), label)
    project = workspace.project(args.project)
    if args.join is not None:
        return _join(workspace, project, args.join)
    return changes.part(workspace, project, _to_part(workspace, project, args.part))


def _switch(workspace: Workspace, project: Project, *, off: bool) -> Reply:
    check_by_user(workspace, "turn memkit off or on in a project")
    has_changed = TimesOff(workspace.state).switch(project.names, off=off)
    line = f"memkit is {'now' if has_changed else 'already'} {'off' if off else 'on'} in {project.name}"
    return Reply({"action": "updated" if has_changed else "unchanged", "off": off}, report=[line])


def _why_own(workspace: Workspace, project: Project, name: str) -> str:
    links = workspace.projects.links
    if name in links.closed:
        return "a folder in it" if name in project.roots else "its earlier name"
    if name in links.labels:
        return "joined"
    return "another spelling" if canonical(name) != name else "its folder" if name[0] == "/" else "a short name"


def _report(workspace: Workspace, project: Project) -> Reply:
    def entries(reasons: dict[str, str]) -> list[dict[str, Any]]:
        return [{"name": name, "why": why, "memories": projects.sizes.get(name, 0)} for name, why in reasons.items()]

    projects = workspace.projects
    also = entries({name: _why_own(workspace, project, name) for name in project.names[1:]})
    sees = [entry for entry in entries(project.sees) if entry["memories"] or entry["name"][0] != "/"]
    sees = [entry for entry in sees if entry["memories"] or projects.meanings(entry["name"]) != [project.name]]
    known: list[dict[str, Any]] = [
        {
            "name": name,
            "memories": sum(projects.sizes.get(each, 0) for each in projects.names_of(name)),
            "ambiguous": projects.meanings(name),
        }
        for name in workspace.naming.known()
    ]
    why = project.why or "you asked for it"
    lines: list[str] = [styled(f"{project.default_scope or 'global'}: {why}", BOLD)]
    is_off = not TimesOff(workspace.state).projects().isdisjoint(project.names)
    lines += ["  memkit is off here; mem project --on turns it on"] if is_off else []
    for verb, listed in (("is also", also), ("sees", sees)):
        lines += [f"  {verb} {one['name']} ({counted(one['memories'], 'memory')}): {one['why']}" for one in listed]
    undecided = strays(projects) if project is projects.current() else []
    lines += [f"  {stray['notice']}" for stray in undecided]
    lines += ["", styled("Known projects, with their memories", BOLD)] if known else []
    for one in known:
        doubt = f"  (ambiguous, so seen in none of {some_of(one['ambiguous'], 3)})" if one["ambiguous"] else ""
        lines.append(f"{one['memories']:>7,}  {one['name']}{doubt}")
    data = {"project": project.default_scope or None, "why": why, "also": also, "sees": sees, "known": known}
    return Reply({**data, "undecided": undecided, "off": is_off}, answer=lines)


def _warn_of_files(workspace: Workspace) -> None:
    links, folder = workspace.projects.links, workspace.vault.absolute(PROJECT_LINKS)
    if links.waiting:
        warn(f"other machines cannot learn of the latest changes yet: {workspace.vault.unwritable() or 'try again'}")
    for name in sorted({*os.listdir(folder)} - {link.file for link in links.in_vault}) if os.path.isdir(folder) else ():
        if name.partition("-")[0] in KINDS:
            warn(f"{folder}/{name} cannot be read as a link between projects; restore or delete it")


def run(args: Namespace, workspace: Workspace) -> Reply:
    warn_of_problems(workspace)
    workspace.recount_projects()
    if args.off or args.on:
        reply = _switch(workspace, workspace.project(args.project), off=args.off)
    elif (args.name, args.join, args.part) == (None, None, None):
        reply = _report(workspace, workspace.project(args.project))
    else:
        done = [project_links.sentence(link) for link in _change(args, workspace)]
        reply = Reply({"action": "updated" if done else "unchanged", "changes": done}, report=done or ["unchanged"])
    _warn_of_files(workspace)
    return reply
