"""Following a finding: its id, dates and versions, its calls, its cases, and dismissing it."""

import pytest

from tests.audit.made_up import session, write

REFUSED = ("ship list --owner ann", 1, "unknown flag: --owner")
CRASH = ("echo y | ship push", 1, "KeyError: b")
VERSION = ("ship --version", 0, "ship version 2.4.1 (2026-01-01)")


def logs(lql, *sessions):
    for number, calls in enumerate(sessions):
        write(
            lql.cwd / f"logs/{number}.jsonl",
            session(f"s{number}", *calls, timestamp=f"2026-03-0{number + 1}T10:00:00Z"),
        )


def findings(lql):
    return lql.json("audit logs --tool ship").data["proposals"]


def test_a_finding_keeps_its_id_as_logs_grow_and_says_when_it_was_seen(lql):
    logs(lql, [REFUSED], [REFUSED])
    (earlier,) = findings(lql)
    logs(lql, [REFUSED], [REFUSED], [("ship view 7 --owner bo", *REFUSED[1:])])
    (later,) = findings(lql)
    assert later["id"] == earlier["id"] in lql("audit logs").ok().out
    assert [later[key] for key in ("first_seen", "last_seen", "local_sessions")] == ["2026-03-01", "2026-03-03", 3]


@pytest.mark.parametrize(
    ("calls", "versions"),
    [
        ([VERSION, REFUSED], ["2.4.1"]),
        ([("ship version", 0, "v2.10.0\n"), REFUSED], ["2.10.0"]),
        ([("ship version minor", 0, "v1.1.0"), REFUSED], []),
        ([("npx ship@1.9.0 list --owner ann", *REFUSED[1:])], ["1.9.0"]),
        ([REFUSED, ("npm install -g ship", 0, ""), VERSION], []),
        ([VERSION, ("tfenv use 3.0.0", 0, ""), REFUSED], []),
        ([("ship version | jq -r .server", 0, "v1.29.8"), REFUSED], []),
        ([VERSION, ("brew upgrade ship", 0, ""), REFUSED], []),
        ([("node --version && ship --version", 0, "v22.1.0\n3.0.0"), REFUSED], []),
    ],
)
def test_a_version_is_given_only_where_the_log_shows_it(lql, calls, versions):
    logs(lql, calls)
    assert findings(lql)[0]["versions"] == versions


def test_the_calls_of_a_finding_have_their_sessions_and_whole_lines(lql):
    logs(lql, [CRASH, REFUSED], [CRASH])
    finding = next(each["id"] for each in findings(lql) if each["change"] == "fix_failure")
    rows = lql.json(f"audit logs --finding {finding}").data
    assert [(row["session"], row["line"], row["message"]) for row in rows] == [(s, *CRASH[::2]) for s in ("s1", "s0")]
    assert "1 of 2" in lql(f"audit logs --finding {finding} --limit 1").toon["more"]
    assert lql("audit logs --finding f000000").error["type"] == "not_found"


def test_cases_have_failures_that_recur_and_no_others(lql):
    logs(lql, [CRASH, ("ship pull", 1, "ValueError: once")], [CRASH])
    (case,) = lql("audit logs --cases --tool ship").lines
    assert [case[key] for key in ("command", "line", "message", "sessions")] == ["ship push", *CRASH[::2], 2]


@pytest.mark.parametrize(
    "line",
    [
        "echo hunter | ship login --owner ann",
        "printf '%s' 'a hunter' | ship secret set A --owner ann",
        "ship auth --owner ann <<< hunter",
        "ship auth --owner ann <<'END'\nhunter\nEND",
        "git pull && other -p hunter && ship list --owner ann",
    ],
)
def test_a_whole_line_shows_no_secret(lql, line):
    logs(lql, [(line, *REFUSED[1:])])
    (case,) = lql("audit logs --cases --tool ship").lines
    assert ("hunter" in str(case), "--owner " in case["line"]) == (False, True)


def test_a_dismissed_finding_is_counted_and_can_still_be_looked_at(lql):
    logs(lql, [REFUSED], [REFUSED])
    finding = findings(lql)[0]["id"]
    (lql.cwd / ".lql.toml").write_text(f'[audit]\ndismiss = ["{finding}"]')
    report = lql.json("audit logs").data
    assert (report["proposals"], report["dismissed"], lql("audit logs --cases").lines) == ([], 1, [])
    assert len(lql.json(f"audit logs --finding {finding}").data) == 2


