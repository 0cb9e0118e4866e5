"""OAuth logins, against the served sandbox's authorisation server."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

import pytest

from lql.host.http import Response
from tests.harness import KEY, finish

HOME = "lql-sandbox"
AS_APP, SECRET = "auth login --client-credentials --client-id scout", "scout-secret"
DAY = 86_400


@pytest.fixture
def lql(lql):
    del lql.env["LINEAR_API_KEY"]
    return lql


def visit(url):
    """One request of a browser: the status, and where it is sent next."""
    parts = urlsplit(url)
    connection = HTTPConnection("127.0.0.1", parts.port, timeout=20)
    connection.request("GET", f"{parts.path}?{parts.query}")
    with connection.getresponse() as reply:
        return reply.status, reply.getheader("Location")


def begin_login(lql, *flags, **streams):
    process = lql.start(
        "auth", "login", "--oauth", "--client-id", "cli", "--no-browser", "--port", 0, *flags, **streams
    )
    return process, process.stderr.readline().decode().removeprefix("open: ").strip()


def log_in(lql):
    process, url = begin_login(lql)
    assert visit(visit(url)[1])[0] == 200
    return finish(process).ok()


def login_file(lql):
    (path,) = (lql.home / ".config/lql/logins").glob("*.json")
    return path


def tokens(lql):
    stored = json.loads(login_file(lql).read_text())
    return [stored["key"], stored["oauth"]["refresh_token"] or stored["oauth"]["client_secret"]]


def files_with(lql, secrets):
    files = (path for path in lql.home.parent.rglob("*") if path.is_file())
    return [path for path in files if any(secret.encode() in path.read_bytes() for secret in secrets)]


def test_a_browser_login_uses_pkce_and_heeds_only_its_own_redirect(lql, server):
    process, url = begin_login(lql)
    asked = parse_qs(urlsplit(url).query)
    assert url.startswith(server.url.replace("graphql", "oauth/authorize?"))
    assert (asked["scope"], asked["code_challenge_method"]) == (["read,write"], ["S256"])
    assert visit(f"{asked['redirect_uri'][0]}?code=old&state=old")[0] == 400
    visit(visit(url)[1])
    run = finish(process)
    assert (run.toon["user"], lql.json("whoami").data["handle"]) == ("alice", "alice")
    assert not any(token in run.out + run.err for token in tokens(lql))
    assert [path.stat().st_mode & 0o77 for path in files_with(lql, tokens(lql))] == [0]


@pytest.mark.parametrize(
    ("pasted", "code"),
    [(lambda url: url, 0), (lambda url: f"{url}x", 3), (lambda url: url.replace("code=", "error=access_denied&x="), 3)],
    ids=["its answer", "another login's", "denied"],
)
def test_without_a_browser_the_address_is_pasted(lql, pasted, code):
    process, url = begin_login(lql, stdin=subprocess.PIPE)
    process.stdin.write(f"{pasted(visit(url)[1])}\n".encode())
    process.stdin.flush()
    assert (finish(process).code, lql("whoami").code) == (code, code)


def test_an_app_logs_in_with_a_secret_from_stdin_or_the_environment(lql, server):
    assert lql(AS_APP, input="a-wrong-secret").error["subtype"] == "bad_key"
    assert lql(AS_APP).error["subtype"] == "missing_argument"
    as_argument = lql(f"{AS_APP} --client-secret {SECRET}")
    assert (as_argument.code, SECRET in as_argument.err) == (2, False)
    assert lql.json(AS_APP, input=f"{SECRET}\r\n", env={"LINEAR_CLIENT_SECRET": "an-old-secret"}).data["app"]
    assert lql.json(AS_APP, env={"LINEAR_CLIENT_SECRET": SECRET}).data["user"] == "scout"
    server.expire_tokens()
    assert lql.json("whoami").data["handle"] == "scout"


@pytest.mark.parametrize("lose_reply", [False, True])
def test_a_refused_token_is_renewed_and_the_write_lands_once(lql, server, lose_reply):
    log_in(lql)
    server.expire_tokens()
    if lose_reply:
        server.fault("drop_after", match="oauth")
    lql("comment PROD-43 Once").ok()
    assert server.issue("PROD-43")["bodies"].count("Once") == 1


def test_a_token_is_renewed_before_it_ends_and_used_while_that_fails(lql, server):
    log_in(lql)
    first, lql.clock.skipped = tokens(lql), DAY - 100
    server.fault("http_before", match="oauth")
    lql("whoami").ok()
    assert tokens(lql) == first
    server.forget()
    lql("whoami").ok()
    assert (server.stats["requests"], set(first) & set(tokens(lql))) == (1, set())


@pytest.mark.parametrize("state", [None, "elsewhere"])
def test_the_journal_follows_a_login_through_refreshes_and_holds_no_token(lql, server, state):
    log_in(lql)
    lql.env["LQL_STATE_DIR"], seen = state, tokens(lql)
    op = lql.json("update PROD-43 --title Changed").data["op"]
    server.expire_tokens()
    lql("whoami").ok()
    lql(f"undo {op}").ok()
    assert server.issue("PROD-43")["title"] != "Changed"
    for token in tokens(lql):
        run = lql("comment", "PROD-43", f"It is {token}")
        assert (run.error["subtype"], token in run.out + run.err) == ("secret_in_text", False)
        raw = 'mutation($t:String){issueUpdate(id:"PROD-43",input:{title:$t}){success}}'
        assert lql("raw", raw, "--var", f"t={token}").error["subtype"] == "secret_in_text"
    assert files_with(lql, seen + tokens(lql)) == [login_file(lql)]


def test_undo_does_not_put_a_new_token_where_an_old_one_was(lql, server):
    log_in(lql)
    server.set("PROD-43", title=f"Leaked {tokens(lql)[0]}")
    op = lql.json("update PROD-43 --title Mended").data["op"]
    server.expire_tokens()
    lql("whoami").ok()
    assert (lql(f"undo {op}").error["subtype"], server.issue("PROD-43")["title"]) == ("secret_in_text", "Mended")


@pytest.mark.parametrize("how", ["threads", pytest.param("processes", marks=pytest.mark.slow)])
def test_sixteen_agents_share_one_refresh(lql, server, how):
    log_in(lql)
    server.expire_tokens()
    server.forget()
    server.fault("delay", match="oauth", seconds=3 if how == "processes" else 0.3)
    run = lql.process if how == "processes" else lql
    with ThreadPoolExecutor(16) as pool:
        codes = list(pool.map(lambda n: run("whoami", env={"LQL_STATE_DIR": f"state{n}"}).code, range(16)))
    assert (codes, server.stats["token_requests"]) == ([0] * 16, 1)


def test_a_refresh_that_could_not_be_stored_is_not_made(lql, server):
    log_in(lql)
    server.expire_tokens()
    server.forget()
    (lock,) = login_file(lql).parent.glob("*.lock")
    lock.unlink()
    lock.mkdir()
    assert (lql("whoami").error["subtype"], server.stats["token_requests"]) == ("bad_config", 0)


@pytest.mark.parametrize(
    "body", [b"<html>", b"[]", b"null", b'{"access_token":7}', b'{"access_token":"a\\nb"}', b"\xff"]
)
def test_an_odd_answer_to_a_refresh_leaves_the_login_as_it_was(lql, server, body):
    lql(AS_APP, input=SECRET).ok()
    before, real = tokens(lql), server.transport(lql.clock)
    lql.transport = lambda method, url, *rest: Response(200, {}, body) if "oauth" in url else real(method, url, *rest)
    server.expire_tokens()
    assert (lql("whoami").error["subtype"], tokens(lql)) == ("unreachable", before)


def test_tokens_go_only_to_the_endpoint_of_the_login(lql, server):
    real, urls = server.transport(lql.clock), set()
    lql.transport = lambda method, url, *rest: urls.add(url) or real(method, url, *rest)
    lql(AS_APP, input=SECRET).ok()
    server.expire_tokens()
    other = server.url.replace("127.0.0.1", "localhost")
    assert lql("whoami", env={"LINEAR_API_URL": other}).error["subtype"] == "missing_key"
    server.fault("redirect", match="oauth", location=other)
    lql("whoami").ok()
    lql(f"auth logout {HOME}").ok()
    assert urls == {server.url.replace("graphql", route) for route in ("graphql", "oauth/token", "oauth/revoke")}


def test_logout_revokes_both_tokens_or_keeps_the_login(lql, server):
    log_in(lql)
    path = login_file(lql)
    copy = path.read_bytes()
    server.fault("http_before", match="oauth")
    assert (lql(f"auth logout {HOME}").error["subtype"], path.exists()) == ("unreachable", True)
    assert lql.json(f"auth logout {HOME}").data["revoked"]
    assert not path.exists()
    path.write_bytes(copy)
    assert "auth login --oauth --client-id cli" in lql("whoami").error["hint"]
    lql(f"auth logout {HOME}").ok()


def test_logout_fails_while_linear_still_accepts_the_token(lql, server):
    lql(AS_APP, input=SECRET).ok()
    server.fault("http_before", match="oauth", status=400)
    lql.follow(lql(f"auth logout {HOME}").error["hint"]).ok()
    assert lql.json("auth list").data == []


def test_a_login_of_format_1_opens(lql, server):
    lql("auth login", input=KEY).ok()
    login_file(lql).write_text(json.dumps({"workspace": HOME, "endpoint": server.url, "key": KEY, "user": "alice"}))
    assert lql.json("whoami").data["handle"] == "alice"


def test_what_another_actor_wrote_through_this_journal_is_not_a_repeat(lql, server):
    lql("auth login", input="lin_api_user_bob").ok()
    lql("comment PROD-43 Hi").ok()
    lql(AS_APP, input=SECRET).ok()
    for _ in range(2):
        lql("comment PROD-43 Hi").ok()
    assert server.issue("PROD-43")["bodies"] == ["Hi", "Hi"]
