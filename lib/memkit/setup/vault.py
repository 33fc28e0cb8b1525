"""Adopts a vault: makes its folders and explanatory pages, and brings along what was stored so far."""

import os
from functools import partial

from ..errors import MemkitError, counted, warn
from ..files import ASSETS, decode, read_text
from ..memory import FOLDERS
from ..settings import Settings, default_vault
from ..state.move import move_state
from ..store.results import finish
from ..store.transaction import Transaction
from ..upkeep import pages, views
from ..vault.folder import MAX_NOTE_BYTES
from ..vault.inert import defuse
from ..vault.layout import ROOT
from ..vault.names import unmasked
from ..workspace import Workspace
from .templates import templates

BEGIN, END = "<!-- memkit:begin -->", "<!-- memkit:end -->"
README = "README.md"
BLOCKS = {"AGENTS.md": "agents.md", README: "readme.md", "tag-taxonomy.md": "tags.md"}


def _as_spelt(root: str, name: str) -> str:
    """Returns a file's name as a folder already spells it, since two cases of it are one file on macOS and Windows."""
    names = sorted(os.listdir(root)) if os.path.isdir(root) else []
    return name if name in names else next((each for each in names if each.lower() == name.lower()), name)


def would_add_to_readme(root: str) -> bool:
    try:
        path = f"{root}/{_as_spelt(root, README)}"
        return os.path.isfile(path) and BEGIN not in read_text(path, MAX_NOTE_BYTES)
    except (MemkitError, OSError):
        return False  # adopting the vault names the cause


def adopt(old: Workspace, root: str, *, with_readme: bool) -> list[str]:
    """Makes a folder the vault from now on, and returns a line for each change."""
    if ROOT in root.split("/"):
        raise MemkitError(f"{root} is in a memory folder; name the vault, which is the folder above {ROOT}")
    changes = []
    try:
        os.listdir(root)
    except PermissionError:
        raise MemkitError(Workspace(dry_run=True, vault=root).vault.outage()) from None
    except OSError:
        if os.path.lexists(root) or not os.path.isdir(os.path.dirname(root)):
            raise MemkitError(f"{root} is not a folder, nor in one; mount or make it first") from None
        changes.append(f"make {root}")
    folders = [f"{root}/{ROOT}/{name}" for name in FOLDERS.values() if not os.path.isdir(f"{root}/{ROOT}/{name}")]
    changes += [f"make {folder}" for folder in folders]
    if not old.dry_run:
        os.makedirs(root, exist_ok=True)
    new = Workspace(dry_run=old.dry_run, vault=root)
    if old.state.folder == new.state.folder:  # perhaps only the environment names it so far
        configured = Settings()
        configured.flags["MEM_VAULT"] = configured.config.get("MEM_VAULT") or default_vault()
        old = Workspace(dry_run=old.dry_run, vault=configured.vault())
    if not new.dry_run:
        if folders:
            new.state.vault_mark.remove()  # the user vouches for this folder, even if it has lost its notes
        for name in FOLDERS.values():
            new.vault.make_folder(f"{ROOT}/{name}")
    with Transaction(new) as transaction:
        changes += _explain(transaction, with_readme=with_readme)
    if old.state.folder != new.state.folder:
        changes += _bring_along(old, new)
    if old.settings.save({"MEM_VAULT": root}, dry_run=old.dry_run):
        changes.append(f"set MEM_VAULT={root} in {old.settings.path}")
    with Transaction(new) as transaction:  # opening one writes out what was staged for the old vault
        pass
    finish(transaction)
    return changes


def _appended(text: str, data: bytes) -> bytes:
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    gap = b"" if not data.strip() else newline if data.endswith(b"\n") else newline * 2
    return data + gap + text.encode().replace(b"\n", newline)


def _explain(transaction: Transaction, *, with_readme: bool) -> list[str]:
    """Adds the templates, the views, and a marked block to each page. What is there already is never changed."""
    workspace, vault, changes = transaction.workspace, transaction.vault, []
    texts = templates(vault.root)
    template = next(iter(texts))
    for path, asset in BLOCKS.items():
        if with_readme or path != README:
            block = read_text(f"{ASSETS}/vault/{asset}").replace("$template", defuse(template, has_code=False))
            texts[path] = f"{BEGIN}\n{block}{END}\n"
    if not os.path.lexists(base := pages.path_of(workspace, pages.BASE)):
        pages.write(transaction, {pages.BASE: views.base(workspace)})
        changes.append(f"write {base}")
    for name, text in texts.items():
        try:
            folder, slash, file = name.rpartition("/")
            path = folder + slash + _as_spelt(vault.absolute(folder), file)
            if not os.path.lexists(vault.absolute(path)):
                transaction.write_files({path: text})
                changes.append(f"write {vault.absolute(path)}")
            elif name in BLOCKS and BEGIN not in decode(vault.read(path)[0], "it"):
                transaction.write_files({path: partial(_appended, text)})
                changes.append(f"add a memory section to {vault.absolute(path)}")
        except MemkitError as error:
            warn(f"{vault.absolute(name)} was left as it is: {error}")
    return changes


def _bring_along(old: Workspace, new: Workspace) -> list[str]:
    """Moves the notes out of the default vault, which is ours, or copies them out of any other. The state moves."""
    old.index.refresh(everything=True)
    paths = [] if old.index.outage else old.index.paths()
    staged = old.stage.load()
    if not (paths or os.path.isdir(old.state.folder)):
        return []
    verb = "move" if old.vault.is_default else "copy"
    if old.dry_run:
        return [f"{verb} {counted(len(paths) + len(staged), 'note')} from {old.vault.root}"]
    with Transaction(old) as leaving, Transaction(new) as arriving:
        paths = [] if old.index.outage else [unmasked(old.vault.root, path) for path in old.index.paths()]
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
        arriving.write_files(notes)
        if old.vault.is_default:
            leaving.write_files({}, done)
        staged = old.stage.load()
    move_state(old.state, new.state)
    brought = len(done if old.vault.is_default else notes) + len(staged)
    return [f"{verb} {counted(brought, 'note')} from {old.vault.root}"] if brought else []
