import json
import signal
import subprocess
import sys

import pytest

from lql.host import children
from lql.queue.polling import Polls
from lql.sandbox import search
from tests.harness import finish
from tests.laws.cases import DOORS
from tests.writes.scenes import wait_until

LQL = f"{sys.executable} -m lql"
UNTIL_STOPPED = "trap 'touch stopped; exit' TERM; sleep 60 & echo began; wait"


@pytest.fixture
def job(lql):
    return lambda name, *flags: lql.json("create", f"Job {name}", "--team", "ENG", "--state", "Todo", *flags).data["id"]


def line(script, *flags):
    return ["--format", "json", "work", "--title", "Job", *flags, "--", "sh", "-c", script]


def outcomes(run):
    return {row["id"]: (row["outcome"], row["runs"]) for row in json.loads(run.out)["data"]}


@pytest.fixture
def start(lql):
    """Starts a worker, and returns it once it has said `after`. None outlives the test."""
    workers, log = [], lql.home / "log"

    def heed_ctrl_c():  # a test run that is a shell's background job ignores it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def start(words, after="began"):
        with log.open("w") as stderr:
            workers.append(lql.start(*words, stderr=stderr, preexec_fn=heed_ctrl_c))
        wait_until(lambda: after in log.read_text())
        return workers[-1]

    yield start
    for worker in workers:
        if worker.returncode is None:
            worker.terminate()
            finish(worker)


def test_it_judges_by_linear_and_not_by_the_exit_code(lql, server, job):
    closed, asked, handed, idle = map(job, "abcd")
    blocked = job("e", "--blocked-by", closed)
    script = f"""echo noise; case $LQL_ISSUE in
        {asked}) {LQL} ask $LQL_ISSUE 'Oak or pine?' ;;
        {handed}) {LQL} update $LQL_ISSUE --state 'In Review' ;;
        {idle}) exit 0 ;;
        *) {LQL} close $LQL_ISSUE; exit 9 ;;
    esac"""
    run = lql(*line(script))
    ends = {closed: "closed", asked: "asked", handed: "handed on", blocked: "closed"}
    assert outcomes(run) == {issue: (end, 1) for issue, end in ends.items()} | {idle: ("failed", 3)}
    assert (run.code, "noise" in run.err, server.issue(idle)["state"]) == (1, True, "Todo")
    assert lql.json("next --title Job --state 'In Review' --claim --agent reviewer").data["id"] == handed


@pytest.mark.parametrize(
    "giving_up",
    [
        "release",
        "release --failed Broken",
        "update --state Todo",
        "release --state Todo",
        "release --state Backlog",
    ],
)
def test_giving_an_issue_back_undone_is_one_failed_attempt(lql, job, giving_up):
    issue = job("a")
    assert outcomes(lql(*line(f"{LQL} {giving_up} $LQL_ISSUE", "--max-attempts", "2"))) == {issue: ("failed", 2)}


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("env -u LQL_AGENT {} update $LQL_ISSUE --state Todo", ("lost", 1)),
        ("{} update $LQL_ISSUE --assignee none", ("failed", 3)),
    ],
)
def test_an_issue_whose_claim_keeps_ending_undone_is_no_success(lql, script, outcome):
    """The issue is an old one, since a claim ends in these ways only where Linear keeps a history."""
    run = lql("work", "--where", "id = PROD-23", "--format", "json", "--", "sh", "-c", script.format(LQL))
    assert (outcomes(run), run.code) == ({"PROD-23": outcome}, 1)


def test_a_short_outage_after_a_rate_limit_makes_a_short_pause(lql, server):
    server.fault("rate_limit", times=1)
    server.fault("drop_before", times=8)
    run = lql(*line("true")).ok()
    assert ("Trying again" in run.err, lql.clock.skipped < 90) == (True, True)


def test_the_commands_words_reach_it_as_they_are(lql, job):
    job("a")
    words = ["--help", "", '["a","b"]', "$HOME; x", "--", "-", "null", "."]
    lql(*line('printf "%s\\n" "$LQL_AGENT" "$@" > words', "--max-attempts", "1", "--agent", "ann"), "sh", *words)
    assert (lql.cwd / "words").read_text().splitlines() == ["ann", *words]


