"""Do all the upkeep: capture, follow docs and agents' own memory, fill in cues, sync, reflect and tidy up.

  mem maintain --quiet

It also checks the code, repairs links and refreshes the pages.
With --quiet it prints nothing unless something is wrong. A step that fails does not stop the others, and
the status is then 1. The hooks run it when a session ends, at most once an hour, so it needs no schedule.
"""

from argparse import Namespace

from ..upkeep.maintain import maintain
from ..workspace import Workspace
from .reply import Reply


def run(args: Namespace, workspace: Workspace) -> Reply:
    if report := maintain(workspace):
        return Reply(report.as_json(), report=report.lines(), status=1 if report.problems else 0)
    line = "another mem maintain is running, and does the work"
    return Reply({"already_running": True, "problems": []}, report=[line])
