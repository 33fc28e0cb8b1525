"""Holds the commands' entry points.

Each verb is a module here. Its docstring is its help, `add_arguments(parser)` declares any flags, and
`run(args, workspace)` returns a Reply. One that opens its own workspace, or needs none, has `main(args)` instead.
"""

from __future__ import annotations

import gc
import os
import sys
from types import ModuleType

from .. import errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from ..workspace import Workspace


GROUPS = {  # as mem --help lists them
    "everyday": ("store", "recall", "list", "show", "edit", "forget", "review", "resume", "stats"),
    "past sessions": ("sessions", "capture"),
    "projects and teams": ("project", "share", "import", "export"),
    "upkeep": ("restore", "link", "merge", "tags", "reflect", "health", "core", "sync", "maintain"),
    "set-up": ("setup", "status", "doctor", "completion"),
    "for agent clients": ("hook", "mcp"),
}
VERBS = tuple(verb for group in GROUPS.values() for verb in group)
CHANGING = ("store", "edit", "forget", "restore", "review", "link", "merge", "import", "share", "project")


def mem() -> NoReturn:
    verb, *arguments = sys.argv[1:] or [""]
    if verb in VERBS:
        _main(f"mem {verb}", verb, arguments)
    has_only_common_flags = {"--json", "--quiet", "--dry-run"}.issuperset(sys.argv[1:])
    _main("mem", "status" if has_only_common_flags else "overview", sys.argv[1:])


def mem_store() -> NoReturn:
    _main("mem-store", "store", sys.argv[1:])


def mem_recall() -> NoReturn:
    _main("mem-recall", "recall", sys.argv[1:])


def mem_capture() -> NoReturn:
    _main("mem-capture", "capture", sys.argv[1:])


def load(verb: str) -> ModuleType:
    name = f"{__name__}.{verb}" + ("_" if verb in ("import", "list") else "")
    __import__(name)
    return sys.modules[name]


class _Flags:
    def __getattr__(self, flag: str) -> None:
        return None


def flags(**given: object) -> Any:
    """Returns a verb's arguments without a parser. Any that is not given is None."""
    vars(args := _Flags()).update(given)
    return args


def prepare(workspace: Workspace) -> None:
    """Runs the migrations that are due, and writes the links between projects that wait for the vault."""
    from ..upgrade import run_pending

    run_pending(workspace)
    if workspace.projects.is_behind():
        from ..store.projects import write_waiting_links

        write_waiting_links(workspace)


def _note_agent(workspace: Workspace, verb: str) -> None:
    """Tells the write path if an agent is changing memories by a command that the user was not asked about."""
    from ..clients import calling_clients

    for client in calling_clients():
        workspace.by_agent |= verb == "store" or not client.asks_before_commands()
        workspace.agent_session = workspace.agent_session or client.calling_session()


def _run(verb: str, arguments: list[str]) -> int:
    if verb == "hook" and len(arguments) == 1:
        from ..clients import CLIENTS

        if arguments[0] in CLIENTS:  # as set-up registers it: nothing to parse, and argparse takes a tenth of a hook
            from ..agents.hook import Hook

            Hook(arguments[0], dry_run=False).run()
            return 0
    from ..upgrade import run_pending
    from ..workspace import Workspace

    module = load(verb)
    args = flags(query=arguments)  # most recalls have no flag, and argparse would take a fifth of their time
    if verb != "recall" or any(argument.startswith("-") for argument in arguments):
        from .parsing import parse

        args = parse(errors.program, module, arguments)
    errors.quiet = args.quiet
    if hasattr(module, "main"):
        return int(module.main(args))
    workspace = Workspace(dry_run=args.dry_run)
    if verb not in ("setup", "doctor"):
        prepare(workspace)
    elif not getattr(args, "vault", None):  # these must work whatever state the vault is in
        run_pending(workspace)
    if verb in CHANGING:
        _note_agent(workspace, verb)
    return int(module.run(args, workspace).emit(args))


def _main(program: str, verb: str, arguments: list[str]) -> NoReturn:
    """Runs a verb and exits. Only here does an error become a message and a status."""
    errors.program = program
    gc.set_threshold(20_000)  # most commands then end before the first collection
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w" if descriptor else "r"))  # noqa: SIM115
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    message = ""
    try:
        try:
            status = _run(verb, arguments)
        except SystemExit as stop:  # --help and --version
            status = int(stop.code or 0)
        sys.stdout.flush()
    except BrokenPipeError:
        status = 0  # the reader has all that it wants, and our work was done before we printed
    except KeyboardInterrupt:
        status, message = 130, "interrupted; nothing that was acknowledged is lost"
    except Exception as error:
        if os.environ.get("MEM_DEBUG"):
            raise
        status, message = getattr(error, "status", 1), errors.describe(error)
        if not isinstance(error, (errors.MemkitError, OSError, MemoryError)):
            message = f"internal error ({type(error).__name__}: {message}); MEM_DEBUG=1 shows where"
    try:
        if message:
            errors.held = None
            errors.warn(message)
        sys.stderr.flush()
    finally:
        # To a client, a hook's status 2 means "block the prompt". Skipping Python's teardown saves a millisecond.
        os._exit(0 if verb == "hook" else status)
