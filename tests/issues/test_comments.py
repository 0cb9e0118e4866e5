import json

import pytest


def comment_id(receipt):
    return receipt["changes"][0]["after"]


def test_a_comment_is_one_request(lql, server):
    receipt = lql.json("comment prod-43 Deployed").data
    assert (receipt["id"], receipt["verified"], server.stats["requests"]) == ("PROD-43", True, 1)
    assert server.issue("PROD-43")["comments"][0]["id"] == comment_id(receipt)


def test_a_blank_comment_is_refused(lql):
    for run in (lql("comment PROD-43"), lql("comment PROD-43 ' '"), lql("comment PROD-43", input="\n")):
        assert run.code == 2


def test_a_dry_run_finds_a_missing_issue_too(lql):
    for flags in ("", "--dry-run"):
        assert lql(f"comment PROD-999 Text {flags}").error["message"] == "PROD-999 not found."


def test_threads_are_shown_oldest_first_with_bots_as_authors(lql):
    first = lql.json("comments PROD-42").data[0]["id"]
    reply = comment_id(lql.json(f"comment reply {first} Later").data)
    lql(f"comment PROD-42 Latest --reply-to {reply}").ok()
    rows = lql("comments PROD-42").toon["comments"]
    assert [(row["thread"], row["author"]) for row in rows] == [(1, "bob"), *[(1, "alice")] * 3, (2, "Sentry (bot)")]
    assert [row["body"] for row in rows[2:4]] == ["Later", "Latest"]


def test_a_reply_must_be_on_the_issue_that_is_named(lql):
    first = lql.json("comments PROD-42").data[0]["id"]
    assert lql(f"comment PROD-43 Text --reply-to {first}").error["param"] == "--reply-to"


def test_limit_keeps_the_latest(lql):
    run = lql("comments PROD-42 --limit 1")
    assert [row["author"] for row in run.toon["comments"]] == ["Sentry (bot)"]
    assert "more" in run.toon


def test_edit_resolve_and_delete(lql, server):
    root = comment_id(lql.json("comment PROD-43 First").data)
    reply = comment_id(lql.json(f"reply {root} Second").data)
    assert lql.json(f"comment edit {reply} Changed").data["diff"].endswith("-Second\n+Changed")
    lql(f"comment resolve {reply}").ok()
    assert lql.json("comments PROD-43").data[0]["resolved"] is True
    lql(f"comment unresolve {root}").ok()
    assert lql.json("comments PROD-43").data[0]["resolved"] is False
    lql(f"comment delete {reply}").ok()
    assert server.issue("PROD-43")["bodies"] == ["First"]
    assert lql(f"comment delete {reply}").error["type"] == "not_found"


def test_an_unambiguous_name_becomes_a_mention_and_that_is_said(lql, server):
    run = lql("comment PROD-43 'Thanks, @bob.'").ok()
    assert server.issue("PROD-43")["bodies"] == ["Thanks, https://linear.app/lql-sandbox/profiles/bob."]
    assert "@bob now mentions" in run.err
    assert server.stats["requests"] == 2


@pytest.mark.parametrize(
    "body", ["@alex or @nobody or @dana", "`@bob`", "```\n@bob\n```", "me@bob.com", "npm i @bob/tool"]
)
def test_other_at_signs_stay_text(lql, server, body):
    lql("comment", "PROD-43", body).ok()
    assert server.issue("PROD-43")["bodies"] == [body]


def test_a_mention_does_not_run_into_what_follows(lql, server):
    lql("comment", "PROD-43", "@bob's patch").ok()
    assert server.issue("PROD-43")["bodies"] == ["https://linear.app/lql-sandbox/profiles/bob 's patch"]


def test_deleting_a_comment_names_the_replies_that_go_with_it(lql):
    root, reply = (comment["id"] for comment in lql.json("comments PROD-42").data[:2])
    assert lql.json(f"comment delete {root} --dry-run").data["replies"] == [reply]
    assert lql.json(f"comment delete {root}").data["replies"] == [reply]


def as_bob(lql, line):
    return comment_id(lql.json(line, env={"LINEAR_API_KEY": "lin_api_user_bob"}).data)


def parent_of(server, body):
    return next(each["parent"] for each in server.issue("PROD-43")["comments"] if each["body"] == body)


