"""Writes the filter with which lib/filter.sh rules out a session's silent tool calls before Python starts.

It holds a piece of each trigger that a call must show in order to fire it, and counts only while it is newer than every
file that could bring another trigger. Its lines are the session's folder, MEM_VAULT, those files, a pattern of the
tools that always need Python, the names, the errors, the characters that each of those two lacks, and its own version.
"""

import os
import re
import sys
from contextlib import suppress
from select import select

from ..files import make_private_folder, read_or_empty
from ..index.triggers import ANY_FAILURE, COMMAND, ERROR, MENTION
from ..memory import SHARED
from ..project import git_folder
from ..settings import home
from ..state.folder import MachineState
from ..state.turns import CHANGING
from ..vault.repeats import Repeats
from .occasion import Occasion

NOT_ASCII = bytes(range(128, 256))
NOT_IN_NAMES, NOT_IN_ERRORS = b" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~" + NOT_ASCII, b" \"'`\\" + NOT_ASCII
LENGTHS = 30  # as in filter.sh
CLOCK_TICK = 0.02  # seconds by which a file's time may lag
MOST_FOR_BASH, ERROR_END = 40, 12  # errors, past which grep is quicker; and the characters of each that it then gets
COMMON = {*ANY_FAILURE, "src", "lib", "app", "cmd", "docs", "internal", "packages", "git", "npm", "cd"}


def _name(kind: int, trigger: str, around: set[str]) -> str:
    """Returns one or two adjacent words that a call must hold to fire a trigger, or "" if there are none.

    It prefers uncommon words, then a part with no wildcard, then a later part: "explain.go" for cmd/app/explain.go.
    It never takes a word next to a wildcard, nor the words `around` the session, which a relative path leaves out.
    """
    if kind == MENTION and re.fullmatch(r"\.[A-Za-z0-9]+", trigger):
        return trigger.lower()  # with its dot, or a text about ".py files" would let every such file through
    choices = []
    for depth, part in enumerate(trigger.lower().split(None if kind == COMMAND else "/")):
        pieces = [part] if kind == COMMAND else re.split(r"\w*[*?]\w*", part)
        runs = (re.findall("[a-z0-9]+", piece) for piece in pieces)
        for pair in (run[at : at + 2] for run in runs for at in range(max(len(run) - 1, 1))):
            if pair and (kind == COMMAND or not around.issuperset(pair)):
                letters = sum(len(word) for word in pair if word not in COMMON)
                choices.append((letters > 1, len(pieces) == 1, depth, letters, ".".join(pair)))
    return max(choices)[-1] if choices else ""


def _by_length(names: set[str]) -> str:
    """Lists the names in groups by the length of their last word, so that bash searches only one group for a word."""
    groups: list[list[str]] = [[] for _ in range(LENGTHS)]
    for name in names:
        groups[len(name.rpartition(".")[2]) % LENGTHS].append(name)
    return "|".join(f" {' '.join(group)} " for group in groups)


def _error(trigger: str) -> str:
    """Returns an error as the filter sees output. It stops at a backslash, which could be read as an escape."""
    return re.sub(r"[^!-~]", "", trigger.partition("\\")[0])


def _watched(occasion: Occasion) -> list[str]:
    """Returns the files and folders that change when a memory is stored, pulled in or indexed, or the project does."""
    workspace, state = occasion.workspace, occasion.workspace.state
    root = workspace.checkout or workspace.projects.here
    paths = [workspace.settings.path, state.changes.path, state.times_off.path, state.waiting_links.named().path]
    git = (git_folder(root) or (root + "/.git",))[-1]
    paths += [workspace.vault.absolute(workspace.vault.top), f"{root}/{SHARED}", git + "/config"]
    for store in workspace.stores:
        paths += [store.index.path, *map(store.vault.absolute, store.index.folders())]
    return paths


