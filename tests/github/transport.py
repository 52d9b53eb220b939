"""HTTP for the stand-in GitHub."""

import contextlib
import json
from http.server import BaseHTTPRequestHandler


class Handler(BaseHTTPRequestHandler):
    def body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = iter(lambda: self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2], b"")
        return b"".join(chunks)

    def do_GET(self):
        body, github = self.body().decode(), self.server.github
        with github.lock:
            status, answer, *more = github.serve(
                self.command, self.path, self.headers.get("Authorization", ""), body
            )
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("X-OAuth-Scopes", "repo, read:org")
        for name, value in dict(*more).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PATCH = do_PUT = do_DELETE = do_GET

    def handle(self):
        with contextlib.suppress(BrokenPipeError):  # the soak kills its clients
            super().handle()

    def log_message(self, *_):
        pass
