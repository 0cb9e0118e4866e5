import json

import pytest

from tests.sandbox.harness import encode, names

PAGE = """query($after: String, $first: Int) {
  issues(first: $first, after: $after, filter: {state: {name: {eq: "Todo"}}}, sort: [{priority: {order: Descending}}])
  { nodes { identifier } pageInfo { hasNextPage endCursor } } }"""


def test_the_showcase_issue_has_a_bit_of_everything(api):
    issue = api.issue(
        "prod-42",
        """state { name } assignee { isMe } project { name } cycle { number isActive } labels { nodes { name } }
        children { nodes { identifier } } inverseRelations { nodes { type issue { identifier } } }
        comments { nodes { botActor { name } parent { id } } } attachments { nodes { url } }""",
    )
    assert (issue["state"]["name"], issue["assignee"]["isMe"], issue["project"]["name"]) == ("Todo", True, "Tokamak")
    assert issue["cycle"] == {"number": 3, "isActive": True}
    assert names(issue["labels"]) == {"Bug", "backend"}
    assert issue["children"]["nodes"] == [{"identifier": "PROD-44"}]
    assert issue["inverseRelations"]["nodes"] == [{"type": "blocks", "issue": {"identifier": "ENG-7"}}]
    assert [(bool(c["botActor"]), bool(c["parent"])) for c in issue["comments"]["nodes"]] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    assert "/pull/" in issue["attachments"]["nodes"][0]["url"]


@pytest.mark.parametrize(
    ("filter_", "expected"),
    [
        ('team: {key: {eqIgnoreCase: "prod"}} state: {name: {eq: "Todo"}} priority: {eq: 1}', "PROD-7 PROD-15 PROD-23"),
        ('team: {key: {in: ["prod"]}}', ""),
        ('or: [{and: [{team: {key: {eq: "ENG"}}}, {number: {eq: 7}}]}]', "ENG-7"),
        ('or: [{number: {eq: 42}, title: {containsIgnoreCase: "PDF"}}]', "PROD-42 PROD-43"),
        ("number: {in: [42, 43]} estimate: {neq: 1}", "PROD-42"),
        ("number: {in: [42, 43]} estimate: {nin: [1]}", "PROD-42 PROD-43"),
        ("number: {in: [42, 43]} assignee: {null: true}", "PROD-43"),
        ("number: {in: [42, 43]} assignee: {isMe: {eq: true}}", "PROD-42"),
        ('number: {in: [42, 43]} assignee: {displayName: {neq: "bob"}}', "PROD-42 PROD-43"),
        ('number: {in: [36, 42, 43]} labels: {every: {name: {neqIgnoreCase: "bug"}}}', "PROD-36 PROD-43"),
        ('number: {in: [36, 42, 43]} labels: {some: {name: {eq: "Bug"}}}', "PROD-42"),
        ('number: {in: [36, 42, 43]} labels: {length: {eq: 0}, some: {name: {eq: "Bug"}}}', "PROD-36"),
        ('dueDate: {lt: "P0D"}', "PROD-7 PROD-30 ENG-5"),
        ('number: {in: [1, 44]} createdAt: {gt: "-P1W"}', "PROD-44"),
        ("cycle: {isNext: {eq: true}}", "PROD-11 PROD-27 PROD-40 ENG-8"),
        ("cycle: {isPrevious: {eq: true}} number: {lt: 6}", "PROD-5 ENG-2"),
        ("hasBlockedByRelations: {eq: true}", "PROD-42"),
        ('labels: {and: [{some: {name: {eq: "Bug"}}}, {some: {name: {eq: "Small"}}}]}', "PROD-29"),
        ("hasBlockingRelations: {eq: true}", "ENG-7"),
        ("hasRelatedRelations: {eq: true}", "PROD-8 PROD-18 PROD-27 PROD-42"),
        ("hasDuplicateRelations: {eq: true}", "PROD-12"),
        ('id: {in: ["prod-7", "ENG-999"]}', "PROD-7"),
        ('title: {startsWith: "Token", notEndsWith: "x", contains: "tabs"}', "PROD-42"),
        ('comments: {some: {user: {displayName: {eq: "bob"}}}}', "PROD-42"),
        ('children: {every: {state: {type: {neq: "completed"}}}}', "PROD-42"),
        ('number: {gt: 41} subscribers: {displayName: {eq: "alex.kim"}}', "PROD-43"),
        ("number: {gt: 40} startedAt: {null: false} delegate: {null: true}", "PROD-41"),
        (
            'number: {lt: 4} project: {lead: {isMe: {eq: true}}, initiatives: {some: {id: {eq: "I-1"}}}}',
            "PROD-1 PROD-2",
        ),
        ('project: {id: {eq: "P-ENG-1"}}', "ENG-1 ENG-3 ENG-9"),
        ("parent: {number: {eq: 42}}", "PROD-44"),
    ],
)
def test_filters(api, filter_, expected):
    assert set(api.identifiers(f"filter: {{{filter_}}}")) == set(expected.split())


def test_a_comparator_with_an_undefined_variable_matches_everything(api):
    found = api.get("query($key: String) { teams(filter: {key: {eq: $key}}) { nodes { name } } }")
    assert names(found) == {"Product", "Engineering"}


def test_archived_and_disabled_rows_must_be_asked_for(api):
    assert api.identifiers("filter: {archivedAt: {null: false}}") == []
    assert api.identifiers("filter: {archivedAt: {null: false}}, includeArchived: true") == ["PROD-3"]
    everyone = names(api.get("{ users(includeDisabled: true) { nodes { name } } }"))
    assert everyone - names(api.get("{ users { nodes { name } } }")) == {"Dana Whitlock"}


