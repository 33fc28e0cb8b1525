"""Formats the files that MemPalace reads, and has its own command mine them."""

import json
import re
import shutil
import time

from ..errors import MemkitError
from ..memory import make_id, shorten
from . import process

MAX_WING = 60
SECONDS = 3600  # for one command; a first mine embeds every passage
BUSY_WAITS = (2, 5, 15, 0)
# MemPalace drops a deleted file only if its folder still has another mined file, so this one always stays.
WITNESS = "about.txt", "The documentation in this wing is filed by memkit, with mem-capture --docs.\n"


def program() -> str:
    if not (path := shutil.which("mempalace")):
        raise MemkitError("mempalace is not on PATH; install it with: pip install mempalace 'tokenizers<1'")
    return path


def wing_of(project: str) -> str:
    """Returns the name of a project's wing, made from its whole name so that similar projects stay apart."""
    wing = "_".join(re.findall(r"[a-z0-9]+", project.lower()))
    if project and not (wing and project.isascii() and len(wing) <= MAX_WING):
        return f"{wing[-MAX_WING + 7 :]}_{make_id(project)[2:8]}".lstrip("_")
    return wing or "global"


def as_file(session: str, turns: list[dict[str, str]]) -> tuple[str, str]:
    """Returns the path under its wing and the text of a session or doc. The path's folder names the mining mode."""
    if turns[0]["role"] == "doc":
        # MemPalace skips a very short file, and sees no name but ours.
        heading = f"Documentation: {turns[0].get('name')} in {turns[0].get('project')}"
        return f"projects/{session}.md", "\n\n".join([heading, *(turn["content"] for turn in turns)]) + "\n"
    records = (
        {"type": turn["role"], "message": {"content": turn["content"]}, "timestamp": turn.get("timestamp")}
        for turn in turns
        if turn["content"]
    )
    lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in records]
    return f"convos/{session}.jsonl", "".join(lines) if len(lines) > 1 else ""  # a single message is filed as raw JSON


def mine(folder: str, wing: str, mode: str) -> None:
    # The folder may lie in a repository of dotfiles that ignores it.
    _run("mine", folder, "--mode", mode, "--wing", wing, "--no-gitignore")


def prune(folder: str, wing: str) -> None:
    """Drops what was mined from files that have left this folder."""
    _run("sync", folder, "--wing", wing, "--apply")


def _run(*arguments: str) -> None:
    for wait in BUSY_WAITS:
        done = process.run(f"mempalace {arguments[0]}", [program(), *arguments], SECONDS)
        if not done.status:
            return
        said = (done.output.decode(errors="replace") + done.complaint).strip()
        if "is held by" not in said:
            break
        time.sleep(wait)
    hint = "; pip install 'tokenizers<1' fixes this MemPalace" if "enable_truncation" in said else ""
    cause = shorten(said.rpartition("\n")[2], 200)
    raise MemkitError(f"mempalace {arguments[0]} ended with status {done.status}: {cause}{hint}")
