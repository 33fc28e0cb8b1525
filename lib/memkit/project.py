"""Which project a folder belongs to, read from git's own files because starting git costs more than a recall."""

from __future__ import annotations

import os

from .errors import MemkitError, UsageError, warn
from .memory import today
from .state.folder import MachineState


class Project:
    """`name` goes into new notes. `names` holds it and the names that the project had before."""

    def __init__(self, name: str, *earlier: str, is_repository: bool = False) -> None:
        self.name = name
        self.names = tuple(dict.fromkeys((name, *earlier)))
        self.is_repository = is_repository


def normalise(name: str) -> str:
    """An origin in any of git's spellings as host/path, without credentials. Other names stay, but for global."""
    name = name.strip().removeprefix("file://")
    if name.lower() == "global":
        return ""
    scheme, has_scheme, rest = name.partition("://")
    if has_scheme:
        host, _, path = rest.rpartition("@")[2].partition("/")
        host = host.rpartition(":")[0] if host.rpartition(":")[2].isdigit() else host
    elif name.startswith(("/", ".", "~")) or " " in name:
        return name.rstrip("/") or name
    else:
        host, separator, path = scheme.partition(":" if ":" in scheme.partition("/")[0] else "/")
        if not separator or not ("." in host or "@" in host):
            return name
        host = host.rpartition("@")[2]
    host = host.lower().removeprefix("www.").removeprefix("ssh.")
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(1 << 20).removeprefix("\ufeff")
    except OSError:
        return ""


def git_folder(folder: str) -> tuple[str, str] | None:
    """The root and the git folder of the repository around a folder. Worktrees give their main repository's."""
    while True:
        git = os.path.join(folder, ".git")
        if os.path.isfile(git):
            git = os.path.join(folder, _read(git).removeprefix("gitdir:").strip())
            if common := _read(git + "/commondir").strip():
                git = os.path.realpath(os.path.join(git, common))
                return git.removesuffix("/.git"), git
        if os.path.exists(git + "/HEAD"):
            return folder, git
        if folder == "/":
            return None
        folder = os.path.dirname(folder)


def checkout_root(folder: str) -> str:
    """The top of the work tree around a folder, or the folder itself."""
    top = folder
    while not os.path.exists(top + "/.git"):
        if top == (top := os.path.dirname(top)):
            return folder
    return top


def _own_git_folder(root: str) -> str:
    git = root + "/.git"
    return os.path.join(root, _read(git).removeprefix("gitdir:").strip()) if os.path.isfile(git) else git


def branch_at(folder: str) -> str:
    """The branch that is checked out there, or ""."""
    head = _read(_own_git_folder(checkout_root(folder)) + "/HEAD")
    return head.strip().partition("ref: refs/heads/")[2].removesuffix(".invalid")  # a reftable's says so


def checkout_stamp(root: str) -> str:
    """Changes with each commit, pull or switch of branch there, and each day. It is "" before the first commit."""
    git = _own_git_folder(root)
    logs = filter(os.path.exists, (git + "/logs/HEAD", git + "/reftable/tables.list"))
    return "".join(f"{os.stat(log).st_mtime_ns} {today()}" for log in logs)


def _origin(git: str) -> str:
    in_origin = False
    for line in _read(git + "/config").split("\n"):
        line = line.strip()
        if line.startswith("["):
            in_origin = line.lower().startswith('[remote "origin"]')
        elif in_origin and line.partition("=")[0].strip().lower() == "url":
            return line.partition("=")[2].strip().strip('"')
    return ""


def _repository_name(root: str, git: str, hops: int = 3) -> str:
    origin = _origin(git).removeprefix("file://")
    if not origin:
        return root
    if ":" in origin.partition("/")[0]:
        return normalise(origin if "://" in origin or "@" in origin else "git@" + origin)
    source = os.path.realpath(os.path.join(root, origin)).removesuffix("/.git")
    return _repository_name(source, source + "/.git", hops - 1) if hops else source  # a clone of a local clone


def _fingerprint(git: str) -> str:
    """Tells one repository from the next that is made in its place, which may reuse the inode."""
    description = git + "/description"
    return f"{os.stat(git).st_ino}-{os.stat(description).st_mtime_ns if os.path.exists(description) else 0}"


def _sightings() -> list[list[str]]:
    """A log of each name that we saw each repository under, by its fingerprint."""
    try:
        return [line.split("\t", 1) for line in MachineState().projects.lines() if "\t" in line]
    except (OSError, MemkitError):
        return []