@pytest.mark.parametrize(
    ("sort", "numbers"),
    [
        ("{priority: {order: Descending}}", [23, 42, 43, 36]),
        ("{priority: {order: Descending, noPriorityFirst: true}}", [36, 23, 42, 43]),
        ("{priority: {order: Ascending}}", [36, 43, 42, 23]),
        ("{dueDate: {order: Descending}}", [42, 43, 36, 23]),
        ("{assignee: {nulls: first}}", [43, 36, 23, 42]),
        ("{workflowState: {}}, {title: {order: Ascending}}", [36, 23, 42, 43]),
    ],
)
def test_sorting(api, sort, numbers):
    found = api.identifiers(f"filter: {{number: {{in: [23, 36, 42, 43]}}}}, sort: [{sort}]")
    assert found == [f"PROD-{number}" for number in numbers]


@pytest.mark.parametrize("meanwhile", ["nothing", "the last issue of each page stops matching"])
def test_paging_gives_every_row_once(api, meanwhile):
    api.sandbox.reset(issues=100)
    api.update("issue", "PROD-44", parentId=None)  # Archiving its parent would take it along.
    whole = api.get(PAGE, first=250)["nodes"]
    seen, info = [], {"hasNextPage": True, "endCursor": None}
    while info["hasNextPage"]:
        nodes, info = api.get(PAGE, first=7, after=info["endCursor"]).values()
        seen += nodes
        if meanwhile != "nothing":
            api.get("mutation($id: String!) { issueArchive(id: $id) { success } }", id=nodes[-1]["identifier"])
    assert len(whole) > 21
    assert seen == whole


def test_search_ranks_titles_first_and_reads_comments_on_request(api):
    query = """query($term: String!, $comments: Boolean) {
      searchIssues(term: $term, includeComments: $comments, first: 1) { totalCount nodes { identifier } } }"""
    assert api.get(query, term="LOCK") == {"totalCount": 2, "nodes": [{"identifier": "ENG-7"}]}
    assert api.get(query, term="prod-43")["nodes"] == [{"identifier": "PROD-43"}]
    assert api.get(query, term="212 times")["totalCount"] == 0
    assert api.get(query, term="212 times", comments=True)["nodes"] == [{"identifier": "PROD-42"}]


def test_a_search_counts_issues_before_its_filter_and_documents_after(api):
    found = api.get('{ searchIssues(term: "lock", filter: {number: {eq: 7}}) { totalCount nodes { number } } }')
    assert found == {"totalCount": 2, "nodes": [{"number": 7}]}
    for title, count in (("Session design", 1), ("Other", 0)):
        query = f'{{ searchDocuments(term: "keychain", filter: {{title: {{eq: "{title}"}}}}) {{ totalCount }} }}'
        assert api.get(query) == {"totalCount": count}


def test_a_view_applies_its_saved_filter_and_the_querys(api):
    query = "customViews(first: 1)", "issues(filter: {number: {lt: 8}}) { nodes { identifier } }"
    (view,) = api.nodes(*query)
    assert {node["identifier"] for node in view["issues"]["nodes"]} == {"PROD-5", "PROD-7", "ENG-5"}


def test_a_branch_leads_to_its_issue(api):
    query = "query($name: String!) { issueVcsBranchSearch(branchName: $name) { identifier } }"
    assert api.get(query, name=api.issue("PROD-42", "branchName")["branchName"]) == {"identifier": "PROD-42"}
    assert api.get(query, name="main") is None


def test_a_project_is_found_by_the_end_of_its_url(api):
    url = api.issue("PROD-42", "project { url }")["project"]["url"]
    assert api.get("query($id: String!) { project(id: $id) { name } }", id=url.split("/")[-1]) == {"name": "Tokamak"}


def test_one_missing_alias_nulls_all_data(api):
    status, answer = api.send('{ a: issue(id: "PROD-42") { id } b: issue(id: "PROD-999") { id } }')
    (error,) = answer["errors"]
    assert (status, answer["data"], error["path"], error["message"]) == (200, None, ["b"], "Entity not found: Issue")
    assert error["extensions"]["userPresentableMessage"] == "Could not find referenced Issue."


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (b"{", 400, "GRAPHQL_VALIDATION_FAILED"),
        (b'{"query": 1}', 400, "GRAPHQL_VALIDATION_FAILED"),
        (encode("{ viewer { "), 400, "GRAPHQL_VALIDATION_FAILED"),
        (encode("{ viewer { nope } }"), 400, "GRAPHQL_VALIDATION_FAILED"),
        (encode("subscription { viewer }"), 400, "GRAPHQL_VALIDATION_FAILED"),
        (encode(PAGE, first="many"), 400, "GRAPHQL_VALIDATION_FAILED"),
        (encode("{ issues(first: 250) { nodes { labels { nodes { id } } } } }"), 400, "INPUT_ERROR"),
        (encode(PAGE, first=251), 200, "INVALID_INPUT"),
        (encode(PAGE, after="nonsense"), 200, "INVALID_INPUT"),
        (encode('{ projects(filter: {or: [{id: {eq: "Tokamak"}}]}) { nodes { id } } }'), 200, "INVALID_INPUT"),
        (encode('{ issues(filter: {dueDate: {lt: "friday"}}) { nodes { id } } }'), 200, "INVALID_INPUT"),
    ],
)
def test_bad_requests(api, body, status, code):
    response = api.sandbox.handle("POST", "/graphql", {}, body)
    assert (response.status, json.loads(response.body)["errors"][0]["extensions"]["code"]) == (status, code)


def test_whole_floats_are_written_as_javascript_writes_them(api):
    response = api.sandbox.handle("POST", "/graphql", {}, encode('{ issue(id: "PROD-42") { number } }'))
    assert response.body == b'{"data":{"issue":{"number":42}}}'
