"""Finds the templates of opencode's custom commands, among which it counts skills."""

import json
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import PurePath

from ...files import read_or_empty
from ..common.client import folder_from
from ..common.reader import entries
from ..common.templates import Template, markdown_templates, templates_in, without_template

SLOTS = r"(?P<argument>\$ARGUMENTS|\$[1-9]\d*)|!`[^`]+`"
AFTER_SKILL = r"\n\nBase directory for this skill: .*\nRelative paths in this skill .*"


def arguments_in(text: str, folder: str, client: str) -> str:
    """Returns what the human typed of a message that may be a command's expansion."""
    body, *after_skill = re.split(AFTER_SKILL, text, maxsplit=1)
    arguments = without_template(body, _templates(folder, client))
    if not after_skill:
        return arguments
    return after_skill[0].strip() or ("" if arguments == body else arguments)


@cache
def _templates(folder: str, client: str) -> list[Template]:
    """Returns the templates that a session in this folder can use. A fork has its own name in each path."""
    tops = [os.path.expanduser("~")]
    if os.path.isabs(folder) and folder.isprintable():
        tops += [folder, *map(str, PurePath(folder).parents)]
    own = [folder_from("XDG_CONFIG_HOME", ".config") + "/" + client, *(f"{top}/.{client}" for top in tops)]
    own += filter(None, [os.environ.get(f"{client.upper()}_CONFIG_DIR")])
    configs = [f"{place}/{client}.{kind}" for place in own + tops for kind in ("json", "jsonc")]
    skills = [f"{place}/{name}" for place in own for name in ("skill", "skills")]
    skills += [f"{top}/{name}/skills" for top in tops for name in (".agents", ".claude")]
    found = markdown_templates((entry.path + "/SKILL.md" for place in skills for entry in entries(place)), SLOTS)
    found += templates_in(SLOTS, *(f"{place}/{name}" for place in own for name in ("command", "commands")))
    for path in filter(os.path.isfile, [os.environ.get(f"{client.upper()}_CONFIG", ""), *configs]):
        # They are found by their key, since the file may have comments.
        for quoted in re.findall(r'"template"\s*:\s*("(?:[^"\\]|\\.)*")', read_or_empty(path)):
            with suppress(ValueError):
                found.append(Template(json.loads(quoted), SLOTS))
    return found
