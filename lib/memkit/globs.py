"""Matches paths against a memory's `paths`: files, folders and globs from the project's root."""

import os

MAX_GLOB, MAX_SPELLINGS, MAX_WILDCARDS = 1000, 32, 12  # characters; alternatives; stars in one of those


def spellings(glob: str) -> list[str]:
    """Returns the fnmatch patterns ("spellings") of a glob, since fnmatch has neither braces nor **.

    Brackets are text, as in app/[id]/page.tsx. A glob that no file could match, or that would be slow, has none.
    """
    done: list[str] = []
    if len(glob) > MAX_GLOB or "\0" in glob:
        return done
    if glob.startswith("[[") and glob.endswith("]]"):  # as Obsidian offers to write it
        glob = glob[2:-2].partition("|")[0]
    listed = [each.replace("\\", "/") for each in ([glob] if "{" in glob else glob.split(", "))]
    listed += [each[1:] for each in listed if each.startswith("/")]  # from the project's root, as in .gitignore
    open_ = [os.path.expanduser(each).replace("[", "[[]").removeprefix("./").rstrip("/") for each in listed]
    while open_ and len(done) + len(open_) <= MAX_SPELLINGS:
        glob = open_.pop()
        before, _, rest = glob.partition("{")
        choices, closed, after = rest.partition("}")
        if closed and "," in choices:
            open_ += [before + choice.strip() + after for choice in choices.split(",")]
        elif "**/" in glob:
            open_ += [glob.replace("**/", "", 1), glob.replace("**/", "\0/", 1)]
        elif glob.count("*") <= MAX_WILDCARDS:
            done.append(glob.replace("\0", "**"))
    return done


def fixed_part(glob: str) -> tuple[str, bool]:
    """Returns the folder or file that a spelling starts with, and whether a wildcard follows."""
    start, wildcard, _ = glob.replace("?", "*").replace("[[]", "[").partition("*")
    return start.rpartition("/")[0] if wildcard else start, bool(wildcard)


def matches(spelling: str, path: str) -> bool:
    """Says whether a spelling covers a path or one of its folders. A * crosses folders in *.go, but not in src/*.go."""
    from fnmatch import fnmatchcase

    last = spelling.rpartition("/")[2]
    is_one_level = "/" in spelling and "**" not in spelling and "*" in last and last != "*"
    if is_one_level and spelling.count("/") != path.count("/"):
        return False
    return fnmatchcase(path, spelling) or fnmatchcase(path, spelling + "/*")


def covers(glob: str, path: str) -> bool:
    """Says whether a file, folder or glob covers a path."""
    return any(matches(spelling, path) for spelling in spellings(glob))
