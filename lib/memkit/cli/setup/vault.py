"""mem setup --vault: adopts a vault, and brings along what was stored so far."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ...errors import UsageError, warn
from ...setup.vault import adopt, would_add_to_readme
from ...workspace import Workspace
from ..reply import Reply
from . import consent


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--vault", metavar="DIR", help="keep memories in this Obsidian vault, or any folder")


def run(args: Namespace, workspace: Workspace) -> Reply | None:
    if args.vault is None:
        return None
    if args.remove or not args.vault.strip():
        raise UsageError("--vault takes the folder to use from now on; the notes in a vault are never removed")
    root = os.path.abspath(os.path.expanduser(args.vault))
    question = f"Add a section about memory to your {root}/README.md?"
    declined = would_add_to_readme(root) and consent.agrees(question, args) is False
    changes = adopt(workspace, root, with_readme=not declined)
    if os.environ.get("MEM_VAULT") and workspace.vault.root != root:
        warn(f"MEM_VAULT in the environment still names {workspace.vault.root}, and beats the config; unset it")
    return Reply({"vault": root}, report=changes)
