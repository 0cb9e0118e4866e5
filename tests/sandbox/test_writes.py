import uuid

import pytest

from tests.sandbox.harness import names, refused


@pytest.mark.parametrize(
    ("team", "identifier", "state"), [("Product", "PROD-45", "Backlog"), ("Engineering", "ENG-11", "Triage")]
)
def test_a_new_issue_gets_the_next_number_and_the_default_state(api, team, identifier, state):
    issue = api.create(
        "issue", "identifier state { name } creator { isMe }", title="New", teamId=api.id_of("teams", team)
    )
    assert issue == {"identifier": identifier, "state": {"name": state}, "creator": {"isMe": True}}


def test_a_client_id_can_be_used_once(api):
    given = {"id": str(uuid.uuid4()), "title": "New", "teamId": api.id_of("teams", "Product")}
    assert api.create("issue", **given) == {"id": given["id"]}
    with refused("conflict on insert of Issue"):
        api.create("issue", **given)


def test_a_refused_create_uses_up_no_number(api):
    team = api.id_of("teams", "Product")
    with refused("LabelIds for incorrect team"):
        api.create("issue", title="New", teamId=team, labelIds=[api.id_of("issueLabels", "infra")])
    assert api.create("issue", "identifier", title="New", teamId=team) == {"identifier": "PROD-45"}


def test_aliased_mutations_stop_at_the_first_error_and_keep_what_came_before(api):
    _, answer = api.send(
        """mutation { a: issueUpdate(id: "PROD-42", input: {title: "A"}) { success }
                      b: issueUpdate(id: "PROD-43", input: {title: "B", priority: 9}) { success }
                      c: issueUpdate(id: "PROD-44", input: {title: "C"}) { success } }"""
    )
    assert (answer["data"], answer["errors"][0]["path"]) == (None, ["b"])
    assert api.identifiers('filter: {title: {in: ["A", "B", "C"]}}') == ["PROD-42"]


def test_null_clears_and_absence_keeps(api):
    issue = api.update("issue", "PROD-42", "assignee { id } priority estimate", assigneeId=None, priority=None)
    assert issue == {"assignee": None, "priority": 0, "estimate": 3}


@pytest.mark.parametrize(
    ("field", "root", "name", "message"),
    [
        ("addedLabelIds", "issueLabels", "Size", "group cannot be applied"),
        ("addedLabelIds", "issueLabels", "Large", "not exclusive child labels"),
        ("removedLabelIds", "issueLabels", "Feature", "Label not on issue"),
        ("projectId", "projects", "Observability", "does not include the issue's team"),
        ("projectMilestoneId", "projectMilestones", "Launch", "another project"),
        ("stateId", "projects", "Tokamak", "Entity not found: WorkflowState"),
    ],
)
def test_references_must_fit_the_issue(api, field, root, name, message):
    id_ = api.id_of(root, name)
    with refused(message):
        api.update("issue", "PROD-29", **{field: [id_] if field.endswith("Ids") else id_})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"stateId": "Done"}, "must be a UUID"),
        ({"title": " "}, "should not be empty"),
        ({"dueDate": "2026-02-30"}, "ISO 8601"),
        ({"parentId": "PROD-44"}, "own ancestor"),
    ],
)
def test_bad_values(api, given, message):
    with refused(message):
        api.update("issue", "PROD-42", **given)


def test_a_label_replaces_its_sibling_in_one_write(api):
    small, large = api.id_of("issueLabels", "Small"), api.id_of("issueLabels", "Large")
    issue = api.update("issue", "PROD-29", "labels { nodes { name } }", addedLabelIds=[large], removedLabelIds=[small])
    assert names(issue["labels"]) == {"Bug", "Large"}


def test_label_names_repeat_only_across_teams(api):
    assert api.create("issueLabel", "name", name="infra", teamId=api.id_of("teams", "Product")) == {"name": "infra"}
    with refused("duplicate label name"):
        api.create("issueLabel", name="FRONTEND")


def test_deleting_a_group_takes_its_labels_off_issues(api):
    api.call("issueLabelDelete", api.id_of("issueLabels", "Size"))
    assert names(api.issue("PROD-29", "labels { nodes { name } }")["labels"]) == {"Bug"}


def test_state_and_cycle_change_each_other(api):
    cycle = api.issue("PROD-42", "cycle { id }")["cycle"]["id"]
    backlog = api.id_of("workflowStates", "Backlog", "PROD")
    assert api.update("issue", "PROD-42", "cycle { id }", stateId=backlog) == {"cycle": None}
    assert api.update("issue", "PROD-42", "state { name }", cycleId=cycle) == {"state": {"name": "Todo"}}


def test_completion_is_dated_until_the_issue_reopens(api):
    done, todo = (api.id_of("workflowStates", name, "PROD") for name in ("Done", "Todo"))
    assert api.update("issue", "PROD-42", "completedAt", stateId=done)["completedAt"]
    assert api.update("issue", "PROD-42", "completedAt", stateId=todo)["completedAt"] is None


def test_a_move_renumbers_and_drops_what_belonged_to_the_old_team(api):
    api.update("issue", "PROD-32", teamId=api.id_of("teams", "Engineering"))
    selection = "identifier state { name team { key } } labels { nodes { name } } cycle { id }"
    assert api.issue("PROD-32", f"{selection} project {{ id }}") == {
        "identifier": "ENG-11",
        "state": {"name": "In Progress", "team": {"key": "ENG"}},
        "labels": {"nodes": [{"name": "Feature"}]},
        "cycle": None,
        "project": None,
    }


