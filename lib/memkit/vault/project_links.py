"""A link between projects as a file. It is all header, so that no version of memkit takes it for a memory."""

from __future__ import annotations

from collections.abc import Mapping

from ..errors import MemkitError
from ..files import decode
from ..memory import calendar_day, make_id
from ..project.links import JOINED, KINDS, MOVED, NAMED, PARTED, SHARED_FIELDS, UNDONE, ProjectLink
from .folder import Vault
from .header import quote
from .layout import PROJECT_LINK, PROJECT_LINKS, slug
from .note import Note

MAX_NAME = 4000
SENTENCES = {
    MOVED: "{other} has the memories that {one} had when a repository changed its name",
    UNDONE: "{other} no longer has the memories of {one}, since that change was undone",
    JOINED: "{one} and {other} are one project",
    PARTED: "{one} and {other} do not see each other",
    NAMED: "the folder {one} is named {other}",
}


def sentence(link: ProjectLink) -> str:
    if link.kind == NAMED and not link.other:
        return f"the folder {link.one} has no name"
    return SENTENCES[link.kind].format(one=link.one, other=link.other)


def fields_of(link: ProjectLink) -> dict[str, str]:
    return {name: value for name in SHARED_FIELDS if (value := getattr(link, name))}


def checked(given: Mapping[str, object]) -> ProjectLink:
    """A link from the fields of a file or of an export."""
    link = ProjectLink(**{name: str(given[name]) for name in SHARED_FIELDS if given.get(name)})
    is_whole = link.kind in KINDS and link.one and (link.other or link.kind == NAMED)
    is_count = link.revision.isascii() and link.revision.isdigit() and len(link.revision) < 10
    is_text = "".join(fields_of(link).values()).isprintable() and max(len(link.one), len(link.other)) <= MAX_NAME
    if not (is_whole and is_count and is_text and calendar_day(link.before) == link.before):
        raise MemkitError("it is not a link between projects as memkit writes them")
    return link


def render(link: ProjectLink) -> tuple[str, str]:
    """Its file's name and text. The name comes from the text, so that two machines never write one file differently."""
    header = {"type": PROJECT_LINK, "about": sentence(link), **fields_of(link)}
    text = "".join(["---\n", *(f"{key}: {quote(value)}\n" for key, value in header.items()), "---\n"])
    return f"{link.kind}-{slug((link.other or link.one).rpartition('/')[2], 40)}-{make_id(text)[2:]}.md", text


def read(vault: Vault, file: str) -> ProjectLink | None:
    path = f"{PROJECT_LINKS}/{file}"
    try:
        header = Note(decode(vault.read(path)[0], "it"), path).header
        is_ours = header.get("type") == PROJECT_LINK and file.isprintable()
        return checked({name: header.get(name) for name in SHARED_FIELDS}).but(file=file) if is_ours else None
    except (OSError, MemkitError):
        return None  # mem project names it
