"""Takes the commands that change or confirm memories out of the allow rules that 0.1.0 and 0.2.0 gave the clients."""

from contextlib import suppress

from ..clients import every_wiring
from ..errors import MemkitError
from ..workspace import Workspace


def run(workspace: Workspace) -> None:
    for client in every_wiring():
        with suppress(MemkitError, OSError):  # a config that we cannot edit, which mem doctor then names
            if (safe := client.rules.made_safe(text := client.rules.read())) != text:
                client.rules.check_writable()
                client.rules.write(safe)
