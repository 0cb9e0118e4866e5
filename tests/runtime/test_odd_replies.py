"""Whatever is wrong with a reply, the run ends with a result or a typed error, and never calls it a bug."""

import json
import random
from itertools import count

import pytest


def spoiling(lql, server, spoil):
    """Let `spoil(body)` change each reply before lql sees it."""
    send = server.transport(lql.clock)

    def transport(*request):
        response = send(*request)
        body = json.loads(response.body)
        spoil(body)
        return response._replace(body=json.dumps(body).encode())

    lql.transport = transport


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:1]):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


ODD = (None, None, None, {}, [], [None], "\ud800", 7, "missing")


@pytest.mark.parametrize(
    "line",
    [
        "list --team PROD",
        "view PROD-42 --comments",
        "history PROD-42",
        "project view Tokamak",
        "update PROD-42 --state Done --add-label Bug --append {n}",
        "create T{n} --team PROD --assignee me",
        "comment PROD-42 {n}",
    ],
)
def test_one_odd_value_anywhere_is_not_a_bug(lql, server, line):
    rng = random.Random(line)

    def spoil(body):
        if rng.random() < 0.7:
            (owner, key), odd = rng.choice(list(places(body))), rng.choice(ODD)
            if odd == "missing":
                del owner[key]
            else:
                owner[key] = odd

    spoiling(lql, server, spoil)
    assert 5 not in [lql(line.format(n=f"x{n}")).code for n in range(10)]
    server.forget()  # an odd id may have been sent back, for Linear to refuse


def page_of(body):
    return [value for value in body["data"].values() if "pageInfo" in value][-1]


def test_the_error_says_where_the_reply_is_odd(lql, server):
    spoiling(lql, server, lambda body: page_of(body)["nodes"].insert(0, None))
    error = lql("list").error
    assert (error["subtype"], error["message"].endswith("at nodes.0.")) == ("bad_reply", True)


@pytest.mark.parametrize(
    "info",
    [
        lambda n: {"hasNextPage": True, "endCursor": "abc"[n % 3]},
        lambda n: {"hasNextPage": True, "endCursor": f"always new {n}"},
        lambda n: {"hasNextPage": True, "endCursor": None},
        lambda n: {"hasNextPage": None, "endCursor": "a"},
    ],
)
def test_paging_that_would_not_end_is_refused(lql, server, info):
    send, numbers, first = server.transport(lql.clock), count(), []

    def same_page_forever(*request):
        first[:] = first or [send(*request)]
        body = json.loads(first[0].body)
        page_of(body)["pageInfo"] = info(next(numbers))
        return first[0]._replace(body=json.dumps(body).encode())

    lql.transport = same_page_forever
    assert lql("list --all").error["subtype"] == "bad_reply"
    assert next(numbers) < 25


@pytest.mark.parametrize(
    "errors",
    ["down", [None], [{"extensions": "x", "path": 5}], [{"message": None, "extensions": {"validationErrors": [1]}}]],
)
def test_malformed_errors_are_still_errors(lql, server, errors):
    spoiling(lql, server, lambda body: body.update(errors=errors))
    assert lql("view PROD-42").error["type"] == "api"
