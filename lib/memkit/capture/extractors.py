"""Reads which extractor the user chose, and sends prompts to its model."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from functools import cache

from ..clients import every_client, load_client
from ..clients.common.client import Client
from ..clients.common.reader import mapping, text_of
from ..errors import MemkitError, UsageError
from ..state.budget import Budget
from ..state.ledger import Ledger
from ..state.tally import note_call
from ..workspace import Workspace

CHOICES = "agent, rules, none, cmd:COMMAND or the URL of an OpenAI-compatible API"
FEWEST_TOKENS = 256  # a smaller count is a placeholder, or leaves out what was cached
WINDOWS = [2**power for power in range(11, 21)]  # the usual sizes of a context, in tokens


class OutOfBudget(MemkitError):
    """Says that today's model calls are spent. It is not a failure: the work waits for tomorrow."""


class Extractor:
    """Holds the chosen extractor, whose `kind` is agent, rules, none, cmd or endpoint."""

    def __init__(self, workspace: Workspace, choice: str = "") -> None:
        self.workspace, self.settings = workspace, workspace.settings
        self.budget = Budget(self.settings, workspace.state)
        self.is_given = bool(choice)  # for this run, rather than by the setting
        self.choice = (choice or self.settings.get("MEM_EXTRACTOR")).strip()
        if self.choice.lower() in ("agent", "rules", "none"):
            self.kind = self.choice.lower()
        elif self.choice.startswith("cmd:") and self.choice[4:].strip():
            self.kind = "cmd"
        elif self.choice.startswith(("http://", "https://")):
            self.kind = "endpoint"
        elif choice:
            raise UsageError(f"--extractor must be {CHOICES}, not {choice!r}")
        else:
            raise self.settings.invalid("MEM_EXTRACTOR", CHOICES)

    def room(self) -> int:
        """Returns the bytes that a prompt may have."""
        from .prompt import MIN_PROMPT

        if (size := int(self.settings.number("MEM_EXTRACTOR_PROMPT_BYTES"))) < MIN_PROMPT:
            raise self.settings.invalid("MEM_EXTRACTOR_PROMPT_BYTES", f"at least {MIN_PROMPT}")
        return size

    def uses_model(self, client: str) -> bool:
        """Says whether a model reads this client's sessions. Under `agent`, that takes a client to ask."""
        return self.kind in ("cmd", "endpoint") or (self.kind == "agent" and bool(_client_to_ask(client)))

    def usual_client(self) -> str:
        """Returns the client to ask about memories: under `agent` the latest session's, which sees them anyway."""
        if self.kind != "agent":
            return ""
        with Ledger(self.workspace.state, scratch=True) as ledger:
            return ledger.latest_client()

    def spare_calls(self) -> int:
        """Returns what is left of the day's budget, less the half that is kept for capture."""
        return max(self.budget.left() - self.budget.daily // 2, 0)

    def ask(self, prompt: str, client: str, project: str = "") -> str:
        """Returns the model's reply. It costs one call of the day's budget, whether or not it succeeds."""
        send = self.caller(client)
        seconds = self.settings.number("MEM_EXTRACTOR_TIMEOUT", 86_400)
        if not self.budget.spend():
            raise OutOfBudget(f"today's {self.budget.daily} model calls are spent; MEM_DAILY_BUDGET raises the limit")
        reply = ""
        try:
            reply = send(prompt, seconds)
        finally:
            note_call(self.workspace.state, project, prompt, reply)
        return reply

    def caller(self, client: str) -> Callable[[str, float], str]:
        """Returns the function that sends a prompt. Raises MemkitError, at no cost, if the model is not set up."""
        from ..clients.common.headless import Headless
        from ..external.http import checked_url
        from ..external.model import ask_command

        if self.kind == "agent":
            if not (own := _client_to_ask(client)):
                raise MemkitError(f"the agent extractor cannot ask the model of {client}; set MEM_EXTRACTOR")
            if not shutil.which(own.name):
                raise MemkitError(f"the agent extractor needs {own.name} on PATH; add its folder, or set MEM_EXTRACTOR")
            model = self._model_of(own.name)
            return lambda prompt, seconds: own.ask(Headless(self.workspace.state, own.name, seconds, model), prompt)
        if self.kind == "cmd":
            command = ["/bin/sh", "-c", self.choice[4:]]
            return lambda prompt, seconds: ask_command("the extractor's command", command, prompt, seconds)
        url = checked_url(self.choice, "the extractor").removesuffix("/chat/completions")
        if not self.settings.get("MEM_EXTRACTOR_MODEL"):
            raise MemkitError(f"the extractor {url} needs a model's name; set MEM_EXTRACTOR_MODEL")
        url += "/v1/chat/completions" if url.count("/") == 2 else "/chat/completions"
        return lambda prompt, seconds: self._complete(url, prompt, seconds)

    def _model_of(self, client: str) -> str:
        """Returns a client's model from a setting that may be a list, such as "claude=haiku, codex=gpt-5-mini"."""
        entries = (entry.rpartition("=") for entry in self.settings.get("MEM_EXTRACTOR_MODEL").split(","))
        models = {name.strip(): model.strip() for name, _, model in entries}
        if unknown := models.keys() - {"", *(each.name for each in every_client())}:
            raise self.settings.invalid(
                "MEM_EXTRACTOR_MODEL", f"MODEL or CLIENT=MODEL, and {min(unknown)} is no client"
            )
        return models.get(client, models.get("", ""))

    def _complete(self, url: str, prompt: str, seconds: float) -> str:
        from ..external.http import call

        key = self.settings.get("MEM_EXTRACTOR_API_KEY")
        body = {"model": self.settings.get("MEM_EXTRACTOR_MODEL"), "messages": [{"role": "user", "content": prompt}]}
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        reply = call(f"the extractor {url}", "POST", url, body, headers=headers, seconds=seconds)
        _check_was_whole(prompt, mapping(mapping(reply).get("usage")).get("prompt_tokens"))
        try:
            return text_of(reply["choices"][0]["message"]["content"])
        except (LookupError, TypeError):
            raise MemkitError(f"the reply of the extractor {url} is not a chat completion") from None


@cache
def _client_to_ask(writer: str) -> Client | None:
    """Returns the client whose model reads a client's sessions. The plain form has none, nor may an editor."""
    own = next((each for each in every_client() if each.reader.client == writer), None)
    if own and own.reader.stand_ins is not None:
        return next(map(load_client, filter(shutil.which, own.reader.stand_ins)), None)
    return own


def _check_was_whole(prompt: str, tokens: object) -> None:
    """Raises MemkitError if the server cut the prompt, which Ollama shows only in its count of the tokens."""
    if not isinstance(tokens, int) or tokens < FEWEST_TOKENS:
        return
    size = len(prompt.encode())
    is_full = tokens in WINDOWS or tokens + 1 in WINDOWS
    is_halved = 2 * (tokens - 2) in WINDOWS and size > 5 * tokens  # recent versions keep half, and two tokens more
    is_too_few = tokens < 0.8 * min(len(prompt.split()), size / 4)  # no tokenizer is that thrifty
    if is_full or is_halved or is_too_few:
        raise MemkitError(
            f"the extractor read only {tokens:,} tokens of a prompt of {size:,} bytes; give its model a larger context,"
            " in Ollama with OLLAMA_CONTEXT_LENGTH=16384, or lower MEM_EXTRACTOR_PROMPT_BYTES"
        )