@pytest.mark.parametrize(
    "words",
    ["", "true", "-- no-such-program", "--worktree -- true", "--base main -- true", "--label Nope -- true"],
)
def test_a_wrong_line_claims_nothing(lql, server, words):
    assert (lql(f"work {words}").code, server.stats["mutations"]) == (2, 0)


@pytest.mark.parametrize("policy", ['deny = ["claim"]', 'deny = ["work"]', "read_only = true"])
def test_a_policy_that_denies_claims_refuses_it(lql, policy):
    lql.configure(f"[policy]\n{policy}\n")
    assert lql(*line("true")).code == 8


def test_mcp_refuses_it_and_a_dry_run_lists_the_queue(lql, job):
    issue = job("a")
    assert "not_available" in DOORS["mcp"](lql, ["work"]).text
    assert lql(*line("touch ran", "--dry-run")).ids == [issue]
    assert not (lql.cwd / "ran").exists()


def test_a_command_that_cannot_start_gives_the_issue_back(lql, server, job):
    issue, program = job("a"), lql.cwd / "agent"
    program.write_text("no first line")
    program.chmod(0o755)
    assert (lql("work --title Job -- ./agent").code, server.issue(issue)["state"]) == (2, "Todo")


def test_a_command_that_always_fails_does_not_use_up_the_backlog(lql, job):
    for name in range(11):
        job(name)
    run = lql(*line("false"))
    assert (run.code, len(outcomes(run))) == (1, 10)


def test_the_lease_is_renewed_until_the_timeout_stops_the_command(lql, server, job):
    issue = job("a")
    run = lql(*line(UNTIL_STOPPED, "--lease", "6s", "--timeout", "7s", "--max-attempts", "1"))
    assert (outcomes(run), (lql.cwd / "stopped").exists()) == ({issue: ("failed", 1)}, True)
    assert any("timeout" in body for body in server.issue(issue)["bodies"])


@pytest.mark.parametrize(
    ("taking", "outcome"), [("claim --take-over --agent b", "lost"), ("cancel", "lost"), ("close", "closed")]
)
def test_the_command_is_stopped_when_the_claim_is_lost(lql, job, start, taking, outcome):
    issue = job("a")
    worker = start(line(UNTIL_STOPPED))
    lql(f"{taking} {issue}").ok()
    assert outcomes(finish(worker)) == {issue: (outcome, 1)}
    assert (lql.cwd / "stopped").exists()


def test_a_command_that_ignores_sigterm_is_killed(lql, monkeypatch):
    monkeypatch.setattr(children, "_SECONDS_TO_TIDY_UP", 0.1)
    said = []
    child = children.Child(lql.host().programs, ["sh", "-c", "trap '' TERM; echo began; sleep 30"], said.append)
    wait_until(lambda: said)
    child.stop()
    assert child.wait(0) == -signal.SIGKILL


def test_a_command_may_finish_after_closing_its_issue(lql, job):
    job("a")
    lql(*line(f"{LQL} close $LQL_ISSUE; sleep 2; touch pushed")).ok()
    assert (lql.cwd / "pushed").exists()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_releases_and_is_no_attempt(lql, job, start, sent):
    issue = job("a")
    worker = start(line(UNTIL_STOPPED))
    worker.send_signal(sent)
    out, _ = worker.communicate(timeout=30)
    assert (worker.returncode, json.loads(out)["data"][0]["outcome"]) == (130, "released")
    assert (lql.cwd / "stopped").exists()
    assert lql.json("next --title Job --max-attempts 1").data["id"] == issue


def test_with_wait_it_takes_work_that_comes_later(server, job, start):
    start(line(f"{LQL} close $LQL_ISSUE", "--wait"), after="waiting")
    issue = job("a")
    wait_until(lambda: server.issue(issue)["state"] == "Done")


