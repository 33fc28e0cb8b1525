"""Brings what an earlier release stored up to date, through named migrations that each run once for a vault.

A migration is a module here with a function `run(workspace)`. It must be safe to kill and to repeat, and must change
nothing where there is nothing old. To wait for a later command, as while the vault is away, it raises a MemkitError.
"""

from ..errors import MemkitError
from ..workspace import Workspace

# In the order in which they run. Only ever add to the end.
MIGRATIONS = ("allow_rules", "shared_copies", "project_names", "old_purges", "imported_files", "habits")


def pending(workspace: Workspace) -> list[str]:
    done = workspace.state.migrations.lines()
    return [name for name in MIGRATIONS if name not in done]


def run_pending(workspace: Workspace) -> list[str]:
    """Runs the pending migrations, and returns why any must wait. It never fails: the next command tries again."""
    reasons = []
    try:
        if workspace.dry_run or not pending(workspace):
            return []
        with workspace.state.lock("upgrade"):
            for name in pending(workspace):
                try:
                    __import__(f"{__name__}.{name}", fromlist=["run"]).run(workspace)
                    workspace.state.migrations.add_lines([name])
                except MemkitError as error:
                    reasons.append(str(error))
    except (OSError, MemkitError) as error:  # a sandbox, or a full disk
        reasons.append(str(error))
    return reasons
