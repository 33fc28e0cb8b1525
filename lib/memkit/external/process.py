"""Runs another program with a time limit and without a terminal, so that it can neither hang nor ask."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from select import select
from typing import NamedTuple

from ..errors import MemkitError

# Kills a process group once its own stdin closes, which also happens when we are killed.
GUARD = 'read -r _; kill -s KILL -- "-$0" 2>/dev/null'


class TooSlow(MemkitError):
    """Says that a program was stopped at its time limit."""


class Finished(NamedTuple):
    status: int
    output: bytes
    complaint: str


def run(
    name: str,
    command: Sequence[str],
    seconds: float,
    *,
    stdin: bytes = b"",
    variables: Mapping[str, str | None] | None = None,
    folder: str | None = None,
    max_output: int | None = None,
) -> Finished:
    """Runs a program to its end. `name` stands for it in errors, and a variable that is None is unset.

    `max_output` is for a program that may run wild. Nothing of it then outlives the call, even if we are killed.
    """
    environment = {**os.environ, **({"PWD": folder} if folder else {}), **(variables or {})}
    deadline = time.monotonic() + seconds
    with contextlib.ExitStack() as stack:
        # Files, not pipes: a program need not read its input, and what it leaves running may hold its output open.
        given, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        given.write(stdin)
        given.seek(0)
        child = subprocess.Popen(
            command,
            stdin=given,
            stdout=out,
            stderr=err,
            env={key: value for key, value in environment.items() if value is not None},
            cwd=folder,
            start_new_session=True,
        )
        stack.callback(_stop, child)
        if max_output:
            guard = ["/bin/sh", "-c", GUARD, str(child.pid)]
            stack.enter_context(subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True))
        waiter = threading.Thread(target=child.wait, daemon=True)  # with a timeout, wait() only polls
        waiter.start()
        is_running = True
        while is_running:
            waiter.join(0.1)
            is_running = waiter.is_alive()
            if max_output and sum(os.fstat(file.fileno()).st_size for file in (out, err)) > max_output:
                raise MemkitError(f"{name} printed more than the limit of {max_output:,} bytes")
            if is_running and time.monotonic() > deadline:
                raise TooSlow(f"{name} took longer than {seconds:g} seconds")
        out.seek(0)
        err.seek(0)
        return Finished(child.returncode, out.read(), err.read().decode(errors="replace"))


@contextlib.contextmanager
def serving(
    name: str, command: Sequence[str], seconds: float, variables: Mapping[str, str], folder: str
) -> Iterator[bytes]:
    """Runs a server, and returns the line with which it says that it is ready. It must end when its stdin closes."""
    child = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PWD": folder, **variables},
        cwd=folder,
        start_new_session=True,
    )
    with child:
        try:
            assert child.stdout
            if not select([child.stdout], [], [], max(seconds, 0))[0]:
                raise TooSlow(f"{name} did not start within {seconds:.0f} seconds")
            if not (line := os.read(child.stdout.fileno(), 4096).partition(b"\n")[0]):
                raise MemkitError(f"{name} ended before it was ready; run {' '.join(command)} to see why")
            yield line
        finally:
            _stop(child)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(3)
            child.kill()


def _stop(child: subprocess.Popen[bytes]) -> None:
    if child.returncode is None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGTERM)  # on which git removes its lock files
