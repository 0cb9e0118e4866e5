"""Claims are stored in Linear, so each release must read what the others write."""

import json

from tests.queue.test_claim import holder, placed

TODO = "a671f061-32c3-41a4-b397-6ad841cc47b1"
WRITTEN_BY_0_2_0 = {
    "8c1c9a0c-f072-49d4-96ed-c89bacfb5792": (
        f'Claimed by `a`.\n\n`lql-claim [1,0,"claim","a","dbb10973","{TODO}",false]`'
    ),
    "9b32bb9c-4083-48ce-b486-09e16ff6d0b9": 'Released by `a`.\n\n`lql-claim [2,1,"release","a","10833af5","",false]`',
    "799de118-c5b1-44c2-af76-b8b263f93377": (
        f'Claimed by `b`.\n\n`lql-claim [3,2,"claim","b","1c23dafc","{TODO}",false]`'
    ),
    "9ee07a05-35c2-4268-a06a-cc70cf20532d": (
        f'Taken over by `c` from `b`.\n\n`lql-claim [4,3,"take-over","c","6f5011cf","{TODO}",false]`'
    ),
}
"""The comments that it left on the sandbox's PROD-43, by their ids."""


def test_the_claims_of_0_2_0_still_count(lql, server):
    was, holders = placed(server), []
    for uuid, body in WRITTEN_BY_0_2_0.items():
        comment = {"id": uuid, "issueId": "PROD-43", "body": body}
        server.gql("mutation($i:CommentCreateInput!){commentCreate(input:$i){success}}", i=comment)
        holders.append(holder(lql))
    assert holders == ["a", None, "b", "c"]
    lql("start PROD-43 --assignee me").ok()
    assert (lql("close PROD-43 --agent b").code, lql.json("comments PROD-43").data) == (6, [])
    lql("claim PROD-43 --lease 1h --agent c").ok()
    lql("release PROD-43 --failed Stuck --agent c").ok()
    assert placed(server) == was


def test_new_records_begin_with_the_seven_values_that_0_2_0_reads(lql, server):
    for line in ("claim {} --lease 1h", "claim {}", "release {} --failed '`lql-claim [9]`'", "ask {} Why?"):
        lql(f"{line.format('PROD-43')} --agent a").ok()
    bodies = [body for body in server.issue("PROD-43")["bodies"] if body != "Why?"]
    read = [json.loads(body.rpartition("`lql-claim ")[2].partition("`")[0])[:7] for body in bodies]
    assert [(*each[:4], len(each)) for each in read] == [
        (1, 0, "claim", "a", 7),
        (2, 1, "release", "a", 7),
        (3, 2, "release", "a", 7),
    ]


def test_comments_leave_the_records_out_but_not_one_that_quotes_them(lql, server):
    lql("claim PROD-43 --agent a").ok()
    lql("comment", "PROD-43", f"Why this? {server.issue('PROD-43')['bodies'][0]}").ok()
    assert [len(lql.json(f"comments PROD-43 {flag}").data) for flag in ("", "--claims")] == [1, 2]
    assert lql.json("list --where 'comments = 1 and id = PROD-43'").ids == ["PROD-43"]
    assert "Claimed by `a`" not in lql("view PROD-43 --comments --json").ok().out.replace("this? Claimed", "")
