from datetime import timedelta

import pytest

from lql.sandbox.mutations import history
from tests.sync.test_sync import Clone


@pytest.fixture
def with_history(monkeypatch):
    """As if each issue were past its first minutes, which Linear does not record."""
    monkeypatch.setattr(history, "_UNRECORDED_AT_FIRST", timedelta())


@pytest.fixture
def issue(server):
    def only(title):
        (found,) = server.titled(title)
        return found

    return only


@pytest.fixture
def plan(tmp_path, server):
    def synced(text, flags="--team PROD", command="sync"):
        clone = Clone(tmp_path / "a", server, text)
        clone.lql(f"{command} plan.md {flags}").ok()
        return clone

    return synced
