"""Long-term memory for coding agents, kept as Markdown notes in an Obsidian vault.

  mem store 'Billing uses PostgreSQL' --cues 'database schema sql'
  mem recall 'which database?'
  mem setup claude

mem alone shows the status. mem VERB --help describes each verb.
"""

from argparse import ArgumentParser, Namespace

from ..errors import UsageError
from . import VERBS, load

USAGE = "mem [VERB ...]"


def summaries() -> dict[str, str]:
    return {verb: (load(verb).__doc__ or "").partition("\n")[0] for verb in VERBS}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="...", metavar="VERB", help="one of those below")
    parser.epilog = "verbs:\n" + "\n".join(f"  {verb:<12}{summary}" for verb, summary in summaries().items())


def main(args: Namespace) -> int:
    import difflib

    from .parsing import build

    verb, *rest = args.words or [""]
    if verb == "help":
        topic = rest[0] if rest and rest[0] in VERBS else ""
        build(f"mem {topic}".strip(), load(topic or "overview")).print_help()
        return 0
    if verb in VERBS:
        raise UsageError(f"the verb comes first: mem {verb} ...")
    close = "".join(f"did you mean {match}? " for match in difflib.get_close_matches(verb, VERBS, 1))
    raise UsageError(f"{f'{verb} is not a verb' if verb else 'a verb is missing'}; {close}mem --help lists them")
