"""Reads and renders a link between projects. It is all header, so that no version of memkit takes it for a memory."""

import os
from collections.abc import Mapping

from ..errors import MemkitError
from ..files import decode
from ..memory import make_id
from ..project.links import FIELDS, JOINED, KEPT, KINDS, NAMED, PARTED, ProjectLink, from_rows
from ..state.folder import State
from .folder import Vault
from .layout import PROJECT_LINK, PROJECT_LINKS, slug

MAX_NAME = 4000
SENTENCES = {
    KEPT: "{other} has the memories of {one}",
    JOINED: "{one} and {other} are one project",
    PARTED: "{one} and {other} do not see each other",
    NAMED: "the folder {one} is named {other}",
}


def sentence(link: ProjectLink) -> str:
    if link.kind == NAMED and not link.other:
        return f"the folder {link.one} has no name"
    return SENTENCES[link.kind].format(one=link.one, other=link.other)


def fields_of(link: ProjectLink) -> dict[str, str]:
    return {name: value for name in FIELDS if (value := getattr(link, name))}


def checked(given: Mapping[str, object]) -> ProjectLink:
    """Makes a link from the fields of a file or of an export."""
    link = ProjectLink(**{name: str(given[name]) for name in FIELDS if given.get(name)})
    is_whole = link.kind in KINDS and link.one and (link.other or link.kind == NAMED)
    is_count = link.revision.isascii() and link.revision.isdigit() and len(link.revision) < 10
    is_text = "".join(fields_of(link).values()).isprintable() and max(len(link.one), len(link.other)) <= MAX_NAME
    if not (is_whole and is_count and is_text):
        raise MemkitError("it is not a link between projects as memkit writes them")
    return link


def render(link: ProjectLink) -> tuple[str, str]:
    """Returns its file's name and text. The name comes from the text, so that two machines' files never conflict."""
    from .header import quote

    header = {"type": PROJECT_LINK, "about": sentence(link), **fields_of(link)}
    text = "".join(["---\n", *(f"{key}: {quote(value)}\n" for key, value in header.items()), "---\n"])
    return f"{link.kind}-{slug((link.other or link.one).rpartition('/')[2], 40)}-{make_id(text)[2:]}.md", text


def fields_in(vault: Vault, file: str) -> dict[str, str]:
    """Returns the header of a link's file, or nothing if it cannot be read as one."""
    from .note import Note

    path = f"{PROJECT_LINKS}/{file}"
    try:
        header = Note(decode(vault.read(path)[0], "it"), path).header
    except (OSError, MemkitError):
        return {}
    is_ours = header.get("type") == PROJECT_LINK and file.isprintable()
    return {key: header.get(key) for key in header.entries} if is_ours else {}


def read_all(vault: Vault, state: State) -> list[ProjectLink]:
    """Returns the vault's links. A copy in the state folder saves reading them, and serves while the vault is away."""
    copies, folder = {link.file: link for link in from_rows(state.links_copy.lines())}, vault.absolute(PROJECT_LINKS)
    try:
        files = [name for name in os.listdir(folder) if name.partition("-")[0] in KINDS and name.endswith(".md")]
    except OSError:
        files = list(copies) if vault.outage() or os.path.lexists(folder) else []
    links = []
    for name in files:
        try:
            links.append(copies.get(name) or checked(fields_in(vault, name)).but(file=name))
        except MemkitError:
            continue  # mem project reports it
    if copies.keys() != {link.file for link in links} and not state.read_only:
        try:
            state.links_copy.replace("".join(link.as_row() for link in links))
        except OSError:
            return links  # a sandbox, or another command is saving the same
    return links
