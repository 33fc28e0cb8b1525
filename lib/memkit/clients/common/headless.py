"""Runs a client's command as our extractor, in a folder of ours so that no project's instructions or settings apply."""

import shutil
import time
from contextlib import AbstractContextManager

from ...external import process
from ...external.model import ask_command
from ...files import make_private_folder
from ...state.folder import State


class Headless:
    SYSTEM = "You read text and reply with JSON, as the message asks."

    def __init__(self, state: State, name: str, seconds: float, model: str) -> None:
        self.state, self.name, self.deadline = state, name, time.monotonic() + seconds
        self.model = model  # "" for the client's own choice
        self.model_flags = (f"--model={model}",) if model else ()  # as most clients spell it
        self.folder = state.extractor_folder()
        make_private_folder(self.folder)

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def run(self, *arguments: str, prompt: str = "", **variables: str) -> str:
        return ask_command(self.name, self._command(arguments), prompt, self.seconds_left(), self.folder, **variables)

    def serve(self, *arguments: str, **variables: str) -> AbstractContextManager[bytes]:
        """Keep it running as a server, and give its first line."""
        variables["MEM_OFF"] = "1"
        return process.serving(self.name, self._command(arguments), self.seconds_left(), variables, self.folder)

    def _command(self, arguments: tuple[str, ...]) -> list[str]:
        return [shutil.which(self.name) or self.name, *arguments]

    def write(self, name: str, text: str) -> str:
        """Put a file in its folder, and give the path."""
        with self.state.lock("extractor files"):
            self.state.extractor.named(name).replace(text)
        return f"{self.folder}/{name}"
