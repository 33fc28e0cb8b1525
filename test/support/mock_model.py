"""A scriptable language model on loopback. Usage: mock_model.py FOLDER; the first line of output is its URL.

FOLDER/rules.jsonl is read for each request. The last rule that matches wins, and with none the answer is "OK".
    {"in": "prompt", "find": "hello", "say": "hi"}   "in" is "prompt" (the latest user message) or "text" (everything)
    {"in": "prompt", "find": "list", "run": "ls", "say": "done"}   call the client's shell tool, then answer
    {"in": "prompt", "find": "look", "call": "grep", "with": "{...}", "say": "done"}   the same with any tool
    {"in": "prompt", "find": "work", "steps": "[[TOOL, {...}], COMMAND, ...]", "say": "done"}   one call after another
A rule with "run" matches only a request that offers a shell tool, which title and extraction requests do not.
If FOLDER/tokens holds a number, chat completions report it as the size of each request, to bring on a compaction.

FOLDER/requests.jsonl gets a line for each request, before it is answered:
    path, body   as received
    text         every string in the body, one to a line
    prompt       the latest user message
    results      the tool results that follow it
    tools        the names of the tools on offer
"""

import json
import socketserver
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from model_apis import APIS, CHAT_USAGE, strings

# Each client's shell tool, and its argument for the command.
SHELL_TOOLS = {
    "bash": "command",
    "shell": "command",
    "Bash": "command",
    "exec_command": "cmd",
    "run_shell_command": "command",
    "Execute": "command",
}
# The other arguments that a shell tool requires.
REQUIRED = {"Execute": {"riskLevel": "medium", "riskLevelReason": "A test asks for it"}}

# User messages that follow a prompt, and are no prompt themselves.
ASIDES = ("<relevant-memories>", "<subagent_notification>", 'Tool "')


def tool_names(body):
    for tool in body.get("tools") or []:
        for declaration in tool.get("functionDeclarations", [tool.get("function", tool)]):
            yield declaration.get("name") or declaration.get("type")


def describe(path, body, turns):
    prompt, results = "", []
    for role, text in turns:
        if role == "user" and not (prompt and text.startswith(ASIDES)):
            prompt, results = text, []
        elif role == "tool":
            results.append(text)
    text, tools = "\n".join(strings(body)), list(tool_names(body))
    return {"path": path, "prompt": prompt, "results": results, "tools": tools, "text": text, "body": body}


def decide(request, rules):
    """The reply, as a text and a tool call of which one is None."""
    shell = next((name for name in request["tools"] if name in SHELL_TOOLS), None)
    for rule in reversed(rules):
        if rule["find"] not in request[rule["in"]] or ("run" in rule and not shell):
            continue
        if "run" in rule and not request["results"]:
            return None, (shell, {SHELL_TOOLS[shell]: rule["run"], **REQUIRED.get(shell, {})})
        if "call" in rule and request["tools"] and not request["results"]:
            return None, (rule["call"], json.loads(rule["with"]))
        step = next(iter(json.loads(rule.get("steps", "[]"))[len(request["results"]) :]), None)
        if isinstance(step, str) and shell:
            return None, (shell, {SHELL_TOOLS[shell]: step, **REQUIRED.get(shell, {})})
        if isinstance(step, list) and request["tools"]:
            return None, step
        return rule["say"], None
    return "OK", None


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Model(BaseHTTPRequestHandler):
    log_lock = threading.Lock()

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if not api:
            self.send_error(404)
            return
        read, write = api
        body = json.loads(sent)
        request = describe(path, body, read(body))
        with self.log_lock, self.server.requests.open("a") as log:
            print(json.dumps(request), file=log)
        rules = [json.loads(line) for line in self.server.rules.read_bytes().splitlines()]
        whole, events = write(*decide(request, rules))
        if body.get("stream") or path.endswith(":streamGenerateContent"):
            self.answer("text/event-stream", "".join(map(server_sent, events)))
        else:
            self.answer("application/json", json.dumps(whole))

    def do_GET(self):
        self.send_error(404)

    def answer(self, content_type, text):
        if self.server.tokens.exists():
            size = int(self.server.tokens.read_text())
            text = text.replace(
                json.dumps(CHAT_USAGE), json.dumps({**CHAT_USAGE, "prompt_tokens": size, "total_tokens": size + 1})
            )
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    # Not HTTPServer, which looks up its own host name first: that can take half a minute on macOS.
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Model)
    server.rules, server.requests = folder / "rules.jsonl", folder / "requests.jsonl"
    server.tokens = folder / "tokens"
    server.rules.touch()
    server.requests.touch()
    print(f"http://127.0.0.1:{server.server_address[1]}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
