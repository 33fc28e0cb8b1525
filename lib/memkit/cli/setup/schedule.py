"""mem setup --schedule: prints, installs or removes the hourly run of mem maintain."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ...errors import UsageError, inform, warn
from ...settings import DEFAULTS
from ...setup.schedule import schedulers, usual
from ...workspace import Workspace
from ..reply import Reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--schedule",
        nargs="?",
        const="auto",
        choices=("auto", "cron", "systemd", "launchd"),
        metavar="WITH",
        help="print an hourly mem maintain for cron, systemd or launchd",
    )
    parser.add_argument("--install", action="store_true", help="install the schedule, rather than print it")


def run(args: Namespace, workspace: Workspace) -> Reply | None:
    if args.install and (args.schedule is None or args.remove):
        raise UsageError("--install goes with --schedule, and not with --remove")
    if args.relink:
        return Reply(
            {}, report=[line for each in schedulers(workspace) if each.is_installed() for line in each.relink()]
        )
    if args.schedule is None:
        return None
    every = schedulers(workspace)
    named = [each for each in every if args.schedule in ("auto", each.name)]
    if args.remove:
        return Reply({"schedule": None}, report=[change for each in named for change in each.uninstall()])
    chosen, settings = usual(named), workspace.settings
    if unseen := [name for name in DEFAULTS if os.environ.get(name, "") not in ("", settings.config.get(name))]:
        warn(f"{chosen.name} will not see {', '.join(unseen)} from this shell; put that in {settings.path}")
    texts = chosen.texts()
    data = {"schedule": {"scheduler": chosen.name, "texts": texts}}
    if args.install or args.yes:
        changes = chosen.install()
        return Reply(data, report=changes + [line for each in every if each is not chosen for line in each.uninstall()])
    inform(f"mem setup --schedule {chosen.name} --install installs this")
    shown = "\n".join(f"# {place}\n{text}" if len(texts) > 1 else text for place, text in texts.items())
    return Reply(data, answer=shown.splitlines())
