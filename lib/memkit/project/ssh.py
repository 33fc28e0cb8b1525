"""Finds the host that an alias in ~/.ssh/config stands for, without running ssh."""

import os
from collections.abc import Iterator

from ..files import read_or_empty

MAX_DEPTH = 8  # of files that include each other


def host_of(alias: str, config: str) -> str:
    """Returns the first HostName that applies to a lower-case alias, as ssh does, or else the alias."""
    host = next(_host_names(alias, config, os.path.dirname(config), MAX_DEPTH), alias).lower().replace("%h", alias)
    is_number = ":" in host or host.replace(".", "").isdigit()
    # The near end of a tunnel names no server, and a server's name says more than its number does.
    if host in ("localhost", "127.0.0.1", "::1") or (is_number and "." in alias):
        return alias
    return host.removeprefix("altssh.")  # GitLab's and Bitbucket's host for port 443


def _host_names(alias: str, file: str, ssh_folder: str, depth: int) -> Iterator[str]:
    patterns = ["*"]
    for line in read_or_empty(file).split("\n"):
        keyword, *values = line.partition(" #")[0].replace("=", " ", 1).replace('"', "").split() or [""]
        keyword = keyword.lower()
        if keyword == "host":
            patterns = values
        elif keyword == "match":  # other conditions can depend on the network, or run a command
            is_by_host = len(values) == 2 and values[0].lower() in ("host", "originalhost")
            patterns = values[1].split(",") if is_by_host else ["*"] if values == ["all"] else []
        elif keyword == "hostname" and _applies(patterns, alias):
            yield from values[:1]
        elif keyword == "include" and depth and _applies(patterns, alias):
            for path in (os.path.join(ssh_folder, os.path.expanduser(value)) for value in values):
                for included in _files(path):
                    yield from _host_names(alias, included, ssh_folder, depth - 1)


def _applies(patterns: list[str], alias: str) -> bool:
    fitting = [pattern for pattern in patterns if _fits(pattern.lower().removeprefix("!"), alias)]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)


def _fits(pattern: str, alias: str) -> bool:
    if pattern == "*" or {"*", "?"}.isdisjoint(pattern):  # importing fnmatch would slow each recall
        return pattern in ("*", alias)
    from fnmatch import fnmatchcase

    return fnmatchcase(alias, pattern)


def _files(path: str) -> list[str]:
    if {"*", "?"}.isdisjoint(path):
        return [path]
    from glob import glob

    return sorted(glob(path))
