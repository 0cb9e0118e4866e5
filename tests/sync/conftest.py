import pytest


@pytest.fixture
def issue(server):
    def only(title):
        (found,) = server.titled(title)
        return found

    return only
