import json
import subprocess
import sys

import pytest

from lql import app
from tests.harness import KEY


def test_a_missing_key_is_an_error_and_never_the_sandbox(lql):
    run = lql("list", env={"LINEAR_API_KEY": " "})
    assert (run.code, run.out, run.error["subtype"]) == (3, "", "missing_key")
    assert not (lql.home / ".local").exists()


def auth_command(code):
    return f"[auth]\ncommand = {json.dumps([sys.executable, '-c', code])}\n"


def test_the_key_can_come_from_a_command_and_the_variable_wins(lql):
    lql.configure(auth_command(f"print(' {KEY} ')"))
    lql("whoami", env={"LINEAR_API_KEY": None}).ok()
    lql.configure(auth_command("raise SystemExit('locked')"))
    lql("whoami").ok()
    lql("context", env={"LINEAR_API_KEY": None}).ok()
    assert "locked" in lql("whoami", env={"LINEAR_API_KEY": None}).error["message"]


def test_the_key_is_hidden_even_in_the_users_own_text(lql, server):
    server.gql(
        "mutation($i:CommentCreateInput!){commentCreate(input:$i){success}}",
        i={"issueId": "PROD-43", "body": f"It is {KEY}"},
    )
    assert lql("comments PROD-43 --jq '.[0].body'").out == "It is [key]\n"
    lql("comments PROD-43 --save out.json").ok()
    assert KEY not in (lql.cwd / "out.json").read_text()
    lql("list", f"--{KEY}")


@pytest.mark.parametrize(
    "url", ["http://linear.invalid/graphql", "ftp://localhost", "https://a:b@localhost", "localhost:1"]
)
def test_an_endpoint_must_be_https_or_loopback(lql, url):
    assert lql("context", env={"LINEAR_API_URL": url}).error["subtype"] == "bad_config"


def test_the_nearest_folder_setting_wins(lql):
    def team():
        found = lql.json("context").data
        return found["team"], found["from"]

    lql.configure('[defaults]\nteam = "ONE"\n')
    assert team() == ("ONE", "[defaults] team")
    (lql.cwd.parent / ".lql.toml").write_text('team = "TWO"')
    assert team() == ("TWO", str(lql.cwd.parent / ".lql.toml"))
    lql.cwd = lql.home / "app/src"
    lql.cwd.mkdir(parents=True)
    lql.configure('[context-map]\n"~/app" = {team = "THREE"}\n"~/app/s" = {team = "FOUR"}\n')
    assert team() == ("THREE", '[context-map] "~/app"')


@pytest.mark.parametrize("content", ['[auth]\ncommand = ["true"]', "team = 7", "team = ", 'url = "https://localhost"'])
def test_a_repositorys_file_may_set_only_team_project_and_labels(lql, content):
    (lql.cwd / ".lql.toml").write_text(content)
    run = lql("list")
    assert run.code == 3
    assert ".lql.toml" in run.error["message"]


@pytest.mark.parametrize(
    "config",
    [
        "[defaults",
        '[defaults]\nlimit = "many"',
        "[defaults]\nlimit = -1",
        "[defaults]\nstates = 3",
        "[policy]\nmax_batch = 0",
        '[defaults]\nstates = ["Todo"]',
        '[defaults]\nsort = "colour"',
        '[defaults]\nfields = ["colour"]',
        '[auth]\ncommand = "pass linear"',
        "[priority-aliases]\nhot = 9",
        '[context-map]\n"~/a" = "PROD"',
    ],
)
def test_a_bad_config_names_its_fault_and_leaves_help_working(lql, config):
    lql.configure(config)
    assert lql.json("list").error["subtype"] == "bad_config"
    lql("--help").ok()


def test_a_config_that_is_named_must_exist(lql):
    assert lql("list", env={"LQL_CONFIG": "absent.toml"}).code == 3


def test_defaults_shape_a_list(lql):
    lql.configure(
        '\ufeff[defaults]\r\nlimit = 3\r\nsort = "created"\r\nfields = "id,title"\r\n'
        'states = ["completed"]\r\nformat = "csv"'
    )
    document = lql("list").toon
    assert list(document["issues"][0]) == ["id", "title", "created"]
    assert [row["id"] for row in document["issues"]] == lql.json("list --state Done --sort created").ids


def test_a_read_needs_no_state_folder(lql):
    lql("list").ok()
    assert list(lql.home.iterdir()) == []


@pytest.mark.parametrize("place", ["app/.trees/fix", "trees/fix"])
def test_a_linked_worktree_has_the_settings_of_its_repository(lql, place):
    main = lql.home / "app"
    (main / "web").mkdir(parents=True)
    (main / "web/page").touch()
    git = ["git", "-C", main, "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"], ["worktree", "add", lql.home / place]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    lql.configure('[context-map]\n"~/app/web" = {team = "ENG"}')
    (main / ".lql.toml").write_text('team = "PROD"\n[policy]\nread_only = true')
    lql.cwd = lql.home / place
    assert (lql.json("context").data["team"], lql("close PROD-43").code) == ("PROD", 8)
    lql.cwd /= "web"
    assert lql.json("context").data["team"] == "ENG"
    (lql.cwd / ".lql.toml").write_text('team = "OPS"')
    (main / ".lql.toml").write_text('workspace = "another"')
    assert (lql.json("context").data["team"], lql("view PROD-43").error["subtype"]) == ("OPS", "wrong_workspace")


@pytest.mark.parametrize(
    ("env", "said"),
    [
        ({"LQL_TIMEOUT": "0"}, "LQL_TIMEOUT"),
        ({"LQL_TIMEOUT": "3601"}, "LQL_TIMEOUT"),
        ({"LINEAR_API_KEY": "lin_api_é"}, "plain characters"),
    ],
)
def test_a_bad_variable_is_refused_before_any_request(lql, server, env, said):
    assert said in lql("list", env=env).error["message"]
    assert server.stats["requests"] == 0


@pytest.mark.parametrize(
    ("lacking", "line", "said"),
    [("cwd", "init --team ENG", "directory is gone"), ("home", "skills install --agent claude", "no home folder")],
)
def test_a_missing_folder_is_named(lql, lacking, line, said):
    host = lql.host()._replace(**{lacking: None})
    assert app.main(line.split(), host) != 0
    assert said in host.stderr.buffer.getvalue().decode()


def test_a_stored_key_is_hidden_in_a_line_that_is_refused_before_it_is_read(lql):
    lql("auth login", input=KEY, env={"LINEAR_API_KEY": None}).ok()
    assert "[key]" in lql("view", f"{KEY} too", env={"LINEAR_API_KEY": None}).err


def test_a_login_that_is_not_in_use_is_not_posted(lql):
    lql("auth login", input="lin_api_user_bob", env={"LINEAR_API_KEY": None}).ok()
    assert lql("comment PROD-43 'It is lin_api_user_bob' --allow-secret").error["subtype"] == "secret_in_text"