@pytest.mark.parametrize(
    "line", ["ship secret create A --body hunter", "ship secrets -R a/b set A -b hunter", "ship login -u hunter"]
)
def test_a_secret_is_known_under_any_verb(lql, line):
    logs(lql, [(f"{line} --owner ann", *REFUSED[1:])])
    assert "hunter" not in str(lql("audit logs --cases").lines[0])


@pytest.mark.parametrize(
    ("flag", "then", "output"),
    [
        ("--owner", "--assignee 2>&1 | head", "release not found"),
        ("--owner", "--assignee 2>&1 | tail", "run 12 is still in progress"),
        ("--reject", "--approve", ""),
        ("--no-cache", "--cache", ""),
    ],
)
def test_a_complaint_or_an_opposite_is_not_what_worked(lql, flag, then, output):
    logs(lql, [(f"ship view 7 {flag}", 1, f"unknown flag: {flag}"), (f"ship view 7 {then}", 0, output)])
    assert lql("audit logs --cases").lines[0]["worked"] is None


def test_an_alias_names_the_subcommands_that_it_was_seen_on(lql):
    closing = [("ship close 7 --body Hi", 1, "unknown flag: --body"), ("ship close 7 --description Hi", 0, "")]
    logs(lql, closing, closing, [("ship get --body", 1, "unknown flag: --body")])
    (finding,) = findings(lql)
    assert (finding["advice"].endswith("--description (seen on close)"), finding["example"]) == (True, closing[0][0])


def test_a_runners_own_failures_are_named(lql):
    refused = ("cargo test --nocapture", 1, "error: unexpected argument '--nocapture' found")
    calls = [
        refused,
        ("cargo test -- --nocapture", 0, ""),
        ("docker exec -it db sh", 1, "the input device is not a TTY"),
    ]
    logs(lql, calls, calls)
    assert {each["advice"] for each in lql.json("audit logs").data["proposals"]} == {
        "refused --nocapture without -- before it; agents then ran: cargo test -- --nocapture",
        "fix: the input device is not a TTY",
    }


@pytest.mark.parametrize(
    "words",
    ["-U sa -P hunter", "-e 'Server=db;Pwd=hunter;'", "API_KEY --body hunter", "~hunter/a", "--client-key-data=hunter"],
)
def test_a_secret_is_known_by_what_stands_before_it(lql, words):
    logs(lql, [(f"ship list {words} --owner ann", *REFUSED[1:])])
    assert "hunter" not in str(lql("audit logs --cases").lines[0])


@pytest.mark.parametrize(
    ("refused", "then"),
    [
        ("--yes --squash", "--disable-auto"),
        ("--dry-run", "--admin"),
        ("--yes", "--dry-run=client"),
        ("--rebuild", "--no-build"),
        ("--count 3", "--replicas 0"),
        ("--label bug", "--remove-label bug"),
    ],
)
def test_a_change_of_mind_is_not_what_worked(lql, refused, then):
    logs(lql, [(f"ship merge 7 {refused}", 1, f"unknown flag: {refused.split()[0]}"), (f"ship merge 7 {then}", 0, "")])
    assert lql("audit logs --cases").lines[0]["worked"] is None


@pytest.mark.parametrize(
    ("line", "output", "advice"),
    [
        (
            'gh issue create --title "$T"',
            "must provide `--title` and `--body` when not running interactively",
            "--body",
        ),
        (
            "docker stop $(docker ps -q)",
            "docker: 'docker stop' requires at least 1 argument\n\nUsage:  docker stop ID",
            "an empty $(",
        ),
        ("docker exec -it web node cli.js --dry", "error: unknown option '--dry'", None),
        ("docker run -e A=1 --dry web", "unknown flag: --dry\nSee 'docker run --help'.", "refused the flag --dry"),
    ],
)
def test_advice_names_the_true_cause(lql, line, output, advice):
    logs(lql, *[[(line, 1, output)]] * 2)
    said = [each["advice"] for each in lql.json("audit logs").data["proposals"]]
    assert advice in said[0] if advice else not said
