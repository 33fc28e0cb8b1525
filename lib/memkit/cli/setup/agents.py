"""mem setup AGENT: gives a client our hooks and the skill, and offers allow rules and to follow its own memory."""

from __future__ import annotations

import difflib
import os
import shutil
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ...clients import CLIENTS, every_wiring, load_client
from ...clients.common.parts import Config
from ...clients.common.wiring import ALLOWED, Wiring
from ...errors import UsageError, counted, inform, warn
from ...secrets import redact
from ...settings import Settings
from ...setup.clients import Plan, removal
from ...state.followed import Followed
from ...transfer.following import follow, own_notes, stop_following
from ...workspace import Workspace
from ..reply import Reply
from . import consent


def _agent(name: str) -> str:
    if name.lower() not in (*CLIENTS, "all"):
        raise ArgumentTypeError(f"{name!r} is not one of {', '.join(CLIENTS)} or all")
    return name.lower()


def add_arguments(parser: ArgumentParser) -> None:
    about = f"{', '.join(CLIENTS)}, or all that are installed: add hooks, the skill and allow rules"
    parser.add_argument("agents", nargs="*", metavar="AGENT", type=_agent, help=about)
    parser.add_argument("--follow", action="store_true", help="import those agents' own memory, now and as it changes")
    parser.add_argument("--no-follow", action="store_true", help="do not, or no longer; what was imported stays")
    about = "point the hooks, skills and schedule that are set up at this copy of memkit"
    parser.add_argument("--relink", action="store_true", help=about)


def _wants_rules(client: Wiring, args: Namespace) -> bool:
    plan = Plan([client.rules])
    if client.rules.is_present() or not (plan.steps or plan.obstacles):
        return client.rules.is_present()
    agrees = consent.agrees(f"Let {client.name} run {', '.join(ALLOWED)} without asking?", args)
    if agrees is None:
        inform(f"{client.name} may ask before it runs mem-store; mem setup {client.name} --yes adds allow rules")
    return bool(agrees)


def _wants_following(client: Wiring, args: Namespace) -> bool:
    found = len({note.path for note in own_notes({client.folder: client.name})})
    size = counted(found, "file") if found else "empty so far"
    agrees = consent.agrees(
        f"Follow {client.name}'s own memory ({size}), so that every agent knows it? It is only read.", args
    )
    if agrees is None and found:
        inform(f"{client.name} has a memory of its own ({size}); mem setup {client.name} --follow brings it in")
    return bool(agrees)


def _follow(client: Wiring, args: Namespace, workspace: Workspace) -> list[str]:
    is_new = client.folder not in Followed(workspace.state).homes
    if is_new and not (args.follow or _wants_following(client, args)):
        return []
    if outage := workspace.vault.outage():
        warn(f"{client.name}'s own memory will be read once the vault is back: {outage}")
    counts = follow(workspace, start={client.folder: client.name})
    lines = [f"{client.name}: follow its own memory in {client.folder}"] if is_new else []
    return lines + [f"{client.name}: {counted(count, 'memory')} {action}" for action, count in counts.items() if count]


def _changes(client: Wiring, plan: Plan, args: Namespace) -> list[str]:
    lines = []
    for part, before, after in plan.steps:
        change = f"remove the {part.what} from" if args.remove else f"add the {part.what} to"
        lines.append(f"{client.name}: {change} {part.path}")
        if args.dry_run and part is not client.skill and (isinstance(part, Config) or part is client.rules):
            diff = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:]
            lines += ["  " + redact(line) for line in diff if not line.startswith("@@")]
    return lines


def _left_to_the_user(client: Wiring, plan: Plan, args: Namespace) -> list[str]:
    lines = []
    for part, cause in plan.obstacles.items():
        if args.remove:
            warn(f"{cause}; remove memkit's {part.what} from {part.path} by hand")
        else:
            warn(f"{cause}; add the {part.what} by hand, then run mem setup {client.name} again")
            lines += [f"Add to {part.path}:", *part.by_hand().splitlines(), ""]
    return lines


