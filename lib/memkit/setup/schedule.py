"""Runs mem maintain every hour, through cron, a systemd user timer or a launchd agent."""

import html
import os
import re
import shlex
import shutil
import sys
from abc import ABC, abstractmethod

from ..clients import CLIENTS, every_client
from ..clients.common.wiring import program, with_this_program
from ..errors import MemkitError
from ..external import process
from ..files import make_private_folder, read_text, remove, write_atomically
from ..memory import shorten
from ..settings import home, xdg
from ..workspace import Workspace

TOOLS = ("bash", "python3", "git", "ssh", "node", "zstd", *CLIENTS)
PLACES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
SECONDS = 30
MAX_CRON_LINE = 990


def command(workspace: Workspace) -> list[str]:
    """mem maintain, with a PATH of the folders in which this shell finds what it and the extractor run."""
    extractor = workspace.settings.get("MEM_EXTRACTOR")
    tools = (*TOOLS, *(extractor[4:].split()[:1] if extractor.startswith("cmd:") else ()))
    found = {os.path.dirname(path) for tool in tools if (path := shutil.which(tool))}
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder) and folder.rstrip("/") in found]
    variables = {"PATH": ":".join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))}
    # A scheduler starts with none of the shell's variables.
    places = [*PLACES, *sorted(name for client in every_client() for name in client.variables)]
    variables.update({name: os.environ[name] for name in places if os.environ.get(name)})
    return [
        "/usr/bin/env",
        *(_checked("=".join(each)) for each in variables.items()),
        _program(),
        "maintain",
        "--quiet",
    ]


def _program() -> str:
    if "=" in program():
        raise MemkitError(f"{program()} cannot be scheduled, since env takes a path with = in it for a variable")
    return _checked(program())


def _checked(word: str) -> str:
    if not word.isprintable() or "\\" in word:
        raise MemkitError(f"{word!r} cannot be scheduled, since it holds a backslash or a control character")
    return word


class Scheduler(ABC):
    """`install`, `uninstall` and `relink` give a line for each change."""

    name = tool = ""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @abstractmethod
    def texts(self) -> dict[str, str]:
        """What is installed, by where it goes."""

    @abstractmethod
    def is_installed(self) -> bool: ...

    @abstractmethod
    def install(self) -> list[str]: ...

    @abstractmethod
    def uninstall(self) -> list[str]: ...

    @abstractmethod
    def relink(self) -> list[str]:
        """Have the installed job run this copy of memkit. Its times and variables stay."""

    def is_available(self) -> bool:
        return bool(shutil.which(self.tool))

    def require(self) -> None:
        if not self.is_available():
            raise MemkitError(f"{self.tool} was not found; install {self.name}, or name another scheduler")

    def call(self, *arguments: str, stdin: str = "") -> str:
        self.require()
        name = " ".join(words := [self.tool, *arguments])
        done = process.run(name, words, SECONDS, stdin=os.fsencode(stdin), variables={"LC_ALL": "C"})
        if done.status:
            raise MemkitError(f"{name} failed: {shorten(done.complaint, 300) or f'status {done.status}'}")
        return os.fsdecode(done.output)

    def succeeds(self, *arguments: str) -> bool:
        try:
            self.call(*arguments)
        except MemkitError:
            return False
        return True


class Cron(Scheduler):
    name, tool = "cron", "crontab"
    MARK = " # memkit"
    ENDING = " maintain --quiet" + MARK

    def texts(self) -> dict[str, str]:
        line = f"17 * * * * {shlex.join(command(self.workspace))}{self.MARK}\n".replace("%", "\\%")
        if len(os.fsencode(line)) > MAX_CRON_LINE:
            raise MemkitError(f"the line is longer than cron's limit of {MAX_CRON_LINE} bytes; name another scheduler")
        return {"crontab": line}

    def _lines(self) -> list[str]:
        """A table that cannot be read is not an empty one, or installing would erase it."""
        try:
            table = self.call("-l")
        except MemkitError as error:
            if "no crontab for" not in str(error) and "No such file" not in str(error):
                raise
            table = ""
        return [line + "\n" for line in table.removesuffix("\n").split("\n")] if table else []

    def _is_ours(self, line: str) -> bool:
        return line.rstrip().endswith(self.ENDING)

    def is_installed(self) -> bool:
        try:
            return any(map(self._is_ours, self._lines()))
        except MemkitError:
            return False

    def _set(self, wanted: list[str], change: str) -> list[str]:
        lines = self._lines()
        if list(filter(self._is_ours, lines)) == wanted:
            return []
        if not self.workspace.dry_run:
            self.call("-", stdin="".join([*(line for line in lines if not self._is_ours(line)), *wanted]))
        return [change]

    def install(self) -> list[str]:
        return self._set(list(self.texts().values()), "add mem maintain to your crontab, to run every hour")

    def uninstall(self) -> list[str]:
        return self._set([], "remove mem maintain from your crontab") if self.is_installed() else []

    def relink(self) -> list[str]:
        _program()
        lines = list(filter(self._is_ours, self._lines()))
        for at, line in enumerate(lines):
            start = line.rstrip().removesuffix(self.ENDING).replace("\\%", "%")
            if (moved := with_this_program(start)) != start:
                lines[at] = moved.replace("%", "\\%") + self.ENDING + "\n"
        return self._set(lines, "point mem maintain in your crontab at this copy")


