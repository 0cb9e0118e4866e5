"""Law 7: a resend, a retry or an undo is judged as a new line would be, here and now.

A write is interrupted, the world changes, and a dry run of the line then says what a new line would do.
"""

import random
import shlex

import pytest

from tests.harness import Cli
from tests.laws.cases import WRITES, line_for, snapshot, taking
from tests.writes.scenes import state_folder, unplanned, unsent, written

RESUMABLE = [command for command in WRITES if command.can_retry and command.name != "retry"]


def each(commands):
    return pytest.mark.parametrize("command", commands, ids=lambda command: command.name)


# Each way interrupts the line, calls `change`, and returns the run that comes late.


def retry_before_planning(lql, server, line, change):
    op = unplanned(lql, server, *line)["op"]
    change()
    return lql("retry", op)


def retry_after_planning(lql, server, line, change):
    op = unsent(lql, server, *line)["op"]
    change()
    return lql("retry", op)


def same_line_again(lql, server, line, change):
    unsent(lql, server, *line)
    change()
    return lql(*line, "--format", "json")


def resend_after(fault, **options):
    def resend(lql, server, line, change):
        send, pending = server.transport(lql.clock), [change]

        def transport(method, url, headers, body):
            try:
                return send(method, url, headers, body)
            finally:
                if b'"mutation' in body and pending:
                    pending.pop()()

        server.fault(fault, match="mutation", **options)
        lql.transport = transport
        try:
            return lql(*line, "--format", "json")
        finally:
            lql.transport = None

    resend.__name__ = f"resend_after_{fault}"
    return resend


WAYS = [
    retry_before_planning,
    retry_after_planning,
    same_line_again,
    resend_after("rate_limit", seconds=3),
    resend_after("drop_before"),
]
each_way = pytest.mark.parametrize("way", WAYS, ids=lambda way: way.__name__)


def assert_as_fresh(lql, server, way, line, change):
    """Returns whether the write went ahead."""
    then = {}

    def change_and_look():
        change()
        observer = Cli.__new__(Cli)
        vars(observer).update(vars(lql), transport=None)
        then.update(world=snapshot(server), fresh=observer(*line, "--dry-run", "--format", "json"))

    late, fresh = way(lql, server, line, change_and_look), then["fresh"]
    would_write = fresh.code == 0 and bool(fresh.data)
    assert (snapshot(server) != then["world"]) == would_write, (way.__name__, line, fresh, late)
    if would_write or fresh.code:
        assert late.code == fresh.code or late.code == 6, (way.__name__, line, fresh, late)
        assert (late.code == 0) == would_write, (way.__name__, line, fresh, late)
    return would_write


def bounds_on(command):
    return [
        "[policy]\nread_only = true",
        f'[policy]\ndeny = ["{command.name}"]',
        'workspace = "another"',
        *['[policy]\nteams = ["OPS"]'] * (not command.name.startswith("inbox")),
    ]


@each(RESUMABLE)
def test_the_policy_and_pin_of_now_hold(lql, server, command):
    line, settings = line_for(command, lql, server), lql.cwd / ".lql.toml"
    chance = random.Random(command.name)
    for way in chance.sample(WAYS[:-1], 3):
        bound = chance.choice(bounds_on(command))
        # A state folder of its own keeps one way from finishing what another left, unless the line needs the journal.
        if command.name not in ("undo", "push"):
            lql.env["LQL_STATE_DIR"] = str(lql.home / way.__name__)
        assert not assert_as_fresh(lql, server, way, line, lambda bound=bound: settings.write_text(bound))
        settings.unlink()
    harmless = '[policy]\ndeny = ["milestone create"]' if "milestone" not in line else '[policy]\ndeny = ["close"]'
    lql.env["LQL_STATE_DIR"] = str(lql.home / ("last" if "LQL_STATE_DIR" in lql.env else ".local/state/lql"))
    assert assert_as_fresh(lql, server, chance.choice(WAYS[1:]), line, lambda: settings.write_text(harmless))


