"""Records which files are kept in step with their memories, and what was last read of each."""

import json
import os

from ..files import is_within
from .files import Record
from .folder import State


def stat_digest_of(path: str) -> str:
    """Returns a text that changes whenever a file does. It is "" for a file that does not exist."""
    try:
        status = os.stat(path)
    except OSError as error:
        return "" if isinstance(error, (FileNotFoundError, NotADirectoryError)) else "unreadable"
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


class Followed:
    """Holds four records, none of which has any text of a file.

    homes         the client of each followed folder, since one client's hook lacks the variables that locate another's
    projects      the project of each folder that notes are about, which cannot be found once the folder is deleted
    repositories  the places that each checkout has had, so that its files keep their memories under a new origin
    files         for each file: its `stamp` and `projects` when it was read, its `origins`, the `ids` of its memories,
                  the content `keys` of its texts, and those of the memories that are `kept` in place of a skipped text.
                  One that was imported by hand has its `source`, and one that could not all be read is marked `failed`
    """

    def __init__(self, state: State) -> None:
        self.state = state
        self.homes: dict[str, str] = state.followed_clients.record()
        self.projects: dict[str, str] = state.followed_projects.record()
        self.repositories: dict[str, list[str]] = state.followed_repositories.record()
        self.files: dict[str, Record] = state.followed_notes.record()

    def home_of(self, path: str) -> str:
        """Returns the folder of the followed client whose note a file is, or ""."""
        recorded = self.files.get(path, {}).get("home")
        return next((home for home in self.homes if home == recorded or is_within(path, home)), "")

    def is_away(self, path: str) -> bool:
        """Says whether the whole folder of a file's client or project is missing, as on a disk that is not mounted."""
        source = self.files[path].get("source")
        return not os.path.isdir((source["root"] or os.path.dirname(path)) if source else self.home_of(path))

    def save(self) -> None:
        """Writes what has changed. The caller holds the following lock."""
        state = self.state
        files = (state.followed_clients, state.followed_projects, state.followed_repositories, state.followed_notes)
        for file, record in zip(files, (self.homes, self.projects, self.repositories, self.files)):
            if not state.read_only and record != file.record():
                file.replace(json.dumps(record) if record else "")
