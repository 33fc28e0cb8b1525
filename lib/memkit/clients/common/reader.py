"""Holds what the readers of all clients' transcripts share."""

from __future__ import annotations

import io
import os
import re
import time
from collections.abc import Iterator

from ...errors import describe, warn
from ...memory import epoch, make_id
from ...state.turns import REJECTED, Turn
from .speech import said, without_tags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]

NOT_SEARCHED = ("subagents", ".git", "node_modules")
PATH_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
PROSE = (None, "text", "Text", "input_text", "output_text")  # types of block
MAX_TRAIL, MAX_RUNNING, MAX_PROMPTS, MAX_UNKNOWN = 50, 100, 20, 20  # how many of each a mark keeps
INSTANT = 0.0005  # seconds, less than any client's clock tells apart
YEAR_10000_MS = 253402300800000
NOTICE_TAGS = "(?:system|task|agent|subagent)[-_](?:reminder|notification)"  # never a human's, in any client
# What sends the agent back to work with no prompt from the human.
WAKING = r"\s*(?:<(?:\w+[-_]notification|teammate-message|cross-session-message|hook_prompt)[ >]|\w+ hook feedback\b)"
# In the names of tools that neither run a command nor change a file, so that history has no use for their calls.
HARMLESS_TOOLS = (
    r"(?i)search|grep|glob|find|list|^ls$|read|view|fetch|web|lsp|todo|task|plan|goal|agent|skill|memory|mcp|__"
    r"|question|ask_?user|intent|topic|permission|wait|sleep|cron|worktree|send_?(?:input|message)|stdin|^(?:kill|stop)|output"
)


class Reader:
    """Turns one client's records into turns. `state` is saved in the source's mark, so it never holds a turn's text."""

    client: str
    added_tags: tuple[str, ...] = ()  # patterns for the tags that the client puts in among a human's words
    notices: tuple[str, ...] = ()  # patterns for the start of a message that is not a human's at all
    known = ".*"  # a pattern for the types of record that it reads, or knows to hold nothing for history
    erases = False  # the client deletes from its transcript what the human takes back
    # For a client that has no headless call: the clients whose model may read its sessions, if they are on PATH.
    stand_ins: tuple[str, ...] | None = None

    def __init__(self, path: str, state: Record) -> None:
        self.path = path
        self.facts: dict[str, dict[str, str]] = {}  # the branch and title of each session
        self.private: set[str] = set()  # what the human has marked <private> so far
        self.unknown: set[str] = set()  # the types of record and the tools that it could make nothing of
        self.undone: list[tuple[float, float]] = []  # the start and end of each time that the human took back
        self.state: Record = {"id": string(os.path.splitext(os.path.basename(path))[0]), **state}

    @staticmethod
    def claims(record: Record) -> bool:
        """Says whether only this client writes such a record."""
        raise NotImplementedError

    def type_of(self, record: Record) -> str:
        """Returns the name by which `known` lists a record."""
        return string(record.get("type"))

    def read(self, record: Record) -> list[Turn]:
        """Returns the turns that a record completes."""
        raise NotImplementedError

    def finish(self) -> list[Turn]:
        """Returns the turns that were held back to see what followed."""
        return []

    def typed(self, text: str) -> str:
        """Returns the part of a user-role message that a human typed, and notes its private spans."""
        notice = "|".join((f"<{NOTICE_TAGS}[ >]", *self.notices))
        text = without_tags(text, "|".join((NOTICE_TAGS, *self.added_tags))).lstrip() if "<" in text else text
        text = said(text, None if re.match(notice, text) else self.private)
        return "" if re.match(notice, text) else text

    def action(
        self, call_id: object, when: object, tool: object, arguments: object, output: str, *, failed: bool
    ) -> list[Turn]:
        """Returns a finished tool call as turns, and notes a tool in whose call it finds no file or command."""
        if string(tool) and not any(paths_and_command(mapping(arguments))) and not re.search(HARMLESS_TOOLS, str(tool)):
            self.note_unknown(f"calls of {string(tool)}")
        is_retry = self.state.get("failed_tool") == string(tool)
        if failed or is_retry:
            self.state["failed_tool"] = string(tool) if failed else None
        return _action(call_id, when, tool, arguments, output, failed=failed, is_retry=is_retry)

    def check_type(self, name: str) -> None:
        if not re.fullmatch(self.known, name):
            self.note_unknown(name)

    def note_unknown(self, name: str) -> None:
        if len(self.unknown) < MAX_UNKNOWN and re.fullmatch(r"[\w .:/-]{1,80}", name):
            self.unknown.add(name)

    def note_notice(self) -> None:
        """Notes that the agent's next words answer a notice, unless the human speaks first."""
        self.state["woken"] = True

    def note_prompt(self, key: object, when: object) -> None:
        """Notes a prompt under the key by which the client would take it back."""
        self.state["prompts"] = [*self.state.get("prompts", [])[-MAX_PROMPTS:], [string(key), epoch(string(when))]]

    def take_back(self, key: object, until: float) -> None:
        """Records that the human took back the prompt with this key, and all that followed before `until`."""
        prompts = self.state.get("prompts", [])
        for at, (known, start) in enumerate(prompts):
            if known == string(key):
                self.undone += [(start, until)] if start else []
                self.state["prompts"] = prompts[:at]
                return

    def branch_off(self, parent: object, when: object) -> None:
        """Notes a prompt in a tree of records. It takes the place of an earlier prompt that has the same parent."""
        if string(parent):  # a file can have several roots
            self.take_back(parent, epoch(string(when)))
            self.note_prompt(parent, when)

    def place(self) -> tuple[str, str | None, str | None]:
        """Returns the session's id, its folder, and its base: the folder itself, or the parent that it came from."""
        base = self.state.get("folder")
        return self.state["id"], self.state.get("subfolder", base), base

    def note(self, key: str, value: object) -> None:
        """Keeps a text in `state`, unless it is empty."""
        if value != self.state.get(key) and string(value):
            self.state[key] = string(value)

    def tell(self, name: str, value: object) -> None:
        """Records one of the session's facts, such as its title."""
        if text := string(value).strip():
            self.facts.setdefault(self.state["id"], {})[name] = text

    def tell_attended(self, is_attended: bool) -> None:
        """Records whether a person takes part, rather than a script."""
        self.tell("attended", "yes" if is_attended else "no")

    def name_origin(self, folder: object, address: object) -> None:
        """Notes the origin that the transcript gives for a folder from here on, without its credentials."""
        from ...project.git import canonical, normalise, without_alias

        url, origins = string(address), dict(self.state.get("origins", {}))
        origins.pop(string(folder), None)
        if ":" in url.partition("/")[0] and not url.startswith("file:"):
            url = url if "://" in url or "@" in url else "git@" + url
            origins[string(folder)] = canonical(normalise(without_alias(url)))
        self.state["origins"] = origins

    def move_to(self, folder: object) -> None:
        """Notes the session's folder. The `trail` has its first folder, and then the latest ones in order."""
        base = self.state.get("folder")
        if not string(folder) or folder == self.state.get("subfolder", base):
            return
        if base:
            first, *later = self.state.get("trail", [base])
            self.state["trail"] = [first, *[each for each in later if each != folder][-MAX_TRAIL:], string(folder)]
        self.state.pop("subfolder", None)
        went_down = base and string(folder).startswith(base + "/") and base != os.path.expanduser("~")
        self.note("subfolder" if went_down else "folder", folder)


