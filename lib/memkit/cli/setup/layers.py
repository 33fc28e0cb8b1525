"""Sets up the vault, Mem0, git and the schedule. Each reply's report lists the changes."""

import getpass
import os
import shutil
import sys
from argparse import Namespace

from ...errors import MemkitError, UsageError, inform, warn
from ...external import git
from ...external.http import RemoteError
from ...external.mem0 import Mem0
from ...settings import DEFAULTS, Settings
from ...setup.schedule import schedulers
from ...setup.vault import adopt, would_add_to_readme
from ...sync.git.repository import NoRepository, Repository
from ...sync.git.upstream import Upstream
from ...vault.layout import ROOT
from ...workspace import Workspace
from ..arguments import read_input
from ..reply import Reply
from . import consent


def vault(args: Namespace, workspace: Workspace) -> Reply:
    if args.remove or not args.vault.strip():
        raise UsageError("--vault takes the folder to use from now on; the notes in a vault are never removed")
    root = os.path.abspath(os.path.expanduser(args.vault))
    question = f"Add a section about memory to your {root}/README.md?"
    declined = would_add_to_readme(root) and consent.agrees(question, args) is False
    changes = adopt(workspace, root, with_readme=not declined)
    if os.environ.get("MEM_VAULT") and workspace.vault.root != root:
        warn(f"MEM_VAULT in the environment still names {workspace.vault.root}, and beats the config; unset it")
    return Reply({"vault": root}, report=changes)


def mem0(args: Namespace, workspace: Workspace) -> Reply:
    values = {"MEM0_URL": "", "MEM0_API_KEY": ""} if args.mem0 == "off" or args.remove else _tested_mem0(args)
    changed = workspace.settings.save(values, dry_run=args.dry_run)
    if os.environ.get("MEM0_URL", "").rstrip("/") not in ("", values["MEM0_URL"]):
        warn("MEM0_URL in the environment beats the config; unset it")
    if values["MEM0_URL"] and changed:
        inform("mem sync pushes the memories that you already have")
    report = [f"{'set' if values[name] else 'remove'} {name} in {workspace.settings.path}" for name in changed]
    return Reply({"mem0": values["MEM0_URL"] or None}, report=report)


def _tested_mem0(args: Namespace) -> dict[str, str]:
    """Returns the server's settings, once it has accepted them."""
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
        settings.flags["MEM0_API_KEY"] = getpass.getpass("Mem0's API key: ").strip()
        Mem0(settings).listing(most=1)
    return {"MEM0_URL": server.url, "MEM0_API_KEY": settings.get("MEM0_API_KEY"), "MEM0_USER_ID": server.user}


def git_sync(args: Namespace, workspace: Workspace) -> Reply:
    value, settings = "off" if args.remove else args.git, workspace.settings
    changes = _prepare_repository(workspace) if value == "on" else []
    if settings.save({"MEM_GIT": "on" if value == "on" else ""}, dry_run=workspace.dry_run):
        changes.append(f"set MEM_GIT={value} in {settings.path}")
    if os.environ.get("MEM_GIT") and settings.is_on("MEM_GIT") != (value == "on"):
        warn("MEM_GIT in the environment beats the config; unset it")
    return Reply({"git": value}, report=changes)


def _prepare_repository(workspace: Workspace) -> list[str]:
    root, changes = workspace.vault.root, []
    if outage := workspace.vault.outage():
        raise MemkitError(outage)
    if not workspace.dry_run:
        workspace.vault.make_folder(ROOT)
    try:
        repository = Repository(workspace)
    except NoRepository:
        changes.append(f"make a git repository in {root}")
        if workspace.dry_run:
            return changes
        git.run(root, "init", "--quiet", "--initial-branch", git.ask(root, "config", "init.defaultBranch") or "main")
        repository = Repository(workspace)
    if obstacle := repository.obstacle():
        warn(obstacle)
    else:
        inform(Upstream(repository).summary())
    return changes


def schedule(args: Namespace, workspace: Workspace) -> Reply:
    every, settings = schedulers(workspace), workspace.settings
    named = [each for each in every if args.schedule in ("auto", each.name)]
    if args.remove:
        return Reply({"schedule": None}, report=[change for each in named for change in each.uninstall()])
    # The one in use, or else the first that this system has.
    chosen = min(named, key=lambda each: (not each.installed(), not shutil.which(each.tool)))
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
