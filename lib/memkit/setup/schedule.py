"""Runs mem maintain every hour, through cron, a systemd user timer or a launchd agent."""

from __future__ import annotations

import html
import os
import plistlib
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
XDG_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
SECONDS = 30
MAX_CRON_LINE = 990
Texts = dict[str, str]  # a job's texts, by where each one goes


def command(workspace: Workspace) -> list[str]:
    """Returns mem maintain with the variables that it needs, since a scheduler has none of the shell's."""
    extractor = workspace.settings.get("MEM_EXTRACTOR")
    tools = (*TOOLS, *(extractor[4:].split()[:1] if extractor.startswith("cmd:") else ()))
    found = {os.path.dirname(path) for tool in tools if (path := shutil.which(tool))}
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder) and folder.rstrip("/") in found]
    places = [*XDG_VARIABLES, *sorted(name for client in every_client() for name in client.variables)]
    variables = ["PATH=" + ":".join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))]
    variables += [f"{name}={os.environ[name]}" for name in dict.fromkeys(places) if os.environ.get(name)]
    return ["/usr/bin/env", *map(_checked, variables), _program(), "maintain", "--quiet"]


def _program() -> str:
    if "=" in program():
        raise MemkitError(f"{program()} cannot be scheduled, since env takes a path with = in it for a variable")
    return _checked(program())


def _checked(word: str) -> str:
    if not word.isprintable() or "\\" in word:
        raise MemkitError(f"{word!r} cannot be scheduled, since it holds a backslash or a control character")
    return word


class Scheduler(ABC):
    """Installs, removes and relinks the job. Each of those returns the lines that report its change."""

    name = tool = ""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @abstractmethod
    def texts(self) -> Texts:
        """Returns the job as it would be installed from this shell."""

    @abstractmethod
    def installed(self) -> Texts:
        """Returns the job as it is installed, or nothing."""

    @abstractmethod
    def relinked(self, text: str) -> str:
        """Returns an installed text with the path of this copy of memkit. Its times and variables stay."""

    @abstractmethod
    def save(self, texts: Texts, *, start: bool) -> None:
        """Replaces the installed job. With no texts, it stops and removes it."""

    def is_running(self) -> bool:
        return True

    def install(self) -> list[str]:
        if not shutil.which(self.tool):
            raise MemkitError(f"{self.tool} was not found; install {self.name}, or name another scheduler")
        if (texts := self.texts()) == self.installed() and self.is_running():
            return []
        return self._change(texts, f"have {self.name} run mem maintain every hour, from {', '.join(texts)}", start=True)

    def uninstall(self) -> list[str]:
        old = self.installed()
        return self._change({}, f"remove mem maintain from {', '.join(old)}", start=False) if old else []

    def relink(self) -> list[str]:
        old = self.installed()
        if (new := {place: self.relinked(text) for place, text in old.items()}) == old:
            return []
        return self._change(new, f"point mem maintain in {', '.join(new)} at this copy", start=self.is_running())

    def _change(self, texts: Texts, report: str, *, start: bool) -> list[str]:
        if not self.workspace.dry_run:
            self.save(texts, start=start)
        return [report]

    def call(self, *arguments: str, stdin: str = "") -> str:
        name = " ".join(words := [self.tool, *arguments])
        done = process.run(name, words, SECONDS, stdin=os.fsencode(stdin), variables={"LC_ALL": "C"})
        if done.status:
            raise MemkitError(f"{name} failed: {shorten(done.complaint, 300) or f'status {done.status}'}")
        return os.fsdecode(done.output)

    def attempt(self, *arguments: str) -> str | None:
        """Returns what the tool printed, or None if it failed or is missing."""
        try:
            return self.call(*arguments)
        except (MemkitError, OSError):
            return None


class Cron(Scheduler):
    name, tool = "cron", "crontab"
    OUR_LINE = re.compile(r"^(.*)( maintain --quiet # memkit)[ \t\r]*$\n?", re.MULTILINE)

    def texts(self) -> Texts:
        line = f"17 * * * * {shlex.join(command(self.workspace))} # memkit\n".replace("%", "\\%")
        if len(os.fsencode(line)) > MAX_CRON_LINE:
            raise MemkitError(f"the line is longer than cron's limit of {MAX_CRON_LINE} bytes; name another scheduler")
        return {"crontab": line}

    def installed(self) -> Texts:
        ours = "".join(line[0] for line in self.OUR_LINE.finditer(self.attempt("-l") or ""))
        return {"crontab": ours} if ours else {}

    def relinked(self, text: str) -> str:
        def moved(line: re.Match[str]) -> str:
            return with_this_program(line[1].replace("\\%", "%")).replace("%", "\\%") + line[2] + "\n"

        _program()  # which refuses a path that cannot be scheduled
        return self.OUR_LINE.sub(moved, text)

    def save(self, texts: Texts, *, start: bool) -> None:
        try:
            others = self.OUR_LINE.sub("", self.call("-l"))
        except MemkitError as error:  # a table that cannot be read is not an empty one, or this would erase it
            if "no crontab for" not in str(error) and "No such file" not in str(error):
                raise
            others = ""
        self.call("-", stdin=(others and others.removesuffix("\n") + "\n") + texts.get("crontab", ""))


