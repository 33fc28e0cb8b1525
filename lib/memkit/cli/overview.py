"""Long-term memory for coding agents, kept as Markdown notes in an Obsidian vault.

  mem store 'Billing uses PostgreSQL' --cues 'database schema sql'
  mem recall 'which database?'
  mem setup claude

mem alone shows the status. mem VERB --help describes each verb.
"""

import difflib
from argparse import ArgumentParser, Namespace

from ..errors import UsageError
from . import GROUPS, VERBS, load
from .parsing import build

USAGE = "mem [VERB ...]"
OTHER_WORDS = {  # what people try in place of each verb
    "store": "add new create remember save put write note set",
    "recall": "search find query grep lookup ask",
    "recall --history": "history",
    "list": "ls all",
    "show": "get cat view read info",
    "edit": "update change modify rename move mv",
    "edit ID --status muted": "mute",
    "forget": "delete del rm remove archive purge erase",
    "restore": "undo unarchive",
    "review": "confirm approve reject pending",
    "resume": "continue last",
    "sessions": "log",
    "setup": "init install uninstall config configure",
    "stats": "statistics usage cost",
    "doctor": "check",
    "sync": "push pull",
    "export": "backup dump",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="...", metavar="VERB", help="one of those below")
    about = {verb: (load(verb).__doc__ or "").partition("\n")[0] for verb in VERBS}
    parser.epilog = "\n\n".join(
        "\n".join([f"{group}:", *(f"  {verb:<12}{about[verb]}" for verb in verbs)]) for group, verbs in GROUPS.items()
    )


def _meant(word: str) -> str:
    """Returns the verb that someone who typed this word probably wants, or ""."""
    verbs = {other: verb for verb, others in OTHER_WORDS.items() for other in others.split()}
    verbs.update(zip(VERBS, VERBS))
    return next((verbs[match] for match in difflib.get_close_matches(word.lower(), verbs, 1, 0.7)), "")


def main(args: Namespace) -> int:
    verb, *rest = args.words or [""]
    if verb == "help":
        topic = rest[0] if rest and rest[0] in VERBS else ""
        build(f"mem {topic}".strip(), load(topic or "overview")).print_help()
        return 0
    if verb in VERBS:
        raise UsageError(f"the verb comes first: mem {verb} ...")
    close = f"did you mean {meant}? " if (meant := _meant(verb)) else ""
    raise UsageError(f"{f'{verb} is not a verb' if verb else 'a verb is missing'}; {close}mem --help lists them")
