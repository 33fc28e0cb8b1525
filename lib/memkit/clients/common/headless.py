"""Runs a client's command as our extractor, in a folder of ours so that no project's instructions or settings apply."""

import shutil
import time

from ...external.model import ask_command
from ...files import make_private_folder
from ...state.folder import State


class Headless:
    SYSTEM = "You read text and reply with JSON, as the message asks."

    def __init__(self, state: State, name: str, seconds: float) -> None:
        self.state, self.name, self.deadline = state, name, time.monotonic() + seconds
        self.folder = state.extractor_folder()
        make_private_folder(self.folder)

    def run(self, *arguments: str, prompt: str = "", **variables: str) -> str:
        seconds = self.deadline - time.monotonic()
        return ask_command(
            self.name, [shutil.which(self.name) or self.name, *arguments], prompt, seconds, self.folder, **variables
        )

    def write(self, name: str, text: str) -> str:
        """Put a file in its folder, and give the path."""
        with self.state.lock("extractor files"):
            self.state.extractor.named(name).replace(text)
        return f"{self.folder}/{name}"
