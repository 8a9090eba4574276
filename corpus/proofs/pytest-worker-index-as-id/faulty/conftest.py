import pytest

BUYERS = ["ann"]


@pytest.fixture(scope="session")
def buyer(worker_id):
    return BUYERS[int(worker_id.removeprefix("gw"))]
