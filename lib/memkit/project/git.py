"""Finds the repository around a folder from git's own files, because starting git costs more than a recall."""

from __future__ import annotations

import os
from functools import cache

from ..files import read_or_empty
from ..memory import today
from ..settings import home


def normalise(name: str) -> str:
    """Returns an origin as host/path, without credentials. Any other name stays as it is, except that global is ""."""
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


def canonical(name: str) -> str:
    """Returns one name for the several addresses that Azure DevOps and Bitbucket Server give a repository.

    It is not part of `normalise`, because a note's content key and tombstone depend on the note's own spelling.
    """
    if not ("azure.com/" in name or "visualstudio.com/" in name or "/scm/" in name):
        return name
    host, *path = name.split("/")
    if host == "dev.azure.com" or host.endswith(".visualstudio.com"):
        if len(path) == 4 and path[0] == "v3":
            return "dev.azure.com/{}/{}/_git/{}".format(*path[1:])
        if host != "dev.azure.com":
            path = [host.partition(".")[0], *(path[1:] if path[0] == "defaultcollection" else path)]
        if len(path) in (3, 4) and path[-2] == "_git":  # a repository with its project's name may leave that out
            return f"dev.azure.com/{path[0]}/{path[1] if len(path) == 4 else path[2]}/_git/{path[-1]}"
    elif "." in host and "gitlab" not in host and path[:-2] in (["scm"], ["bitbucket", "scm"], ["stash", "scm"]):
        return "/".join([host, *path[-2:]])  # on GitLab, scm is a group like any other
    return name


def without_alias(address: str) -> str:
    """Returns an SSH address with its alias from ~/.ssh/config replaced by the host. Any other text is unchanged."""
    scheme, has_scheme, rest = address.partition("://")
    login = rest.partition("/")[0] if has_scheme else scheme.partition(":")[0]
    is_ssh = "ssh" in scheme.lower() if has_scheme else ":" in scheme and "/" not in login
    if not (is_ssh and os.path.isfile(config := home() + "/.ssh/config")):
        return address
    from .ssh import host_of

    alias = login.rpartition("@")[2].partition(":")[0].lower()
    host, path = host_of(alias, config), (rest if has_scheme else scheme)[len(login) + 1 :]
    return address if host == alias else f"ssh://{host}/{path}"


def as_text(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")


@cache
def real_home() -> str:
    return os.path.realpath(home())


def folders_from(folder: str) -> list[str]:
    """Returns a folder and those above it, as far as they can be a project, which HOME and / cannot."""
    folders, ends = [], ("", "/", real_home())
    while folder not in ends:
        folders.append(folder)
        folder = folder.rpartition("/")[0]
    return folders


def _git_at(folder: str) -> tuple[str, str] | None:
    """Returns the root and the git folder of the repository whose work tree has its top at this folder, or None."""
    git = folder + "/.git"
    if not os.access(git, os.F_OK):
        return None
    if os.path.isfile(git):
        git = _own_git_folder(folder)
        if common := read_or_empty(git + "/commondir").strip():
            git = os.path.realpath(os.path.join(git, common))
            folder = git.removesuffix("/.git")
    return (folder, git) if os.path.exists(git + "/HEAD") else None


def git_folder(folder: str) -> tuple[str, str] | None:
    """Returns the root and the git folder of the repository around a folder, or of a worktree's main repository."""
    return next(filter(None, map(_git_at, folders_from(folder))), None)


def is_under_git(folder: str) -> bool:
    """Says whether any repository may track a folder, even one that is no project, such as the dotfiles at HOME."""
    return bool(_git_at(folder)) or ("/" in folder and is_under_git(folder.rpartition("/")[0]))


def checkout_root(folder: str) -> str:
    """Returns the top of the work tree around a folder, or the folder itself."""
    return next((top for top in folders_from(folder) if os.access(top + "/.git", os.F_OK)), folder)


def _own_git_folder(root: str) -> str:
    git = root + "/.git"
    return os.path.join(root, read_or_empty(git).removeprefix("gitdir:").strip()) if os.path.isfile(git) else git


def branch_at(folder: str) -> str:
    """Returns the branch that is checked out there, or ""."""
    root = checkout_root(folder)
    head = read_or_empty(_own_git_folder(root) + "/HEAD") if folders_from(root) else ""
    return head.strip().partition("ref: refs/heads/")[2].removesuffix(".invalid")  # a reftable's says so


def checkout_version(root: str) -> str:
    """Returns a text that changes with each commit, pull, switch of branch and day, or "" before the first commit."""
    git = _own_git_folder(root)
    logs = filter(os.path.exists, (git + "/logs/HEAD", git + "/reftable/tables.list"))
    return "".join(f"{os.stat(log).st_mtime_ns} {today()}" for log in logs)


def _values(config: str, key: str) -> dict[str, str]:
    """Returns a key's first value in each section of a file in git's format."""
    values: dict[str, str] = {}
    section = ""
    for line in read_or_empty(config).split("\n"):
        name, _, value = line.strip().partition("=")
        if name.startswith("["):
            section = name[1:].partition("]")[0].lower()
        elif name.rstrip().lower() == key:
            values.setdefault(section, value.strip().strip('"'))
    return values


def _address_of(root: str, address: str, hops: int = 3) -> str:
    """Returns a remote's address, or its real path. A clone of a local clone has the origin of that one."""
    address = address.removeprefix("file://")
    if ":" in address.partition("/")[0]:
        return address if "://" in address or "@" in address else "git@" + address
    source = os.path.realpath(os.path.join(root, address)).removesuffix("/.git")
    origin = _values(source + "/.git/config", "url").get('remote "origin"') if hops else None
    return _address_of(source, origin, hops - 1) if origin else source


def _name_of(address: str) -> str:
    return as_text(address if address.startswith("/") else canonical(normalise(address)))


class Clone:
    """Describes a repository on this machine, with all its worktrees.

    `alias` is the origin's name with its SSH alias unresolved, or "" if it uses none.
    `fingerprint` tells it from a later repository at the same path, which may reuse the inode.
    """

    def __init__(self, root: str, git: str) -> None:
        self.root, self._git = as_text(root), git
        remotes = _values(git + "/config", "url")
        origin, upstream = (
            _address_of(root, address) if (address := remotes.get(f'remote "{remote}"')) else ""
            for remote in ("origin", "upstream")
        )
        self.origin, self.upstream = _name_of(without_alias(origin)), _name_of(without_alias(upstream))
        self.alias = _name_of(origin) if _name_of(origin) != self.origin else ""
        description = git + "/description"
        made = os.stat(description).st_mtime_ns if os.path.exists(description) else 0
        self.fingerprint = f"{os.stat(git).st_ino}-{made}"

    def was_cloned(self) -> bool:
        """Says whether git clone made it, rather than git init."""
        return "\tclone: " in read_or_empty(self._git + "/logs/HEAD").partition("\n")[0]


def clone_at(top: str) -> Clone | None:
    """Returns the repository whose work tree has its top at this folder, or None."""
    found = _git_at(top)
    return Clone(*found) if found else None


def is_submodule(top: str, outer: str) -> bool:
    """Says whether a repository is a submodule of another, and does not merely lie in its work tree."""
    return top.removeprefix(outer + "/") in _values(outer + "/.gitmodules", "path").values()
