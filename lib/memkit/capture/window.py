"""A model's context window. Ollama drops the start of a prompt that overflows it, and says so only in a token count."""

from ..errors import MemkitError
from ..memory import make_id
from ..state.budget import utc_day
from ..state.folder import State
from .prompt import MAX_PROMPT, MIN_PROMPT

FEWEST_TOKENS = 256  # a smaller count is a placeholder, or leaves out what was cached
SMALLEST_WINDOW = 2048  # so a short prompt whose count is round by chance is not taken for a cut one
BYTES_A_TOKEN = 3  # fewer than in prose, which leaves room for the reply


class Overflow(MemkitError):
    """The model saw only part of the prompt. The window's room has shrunk, so the caller can try again."""


class Window:
    """What is learnt holds for the day, so that a window which the user has raised is used again."""

    def __init__(self, state: State, model: str) -> None:
        self.file, self.key = state.model_window, f"{utc_day()}/{make_id(model)}"

    def room(self) -> int:
        """The bytes that a prompt may have."""
        key, _, size = self.file.read().strip().partition(" ")
        return int(size) if key == self.key and size.isdecimal() else MAX_PROMPT

    def check(self, prompt: str, counted: object) -> None:
        """`counted` is the reply's `usage.prompt_tokens`."""
        if not isinstance(counted, int) or counted < FEWEST_TOKENS:
            return
        size = len(prompt.encode())
        is_full = counted + 1 >= SMALLEST_WINDOW and (_is_power_of_two(counted) or _is_power_of_two(counted + 1))
        # Recent versions keep half of the window, and two tokens more.
        is_halved = _is_power_of_two(counted - 2) and 2 * counted > SMALLEST_WINDOW and size > 5 * counted
        is_too_few = counted < 0.8 * min(len(prompt.split()), size / 4)  # no tokenizer is that thrifty
        if is_halved:
            tokens = 2 * (counted - 2)
        elif is_full or is_too_few:
            tokens = counted
        else:
            return
        too_long = min(size, self.room())
        if too_long <= MIN_PROMPT:
            raise MemkitError(
                f"the extractor read only {counted:,} tokens of a prompt of {size:,} bytes; give its model a larger"
                " context, in Ollama with OLLAMA_CONTEXT_LENGTH"
            )
        room = max(min(tokens * BYTES_A_TOKEN, too_long * 3 // 4), MIN_PROMPT)
        self.file.replace(f"{self.key} {room}\n")
        raise Overflow(f"the extractor read only {counted:,} tokens of the prompt")


def _is_power_of_two(number: int) -> bool:
    return number & (number - 1) == 0
