"""Write what is staged, check every note, and bring git, Mem0 and the embeddings up to date.

  mem sync

The status is 1 if a layer could not be reached. The other layers are synced all the same.
"""

from argparse import Namespace

from ..sync.layers import SyncReport, sync
from ..workspace import Workspace
from .reply import Reply


def run(args: Namespace, workspace: Workspace) -> Reply:
    report = sync(workspace, SyncReport())
    return Reply(report.as_json(), report=report.lines(), status=1 if report.problems else 0)
