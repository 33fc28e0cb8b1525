"""Puts a prompt to a command that reaches a model."""

from __future__ import annotations

from collections.abc import Sequence

from ..errors import MemkitError
from ..memory import shorten
from ..secrets import clean
from . import process

MAX_OUTPUT = 4 << 20


def ask_command(
    name: str, command: Sequence[str], prompt: str, seconds: float, folder: str | None = None, **variables: str
) -> str:
    """Returns the command's output. MEM_OFF keeps our hooks quiet in whatever it starts."""
    variables["MEM_OFF"] = "1"
    try:
        done = process.run(
            name, command, seconds, stdin=prompt.encode(), variables=variables, folder=folder, max_output=MAX_OUTPUT
        )
    except process.TooSlow:
        raise MemkitError(f"{name} did not answer in time; MEM_EXTRACTOR_TIMEOUT sets how long it has") from None
    reply = done.output.decode(errors="replace")
    if done.status:
        cause = shorten(clean(done.complaint.strip() or reply).rpartition("\n")[2], 200)
        raise MemkitError(f"{name} ended with status {done.status}" + (cause and f": {cause}"))
    return reply
