"""Installs our hooks and the skill in a client, and offers to add allow rules and to follow its own memory."""

from __future__ import annotations

import difflib
import os
import shutil
from argparse import Namespace

from ...clients import CLIENTS, every_wiring, load_client
from ...clients.common.parts import Config
from ...clients.common.wiring import Wiring
from ...errors import MemkitError, counted, inform, warn
from ...memory import CATEGORIES
from ...secrets import redact
from ...settings import Settings
from ...setup.clients import Plan, removal
from ...setup.schedule import schedulers
from ...state.followed import Followed
from ...store.status import is_review_required
from ...transfer.following import follow, own_notes, stop_following
from ...vault.layout import ROOT
from ...workspace import Workspace
from ..reply import Reply
from . import consent


def _lacks_rules(client: Wiring) -> bool:
    plan = Plan([client.rules])
    return not client.rules.is_present() and bool(plan.steps or plan.obstacles)


def _may_follow(client: Wiring, args: Namespace, workspace: Workspace) -> bool:
    is_new = client.folder not in Followed(workspace.state).homes
    return is_new and load_client(client.name).has_own_memory and not args.no_follow


def _has_extractor(settings: Settings) -> bool:
    return bool(settings.config.get("MEM_EXTRACTOR") or os.environ.get("MEM_EXTRACTOR"))


def _accepts_plan(chosen: list[Wiring], args: Namespace, workspace: Workspace) -> bool | None:
    """Shows all that set-up would change, and asks once. Returns None if there is nobody to ask."""
    allowed = ", ".join(client.name for client in chosen if _lacks_rules(client) and not args.no_allow)
    followed = ", ".join(client.name for client in chosen if _may_follow(client, args, workspace))
    steps = [
        f"add hooks and the memory skill to {client.name}, in {client.hooks.path}"
        for client in chosen
        if Plan([client.hooks, client.skill]).steps
    ]
    if allowed:
        steps.append(f"let {allowed} store and read memories without asking you (not with --no-allow)")
    if followed:
        steps.append(f"read what {followed} remembers by itself, so that every agent knows it (not with --no-follow)")
    if not (_has_extractor(workspace.settings) or args.no_model):
        steps.append("have your agent's own model learn from new sessions, on your quota (not with --no-model)")
    plan = "".join(f"  - {step}\n" for step in (*steps, "read your past sessions into history, with no model"))
    return consent.agrees(f"memkit will:\n{plan}Go ahead?", args) if steps else None


def _follow(client: Wiring, workspace: Workspace) -> list[str]:
    name, is_new = client.name, client.folder not in Followed(workspace.state).homes
    if outage := workspace.vault.outage():
        warn(f"{name}'s own memory will be read once the vault is back: {outage}")
    counts = follow(workspace, start={client.folder: name})
    lines = [f"{name}: follow its own memory in {client.folder}"] if is_new else []
    return lines + [f"{name}: {counted(count, 'memory')} {action}" for action, count in counts.items() if count]


def _mention_offers(client: Wiring, args: Namespace, workspace: Workspace) -> None:
    """Names what set-up leaves out when nobody has agreed to it."""
    name = client.name
    if _lacks_rules(client) and not args.no_allow:
        inform(f"{name} may ask before it runs mem-store; mem setup {name} --yes adds allow rules")
    if _may_follow(client, args, workspace) and not args.follow and (notes := list(own_notes({client.folder: name}))):
        size = counted(len({note.path for note in notes}), "file")
        inform(f"{name} has a memory of its own ({size}); mem setup {name} --follow brings it in")


def _carry_out(client: Wiring, plan: Plan, args: Namespace) -> None:
    if not args.dry_run:
        plan.carry_out()
        if client.advice and not args.remove and any(part is client.hooks for part, _, _ in plan.steps):
            inform(client.advice)


def _changes(client: Wiring, plan: Plan, args: Namespace) -> list[str]:
    lines = []
    for part, before, after in plan.steps:
        change = f"remove the {part.what} from" if args.remove else f"add the {part.what} to"
        lines.append(f"{client.name}: {change} {part.path}")
        if args.dry_run and (isinstance(part, Config) or part is client.rules):
            diff = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:]
            lines += ["  " + redact(line) for line in diff if not line.startswith("@@")]
    return lines


