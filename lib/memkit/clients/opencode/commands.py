"""The templates of opencode's custom commands, among which it counts skills."""

import json
import os
import re
from contextlib import suppress
from functools import cache

from ..common.reader import entries, files, root
from ..common.templates import Template, markdown_templates, text_at, without_template

SLOTS = r"(?P<argument>\$ARGUMENTS|\$[1-9]\d*)|!`[^`]+`"
AFTER_SKILL = r"\n\nBase directory for this skill: .*\nRelative paths in this skill .*"


def arguments_in(text: str, folder: str) -> str:
    """What the human typed of a message that may be a command's expansion."""
    body, *after_skill = re.split(AFTER_SKILL, text, maxsplit=1)
    arguments = without_template(body, _templates(folder))
    if not after_skill:
        return arguments
    return after_skill[0].strip() or ("" if arguments == body else arguments)


@cache
def _templates(folder: str) -> list[Template]:
    """Those that a session in this folder can use."""
    config = root(os.environ, "XDG_CONFIG_HOME", ".config")
    found = _in_config_file(os.environ.get("OPENCODE_CONFIG", ""))
    for place in filter(None, (config and config + "/opencode", os.environ.get("OPENCODE_CONFIG_DIR"))):
        found += _in_config_folder(place)
    places = {os.path.expanduser("~")}
    while os.path.isabs(folder) and folder.isprintable() and folder != os.path.dirname(folder):
        places.add(folder)
        folder = os.path.dirname(folder)
    return found + [template for place in sorted(places) for template in _of_project(place)]


@cache
def _of_project(folder: str) -> list[Template]:
    found = _in_config_files(folder) + _in_config_folder(folder + "/.opencode")
    return found + _skills(folder + "/.agents/skills") + _skills(folder + "/.claude/skills")


@cache
def _in_config_folder(folder: str) -> list[Template]:
    paths = [path for name in ("command", "commands") for path in files(f"{folder}/{name}", (".md",))]
    found = markdown_templates(paths, SLOTS) + _in_config_files(folder)
    return found + _skills(folder + "/skill") + _skills(folder + "/skills")


def _skills(folder: str) -> list[Template]:
    return markdown_templates((entry.path + "/SKILL.md" for entry in entries(folder)), SLOTS)


def _in_config_files(folder: str) -> list[Template]:
    return _in_config_file(folder + "/opencode.json") + _in_config_file(folder + "/opencode.jsonc")


def _in_config_file(path: str) -> list[Template]:
    """Found by their key, since the file may have comments."""
    found = []
    for quoted in re.findall(r'"template"\s*:\s*("(?:[^"\\]|\\.)*")', text_at(path)):
        with suppress(ValueError):
            found.append(Template(json.loads(quoted), SLOTS))
    return found
