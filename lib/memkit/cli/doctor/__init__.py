"""Show each setting and where it came from, each layer's health, and the fix for each problem.

  mem doctor

The status is 1 if something is broken, and 0 if there are only notes.
"""

from __future__ import annotations

from ...errors import MemkitError, describe
from ...secrets import redact
from ...settings import DEFAULTS
from ..parts import parts_of
from ..reply import BOLD, RED, YELLOW, Reply, styled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ...workspace import Workspace

OK, NOTE, PROBLEM = "ok", "note", "problem"
Finding = tuple[str, str, str]  # a layer, its state, and what was found; each part's check(workspace) yields them


def add_arguments(parser: ArgumentParser) -> None:
    """It has only the common flags."""


def run(args: Namespace, workspace: Workspace) -> Reply:
    settings = {}
    for name in DEFAULTS:
        value = workspace.vault.root if name == "MEM_VAULT" else workspace.settings.get(name)
        shown = "(hidden)" if value and name.endswith("_KEY") else redact(value)
        settings[name] = {"value": shown, "origin": workspace.settings.origin(name)}
    findings: list[Finding] = []
    for part in parts_of(__name__):
        try:
            findings.extend(part.check(workspace))
        except (MemkitError, OSError) as error:
            findings.append((part.__name__.rpartition(".")[2], PROBLEM, describe(error)))
    lines = [] if args.quiet else [styled("settings", BOLD)]
    lines += [f"  {name}={each['value']} ({each['origin']})" for name, each in settings.items() if not args.quiet]
    for layer, state, message in findings:
        line = f"{state:<8}{layer}: {message}"
        if state == PROBLEM or not args.quiet:
            lines.append(line if state == OK else styled(line, RED if state == PROBLEM else YELLOW))
    checks = [dict(zip(("layer", "state", "message"), finding)) for finding in findings]
    healthy = all(state != PROBLEM for _, state, _ in findings)
    return Reply({"ok": healthy, "settings": settings, "checks": checks}, answer=lines, status=0 if healthy else 1)
