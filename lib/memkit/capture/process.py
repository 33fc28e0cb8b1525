"""Running a model's command with a deadline and a bounded reply, so that nothing of it outlives the call."""

from __future__ import annotations

import contextlib
import os
import subprocess
import tempfile
import time

from ..draft import clean
from ..errors import MemkitError
from ..memory import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

MAX_OUTPUT = 4 << 20
# Kills a process group once its own stdin closes, which also happens when we are killed.
GUARD = 'read -r _; kill -s KILL -- "-$0" 2>/dev/null'


def run(
    name: str,
    command: Sequence[str],
    prompt: str,
    seconds: float,
    *,
    variables: Mapping[str, str] | None = None,
    folder: str | None = None,
) -> str:
    """The command's output. MEM_OFF keeps our hooks quiet in whatever it starts."""
    environment = {**os.environ, **(variables or {}), **({"PWD": folder} if folder else {}), "MEM_OFF": "1"}
    deadline = time.monotonic() + seconds
    # Files, not pipes: a command need not read its input, and what it leaves running may hold its output open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(prompt.encode())
        given.seek(0)
        child = subprocess.Popen(
            command, stdin=given, stdout=out, stderr=err, env=environment, cwd=folder, start_new_session=True
        )
        guard = ["/bin/sh", "-c", GUARD, str(child.pid)]
        with child, subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True):
            while child.returncode is None:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(0.1)
                if sum(os.fstat(file.fileno()).st_size for file in (out, err)) > MAX_OUTPUT:
                    raise MemkitError(f"{name} printed more than the limit of {MAX_OUTPUT:,} bytes")
                if child.returncode is None and time.monotonic() > deadline:
                    raise MemkitError(f"{name} did not answer in time; MEM_EXTRACTOR_TIMEOUT sets how long it has")
        reply, complaint = (os.pread(file.fileno(), MAX_OUTPUT, 0).decode(errors="replace") for file in (out, err))
    if child.returncode:
        cause = shorten(clean(complaint.strip() or reply).rpartition("\n")[2], 200)
        raise MemkitError(f"{name} ended with status {child.returncode}" + f": {cause}" * bool(cause))
    return reply
