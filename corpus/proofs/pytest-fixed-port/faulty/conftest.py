import os
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

PORT = int(os.environ.get("FREE_PORT", "4100"))


@pytest.fixture(scope="session")
def carrier():
    server = HTTPServer(("127.0.0.1", PORT), BaseHTTPRequestHandler)
    yield server
    server.server_close()
