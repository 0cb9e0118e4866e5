"""Whose a comment is can be told from Linear alone."""

from uuid import UUID

import pytest

from lql.model import authorship
from tests.harness import Cli


def comments(server):
    found = server.gql(f'{{issue(id:"PROD-43"){{comments{{nodes{{{authorship.PARTS[0]}}}}}}}}}')
    return found["issue"]["comments"]["nodes"]


@pytest.mark.parametrize("line", ["comment PROD-43 Noted", "close PROD-43 --comment Noted"])
@pytest.mark.parametrize("agent", ["api", None])
def test_only_a_comment_without_a_name_is_a_persons(lql, server, line, agent):
    lql(line, env={"LQL_AGENT": agent}).ok()
    [comment] = comments(server)
    assert (comment["body"], UUID(comment["id"]).version) == ("Noted", 4)
    assert authorship.is_from_a_person(comment) == (agent is None)


def test_mine_is_this_agents_on_any_machine(lql, server, tmp_path):
    (tmp_path / "other").mkdir()
    other = Cli(tmp_path / "other", server.url)
    for line in ("comment PROD-43 Person", "comment PROD-43 First --agent a", "comment PROD-43 Second --agent b"):
        lql(line).ok()
    assert other("comment edit PROD-43 mine Wrong --agent c").code != 0
    assert other("comment edit PROD-43 last Wrong --agent a").code != 0
    other("comment edit PROD-43 mine Mended --agent a").ok()
    other("comment edit PROD-43 mine Human").ok()
    assert server.issue("PROD-43")["bodies"] == ["Human", "Mended", "Second"]
