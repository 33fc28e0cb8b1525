"""mem setup --git: lets mem sync commit, pull and push the memory folder."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ...errors import MemkitError, inform, warn
from ...external import git
from ...sync.git.repository import NoRepository, Repository
from ...sync.git.upstream import Upstream
from ...vault.layout import ROOT
from ...workspace import Workspace
from ..reply import Reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--git", nargs="?", const="on", choices=("on", "off"), help="let mem sync commit, pull and push the memories"
    )


def run(args: Namespace, workspace: Workspace) -> Reply | None:
    if args.git is None:
        return None
    value = "off" if args.remove else args.git
    changes = _prepare(workspace) if value == "on" else []
    settings = workspace.settings
    if settings.save({"MEM_GIT": "on" if value == "on" else ""}, dry_run=workspace.dry_run):
        changes.append(f"set MEM_GIT={value} in {settings.path}")
    if os.environ.get("MEM_GIT") and settings.is_on("MEM_GIT") != (value == "on"):
        warn("MEM_GIT in the environment beats the config; unset it")
    return Reply({"git": value}, report=changes)


def _prepare(workspace: Workspace) -> list[str]:
    vault, changes = workspace.vault, []
    if outage := vault.outage():
        raise MemkitError(outage)
    if not workspace.dry_run:
        vault.make_folder(ROOT)
    try:
        repository = Repository(workspace)
    except NoRepository:
        changes.append(f"make a git repository in {vault.root}")
        if workspace.dry_run:
            return changes
        branch = git.ask(vault.root, "config", "init.defaultBranch") or "main"
        git.run(vault.root, "init", "--quiet", f"--initial-branch={branch}")
        repository = Repository(workspace)
    if obstacle := repository.obstacle():
        warn(obstacle)
    else:
        inform(Upstream(repository).summary())
    return changes