class Service(Scheduler):
    """Keeps the job in files of ours, which the scheduler is told to load."""

    paths: tuple[str, ...]

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    def installed(self) -> Texts:
        return {path: read_text(path) for path in self.paths if os.path.lexists(path)}

    def save(self, texts: Texts, *, start: bool) -> None:
        if not texts:
            self.stop()
            for path in self.paths:
                remove(path)
        for path, text in texts.items():
            if read_text(path) != text:
                write_atomically(path, text.encode(), 0o644)
        if start:
            self.start()


class Systemd(Service):
    name, tool = "systemd", "systemctl"
    TIMER = "memkit-maintain.timer"
    ESCAPES = str.maketrans({'"': '\\"', "%": "%%", "$": "$$"})
    folder = os.path.dirname(xdg("XDG_CONFIG_HOME", ".config")) + "/systemd/user"
    paths = (f"{folder}/memkit-maintain.service", f"{folder}/{TIMER}")

    def texts(self) -> Texts:
        words = " ".join(f'"{word.translate(self.ESCAPES)}"' for word in command(self.workspace))
        service = f"[Unit]\nDescription=memkit upkeep\n\n[Service]\nType=oneshot\nExecStart={words}\n"
        timer = (
            "[Unit]\nDescription=memkit upkeep, every hour\n\n[Timer]\nOnCalendar=hourly\nRandomizedDelaySec=600\n"
            "Persistent=true\n\n[Install]\nWantedBy=timers.target\n"
        )
        return dict(zip(self.paths, (service, timer)))

    def relinked(self, text: str) -> str:
        old = r'(?<= ")/(?:[^"\\\n]|\\.)*(?=" "maintain")'
        return re.sub(old, lambda _: _program().translate(self.ESCAPES), text)

    def is_running(self) -> bool:
        return self.attempt("--user", "is-active", self.TIMER) is not None

    def start(self) -> None:
        self.call("--user", "daemon-reload")
        self.call("--user", "enable", "--now", self.TIMER)

    def stop(self) -> None:
        self.attempt("--user", "disable", "--now", self.TIMER)


class Launchd(Service):
    name, tool = "launchd", "launchctl"
    LABEL, DOMAIN = "memkit.maintain", f"gui/{os.getuid()}"
    paths = (f"{home()}/Library/LaunchAgents/{LABEL}.plist",)

    def texts(self) -> Texts:
        agent = {
            "Label": self.LABEL,
            "ProgramArguments": command(self.workspace),
            "StartCalendarInterval": {"Minute": 17},  # unlike an interval, it catches up after sleep
            "MaterializeDatalessFiles": True,  # without it, a note that iCloud has evicted cannot be read
            "StandardErrorPath": self.workspace.state.maintain_log.path,
        }
        return {self.paths[0]: plistlib.dumps(agent).decode()}

    def relinked(self, text: str) -> str:
        old = r"(?<=<string>)[^<]*(?=</string>\s*<string>maintain<)"
        return re.sub(old, lambda _: html.escape(_program(), quote=False), text)

    def is_running(self) -> bool:
        return self.attempt("print", f"{self.DOMAIN}/{self.LABEL}") is not None

    def start(self) -> None:
        make_private_folder(self.workspace.state.folder)
        self.stop()
        self.call("bootstrap", self.DOMAIN, self.paths[0])

    def stop(self) -> None:
        self.attempt("bootout", f"{self.DOMAIN}/{self.LABEL}")


def schedulers(workspace: Workspace) -> list[Scheduler]:
    """Returns every scheduler, in this system's order of preference."""
    cron, systemd, launchd = Cron(workspace), Systemd(workspace), Launchd(workspace)
    return [launchd, cron, systemd] if sys.platform == "darwin" else [cron, systemd, launchd]
