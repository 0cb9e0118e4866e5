"""What a person would call one change is one write."""

import json

import pytest

from lql.model import dates
from tests.writes.scenes import unheard

PULL = "https://git.example.com/pull/1"


def due(server, issue="PROD-43"):
    return server.issue(issue)["dueDate"]


def links(server, issue="PROD-43"):
    return {each["url"]: each["title"] for each in server.issue(issue)["attachments"]}


@pytest.mark.parametrize(
    ("by", "day"), [("2w", "2031-02-14"), ("-3d", "2031-01-28"), ("1mo", "2031-02-28"), ("1 year", "2032-01-31")]
)
def test_a_shift_counts_from_the_date(by, day):
    assert dates.shifted("2031-01-31", dates.shift(by)) == day


def test_a_shift_happens_once_however_it_is_spelt_and_can_be_undone(lql, server):
    server.set("PROD-43", dueDate="2031-03-01")
    lql("update PROD-43 --shift-due 2w").ok()
    assert lql.json("update PROD-43 --shift-due 14d").data["repeat"]
    lql("update PROD-43 --shift-due 2w --priority 1 --append More").ok()
    assert (due(server), server.issue("PROD-43")["priority"]) == ("2031-03-15", 1)
    op = lql.json("update PROD-43 --shift-due 2w --again").data["op"]
    assert due(server) == "2031-03-29"
    lql(f"undo {op}").ok()
    assert due(server) == "2031-03-15"
    lql("update PROD-43 --shift-due -1w").ok()
    assert due(server) == "2031-03-08"


def test_a_shift_in_a_file_happens_once(lql, server):
    server.set("PROD-43", dueDate="2031-03-01")
    (lql.cwd / "plan.json").write_text(json.dumps([{"id": "PROD-43", "shift_due": "1w"}]))
    for _ in range(2):
        lql("apply plan.json").ok()
    assert due(server) == "2031-03-08"


def test_an_issue_with_no_date_is_refused_by_name_and_passed_over_by_a_condition(lql, server):
    server.set("PROD-42", dueDate="2031-03-01")
    server.set("PROD-43", dueDate=None)
    assert "no due date" in lql("update PROD-43 --shift-due 1w").err
    for _ in range(2):
        run = lql("update --where 'id in (PROD-42, PROD-43)' --shift-due 1w").ok()
    assert (due(server, "PROD-42"), due(server)) == ("2031-03-08", None)
    assert "PROD-43" in run.err
    for more in ("", "--dry-run"):
        said = lql(f"update --where 'id = PROD-43' --shift-due 1w {more}").ok().out
        assert ("no due date" in said, "already" in said) == (True, False)


@pytest.mark.parametrize("corrected", ["PROD-42", "PROD-42 PROD-43", "PROD-43"])
@pytest.mark.parametrize("wrong", ["PROD-41", "PROD-999"])
def test_the_corrected_line_of_a_half_failed_shift_moves_each_date_once(lql, server, wrong, corrected):
    for issue, day in {"PROD-41": None, "PROD-42": "2031-03-01", "PROD-43": "2031-03-01"}.items():
        server.set(issue, dueDate=day)
    assert lql(f"update PROD-42 {wrong} --shift-due 1w").code
    for _ in range(2):
        lql(f"update {corrected} --shift-due 1w").ok()
    assert (due(server, "PROD-42"), due(server)) == ("2031-03-08", f"2031-03-0{8 if '43' in corrected else 1}")


def test_the_corrected_line_of_a_half_failed_batch_adds_each_text_once(lql, server):
    assert lql("update PROD-42 PROD-999 --append Again --comment Seen").code
    lql("update PROD-42 PROD-43 --append Again --comment Seen").ok()
    for issue in map(server.issue, ("PROD-42", "PROD-43")):
        assert (issue["description"].count("Again"), issue["bodies"].count("Seen")) == (1, 1)


@pytest.mark.parametrize(
    "flags", ["--shift-start 1mo", "--shift-target -2w", "--shift-start 1w --target-date 2031-01-05"]
)
def test_a_shift_does_not_put_a_start_after_its_target(lql, flags):
    lql("project update Tokamak --start-date 2031-01-01 --target-date 2031-01-10").ok()
    assert "would be after" in lql(f"project update Tokamak {flags}").error["message"]
    lql("project update Tokamak --shift-start 1mo --shift-target 1mo").ok()


