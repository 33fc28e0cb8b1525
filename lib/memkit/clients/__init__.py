"""Has one module for each agent client: where its files are, its reader, its wiring, its events and its headless call.

Each has a `CLIENT`, which is a `common.client.Client`. A hook loads only its own.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common.client import Client
    from .common.wiring import Wiring

CLIENTS = {  # each with the variable that it sets for the commands of its agent
    "opencode": "OPENCODE",
    "claude": "CLAUDECODE",
    "codex": "CODEX_THREAD_ID",
    "gemini": "GEMINI_CLI",
    "copilot": "COPILOT_CLI",
    "qwen": "QWEN_CODE",
    "pi": "PI_CODING_AGENT",
    "vscode": "COPILOT_AGENT",
    "cursor": "CURSOR_AGENT",
    "kilo": "KILO",
    "droid": "FACTORY_DISABLE_SETTINGS_PERSISTENCE",  # it has none for the purpose, but every session sets this one
}


def load_client(name: str) -> Client:
    client: Client = __import__(f"{__name__}.{name}", fromlist=["CLIENT"]).CLIENT
    return client


def every_client() -> list[Client]:
    return list(map(load_client, CLIENTS))


def every_wiring() -> list[Wiring]:
    return [client.wiring() for client in every_client()]


def calling_clients() -> list[Client]:
    """Returns the clients whose agents are running this command: none for a person, a script or cron."""
    clients = (load_client(name) for name, variable in CLIENTS.items() if os.environ.get(variable))
    return [client for client in clients if not client.is_persons_terminal()]