@pytest.mark.parametrize(
    ("line", "answered"),
    [
        ("comment reply PROD-43 last Answer", "Mine"),
        ("comment reply PROD-43 @bob Answer", "Second"),
        ("comment reply PROD-43 --author 'bob' Answer", "Second"),
        ("comment reply PROD-43 last --by bob Answer", "Second"),
        ("comment PROD-43 Answer --reply-to last", "Mine"),
        ("comment PROD-43 Answer --reply-to bob", "Second"),
    ],
)
def test_a_reply_names_the_latest_comment_or_an_authors_latest(lql, server, line, answered):
    ids = {body: as_bob(lql, f"comment PROD-43 {body}") for body in ("First", "Second")}
    ids["Mine"] = comment_id(lql.json("comment PROD-43 Mine").data)
    lql(line).ok()
    assert parent_of(server, "Answer") == {"id": ids[answered]}


def test_last_edits_and_deletes_only_the_callers_own_comment(lql, server):
    lql("comment PROD-43 Draft").ok()
    lql("comment edit PROD-43 last Better").ok()
    as_bob(lql, "comment PROD-43 Theirs")
    lql.follow(lql("comment edit PROD-43 last Best").error["hint"]).ok()
    assert server.issue("PROD-43")["bodies"] == ["Best", "Theirs"]
    lql.follow(lql("comment delete PROD-43 last").error["hint"]).ok()
    assert server.issue("PROD-43")["bodies"] == ["Theirs"]
    assert lql("comment delete PROD-43 mine").error["message"] == "PROD-43 has no comment by you, only by bob."


def test_deleting_the_last_comment_again_after_a_lost_reply_deletes_no_other(lql, server):
    for body in ("Keep", "Drop"):
        lql(f"comment PROD-43 {body}").ok()
    server.fault("drop_after", match="commentDelete")
    server.fault("http_before", match="comment", skip=1, times=-1)
    assert lql("comment delete PROD-43 last").code in (4, 7)
    server.forget()
    lql("comment delete PROD-43 last").ok()
    assert server.issue("PROD-43")["bodies"] == ["Keep"]


@pytest.mark.parametrize("posting", ["comment PROD-43", "project comment Tokamak"])
def test_the_url_in_a_receipt_names_its_comment(lql, server, posting):
    receipt = lql.json(f"{posting} Draft").data
    lql("comment", "edit", receipt["url"], "Final").ok()
    lql("comment", "reply", receipt["url"], "Answer").ok()
    thread = server.gql("query($id:String){comment(id:$id){body children{nodes{body}}}}", id=comment_id(receipt))
    assert thread["comment"] == {"body": "Final", "children": {"nodes": [{"body": "Answer"}]}}
    lql("comment", "delete", receipt["url"]).ok()
    assert lql("comment", "delete", receipt["url"]).error["type"] == "not_found"


@pytest.mark.parametrize("line", ["comment delete last", "comment delete PROD-42", "comment delete"])
def test_half_a_reference_is_refused(lql, server, line):
    assert (lql(line).code, server.stats["mutations"]) == (2, 0)


def test_first_gives_the_earliest_comments(lql):
    assert lql.json("comments PROD-42 --first 1").ids == lql.json("comments PROD-42").ids[:1]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("comments PROD-42 --first 1 --limit 1", "--first"),
        ("comment delete PROD-42 mine --author bob", "each names a comment"),
        ("comment delete", "Which comment?"),
        ("comment delete PROD-42", "Which comment?"),
        ("comment delete last", "Which issue"),
    ],
)
def test_two_ways_to_choose_comments_are_refused(lql, server, line, said):
    assert said in lql(line).error["message"]
    assert server.stats["mutations"] == 0


@pytest.mark.parametrize("verb", ["edit", "delete", "resolve", "unresolve"])
def test_the_author_says_which_comment(lql, server, teammate, verb):
    lql("comment PROD-43 Mine").ok()
    teammate("comment PROD-43 Later").ok()
    if verb == "unresolve":
        lql("comment resolve PROD-43 mine").ok()
    (lql.cwd / "text.md").write_text("Edited")
    before = server.issue("PROD-43")["comments"]
    lql(f"comment {verb} PROD-43 --author alice" + " --file text.md" * (verb == "edit")).ok()
    after = server.issue("PROD-43")["comments"]
    assert [each["body"] for each in before if each not in after] == ["Mine"]