def _record(fingerprint: str, name: str) -> None:
    try:
        MachineState().projects.append(f"{fingerprint}\t{name}\n")
    except OSError:
        return  # a sandbox; the next command outside it records the name


def _earlier_names(sightings: list[list[str]], name: str) -> list[str]:
    """The names that any repository had before it first had this one, and so on backwards."""
    names, renamed = {name: None}, set()
    for which, seen in reversed(sightings):
        if seen in names or which in renamed:
            renamed.add(which)
            names[seen] = None
    return list(names)


def _of_folder(folder: str, *, record: bool) -> Project:
    """The repository around a folder, or else the folder itself."""
    found = git_folder(folder)
    if not found:
        return Project(_text(folder))
    root, git = found
    name = _text(_repository_name(root, git))
    fingerprint, sightings = _fingerprint(git), _sightings()
    own = [seen for which, seen in sightings if which == fingerprint]
    if record and name not in own and name.isprintable():
        _record(fingerprint, name)
    earlier = [each for seen in (name, *own) for each in _earlier_names(sightings, seen)]
    # Memories from before it had an origin carry its path, unless another repository stood there then.
    place = [] if any(seen == _text(root) for _, seen in sightings) else [_text(root)]
    return Project(name, *earlier, *place, is_repository=True)


def _text(path: str) -> str:
    return os.fsencode(path).decode("utf-8", "backslashreplace")


class Projects:
    """Resolves every name of a project, as seen from one working folder ("" for the process's own)."""

    def __init__(self, folder: str, *, record: bool) -> None:
        self.folder, self.record = folder, record
        self._known: dict[str, Project] = {}

    def current(self) -> Project:
        try:
            return self.at(self.folder or os.getcwd())
        except FileNotFoundError:  # the working folder was removed
            return Project("")

    def at(self, folder: str) -> Project:
        folder = os.path.realpath(folder)
        if folder not in self._known:
            self._known[folder] = _of_folder(folder, record=self.record)
        return self._known[folder]

    def named(self, name: str) -> Project:
        """By an origin, a folder's path or any label, as a note or a record holds it."""
        if not name.strip():
            raise UsageError("the project's name is empty; leave it out for the current project")
        if (key := "\0" + name) not in self._known:
            if name.startswith(("/", ".", "~")) and os.path.isdir(folder := os.path.expanduser(name)):
                self._known[key] = self.at(folder)
            else:
                name = normalise(_text(name))
                self._known[key] = Project(name, *_earlier_names(_sightings(), name))
        return self._known[key]

    def in_full(self, typed: str) -> str:
        """A name that a person or an agent gave. In github.com/acme/billing, billing means this repository."""
        if typed.startswith(("./", "../", "~/")) and not os.path.isdir(os.path.expanduser(typed)):
            warn(f"{typed} is not a folder, so it is taken as a project's name")
        here = self.current()
        return "." if here.is_repository and here.name.lower().endswith("/" + typed.lower()) else typed

    def from_root(self, paths: tuple[str, ...]) -> tuple[str, ...]:
        """Paths as a memory holds them. One that is absolute, or exists only from the working folder, is rewritten."""
        here = os.path.realpath(self.folder or ".")
        root = checkout_root(here)

        def rewritten(path: str) -> str:
            local = os.path.normpath(os.path.join(here, path))
            is_local = path.startswith(("/", "./", "../")) or (
                os.path.exists(local) and not os.path.exists(f"{root}/{path}")
            )
            real = os.path.join(os.path.realpath(os.path.dirname(local)), os.path.basename(local))
            return real.removeprefix(root + "/") if is_local and real.startswith(root + "/") else path

        return tuple(dict.fromkeys(map(rewritten, paths)))

    def scope(self, typed: str | None = None) -> tuple[str, ...]:
        """The names whose memories are seen, besides the global ones: the current project's, or the given one's."""
        if typed is None:
            return self.current().names
        return tuple(dict.fromkeys(self.named(typed).names + self.named(self.in_full(typed)).names))

    def upkeep_scope(self, typed: str | None = None) -> tuple[str, ...] | None:
        """Like scope, but outside a repository upkeep covers the whole vault, which is None."""
        return self.scope(typed) if typed is not None or self.current().is_repository else None

    def are_one(self, one: str, other: str) -> bool:
        """A repository that changed its origin has memories under both names."""
        return one == other or (
            bool(one and other) and (one in self.named(other).names or other in self.named(one).names)
        )
