"""Connect a vault, Mem0, git, an agent or a schedule. A second run changes nothing.

mem setup
mem setup claude --no-follow
mem setup --vault ~/Documents/Notes
mem setup --mem0 http://localhost:8888

For agents, it shows its plan and asks once. It then reads their past sessions into history, and offers to
learn from the last hundred. On a terminal or with --yes, mem setup alone means mem setup all.
"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ...clients import CLIENTS
from ...errors import UsageError
from ...setup.plugin import hand_over
from ...workspace import Workspace
from ..reply import Reply
from . import agents, layers, past

SCHEDULERS = ("auto", "cron", "systemd", "launchd")


def _agent(name: str) -> str:
    if name.lower() not in (*CLIENTS, "all"):
        raise ArgumentTypeError(f"{name!r} is not one of {', '.join(CLIENTS)} or all")
    return name.lower()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--vault", metavar="DIR", help="keep memories in this Obsidian vault, or any folder")
    parser.add_argument("--mem0", metavar="URL", help="mirror to this Mem0 server, or off; the key is MEM0_API_KEY")
    parser.add_argument("--key-stdin", action="store_true", help="read Mem0's key from stdin instead")
    about = "let mem sync commit, pull and push the memories"
    parser.add_argument("--git", nargs="?", const="on", choices=("on", "off"), help=about)
    about = f"{', '.join(CLIENTS)}, or all that are installed: add hooks, the skill and allow rules"
    parser.add_argument("agents", nargs="*", metavar="AGENT", type=_agent, help=about)
    parser.add_argument("--follow", action="store_true", help="import those agents' own memory, now and as it changes")
    parser.add_argument("--no-follow", action="store_true", help="do not, or no longer; what was imported stays")
    parser.add_argument("--no-allow", action="store_true", help="add no allow rules, so agents ask before they store")
    parser.add_argument("--no-model", action="store_true", help="call no model; keep only what you ask to keep")
    about = "point the hooks, skills and schedule that are set up at this copy of memkit"
    parser.add_argument("--relink", action="store_true", help=about)
    about = "print an hourly mem maintain for cron, systemd or launchd"
    parser.add_argument("--schedule", nargs="?", const="auto", choices=SCHEDULERS, metavar="WITH", help=about)
    parser.add_argument("--install", action="store_true", help="install the schedule, rather than print it")
    parser.add_argument("--print", action="store_true", help="print your memory settings, to paste into a prompt")
    parser.add_argument("--remove", action="store_true", help="undo the set-up of the named agents or the schedule")
    parser.add_argument("--yes", action="store_true", help="accept every offer, also that to learn from the past")


def run(args: Namespace, workspace: Workspace) -> Reply:
    hand_over()
    others = (args.vault, args.mem0, args.git, args.schedule, args.relink or args.print or args.remove or None)
    if not args.agents and others == (None,) * len(others) and (args.yes or sys.stdin.isatty()):
        args.agents = ["all"]
    if (args.follow or args.no_follow) and not args.agents:
        raise UsageError("--follow and --no-follow need an agent's name, or all")
    if args.follow and (args.no_follow or args.remove):
        raise UsageError("--follow goes with neither --no-follow nor --remove")
    if args.relink and (args.agents or args.schedule or args.remove):
        raise UsageError("--relink covers every agent and the schedule, so it goes with neither, nor with --remove")
    if args.install and (args.schedule is None or args.remove):
        raise UsageError("--install goes with --schedule, and not with --remove")
    parts = {
        layers.vault: args.vault is not None,
        layers.mem0: args.mem0 is not None,
        layers.git_sync: args.git,
        agents.connect: args.agents,
        agents.relink: args.relink,
        layers.schedule: args.schedule,
        agents.profile: args.print,
    }
    # Each part gets a workspace of its own, since the one before may have changed the settings.
    replies = [part(args, Workspace(dry_run=args.dry_run)) for part, is_asked in parts.items() if is_asked]
    if not replies:
        raise UsageError("name what to set up, such as --vault DIR or an agent (see mem setup --help)")
    clients = [name for reply in replies for name in reply.data.get("agents", ()) if not args.remove]
    shown = 0
    for step in (past.read, past.learn) if clients else ():
        if not args.json:  # what was done is shown before the next wait or question
            for reply in replies[shown:]:
                reply.emit(args)
            sys.stdout.flush()
            shown = len(replies)
        replies.append(step(args, clients))
    data = {name: value for reply in replies for name, value in reply.data.items()}
    data["changes"] = [line for reply in replies for line in reply.report]
    answer = [line for reply in replies[shown:] for line in reply.answer]
    report = [line for reply in replies[shown:] for line in reply.report]
    is_silent = not any(reply.answer or reply.report for reply in replies)
    return Reply(data, answer, ["nothing to change"] if is_silent else report, max(reply.status for reply in replies))
