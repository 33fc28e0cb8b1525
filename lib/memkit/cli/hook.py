"""Act on an agent client's event, given as JSON on stdin. mem setup AGENT registers it.

  echo '{"hook_event_name": "UserPromptSubmit", "prompt": "add a migration"}' | mem hook claude

A prompt gets its memories. A compaction or a session's end starts a capture in the background.
It ends within 2 seconds with status 0, and mem doctor shows what went wrong. MEM_OFF=1 turns it off.
"""

from argparse import ArgumentParser, Namespace

from ..agents.hook import Hook
from ..clients import CLIENTS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("client", metavar="CLIENT", choices=CLIENTS, help=", ".join(CLIENTS))


def main(args: Namespace) -> int:
    Hook(args.client, dry_run=args.dry_run).run()
    return 0
