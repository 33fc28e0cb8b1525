"""mem setup --mem0: checks a server, and saves its address, key and user."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ...errors import inform, warn
from ...external.http import RemoteError
from ...external.mem0 import Mem0
from ...settings import Settings
from ...workspace import Workspace
from ..arguments import read_input
from ..reply import Reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--mem0", metavar="URL", help="mirror to this Mem0 server, or off; the key is MEM0_API_KEY")
    parser.add_argument("--key-stdin", action="store_true", help="read Mem0's key from stdin instead")


def _checked(args: Namespace) -> dict[str, str]:

    settings = Settings()
    if args.key_stdin:
        settings.flags["MEM0_API_KEY"] = read_input(4096).strip()
    elif settings.config.get("MEM0_URL", "") not in ("", args.mem0.rstrip("/")):
        settings.config.pop("MEM0_API_KEY", None)  # the saved key is another server's
    settings.flags["MEM0_URL"] = args.mem0
    server = Mem0(settings)
    server.check_generation()
    try:
        server.listing(most=1)
    except RemoteError as error:
        if error.code != 401 or args.key_stdin or not sys.stdin.isatty():
            raise
        import getpass

        settings.flags["MEM0_API_KEY"] = getpass.getpass("Mem0's API key: ").strip()
        Mem0(settings).listing(most=1)
    return {"MEM0_URL": server.url, "MEM0_API_KEY": settings.get("MEM0_API_KEY"), "MEM0_USER_ID": server.user}


def run(args: Namespace, workspace: Workspace) -> Reply | None:
    if args.mem0 is None:
        return None
    settings = workspace.settings
    values = {"MEM0_URL": "", "MEM0_API_KEY": ""} if args.mem0 == "off" or args.remove else _checked(args)
    changed = settings.save(values, dry_run=args.dry_run)
    if (
        settings.origin("MEM0_URL") == "set in the environment"
        and settings.get("MEM0_URL").rstrip("/") != values["MEM0_URL"]
    ):
        warn("MEM0_URL in the environment beats the config; unset it")
    if values["MEM0_URL"] and changed:
        inform("mem sync pushes the memories that you already have")
    report = [f"{'set' if values[name] else 'remove'} {name} in {settings.path}" for name in changed]
    return Reply({"mem0": values["MEM0_URL"] or None}, report=report)
