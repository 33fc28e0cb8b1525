"""Counts the sessions in which each memory was said, or in which its trap came back.

Each such session is one small file, whose name holds all that is known. So two machines' counts merge by themselves.
"""

import os

from .layout import REPEAT, REPEATS

IGNORED = "_ignored"  # ends the name if the agent had been given the memory in that session
TEXT = f"---\ntype: {REPEAT}\n---\n"  # all header, so that no version of memkit takes it for a memory


def repeat_path(memory_id: str, day: str, session_key: str, *, was_ignored: bool) -> str:
    """Returns the path of the file that counts one session."""
    return f"{REPEATS}/{memory_id}_{day}_{session_key}{IGNORED if was_ignored else ''}.md"


class Repeats:
    """Holds the paths of a vault's repeats, by memory and then by the session's key."""

    def __init__(self, vault_root: str) -> None:
        self.paths: dict[str, dict[str, str]] = {}
        try:
            names = sorted(os.listdir(f"{vault_root}/{REPEATS}"))
        except OSError:
            names = []  # there are none yet, or the vault is away
        for name in names:
            parts = name.removesuffix(".md").removesuffix(IGNORED).rsplit("_", 2)
            if len(parts) == 3 and name[0] != ".":
                self.paths.setdefault(parts[0], {})[parts[2]] = f"{REPEATS}/{name}"

    def times(self, memory_id: str) -> int:
        """Returns the number of sessions that count for a memory, which is at least one."""
        return len(self.paths.get(memory_id, ())) or 1

    def times_ignored(self, memory_id: str) -> int:
        """Returns the number of sessions in which a memory had to be said although the agent had it."""
        return sum(path.endswith(IGNORED + ".md") for path in self.paths.get(memory_id, {}).values())

    def days(self, memory_id: str) -> list[str]:
        """Returns the day of each session that counts for a memory, in order."""
        paths = self.paths.get(memory_id, {}).values()
        return sorted(path.removesuffix(IGNORED + ".md").split("_")[-2] for path in paths)

    def most_said(self) -> list[str]:
        """Returns the ids of the memories that count more than one session, the most first."""
        return sorted((each for each in self.paths if self.times(each) > 1), key=self.times, reverse=True)
