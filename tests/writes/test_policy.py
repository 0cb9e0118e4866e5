"""A policy holds for every spelling of a write, and refuses it whole."""

import pytest

from tests.harness import finish
from tests.writes.scenes import unsent, written

MUTATION = "'mutation{issueUpdate(id:\"PROD-43\",input:{priority:1}){success}}'"


def bound(lql, table):
    (lql.cwd / ".lql.toml").write_text(f"[policy]\n{table}\n")


def assert_denied(lql, server, line, **options):
    server.forget()
    run = lql(line, **options)
    assert (run.code, run.error["type"], server.stats["mutations"]) == (8, "policy", 0)
    assert "Ask the user" in run.error["hint"]


@pytest.mark.parametrize("line", ["comment PROD-43 Hi", f"raw {MUTATION}", "next --claim", "attach PROD-43 a.txt"])
def test_read_only_stops_every_write(lql, server, line):
    (lql.cwd / "a.txt").write_text("A file")
    assert_denied(lql, server, line, env={"LQL_READ_ONLY": "1"})
    lql("raw '{viewer{id}}'", env={"LQL_READ_ONLY": "1"}).ok()


@pytest.mark.parametrize(
    "line",
    [
        "close PROD-43 ENG-7",
        "update PROD-43 --team ENG",
        "comment ENG-7 Hi",
        "comment ENG-7 Hi --attach a.txt",
        "relate PROD-43 blocks ENG-4",
        "react ENG-7 eyes",
        "claim ENG-1 --take-over",
        "create New --team ENG",
        "create Child --team PROD --parent ENG-7",
        "update PROD-43 --parent ENG-7",
        "labels create Everywhere",
        "project update Observability --name Other",
        "project post Observability Fine",
        "update --where 'label = Bug' --priority 4",
        f"raw {MUTATION}",
    ],
)
def test_writes_stay_in_the_allowed_teams(lql, server, line):
    (lql.cwd / "a.txt").write_text("A file")
    lql("update ENG-1 --state Todo --assignee none").ok()
    bound(lql, 'teams = ["prod"]')
    assert_denied(lql, server, line)


def test_writes_within_the_allowed_teams_go_ahead(lql):
    bound(lql, 'teams = ["PROD"]')
    lines = ["create New --team PROD --blocks PROD-43", "comment PROD-43 Hi", "comment reply PROD-43 last Yes"]
    assert [lql(line).code for line in (*lines, "claim PROD-43", "inbox read --all", "undo 1")] == [0] * 6


def test_a_cascade_counts(lql, server):
    lql("update ENG-4 --parent PROD-43").ok()
    for table in ('teams = ["PROD"]', "max_batch = 1"):
        bound(lql, table)
        assert_denied(lql, server, "archive PROD-43")


@pytest.mark.parametrize(
    ("denied", "line"),
    [
        ("delete", "rm PROD-43"),
        ("delete", "undo 1"),
        ("destructive", "update PROD-43 --archive"),
        ("destructive", "labels delete Feature"),
        ("close", "update PROD-43 --state Done"),
        ("close", "apply -"),
        ("close", "create Finished --team PROD --state Done"),
        ("destructive", "inbox archive --all"),
        ("subscribe", "update PROD-43 --subscriber scout"),
        ("comment reply", "comment PROD-42 Yes --reply-to last"),
        ("initiative comment", "epic comment 'Enterprise readiness' Hi"),
        ("epic update", "initiative update 'Enterprise readiness' --name Other"),
        ("comment", "close PROD-43 --comment Done"),
        ("project create", "epic create New --team PROD"),
    ],
)
def test_a_denied_command_is_denied_under_any_spelling(lql, server, denied, line):
    written(lql, "create New --team PROD")
    bound(lql, f'deny = ["{denied}"]')
    assert_denied(
        lql, server, line, input='[{"id": "PROD-43", "state": "Done"}]' * ("apply" in line or "import" in line)
    )
    lql("update PROD-43 --priority 1").ok()


def test_a_retry_meets_the_policy_of_today(lql, server):
    op = unsent(lql, server, "delete PROD-43")["op"]
    bound(lql, 'deny = ["delete"]')
    assert_denied(lql, server, f"retry {op}")


def test_the_strictest_of_the_config_and_the_folder_wins(lql, server):
    lql.configure("[policy]\nmax_batch = 2\n")
    bound(lql, "max_batch = 50\nread_only = false")
    assert_denied(lql, server, "update PROD-42 PROD-43 ENG-7 --priority 4 --force")
    lql("update PROD-42 PROD-43 --priority 4 --comment Lowered").ok()


def test_a_misspelt_command_does_not_deny_nothing(lql):
    bound(lql, 'deny = ["delte"]')
    assert lql("delete PROD-43").error["subtype"] == "bad_config"


