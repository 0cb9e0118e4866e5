import pytest

from lql.sandbox.workspace import Sandbox
from tests.sandbox.harness import Api


@pytest.fixture
def api():
    return Api(Sandbox(None))
