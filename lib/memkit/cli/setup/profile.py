"""mem setup --print: the user's memory settings, as a block for an AGENTS.md or a profile skill."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ...clients import every_wiring
from ...memory import CATEGORIES
from ...secrets import redact
from ...store.status import is_review_required
from ...vault.layout import ROOT
from ...workspace import Workspace
from ..reply import Reply


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--print", action="store_true", help="print your memory settings, to paste into a prompt")


def run(args: Namespace, workspace: Workspace) -> Reply | None:
    if not args.print:
        return None
    get = workspace.settings.get
    wired = ", ".join(client.name for client in every_wiring() if client.hooks.is_present())
    user = f", user `{get('MEM0_USER_ID')}`" if get("MEM0_USER_ID") else ""
    extractor = "cmd" if get("MEM_EXTRACTOR").startswith("cmd:") else get("MEM_EXTRACTOR")
    facts = {
        "Notes": f"`{workspace.vault.absolute(ROOT)}/`",
        "Categories": ", ".join(CATEGORIES),
        "Mem0": f"`{get('MEM0_URL')}`{user}" if get("MEM0_URL") else "not used",
        "Automatic recall and capture": f"on in {wired}"
        if wired and not workspace.settings.is_on("MEM_OFF")
        else "off",
        "Extractor": f"`{extractor}`",
        "New memories": "held for `mem review`" if is_review_required(workspace) else "recalled at once",
        "Commands": "`mem-store`, `mem-recall` and `mem`; the `memory` skill says when to use them",
    }
    lines = ["## Memory", "", *(redact(f"- {name}: {fact}") for name, fact in facts.items())]
    return Reply({"profile": "\n".join(lines)}, answer=lines)