@each(RESUMABLE)
def test_a_retry_or_an_undo_obeys_the_folder_where_it_is_run(lql, server, command):
    line, home, elsewhere = line_for(command, lql, server), lql.cwd, lql.home / "elsewhere"
    chance = random.Random(command.name)
    elsewhere.mkdir()

    def is_refused_elsewhere(verb, op, bound):
        (elsewhere / ".lql.toml").write_text(bound)
        lql.cwd, before = elsewhere, snapshot(server)
        code, lql.cwd = lql(verb, op).code, home
        return code != 0 and snapshot(server) == before

    op = chance.choice([unplanned, unsent])(lql, server, *line)["op"]
    for bound in (*bounds_on(command), '[policy]\ndeny = ["retry"]'):
        assert is_refused_elsewhere("retry", op, bound), bound
    done = written(lql, *line)
    for bound in (*bounds_on(command)[:1], *bounds_on(command)[2:], '[policy]\ndeny = ["undo"]'):
        assert is_refused_elsewhere("undo", done, bound), bound


CONDITIONS = [
    ("priority >= medium", "update PROD-43 --priority 4", False),
    ("priority >= medium", "update PROD-43 --priority 1", True),
    ("updated < -1h", "update PROD-43 --append 'Still happens'", False),
    ("comments = 0", "comment PROD-43 Theirs", False),
    ("blocked_by is none", "relate ENG-7 blocks PROD-43", False),
    ("description !~ urgent", "update PROD-43 --append urgent", False),
    ("created < -1h", "update PROD-43 --title Renamed", True),
]
"""A condition that PROD-43 meets, what a teammate then does, and whether it still does."""
_SELECTING = [command for command in taking("--max") if command.name != "reopen"]


@each(_SELECTING)
@pytest.mark.parametrize(("condition", "theirs", "still_holds"), CONDITIONS)
def test_a_condition_is_judged_again(lql, server, teammate, command, condition, theirs, still_holds):
    # The retry of a removal is refused after any change, even one that leaves its condition true.
    ways = WAYS[2:] if still_holds and command.name in ("archive", "delete") else WAYS
    way = random.Random(command.name + condition + theirs).choice(ways)
    change = ["--add-label", "Large"] * bool(command.one_of)
    line = [command.name, "--where", f"id = PROD-43 and {condition}", *change]
    assert assert_as_fresh(lql, server, way, line, lambda: teammate(theirs).ok()) == still_holds


@each_way
@pytest.mark.parametrize(
    ("line", "theirs"),
    [
        ("claim PROD-43 --agent a", "update PROD-43 --assignee bob"),
        ("claim PROD-42 --agent a", "update PROD-42 --assignee bob"),
        ("claim PROD-43 --agent a", "update PROD-43 --delegate scout"),
        ("claim PROD-43 --agent a", "claim PROD-43 --agent b"),
        ("claim PROD-43 --agent a", "cancel PROD-43"),
        ("claim PROD-43 --agent a", "archive PROD-43"),
        ("update PROD-43 --estimate 5 --expect assignee=none", "update PROD-43 --assignee bob"),
        ("close PROD-43 --comment Done --expect 'comments = 0'", "comment PROD-43 Theirs"),
        ("update PROD-43 --estimate 5", "delete PROD-43"),
    ],
)
def test_a_claim_or_an_expectation_is_judged_again(lql, server, teammate, way, line, theirs):
    assert not assert_as_fresh(lql, server, way, shlex.split(line), lambda: teammate(theirs).ok())


@each_way
def test_the_queue_does_not_hand_out_what_has_left_it(lql, server, teammate, way):
    line = ["next", "--claim", "--where", "id = PROD-43", "--agent", "a"]
    way(lql, server, line, lambda: teammate("relate ENG-7 blocks PROD-43").ok())
    assert server.issue("PROD-43")["bodies"] == []


