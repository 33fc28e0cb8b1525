"""Connect a vault, Mem0, git, an agent or a schedule. A second run changes nothing.

mem setup --vault ~/Documents/Notes
mem setup claude
mem setup --mem0 http://localhost:8888
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ...clients import CLIENTS
from ...errors import UsageError
from ...workspace import Workspace
from ..reply import Reply
from . import agents, layers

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
    about = "point the hooks, skills and schedule that are set up at this copy of memkit"
    parser.add_argument("--relink", action="store_true", help=about)
    about = "print an hourly mem maintain for cron, systemd or launchd"
    parser.add_argument("--schedule", nargs="?", const="auto", choices=SCHEDULERS, metavar="WITH", help=about)
    parser.add_argument("--install", action="store_true", help="install the schedule, rather than print it")
    parser.add_argument("--print", action="store_true", help="print your memory settings, to paste into a prompt")
    parser.add_argument("--remove", action="store_true", help="undo the set-up of the named agents or the schedule")
    parser.add_argument("--yes", action="store_true", help="accept every offer without asking")


def run(args: Namespace, workspace: Workspace) -> Reply:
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
    changes = [line for reply in replies for line in reply.report]
    answer = [line for reply in replies for line in reply.answer]
    data = {name: value for reply in replies for name, value in reply.data.items()}
    report = changes or ([] if answer else ["nothing to change"])
    return Reply({**data, "changes": changes}, answer, report, status=max(reply.status for reply in replies))
