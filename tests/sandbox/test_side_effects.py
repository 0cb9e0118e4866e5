"""What one mutation does to other objects, and to fields that it did not name."""

import pytest

from tests.sandbox.harness import names, refused

LABELS = "labels { nodes { name } }"


@pytest.fixture
def product(api):
    return api.id_of("teams", "Product")


@pytest.mark.parametrize(("mutation", "trashed"), [("issueArchive", None), ("issueDelete", True)])
def test_sub_issues_go_and_come_back_with_their_parent(api, mutation, trashed):
    api.update("issue", "PROD-43", parentId="PROD-44")
    api.call(mutation, "PROD-42")
    grandchild = api.issue("PROD-43", "archivedAt trashed")
    assert (bool(grandchild["archivedAt"]), grandchild["trashed"]) == (True, trashed)
    api.call("issueUnarchive", "PROD-42")
    assert api.issue("PROD-43", "archivedAt trashed") == {"archivedAt": None, "trashed": None}


def test_a_team_leaves_a_project_only_without_active_issues_and_a_restored_issue_then_loses_it(api, product):
    project = api.id_of("projects", "Tokamak")
    with refused("active issues"):
        api.update("project", project, teamIds=[product])
    for identifier in ("ENG-7", "ENG-8"):
        api.call("issueArchive", identifier)
    api.update("project", project, teamIds=[product])
    assert api.call("issueUnarchive", "ENG-7", "entity { project { id } }") == {"entity": {"project": None}}


def test_sub_documents_go_and_come_back_with_their_parent(api):
    (root,) = api.nodes("documents", "id")
    page = api.create("document", "id project { name }", title="Page", parentDocumentId=root["id"])
    assert page["project"] == {"name": "Tokamak"}
    api.call("documentDelete", root["id"])
    assert api.nodes("documents", "id") == []
    api.call("documentUnarchive", root["id"])
    assert len(api.nodes("documents", "id")) == 2


@pytest.mark.parametrize(("given", "project"), [({}, {"name": "Tokamak"}), ({"projectId": None}, None)])
def test_a_sub_issue_takes_its_parents_project_unless_told_otherwise(api, product, given, project):
    issue = api.create("issue", "project { name }", title="Part", teamId=product, parentId="PROD-42", **given)
    assert issue == {"project": project}


def test_a_relation_replaces_another_between_the_pair_and_history_has_the_codes(api):
    api.update("issue", "ENG-7", stateId=api.id_of("workflowStates", "Done", "ENG"))
    api.create("issueRelation", type="duplicate", issueId="PROD-42", relatedIssueId="ENG-7")
    issue = api.issue("ENG-7", "relations { nodes { id } } history { nodes { relationChanges { type } } }")
    codes = {change["type"] for row in issue["history"]["nodes"] for change in row["relationChanges"] or ()}
    assert (issue["relations"]["nodes"], codes) == ([], {"xr", "rx", "am"})


@pytest.mark.parametrize(
    ("kind", "reference", "field", "value", "is_cleared"),
    [
        ("issue", "PROD-42", "description", None, False),
        ("issue", "PROD-42", "description", "", True),
        ("project", "P-PROD-1", "content", "", False),
        ("project", "P-PROD-1", "description", "", True),
        ("initiative", "I-1", "content", None, False),
    ],
)
def test_which_values_clear_a_text(api, kind, reference, field, value, is_cleared):
    assert (not api.update(kind, reference, field, **{field: value})[field]) is is_cleared


def test_an_estimate_moves_to_the_teams_scale(api):
    stored = [api.update("issue", "PROD-43", "estimate", estimate=asked)["estimate"] for asked in (7, 64)]
    assert stored == [8, 8]
    with refused("zero"):
        api.update("issue", "PROD-43", estimate=0)


def test_a_status_update_without_health_reports_on_track(api):
    posted = api.create("projectUpdate", "project { health }", projectId="P-PROD-1", body="News")
    assert posted == {"project": {"health": "onTrack"}}


def test_a_projects_comments_are_found_only_from_the_root(api):
    comment = api.create("comment", "project { comments { nodes { id } } }", projectId="P-PROD-1", body="Hello")
    assert comment["project"]["comments"]["nodes"] == []
    assert api.nodes('comments(filter: {project: {name: {eq: "Tokamak"}}})', "body") == [{"body": "Hello"}]


