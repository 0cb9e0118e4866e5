"""Against a real workspace. It creates two issues in LQL_LIVE_TEAM, and moves them to the trash at the end."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from lql.model.clock import Clock
from tests.harness import Cli

pytestmark = pytest.mark.live
MARKDOWN = "A check of lql.\n\n- [ ] one _task_\n- [a link](https://example.com) and example.com\n\n| a |\n|---|\n| b |"


@pytest.fixture
def live(tmp_path):
    if not (os.environ.get("LINEAR_API_KEY") and os.environ.get("LQL_LIVE_TEAM")):
        pytest.fail("Set LINEAR_API_KEY, and LQL_LIVE_TEAM to the key of a scratch team.")
    cli = Cli(tmp_path, os.environ.get("LINEAR_API_URL"))
    cli.clock = Clock()  # the real service needs real waits
    cli.env |= {name: value for name, value in os.environ.items() if name.upper().endswith(("_PROXY", "_CERT_FILE"))}
    cli.env |= {"LINEAR_API_KEY": os.environ["LINEAR_API_KEY"], "LQL_AGENT": "live"}
    (cli.cwd / ".lql.toml").write_text(f'team = "{os.environ["LQL_LIVE_TEAM"]}"')
    return cli


@pytest.mark.parametrize(
    "line",
    [
        "doctor",
        "teams",
        "users",
        "states",
        "labels",
        "project list",
        "cycle list",
        "document list",
        "epic list",
        "search test",
    ],
)
def test_a_read(live, line):
    assert live.json(line).data is not None


def test_a_list_is_most_urgent_first(live):
    ranks = [row["priority"] or 5 for row in live.json("list --all-teams --limit 100").data]
    assert ranks == sorted(ranks)


def test_the_life_of_an_issue(live):
    issue = live.json("create", "lql live check", "-d", MARKDOWN, "--assignee", "me").data["id"]
    try:
        live(f"update {issue} --priority high --due friday --check one --append More.").ok()
        live(f"comment {issue} Hello").ok()
        live(f"attach {issue} https://example.com/lql").ok()
        live(f"undo {live.json(f'close {issue}').data['op']}").ok()
        view = live.json(f"view {issue} --comments").data
        assert (view["priority"], view["comments"][0]["body"]) == (2, "Hello")
        live(f"history {issue}").ok()
        live("verify --agent live").ok()
    finally:
        live(f"delete {issue}").ok()


def test_what_a_claim_rests_on(live, tmp_path):
    """Linear admits one comment for an id, and the id of a deleted comment stays taken."""
    issue = live.json("create", "lql live claim check", "--assignee", "none").data["id"]

    def claim(name):
        return live(f"claim {issue} --agent {name}", env={"LQL_STATE_DIR": str(tmp_path / name)}).code

    try:
        with ThreadPoolExecutor(4) as pool:
            assert sorted(pool.map(claim, "abcd")) == [0, 6, 6, 6]
        (first,) = live.json(f"comments {issue}").ids
        live(f"comment delete {first}").ok()
        assert [claim("e"), claim("f")] == [0, 6]
        assert first not in live.json(f"comments {issue}").ids
    finally:
        live(f"delete {issue}").ok()
