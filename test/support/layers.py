"""Asserts that the vault and Mem0 agree, and prints how many memories they hold: layers.py VAULT.

It reads both by its own means. Mem0 is the server at MEM0_URL, for the user MEM0_USER_ID.
"""

import json
import os
import re
import sys
import urllib.request
from pathlib import Path
from unittest.mock import ANY


def mem0_rows():
    url = f"{os.environ['MEM0_URL']}/search"
    body = {"query": "memory", "filters": {"user_id": os.environ["MEM0_USER_ID"]}, "top_k": 100_000, "threshold": 0}
    headers = {"Content-Type": "application/json", "X-API-Key": os.environ.get("MEM0_API_KEY", "")}
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)) as reply:
        return json.load(reply)["results"]


def notes(vault):
    """Each memory note's header and text, by its path in the vault."""
    found = {}
    for path in sorted((Path(vault) / "80-memory").rglob("*.md")):
        text = path.read_text(encoding="utf-8")
        header = dict(re.findall(r"(?m)^(\w+): *(.*)$", text.split("---\n")[1]))
        if header.get("type", "memory") == "memory":
            content = re.search(r"(?s)## Content\n(.*?)\n\n## ", text)
            found[str(path.relative_to(vault))] = {**header, "text": content and content[1].replace("\u2060", "")}
    return found


def check(vault):
    recalled = {path: note for path, note in notes(vault).items() if note.get("status", "unconfirmed") == "unconfirmed"}
    rows = {row["id"]: row for row in mem0_rows()}
    assert len(rows) == len(recalled), f"{len(rows)} rows for {len(recalled)} notes"
    for path, note in recalled.items():
        row = rows[note["mem0_id"]]
        fields = row["metadata"] or {}
        if "note_id" in fields or note.get("source") != "import":  # another client's row does not point back
            assert (fields["obsidian_ref"], fields["note_id"]) == (path, note.get("id", ANY)), (row, path)
        assert note["text"] in (None, row["memory"]), (row, note)
    return len(rows)


if __name__ == "__main__":
    print(check(sys.argv[1]))
