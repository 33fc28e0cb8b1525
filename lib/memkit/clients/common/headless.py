"""Runs a client's command as our extractor, in a folder of ours so that no project's instructions or settings apply."""

import shutil
import time

from ...external.model import ask_command
from ...files import make_private_folder
from ...state.folder import State


class Headless:
    SYSTEM = "You read text and reply with JSON, as the message asks."

    def __init__(self, state: State, name: str, seconds: float, model: str) -> None:
        self.state, self.name, self.deadline = state, name, time.monotonic() + seconds
        self.program = shutil.which(name) or name
        self.model = model  # "" for the client's own choice
        self.model_flags = (f"--model={model}",) if model else ()  # as most clients spell it
        self.folder = state.extractor_folder()
        make_private_folder(self.folder)

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def run(self, *arguments: str, prompt: str = "", **variables: str) -> str:
        """Returns what the client prints."""
        command = [self.program, *arguments]
        return ask_command(self.name, command, prompt, self.seconds_left(), self.folder, **variables)

    def write(self, name: str, text: str) -> str:
        """Writes a file in the extractor's folder, and returns its path."""
        with self.state.lock("extractor files"):
            self.state.extractor.named(name).replace(text)
        return f"{self.folder}/{name}"