def _choose_extractor(settings: Settings, args: Namespace) -> list[str]:
    if settings.config.get("MEM_EXTRACTOR") or os.environ.get("MEM_EXTRACTOR"):
        return []
    question = "Let your agent's own model pick memories from its finished sessions? It uses a little of your quota."
    extractor = "rules" if consent.agrees(question, args) is False else "agent"
    settings.save({"MEM_EXTRACTOR": extractor}, dry_run=args.dry_run)
    return [f"set MEM_EXTRACTOR={extractor} in {settings.path}"]


def _relink(args: Namespace) -> Reply:
    report, status = [], 0
    for client in every_wiring():
        plan = Plan([client.hooks, client.skill], relinking=True)
        if not args.dry_run:
            plan.carry_out()
        report += [f"point the {part.what} in {part.path} at this copy" for part, _, _ in plan.steps]
        for part, cause in plan.obstacles.items():
            warn(f"{cause}, so it still points at another copy of memkit; mem setup {client.name} shows what it needs")
            status = status if part.optional else 1
        _advise(client, plan, args)
    return Reply({}, report=list(dict.fromkeys(report)), status=status)


def _advise(client: Wiring, plan: Plan, args: Namespace) -> None:
    if client.advice and not (args.remove or args.dry_run) and any(step[0] is client.hooks for step in plan.steps):
        inform(client.advice)


def run(args: Namespace, workspace: Workspace) -> Reply | None:
    if (args.follow or args.no_follow) and not args.agents:
        raise UsageError("--follow and --no-follow need an agent's name, or all")
    if args.follow and (args.no_follow or args.remove):
        raise UsageError("--follow goes with neither --no-follow nor --remove")
    if args.relink:
        if args.agents or args.schedule or args.remove:
            raise UsageError("--relink covers every agent and the schedule, so it goes with neither, nor with --remove")
        return _relink(args)
    if not args.agents:
        return None
    clients, settings = every_wiring(), workspace.settings
    chosen = [
        client
        for client in clients
        if client.name in args.agents or ("all" in args.agents and (args.remove or client.is_installed()))
    ]
    if not chosen:
        warn(f"none of {', '.join(CLIENTS)} is installed; name one to set it up anyway")
    wired = [client for client in clients if client.hooks.is_present()]
    staying = [client for client in wired if client not in chosen]
    report, by_hand, done, status = [], [], [], 0
    written: set[str] = set()  # so that a dry run names the shared skill once
    for client in chosen:
        if args.remove:
            plan = removal(client, staying)
        else:
            plan = Plan([client.hooks, *([client.rules] if _wants_rules(client, args) else []), client.skill])
        plan.steps = [step for step in plan.steps if step[0].path not in written]
        written.update(part.path for part, _, _ in plan.steps)
        if not args.dry_run:
            plan.carry_out()
        report += _changes(client, plan, args)
        by_hand += _left_to_the_user(client, plan, args)
        if (args.remove or args.no_follow) and stop_following(workspace, client.name):
            report.append(f"{client.name}: stop following its own memory")
        if not all(part.optional for part in plan.obstacles):
            status = 1
            continue
        if load_client(client.name).has_own_memory and not (args.remove or args.no_follow):
            report += _follow(client, args, workspace)
        done.append(client.name)
        _advise(client, plan, args)
    if done and not args.remove:
        report += _choose_extractor(settings, args)
        if not shutil.which("mem-store"):
            warn("mem-store is not on PATH, so agents cannot run it; see install.sh, or add its folder to PATH")
    elif args.remove and wired and not (staying or status) and settings.config.get("MEM_EXTRACTOR") == "agent":
        settings.save({"MEM_EXTRACTOR": ""}, dry_run=args.dry_run)
        report.append(f"remove MEM_EXTRACTOR=agent from {settings.path}")
    return Reply({"agents": done, "by_hand": "\n".join(by_hand)}, answer=by_hand, report=report, status=status)
