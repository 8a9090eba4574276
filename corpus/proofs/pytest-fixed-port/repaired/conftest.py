from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture(scope="session")
def carrier():
    server = HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)
    yield server
    server.server_close()
