"""One real scanner for all the processes that tests start, since loading it takes half a second.

Every text is still scanned. A project finds the stand-in below on its PYTHONPATH, in place of
kingfisher's package, and the stand-in asks this process over a socket beside it.
"""

import contextlib
import json
import socketserver
import tempfile
import threading
from pathlib import Path

from reviewtui.core.masking import scanner

STAND_IN = """\
import json, os, socket, types

def Rules(**options):
    return None

class Scanner:
    def __init__(self, rules):
        pass

    def scan(self, data):
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(os.path.join(os.path.dirname(__file__), "socket"))
            server.sendall(data)
            server.shutdown(socket.SHUT_WR)
            with server.makefile("rb") as answer:
                return [types.SimpleNamespace(**each) for each in json.load(answer)]
"""


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):  # a test has killed the worker that asked
            found = scanner._scanner().scan(self.rfile.read())
            fields = [{"rule_id": each.rule_id, "location": each.location} for each in found]
            self.wfile.write(json.dumps(fields).encode())


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128


@contextlib.contextmanager
def serving():
    """Yields the folder of the stand-in."""
    with tempfile.TemporaryDirectory() as folder, _Server(f"{folder}/socket", _Handler) as server:
        Path(folder, "kingfisher_sdk.py").write_text(STAND_IN)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder
        server.shutdown()