@pytest.mark.parametrize(
    ("line", "already"),
    [
        ("update PROD-43 --unrelate ENG-1", {"unrelated": ["ENG-1"]}),
        ("update PROD-43 --unrelate ENG-1,ENG-7", {"unrelated": ["ENG-1"]}),
        ("unlink PROD-43 blocks ENG-1", {"unrelated": ["blocks ENG-1"]}),
        ("relate PROD-43 blocks ENG-7", {"related": ["blocks ENG-7"]}),
        (f"update PROD-43 --link {PULL} --link {PULL}2", {"attached": [PULL]}),
        (f"attach PROD-43 {PULL}", {"attached": [PULL]}),
        (f"update PROD-43 --link {PULL} --link-title New --unrelate ENG-7", None),
    ],
)
def test_a_link_or_relation_that_needs_no_change_is_said_to_be_so_already(lql, line, already):
    lql(f"update PROD-43 --link {PULL} --blocks ENG-7").ok()
    assert lql(f"{line} --dry-run").ok().toon.get("already") == already
    assert lql.json(line).data.get("already") == already


@pytest.mark.parametrize("flags", ["--unrelate PROD-40,ENG-7", "--remove-related-to PROD-40"])
def test_a_parent_is_not_unrelated_whatever_else_the_line_does(lql, flags):
    lql("update PROD-43 --parent PROD-40 --blocks ENG-7").ok()
    assert "--parent none" in lql(f"update PROD-43 {flags}").error["hint"]
    lql(f"update PROD-43 {flags} --parent none").ok()


@pytest.mark.parametrize(
    "edit", ['title:"Theirs"', 'title:"PR",subtitle:"Merged"', 'title:"PR",metadata:{state:"merged"}']
)
def test_undo_spares_a_link_that_has_changed_since(lql, server, edit):
    op = lql.json(f"update PROD-43 --link {PULL} --link-title PR").data["op"]
    lql("raw", f'mutation{{attachmentCreate(input:{{issueId:"PROD-43",url:"{PULL}",{edit}}}){{success}}}}').ok()
    assert lql("undo", op).error["subtype"] == "changed_since"
    assert PULL in links(server)


def test_an_offset_says_that_it_counts_from_today(lql, server):
    server.set("PROD-43", dueDate="2031-03-01")
    assert "--shift-due" in lql("update PROD-43 --due +2w").ok().err
    assert "--shift-due" not in lql("update PROD-43 --due 2031-01-01").ok().err


def test_a_close_attaches_a_link_once_and_its_receipt_is_in_words(lql, server):
    before = links(server)
    said = lql(f"close PROD-43 --link {PULL} --link-title 'PR 1' --comment 'Shipped today'").ok().toon
    lql(f"close PROD-43 --link {PULL}").ok()
    assert links(server) == before | {PULL: "PR 1"}
    stored = {each["field"]: each["after"] for each in said["changes"]}
    handle, words = stored["comment"].split(" ", 1)
    assert (stored["attachment.title"], words) == ("PR 1", "Shipped today")
    lql("comment", "resolve", "PROD-43", handle).ok()


def test_a_new_issue_comes_with_its_link_and_comment(lql, server):
    line = f"create Kettle --team ENG --link {PULL} --comment 'First remark'"
    made = lql.json(line).data
    assert lql.json(line).data["id"] == made["id"]
    assert links(server, made["id"]) == {PULL: PULL}
    assert [each["body"] for each in server.issue(made["id"])["comments"]] == ["First remark"]
    lql(f"undo {made['op']}").ok()


@pytest.mark.parametrize("flags", ["--link-title Alone", "--link ENG-7", "--link notes.md", "--shift-due 2h"])
def test_what_makes_no_change_is_refused(lql, flags):
    assert lql(f"update PROD-42 {flags}").code == 2


def test_unrelate_spares_the_relation_that_the_line_asks_for(lql):
    lql("relate PROD-43 blocks PROD-40").ok()
    lql("update PROD-43 --unrelate PROD-40 --blocks PROD-40").ok()
    assert lql.json("view PROD-43 --fields blocks").data["blocks"] == ["PROD-40"]
    lql("update PROD-43 --unrelate PROD-40").ok()
    assert lql.json("view PROD-43 --fields blocks").data["blocks"] == []


def test_a_project_comes_with_its_milestones_in_order(lql):
    pairs = "--milestone Z --milestone-date 2031-01-01 --milestone A --milestone-date 2031-02-01"
    line = f"project create Kiln --team ENG {pairs}"
    assert lql("project create Kiln --team ENG --milestone Z,A").code == 2
    op = lql.json(line).data["op"]
    assert lql.json(line).data["repeat"]
    shift = lql.json("milestone update A --project Kiln --shift-target 1w").data["op"]
    assert lql.json("project view Kiln").data["milestones"] == [
        {"name": "Z", "target": "2031-01-01"},
        {"name": "A", "target": "2031-02-08"},
    ]
    lql(f"undo {shift}").ok()
    lql(f"undo {op}").ok()


@pytest.mark.parametrize("line", ["view PROD-42", "project view Tokamak", "next --team PROD"])
def test_json_has_the_keys_of_the_envelope(lql, line):
    assert set(lql.json(line).data) <= set(json.loads(lql(f"{line} --json").ok().out))


