"""Show each setting and where it came from, each layer's health, and the fix for each problem.

  mem doctor

The status is 1 if something is broken, and 0 if there are only notes.
"""

from argparse import Namespace

from ..secrets import redact
from ..settings import DEFAULTS
from ..setup.doctor import findings
from ..setup.doctor.states import OK, PROBLEM
from ..workspace import Workspace
from .reply import BOLD, RED, YELLOW, Reply, styled


def run(args: Namespace, workspace: Workspace) -> Reply:
    settings = {}
    for name in DEFAULTS:
        value = workspace.vault.root if name == "MEM_VAULT" else workspace.settings.get(name)
        shown = "(hidden)" if value and name.endswith("_KEY") else redact(value)
        settings[name] = {"value": shown, "origin": workspace.settings.origin(name)}
    found = list(findings(workspace))
    lines = [] if args.quiet else [styled("settings", BOLD)]
    lines += [f"  {name}={each['value']} ({each['origin']})" for name, each in settings.items() if not args.quiet]
    for layer, state, message in found:
        line = f"{state:<8}{layer}: {message}"
        if state == PROBLEM or not args.quiet:
            lines.append(line if state == OK else styled(line, RED if state == PROBLEM else YELLOW))
    checks = [dict(zip(("layer", "state", "message"), finding)) for finding in found]
    healthy = all(state != PROBLEM for _, state, _ in found)
    return Reply({"ok": healthy, "settings": settings, "checks": checks}, answer=lines, status=0 if healthy else 1)
