"""Makes a plugin work like an install. A client moves or deletes a plugin's folder, so the commands run from a copy."""

import os
import shutil
import sys

from ..errors import MemkitError
from ..external import process
from ..files import ASSETS, read_or_empty
from ..settings import THE_DEFAULT, default_vault, home
from ..state.folder import MachineState
from ..workspace import Workspace

ROOT = os.path.realpath(ASSETS + "/../../..")
SECONDS = 120


def _copy() -> str:
    return os.path.dirname(default_vault()) + "/program"


def install(workspace: Workspace, client: str) -> bool:
    """Installs a copy of a new or updated plugin, unless memkit was installed in another way. Says if it was new."""
    mark, copy, link = MachineState().plugins.named(client), _copy(), home() + "/.local/bin/mem"
    with workspace.state.lock("plugin"):
        is_new = not mark.exists()
        if not os.path.exists(link) or os.path.realpath(link) == os.path.realpath(copy + "/bin/mem"):
            _replace(copy)
            done = process.run("install.sh", [copy + "/install.sh"], SECONDS, variables={"MEM_PYTHON": sys.executable})
            if done.status:
                raise MemkitError(f"the plugin could not link the commands: {done.complaint}")
        if is_new and workspace.settings.origin("MEM_EXTRACTOR") == THE_DEFAULT:
            workspace.settings.save({"MEM_EXTRACTOR": "agent"})
        mark.replace(ROOT + "\n")
    return is_new


def _replace(copy: str) -> None:
    new, old = copy + ".new", copy + ".old"
    for folder in (new, old):
        shutil.rmtree(folder, ignore_errors=True)
    for name in ("bin", "lib"):
        shutil.copytree(f"{ROOT}/{name}", f"{new}/{name}")
    shutil.copy(ROOT + "/install.sh", new)
    if os.path.exists(copy):
        os.rename(copy, old)
    os.rename(new, copy)
    shutil.rmtree(old, ignore_errors=True)


def plugin_root(client: str) -> str:
    """Returns the folder from which a client's plugin last ran, or "" if there is none now."""
    root = read_or_empty(MachineState().plugins.named(client).path).strip()
    return root if os.path.isdir(root) else ""


def hand_over() -> None:
    """Runs a plugin's mem setup from the installed command instead, so that nothing is pointed at a passing folder."""
    link = home() + "/.local/bin/mem"
    is_plugin = any(mark.read().strip() == ROOT for mark in MachineState().plugins.each())
    if is_plugin and os.path.exists(link) and os.path.realpath(link) != ROOT + "/bin/mem":
        os.execv(link, [link, *sys.argv[1:]])
