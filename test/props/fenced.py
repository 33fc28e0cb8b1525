"""Text that is full of fences, lists and backticks is read back as it was."""

import random

from notes import PATH, assert_same

from memkit.memory import Memory
from memkit.vault.note import Note, render

MARGINS = (
    *("", "", "", "", "", " ", "  ", "   ", "    ", "     ", "      ", "\t", "### ", "|"),
    *("- ", "* ", "1. ", "2. ", "10. ", "-   ", "  - ", "> ", ">", "> - ", "> > ", "- > "),
)
PIECES = (
    *("```", "```", "```", "~~~", "````", "```bash", "```dataview", "~~~ js", "`", "``", "", "", " ", "a", "\u00a0"),
    *("<img src=x>", "<img src=x>", "`<img src=x>`", "`<img src=x>`", "![a](b)", "<%", "= q", "`= q`", "$=", "\u2060"),
    *("# c", "## Context", "Context", "## x", "---", "===", "- -", "* *", "-|-", "|-|", "|"),
    *("[a](", "[a](b)", ")", "[a]: ", "[", "]", '"', "\\", "http://a.b/", "<1", "@a.b>"),
)


def line(rng, margin=None):
    margin = rng.choice(MARGINS) if margin is None or rng.random() < 0.1 else margin
    return margin + "".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 3, 5])))


def block(rng):
    margin, fence = rng.choice(MARGINS), rng.choice(["```", "~~~"])
    inside = "".join(char if char in ">\t" else " " for char in margin)
    code = [line(rng, inside) for _ in range(rng.randrange(4))]
    return "\n".join([margin + fence + rng.choice(["", "bash", "dataview"]), *code, inside + fence])


def text(rng):
    return "\n".join(rng.choice([line, line, block])(rng) for _ in range(rng.randint(1, 5))).strip() or "a"


def checked_note(seed):
    rng = random.Random(seed)
    memory = Memory(id="m-0123456789ab", created="2026-01-02", updated="2026-01-02", path=PATH).but(
        title=" ".join(text(rng).split()),
        text=text(rng),
        context=text(rng),
        extra=rng.choice(["", f"## Mine\n{text(rng)}"]),
    )
    written = render(memory)
    assert_same(Note(written, PATH).memory(0), memory, written)
    return written


if __name__ == "__main__":
    for seed in range(2000):
        checked_note(seed)
