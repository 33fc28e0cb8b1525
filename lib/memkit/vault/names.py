"""Masks a secret in the name of a note or its folder, so that it cannot spread.

A masked name holds a short hash of the real one, by which the file is found again.
"""

import os

from ..memory import FOLDERS, make_id
from .layout import ID_PART, ROOT, slug

MASK, HASH = "REDACTED-", 6  # without brackets, which would break a wikilink


def masked(path: str) -> str:
    """Returns a path with its secrets masked. One that is already masked comes back as it is."""
    return "/".join(map(_masked_name, path.split("/")))


def _is_ours(name: str) -> bool:
    """Says whether memkit made a name. Such a name has no secret, though its dashes could pass for a token's."""
    title, _, part = name.removesuffix(".md").rpartition("-")
    return len(part) == ID_PART and not part.strip("0123456789abcdef") and name.endswith(".md") and title == slug(title)


def _masked_name(name: str) -> str:
    if name == ROOT or name in FOLDERS.values() or _is_ours(name):
        return name
    from ..secrets import REDACTED, redact

    stem = name[:-3] if name[-3:].lower() == ".md" else name
    first, *rest = stem.split(MASK)
    plain = REDACTED.join([first, *(part[HASH:] for part in rest)])
    if (clean := redact(plain)) == plain:
        return name
    return clean.replace(REDACTED, MASK + make_id("name", name)[-HASH:]) + name[len(stem) :]


def unmasked(root: str, path: str) -> str:
    """Returns the real path on disk. A name stays masked if no file matches it."""
    if MASK not in path:
        return path
    found: list[str] = []
    for name in path.split("/"):
        try:
            names = os.listdir("/".join([root, *found])) if MASK in name else []
        except OSError:
            names = []
        start = name.partition(MASK)[0].partition("[")[0]
        found.append(next((real for real in names if real.startswith(start) and _masked_name(real) == name), name))
    return "/".join(found)
