"""Random documents are cut into statements that lose no word, and that open with their headings."""

import itertools
import random
import re

from memkit.transfer.blocks import blocks_of
from memkit.transfer.statements import MAX_TOGETHER, statements

rng, numbers = random.Random(7), itertools.count()


def words(most):
    return " ".join(f"W{next(numbers)}x" for _ in range(rng.randint(1, most)))


def prose():
    return " ".join(words(12) + "." for _ in range(rng.choice((1, 1, 2, 20))))


def several(make):
    return "\n".join(make(number) for number in range(1, rng.choice((2, 4, 25))))


PARTS = (
    prose,
    lambda: words(5) + ":",
    lambda: f"**{words(3)}**",
    lambda: "> " + words(20),
    lambda: several(lambda _: rng.choice(("- ", "- ", "  - ", "    * ")) + words(15) + rng.choice(("", "", ":"))),
    lambda: several(lambda number: f"{number}. {words(20)}"),
    lambda: "- " + prose(),
    lambda: f"<never>\n{prose()}\n- {words(9)}\n</never>",
    lambda: f"```\n{words(9)}\n\n{words(9)}\n```",
    lambda: f"| {words(2)} | b |\n|--|--|\n" + several(lambda _: f"| {words(9)} | c |"),
)

for _ in range(300):
    heading = words(3)
    text = f"# {heading}\n" + "".join(
        rng.choice(PARTS)() + rng.choice(("\n", "\n\n")) for _ in range(rng.randint(1, 7))
    )
    found = [statement.text for statement in statements(blocks_of(text))]
    lost = set(re.findall(r"W\d+x", text)) - set(re.findall(r"W\d+x", " ".join(found)))
    assert not lost, (lost, text)
    assert all(each.startswith(heading) and len(each) <= MAX_TOGETHER * 2 for each in found), text

for _ in range(2000):  # and no arrangement of marks breaks it
    marks = (
        "#",
        "## ",
        "- ",
        "1. ",
        "2. ",
        "\n",
        "\n",
        "  ",
        "```",
        "|",
        "---",
        ":",
        "**",
        "> ",
        "<!--",
        "-->",
        "\n<a>\n",
        "\n</a>\n",
        "<summary>x</summary>\n",
        "A. " * 150,
        "b",
    )
    for statement in statements(blocks_of("".join(rng.choices(marks, k=rng.randint(1, 30))))):
        assert statement.text.strip()
