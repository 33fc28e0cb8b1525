"""One module for each agent client: where its files are, its reader, its wiring, its events and its headless call.

Each has a `CLIENT`, which is a `common.client.Client`. A hook loads only its own.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common.client import Client


CLIENTS = ("opencode", "claude", "codex", "gemini", "copilot", "qwen", "pi")


def load_client(name: str) -> Client:
    client: Client = __import__(f"{__name__}.{name}", fromlist=["CLIENT"]).CLIENT
    return client


def every_client() -> list[Client]:
    return list(map(load_client, CLIENTS))
