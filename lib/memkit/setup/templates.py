"""Makes the note template for the folder and the plugin that a vault's own settings name."""

import os
from typing import Any

from ..errors import MemkitError, describe, warn
from ..files import ASSETS, parse_json, read_text
from ..vault.layout import ROOT

NAME, USUAL_FOLDER = "memory.md", "templates"
FOR_TEMPLATER = {"{{date:YYYY-MM-DD}}": "<% tp.date.now('YYYY-MM-DD') %>", "{{title}}": "<% tp.file.title %>"}
MAX_SETTINGS = 1 << 20


def _setting(root: str, file: str, key: str) -> Any:
    path = f"{root}/.obsidian/{file}"
    try:
        settings = parse_json(read_text(path, MAX_SETTINGS) or "{}", path)
    except (MemkitError, OSError) as error:
        warn(f"{describe(error)}, so it is passed over in choosing the templates folder")
        return None
    return settings.get(key) if isinstance(settings, dict) else None


def _folder(value: object) -> str:
    """Returns a setting's folder, or "" if it is hidden, outside the vault, or among the memories."""
    parts = [part for part in value.split("/") if part] if isinstance(value, str) and value.isprintable() else []
    return "" if parts[:1] == [ROOT] or any(part[0] == "." for part in parts) else "/".join(parts)


def templates(root: str) -> dict[str, str]:
    """Returns each template by its path in the vault: one for core Templates, one for Templater, or both."""
    text = for_templater = read_text(f"{ASSETS}/vault/template.md")
    for old, new in FOR_TEMPLATER.items():
        for_templater = for_templater.replace(old, new)
    by_folder = {}
    is_core_off = _setting(root, "core-plugins.json", "templates") is False
    if not is_core_off and (folder := _folder(_setting(root, "templates.json", "folder"))):
        by_folder[folder] = text
    if folder := _folder(_setting(root, "plugins/templater-obsidian/data.json", "templates_folder")):
        by_folder.setdefault(folder, for_templater)
    if not by_folder:
        names = sorted(os.listdir(root)) if os.path.isdir(root) else []
        by_folder[next((name for name in names if name.lower() == USUAL_FOLDER), USUAL_FOLDER)] = text
    return {f"{folder}/{NAME}": template for folder, template in by_folder.items()}
