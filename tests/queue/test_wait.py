import pytest

from lql.host.http import Response
from tests.harness import QuickClock, tokens


def say(server, issue, text):
    """A person's comment, made in the app."""
    server.gql("mutation($i:CommentCreateInput!){commentCreate(input:$i){success}}", i={"issueId": issue, "body": text})


class Meanwhile(QuickClock):
    """Each pause does the next of the `events`."""

    def __init__(self, *events):
        super().__init__()
        self.events, self.pauses = list(events), []

    def sleep(self, seconds):
        if seconds >= 1:
            self.pauses.append(seconds)
            if self.events:
                self.events.pop(0)()
        super().sleep(seconds)


def bodies(rows):
    return [row["body"] for row in rows]


def test_wait_returns_on_a_persons_new_comment_and_not_on_an_agents(lql, server):
    say(server, "PROD-43", "Old")
    lql.clock = Meanwhile(lambda: lql("comment PROD-43 Noise --agent b").ok(), lambda: say(server, "PROD-43", "Oak"))
    assert bodies(lql.json("wait PROD-43 --agent a").data["comments"]) == ["Oak"]


def test_an_answer_that_came_before_the_wait_is_given_once(lql, server):
    lql("ask PROD-43 'Oak or pine?' --agent a").ok()
    say(server, "PROD-43", "Oak")
    assert bodies(lql.json("wait PROD-43 --agent a").data["comments"]) == ["Oak"]
    run = lql("wait PROD-43 --agent a --timeout 5s")
    assert (run.code, run.error["subtype"]) == (6, "timed_out")


def test_until_waits_for_the_condition_through_an_outage(lql, server):
    lql.clock = Meanwhile(
        lambda: server.fault("http_before", times=4), lambda: None, lambda: None, lambda: lql("close PROD-43")
    )
    assert lql.json("wait PROD-43 --until 'state = Done'").data == {"id": "PROD-43", "state": "Done"}
    assert lql("wait PROD-43 --until 'state = Dnoe'").code == 2


@pytest.mark.parametrize("line", ["wait PROD-43 --timeout 1h", "next --title Job --wait 1h --claim --agent a"])
@pytest.mark.parametrize("points", [1, 3000])
def test_ten_that_wait_for_an_hour_use_under_a_quarter_of_the_quota(lql, server, line, points):
    def priced(*request):
        status, headers, body = send(*request)
        return Response(status, {**headers, "x-complexity": str(points)}, body)

    send, lql.transport = server.transport(lql.clock), priced
    lql(line)
    assert lql.clock.skipped > 3500
    assert server.stats["requests"] * 10 < min(2500, 2_000_000 / points) / 4


def test_polls_are_rare_when_the_quota_is_nearly_used_up(lql, server):
    def nearly_out(*request):
        status, headers, body = send(*request)
        return Response(status, {**headers, "x-ratelimit-requests-remaining": "40"}, body)

    send, lql.transport = server.transport(lql.clock), nearly_out
    lql("wait PROD-43 --timeout 2m")
    assert server.stats["requests"] == 2


def test_a_short_rate_limit_makes_a_short_pause(lql, server):
    lql.clock = Meanwhile(lambda: server.fault("rate_limit", times=8))
    lql("wait PROD-43 --timeout 3m")
    assert (max(lql.clock.pauses) < 90, server.stats["requests"] > 9) == (True, True)


def test_next_waits_for_work(lql):
    assert lql.json("next --title Job --wait 1m").data["id"] is None
    lql.clock = Meanwhile(lambda: None, lambda: lql("create Job --team ENG --state Todo").ok())
    found = lql.json("next --title Job --wait 10m --claim --agent a").data
    assert (found["title"], found["claimed_by"], len(lql.clock.pauses)) == ("Job", "a", 2)


def test_each_agent_has_one_workpad(lql, server):
    lql("comment PROD-43 Remark --agent a").ok()
    for agent, text in (("a", "One"), ("b", "Other"), ("a", "Two"), ("a", "One"), ("a", "One")):
        lql("workpad", "PROD-43", text, "--agent", agent).ok()
    assert server.issue("PROD-43")["bodies"] == ["Remark", "Workpad of `a`:\n\nOne", "Workpad of `b`:\n\nOther"]
    assert lql("workpad PROD-43 Nameless").error["param"] == "--agent"