class PairingReader(Reader):
    """Reads a client that writes a tool call and its result as two records. A call has a `name` and an `input`."""

    def __init__(self, path: str, state: Record) -> None:
        super().__init__(path, state)
        self.calls: dict[str, Record] = {}  # those that await their result

    def calls_in(self, record: Record) -> dict[str, Record]:
        """Returns the calls that a record makes, by their ids."""
        raise NotImplementedError

    def answered(self, call_id: str) -> Record:
        """Returns the call that a result belongs to. One made before the last reading is looked up in the file."""
        if call_id in self.calls or call_id not in self.state.get("running", ()):
            return self.calls.pop(call_id, {})
        from .records import Lines

        with open(self.path, "rb") as file:
            lines = Lines(io.BytesIO(b"".join(line for line in file if call_id.encode() in line)), 0, {})
            return next((calls[call_id] for calls in map(self.calls_in, lines) if call_id in calls), {})

    def finish(self) -> list[Turn]:
        self.state["running"] = [*self.state.get("running", ()), *self.calls][-MAX_RUNNING:]
        return []


class DatabaseReader(Reader):
    """Reads all the sessions of a database, or `only` one. `before` is the `progress` of the last reading."""

    def __init__(self, path: str, before: dict[str, list[int]], skipped: dict[str, int], only: str) -> None:
        super().__init__(path, {})
        self.before, self.skipped, self.only = before, skipped, only
        self.progress: dict[str, list[int]] = {}
        self.is_claimed = False  # it is this client's
        self.shortened: set[str] = set()  # the sessions that have lost rows, and so were read from their start
        self.passed_over = False  # a session other than `only` has new rows

    def turns(self) -> Iterator[Turn]:
        raise NotImplementedError