@each_way
def test_an_issue_that_has_moved_is_judged_in_its_new_team(lql, server, teammate, way):
    (lql.cwd / ".lql.toml").write_text('[policy]\nteams = ["PROD"]')
    line = ["update", "PROD-43", "--title", "Late"]
    assert not assert_as_fresh(lql, server, way, line, lambda: teammate("update PROD-43 --team ENG").ok())


@pytest.mark.parametrize("flag", ["--where", "--expect"])
def test_time_alone_ends_a_condition(lql, server, flag):
    issue = lql.json("create Fresh --team PROD").data["id"]
    selecting = [issue, flag, "created > 1h ago"] if flag == "--expect" else [flag, "created > 1h ago"]
    op = unsent(lql, server, "cancel", *selecting)["op"]
    lql.clock.sleep(7200)
    assert (lql("retry", op).code, server.issue(issue)["state"]) == (6, "Backlog")


@each(RESUMABLE)
def test_an_undo_is_destructive_only_if_it_takes_away_what_its_write_did_not_add(lql, server, command):
    op = written(lql, *line_for(command, lql, server))
    has_inverse = lql("undo", op, "--dry-run").code == 0
    (lql.cwd / ".lql.toml").write_text('[policy]\ndeny = ["destructive"]')
    expected = 2 if not has_inverse else 8 if command.name in ("restore", "unarchive") else 0
    assert lql("undo", op).code == expected


@pytest.mark.parametrize("has_counter", [True, False])
def test_a_number_names_one_write_in_all_workspaces(lql, has_counter):
    places = [{}, {"LINEAR_API_KEY": "lin_api_workspace_client"}, {"LQL_SANDBOX": "1"}]
    ops = {}
    for number, env in enumerate(places * 2):
        ops[written(lql, "comment", "PROD-43", f"Note {number}", env=env)] = env
        if not has_counter:  # as a release without one left the folder
            (state_folder(lql) / "last-op.sqlite").unlink()
    assert len(ops) == 6
    for op, own in ops.items():
        assert [lql("log", op, env=env).code for env in places] == [int(env is not own) for env in places]


@pytest.mark.parametrize(
    "line",
    [
        "close PROD-43 --workspace another",
        "close https://linear.app/another/issue/PROD-43/export",
        "close PROD-43 --team ENG",
    ],
)
def test_a_retry_makes_the_checks_that_its_line_did_not_reach(lql, server, line):
    op = unplanned(lql, server, line)["op"]
    assert (lql("retry", op).code, server.stats["mutations"]) == (lql(line).code, 0)


@pytest.mark.parametrize("command", ["delete", "archive"])
def test_a_retry_removes_nothing_that_was_worked_on_since(lql, server, command):
    server.fault("rate_limit", seconds=900, match="mutation")
    op = lql.json(command, "PROD-43").error["op"]
    server.set("PROD-43", priority=1)
    assert (lql("retry", op).code, server.issue("PROD-43")["archivedAt"]) == (6, None)


def test_a_retry_sends_no_edit_that_has_left_its_file(lql, server):
    (plan := lql.cwd / "plan.json").write_text('[{"id": "PROD-43", "state": "Canceled"}]')
    server.fault("rate_limit", seconds=900, match="mutation")
    op = lql.json("apply plan.json").error["op"]
    plan.write_text('[{"id": "PROD-4", "state": "Canceled"}]')
    assert (lql("retry", op).code, server.issue("PROD-43")["state"]) == (6, "Backlog")
    assert not lql.json("brief").data.get("unfinished")


@pytest.mark.parametrize(("fault", "options"), [("success_false", {}), ("rate_limit", {"seconds": 900})])
def test_a_retry_does_not_redo_what_was_done_and_taken_back(lql, server, fault, options):
    server.fault(fault, match="mutation", **options)
    op = lql.json("close PROD-42").error["op"]
    for line in ("close PROD-42 --agent other", "reopen PROD-42 --agent other"):
        lql(line).ok()
    assert (lql("retry", op).code, server.issue("PROD-42")["state"]) == (6, "Todo")
