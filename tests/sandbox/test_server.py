import gzip
import json
import threading
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from lql.sandbox.errors import SandboxError
from lql.sandbox.server import Server
from lql.sandbox.service import Request, Service
from tests.sandbox.harness import JSON, KEY, Wire, encode

VIEWER = "{ viewer { name } }"
WHO = "{ viewer { id displayName organization { urlKey } } }"
COMMENT = 'mutation { commentCreate(input: {issueId: "PROD-43", body: "abcd"}) { success comment { body } } }'
UPLOAD = """mutation { fileUpload(contentType: "text/plain", filename: "a.txt", size: 2)
  { uploadFile { uploadUrl assetUrl headers { key value } } } }"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("served"))
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    yield server.url
    server.shutdown()
    thread.join()


@pytest.fixture
def wire(url):
    wire = Wire(url)
    with closing(wire.connection):
        wire.control("/_reset", latency_ms=0)
        yield wire


def answer(response):
    return json.loads(response.body)


def stored_comments(wire):
    data = wire.control("/_graphql", query='{ issue(id: "PROD-43") { comments { nodes { body } } } }')["data"]
    return [comment["body"] for comment in data["issue"]["comments"]["nodes"]]


def test_stats_count_the_client_and_not_the_control_routes(wire):
    responses = [wire.graphql(VIEWER), wire.graphql(COMMENT)]
    assert stored_comments(wire) == ["abcd"]
    stats = wire.stats()
    assert (stats["requests"], stats["connections"], stats["mutations"]) == (2, 1, 1)
    assert stats["bytes_out"] == sum(len(response.body) for response in responses)
    assert stats["operations"][1] == {"query": COMMENT, "variables": {}, "fields": ["commentCreate"]}


def test_a_reset_can_keep_the_data(wire):
    wire.graphql(COMMENT)
    wire.control("/_reset", data=False)
    assert (wire.stats()["requests"], stored_comments(wire)) == (0, ["abcd"])
    wire.control("/_reset")
    assert stored_comments(wire) == []


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": "Bearer lin_oauth_x"}, 200),
        ({"Authorization": "Bearer lin_api_x"}, 401),
        ({}, 401),
        (KEY | {"Host": "example.com"}, 403),
        (KEY | {"Content-Type": "text/plain"}, 415),
    ],
)
def test_who_is_answered(wire, headers, status):
    assert wire.graphql(VIEWER, headers).status == status


def test_answers_are_compressed_on_request(wire):
    query = "{ issues { nodes { title } } }"
    assert gzip.decompress(wire.graphql(query, KEY | {"Accept-Encoding": "gzip"}).body) == wire.graphql(query).body


@pytest.mark.parametrize(("connection_age", "seconds"), [(0, 0.3), (0.15, 0.15), (5, 0.1), (None, 0.1)])
def test_the_handshake_of_two_round_trips_runs_from_the_accept(connection_age, seconds):
    waits = []
    service = Service(None, latency_ms=100, wait=waits.append)
    service.answer(Request("POST", "/graphql", {"authorization": "lin_api_x"}, encode(VIEWER)), connection_age)
    assert waits == [pytest.approx(seconds)]


def test_a_new_connection_waits_for_its_handshake(wire, url):
    wire.control("/_reset", latency_ms=20)
    fresh, start = Wire(url), time.monotonic()
    with closing(fresh.connection):
        fresh.graphql(VIEWER)
    assert time.monotonic() - start >= 0.06


def test_a_key_can_name_a_user_and_another_workspace(wire):
    def who(key):
        viewer = answer(wire.graphql(WHO, {"Authorization": key}))["data"]["viewer"]
        return viewer["displayName"], viewer["organization"]["urlKey"], viewer["id"]

    alice, bob, abroad = map(who, ("lin_api_x", "lin_api_user_bob", "lin_api_workspace_client_user_alice_2"))
    assert [alice[:2], bob[:2], abroad[:2]] == [("alice", "lql-sandbox"), ("bob", "lql-sandbox"), ("alice", "client")]
    assert abroad[2] != alice[2]
    assert wire.graphql(WHO, {"Authorization": "lin_api_user_nobody"}).status == 401
    wire.graphql(COMMENT, {"Authorization": "lin_api_workspace_client"})
    assert stored_comments(wire) == []
    assert wire.control("/_graphql", query=WHO, key="lin_api_user_bob")["data"]["viewer"]["id"] == bob[2]


def test_a_taken_port_is_explained(url, tmp_path):
    with pytest.raises(SandboxError, match="Cannot listen"):
        Server(tmp_path, port=urlsplit(url).port)


def test_an_upload_must_match_its_grant_and_a_download_needs_the_key(wire):
    grant = answer(wire.graphql(UPLOAD))["data"]["fileUpload"]["uploadFile"]
    signed = {"Content-Type": "text/plain"} | {header["key"]: header["value"] for header in grant["headers"]}
    attempts = [(signed | KEY, b"hi"), ({"Content-Type": "text/plain"}, b"hi"), (signed, b"long"), (signed, b"hi")]
    assert wire.request("GET", grant["assetUrl"], KEY).status == 404
    assert [wire.request("PUT", grant["uploadUrl"], *attempt).status for attempt in attempts] == [400, 403, 400, 200]
    assert wire.request("GET", grant["assetUrl"], {}).status == 401
    assert wire.request("GET", grant["assetUrl"], KEY).body == b"hi"
    assert wire.stats()["uploads"] == 1


@pytest.mark.parametrize(
    ("fault", "status", "stored"),
    [
        ({"kind": "drop_before"}, None, []),
        ({"kind": "drop_after"}, None, ["abcd"]),
        ({"kind": "http_before", "status": 503}, 503, []),
        ({"kind": "http_after"}, 502, ["abcd"]),
        ({"kind": "hang_before", "seconds": 0.01}, None, []),
        ({"kind": "hang_after", "seconds": 0.01}, 200, ["abcd"]),
        ({"kind": "delay", "seconds": 0.01}, 200, ["abcd"]),
        ({"kind": "rate_limit"}, 400, []),
        ({"kind": "redirect", "location": "/elsewhere"}, 307, []),
        ({"kind": "partial"}, 200, ["abcd"]),
        ({"kind": "truncate_text"}, 200, ["ab"]),
        ({"kind": "success_false"}, 200, []),
        ({"kind": "null_node"}, 200, []),
    ],
)
def test_what_each_fault_answers_and_stores(wire, fault, status, stored):
    wire.control("/_fault", **fault)
    try:
        answered = wire.graphql(COMMENT).status
    except ConnectionError:
        answered = None
    assert (answered, stored_comments(wire), wire.stats()["mutations"]) == (status, stored, len(stored))


@pytest.mark.parametrize(("kind", "success"), [("success_false", False), ("null_node", True)])
def test_empty_payloads_come_without_an_error(wire, kind, success):
    wire.control("/_fault", kind=kind)
    wire.graphql(VIEWER)
    assert answer(wire.graphql(COMMENT)) == {"data": {"commentCreate": {"success": success, "comment": None}}}


def test_an_ignored_field_leaves_the_rest_of_the_input(wire):
    wire.control("/_fault", kind="ignore_field", field="priority")
    update = 'mutation { issueUpdate(id: "PROD-43", input: {priority: 1, title: "T"}) { issue { priority title } } }'
    assert answer(wire.graphql(update))["data"]["issueUpdate"]["issue"] == {"priority": 3, "title": "T"}


def test_a_partial_answer_has_data_and_an_error(wire):
    wire.control("/_fault", kind="partial")
    partial = answer(wire.graphql(VIEWER))
    assert (partial["data"], len(partial["errors"])) == ({"viewer": {"name": "Alice Moreau"}}, 1)


def test_a_rate_limit_says_when_it_ends(wire):
    wire.control("/_fault", kind="rate_limit", seconds=60)
    response = wire.graphql(VIEWER)
    assert answer(response)["errors"][0]["extensions"]["code"] == "RATELIMITED"
    assert int(response.headers["X-RateLimit-Requests-Reset"]) / 1000 == pytest.approx(time.time() + 60, abs=5)


def test_a_quota_that_refills_steadily_gives_only_its_reset(wire):
    wire.control("/_fault", kind="rate_limit", seconds=3600, retry_after=False)
    headers = wire.graphql(VIEWER).headers
    assert ("Retry-After" in headers, "X-RateLimit-Requests-Reset" in headers) == (False, True)


def test_match_skip_and_times_choose_the_requests(wire):
    wire.control("/_fault", kind="http_before", match="commentCreate", skip=1, times=2)
    statuses = [wire.graphql(query).status for query in (COMMENT, VIEWER, COMMENT, COMMENT, COMMENT)]
    assert statuses == [200, 200, 500, 500, 200]


def test_a_hanging_request_shows_in_the_stats(wire, url):
    wire.control("/_fault", kind="hang_after")
    with closing(Wire(url).connection) as victim:
        victim.request("POST", "/graphql", encode(COMMENT), JSON | KEY)
        deadline = time.monotonic() + 5
        while not (stats := wire.stats())["hanging"] and time.monotonic() < deadline:
            time.sleep(0.002)
    assert (stats["hanging"], stats["mutations"], len(stats["operations"])) == (1, 1, 1)


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "explode"},
        {"kind": "ignore_field"},
        {"kind": "partial", "time": 2},
        {"kind": "partial", "match": "isue"},
    ],
)
def test_a_misspelt_fault_is_refused(wire, fault):
    assert "error" in wire.control("/_fault", **fault)
    assert wire.stats()["pending_faults"] == 0
