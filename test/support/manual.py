"""Prints docs/commands.md from each command's --help."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "lib"))

from memkit.cli import VERBS, load  # noqa: E402
from memkit.cli.parsing import build  # noqa: E402

COMMON = ("help", "dry_run", "json", "quiet", "version")
OPENING = """# Commands

This page is made from each command's `--help`. `mem store`, `mem recall` and `mem capture` are the same as `mem-store`,
`mem-recall` and `mem-capture`. [reference.md](reference.md) has the exit statuses and the JSON.

Every command also takes these:
"""


def table(actions):
    rows = ["| Argument | Meaning |", "|---|---|"]
    for action in actions:
        value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
        name = " ".join([*action.option_strings[-1:], *([] if action.nargs == 0 else [value])])
        rows.append(
            "| `{}` | {} |".format(*(text.replace("|", "\\|") for text in (name, action.help.replace("<", "\\<"))))
        )
    return "\n".join(rows)


def section(verb):
    module = load(verb)
    paragraphs = [f"## mem{'-' if verb in VERBS[:3] else ' '}{verb}"]
    for number, paragraph in enumerate(module.__doc__.strip().split("\n\n")):
        lines = "\n".join(line.strip() for line in paragraph.split("\n"))
        paragraphs.append(f"```sh\n{lines}\n```" if number == 1 else lines.replace("<", "\\<"))
    own = [action for action in build(verb, module)._actions if action.dest not in COMMON]
    return "\n\n".join([*paragraphs, *([table(own)] if own else [])])


if __name__ == "__main__":
    print(OPENING, table(build("sync", load("sync"))._actions), sep="\n", end="\n\n")
    print("\n\n".join(map(section, VERBS)))
