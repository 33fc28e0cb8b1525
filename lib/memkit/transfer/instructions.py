"""Tells by a file's name whether it holds an agent's instructions. Each client declares its own names."""

import os
import re
from functools import cache

from ..clients import every_client

# Of Cline and Windsurf, which are not clients, Cursor's old one, and many tools' name for their memory.
OTHER_NAMES = (".cursorrules", ".clinerules", ".windsurfrules", "memory.md")
OTHER_RULE_FOLDERS = (".clinerules",)


@cache
def client_file_names() -> frozenset[str]:
    """Returns the names of the clients' instruction files, in lower case and without their folders."""
    listed = (each for client in every_client() for each in (*client.project_files, *client.personal_files))
    return frozenset(os.path.basename(name).lower() for each in listed for name in each.split("|"))


@cache
def _rule_folders() -> tuple[str, ...]:
    return (*(folder for client in every_client() for folder in client.rule_folders), *OTHER_RULE_FOLDERS)


def rule_folder_names() -> set[str]:
    """Returns what tools call the folder of rules inside their own folder, such as "rules"."""
    return {os.path.basename(folder) for folder in _rule_folders() if "/" in folder}


def instructed_folder(folder: str) -> str:
    """Returns the folder that the instructions in a folder are for. Those in a tool's folder are for the one above."""
    return re.sub(rf"/(\.[^/]+(/({'|'.join(rule_folder_names())})(/.*)?)?|memory-bank)$", "", folder)


def has_instruction_name(path: str) -> bool:
    """Says whether a file's name alone marks it as instructions, as CLAUDE.md does."""
    return (name := os.path.basename(path).lower()) in OTHER_NAMES or name in client_file_names()


def is_rule_file(path: str) -> bool:
    """Says whether a file is one of a folder of rules, as in .cursor/rules/."""
    return path.endswith(".mdc") or any(f"/{folder}/" in os.path.abspath(path) for folder in _rule_folders())


def is_instructions(path: str) -> bool:
    return has_instruction_name(path) or is_rule_file(path) or os.path.abspath(path).split("/")[-2] == "memory-bank"
