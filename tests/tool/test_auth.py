import sys
from pathlib import Path

import pytest

from tests.harness import KEY

HOME = "lql-sandbox"
CLIENT_KEY = "lin_api_workspace_client"


@pytest.fixture
def lql(lql):
    del lql.env["LINEAR_API_KEY"]
    return lql


def log_in(lql, key=KEY):
    return lql.json("auth login", input=f"{key}\n").data


def workspace_of(lql, *flags, **options):
    return lql.json("view", "PROD-42", "--fields", "url", *flags, **options).data["url"].split("/")[3]


def test_a_login_is_kept_in_one_private_file_until_logout(lql):
    assert log_in(lql)["workspace"] == workspace_of(lql) == HOME
    holders = [path for path in lql.home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert [path.stat().st_mode & 0o77 for path in holders] == [0]
    lql(f"auth logout {HOME}").ok()
    assert lql("view PROD-42").error["subtype"] == "missing_key"
    assert not holders[0].exists()


@pytest.mark.parametrize("line", [f"auth login {KEY}", f"auth login --key {KEY}", f"login --token={KEY}"])
def test_a_key_as_an_argument_is_refused_and_not_printed(lql, server, line):
    assert lql(line).code == 2
    assert server.stats["requests"] == 0


def test_a_key_that_linear_refuses_is_not_stored(lql):
    assert lql("auth login", input="not-a-key-of-linear").error["subtype"] == "bad_key"
    assert lql.json("auth list").data == []


def test_a_stored_key_goes_to_no_other_endpoint(lql, server):
    log_in(lql)
    server.forget()
    other = {"LINEAR_API_URL": server.url.replace("127.0.0.1", "localhost")}
    assert lql("view PROD-42", env=other).error["subtype"] == "missing_key"
    assert server.stats["requests"] == 0


def test_the_first_login_is_the_default_until_another_is_chosen(lql):
    log_in(lql)
    assert log_in(lql, CLIENT_KEY)["default"] is False
    assert (workspace_of(lql), workspace_of(lql, "--workspace", "client")) == (HOME, "client")
    assert workspace_of(lql, env={"LQL_WORKSPACE": "Client"}) == "client"
    lql("auth default client").ok()
    assert workspace_of(lql) == "client"
    assert {row["workspace"]: row["default"] for row in lql.json("auth list").data} == {HOME: False, "client": True}
    assert workspace_of(lql, env={"LINEAR_API_KEY": KEY}) == HOME


def test_init_pins_the_folder_and_those_below_it(lql):
    log_in(lql)
    log_in(lql, CLIENT_KEY)
    lql("init --team PROD --workspace client").ok()
    lql.cwd /= "below"
    lql.cwd.mkdir()
    (lql.cwd / ".lql.toml").write_text('team = "ENG"')
    assert workspace_of(lql) == "client"


@pytest.mark.parametrize(
    "line",
    [
        "list",
        "comment PROD-43 Hello",
        "close PROD-43",
        "view PROD-99999",
        "raw 'mutation{issueDelete(id:\"PROD-4\"){success}}'",
    ],
)
def test_a_key_of_another_workspace_is_refused_before_any_write(lql, server, line):
    (lql.cwd / ".lql.toml").write_text('workspace = "client"')
    refused = lql(line, env={"LINEAR_API_KEY": KEY})
    assert (refused.code, refused.error["subtype"], server.stats["mutations"]) == (3, "wrong_workspace", 0)


def test_the_hint_for_a_wrong_key_uses_the_stored_one(lql):
    log_in(lql, CLIENT_KEY)
    lql.env |= {"LINEAR_API_KEY": KEY, "LQL_WORKSPACE": "client"}
    assert "/client/" in lql.follow(lql("view PROD-42").error["hint"]).ok().out


def test_a_pin_costs_no_request_once_the_key_is_known(lql, server):
    lql.env |= {"LINEAR_API_KEY": KEY, "LQL_WORKSPACE": HOME}
    lql("list").ok()
    lql("comment PROD-43 Hello").ok()
    assert server.stats["requests"] == 2


def test_each_workspace_can_have_its_own_command_whose_key_is_checked(lql):
    tables = {"client": CLIENT_KEY, "third": KEY}
    lql.configure(
        "".join(
            f"[auth.workspaces.{name}]\ncommand = ['{sys.executable}', '-c', 'print(\"{key}\")']\n"
            for name, key in tables.items()
        )
    )
    assert workspace_of(lql, "--workspace", "client") == "client"
    assert lql("view PROD-42").error["subtype"] == "missing_key"
    lql("auth default third").ok()
    assert lql("view PROD-42").error["subtype"] == "wrong_workspace"


def test_a_new_key_finds_the_journal_of_the_old_one(lql, server):
    log_in(lql)
    op = lql.json("update PROD-42 --priority 4").data["op"]
    lql(f"auth logout {HOME}").ok()
    log_in(lql, f"{KEY}rotated")
    assert [row["op"] for row in lql.json("log", env={"LINEAR_API_KEY": f"{KEY}rotated"}).data] == [op]
    lql(f"undo {op}").ok()
    assert server.issue("PROD-42")["priority"] != 4


def test_a_hint_stays_in_the_workspace_of_its_line(lql, server):
    log_in(lql)
    log_in(lql, CLIENT_KEY)
    server.fault("rate_limit", match="mutation", seconds=600)
    lql.follow(lql("comment PROD-43 Later --workspace client").error["hint"]).ok()
    assert "Later" in lql("comments PROD-43 --workspace client").out
    assert "Later" not in server.issue("PROD-43")["bodies"]


def test_logging_out_of_the_default_says_where_commands_go_now(lql):
    log_in(lql)
    log_in(lql, CLIENT_KEY)
    assert "now goes to client" in lql(f"auth logout {HOME}").ok().err


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("auth login", "No key came"),
        ("auth login --sandbox", "needs no login"),
        ("auth default nonesuch", "nonesuch"),
        ("auth logout nonesuch", "nonesuch"),
    ],
)
def test_a_login_that_is_not_there_is_named(lql, line, said):
    assert said in lql(line).error["message"]


def test_logging_in_and_out_say_what_still_holds(lql):
    assert "never taken from an argument" in lql(f"auth login {KEY}").error["message"]
    assert "LINEAR_API_KEY is set" in lql("auth login", input=KEY, env={"LINEAR_API_KEY": CLIENT_KEY}).ok().err
    assert "until it is revoked" in lql(f"auth logout {HOME}").ok().err


def test_a_damaged_login_is_named(lql):
    path = Path(log_in(lql)["path"])
    path.write_text("{")
    assert f"{path} cannot be read as a login" in lql("view PROD-42").error["message"]
