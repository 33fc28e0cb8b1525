"""Reads the past into history, offers to learn from it, and shows what that taught."""

from argparse import Namespace

from ...agents import background
from ...capture.past import read_newest
from ...capture.run import capture
from ...errors import counted, inform, warn
from ...index.filters import Filters
from ...state.budget import Budget
from ...state.ledger import Ledger
from ...upkeep.stats import most_said
from ...workspace import Workspace
from ..capture import cost_of
from ..reply import Reply
from ..stats import list_lines
from . import consent

SESSIONS, SHOWN = 100, 10  # the latest that are learnt from, and the memories that are shown


def read(args: Namespace, clients: list[str]) -> Reply:
    """Reads the newest sessions now, and leaves the others to a background job."""
    sessions, left = read_newest(Workspace(dry_run=args.dry_run), clients)
    report = [f"read {counted(sessions, 'past session')} into history; mem-recall --history QUERY searches them"]
    if left and not args.dry_run:
        background.start(clients[0], background.PAST, *clients[1:])
    rest = [f"{counted(left, 'more transcript')} will be read in the background"] if left else []
    return Reply({"past": {"sessions": sessions, "in_background": left}}, report=(report if sessions else []) + rest)


def learn(args: Namespace, clients: list[str]) -> Reply:
    """Offers to have the model read the latest sessions. Only a yes spends anything on them."""
    trial = Workspace(dry_run=True)
    with Ledger(trial.state) as ledger:
        since = ledger.start_of_last(SESSIONS)
    if args.dry_run or not since or not (calls := capture(trial, sources=[], since=since).estimate):
        return Reply({})
    sessions, today = sum(count for count, _ in calls), Budget(trial.settings, trial.state).left()
    offer = f"Learning from {counted(sessions, 'past session')} takes {cost_of(calls)}, on your own quota."
    if len(calls) > today:
        offer += f" Today's budget covers {today} of the calls, and the rest follow on later days."
    if not (agrees := consent.agrees(f"{offer}\nLearn from them now?", args, by_default=False)):
        inform(f"{offer + ' ' if agrees is None else ''}To do that later, run mem-capture --since {since[:10]}")
        return Reply({})
    report = capture(workspace := Workspace(), sources=[], since=since)
    for problem in report.problems:
        warn(problem)
    said = most_said(workspace, Filters(None))[:SHOWN]
    learnt = f"learnt {counted(len(report.memories), 'memory')} in {counted(len(report.asked), 'model call')}"
    lines = [f"{learnt}; mem review checks them, and mem stats shows their use"]
    lines += list_lines("What you say most, in sessions", said)
    return Reply({"learnt": len(report.memories), "said_most": said}, report=lines)