@pytest.mark.parametrize(("mutation", "trashed"), [("issueArchive", None), ("issueDelete", True)])
def test_archived_issues_refuse_edits_until_restored(api, mutation, trashed):
    assert api.call(mutation, "PROD-43", "entity { trashed }") == {"entity": {"trashed": trashed}}
    assert api.identifiers("filter: {number: {eq: 43}}") == []
    with refused("archived"):
        api.update("issue", "PROD-43", title="Edited")
    api.call("issueUnarchive", "PROD-43")
    assert api.update("issue", "PROD-43", "trashed archivedAt", title="Edited") == {"trashed": None, "archivedAt": None}


def test_setting_trashed_to_null_leaves_the_issue_archived(api):
    api.call("issueDelete", "PROD-43")
    issue = api.update("issue", "PROD-43", "trashed archivedAt", trashed=None)
    assert (issue["trashed"], bool(issue["archivedAt"])) == (None, True)


def test_edits_leave_history_except_just_after_a_create(api):
    history = "history { nodes { fromPriority toPriority addedLabels { name } } }"
    edit = {"priority": 1, "addedLabelIds": [api.id_of("issueLabels", "Bug")]}
    row = {"fromPriority": 3, "toPriority": 1, "addedLabels": [{"name": "Bug"}]}
    assert api.update("issue", "PROD-43", history, **edit)["history"]["nodes"] == [row]
    new = api.create("issue", title="New", teamId=api.id_of("teams", "Product"))["id"]
    assert api.update("issue", new, history, **edit)["history"]["nodes"] == []


def test_the_duplicate_state_follows_the_relation(api):
    with refused("missing duplicate relation"):
        api.update("issue", "PROD-43", stateId=api.id_of("workflowStates", "Duplicate", "PROD"))
    api.create("issueRelation", type="duplicate", issueId="PROD-43", relatedIssueId="PROD-42")
    assert api.issue("PROD-43", "state { name }") == {"state": {"name": "Duplicate"}}


@pytest.mark.parametrize(
    ("kind", "given", "connection"),
    [
        ("issueRelation", {"type": "blocks", "relatedIssueId": "ENG-7"}, "relations"),
        ("attachment", {"title": "Spec", "url": "https://example.com/spec"}, "attachments"),
    ],
)
def test_a_repeated_link_is_the_first_one(api, kind, given, connection):
    first = api.create(kind, issueId="PROD-43", **given)
    assert api.create(kind, issueId="PROD-43", **given) == first
    api.call(f"{kind}Delete", first["id"])
    assert api.issue("PROD-43", f"{connection} {{ nodes {{ id }} }}")[connection]["nodes"] == []


def test_a_thread_from_start_to_deletion(api):
    before = api.issue("PROD-43", "updatedAt")["updatedAt"]
    root = api.create("comment", "id body", issueId="PROD-43", body="- kept _as is_ \ud83d\n")
    with refused("exactlyOne"):
        api.create("comment", parentId=root["id"], body="Reply")
    reply = api.create("comment", issueId="PROD-43", parentId=root["id"], body="Reply")["id"]
    assert root["body"] == "- kept _as is_ \ud83d\n"
    assert api.issue("PROD-43", "updatedAt")["updatedAt"] > before
    assert api.update("comment", reply, "body", body="Edited") == {"body": "Edited"}
    assert api.call("commentResolve", root["id"], "comment { resolvedAt }")["comment"]["resolvedAt"]
    with refused("is a reply"):
        api.call("commentResolve", reply)
    api.call("commentDelete", root["id"])
    assert api.issue("PROD-43", "comments { nodes { id } }")["comments"]["nodes"] == []


def test_only_the_author_edits_a_comment(api):
    bobs = api.issue("PROD-42", "comments { nodes { id } }")["comments"]["nodes"][-1]["id"]
    with refused("FORBIDDEN"):
        api.update("comment", bobs, body="Mine now")


def test_a_project_and_what_surrounds_it(api):
    project = api.create("project", name="Fusion", content="- a", teamIds=[api.id_of("teams", "Product")])["id"]
    milestone = api.create("projectMilestone", name="First light", projectId=project)["id"]
    initiative = api.create("initiative", name="Energy")["id"]
    api.create("initiativeToProject", initiativeId=initiative, projectId=project)
    api.create("projectUpdate", projectId=project, body="Late", health="offTrack")
    api.create("document", title="Notes", projectId=project)
    api.update("issue", "PROD-43", projectId=project, projectMilestoneId=milestone)
    api.call("projectMilestoneDelete", milestone)
    selection = """content health status { name } initiatives { nodes { name } } documents { nodes { title } }
        issues { nodes { projectMilestone { id } } }"""
    assert api.call("projectDelete", project, f"entity {{ {selection} }}")["entity"] == {
        "content": "* a",
        "health": "offTrack",
        "status": {"name": "Backlog"},
        "initiatives": {"nodes": [{"name": "Energy"}]},
        "documents": {"nodes": [{"title": "Notes"}]},
        "issues": {"nodes": [{"projectMilestone": None}]},
    }
    assert "Fusion" not in names(api.get("{ projects { nodes { name } } }"))


@pytest.mark.parametrize(("field", "limit"), [("name", 80), ("description", 255)])
def test_project_length_limits(api, field, limit):
    project = api.id_of("projects", "Tokamak")
    assert api.update("project", project, field, **{field: "x" * limit}) == {field: "x" * limit}
    with refused("maxLength"):
        api.update("project", project, **{field: "x" * (limit + 1)})
