import pytest

from tests.writes.scenes import pulled

DESIGN = "'Session design'"


def comment_inline(server, owner):
    if owner == "document":
        place = {
            "documentContentId": server.gql("{documents{nodes{documentContentId}}}")["documents"]["nodes"][0][
                "documentContentId"
            ]
        }
    else:
        place = {"issueId": "PROD-43"}
    made = {"body": "Why?", "quotedText": "15 minutes", **place}
    return server.gql("mutation($i:CommentCreateInput!){commentCreate(input:$i){comment{id}}}", i=made)[
        "commentCreate"
    ]["comment"]["id"]


def test_a_document_has_threads(lql):
    assert lql.json(f"document comment {DESIGN} Why?").data["id"] == "Session design"
    (question,) = lql.json(f"document view {DESIGN} --comments").data["comments"]
    lql(f"comment reply {question['id']} Because").ok()
    thread = lql.json(f"document view {DESIGN} --comments").data["comments"]
    assert [(each["body"], each["reply_to"]) for each in thread] == [("Why?", None), ("Because", question["id"])]


def test_a_search_reads_the_text(lql):
    lql("document create Runbook --project Observability -d 'Look in the keychain'").ok()
    assert {row["title"] for row in lql.json("document search keychain").data} == {"Runbook", "Session design"}
    assert [row["title"] for row in lql.json("document search keychain --project Tokamak").data] == ["Session design"]
    assert lql.json("document search walrus").data == []


@pytest.mark.parametrize(("owner", "line"), [("document", f"document update {DESIGN}"), ("issue", "update PROD-43")])
def test_changing_a_text_with_open_inline_comments_needs_consent(lql, server, owner, line):
    assert "inline" not in lql(f"{line} --append One").ok().err
    comment = comment_inline(server, owner)
    assert lql(f"{line} --append Two").error["param"] == "--detach-comments"
    warned = lql(f"{line} --append Two --detach-comments").ok().err
    assert "1 open inline comment" in warned
    assert "15 minutes" in lql.follow(warned).ok().out
    assert (
        "inline" not in lql(f"{line} --priority 1" if owner == "issue" else f"{line} --project Observability").ok().err
    )
    lql(f"comment resolve {comment}").ok()
    assert "inline" not in lql(f"{line} -d Two").ok().err


def test_a_pushed_text_and_a_plan_need_that_consent_too(lql, server):
    comment_inline(server, "issue")
    copy = pulled(lql, "PROD-43")
    copy.write_text("Pushed")
    (lql.cwd / "plan.json").write_text('[{"id": "PROD-43", "description": "Planned"}]')
    for line, text in ((f"push {copy}", "Pushed"), ("apply plan.json", "Planned")):
        assert "open inline comment" in lql(line).err
        assert server.issue("PROD-43")["description"] != text
        lql(f"{line} --detach-comments").ok()
        assert server.issue("PROD-43")["description"] == text


def test_a_document_with_no_text_takes_no_comment(lql):
    lql("document create Blank --project Tokamak").ok()
    assert "no text yet" in lql("document comment Blank Hello").error["message"]


@pytest.mark.parametrize("owner", ["--project Tokamak", "--project Observability", "--issue PROD-43"])
def test_of_namesakes_the_one_in_the_named_owner_is_changed(lql, owner):
    owners = ("--project Tokamak", "--project Observability", "--issue PROD-43")
    for each in owners:
        lql(f"document create Runbook {each} -d Old").ok()
    lql(f"document update Runbook {owner} -d New").ok()
    for each in owners:
        rows = lql.json(f"document list {each} --fields title,description").data
        assert [row["description"] for row in rows if row["title"] == "Runbook"] == ["New" if each == owner else "Old"]


@pytest.mark.parametrize("change", ["-d New", "--project Tokamak", "--project 'Billing Portal' -d New"])
def test_namesakes_are_told_apart_by_their_owners(lql, change):
    for project in ("Tokamak", "Observability"):
        lql(f"document create Runbook --project {project} -d Old").ok()
    error = lql(f"document update Runbook {change}").error
    for row in lql.json("document list --title Runbook --fields id,project").data:
        assert f"Runbook in {row['project']} ({row['id']})" in error["message"]
        assert row["id"] in error["hint"]


@pytest.mark.parametrize("line", ["delete 'ADR 8'", "update 'ADR 8' -d Eight", "update 'ADRs 7' -d Eight"])
def test_a_write_is_never_offered_on_a_neighbour(lql, line):
    lql("document create 'ADR 7' --project Tokamak").ok()
    assert lql(f"document {line}").error["hint"] == "Did you mean ADR 7?"


def test_a_document_is_moved_to_one_owner(lql, server):
    run = lql("document update 'Session design' --project Observability --issue PROD-43")
    assert (run.code, server.stats["mutations"]) == (2, 0)