def test_a_persons_comment_comes_once_with_the_holders_receipt(lql, server):
    say(server, "PROD-43", "Before the claim")
    lql("claim PROD-43 --agent a").ok()
    say(server, "PROD-43", "Use oak")
    assert "new_comments" not in lql.json("comment PROD-43 Hello --agent b").data
    assert "Use oak" in lql("update PROD-43 --priority 1 --agent a --fields id").err
    assert bodies(lql("workpad PROD-43 Sawing --agent a").toon["new_comments"]) == ["Use oak"]
    say(server, "PROD-43", "No, pine")
    assert bodies(lql.json("close PROD-43 --agent a").data["new_comments"]) == ["No, pine"]


def test_the_brief_has_what_people_said_on_this_agents_claims(lql, server):
    lql("claim PROD-43 --agent a").ok()
    for turn in range(3):
        say(server, "PROD-43", f"Note {turn} " * 99)
    brief = lql("brief --agent a")
    assert (brief.toon["comments"][0]["body"][:6], brief.toon["comments_total"]) == ("Note 2", 3)
    assert tokens(brief.out) <= 600
    assert "comments" not in lql("brief --agent b").toon


@pytest.mark.parametrize(
    ("first", "then"), [("ask", "workpad"), ("ask", "comment"), ("comment", "workpad"), ("workpad", "workpad")]
)
def test_an_answer_is_not_missed_for_what_the_agent_wrote_after_it(lql, server, first, then):
    lql(f"{first} PROD-43 'Oak or pine?' --agent a").ok()
    say(server, "PROD-43", "Oak")
    lql(f"{then} PROD-43 Sawing --agent a").ok()
    assert bodies(lql.json("wait PROD-43 --agent a --timeout 5s").ok().data["comments"]) == ["Oak"]
    assert lql("wait PROD-43 --agent a --timeout 5s").code == 6


@pytest.mark.parametrize("flags", ["--fields body", "--jq '.comments | error'"])
def test_a_wait_that_fails_to_show_the_answer_keeps_it_for_the_next(lql, server, gate, flags):
    lql(f"ask {gate} Drop? --agent a").ok()
    say(server, gate, "Never")
    assert lql(f"wait {gate} --agent a {flags}").code == 2
    assert "Never" in lql(f"wait {gate} --agent a --timeout 1s").ok().out


@pytest.mark.parametrize("flags", ["--fields id", "--jq .body"])
def test_an_answer_that_the_line_may_leave_out_is_on_stderr(lql, server, gate, flags):
    lql(f"ask {gate} Drop? --agent a").ok()
    say(server, gate, "Never")
    assert "Never" in lql(f"wait {gate} --agent a {flags}").ok().err


@pytest.mark.parametrize("earlier", ["ask {} Index? --agent a", "comment {} Index?"])
def test_a_reply_in_another_thread_is_no_answer_to_the_question(lql, server, gate, earlier):
    lql(earlier.format(gate)).ok()
    thread = lql.json(f"comments {gate}").data[0]["id"]
    lql(ask := f"ask {gate} Drop? --agent a").ok()
    lql(f"comment {gate} Yes --reply-to {thread}").ok()
    assert lql.json(f"wait {gate} --agent a").data["comments"][0]["reply_to"] == "Index?"
    shown = lql.json(f"view {gate}").data
    assert shown["questions"][-1]["answer"] is None
    assert "ask" in earlier or shown["from_people"] == [{"author": "alice", "body": "Yes", "reply_to": "Index?"}]
    lql(ask).ok()
    assert lql.json("next --label queue").data["id"] is None


def test_an_answer_that_is_corrected_after_the_claim_reaches_the_holder(lql, gate, wait):
    lql(f"ask {gate} Ship? --agent a").ok()
    lql(f"comment {gate} Yes").ok()
    lql(f"claim {gate} --agent a").ok()
    assert "new_comments" not in lql.json(f"update {gate} --priority 2 --agent a").data
    wait(1)
    lql(f"comment edit {gate} last --body No").ok()
    assert bodies(lql.json(f"close {gate} --agent a").data["new_comments"]) == ["No"]
