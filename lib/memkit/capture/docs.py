"""A project's documentation in history: each file is a session, and each of its passages a turn."""

from __future__ import annotations

import os
import tempfile

from ..draft import clean
from ..errors import MemkitError, describe, progress, warn
from ..files import read_text
from ..memory import make_id
from ..project import git_folder, of_folder
from ..remotes import git
from ..stage.sessions import Sessions
from .exclusion import Exclusion
from .ledger import utc
from .readers.speech import said

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ..workspace import Workspace
    from .ledger import Ledger
    from .run import Outcome

MAX_BYTES = 4 << 20
PASSAGE = 1200  # characters
SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".org", ".txt")
BARE_NAMES = ("readme", "changelog", "changes", "contributing", "news", "faq")
NOT_PROSE = ("requirements", "constraints", "cmakelists", "robots", "license", "licence")  # as .txt
NOT_OURS = {"node_modules", "vendor", "third_party", "site-packages", "venv", ".venv", ".tox", ".obsidian", ".trash"}
NO_MONITOR = {"GIT_CONFIG_PARAMETERS": "'core.fsmonitor=false'"}  # or a repository's config could name a command to run


def stage_docs(workspace: Workspace, ledger: Ledger, folders: Sequence[str], outcome: Outcome) -> None:
    """Make the stage match the docs under these folders. The caller holds the sessions' lock."""
    sessions, exclusion = Sessions(workspace.state), Exclusion(workspace)
    forgotten = sessions.forgotten()
    for folder in map(os.path.realpath, folders):
        listed, root = _docs(folder), _root(folder)
        project = of_folder(root, record=not workspace.dry_run).name
        current = {}
        for path in listed:
            source = os.path.join(folder, path)
            # Named by project and place in it, so that a second clone does not repeat the first.
            session = "doc-" + make_id(project, os.path.relpath(source, root))[2:]
            if session not in forgotten and not exclusion.covers(source, project):
                current[session] = source
        inside = os.fsencode(os.path.join(folder, ""))
        for session, known in ledger.db.execute("SELECT session, source FROM docs").fetchall():
            if known.startswith(inside) and session not in current and not _is_nested(os.fsdecode(known), root):
                outcome.docs_removed += session not in forgotten
                ledger.db.execute("DELETE FROM docs WHERE session = ?", (session,))
                if not workspace.dry_run:
                    sessions.remove(session)
        # Recorded before they are written, so that after a kill no staged doc is left that we would never remove.
        rows = [(session, os.fsencode(source)) for session, source in current.items()]
        moved = "UPDATE SET source = excluded.source WHERE source != excluded.source"
        ledger.db.executemany(f"INSERT INTO docs VALUES (?, ?, '') ON CONFLICT(session) DO {moved}", rows)
        ledger.db.commit()
        for done, (session, source) in enumerate(current.items(), 1):
            name = clean(os.path.relpath(source, folder))
            outcome.docs += _stage(workspace, ledger, session, source, name, clean(project))
            progress("reading docs", done, len(current))
        outcome.named = [*(outcome.named or ()), *current]


def _stage(workspace: Workspace, ledger: Ledger, session: str, source: str, name: str, project: str) -> bool:
    try:
        text, changed = read_text(source, MAX_BYTES), utc(os.path.getmtime(source)) + "Z"
    except (OSError, MemkitError) as error:
        warn(f"not captured: {describe(error)}")
        return False
    digest = make_id(text)
    if digest == ledger.value("SELECT digest FROM docs WHERE session = ?", session):
        return False
    if not workspace.dry_run:
        shared = {"role": "doc", "name": name, "timestamp": changed, "project": project}
        turns = [{**shared, "content": passage} for passage in _passages(clean(said(text)))]
        Sessions(workspace.state).replace(session, turns)
    ledger.db.execute("UPDATE docs SET digest = ? WHERE session = ?", (digest, session))
    return True


def _passages(text: str) -> Iterator[str]:
    """Cut before a heading, and in a long section at a blank line, or failing that at any line."""
    lines: list[str] = []
    size, fenced = 0, False
    for line in text.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        heading = not fenced and line.startswith("#") and line.lstrip("#").startswith(" ")
        if size and (heading or (size > PASSAGE and not line.strip()) or size > 3 * PASSAGE):
            yield "\n".join(lines).strip()
            lines, size = [], 0
        lines.append(line)
        size += 0 if heading else len(line.strip())  # so that a heading stays with what follows it
    if rest := "\n".join(lines).strip():
        yield rest


def _root(folder: str) -> str:
    """The top of the work tree around a folder, or the folder."""
    top = folder
    while top != "/" and not os.path.exists(top + "/.git"):
        top = os.path.dirname(top)
    return top if git_folder(folder) else folder


def _is_nested(source: str, root: str) -> bool:
    """Whether a doc belongs to a repository inside this one, which git does not list."""
    folder = os.path.dirname(source)
    return os.path.exists(source) and bool(git_folder(folder)) and _root(folder) != root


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