def test_denying_close_stops_marking_a_duplicate(lql, server):
    bound(lql, 'deny = ["close"]')
    assert_denied(lql, server, "update PROD-43 --duplicate-of PROD-42")


@pytest.mark.parametrize(
    ("denied", "line"),
    [
        ("delete", f"raw {MUTATION}"),
        ("apply", "apply -"),
        ("claim", "next --claim"),
        ("relate", "update PROD-43 --blocks PROD-39"),
        ("unlink", "relate PROD-42 related ENG-7"),
    ],
)
def test_a_command_is_denied_by_its_name_by_its_steps_or_for_having_none(lql, server, denied, line):
    bound(lql, f'deny = ["{denied}"]')
    assert_denied(lql, server, line, input='[{"id": "PROD-43", "priority": 1}]' * ("apply" in line or "import" in line))


def test_a_dry_run_and_a_retry_are_judged_by_their_steps(lql, server):
    op = unsent(lql, server, "update ENG-7 --priority 4")["op"]
    bound(lql, 'teams = ["PROD"]')
    for line in ("update ENG-7 --priority 3 --dry-run", f"retry {op} --dry-run", f"retry {op}"):
        assert_denied(lql, server, line)


def test_a_policy_reads_no_more_than_it_needs(lql, server):
    assert_denied(lql, server, "update PROD-43 --priority 1", env={"LQL_READ_ONLY": "1"})
    assert server.stats["requests"] == 0
    bound(lql, 'deny = ["delete"]')
    lql("update PROD-43 --state 'In Review'").ok()
    assert server.stats["requests"] == 2


def test_a_write_that_reads_nothing_is_neither_rehearsed_nor_recorded_in_the_wrong_workspace(lql):
    (lql.cwd / ".lql.toml").write_text('workspace = "elsewhere"\n')
    assert {lql(f"comment PROD-43 Hi {flag}").error["subtype"] for flag in ("--dry-run", "")} == {"wrong_workspace"}
    assert lql.json("log").data == []


@pytest.mark.parametrize(
    ("denied", "earlier", "line"),
    [
        ("reopen", "close PROD-43", "update PROD-43 --state Todo"),
        ("reopen", "cancel PROD-43", "start PROD-43"),
        ("reopen", "close PROD-43", "undo 1"),
        ("unreact", "react PROD-43 eyes", "undo 1"),
        ("unsubscribe", "subscribe PROD-43 --user bob", "update PROD-43 --remove-subscriber bob"),
        ("destructive", "attach PROD-43 https://example.com/a", "detach PROD-43 https://example.com/a"),
    ],
)
def test_the_way_back_is_denied_under_any_spelling(lql, server, denied, earlier, line):
    lql(earlier).ok()
    bound(lql, f'deny = ["{denied}"]')
    assert_denied(lql, server, line)
    lql("update PROD-42 --state Backlog").ok()


def test_a_child_of_another_teams_issue_may_change_but_not_leave(lql, server):
    lql("update PROD-43 --parent ENG-7").ok()
    bound(lql, 'teams = ["PROD"]')
    assert_denied(lql, server, "update PROD-43 --parent none")
    lql("update PROD-43 --priority 1").ok()


def test_an_agent_that_may_not_claim_may_still_release(lql):
    lql("claim PROD-43 --agent a").ok()
    bound(lql, 'deny = ["claim"]')
    lql("release PROD-43 --agent a").ok()


def test_an_undo_may_put_away_again_what_linear_restores_unasked(lql, server):
    lql("archive PROD-44").ok()
    op = written(lql, "delete PROD-42")
    bound(lql, 'deny = ["destructive"]')
    lql("undo", op).ok()
    assert [bool(server.issue(each)["archivedAt"]) for each in ("PROD-42", "PROD-44")] == [False, True]


@pytest.mark.parametrize(
    "config",
    [
        *(f"[{table}]\nbatch = 1" for table in ("policies", "Policy", "polcy", "defaults.policy")),
        *(f"{key} = true" for key in ("read_only", "readonly", "read-only", "readOnly")),
        *(f"[{table}]\nmax_batch = 1" for table in ("defaults", "auth", "limits", "priority-aliases")),
        '[policy]\n[defaults]\nteams = ["ENG"]',
        '[command-aliases]\ndeny = "delete"',
        '[context-map]\n"~/app" = { team = "PROD", read_only = true }',
        "[policy]\nreadonly = true",
    ],
)
def test_a_misplaced_policy_is_an_error_in_either_file(lql, server, config):
    (lql.cwd / ".lql.toml").write_text(config)
    assert lql("close PROD-43").error["subtype"] == "bad_config"
    (lql.cwd / ".lql.toml").unlink()
    lql.configure(config)
    assert (lql("close PROD-43").error["subtype"], server.stats["mutations"]) == ("bad_config", 0)


