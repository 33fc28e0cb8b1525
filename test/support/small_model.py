"""A chat endpoint that drops the start of a long prompt, as Ollama does. Usage: small_model.py WINDOW KEPT.

A prompt of over WINDOW tokens keeps its last KEPT. Each call adds "cut" or "whole" to ./calls. The model
finds sentences of the form "the X closes at Y", and writes cues.
"""

import json
import re
import socketserver
import sys
from http.server import BaseHTTPRequestHandler

WINDOW, KEPT = map(int, sys.argv[1:])
BYTES_A_TOKEN = 4


def memories(prompt):
    if prompt.startswith("Below are memories"):
        return [{"id": id, "cues": "opening hours"} for id in re.findall(r'"id": "(m-\w+)"', prompt)]
    known = {place: id for id, place in re.findall(r'\["([\w-]+)", \d+, "The (\w+) closes', prompt)}
    return [
        {"text": said.capitalize(), "evidence": said, "category": "fact", "supersedes": known.get(place)}
        for said, place in re.findall(r"(the (\w+) closes at \w+)", prompt)
    ]


class SmallModel(BaseHTTPRequestHandler):
    def do_POST(self):
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][0]["content"]
        tokens, text = len(prompt) // BYTES_A_TOKEN, json.dumps({"memories": memories(prompt)})
        if tokens > WINDOW:
            tokens, text = KEPT, '{"memories": []}'
        with open("calls", "a") as log:
            print("cut" if len(prompt) // BYTES_A_TOKEN > WINDOW else "whole", file=log)
        reply = {"choices": [{"message": {"content": text}}], "usage": {"prompt_tokens": tokens}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


server = socketserver.TCPServer(("127.0.0.1", 0), SmallModel)
print(f"http://127.0.0.1:{server.server_address[1]}", flush=True)
server.serve_forever()
