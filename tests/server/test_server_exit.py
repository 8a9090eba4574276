import json
import subprocess
import sys

import pytest

INITIALIZE = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}
SHUTDOWN, EXIT = {"id": 2, "method": "shutdown"}, {"method": "exit"}


@pytest.mark.parametrize(("ending", "code"), [([SHUTDOWN, EXIT], 0), ([EXIT], 1), ([], 1)])
def test_the_server_ends_quietly_with_the_protocols_code(tmp_path, ending, code):
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in (INITIALIZE, *ending)]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies).encode()

    command = [sys.executable, "-m", "pwlint", "server"]
    server = subprocess.run(command, input=sent, capture_output=True, cwd=tmp_path, timeout=120)

    assert (server.returncode, server.stderr) == (code, b"")
    assert b'"capabilities"' in server.stdout
