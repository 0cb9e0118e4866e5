import gc

import pytest

pytest.register_assert_rewrite("tests.harness")

from tests.harness import Cli, Workspace  # noqa: E402


def pytest_collection_finish():
    """Keep the collector off the thousands of test items, which it would otherwise walk again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def served():
    workspace = Workspace()
    yield workspace
    workspace.close()


@pytest.fixture
def server(served):
    """A freshly seeded workspace."""
    served.reset(latency_ms=0)
    yield served
    try:
        served.check_documents()
    finally:
        served.forget()


@pytest.fixture
def lql(server, tmp_path):
    return Cli(tmp_path, server.url)


@pytest.fixture
def teammate(server, tmp_path):
    """Another person's lql, on another machine."""
    (tmp_path / "teammate").mkdir()
    other = Cli(tmp_path / "teammate", server.url)
    other.env["LINEAR_API_KEY"] = "lin_api_user_bob"
    return other