@pytest.fixture
def git(lql):
    """Runs git in a new repository, whose branch is `trunk`."""

    def git(*words):
        return subprocess.check_output(["git", *words], cwd=lql.cwd, env=lql.env, text=True).split("\n")[:-1]

    lql.env |= {f"GIT_{who}_{what}": "a" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    git("init", "-qb", "trunk")
    git("commit", "-qm", "Base", "--allow-empty")
    return git


def test_the_next_attempt_goes_on_in_the_same_worktree(lql, job, git):
    issue = job("a")
    run = lql(*line(f"[ -e notes ] && {LQL} close $LQL_ISSUE; touch notes", "--worktree"))
    assert outcomes(run) == {issue: ("closed", 2)}


def test_an_issue_whose_worktree_cannot_be_made_is_given_back(lql, server, job, git):
    issue, other = job("a"), job("b")
    (lql.cwd.parent / "work-worktrees").mkdir()
    (lql.cwd.parent / "work-worktrees" / issue).write_text("in the way")
    run = lql(*line(f"{LQL} close $LQL_ISSUE", "--worktree"))
    assert outcomes(run) == {issue: ("skipped", 1), other: ("closed", 1)}
    assert (run.code, server.issue(issue)["state"]) == (1, "Todo")


def test_each_worktree_starts_from_the_base_and_keeps_what_was_not_committed(lql, job, git):
    git("switch", "-qc", "elsewhere")
    git("commit", "-qm", "Unrelated", "--allow-empty")
    tidy, untidy = job("a"), job("b")
    script = f"git commit -qm $LQL_ISSUE --allow-empty; [ $LQL_ISSUE = {tidy} ] || touch notes; {LQL} close ."
    lql(*line(script, "--worktree", "--base", "trunk")).ok()
    for issue in (tidy, untidy):
        branch = lql.json("view", issue, "--fields", "branch").data["branch"]
        assert git("log", "--format=%s", branch) == [issue, "Base"]
    assert [path.parent.name for path in lql.cwd.parent.glob("work-worktrees/*/.git")] == [untidy]
    assert git("branch", "--show-current") == ["elsewhere"]


@pytest.mark.parametrize("work", ["touch fix", "git checkout -q --detach"])
def test_work_that_is_left_behind_is_named(lql, job, git, work):
    issue = job("a")
    (row,) = lql(*line(f"{work}; {LQL} close $LQL_ISSUE", "--worktree")).data
    assert str(lql.cwd.parent / "work-worktrees" / issue) in row["why"]


def test_a_script_that_no_worktree_would_have_claims_nothing(lql, server, job, git):
    job("a")
    (lql.cwd / "agent.sh").write_text(f"{LQL} close $LQL_ISSUE")
    server.forget()
    refused = lql("work --title Job --worktree -- sh agent.sh")
    assert (refused.code, server.stats["mutations"]) == (2, 0)
    lql.follow(refused.error["hint"]).ok()


def test_a_command_that_is_cut_short_after_closing_is_no_success(lql, job):
    issue = job("a")
    run = lql.process(*line(f"{LQL} close $LQL_ISSUE; sleep 60", "--timeout", "6s"))
    assert (outcomes(run), run.code, "timeout" in run.out) == ({issue: ("closed", 1)}, 1, True)


def test_the_policy_and_the_journal_follow_the_command_to_any_folder(lql, server, job):
    issue = job("a")
    (lql.cwd / ".lql.toml").write_text('[policy]\ndeny = ["destructive"]\n')
    lql(*line(f"cd /; {LQL} delete PROD-43; {LQL} close $LQL_ISSUE"), env={"LQL_STATE_DIR": "state"}).ok()
    assert not server.issue("PROD-43")["trashed"]
    assert lql.json("log", issue, env={"LQL_STATE_DIR": "state"}).data[0]["command"] == "close"


def test_a_retitled_issue_goes_on_with_its_branch(lql, server, job, git):
    issue = job("a")
    lql(*line(f"git commit -qm Half --allow-empty; {LQL} release $LQL_ISSUE --state 'In Review'", "--worktree")).ok()
    server.set(issue, title="Job renamed")
    assert "Half" in lql(*line(f"git log; {LQL} close $LQL_ISSUE", "--worktree", "--state", "In Review")).ok().err
    lql("start", issue, "--branch").ok()
    assert git("log", "-1", "--format=%s") == ["Half"]


def test_a_reviewer_that_moves_the_issue_back_hands_it_on(lql, server, job):
    issue = job("a")
    lql("update", issue, "--state", "In Review").ok()
    run = lql(*line(f"{LQL} update $LQL_ISSUE --state Todo --comment Untested", "--state", "In Review"))
    seen = lql.json("view", issue).data
    assert (outcomes(run), seen["assignee"]) == ({issue: ("handed on", 1)}, None)
    assert seen["handed_on"]["comment"] == "Untested"


def test_an_issue_that_goes_to_another_team_joins_its_queue(lql, job):
    job("a")
    (row,) = lql(*line(f"{LQL} update $LQL_ISSUE --team PROD", "--team", "ENG")).data
    assert lql.json("next --title Job --team PROD").data["id"] in row["why"]


def test_pwd_is_the_worktree(lql, job, git):
    issue = job("a")
    run = lql("work", "--title", "Job", "--worktree", "--max-attempts", "1", "--", "printenv", "PWD", env={"PWD": "/"})
    assert f"work-worktrees/{issue}\n" in run.err


def test_no_other_version_of_the_script_runs_unannounced(lql, job, git):
    job("a")
    script, words = lql.cwd / "agent.sh", "work --title Job --worktree --max-attempts {} -- sh agent.sh"
    script.write_text("echo one")
    git("add", "agent.sh")
    git("commit", "-qm", "One")
    assert "warning" not in lql(words.format(1)).err
    script.write_text("echo two")
    assert lql(words.format(2)).error["subtype"] == "cannot_branch"
    git("commit", "-qam", "Two")
    assert "has another version of agent.sh" in lql(words.format(2)).err


def test_a_worker_that_is_stopped_after_a_hand_over_lets_the_reviewer_in(lql, job, start):
    issue = job("a")
    worker = start(line(f"{LQL} update $LQL_ISSUE --state 'In Review'; {UNTIL_STOPPED}"))
    worker.terminate()
    assert outcomes(finish(worker)) == {issue: ("handed on", 1)}
    assert lql.json("next --title Job --state 'In Review'").data["id"] == issue


def test_the_hourly_limit_is_no_failure_of_the_issue(lql, server, job):
    issue = job("a")
    (lql.cwd / ".lql.toml").write_text("[policy]\nmax_writes_per_hour = 2\n")
    run = lql(*line(f"{LQL} close $LQL_ISSUE"))
    assert (run.code, outcomes(run), server.issue(issue)["state"]) == (8, {issue: ("released", 1)}, "Todo")
    assert "failed_attempts" not in lql.json(f"view {issue}").data


def test_a_worker_whose_run_is_undone_stops(lql, server, job, start):
    issues = [job("a", "--priority", "1"), job("b", "--priority", "2")]
    script = f"[ $LQL_ISSUE = {issues[0]} ] && exec {LQL} close $LQL_ISSUE; {UNTIL_STOPPED}"
    worker = start(line(script, "--agent", "w", "--lease", "3s"))
    lql("undo --agent w --since 1h").ok()
    finish(worker)
    assert (worker.returncode, (lql.cwd / "stopped").exists()) == (6, True)
    assert [server.issue(each)["state"] for each in issues] == ["Todo", "Todo"]
    assert "failed_attempts" not in lql.json("view", issues[1]).data


def test_the_undo_of_its_run_stops_a_command_without_a_look_at_linear(lql, job, monkeypatch):
    monkeypatch.setattr(Polls, "next_pause", lambda _: 600)
    job("a")
    run = lql(*line(f"{LQL} undo --since 1h; sleep 20; touch went-on"))
    (row,) = json.loads(run.out)["data"]
    assert (run.code, "undone" in row["why"], (lql.cwd / "went-on").exists()) == (6, True, False)


def test_giving_an_issue_to_a_person_hands_it_on(lql, server, job):
    issue = job("a")
    assert outcomes(lql(*line(f"{LQL} update $LQL_ISSUE --assignee bob")).ok()) == {issue: ("handed on", 1)}
    assert server.issue(issue)["assignee"] == "bob"


def test_a_command_without_the_dashes_is_shown_where_they_go(lql):
    assert " -- sh " in lql("work --team ENG sh -c true").error["hint"]


def test_moving_an_issue_back_is_no_hand_on_though_a_comment_takes_it_out_of_the_filter(lql, job):
    issue = job("a")
    script = f"{LQL} comment $LQL_ISSUE Starting; {LQL} update $LQL_ISSUE --state Backlog"
    assert outcomes(lql(*line(script, "--where", "comment_count = 0"))) == {issue: ("failed", 1)}


def test_a_move_out_of_the_queue_and_then_a_release_hands_it_on(lql, server):
    server.set("PROD-43", title="Job")
    script = f"{LQL} update $LQL_ISSUE --state Todo; {LQL} release $LQL_ISSUE"
    assert outcomes(lql(*line(script, "--state", "Backlog"))) == {"PROD-43": ("handed on", 1)}


@pytest.mark.parametrize(("flags", "outcome"), [([], "failed"), (["--worktree"], "closed")])
def test_a_dot_is_never_another_issue_than_the_one_at_work(lql, server, job, git, flags, outcome):
    lql("start PROD-43 --branch").ok()
    issue = job("a")
    run = lql(*line(f"{LQL} close .", "--max-attempts", "1", *flags))
    assert (outcomes(run), server.issue("PROD-43")["state"]) == ({issue: (outcome, 1)}, "In Progress")


def test_a_branch_from_before_a_retitling_is_the_issues_though_linear_finds_none(lql, server, job, git, monkeypatch):
    lql("start", issue := job("a"), "--branch").ok()
    server.set(issue, title="Job renamed")
    monkeypatch.setattr(search, "issue_of_branch", lambda *_: None)
    assert lql.json("view .").data["id"] == issue
    git("switch", "-qc", f"docs/{issue.lower()}-notes")
    assert lql("view .").code == 2


def test_a_command_that_crashed_after_handing_on_is_named(lql, job):
    job("a")
    (row,) = lql(*line(f"{LQL} update $LQL_ISSUE --state 'In Review'; exit 3")).data
    assert (row["outcome"], "exit code 3" in row["why"]) == ("handed on", True)


def test_an_issue_that_changes_its_team_has_one_row(lql, job):
    job("a")
    run = lql(*line(f"{LQL} update $LQL_ISSUE --team PROD", "--all-teams"))
    assert [issue[:4] for issue in outcomes(run)] == ["PROD"]


@pytest.mark.parametrize(
    "filing", ["create Part --parent $LQL_ISSUE --state Todo", "create First --team ENG --blocks $LQL_ISSUE"]
)
@pytest.mark.parametrize(("ending", "outcome"), [("release $LQL_ISSUE", "handed on"), ("view $LQL_ISSUE", "failed")])
def test_filing_what_must_come_first_and_releasing_is_handing_on(lql, job, filing, ending, outcome):
    issue = job("a")
    assert outcomes(lql(*line(f"{LQL} {filing} && {LQL} {ending}"))) == {issue: (outcome, 1)}


@pytest.mark.parametrize("giving_up", ["release", "release --failed Stuck"])
@pytest.mark.parametrize("then", ["view", "close"])
def test_a_run_that_gave_up_has_failed_whatever_the_next_agent_does(lql, job, giving_up, then):
    issue = job("a")
    lines = (f"{giving_up} $LQL_ISSUE", "claim $LQL_ISSUE --agent b", f"{then} $LQL_ISSUE --agent b")
    run = lql(*line(" && ".join(f"{LQL} {each}" for each in lines)))
    assert (run.code, outcomes(run)) == (1, {issue: ("failed", 1)})
