"""One run of capture: stage what is new, index it, and extract memories from the sessions that are due."""

from __future__ import annotations

import os

from ..errors import MemkitError, describe
from ..stage.sessions import Sessions, safe_id
from . import MAX_CANDIDATES
from .extractors import Extractor
from .ledger import Ledger
from .readers import discover, expand, unchanged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from ..memory import Memory
    from ..workspace import Workspace
    from . import Turn


class Outcome:
    def __init__(self) -> None:
        self.sessions = 0  # that had something new
        self.turns = 0
        self.skipped = 0  # bad lines and rows
        self.docs = 0  # added or changed
        self.docs_removed = 0
        self.memories: list[Memory] = []
        self.waiting = 0  # sessions whose extraction is left for a later run
        self.named: list[str] | None = None  # the sessions and docs that the caller named, if any
        self.problems: list[str] = []  # for the caller to show


def capture(
    workspace: Workspace,
    paths: Sequence[str] = (),
    *,
    session: str = "",
    since: str = "",
    extractor: str = "",
    limit: int = MAX_CANDIDATES,
    docs: Sequence[str] = (),
) -> Outcome:
    """With no paths, session or docs: every client's sessions. `since` is YYYY-MM-DD."""
    chosen, outcome = Extractor(workspace, extractor), Outcome()
    sources = _sources(paths, session) if paths or session or not docs else []
    with Ledger(workspace) as ledger:

        def stage() -> Mapping[str, Sequence[Turn]]:
            extracts = chosen.kind != "none" and not (paths or session)
            unsaved = _stage(workspace, ledger, outcome, sources, session, extracts=extracts)
            if session:
                outcome.named = ledger.column("SELECT id FROM sessions WHERE id = ?", safe_id(session))
            elif paths or docs:
                outcome.named = ledger.sessions_of(sources)
            if chosen.kind != "none":
                _make_due(ledger, outcome.named, since, chosen)
            if docs:
                from .docs import stage_docs

                stage_docs(workspace, ledger, docs, outcome)
            ledger.settle(True)
            return unsaved

        if workspace.dry_run:
            unsaved = stage()
        else:
            with Sessions(workspace.state).lock():
                unsaved = stage()
            if outcome.sessions or outcome.docs or outcome.docs_removed:
                from ..history import History

                History(workspace).index.refresh()
        if chosen.kind != "none" and (sources or not docs) and ledger.value("SELECT 1 FROM sessions WHERE due"):
            from .extraction import Extraction

            # An extractor given for some sessions is not shown the others that wait.
            Extraction(workspace, ledger, chosen, outcome, limit).run(unsaved, only_named=bool(extractor))
    return outcome


def _sources(paths: Sequence[str], session: str) -> list[str]:
    if paths:
        return list(dict.fromkeys(source for path in paths for source in expand(path)))
    # A transcript's name holds at least the start of its session's id. A database may hold any.
    return [
        source
        for source in discover(os.environ)
        if session[:8] in source.rpartition("/")[2] or not source.endswith((".jsonl", ".json", ".zst"))
    ]


def _stage(
    workspace: Workspace, ledger: Ledger, outcome: Outcome, sources: list[str], only: str, *, extracts: bool
) -> Mapping[str, Sequence[Turn]]:
    excluded = workspace.settings.get("MEM_EXCLUDE")
    changed = {}
    for source in sources:
        mark = ledger.mark(source)
        try:
            if not (mark and unchanged(source, mark) and mark.get("excluded", excluded) == excluded):
                changed[source] = os.path.getmtime(source)
        except (OSError, MemkitError) as error:
            outcome.problems.append(describe(error))
    settled = ledger.value("SELECT settled FROM capture")
    if settled and not changed:
        return {}
    from .staging import Staging

    started = ledger.value("SELECT started FROM capture")
    staging = Staging(workspace, ledger, only=only, extract_after=started if extracts else "")
    if not settled:
        staging.recover()
    staging.read(sorted(changed, key=changed.__getitem__))  # so that a session comes before its forks
    outcome.sessions, outcome.turns = len(staging.grown), sum(staging.grown.values())
    outcome.skipped = staging.skipped
    outcome.problems += staging.problems
    return staging.unsaved


def _make_due(ledger: Ledger, named: list[str] | None, since: str, extractor: Extractor) -> None:
    """Ask for extraction from older sessions too. A model reads again what only the rules have read."""
    if named is None:
        named = ledger.column("SELECT id FROM sessions WHERE latest >= ?", since) if since else []
    ledger.db.create_function("uses_model", 1, extractor.uses_model)
    for changes, condition in (
        ("extracted = 0, by_rules = 0", "by_rules AND uses_model(client)"),
        ("due = 1, failed_at = 0", "extracted < turns AND (failed_at OR NOT due)"),
    ):
        sql = f"UPDATE sessions SET {changes} WHERE id = ? AND latest >= ? AND {condition}"
        ledger.db.executemany(sql, [(session, since) for session in named])
