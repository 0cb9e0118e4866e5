import re

import pytest

from lql.host.http import Response


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("http_before", {"status": 502}),
        ("drop_before", {}),
        ("hang_before", {"seconds": 2}),
        ("rate_limit", {"seconds": 1}),
    ],
)
def test_a_read_waits_out_a_passing_fault(lql, server, kind, options):
    server.fault(kind, **options)
    lql.transport = server.transport(lql.clock, timeout=1)
    assert lql.json("view PROD-42", env={"LQL_TIMEOUT": "1"}).data["id"] == "PROD-42"
    assert server.stats["requests"] == 2


def test_a_lasting_fault_ends_as_a_retryable_error(lql, server):
    server.fault("http_before", status=503, times=-1)
    run = lql.json("list", env={"LQL_TIMEOUT": "0.4"})
    assert (run.code, run.out, run.error["subtype"], run.error["retryable"]) == (4, "", "server_error", True)


def test_a_long_rate_limit_returns_at_once_with_the_wait(lql, server):
    server.fault("rate_limit", seconds=900)
    error = lql.json("list").error
    assert (error["type"], server.stats["requests"]) == ("rate_limit", 1)
    assert 890 < error["retry_after_seconds"] <= 901


def test_data_beside_an_error_is_not_passed_off_as_whole(lql, server):
    server.fault("partial", times=-1)
    run = lql("list", env={"LQL_TIMEOUT": "0.4"})
    assert run.code != 0
    assert run.out == ""


def test_a_refused_key_points_to_doctor(lql):
    run = lql("list", env={"LINEAR_API_KEY": "not-a-real-key-at-all"})
    assert (run.code, run.error["subtype"]) == (3, "bad_key")
    assert "lql doctor" in run.error["hint"]


def test_an_oauth_token_is_sent_as_a_bearer(lql):
    lql("whoami", env={"LINEAR_API_KEY": "lin_oauth_0123456789"}).ok()


def test_the_widest_query_stays_under_the_complexity_cap(lql, server):
    server.reset(issues=60)
    assert len(lql.json("list --state all --all --fields id,labels,relations,children,links,comments").ids) == 113


def answering(lql, server, change):
    """Let each reply of the sandbox pass through `change`, as text."""
    send = server.transport(lql.clock)

    def transport(*request):
        response = send(*request)
        return Response(response.status, response.headers, change(response.body.decode()).encode())

    lql.transport = transport


@pytest.mark.parametrize(
    ("line", "old", "new", "said"),
    [
        ("list --view 'Urgent bugs'", '"modelName": ?"Issue"', '"modelName":"Project"', "shows projects"),
        ("update PROD-43 --label Bug", '"retiredBy": ?null', '"retiredBy":{"id":"someone"}', "is retired"),
        ("comment PROD-43 Late", '"trashed": ?(null|false)', '"trashed":true', "is in the trash"),
    ],
)
def test_what_only_linear_can_hold_is_named(lql, server, line, old, new, said):
    answering(lql, server, lambda body: re.sub(old, new, body))
    assert said in lql(line).err


@pytest.mark.parametrize(("times", "code"), [(3, 0), (-1, 4)])
def test_a_cursor_that_is_refused_is_tried_again(lql, server, times, code):
    server.reset(issues=300)
    server.fault("unknown_cursor", skip=1, times=times)
    assert lql("list --state all --all --fields id").code == code


def test_a_key_that_was_not_expanded_is_named_and_not_sent(lql, server):
    error = lql("list", env={"LINEAR_API_KEY": "${LINEAR_API_KEY}"}).error
    assert ("a variable that was not expanded" in error["message"], server.stats["requests"]) == (True, 0)
