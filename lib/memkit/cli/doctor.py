"""Check every layer, and show each problem with its fix, then the settings that you have changed.

  mem doctor

The status is 1 if something is broken, and 0 if there are only notes.
"""

from argparse import ArgumentParser, Namespace

from ..errors import counted
from ..secrets import redact
from ..settings import DEFAULTS, THE_DEFAULT
from ..setup.doctor import findings
from ..setup.doctor.states import NOTE, OK, PROBLEM, USUAL, as_json
from ..workspace import Workspace
from .reply import BOLD, DIM, RED, YELLOW, Reply, styled


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also show every setting, and checks with nothing to tell")


def _settings(workspace: Workspace) -> dict[str, dict[str, str]]:
    settings = {}
    for name in DEFAULTS:
        value = workspace.vault.root if name == "MEM_VAULT" else workspace.settings.get(name)
        shown = "(hidden)" if value and name.endswith("_KEY") else redact(value)
        settings[name] = {"value": shown, "origin": workspace.settings.origin(name)}
    return settings


def run(args: Namespace, workspace: Workspace) -> Reply:
    found, settings = findings(workspace), _settings(workspace)

    def lines_of(*states: str) -> list[str]:
        return [f"{states[0]:<8}{layer}: {message}" for layer, state, message in found if state in states]

    problems = [styled(line, RED) for line in lines_of(PROBLEM)]
    lines = list(problems)
    if not args.quiet:
        lines += [styled(line, YELLOW) for line in lines_of(NOTE)]
        lines += lines_of(OK, USUAL) if args.all else lines_of(OK)
        shown = {name: each for name, each in settings.items() if args.all or each["origin"] != THE_DEFAULT}
        lines += [f"setting {name}={each['value']} ({each['origin']})" for name, each in shown.items()]
        if not args.all:
            defaults = counted(len(settings) - len(shown), "setting")
            lines.append(styled(f"{defaults} at the default; mem doctor --all shows everything", DIM))
        if not problems:
            lines.insert(0, styled("no problems", BOLD))
    return Reply({**as_json(found), "settings": settings}, answer=lines, status=1 if problems else 0)
