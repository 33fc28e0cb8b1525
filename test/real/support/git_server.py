"""git_server.py FOLDER: serves the repositories under a folder on loopback, for cloning, and prints its URL."""

import gzip
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Backend(BaseHTTPRequestHandler):
    def answer(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        variables = {
            "GIT_PROJECT_ROOT": sys.argv[1],
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        given = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
        reply = subprocess.check_output(["git", "http-backend"], input=given, env={**os.environ, **variables})
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

    do_GET = do_POST = answer


server = ThreadingHTTPServer(("127.0.0.1", 0), Backend)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
