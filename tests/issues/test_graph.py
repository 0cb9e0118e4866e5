import re
from itertools import pairwise


def test_the_longest_chain_is_of_open_issues_and_may_start_outside_the_selection(lql):
    lql("relate PROD-42 blocks PROD-43").ok()
    assert lql.json("graph --team PROD").data["longest_chain"] == ["ENG-7", "PROD-42", "PROD-43"]
    assert "class ENG-7 outside" in lql("graph --team PROD").out
    lql("close ENG-7").ok()
    assert "ENG-7" not in lql("graph").out
    whole = lql.json("graph --state all").data
    assert {"from": "ENG-7", "to": "PROD-42"} in whole["edges"]
    assert len(whole["longest_chain"]) == 2


def test_a_loop_ends(lql, server):
    ids = [server.issue(each)["id"] for each in ("PROD-42", "PROD-43", "ENG-7")]
    for blocker, blocked in pairwise(ids):
        link = {"issueId": blocker, "relatedIssueId": blocked, "type": "blocks"}
        server.gql("mutation($i:IssueRelationCreateInput!){issueRelationCreate(input:$i){success}}", i=link)
    assert sorted(lql.json("graph").data["longest_chain"]) == ["ENG-7", "PROD-42", "PROD-43"]


def test_a_title_stays_text(lql, server):
    title = 'a"] --> <b>`x` #1; %% direction TB'
    server.set("ENG-7", title=title)
    label = re.search(r'ENG-7\["ENG-7 ([\w #;-]*) \(', lql("graph").out)[1]
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == title