def turn(role: str, text: str, when: object, kind: str = "") -> list[Turn]:
    """Returns one turn, or none if there is no text. `when` is ISO 8601 text or epoch milliseconds."""
    if not text:
        return []
    if isinstance(when, (int, float)) and 0 < when < YEAR_10000_MS:
        seconds, milliseconds = divmod(int(when), 1000)
        when = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{milliseconds:03}Z"
    made = {"role": role, "content": text, **({"kind": kind} if kind else {})}
    if timestamp := string(when):
        made["timestamp"] = timestamp
    return [made]


def reply(content: object, when: object, kind: str = "") -> list[Turn]:
    """Returns the agent's turn for a text or a list of blocks."""
    return turn("assistant", said(text_of(content)), when, kind)


def _action(
    call_id: object, when: object, tool: object, arguments: object, output: str, *, failed: bool, is_retry: bool = False
) -> list[Turn]:
    """Returns a finished tool call as turns that hold only an action, one for each file."""
    from .actions import kept_of

    given = mapping(arguments)
    paths, command = paths_and_command(given)
    is_skill = "skill" in string(tool).lower()
    if (failed or is_retry) and not (paths or command):  # where a search looked, or the skill's name, may be the cause
        paths = [path for key in (*PATH_KEYS, "dir_path") if (path := string(given.get(key)))][:1]
        if is_skill:
            tool = f"{string(tool)} {string(given.get('skill') or given.get('name'))}".strip()
    (empty,) = turn("assistant", " ", when)
    call = (string(call_id), empty.get("timestamp", ""))  # the same in a fork, an export and an upgraded database
    return [
        {**empty, "content": "", "actions": [{**kept, "id": make_id(*call, path)[2:]}]}
        for path in paths or [""]
        if (
            kept := kept_of(string(tool), path, command, output, failed)
            or (is_skill and is_retry and {"tool": str(tool)})
        )
    ]


def rejected(call_id: object, when: object, tool: object, arguments: object) -> list[Turn]:
    """Returns a call that the person did not allow."""
    return _action(call_id, when, tool, arguments, REJECTED, failed=True)


def as_arguments(given: object) -> object:
    """Returns a call's arguments as an object, also for a patch, which comes as bare text."""
    return {"patchText": given} if isinstance(given, str) and given.lstrip().startswith("*** Begin Patch") else given


def repository_worked_in(transcript: str) -> str:
    """Returns the first repository in which a transcript's calls name a file, for a session with no known folder."""
    from ...project.git import clone_at, folders_from

    with open(transcript, "rb") as file:
        paths = re.findall(rb'"(?:filePath|path)": ?"(/[^"\\\0]+)"', file.read(1 << 20))
    return next((folder for path in paths for folder in folders_from(os.fsdecode(path)) if clone_at(folder)), "")


def paths_and_command(arguments: Record) -> tuple[list[str], str]:
    """Returns the files that a call reads or changes, or its shell command."""
    command = string(arguments.get("command") or arguments.get("patchText"))
    if command.lstrip().startswith("*** Begin Patch"):
        headers = (line.partition(": ") for line in command.split("\n") if line.startswith("*** "))
        return [path.strip() for header, _, path in headers if header.endswith((" File", "Move to"))], ""
    if command or "pattern" in arguments or "query" in arguments:  # a search's path is only where it looks
        return [], command
    return [path for key in PATH_KEYS if key in arguments and (path := string(arguments[key]))][:1], ""


def string(value: object) -> str:
    """Returns a field as text. JSON can spell half a surrogate pair, which nothing downstream could write."""
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode("utf-8", "replace").decode()


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Record]:
    """Returns the objects in a list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def blocks(record: Record, kind: str) -> list[Record]:
    """Returns the blocks of one type in a record's message."""
    return [block for block in listed(mapping(record.get("message")).get("content")) if block.get("type") == kind]


def text_of(content: object) -> str:
    """Returns the prose of a string or a list of blocks, without tool calls, reasoning or what a client added."""
    if not isinstance(content, list):
        return string(content)
    texts = []
    for block in content:
        if not isinstance(block, dict):
            texts.append(string(block))
        elif block.get("type") in PROSE and not (
            block.get("thought") or block.get("synthetic") or block.get("ignored")
        ):
            texts.append(string(block.get("text")))
    return "\n\n".join(filter(None, texts))


def files(folder: str, suffixes: tuple[str, ...], depth: int = 32) -> list[str]:
    """Returns the files with these endings, down to `depth` folders below this one."""
    found = []
    for entry in entries(folder):
        if entry.is_dir(follow_symlinks=False):
            if depth and entry.name not in NOT_SEARCHED:
                found += files(entry.path, suffixes, depth - 1)
        elif entry.name.endswith(suffixes) and os.path.isfile(entry.path):
            found.append(entry.path)
    return found


def entries(folder: str) -> list[os.DirEntry[str]]:
    """Returns what a folder holds, by name. It warns of a folder that is there but cannot be listed."""
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        warn(describe(error))
        return []
