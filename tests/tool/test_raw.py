import json

import pytest

from lql.host.http import Response

TITLE = "query($id: String!) { issue(id: $id) { title } }"
PAGES = "query($after: String) { issues(first: 20, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } } }"
RAISE = 'mutation { issueUpdate(id: "PROD-43", input: {priority: 1}) { success } }'


def test_the_document_and_its_variables_come_from_anywhere(lql):
    (lql.cwd / "q.graphql").write_text(TITLE)
    (lql.cwd / "v.json").write_text('{"id": "PROD-42"}')
    runs = [
        lql("raw", TITLE, "--var", "id=PROD-43"),
        lql("raw --file q.graphql --vars-file v.json --var id=PROD-43"),
        lql("raw", "-", "--vars", '{"id": "PROD-43"}', input=TITLE),
        lql("api", "graphql", "-f", f"query={TITLE}", "-F", "id=PROD-43"),
    ]
    assert [json.loads(run.ok().out) for run in runs] == [{"issue": {"title": "Export reports as PDF"}}] * 4


def test_paginate_joins_the_pages(lql, server):
    assert lql("raw", PAGES, "--paginate", "--jq", ".issues.nodes | unique | length").out == "53\n"
    assert server.stats["requests"] == 3


@pytest.mark.parametrize("query", ["{ viewer { name } }", PAGES.replace(" endCursor", ""), RAISE])
def test_paginate_says_what_the_document_lacks(lql, query):
    assert lql("raw", query, "--paginate").error["param"] == "--paginate"


@pytest.mark.parametrize("query", ["{ viewer {", "query A { viewer { id } } query B { viewer { id } }"])
def test_a_malformed_document_is_not_sent(lql, server, query):
    assert (lql("raw", query, "--format", "json").error["subtype"], server.stats["requests"]) == ("invalid_query", 0)


def test_a_mutation_is_journalled_as_unverified(lql):
    assert "unverified" in lql("raw", f"# query\n{RAISE}").ok().err
    assert [(row["command"], row["state"]) for row in lql.json("log").data] == [("raw", "unverified")]


def test_a_mutation_is_never_sent_twice(lql, server):
    server.fault("drop_after")
    error = lql.json("raw", RAISE).error
    assert (error["type"], server.stats["requests"]) == ("unverified", 1)
    assert lql(f"retry {error['op']}").error["subtype"] == "not_reversible"


def test_a_dry_run_sends_no_mutation(lql, server):
    lql("raw", RAISE, "--dry-run").ok()
    assert server.stats["requests"] == 0


def test_paginate_joins_rows_under_an_alias(lql):
    assert (
        lql("raw", PAGES.replace("nodes", "rows: nodes"), "--paginate", "--jq", ".issues.rows | length").out == "53\n"
    )


def test_a_variable_that_the_document_lacks_is_refused(lql):
    assert "$idd" in lql("raw", TITLE, "--var", "idd=PROD-42").error["message"]


def test_a_bad_variables_file_is_named(lql):
    (lql.cwd / "v.json").write_text("{id: 1}")
    assert lql("raw", TITLE, "--vars-file", "v.json").error["param"] == "--vars-file"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("raw '{viewer{id}}' --vars '[1]'", "not a JSON object"),
        ("raw '{viewer{id}}' --format csv", "JSON alone"),
        ("raw --var a=1", "query is missing"),
        ("raw '{viewer{id}}' --var first", "name=value"),
    ],
)
def test_a_request_that_cannot_be_sent_or_shown_is_refused(lql, line, said):
    assert said in lql(line).error["message"]


def test_a_cursor_that_is_not_passed_on_ends_the_paging(lql):
    page = {"data": {"issues": {"nodes": [], "pageInfo": {"hasNextPage": True, "endCursor": "same"}}}}
    lql.transport = lambda *request: Response(200, {}, json.dumps(page).encode())
    query = "query($after:String){issues(after:$after){nodes{id} pageInfo{hasNextPage endCursor}}}"
    assert "same page again" in lql("raw", query, "--paginate").error["message"]