@pytest.mark.parametrize("again", ["update PROD-43 --shift-due 2w", "update PROD-43 --shift-due 14d"])
def test_a_shift_whose_answer_was_lost_is_not_made_again(lql, server, again):
    server.set("PROD-43", dueDate="2031-03-01")
    unheard(lql, server, "update PROD-43 --shift-due 2w")
    lql(again).ok()
    assert due(server) == "2031-03-15"


MAP = "https://maps.example.com/@1.5,2.5,9z"


@pytest.mark.parametrize("value", [f"{PULL},{MAP}", f"{PULL}, {MAP}", json.dumps([PULL, MAP])])
def test_a_comma_before_another_url_separates_links(lql, server, value):
    lql("update", "PROD-43", "--link", value, "--link-titles", "Fix, Map").ok()
    assert links(server) == {PULL: "Fix", MAP: "Map"}
    lql("detach", "PROD-43", value).ok()
    assert links(server) == {}


def test_attach_offers_the_write_that_takes_several_links(lql, server):
    lql.follow(lql(f"attach PROD-43 {PULL},{MAP}").error["hint"]).ok()
    assert set(links(server)) == {PULL, MAP}


@pytest.mark.parametrize(
    ("flags", "made"),
    [
        ("--milestones 'Alpha, Beta, GA'", ["Alpha", "Beta", "GA"]),
        ("--milestones 1.0,2.0 --milestone-dates 2031-01-01,2031-02-01", ["1.0", "2.0"]),
        ("--milestone 'Design, build' --milestone '1,000 users'", ["Design, build", "1,000 users"]),
        ("""--milestones '["Design, build", "GA"]'""", ["Design, build", "GA"]),
        ("""--input '{"milestones": ["Design, build"]}'""", ["Design, build"]),
    ],
)
def test_a_plural_flag_takes_a_list(lql, flags, made):
    lql(f"project create Kiln --team ENG {flags}").ok()
    assert [each["name"] for each in lql.json("project view Kiln").data["milestones"]] == made


@pytest.mark.parametrize("flags", ["--milestones 'Beta, 1,000 users'", "--milestones A,,B", "--milestone 1.0,2.0"])
def test_an_unclear_list_of_milestones_is_refused(lql, flags):
    assert lql(f"project create Kiln --team ENG {flags}").code == 2


def test_a_milestone_may_go_without_a_date(lql):
    dates = "--milestone A --milestone-date none --milestone B --milestone-date 2031-01-31"
    lql(f"project create Dated --team ENG {dates}").ok()
    assert [each["target"] for each in lql.json("milestone list --project Dated").data] == [None, "2031-01-31"]


def test_a_date_for_each_milestone_is_pointed_to_its_flag(lql):
    line = "project create P --team ENG --milestone A --target-date 2027-03-01 --milestone B --target-date 2027-04-01"
    assert "--milestone-date" in lql(line).error["hint"]


def test_a_shift_that_expects_the_shifted_date_is_a_second_one(lql, server):
    lql("update PROD-43 --due 2031-01-01").ok()
    for expected in ("due=2031-01-01", "due=2031-01-08", "'due > today'", "'due > today'"):
        lql(f"update PROD-43 --shift-due 1w --expect {expected}").ok()
    assert lql.json("view PROD-43").data["due"] == "2031-01-22"


def test_a_repeat_says_what_has_changed_since_the_first(lql):
    for flags in ("--due 2031-01-01", "--shift-due 1w --priority 1", "--priority 4"):
        lql(f"update PROD-43 {flags}").ok()
    assert "has changed since: priority" in lql("update PROD-43 --shift-due 1w").ok().err


@pytest.mark.parametrize("name", ["Alpha:2031-02-01", "Alpha=2031-02-01"])
def test_a_date_is_not_taken_for_part_of_a_milestones_name(lql, name):
    assert "--milestone-date" in lql(f"project create P --team ENG --milestone {name}").error["message"]


@pytest.mark.parametrize("dry", ["", "--dry-run"])
def test_a_shift_that_is_left_out_of_a_batch_is_named(lql, dry):
    for line in ("PROD-42 PROD-43 --due 2031-01-01", "PROD-43 --shift-due 1w"):
        lql(f"update {line}").ok()
    assert "the shift of PROD-43's due" in lql(f"update PROD-42 PROD-43 --shift-due 1w {dry}").ok().err


def test_a_title_beside_a_link_says_whose_it_is(lql):
    assert "--link-title" in lql("update PROD-43 --link https://example.com/9 --title 'PR 9'").ok().err


@pytest.mark.parametrize("text", ["https://example.com/a https://example.com/b", "[The fix](https://example.com/a)"])
def test_more_than_a_url_is_told_how_links_are_given(lql, text):
    assert "--link-title" in lql("update", "PROD-43", "--link", text).error["message"]
