"""The checks that cost the same in a vault of any size and call no server. `mem` runs only these."""

import os
from collections.abc import Iterator

from ...errors import MemkitError, counted, some_of
from ...files import ASSETS
from ...memory import today
from ...settings import DEFAULTS
from ...state.backoff import LAYERS, Backoff
from ...state.files import StateFile
from ...state.ledger import Ledger
from ...state.mirror import MirrorState, row_ids
from ...vault.folder import stat_digest
from ...workspace import Workspace
from .states import NOTE, PROBLEM, Check

MOST_NAMED = 5


def config(workspace: Workspace) -> Iterator[Check]:
    settings = workspace.settings
    for name in settings.config.keys() - DEFAULTS.keys():
        import difflib

        close = "".join(f"; did you mean {match}?" for match in difflib.get_close_matches(name.upper(), DEFAULTS, 1))
        yield "config", PROBLEM, f"{name} in {settings.path} is not a setting{close}"
    for name, default in DEFAULTS.items():
        try:
            if default == "off":
                settings.is_on(name)
            elif default[:1].isdigit():
                settings.number(name, 1 if "." in default else 1e9)
        except MemkitError as error:
            yield "config", PROBLEM, str(error)


def notes(workspace: Workspace) -> Iterator[Check]:
    if trouble := workspace.vault.unwritable():
        yield "vault", PROBLEM, trouble
    for store in workspace.stores:
        for path, problem in store.index.problems().items():
            yield "shared" if store.is_shared else "vault", PROBLEM, f"{store.vault.shown(path)}: {problem}"


def stage(workspace: Workspace) -> Iterator[Check]:
    folder = workspace.state.folder
    if staged := list(workspace.stage.load()):
        fix = "run mem sync once the vault can be written"
        yield "stage", PROBLEM, f"{counted(len(staged), 'change')} staged ({some_of(staged, MOST_NAMED)}); {fix}"
    elif os.path.exists(folder) and not os.access(folder, os.W_OK):
        yield "stage", PROBLEM, f"{folder} cannot be written, so nothing can be stored; fix its permissions"


def pushes(workspace: Workspace) -> Iterator[Check]:
    if workspace.is_mirrored and (waiting := row_ids(MirrorState(workspace.state).queue())):
        yield "mem0", NOTE, f"{counted(len(waiting), 'push')} waiting; run mem sync"


def outages(workspace: Workspace) -> Iterator[Check]:
    """How the last call to each server went. A success removes the record."""
    for layer in LAYERS:
        if cause := Backoff(layer, workspace.settings, workspace.state).failure.read().partition("\n")[0]:
            yield layer, PROBLEM, f"its last call failed ({cause}); mem doctor tests it, and mem sync catches it up"


def extraction(workspace: Workspace) -> Iterator[Check]:
    if (
        workspace.settings.get("MEM_EXTRACTOR").lower() in ("rules", "none")
        or not workspace.state.ledger.named().exists()
    ):
        return
    with Ledger(workspace.state) as ledger:
        failed = [work.session for work in ledger.due() if work.failures]
    if failed:
        import shlex

        # Only naming a session ends the rest that it is given after several failures.
        retry = " && ".join(f"mem-capture --session {shlex.quote(session)}" for session in failed[:MOST_NAMED])
        advice = f"to try again and see the cause, run {retry}"
        yield "extractor", PROBLEM, f"it failed on {counted(len(failed), 'session')}; {advice}"


def _circumstances(paths: list[str], variables: list[str]) -> list[object]:
    """All that the check of the agents depends on. An upgrade replaces files, which changes their folders."""
    package = os.path.dirname(ASSETS)
    code = (package, ASSETS, *sorted(entry.path for entry in os.scandir(f"{package}/clients") if entry.name[0] != "_"))
    stat_digests = [os.path.exists(path) and stat_digest(os.stat(path)) for path in (*code, *paths)]
    return [package, today(), stat_digests, [os.environ.get(name) for name in variables]]


def agents(workspace: Workspace) -> Iterator[Check]:
    """Loading every client takes as long as Python's start, so the findings are cached until something changes."""
    file = StateFile(workspace.cache, "agents.json")
    known = file.record()
    if not known or known["circumstances"] != _circumstances(known["paths"], known["variables"]):
        from ...clients import every_client, every_wiring
        from .clients import wired

        wirings = every_wiring()
        paths = [path for client in wirings for path in (client.hooks.path, client.approvals) if path]
        variables = ["HOME", "XDG_CONFIG_HOME", *(name for client in every_client() for name in client.variables)]
        circumstances = _circumstances(paths, variables)
        known = {"paths": paths, "variables": variables, "circumstances": circumstances, "found": wired(wirings)}
        if os.access(workspace.cache, os.W_OK):
            file.overwrite(known)
    yield from map(tuple, known["found"])