def test_a_reply_takes_an_attachment(lql, server):
    (lql.cwd / "trace.txt").write_text("A trace")
    lql("comment reply PROD-42 last See --attach trace.txt").ok()
    assert "trace.txt" in server.issue("PROD-42")["bodies"][-1]


def test_an_author_must_be_one_person(lql):
    for name in ("alex.kim", "alex.rivera"):
        lql("comment", "PROD-42", f"From {name}", env={"LINEAR_API_KEY": f"lin_api_user_{name}"}).ok()
    assert "More than one author" in lql("comment reply PROD-42 @alex Agreed").error["message"]


@pytest.mark.parametrize("key", ["parentId", "projectId"])
def test_a_null_for_a_comment_is_not_offered_as_a_change_to_its_issue(lql, key):
    assert "update" not in lql("comment", f'{{"issueId": "PROD-44", "body": "Fine", "{key}": null}}').error["hint"]


def test_a_second_command_is_not_offered_as_part_of_a_comment(lql):
    assert "&&" not in lql("comment", "PROD-42", "Done", "&&", "lql", "close").error["hint"]


@pytest.mark.parametrize(
    "line", ["comment edit {} New", "comment reply {} Yes", "comment resolve {}", "react {} eyes", "comment delete {}"]
)
@pytest.mark.parametrize("handle", ["0abc1234", "12345678"])
def test_the_id_that_a_list_shows_is_short_and_names_the_comment(lql, server, line, handle):
    uuid = post_with_id(server, f"{handle}-0000-4000-8000-000000000000")
    shown = [lql(read).toon["comments"][-1]["id"] for read in ("comments PROD-42", "view PROD-42 --comments")]
    assert (shown, lql.json("comments PROD-42").data[-1]["id"]) == ([handle, handle], uuid)
    before = server.records()
    lql(line.format(f"PROD-42 {handle}")).ok()
    after = server.records()
    changed = [(key, after.get(key)) for key in {*before, *after} if before.get(key) != after.get(key)]
    assert uuid in str(changed)


def test_comments_whose_ids_start_alike_are_shown_with_the_whole_id(lql, server):
    uuids = [post_with_id(server, f"0abc1234-0000-4000-8000-00000000000{n}") for n in (1, 2)]
    assert lql("comments PROD-42 --limit 1").toon["comments"][0]["id"] in uuids


def post_with_id(server, uuid):
    new = {"id": uuid, "issueId": "PROD-42", "body": "Mine"}
    server.gql("mutation($new:CommentCreateInput!){commentCreate(input:$new){success}}", new=new)
    return uuid


@pytest.mark.parametrize(
    "line",
    ["comment reply PROD-43 last '@bob Will do' --resolve", "comment PROD-43 '@bob Will do' --reply-to last --resolve"],
)
def test_a_reply_resolves_its_thread_in_the_same_write(lql, server, line):
    lql("comment PROD-43 Please").ok()
    lql("comment reply PROD-43 last Indeed").ok()

    def thread():
        return {each["body"].split()[-1]: bool(each["resolvedAt"]) for each in server.issue("PROD-43")["comments"]}

    receipt = lql(line)
    assert (thread(), "@bob Will do" in receipt.ok().out) == ({"Please": True, "Indeed": False, "do": False}, True)
    lql(f"undo {receipt.toon['op']}").ok()
    assert thread() == {"Please": False, "Indeed": False}
    assert lql("comment PROD-43 Done --resolve").code == 2


def handles(lql):
    return [row["id"] for row in lql("comments PROD-42").toon["comments"]]


def test_a_cut_goes_by_time_and_a_reply_says_what_it_answers(lql):
    root, answer, alert = handles(lql)
    newest = comment_id(lql.json(f"comment reply PROD-42 {root} Newest").data)[:8]
    for flags, kept in {"--latest": [newest], "--last 2": [newest, alert], "--first 3": [root, answer, alert]}.items():
        assert [each[:8] for each in lql.json(f"comments PROD-42 {flags}").ids] == kept
        assert [each["id"][:8] for each in json.loads(lql(f"comments PROD-42 {flags} --json").out)] == kept
    for form in ("toon", "table", "markdown"):
        assert f"{root} Three customers" in lql(f"comments PROD-42 --last 2 --format {form}").out