def test_other_unknown_keys_and_the_users_own_words_are_no_policy(lql):
    lql.configure(
        'team = "A"\ntheme = "dark"\n[ui]\npager = true\ndelay = 1\n[state-aliases]\ndenied = "canceled"\n'
        '[auth.workspaces.policy]\ncommand = ["true"]\n[context-map]\n"~/policy" = { team = "ENG" }'
    )
    lql("close PROD-43").ok()


def test_the_writes_of_an_hour_are_counted_for_every_agent_and_key(lql, server):
    bound(lql, "max_writes_per_hour = 2")
    waiting = unsent(lql, server, "comment PROD-43 Later")["op"]
    first = written(lql, "comment PROD-43 One --agent a")
    lql("comment PROD-43 Dry --dry-run").ok()
    lql("comment PROD-43 Two --agent b", env={"LINEAR_API_KEY": "lin_api_another_key_of_this_machine"}).ok()
    for line in ("comment PROD-43 Three --agent c", f"retry {waiting}", f"undo {first}", "undo --agent a --since 1h"):
        assert_denied(lql, server, line)
    assert lql.json("comment PROD-43 One --agent a").data["repeat"]
    lql.clock.skipped += lql.json("comment PROD-43 Three").error["retry_after_seconds"]
    lql("comment PROD-43 Three").ok()


def test_processes_that_write_at_once_share_the_hour(lql, server):
    bound(lql, "max_writes_per_hour = 2")
    running = [lql.start(f"create 'Issue {number}' --team PROD --agent a{number}") for number in range(6)]
    assert sorted(finish(each).code for each in running) == [0, 0, 8, 8, 8, 8]


@pytest.mark.parametrize(
    "line",
    [
        "close PROD-43 PROD-42",
        "comment PROD-42 Hi",
        "reply PROD-42 last Hi",
        "comment resolve PROD-42 last",
        "react PROD-42 eyes",
        "attach PROD-42 https://example.com/a",
        "relate PROD-43 blocks PROD-42",
        "create Child --parent PROD-42",
        "update PROD-43 --parent PROD-42",
        "delete PROD-42",
        "undo 1",
    ],
)
def test_only_claimed_refuses_every_other_issue(lql, server, line):
    lql("update PROD-42 --priority 4").ok()
    bound(lql, "only_claimed = true")
    lql("claim PROD-43 --agent a").ok()
    assert_denied(lql, server, f"{line} --agent a")


def test_only_claimed_allows_the_held_issue_all_below_it_and_new_ones(lql, server):
    bound(lql, "only_claimed = true")
    lql.env["LQL_AGENT"] = "a"
    lql("claim PROD-43").ok()
    child = lql.json("create Child --parent PROD-43").data["id"]
    grandchild = lql.json(f"create Grandchild --parent {child}").data["id"]
    for line in (
        "comment PROD-43 Hi",
        f"update {grandchild} --priority 1",
        "create Later --team PROD --blocked-by PROD-43",
    ):
        lql(line).ok()
    assert_denied(lql, server, "comment PROD-43 Hi --agent b")
    assert_denied(lql, server, "comment PROD-43 Hi", env={"LQL_AGENT": None})
    waiting = unsent(lql, server, "comment PROD-43 Later")["op"]
    lql("release PROD-43 --comment Stuck").ok()
    assert_denied(lql, server, f"retry {waiting}")


def test_the_log_shows_what_was_refused_and_undone(lql, server):
    lql(f"undo {written(lql, 'update PROD-43 --priority 1 --agent a')}").ok()
    bound(lql, 'deny = ["close"]')
    assert_denied(lql, server, "close PROD-43 --agent a --dry-run")
    assert_denied(lql, server, "close PROD-43 --agent a")
    for line in ("log --agent a", "log PROD-43 --agent a"):
        assert [(row["state"], row["command"]) for row in lql(line).toon["writes"]] == [
            ("refused", "close"),
            ("undone", "update"),
        ]
    assert (lql.json("log PROD-42").data, lql.json("log 1").data["undone_by"]) == ([], 2)


def test_only_claimed_lets_only_the_holder_ask(lql, server):
    bound(lql, "only_claimed = true")
    assert_denied(lql, server, "ask PROD-43 Why --agent a")
    assert_denied(lql, server, "ask PROD-43 Why")
    lql("claim PROD-43 --agent a").ok()
    lql("ask PROD-43 Why --agent a").ok()


@pytest.mark.parametrize("line", ["comment PROD-43 Log", "comment PROD-43 Log --dry-run", "create Filed --team PROD"])
def test_denying_attach_stops_any_upload(lql, server, line):
    (lql.cwd / "run.log").write_text("data")
    bound(lql, 'deny = ["attach"]')
    assert_denied(lql, server, f"{line} --attach run.log")
