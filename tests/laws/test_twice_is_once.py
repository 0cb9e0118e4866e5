"""Twice is once: the same write by the same agent within an hour leaves what one would. --again asks for a second."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.writes.journal import Journal
from tests.harness import KEY
from tests.laws.cases import DOORS, each_door, each_write, line_for, snapshot
from tests.laws.flags import each_flag, line_with
from tests.writes.scenes import journal_file, unheard, unplanned, unsent, written

pytestmark = pytest.mark.filterwarnings("ignore::lql.LqlWarning")

ADDITIONS = {
    "create": "create 'Mend the roof' --team PROD --label Bug --blocks ENG-7 -d Soon",
    "template": "create --template 'Bug report' --team PROD",
    "comment": "comment PROD-43 Deployed",
    "comment with a file": "comment PROD-43 See --attach 'a trace.txt'",
    "upload": "attach PROD-43 'a trace.txt'",
    "append": "update PROD-42 --append 'Seen again'",
    "prepend": "update PROD-42 PROD-43 --prepend 'Seen again'",
    "replacement": "update PROD-42 --old '15 minutes' --new 'about 15 minutes'",
    "close": "close PROD-42 --comment Released",
    "project": "project create Stellarator --team PROD",
    "epic": "epic create Audit --team PROD",
    "post": "project-update create Tokamak 'The beta is out' --health atRisk",
}
each_addition = pytest.mark.parametrize("line", ADDITIONS.values(), ids=ADDITIONS)


@pytest.fixture(autouse=True)
def _file_to_upload(lql):
    (lql.cwd / "a trace.txt").write_text("a trace")


def last_op(lql):
    with closing(Journal(journal_file(lql).parents[1], KEY, lql.clock, timeout=20)) as journal:
        return journal.find(limit=1)[0]


def respelt(words, chance):
    """The same line with every value after its flag, and the flags in another order."""
    request = interpret(words, CATALOG)
    groups = {}
    for option, _, text in request.options:
        groups.setdefault(option.name, []).append(option.flag if option.is_switch else f"{option.flag}={text}")
    shuffled = chance.sample(list(groups.values()), len(groups))
    return [*request.command.name.split(), *(word for group in shuffled for word in group)]


def writes_nothing(lql, server, line, **options):
    before = snapshot(server)
    run = lql.json(line, **options)
    assert snapshot(server) == before
    return run


def writes(lql, server, line, **options):
    before = snapshot(server)
    run = lql.json(line, **options)
    assert "repeat" not in run.ok().out
    assert snapshot(server) != before
    return run


@each_write
def test_any_write_run_again_through_each_door_leaves_what_one_did(lql, server, command):
    line, chance = line_for(command, lql, server), random.Random(command.name)
    assert DOORS["command line"](lql, line).is_ok
    first, once = last_op(lql), snapshot(server)
    if command.name in ("next", "raw", "doctor"):  # each has a test of its own; the doctor trashes what it makes
        return
    is_marked = any(step.adds and not step.edit for step in first.steps) and command.name not in _LOOK_FIRST
    for name, door in chance.sample(list(DOORS.items()), len(DOORS)):
        answer = door(lql, respelt(line, chance))
        assert snapshot(server) == once, name
        if is_marked:
            assert answer.is_ok
            assert '"repeat":true' in answer.text.replace(" ", ""), name


@each_flag
def test_any_flag_of_a_write_is_stored_once(lql, server, command, option):
    line = line_with(command, option, lql, server)
    before = snapshot(server)
    lql(*line).ok()
    once = snapshot(server)
    lql(*line)
    assert before != once
    # The second `next` takes another issue, the doctor trashes what it makes, and a lease is renewed.
    assert snapshot(server) == once or command.name in ("next", "doctor") or option.name == "lease"


_LOOK_FIRST = {"apply", "import", "attach", "claim", "release", "retry", "epic add", "sync", "workpad"}
"""These look before they add, so their second run finds all as it should be."""


@each_write
def test_any_write_takes_again_and_then_adds_what_it_added(lql, server, command):
    line = line_for(command, lql, server)
    lql(*line).ok()
    first, once = last_op(lql), snapshot(server)
    run = lql(*line, "--again")
    assert run.code == 0 or run.error["subtype"] != "unknown_flag"
    is_unique = run.code and run.error["subtype"] in ("duplicate", "refused")
    if any(step.adds and not step.edit for step in first.steps) and not is_unique:
        assert snapshot(server) != once or command.name in _LOOK_FIRST - {"apply", "import"}


@each_addition
def test_a_repeat_has_the_first_receipt_and_lasts_an_hour_for_one_agent(lql, server, line):
    first = lql.json(line).data
    lql.cwd.joinpath(".lql.toml").write_text('team = "ENG"')
    lql.clock.sleep(3500)
    server.forget()
    second = lql.json(line).data
    assert server.stats["mutations"] == 0
    for was, now in zip(*([each] if isinstance(each, dict) else each for each in (first, second)), strict=True):
        assert now["repeat"]
        assert all(now[key] == was[key] for key in ("id", "op", "changes"))
    assert '"repeat":true' in writes_nothing(lql, server, f"{line} --dry-run").ok().out.replace(" ", "")
    force = " --force" * ("create" in line.split()[:2])
    writes(lql, server, line + force, env={"LQL_AGENT": "another"})
    lql.clock.sleep(200)
    writes(lql, server, line + force)


@each_addition
def test_what_was_undone_is_written_afresh(lql, server, line):
    lql("undo", written(lql, line)).ok()
    writes(lql, server, line)


@pytest.mark.parametrize("form", ["toon", "json", "jsonl", "table", "csv", "tsv", "ids"])
@pytest.mark.parametrize("name", ["create", "prepend"])
def test_a_repeat_is_marked_in_every_format(lql, name, form):
    lql(ADDITIONS[name]).ok()
    run = lql(f"{ADDITIONS[name]} --format {form}").ok()
    assert "--again" in run.err
    assert "repeat" in run.out.lower() or form == "ids"


def test_a_repeat_is_known_by_what_it_would_store(lql, server):
    op = written(lql, "close PROD-43 --comment Deployed")
    (lql.cwd / "note.md").write_text("Deployed\n")
    for line in (f"comment {server.issue('PROD-43')['id']} Deployed", "issue comment add prod-43 --file note.md"):
        assert writes_nothing(lql, server, line).data["op"] == op
    writes(lql, server, "comment PROD-42 Deployed")
    writes(lql, server, "comment PROD-43 deployed")
    lql("attach PROD-43 'a trace.txt'").ok()
    (lql.cwd / "a trace.txt").write_text("another trace")
    writes(lql, server, "attach PROD-43 'a trace.txt'")


@pytest.mark.parametrize(
    ("line", "change"),
    [
        ("comment PROD-43 Deployed", "comment edit PROD-43 mine Failed"),
        ("comment PROD-43 Deployed", "comment delete PROD-43 mine"),
        ("update PROD-42 --append 'Seen again'", "update PROD-42 --cut 'Seen again'"),
        ("create Roof --team PROD", "update --where 'title = Roof' --title Wall"),
        ("update PROD-42 --old '15 minutes' --new 'an hour'", "update PROD-42 --append 'Or 15 minutes.'"),
        ("update PROD-43 --section Plan -d Soon", "update PROD-43 --section Plan --append Later"),
    ],
)
def test_a_line_writes_once_its_effect_is_no_longer_there(lql, server, line, change):
    server.set("PROD-43", description="## Plan\n\nNone yet")
    lql(line).ok()
    lql(change, env={"LQL_AGENT": None if "mine" in change else "another"}).ok()
    writes(lql, server, line)


@pytest.mark.parametrize("new", ["{} minutes", "minutes {}"])
def test_a_replacement_stands_though_another_has_written_right_beside_it(lql, server, new):
    mine, theirs = (f"update PROD-42 --old minutes --new '{new.format(word)}'" for word in ("long", "whole"))
    lql(mine).ok()
    lql(theirs, env={"LQL_AGENT": "another"}).ok()
    assert writes_nothing(lql, server, mine).data["repeat"]


def test_the_part_that_is_no_repeat_is_written(lql, server):
    op = written(lql, "close PROD-43 --comment Released --append Done")
    lql("reopen PROD-43").ok()
    receipts = lql.json("close PROD-43 PROD-42 --comment Released --append Done").data
    assert receipts[0]["already"] == dict.fromkeys(("description", "comment"), f"added by op {op}")
    for issue in map(server.issue, ("PROD-42", "PROD-43")):
        assert (issue["state"], issue["bodies"].count("Released"), issue["description"].count("Done")) == ("Done", 1, 1)


def test_an_append_to_an_epic_reaches_its_project_once(lql, server):
    lql("epic create Audit --team PROD -d Why").ok()
    lql("epic update Audit --append More").ok()
    assert writes_nothing(lql, server, "epic update Audit --append More").data["repeat"]


def test_deleting_ones_latest_comment_twice_deletes_one(lql, server):
    for line in ("comment PROD-43 Keep", "comment PROD-43 Slip", *["comment delete PROD-43 mine"] * 2):
        lql(line).ok()
    for line in ("comment PROD-43 'Another slip'", "comment delete PROD-43 mine"):
        lql(line).ok()
    assert server.issue("PROD-43")["bodies"] == ["Keep"]


def test_a_second_next_claims_a_second_issue(lql):
    assert len({lql.json("next --team PROD --claim --agent a").data["id"] for _ in range(2)}) == 2


def test_a_raw_create_is_not_sent_twice_unasked(lql, server):
    line = """raw 'mutation{commentCreate(input:{issueId:"PROD-43",body:"Raw"}){success}}'"""
    assert [lql(line + flag).code for flag in ("", "", " --again")] == [0, 6, 0]
    assert server.issue("PROD-43")["bodies"] == ["Raw"] * 2


def test_two_spellings_at_once_make_one(lql, server):
    send, both_have_planned = server.transport(lql.clock), Barrier(2, timeout=20)

    def transport(method, url, headers, body):
        response = send(method, url, headers, body)
        if waiting and b"teams(" in body:
            waiting.pop()
            both_have_planned.wait()
        return response

    lql("log").ok()
    lql.transport, waiting = transport, [1, 2]
    with ThreadPoolExecutor() as pool:
        lines = [f"project create Stellarator --team {team} --force" for team in ("PROD", "Product")]
        receipts = [run.data for run in pool.map(lql.json, lines)]
    assert not waiting
    assert receipts[0]["op"] == receipts[1]["op"]


@pytest.mark.parametrize("way", ["retry", "same line", "without the flag"])
@pytest.mark.parametrize("interruption", [unplanned, unsent, unheard])
def test_an_interrupted_again_makes_no_third(lql, server, interruption, way):
    line = "create Roof --team PROD"
    lql(line).ok()
    error = interruption(lql, server, f"{line} --again")
    lql({"retry": error["hint"][4:], "same line": f"{line} --again", "without the flag": line}[way]).ok()
    lql(error["hint"][4:])
    lql(line).ok()
    assert len(server.titled("Roof")) in ((2,) if way != "without the flag" or interruption is unheard else (1, 2))


def test_again_waits_for_a_request_of_the_first_that_may_still_land(lql, server):
    line, lql.transport = "update PROD-42 --append 'Seen again'", server.transport(lql.clock)
    server.fault("drop_before", match="mutation")
    lql(line).ok()
    started = lql.clock.time()
    writes(lql, server, f"{line} --again")
    assert lql.clock.time() - started > 15


def test_the_retry_of_a_repeat_is_a_repeat_however_late(lql, server):
    lql("create Roof --team PROD --force").ok()
    op = unplanned(lql, server, "create Roof --team PROD --force")["op"]
    lql.clock.sleep(7200)
    assert writes_nothing(lql, server, f"retry {op}").data["repeat"]


# Titles


@each_door
@pytest.mark.parametrize("as_plan", [False, True])
def test_the_title_of_an_open_issue_is_refused(lql, server, door, as_plan):
    server.set("PROD-43", title="Mend the roof ")
    before, plan = snapshot(server), json.dumps([{"title": "Fine"}, {"title": "MEND the roof"}])
    line = ["apply", "-", "--team", "PROD"] if as_plan else ["create", " MEND the roof", "--team", "PROD"]
    server.fault("rate_limit", match="searchIssues", seconds=900)
    answer = door(lql, line, plan * as_plan)
    assert not answer.is_ok
    assert "PROD-43" in answer.text
    assert "--force" in answer.text
    assert snapshot(server) == before
    server.forget()
    assert door(lql, [*line, "--force"], plan * as_plan).is_ok
    assert server.titled("MEND the roof")


def test_a_title_is_free_in_another_team_under_another_parent_and_once_closed(lql, server):
    line = "create 'Export reports as PDF'"
    assert (lql(f"{line} --team PROD").code, server.stats["requests"]) == (6, 1)
    writes(lql, server, f"{line} --team ENG")
    writes(lql, server, f"{line} --parent PROD-42")
    assert lql(f"{line} --parent PROD-42 --priority 1").code == 6
    lql("close PROD-43").ok()
    writes(lql, server, f"{line} --team PROD")


def test_the_same_plan_from_another_file_is_a_repeat(lql, server):
    plan = json.dumps([{"ref": "a", "title": "Whole"}, {"title": "Part", "parent": "a", "blocks": ["ENG-7"]}])
    (lql.cwd / "plan.json").write_text(plan)
    lql("apply plan.json --team PROD").ok()
    assert all(row["repeat"] for row in writes_nothing(lql, server, "apply - --team PROD", input=plan).data)


# Undo


@pytest.mark.parametrize("undone_by_hand", [False, True])
def test_a_second_undo_does_nothing_whoever_asks(lql, server, undone_by_hand):
    op = written(lql, "close PROD-42 --agent a")
    if undone_by_hand:
        lql("update PROD-42 --state Todo").ok()
    lql(f"undo {op} --agent a").ok()
    lql("close PROD-42 --agent b").ok()
    lql.clock.sleep(7200)
    for agent in "ab":
        run = writes_nothing(lql, server, f"undo {op} --agent {agent}")
        assert run.data["repeat"]
        assert "already undone" in run.err


def test_an_undo_that_was_undone_can_be_made_again(lql, server):
    op = written(lql, "close PROD-42")
    lql("undo", written(lql, "undo", op)).ok()
    writes(lql, server, f"undo {op}")


def test_a_post_is_a_repeat_unless_it_would_change_the_health(lql, teammate):
    line = "project post Tokamak Slips --health atRisk"
    lql(line).ok()
    teammate("project post Tokamak Fine --health onTrack").ok()
    assert lql.json("project post Tokamak Slips").data["repeat"]
    assert "repeat" not in lql.json(line).data
    assert lql.json("project view Tokamak").data["health"] == "atRisk"


@pytest.mark.parametrize(("verb", "now"), [("close", {"state": "Done"}), ("archive", {"archived": True})])
def test_a_repeated_create_says_what_has_become_of_its_issue(lql, verb, now):
    line = "create Roof --team PROD"
    issue = lql.json(line).data["id"]
    assert "now" not in lql.json(line).data
    lql(verb, issue).ok()
    assert lql.json(line).data["now"].items() >= now.items()


def test_a_corrected_title_in_a_sheet_files_no_second_issue(lql, server):
    def applied(title, *more):
        (lql.cwd / "new.csv").write_text(f"title,team\n{title},PROD\n")
        return lql("apply", "new.csv", *more).code

    assert (applied("Fix teh login"), applied("Fix the login"), server.titled("Fix the login")) == (0, 6, [])
    assert (applied("Fix the login", "--force"), applied("Fix the login"), applied("Paint it")) == (0, 0, 0)
