from pathlib import Path

import pytest

from lql.sandbox.workspace import Sandbox
from tests.sandbox.harness import Api


@pytest.fixture
def api(tmp_path: Path) -> Api:
    return Api(Sandbox(tmp_path))
