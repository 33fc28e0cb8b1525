"""Records the hash of each Codex hook as trusted, through the calls to the app server that /hooks makes."""

import json
import os
import subprocess
import sys


def send(server, message):
    print(json.dumps(message), file=server.stdin, flush=True)


def call(server, method, params):
    send(server, {"id": method, "method": method, "params": params})
    reply = next(message for message in map(json.loads, server.stdout) if message.get("id") == method)
    if "error" in reply:
        sys.exit(f"codex refused {method}: {reply['error']}")
    return reply["result"]


with subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as codex:
    call(codex, "initialize", {"clientInfo": {"name": "memkit-tests", "version": "0"}})
    send(codex, {"method": "initialized"})
    (found,) = call(codex, "hooks/list", {"cwds": [os.getcwd()]})["data"]
    if not found["hooks"]:
        sys.exit(f"codex found no hooks: {found}")
    state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
    call(codex, "config/batchWrite", {"edits": [{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}]})
    codex.communicate()
