"""Adopting a vault: the folders and pages that explain memory, and the move from the vault used so far."""

from __future__ import annotations

import os
import shutil

from ..errors import MemkitError, counted, warn
from ..files import Lock, decode, make_private_folder, remove
from ..memory import FOLDERS
from ..settings import default_vault
from ..vault.layout import ROOT
from ..workspace import Workspace
from ..writer import Transaction

ASSETS = os.path.dirname(os.path.dirname(__file__)) + "/assets/vault"
BEGIN, END = "<!-- memkit:begin -->", "<!-- memkit:end -->"
BLOCKS = {"AGENTS.md": "agents.md", "README.md": "readme.md", "tag-taxonomy.md": "tags.md"}
TEMPLATE = "templates/memory.md"


def _asset(name: str) -> str:
    with open(f"{ASSETS}/{name}", encoding="utf-8") as file:
        return file.read()


def adopt(old: Workspace, root: str) -> list[str]:
    """Returns a line for each change."""
    new = Workspace(dry_run=old.dry_run, vault=root)
    if ROOT in root.split("/"):
        raise MemkitError(f"{root} is in a memory folder; name the vault, which is the folder above {ROOT}")
    if old.state == new.state and not old.settings.config.get("MEM_VAULT"):
        old = Workspace(dry_run=old.dry_run, vault=default_vault())  # only the environment named it so far
    changes = []
    if not os.path.isdir(root):
        if os.path.exists(root) or not os.path.isdir(os.path.dirname(root)):
            raise MemkitError(f"{root} is not a folder, nor in one; mount or make it first")
        changes.append(f"make {root}")
    folders = [f"{root}/{ROOT}/{name}" for name in FOLDERS.values() if not os.path.isdir(f"{root}/{ROOT}/{name}")]
    changes += [f"make {folder}" for folder in folders]
    if not new.dry_run:
        os.makedirs(root, exist_ok=True)
        remove(new.vault.used_mark)  # the user vouches for this folder, even if it has lost its notes
        for name in FOLDERS.values():
            new.vault.make_folder(f"{ROOT}/{name}")
    changes += _explain(new)
    if old.state != new.state:
        changes += _bring_along(old, new)
    changes += [
        f"set {name}={root} in {old.settings.path}"
        for name in old.settings.save({"MEM_VAULT": root}, dry_run=old.dry_run)
    ]
    if not new.dry_run:
        with Transaction(new):
            pass
    return changes


def _explain(workspace: Workspace) -> list[str]:
    """Add the template, and a marked block to each page. What is there already is never changed."""
    vault, changes = workspace.vault, []
    for path, asset in {TEMPLATE: "template.md", **BLOCKS}.items():
        text = _asset(asset) if path == TEMPLATE else f"{BEGIN}\n{_asset(asset)}{END}\n"

        def append(data: bytes, text: str = text) -> bytes:
            newline = b"\r\n" if b"\r\n" in data else b"\n"
            gap = b"" if not data.strip() else newline if data.endswith(b"\n") else newline * 2
            return data + gap + text.encode().replace(b"\n", newline)

        try:
            if not os.path.lexists(vault.absolute(path)):
                if not workspace.dry_run:
                    vault.create({path: text})
                changes.append(f"write {vault.absolute(path)}")
            elif path != TEMPLATE and BEGIN not in decode(vault.read(path)[0], "it"):
                if not workspace.dry_run:
                    vault.rewrite(path, append)
                changes.append(f"add a memory section to {vault.absolute(path)}")
        except MemkitError as error:
            warn(f"{vault.absolute(path)} was left as it is: {error}")
    return changes


def _bring_along(old: Workspace, new: Workspace) -> list[str]:
    """Notes move out of the default vault, which is ours, and are copied out of any other."""
    old.index.refresh(everything=True)
    paths = [] if old.index.outage else [path for (path,) in old.index.rows("SELECT path FROM files")]
    staged = old.stage.load()
    if not (paths or os.path.isdir(old.state)):
        return []
    verb = "move" if old.vault.is_default else "copy"
    if old.dry_run:
        return [f"{verb} {counted(len(paths) + len(staged), 'note')} from {old.vault.root}"]
    with Lock(old.state + "/lock"), Lock(new.state + "/lock"):
        notes, done = {}, []
        for path in paths:
            try:
                text = old.vault.read(path)[0].decode()
                target = path
                if os.path.lexists(new.vault.absolute(path)) and new.vault.read(path)[0].decode() != text:
                    target = f"{path[:-3]} (conflicted copy from the earlier vault).md"
            except (OSError, MemkitError, UnicodeDecodeError) as error:
                warn(f"{old.vault.absolute(path)} stays where it is: {error}")
                continue
            if not os.path.lexists(new.vault.absolute(target)):
                notes[target] = text
            elif new.vault.read(target)[0].decode() != text:
                continue
            done.append(path)
        new.vault.create(notes)
        staged = old.stage.load()
        new.stage.save({**staged, **new.stage.load()})
        _move_state(old.state, new.state, skip=(old.stage.path, old.vault.used_mark))
        if old.vault.is_default:
            for path in done:
                old.vault.delete(path)
        old.stage.save({})
        shutil.rmtree(old.cache, ignore_errors=True)
    brought = len(done if old.vault.is_default else notes) + len(staged)
    return [f"{verb} {counted(brought, 'note')} from {old.vault.root}"] if brought else []


def _move_state(source: str, target: str, skip: tuple[str, ...]) -> None:
    """History, use counts and marks follow the notes, where the new vault has none of its own."""
    for folder, _, names in os.walk(source):
        for name in names:
            path = f"{folder}/{name}"
            destination = target + path.removeprefix(source)
            if path not in skip and not name.endswith("lock") and not os.path.exists(destination):
                make_private_folder(os.path.dirname(destination))
                os.rename(path, destination)
