"""A project's documentation in history: each file is a session, and each of its passages a turn."""

import os
import tempfile
from collections.abc import Iterator, Sequence

from ..clients.common.speech import said
from ..errors import MemkitError, describe, progress, warn
from ..external import git
from ..files import read_text
from ..memory import make_id, utc
from ..project import checkout_root, git_folder
from ..secrets import clean
from ..state.ledger import Ledger
from ..state.sessions import Sessions
from ..state.turns import Turn
from ..store.traces import Eraser, eraser_of_all
from ..vault.markdown import Fences
from ..workspace import Workspace
from .exclusion import Exclusion
from .report import CaptureReport

MAX_BYTES = 4 << 20
PASSAGE = 1200  # characters
SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".org", ".txt")
BARE_NAMES = ("readme", "changelog", "changes", "contributing", "news", "faq")
NOT_PROSE = ("requirements", "constraints", "cmakelists", "robots", "license", "licence")  # as .txt
NOT_OURS = {"node_modules", "vendor", "third_party", "site-packages", "venv", ".venv", ".tox", ".obsidian", ".trash"}
NO_MONITOR = {"GIT_CONFIG_PARAMETERS": "'core.fsmonitor=false'"}  # or a repository's config could name a command to run


def stage_docs(workspace: Workspace, ledger: Ledger, folders: Sequence[str], report: CaptureReport) -> None:
    """Make the stage match the docs under these folders. The caller holds the sessions' lock."""
    sessions, exclusion = Sessions(workspace.state), Exclusion(workspace)
    forgotten, eraser = sessions.forgotten(), eraser_of_all(workspace)
    for folder in map(os.path.realpath, folders):
        listed, root = _docs(folder), checkout_root(folder)
        project = workspace.projects.at(root).name
        current = {}
        for path in listed:
            source = os.path.join(folder, path)
            # Named by project and place in it, so that a second clone does not repeat the first.
            session = "doc-" + make_id(project, os.path.relpath(source, root))[2:]
            if session not in forgotten and not exclusion.covers(source, project):
                current[session] = source
        known = ledger.docs()
        for session, (source, _) in known.items():
            if source.startswith(os.path.join(folder, "")) and session not in current and not _is_nested(source, root):
                report.docs_removed += session not in forgotten
                ledger.drop_doc(session)
                if not workspace.dry_run:
                    workspace.state.sessions.named(session).remove()
        # Recorded before they are written, so that after a kill no staged doc is left that we would never remove.
        for session, source in current.items():
            if known.setdefault(session, ("", ""))[0] != source:
                ledger.set_doc(session, source, known[session][1])
        ledger.commit()
        for done, (session, source) in enumerate(current.items(), 1):
            shared = {"role": "doc", "name": clean(os.path.relpath(source, folder)), "project": clean(project)}
            if digest := _stage(workspace, eraser, session, source, shared, known[session][1]):
                ledger.set_doc(session, source, digest)
                report.docs += 1
            progress("reading docs", done, len(current))
        report.named = [*(report.named or ()), *current]


def _stage(workspace: Workspace, eraser: Eraser, session: str, source: str, shared: Turn, old_digest: str) -> str:
    """Gives the doc's digest if it has changed."""
    try:
        text, changed = read_text(source, MAX_BYTES), utc(os.path.getmtime(source)) + "Z"
    except (OSError, MemkitError) as error:
        warn(f"not captured: {describe(error)}")
        return ""
    if (digest := make_id(text)) == old_digest:
        return ""
    if not workspace.dry_run:
        turns = [{**shared, "timestamp": changed, "content": passage} for passage in _passages(clean(said(text)))]
        Sessions(workspace.state).replace(session, map(eraser.from_turn, turns))
    return digest


def _passages(text: str) -> Iterator[str]:
    """Cut before a heading, and in a long section at a blank line, or failing that at any line."""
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


def _is_nested(source: str, root: str) -> bool:
    """Whether a doc belongs to a repository inside this one, which git does not list."""
    folder = os.path.dirname(source)
    return os.path.exists(source) and bool(git_folder(folder)) and checkout_root(folder) != root


def _docs(folder: str) -> list[str]:
    """The docs that git does not ignore. Outside a repository, a scratch one makes git read the .gitignore files."""
    os.listdir(folder)  # raises the usual errors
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
