import pytest


@pytest.fixture(scope="session")
def buyer(worker_id):
    return f"buyer-{worker_id}"