class Service(Scheduler):
    """A scheduler that is given files of ours, and told to load them."""

    PROGRAM: str  # a pattern for the path of `mem` in the first of them

    @abstractmethod
    def escaped(self, word: str) -> str: ...

    @abstractmethod
    def paths(self) -> list[str]: ...

    @abstractmethod
    def is_loaded(self) -> bool: ...

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def unload(self) -> None: ...

    def is_installed(self) -> bool:
        return any(map(os.path.lexists, self.paths()))

    def install(self) -> list[str]:
        self.require()
        stale = {path: text for path, text in self.texts().items() if read_text(path) != text}
        if not stale and self.is_loaded():
            return []
        if not self.workspace.dry_run:
            for path, text in stale.items():
                write_atomically(path, text.encode(), 0o644)
            self.load()
        return [*(f"write {path}" for path in stale), f"have {self.name} run mem maintain every hour"]

    def uninstall(self) -> list[str]:
        paths = list(filter(os.path.lexists, self.paths()))
        if paths and not self.workspace.dry_run:
            self.unload()
            for path in paths:
                remove(path)
        return [f"remove {path}" for path in paths]

    def relink(self) -> list[str]:
        path = self.paths()[0]
        text = read_text(path)
        moved = re.sub(self.PROGRAM, lambda _: self.escaped(_program()), text)
        if moved == text:
            return []
        if not self.workspace.dry_run:
            write_atomically(path, moved.encode(), 0o644)
            if self.is_loaded():
                self.load()
        return [f"point mem maintain in {path} at this copy"]


class Systemd(Service):
    name, tool = "systemd", "systemctl"
    UNIT = "memkit-maintain"
    PROGRAM = r"""(?<= ")/(?:[^"\\\n]|\\.)*(?=" "maintain")"""

    def escaped(self, word: str) -> str:
        return word.translate(str.maketrans({'"': '\\"', "%": "%%", "$": "$$"}))

    def paths(self) -> list[str]:
        folder = os.path.dirname(xdg("XDG_CONFIG_HOME", ".config")) + "/systemd/user"
        return [f"{folder}/{self.UNIT}.service", f"{folder}/{self.UNIT}.timer"]

    def texts(self) -> dict[str, str]:
        words = " ".join(f'"{self.escaped(word)}"' for word in command(self.workspace))
        service = f"[Unit]\nDescription=memkit upkeep\n\n[Service]\nType=oneshot\nExecStart={words}\n"
        timer = (
            "[Unit]\nDescription=memkit upkeep, every hour\n\n[Timer]\nOnCalendar=hourly\nRandomizedDelaySec=600\n"
            "Persistent=true\n\n[Install]\nWantedBy=timers.target\n"
        )
        return dict(zip(self.paths(), (service, timer)))

    def is_loaded(self) -> bool:
        return self.succeeds("--user", "is-active", self.UNIT + ".timer")

    def load(self) -> None:
        self.call("--user", "daemon-reload")
        self.call("--user", "enable", "--now", self.UNIT + ".timer")

    def unload(self) -> None:
        self.succeeds("--user", "disable", "--now", self.UNIT + ".timer")


class Launchd(Service):
    name, tool = "launchd", "launchctl"
    LABEL = "memkit.maintain"
    FETCHES = "MaterializeDatalessFiles"  # without it, a note that iCloud has evicted cannot be read
    PROGRAM = r"(?<=<string>)[^<]*(?=</string>\s*<string>maintain<)"

    def escaped(self, word: str) -> str:
        return html.escape(word, quote=False)

    def paths(self) -> list[str]:
        return [f"{home()}/Library/LaunchAgents/{self.LABEL}.plist"]

    def texts(self) -> dict[str, str]:
        import plistlib

        agent = {
            "Label": self.LABEL,
            "ProgramArguments": command(self.workspace),
            "StartCalendarInterval": {"Minute": 17},  # unlike an interval, it catches up after sleep
            self.FETCHES: True,
            "StandardErrorPath": self.workspace.state.maintain_log.path,
        }
        return {self.paths()[0]: plistlib.dumps(agent).decode()}

    def is_loaded(self) -> bool:
        return self.succeeds("print", f"gui/{os.getuid()}/{self.LABEL}")

    def load(self) -> None:
        make_private_folder(self.workspace.state.folder)
        self.unload()
        self.call("bootstrap", f"gui/{os.getuid()}", self.paths()[0])

    def unload(self) -> None:
        self.succeeds("bootout", f"gui/{os.getuid()}/{self.LABEL}")


def schedulers(workspace: Workspace) -> list[Scheduler]:
    """In this system's order of preference."""
    cron, systemd, launchd = Cron(workspace), Systemd(workspace), Launchd(workspace)
    return [launchd, cron, systemd] if sys.platform == "darwin" else [cron, systemd, launchd]


def usual(choices: list[Scheduler]) -> Scheduler:
    """The one in use, or else the first that is there."""
    return min(choices, key=lambda each: (not each.is_installed(), not each.is_available()))
