"""Serve memory over MCP on stdin and stdout, for clients that have no shell.

  claude mcp add --scope user memory -- mem mcp

The tools are recall, sessions, resume, store, show, forget and review. The project is that of the
working folder, unless a call names another.
"""

import os
import sys
from argparse import Namespace

from .server import serve


def main(args: Namespace) -> int:
    with open(os.dup(sys.stdout.fileno()), "wb") as protocol:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever else prints must not reach the client
        serve(sys.stdin.buffer, protocol, args.dry_run)
    return 0