def test_a_document_is_commented_on_through_its_content(api):
    (document,) = api.nodes("documents", "id documentContentId")
    with refused("Entity not found"):
        api.create("comment", documentContentId=document["id"], body="Wrong id")
    api.create("comment", documentContentId=document["documentContentId"], body="Why?", quotedText="15 minutes")
    (document,) = api.nodes("documents", "comments { nodes { quotedText } }")
    assert document["comments"]["nodes"] == [{"quotedText": "15 minutes"}]


def test_a_sub_teams_copy_of_a_label_follows_its_original(api, product):
    original = api.id_of("issueLabels", "frontend")
    team = api.create("team", name="Mobile", key="MOB", parentId=product)["id"]
    copy = api.id_of("issueLabels", "frontend", "MOB")
    api.create("issue", title="App", teamId=team, labelIds=[copy])
    with refused("at its source"):
        api.update("issueLabel", copy, name="web")
    api.update("issueLabel", original, name="web")
    assert names(api.issue("MOB-1", LABELS)["labels"]) == {"web"}
    api.call("issueLabelDelete", original)
    assert api.nodes('issueLabels(filter: {name: {eq: "web"}})', "id") == []


def test_a_multi_select_group_allows_several_labels_and_a_retired_one_cannot_be_added(api):
    small, large = (api.id_of("issueLabels", name) for name in ("Small", "Large"))
    api.update("issueLabel", api.id_of("issueLabels", "Size"), groupType="multiSelect")
    api.update("issueLabel", small, retiredAt="2026-01-01T00:00:00Z")
    assert names(api.update("issue", "PROD-29", LABELS, addedLabelIds=[large])["labels"]) == {"Bug", "Small", "Large"}
    with refused("retired"):
        api.update("issue", "PROD-43", addedLabelIds=[small])


def test_a_project_is_found_by_its_label(api):
    api.update("project", "P-ENG-1", labelIds=[api.id_of("projectLabels", "Internal")])
    assert api.nodes('projects(filter: {labels: {some: {name: {eq: "Internal"}}}})', "name") == [
        {"name": "Observability"}
    ]


def test_a_template_fills_in_what_the_input_leaves_out(api, product):
    (template,) = api.get("{ templates { id } }")
    given = {"teamId": product, "priority": 4, "labelIds": [api.id_of("issueLabels", "Small")]}
    issue = api.create("issue", f"title priority {LABELS}", templateId=template["id"], **given)
    assert (issue["title"], issue["priority"], names(issue["labels"])) == ("New bug", 4, {"Bug", "Small"})


def test_only_an_agent_can_be_a_delegate(api):
    assert api.update("issue", "PROD-43", "delegate { app }", delegateId=api.id_of("users", "Scout"))["delegate"]
    with refused("Only an agent"):
        api.update("issue", "PROD-43", delegateId=api.id_of("users", "Deploy Bot"))


def test_a_repeated_reaction_is_the_first_under_the_emojis_own_name(api):
    first = api.create("reaction", "id emoji", issueId="PROD-43", emoji="👍")
    assert (first["emoji"], api.create("reaction", "id emoji", issueId="PROD-43", emoji="thumbsup")) == ("+1", first)


def test_an_initiative_lists_the_projects_of_its_sub_initiatives_by_default(api):
    parent = api.create("initiative", "id status", name="Growth")
    child = api.id_of("initiatives", "Enterprise readiness")
    api.create("initiativeRelation", initiativeId=parent["id"], relatedInitiativeId=child)
    query = '{ initiative(id: "I-2") { all: projects { nodes { name } } own: projects(%s) { nodes { name } } } }'
    projects = api.get(query % "includeSubInitiatives: false")
    assert (parent["status"], names(projects["all"]), names(projects["own"])) == ("Active", {"Tokamak"}, set())
    with refused("already part"):
        api.create("initiativeToProject", initiativeId=parent["id"], projectId=api.id_of("projects", "Tokamak"))


def test_a_teammates_assignment_mention_and_comment_reach_the_inbox(api):
    bob, me = api.acting_as("bob"), api.get("{ viewer { id url } }")
    bob.update("issue", "PROD-43", assigneeId=me["id"])
    bob.create("comment", issueId="PROD-43", body=f"Yours, {me['url']}.")
    bob.create("comment", issueId="PROD-43", body="Any news?")
    api.create("comment", issueId="PROD-43", body="My own tells me nothing")
    newest = api.nodes("notifications(first: 3)", "id type")
    assert [each["type"] for each in newest] == ["issueNewComment", "issueCommentMention", "issueAssignedToYou"]
