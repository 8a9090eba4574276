"""The application behind a proof: it stores records, and refuses a second one of the same identity."""

import json
import socket
import threading
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

IDENTITY_FIELDS = ("email", "username", "slug")


def free_port():
    """A loopback port that nothing listens on, so that two runs of one proof do not meet."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_backend():
    """Yields the URL of an empty backend on a free loopback port."""
    taken = set()
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            record = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            identities = {(self.path, field, record[field]) for field in IDENTITY_FIELDS if field in record}
            with lock:
                is_new = taken.isdisjoint(identities)
                if is_new:
                    taken.update(identities)
            self.send_response(HTTPStatus.CREATED if is_new else HTTPStatus.CONFLICT)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
