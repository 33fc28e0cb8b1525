"""Brings every layer up to date with the vault."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from ..errors import MemkitError, counted, describe, warn
from ..recall.embedding import embed_missing
from ..recall.search import warn_of_problems
from ..state.stored import note_synced
from ..store.merge import undo_circles
from ..store.purge import apply_others_purges
from ..store.transaction import Transaction
from ..workspace import Workspace
from .code import check_shared_removals
from .git.exchange import exchange
from .mem0 import reconcile


class SyncReport:
    """Collects what was done to each layer, as counts, and what could not be."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = {}
        self.problems: list[str] = []

    def attempt(self, layer: str, step: Callable[[], dict[str, int]]) -> None:
        """Runs a step and records its counts or its failure, so that a layer that is down delays only itself."""
        counts = self.counts.setdefault(layer, Counter())
        try:
            counts.update(step())
        except (MemkitError, OSError) as error:
            if describe(error) not in self.problems:
                self.problems.append(describe(error))
                warn(describe(error))

    def lines(self) -> list[str]:
        return [
            f"{layer}: "
            + (", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "nothing to do")
            for layer, counts in self.counts.items()
            if counts
        ]

    def as_json(self) -> dict[str, Any]:
        layers = {
            layer: {name.replace(" ", "_"): count for name, count in counts.items()}
            for layer, counts in self.counts.items()
        }
        return {**layers, "problems": self.problems}


def _vault(workspace: Workspace) -> dict[str, int]:
    workspace.index.refresh(everything=True)
    staged = len(workspace.stage.load())
    with Transaction(workspace) as transaction:
        pass
    if waiting := transaction.waiting or workspace.index.outage:
        raise MemkitError(f"{counted(len(transaction.changes), 'change')} staged; {waiting}")
    return {"written from the stage": staged}


def _apply_others_changes(workspace: Workspace) -> dict[str, int]:
    """Acts on what other machines did, whether git or a sync tool brought it."""
    note_synced(workspace.state)
    counts = {"purged elsewhere": apply_others_purges(workspace), "restored": undo_circles(workspace)}
    counts["removed by the team"] = check_shared_removals(workspace)
    return {name: count for name, count in counts.items() if count}


def sync(workspace: Workspace, report: SyncReport) -> SyncReport:
    """Writes the stage into the vault, and then syncs git, Mem0 and the embeddings, as far as they are set up."""
    settings = workspace.settings
    report.attempt("vault", lambda: _vault(workspace))
    uses_git = settings.is_on("MEM_GIT") and not workspace.index.outage
    if uses_git:
        report.attempt("git", lambda: exchange(workspace))
    revision = workspace.index.revision()
    if not workspace.index.outage:
        report.attempt("vault", lambda: _apply_others_changes(workspace))
    if workspace.is_mirrored:
        report.attempt("mem0", lambda: reconcile(workspace))
    if uses_git and not workspace.dry_run and workspace.index.revision() != revision:
        report.attempt("git", lambda: exchange(workspace, again=True))  # what was just repaired, or given by Mem0
    if settings.get("MEM_EMBED_URL"):
        report.attempt("embeddings", lambda: {"made": embed_missing(workspace, insist=True)})
    if not workspace.index.outage:
        warn_of_problems(workspace)
    for copy, kept in workspace.index.copies().items():
        warn(workspace.vault.describe_copy(copy, kept))
    return report