def test_a_reply_that_resolves_has_one_receipt(lql):
    root = handles(lql)[0]
    line = "comment reply PROD-42 @alice Done --resolve"
    first, second = lql.json(line).data, lql.json(line).data
    assert [change["field"] for change in first["changes"]] == ["comment", "comment.resolved"]
    assert (first["thread"][:8], second) == (root, first | {"repeat": True})
    assert lql.json("log").data[0]["id"] == "PROD-42"
    assert lql(f"undo {first['op']} --format ids").ok().out == "PROD-42\n"
    assert lql(f"comment resolve PROD-42 {root}").toon["thread"] == root
    assert lql("comment reply PROD-42 @bob More --resolve --format ids").out == "PROD-42\n"


def test_a_comments_id_is_not_posted_as_text_but_a_commits_is(lql, server):
    uuid = lql.json("comments PROD-42").ids[0]
    for line in (f"comment PROD-42 {uuid[:8]}", f"reply PROD-42 {uuid[:8]}", f"comment PROD-42 --body {uuid}"):
        assert lql(line).error["hint"].startswith(f"lql comment reply PROD-42 {uuid[:8]}")
    assert server.stats["mutations"] == 0
    lql("comment PROD-43", input=uuid[:8]).ok()
    lql("comment PROD-43 1234e567").ok()
    lql("comment PROD-42", input=uuid[:8]).ok()
    assert server.issue("PROD-43")["bodies"] == [uuid[:8], "1234e567"]


@pytest.mark.parametrize(("rest", "piped"), [("'Will do'", ""), ("--body 'Will do'", ""), ("", "Will do")])
def test_a_comments_id_beside_a_text_is_offered_as_a_reply(lql, rest, piped):
    root = handles(lql)[0]
    receipt = lql.follow(lql(f"comment PROD-42 {root} {rest}", input=piped).error["hint"]).toon
    assert (receipt["reply_to"], receipt["changes"][0]["after"][9:]) == (root, "Will do")


@pytest.mark.parametrize("word", ["2", "271a9"])
@pytest.mark.parametrize(
    ("line", "piped"),
    [
        *((f"{verb} PROD-42 {{}} 'Will do'", "") for verb in ("comment reply", "reply", "comment edit")),
        *((f"comment {verb} PROD-42 {{}}", "") for verb in ("reply", "resolve", "delete")),
        ("comment reply PROD-42 {}", "Will do"),
    ],
)
def test_a_threads_number_or_part_of_an_id_leads_to_the_ids(lql, line, piped, word):
    error = lql(line.format(word), input=piped).error
    assert error["message"].startswith(f"'{word}' names no comment")
    assert error["hint"].endswith("lql comments PROD-42")


def test_a_name_without_its_at_sign_is_not_joined_to_the_reply(lql):
    assert lql("comment reply PROD-42 bob 'Will do'").error["message"].startswith("'bob' names no comment")


def test_a_comment_that_is_deleted_already_is_not_found(lql):
    line = f"comment delete PROD-42 {handles(lql)[2]}"
    lql(line).ok()
    error = lql(line).error
    assert (error["type"], line[-8:] in error["message"]) == ("not_found", True)


def test_the_fields_after_json_are_never_the_text(lql, server):
    assert lql("comment PROD-43 --json id,url").code == 2
    assert list(lql("comment PROD-43 Shipped --json id,url").lines[0]) == ["id", "url"]
    assert lql("comments PROD-43 --json author,body").lines == [[{"author": "alice", "body": "Shipped"}]]
    assert lql("comments PROD-43 --json body").lines == [[{"body": "Shipped"}]]
    lql("comment PROD-43 --json Deployed").ok()
    assert server.issue("PROD-43")["bodies"] == ["Shipped", "Deployed"]


@pytest.mark.parametrize("line", ["undo 2", "undo --agent a --since 1h"])
def test_an_undo_keeps_a_reply_that_was_answered_in_its_thread(lql, server, line):
    lql("comment PROD-43 Which?").ok()
    lql("comment reply PROD-43 last 'Shall we ship B?' --agent a").ok()
    answering = lql.json("comment reply PROD-43 last 'Yes to that' --agent b").data["op"]
    assert (lql(line).code, len(server.issue("PROD-43")["bodies"])) == (6, 3)
    lql(f"undo {answering}").ok()
    lql(line).ok()
    assert server.issue("PROD-43")["bodies"] == ["Which?"]