def _can_filter(occasion: Occasion, name: str) -> bool:
    """Says whether the triggers alone decide what this session's calls bring, and bash can find its filter."""
    workspace, session = occasion.workspace, occasion.session
    is_plain = 0 < len(name) < 200 and name.isascii() and name.translate(dict.fromkeys(b"-_.")).isalnum()
    is_unsettled = workspace.index.outage or workspace.index.in_memory or (session.prompted and not session.primed)
    is_in_several = (session.above and workspace.checkout) or set(session.repositories) - {workspace.checkout}
    is_behind = workspace.shared and workspace.shared.index.is_behind
    return is_plain and not (is_unsettled or is_in_several or is_behind or workspace.dry_run) and _is_stdin_closed()


def write_filter(occasion: Occasion, *, may_remind: bool) -> None:
    """Writes the filter, or renews it if it would be the same, as of the time at which the event came."""
    workspace, session, event = occasion.workspace, occasion.session, occasion.event
    if not _can_filter(occasion, name := ".".join(filter(None, (session.id, event.named_agent)))):
        return
    repeats = Repeats(workspace.vault.root)
    tools = "|".join(CHANGING) if may_remind and any(map(repeats.times_ignored, repeats.paths)) else ""
    revisions = [store.index.revision() for store in workspace.stores]
    loaded = session.exclusions.get("loaded_ids", []) if session.exclusions.get("revisions") == revisions else []
    # The calls of a sub-agent that the payload does not name go through its parent's filter.
    seen = session.seen + loaded if occasion.client.names_subagents else []
    head = [event.field("cwd"), os.environ.get("MEM_VAULT", ""), "\t".join(_watched(occasion)), tools]
    version = ascii((head, revisions, len(seen), workspace.project().scope))
    path = MachineState().filters.named(f"{occasion.hook_name}/{name}").path
    with suppress(OSError):
        if not read_or_empty(path, -1).endswith(version):
            names, errors = _pieces(occasion, seen)
            if "" in names or "" in errors or (errors and not occasion.client.sends_errors) or "\n" in "".join(head):
                head = [""] * len(head)  # no session has that folder
            if len(errors) > MOST_FOR_BASH:
                _save(path + ".errors", "".join({error[-ERROR_END:] + "\n" for error in errors}).encode())
            listed = _by_length(names) if names or session.above else ""
            lines = [*head, listed, "*" if len(errors) > MOST_FOR_BASH else " ".join(errors)]
            _save(path, b"\n".join([*map(os.fsencode, lines), NOT_IN_NAMES, NOT_IN_ERRORS, version.encode()]))
        os.utime(path, (event.time - CLOCK_TICK, event.time - CLOCK_TICK))


def _pieces(occasion: Occasion, seen: list[str]) -> tuple[set[str], set[str]]:
    """Returns the names and the errors of the triggers in scope, less those of the memories that the agent has."""
    workspace = occasion.workspace
    around = set(re.findall("[a-z0-9]+", f"{occasion.event.field('cwd')} {workspace.projects.here} {home()}".lower()))
    scope = workspace.project().scope
    found = [each for store in workspace.stores for each in store.index.triggers_except(scope, seen)]
    names = {_name(kind, trigger, around) for kind, trigger in found if kind != ERROR}
    return names, {_error(trigger) for kind, trigger in found if kind == ERROR}


def _save(path: str, data: bytes) -> None:
    """Replaces a file by one that is too old to count yet. Hooks run side by side, so each has its own temporary."""
    make_private_folder(os.path.dirname(path))
    with open(temporary := f"{path}.{os.getpid()}", "wb") as file:
        file.write(data)
    os.utime(temporary, (0, 0))
    os.replace(temporary, path)


def _is_stdin_closed() -> bool:
    """Says whether the client has closed stdin, since the filter would otherwise wait for that."""
    return bool(select([sys.stdin], [], [], 0)[0]) and not os.read(sys.stdin.fileno(), 100).strip()
