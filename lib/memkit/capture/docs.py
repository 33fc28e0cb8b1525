"""Stages a folder of docs for history: each file is a session, and each of its passages a turn."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..clients.common.speech import said
from ..errors import MemkitError, describe, progress, warn
from ..external import git
from ..files import is_within, read_text
from ..memory import make_id, utc
from ..project import checkout_root, git_folder
from ..secrets import clean
from ..state.doc_folders import DocFolders
from ..state.ledger import Ledger
from ..state.sessions import Sessions
from ..state.turns import Turn
from ..store.traces import Eraser, eraser_of_all
from ..vault.layout import ROOT
from ..vault.markdown import Fences
from ..workspace import Workspace
from .exclusion import Exclusion
from .report import CaptureReport

MAX_BYTES = 4 << 20
BAD = "unreadable"  # in place of a digest, so that the scheduled job names such a doc only once
PASSAGE = 1200  # characters
SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".org", ".txt")
BARE_NAMES = ("readme", "changelog", "changes", "contributing", "news", "faq")
NOT_PROSE = ("requirements", "constraints", "cmakelists", "robots", "license", "licence")  # as .txt
NOT_OURS = {"node_modules", "vendor", "third_party", "site-packages", "venv", ".venv", ".tox", ".obsidian", ".trash"}
NO_MONITOR = {"GIT_CONFIG_PARAMETERS": "'core.fsmonitor=false'"}  # or a repository's config could name a command to run


@dataclass(frozen=True)
class DocsRequest:
    """Names the folders to remember and read, or with `remove` to take out. With none, the remembered are read.

    `project` is a name, "" for global, or None to leave it as it was.
    """

    folders: Sequence[str] = ()
    project: str | None = None
    remove: bool = False


def stage_docs(workspace: Workspace, ledger: Ledger, request: DocsRequest, report: CaptureReport) -> None:
    """Makes the stage match the docs under the requested folders. The caller holds the sessions' lock."""
    folders, named = DocFolders(workspace.state), list(map(os.path.realpath, request.folders))
    known, forgotten = ledger.docs(), Sessions(workspace.state).forgotten()
    for folder in named:
        if not request.remove:
            _remember(folders, folder, request.project)
        elif (around := folders.around(folder)) not in ("", folder):
            raise MemkitError(f"{folder} is read as part of {around}; remove that, or add this to MEM_EXCLUDE")
        else:
            folders.projects.pop(folder, None)
    current: dict[str, tuple[str, Turn]] = {}  # of two clones, the one that was named last wins
    read = [folder for folder in named if request.remove]
    for folder in folders.projects:
        # One that is missing may be on a disk that is away, so its docs stay.
        if os.path.isdir(folder) and (not named or any(is_within(folder, each) for each in named)):
            try:
                current.update(each for each in _listed(workspace, folders, folder) if each[0] not in forgotten)
                read.append(folder)
            except (OSError, MemkitError) as error:
                report.problems.append(describe(error))
    folders.save()
    sources = {source for source, _ in current.values()}  # one that changes its project may get another session
    for session in known.keys() - current.keys():
        source = known[session][0]
        holder = max((folder for folder in read if is_within(source, folder)), key=len, default="")
        if holder and len(holder) >= len(folders.around(source)) and not _is_nested(source, holder):
            report.docs_removed += session not in forgotten and source not in sources
            ledger.drop_doc(session)
            if not workspace.dry_run:
                workspace.state.sessions.named(session).remove()
    # Recorded before they are written, so that after a kill no staged doc is left that we would never remove.
    for session, (source, _) in current.items():
        if known.setdefault(session, ("", ""))[0] != source:
            ledger.set_doc(session, source, known[session][1])
    ledger.commit()
    eraser = eraser_of_all(workspace)
    for done, (session, (source, common)) in enumerate(current.items(), 1):
        old_digest = known[session][1]
        digest = _stage(workspace, eraser, session, source, common, "" if named and old_digest == BAD else old_digest)
        if digest != old_digest:
            ledger.set_doc(session, source, digest)
            report.docs += digest != BAD
        progress("reading docs", done, len(current))
    report.named = [*(report.named or ()), *current]


