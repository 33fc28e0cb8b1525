"""Which project a folder belongs to, read from git's own files because starting git costs more than a recall."""

from __future__ import annotations

import os

from .errors import MemkitError
from .files import make_private_folder, read_text
from .settings import state_home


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
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(1 << 20)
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
        return [line.split("\t", 1) for line in read_text(state_home() + "/projects").split("\n") if "\t" in line]
    except (OSError, MemkitError):
        return []


def _record(fingerprint: str, name: str) -> None:
    try:
        make_private_folder(state_home())
        with open(state_home() + "/projects", "a", encoding="utf-8") as file:
            file.write(f"{fingerprint}\t{name}\n")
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


def of_folder(folder: str, *, record: bool = True) -> Project:
    """The repository around a folder, or else the folder itself."""
    folder = os.path.realpath(folder)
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


def named(name: str, *, record: bool = True) -> Project:
    """A project as the user names it: an origin, a folder's path, or any label."""
    folder = os.path.expanduser(name)
    if name.startswith(("/", ".", "~")) and os.path.isdir(folder):
        return of_folder(folder, record=record)
    name = normalise(_text(name))
    return Project(name, *_earlier_names(_sightings(), name))
