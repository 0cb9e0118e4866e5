"""One write, several objects: each is named, comes back on undo, and is spared if someone else added it."""

import pytest

from tests.writes.scenes import written


@pytest.fixture
def tree(lql):
    """A parent, its child and grandchild, and a child that is archived already."""
    parent = lql.json("create Parent --team PROD").data["id"]
    child, old = (lql.json(f"create {title} --parent {parent}").data["id"] for title in ("Child", "Old"))
    grandchild = lql.json(f"create Grandchild --parent {child}").data["id"]
    lql(f"archive {old}").ok()
    return parent, child, grandchild, old


def put_away(server, identifiers):
    return [bool(server.issue(each)["archivedAt"]) for each in identifiers]


@pytest.mark.parametrize("verb", ["delete", "archive"])
def test_sub_issues_are_named_and_undo_restores_just_those(lql, server, tree, verb):
    parent, child, grandchild, _ = tree
    assert lql.json(f"{verb} {parent} --dry-run").data["sub_issues"] == [child, grandchild]
    receipt = lql.json(f"{verb} {parent}").data
    assert (receipt["id"], receipt["sub_issues"], put_away(server, tree)) == (parent, [child, grandchild], [True] * 4)
    assert lql.json("undo", receipt["op"]).data["id"] == parent
    assert put_away(server, tree) == [False, False, False, True]


def test_restoring_names_all_that_comes_back(lql, server, tree):
    lql(f"archive {tree[0]}").ok()
    receipt = lql.json(f"unarchive {tree[0]}").data
    assert sorted(receipt["sub_issues"]) == sorted(tree[1:])
    lql("undo", receipt["op"]).ok()
    assert put_away(server, tree) == [True] * 4


def test_a_lost_reply_still_names_the_sub_issues(lql, server, tree):
    server.fault("drop_after", match="issueDelete")
    assert lql.json(f"delete {tree[0]}").data["sub_issues"] == list(tree[1:3])


def test_undo_spares_a_sub_issue_or_a_comment_that_was_added_later(lql, server):
    made = lql.json("create Parent --team PROD").data
    server.set("PROD-43", parentId=made["id"])
    assert "PROD-43" in lql("undo", made["op"]).error["message"]
    assert put_away(server, ["PROD-43", made["id"]]) == [False, False]


def test_undo_spares_a_project_that_has_been_given_an_issue(lql):
    op = written(lql, "project create Fresh --team PROD")
    lql("update PROD-43 --project Fresh").ok()
    assert lql("undo", op).error["subtype"] == "changed_since"


def test_a_replaced_relation_is_named_and_comes_back(lql, server):
    lql("relate PROD-43 blocks ENG-4").ok()
    receipt = lql.json("relate PROD-43 related ENG-4").data
    assert receipt["replaced"] == ["PROD-43 blocks ENG-4"]
    lql("undo", receipt["op"]).ok()
    assert server.issue("PROD-43")["relations"] == {("blocks", "ENG-4")}


def test_undo_does_not_replace_a_newer_relation(lql, server):
    lql("relate PROD-43 blocks ENG-4").ok()
    op = written(lql, "unlink PROD-43 ENG-4")
    lql("relate PROD-43 related ENG-4").ok()
    assert (lql("undo", op).code, server.issue("PROD-43")["relations"]) == (6, {("related", "ENG-4")})


def test_two_relations_for_one_pair_are_refused(lql, server):
    assert lql("update PROD-43 --blocks ENG-4 --related-to ENG-4").code == 2
    plan = '[{"ref":"a","title":"A","blocks":"b"},{"ref":"b","title":"B","related_to":"a"}]'
    assert (lql("apply - --team PROD", input=plan).code, server.stats["mutations"]) == (2, 0)


def test_a_sub_document_is_named(lql, server):
    parent = lql.json("document view 'Session design' --fields uuid").data["uuid"]
    server.gql('mutation($id:String){documentCreate(input:{title:"Page",parentDocumentId:$id}){success}}', id=parent)
    assert lql.json("document delete 'Session design'").data["sub_documents"] == ["Page"]


@pytest.mark.parametrize(
    "line", ["update PROD-43 --priority 1", "comment PROD-43 Hello", "relate PROD-43 blocks ENG-4"]
)
def test_a_write_to_a_trashed_issue_says_so(lql, line):
    lql("delete PROD-43").ok()
    assert "trash" in lql(line).err