def _remember(folders: DocFolders, folder: str, project: str | None) -> None:
    os.listdir(folder)  # raises the usual errors
    around = folders.around(folder)
    if project is None and around and not _is_nested(folder + "/.", around):
        project = folders.projects[around]
    folders.projects.pop(folder, None)
    folders.projects[folder] = project


def _listed(workspace: Workspace, folders: DocFolders, folder: str) -> Iterator[tuple[str, tuple[str, Turn]]]:
    """Yields the session of each doc of a folder, with its file and the fields that all its turns have."""
    root, exclusion, chosen = checkout_root(folder), Exclusion(workspace), folders.projects[folder]
    own = workspace.projects.at(root).name
    project = own if chosen is None else chosen
    memories = os.path.realpath(workspace.vault.absolute(ROOT))  # each has its own project and status
    for path in _docs(folder):
        source = os.path.join(folder, path)
        if folders.around(source) == folder and not (
            is_within(source, memories) or exclusion.covers(source, own, project)
        ):
            # Named by its own project and its place in it, so that a second clone does not repeat the first.
            session = "doc-" + make_id(own, os.path.relpath(source, root))[2:]
            yield session, (source, {"role": "doc", "name": clean(path), "project": clean(project)})


def _stage(workspace: Workspace, eraser: Eraser, session: str, source: str, common: Turn, old_digest: str) -> str:
    """Stages a doc unless its digest is the old one, and returns its digest."""
    try:
        text, changed = read_text(source, MAX_BYTES), utc(os.path.getmtime(source)) + "Z"
    except (OSError, MemkitError) as error:
        if old_digest != BAD:
            warn(f"not captured: {describe(error)}")
        return BAD
    digest = make_id(common["project"], text)
    if digest != old_digest and not workspace.dry_run:
        turns = [{**common, "timestamp": changed, "content": passage} for passage in _passages(clean(said(text)))]
        Sessions(workspace.state).replace(session, map(eraser.from_turn, turns))
    return digest


def _passages(text: str) -> Iterator[str]:
    """Yields a text's passages, cut before a heading, and in a long section at a blank line or else at any line."""
    lines: list[str] = []
    size, fences = 0, Fences()
    for line in text.split("\n"):
        heading = not fences.is_code(line.lstrip()) and line.startswith("#") and line.lstrip("#").startswith(" ")
        if size and (heading or (size > PASSAGE and not line.strip()) or size > 3 * PASSAGE):
            yield "\n".join(lines).strip()
            lines, size = [], 0
        lines.append(line)
        size += 0 if heading else len(line.strip())  # so that a heading stays with what follows it
    if rest := "\n".join(lines).strip():
        yield rest


def _is_nested(source: str, outer: str) -> bool:
    """Says whether a doc belongs to a repository inside this folder, whose files git does not list."""
    folder = os.path.dirname(source)
    return os.path.exists(source) and bool(git_folder(folder)) and checkout_root(folder) != checkout_root(outer)


def _docs(folder: str) -> list[str]:
    """Returns the docs that git does not ignore. Outside a repository, a scratch one makes git read .gitignore."""
    os.listdir(folder)  # or git would list nothing of a folder that it cannot read
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if git_folder(folder):
        found = git.run(folder, *listing, variables=NO_MONITOR)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            git.run(scratch, "init", "--quiet", "--bare")
            found = git.run(folder, *listing, variables={**NO_MONITOR, "GIT_DIR": scratch, "GIT_WORK_TREE": "."})
    paths = [path for path in sorted(set(os.fsdecode(found).split("\0"))) if _is_doc(path)]
    # A link could lead out of the project, to anything.
    return [path for path in paths if os.path.isfile(f"{folder}/{path}") and not os.path.islink(f"{folder}/{path}")]


def _is_doc(path: str) -> bool:
    *folders, name = path.lower().split("/")
    if NOT_OURS.intersection(folders) or (name.endswith(".txt") and any(word in path.lower() for word in NOT_PROSE)):
        return False
    return name.endswith(SUFFIXES) or name in BARE_NAMES