def connect(args: Namespace, workspace: Workspace) -> Reply:
    """Sets up the named clients, or with --remove undoes that."""
    clients, settings = every_wiring(), workspace.settings
    every = [client.name for client in clients if "all" in args.agents and (args.remove or client.is_installed())]
    if not (chosen := [client for client in clients if client.name in (*args.agents, *every)]):
        warn(f"none of {', '.join(CLIENTS)} is installed; name one to set it up anyway")
    agrees = _accepts_plan(chosen, args, workspace) if chosen and not args.remove else None
    if agrees is False:
        raise MemkitError("nothing was changed; to set up less, name the clients or add the flags above")
    wired = [client for client in clients if client.hooks.is_present()]
    staying = [client for client in wired if client not in chosen]
    report, by_hand, done = [], [], []
    written: set[str] = set()  # so that a dry run names the shared skill once
    for client in chosen:
        if args.remove:
            plan = removal(client, staying)
        else:
            with_rules = client.rules.is_present() or (agrees and not args.no_allow)
            plan = Plan([client.hooks, *([client.rules] if with_rules else []), client.skill])
            if not agrees:
                _mention_offers(client, args, workspace)
        plan.steps = [step for step in plan.steps if step[0].path not in written]
        written.update(part.path for part, _, _ in plan.steps)
        _carry_out(client, plan, args)
        report += _changes(client, plan, args)
        for part, cause in plan.obstacles.items():
            if args.remove:
                warn(f"{cause}; remove memkit's {part.what} from {part.path} by hand")
            else:
                warn(f"{cause}; add the {part.what} by hand, then run mem setup {client.name} again")
                by_hand += [f"Add to {part.path}:", *part.by_hand().splitlines(), ""]
        done += [] if plan.is_blocked else [client.name]
        if args.remove or args.no_follow:
            if stop_following(workspace, client.name):
                report.append(f"{client.name}: stop following its own memory")
        elif load_client(client.name).has_own_memory and not plan.is_blocked:
            is_wanted = agrees or args.follow or client.folder in Followed(workspace.state).homes
            report += _follow(client, workspace) if is_wanted else []
    status = 0 if len(done) == len(chosen) else 1
    if done and not args.remove:
        extractor = "rules" if args.no_model else "" if _has_extractor(settings) else "agent"
        if extractor and settings.save({"MEM_EXTRACTOR": extractor}, dry_run=args.dry_run):
            report.append(f"set MEM_EXTRACTOR={extractor} in {settings.path}")
        if not shutil.which("mem-store"):
            warn("mem-store is not on PATH, so agents cannot run it; see install.sh, or add its folder to PATH")
    elif args.remove and wired and not (staying or status) and settings.config.get("MEM_EXTRACTOR") == "agent":
        settings.save({"MEM_EXTRACTOR": ""}, dry_run=args.dry_run)
        report.append(f"remove MEM_EXTRACTOR=agent from {settings.path}")
    return Reply({"agents": done, "by_hand": "\n".join(by_hand)}, by_hand, report, status=status)


def relink(args: Namespace, workspace: Workspace) -> Reply:
    """Points every client that is set up, and the schedule, at this copy of memkit."""
    report, status = [], 0
    for client in every_wiring():
        plan = Plan([client.hooks, client.skill], relinking=True)
        _carry_out(client, plan, args)
        report += [f"point the {part.what} in {part.path} at this copy" for part, _, _ in plan.steps]
        for cause in plan.obstacles.values():
            warn(f"{cause}, so it still points at another copy of memkit; mem setup {client.name} shows what it needs")
        status = 1 if plan.is_blocked else status
    report += [line for scheduler in schedulers(workspace) for line in scheduler.relink()]
    return Reply({}, report=list(dict.fromkeys(report)), status=status)


def profile(args: Namespace, workspace: Workspace) -> Reply:
    """Returns the user's memory settings, as a block for an AGENTS.md or a profile skill."""
    get, is_off = workspace.settings.get, workspace.settings.is_on("MEM_OFF")
    wired = ", ".join(client.name for client in every_wiring() if client.hooks.is_present())
    user = f", user `{get('MEM0_USER_ID')}`" if get("MEM0_USER_ID") else ""
    facts = {
        "Notes": f"`{workspace.vault.absolute(ROOT)}/`",
        "Categories": ", ".join(CATEGORIES),
        "Mem0": f"`{get('MEM0_URL')}`{user}" if get("MEM0_URL") else "not used",
        "Automatic recall and capture": f"on in {wired}" if wired and not is_off else "off",
        "Extractor": "`cmd`" if get("MEM_EXTRACTOR").startswith("cmd:") else f"`{get('MEM_EXTRACTOR')}`",
        "New memories": "held for `mem review`" if is_review_required(workspace) else "recalled at once",
        "Commands": "`mem-store`, `mem-recall` and `mem`; the `memory` skill says when to use them",
    }
    lines = ["## Memory", "", *(redact(f"- {name}: {fact}") for name, fact in facts.items())]
    return Reply({"profile": "\n".join(lines)}, answer=lines)
