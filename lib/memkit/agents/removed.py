"""Notices without git that a shared note has left the main branch, until store/removal retires its author's copy."""

from ..project import branch_at, checkout_version
from ..workspace import Workspace


def just_removed(workspace: Workspace) -> set[str]:
    """Returns the ids of the copies whose notes the main branch had here at the last check, and has since lost."""
    root = workspace.checkout
    record = workspace.state.checkout_file(root).record() if root else {}
    if not record.get("copies") or branch_at(root) != record["branch"] or checkout_version(root) == record["version"]:
        return set()
    copies = set(workspace.index.shared_copies(workspace.project().names).values()).intersection(record["copies"])
    return copies.difference(workspace.ask_shared(lambda shared: shared.index.copies_present()) or ())
