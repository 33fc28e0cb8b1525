"""Names, joins and parts projects, and writes the links that say so into the vault."""

from collections.abc import Mapping

from ..errors import MemkitError, UsageError
from ..memory import shorten
from ..project import Project
from ..project.git import as_text, normalise
from ..project.links import JOINED, KEPT, NAMED, PARTED, ProjectLink, place_of
from ..secrets import clean
from ..vault import project_links
from ..vault.layout import PROJECT_LINKS
from ..workspace import Workspace
from .transaction import Transaction
from .trust import check_by_user

MAX_LABEL = 100


def _cleaned(fields: Mapping[str, object]) -> ProjectLink:
    return project_links.checked({name: clean(str(value)) for name, value in fields.items() if value})


def write_waiting(transaction: Transaction) -> None:
    """Puts the links that wait in the state folder into the vault, if it can be written."""
    workspace = transaction.workspace
    workspace.projects.forget()
    if not (workspace.dry_run or workspace.vault.unwritable()):
        for link in list(workspace.projects.links.waiting):
            name, text = project_links.render(link.but(one=clean(link.one), other=clean(link.other)))
            transaction.write_files({f"{PROJECT_LINKS}/{name}": text})
            workspace.projects.links.mark_written(link, name)


def write_waiting_links(workspace: Workspace) -> None:
    """Writes the links that `Projects.is_behind` found waiting. It never fails a command: the next one tries again."""
    try:
        with workspace.state.lock("notes", 0.2) as is_free:
            if not is_free or workspace.vault.unwritable():
                return
        with Transaction(workspace) as transaction:
            write_waiting(transaction)
    except (OSError, MemkitError):
        return


def bring_in(transaction: Transaction, fields: dict[str, object]) -> bool:
    """Adds a link from another vault unchanged. Returns False if this vault has it, or a later one on its names."""
    is_new = transaction.workspace.projects.links.take(_cleaned(fields))
    write_waiting(transaction)
    return is_new


def _decide(workspace: Workspace, links: list[ProjectLink]) -> list[ProjectLink]:
    """Records the user's decision, and returns the links that said something new."""
    checked = [_cleaned(project_links.fields_of(link)) for link in links]
    check_by_user(workspace, "join, part or name projects")
    with Transaction(workspace) as transaction:
        added = list(filter(workspace.projects.links.add, checked))
        write_waiting(transaction)
    return added


def _joins(workspace: Workspace, one: str, other: str) -> list[ProjectLink]:
    """Returns a link for every pair, so that the rest stay joined when one of them is parted."""
    links = workspace.projects.links
    ours, theirs = links.joined([one]), links.joined([other])
    if other in ours:
        return []
    return [ProjectLink(kind=JOINED, one=name, other=its) for name in ours for its in theirs]


def _check(project: Project) -> None:
    if not project.default_scope:
        raise UsageError("HOME and / are no project, and nor is global; go to a project's folder, or give --project")


def join(workspace: Workspace, project: Project, other: Project) -> list[ProjectLink]:
    _check(project)
    _check(other)
    return _decide(workspace, _joins(workspace, project.name, other.name))


def keep(workspace: Workspace, project: Project, path: str) -> list[ProjectLink]:
    """Adds to a project the memories under a path that it has left. A later folder at that path gets none of them."""
    _check(project)
    inside = path.removeprefix(workspace.checkout + "/") if workspace.checkout else path
    return _decide(
        workspace, [ProjectLink(kind=KEPT, one=path, other=project.name, folder=inside if inside != path else "")]
    )


def part(workspace: Workspace, project: Project, name: str) -> list[ProjectLink]:
    """Parts a name from a project, so that neither sees the other. If it names this folder, the folder loses it."""
    _check(project)
    links, stays, leaves = workspace.projects.links, project.name, name
    if name and any(link.other == name for link in links.of(NAMED)) and name in project.names:
        stays, leaves = name, project.folder or project.name
    if stays == leaves or not name:
        raise UsageError(f"{project.name} cannot be parted from {'itself' if name else 'the global memories'}")
    group = links.joined([stays])
    parted = [ProjectLink(kind=PARTED, one=own, other=leaves) for own in group if own != leaves]
    unnamed = [ProjectLink(kind=NAMED, one=place_of(leaves))] if links.label_of(leaves) in group else []
    return _decide(workspace, parted + unnamed)


def name_folder(workspace: Workspace, folder: str, label: str) -> list[ProjectLink]:
    """Names a folder, or with "" lets it go by its path again. It keeps the memories that it had either way."""
    _check(workspace.projects.at(folder))
    is_plain = label.isprintable() and len(label) <= MAX_LABEL and not label.startswith(("/", ".", "~"))
    if label and not (is_plain and normalise(label)):
        fix = f"give one line of up to {MAX_LABEL} characters that is no path, such as billing"
        raise UsageError(f"{shorten(label, 40)!r} cannot be a project's name; {fix}")
    clone, links = workspace.projects.clone_around(folder), workspace.projects.links
    path, label = clone.root if clone else as_text(folder), normalise(as_text(label))
    own = workspace.projects.name_of(clone) if clone else workspace.projects.path_name(path)
    workspace.projects.note_memories([path])
    named = []
    if not (clone and clone.origin) and (label or links.label_of(path)):
        named = [ProjectLink(kind=NAMED, one=place_of(path), other=label)]
    names = [name for name in (label, links.label_of(path)) if name]
    return _decide(workspace, [*named, *(link for name in names for link in _joins(workspace, own, name))])
