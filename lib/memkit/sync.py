"""Brings every layer up to date with the vault."""

from __future__ import annotations

from .embedding import embed_missing, prune_vectors
from .errors import MemkitError, counted, describe, warn
from .recall import refresh
from .writer import Transaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .workspace import Workspace


class Outcome:
    """What was done to each layer, as counts, and what could not be."""

    def __init__(self) -> None:
        self.counts: dict[str, dict[str, int]] = {}
        self.problems: list[str] = []

    def attempt(self, layer: str, step: Callable[[], dict[str, int]]) -> None:
        """A layer that is down delays only itself."""
        counts = self.counts.setdefault(layer, {})
        try:
            for name, count in step().items():
                counts[name] = counts.get(name, 0) + count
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
    with Transaction(workspace, push_to_mem0=False) as transaction:
        pass
    if waiting := transaction.waiting or workspace.index.outage:
        raise MemkitError(f"{counted(len(transaction.changes), 'change')} staged; {waiting}")
    return {"written from the stage": staged}


def _scrub_if_purged_elsewhere(workspace: Workspace) -> None:
    """A tombstone that a sync tool brought leaves the text in the index's free pages."""
    index = workspace.index
    tombstones = index.rows("SELECT count(*) FROM memories WHERE status = 'purged'")
    if index.rows("SELECT tombstones FROM scrubbed") != tombstones:
        index.scrub()
        prune_vectors(workspace)
        index.rows("UPDATE scrubbed SET tombstones = ?", tombstones[0])


def sync(workspace: Workspace) -> Outcome:
    outcome, settings = Outcome(), workspace.settings
    outcome.attempt("vault", lambda: _vault(workspace))
    uses_git = settings.is_on("MEM_GIT") and not workspace.index.outage
    if uses_git:
        from .sharing.exchange import exchange

        outcome.attempt("git", lambda: exchange(workspace))
    if settings.get("MEM0_URL"):
        from .mirror.reconcile import reconcile

        edition = workspace.index.edition()
        outcome.attempt("mem0", lambda: reconcile(workspace))
        if uses_git and not workspace.dry_run and workspace.index.edition() != edition:
            outcome.attempt("git", lambda: exchange(workspace, again=True))  # the notes and ids that Mem0 just gave
    if settings.get("MEM_EMBED_URL"):
        outcome.attempt("embeddings", lambda: {"made": embed_missing(workspace, insist=True)})
    if not workspace.index.outage:
        refresh(workspace)
        _scrub_if_purged_elsewhere(workspace)
    for copy, kept in workspace.index.copies().items():
        warn(workspace.vault.describe_copy(copy, kept))
    return outcome
