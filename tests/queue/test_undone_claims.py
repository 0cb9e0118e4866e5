"""No undo leaves an issue started with nobody holding it, where no queue would offer it."""

import random

import pytest

from tests.queue.test_attempts import take
from tests.queue.test_claim import holder, placed
from tests.writes.scenes import written
from tests.writes.test_policy import bound

ENDINGS = ["close", "cancel", "update --state Todo", "update --assignee none"]


@pytest.fixture(params=[0, 5], ids=["too new for a history", "older"])
def issue(request, gate, wait):
    wait(request.param)
    return gate


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("caller", ["", "--agent a"])
def test_undoing_what_ended_a_claim_brings_the_claim_back(lql, server, issue, ending, caller):
    take(lql, "a")
    op = written(lql, f"{ending} {issue} --agent a")
    for _ in range(2):
        assert lql.json(f"undo {op} {caller}").data["claimed_by"] == "a"
    assert lql.json(f"view {issue}").data["claimed_by"] == "a"
    lql(f"release {issue} --agent a").ok()
    assert placed(server, issue) == ("Todo", None)


def test_a_lease_that_an_undo_brought_back_runs_out(lql, gate, wait):
    wait(5)
    take(lql, "a", "--lease 10m")
    lql("undo", written(lql, f"close {gate} --agent a")).ok()
    wait(11)
    assert take(lql, "b")["id"] == gate


def test_an_undo_brings_back_no_claim_that_had_ended_before(lql, gate, wait):
    wait(5)
    take(lql, "a")
    for line in ("update --state Todo", "start"):
        wait(5)
        lql(f"{line} {gate}").ok()
    wait(5)
    lql("undo", written(lql, f"close {gate}")).ok()
    assert not lql.json(f"view {gate}").data.get("claimed_by")


@pytest.mark.parametrize("ending", [*ENDINGS, "release", "release --failed Stuck", "release --state 'In Review'"])
def test_a_run_that_ended_an_earlier_claim_goes_back_to_the_queue(lql, other, server, issue, ending):
    take(other, "a")
    lql(f"{ending} {issue} --agent a").ok()
    lql("undo --agent a --since 1h").ok()
    assert placed(server, issue) == ("Todo", None)
    assert lql.json("undo --agent a --since 90s").data == []
    taken = take(lql, "b")
    assert (taken["id"], "failed_attempts" in taken) == (issue, False)


def test_a_claim_from_before_the_run_stays_if_it_stands(lql, other, server, issue):
    take(other, "a")
    lql(f"update {issue} --state 'In Review' --agent a").ok()
    lql("undo --agent a --since 1h").ok()
    assert (placed(server, issue)[0], lql.json(f"view {issue}").data["claimed_by"]) == ("In Progress", "a")


@pytest.mark.parametrize("line", ["undo 2", "undo --since 1h"])
def test_only_claimed_lets_an_agent_take_back_its_own_writes(lql, server, gate, line):
    bound(lql, "only_claimed = true")
    take(lql, "a")
    op = written(lql, f"close {gate} --comment Done --agent a")
    lql(f"{line.replace('2', str(op))} --agent a").ok()
    assert placed(server, gate)[0] != "Done"


MOVES = [
    *("claim", "claim", "claim --lease 1m", "release", "release --failed Stuck", "release --state 'In Review'"),
    *(*ENDINGS, "reopen", "update --state 'In Review'", "update --priority 3", "ask Why?", "workpad Going"),
]


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_one_agent_is_taken_back_whole(lql, server, issue, wait, seed):
    chance, lines = random.Random(seed), []
    for move in ["claim", *chance.choices(MOVES, k=6)]:
        verb, _, rest = move.partition(" ")
        run = lql.json(line := f"{verb} {issue} {rest} --agent a")
        if run.code == 0 and run.data.get("op") and chance.random() < 0.2:
            line += f", undo: {lql('undo', str(run.data['op']), *chance.choice([[], ['--agent', 'a']])).code}"
        lines.append(f"{line}: {run.code}")
        wait(chance.choice([0, 0, 5]))
    run, story = lql("undo --agent a --since 1h"), "\n".join(lines)
    assert (run.code, placed(server, issue)) == (0, ("Todo", None)), f"{story}\n{run.out}"
    taken = take(lql, "b")
    assert (taken["id"], taken.keys() & {"failed_attempts", "questions"}) == (issue, set()), story


@pytest.mark.parametrize("seed", [10, 22, 56, 71, 88, 96, 0, 1])
def test_no_undo_among_two_agents_strands_an_issue(lql, other, server, issue, wait, seed):
    chance, lines, machines = random.Random(seed), [], {"a": lql, "b": other}
    under_a_claim = [move for move in MOVES if move not in ("reopen", "update --assignee none")]
    for agent in chance.choices("ab", k=4):
        for move in [
            chance.choice(["claim", "claim --lease 1m", "claim --take-over"]),
            *chance.choices(under_a_claim, k=2),
        ]:
            verb, _, rest = move.partition(" ")
            lines.append(f"{agent} {move}: {machines[agent](f'{verb} {issue} {rest} --agent {agent}').code}")
            wait(chance.choice([0, 0, 5]))
    for agent in chance.choices("ab", k=3):
        run = machines[agent](f"undo --agent {agent} --since 1h")
        lines.append(f"{agent} undo: {run.code} {run.out}")
        if placed(server, issue)[0] == "In Progress":
            assert holder(lql, issue) or "already started" not in lql("next --label queue").out, "\n".join(lines)


def test_an_undone_take_over_leaves_an_issue_with_the_person_who_has_it_now(lql, other, server, gate):
    take(other, "b")
    for line in ("claim --take-over --agent a", "update --state 'In Review' --agent a", "update --assignee bob"):
        lql(line.replace(" ", f" {gate} ", 1)).ok()
    lql("undo --agent a --since 1h")
    assert placed(server, gate)[1] == "bob"


def test_the_undo_of_a_run_is_no_release_to_the_hourly_limit(lql, gate):
    take(lql, "a")
    bound(lql, "max_writes_per_hour = 1")
    assert lql("undo --agent a --since 1h").code == 8


def test_a_run_of_review_rounds_that_goes_back_to_its_start_spares_nothing(lql, server, issue):
    rounds = [("claim", "", "d"), ("release", "--state 'In Review'", "d"), ("claim", "", "r")]
    for verb, flags, agent in [*[*rounds, ("release", "--state Todo", "r")] * 2, rounds[0]]:
        lql(f"{verb} {issue} {flags} --agent {agent}").ok()
    lql("undo --agent d --since 1h").ok()
    assert placed(server, issue) == ("Todo", None)


@pytest.mark.parametrize("giving_up", ["release {} --failed Stuck", "ask {} Why?", "release {}"])
@pytest.mark.parametrize("whole_run", [True, False])
def test_the_undo_of_an_earlier_run_leaves_the_next_agents_claim_to_be_undone(lql, server, gate, giving_up, whole_run):
    for line, agent in (("claim {}", "a"), (giving_up, "a"), ("claim {}", "b")):
        lql(f"{line.format(gate)} --agent {agent}").ok()
    close = written(lql, f"close {gate} --agent b")
    lql("undo --agent a --since 1h")
    for line in ["undo --agent b --since 1h"] if whole_run else [f"undo {close}", f"release {gate} --agent b"]:
        lql(line).ok()
    assert placed(server, gate) == ("Todo", None)
    lql("undo --agent a --since 1h").ok()
    assert "failed_attempts" not in take(lql, "c")
