"""Words that could name both an item and an issue, and words that say until when an item is blocked."""

import pytest

from tests.sync.test_identity import blockers
from tests.sync.test_sync import Clone

FOLLOW_UP = "- [x] PROD-42 regression test\n"


@pytest.fixture
def url(server):
    return server.gql('{issue(id:"PROD-42"){url}}')["issue"]["url"]


@pytest.mark.parametrize("command", ["apply", "sync"])
@pytest.mark.parametrize("words", ["PROD-42", "{}", "<{}>", "[PROD-42]({})", "[the bug]({})"])
def test_an_identifier_or_a_link_means_the_issue(plan, server, issue, url, command, words):
    plan(f"{FOLLOW_UP}- [ ] Upgrade Kafka (blocked by {words.format(url)})\n", "--team ENG", command)
    assert blockers(server, issue("Upgrade Kafka")) == {"PROD-42"}


def test_an_item_blocks_the_issue_and_not_its_namesake(plan, server, issue):
    title = "PROD-42 regression test"
    plan(f"- [ ] {title}\n- [ ] Upgrade Kafka\n  - Blocks PROD-42\n", "--team ENG")
    assert issue("Upgrade Kafka")["identifier"] in blockers(server, {"identifier": "PROD-42"})
    assert not blockers(server, issue(title))


def test_such_an_item_can_join_a_synced_plan(plan, server, issue):
    clone = plan("- [ ] Upgrade Kafka (blocked by PROD-42)\n", "--team ENG")
    clone.path.write_text(f"{clone.text}{FOLLOW_UP}- [ ] Ship (blocked by regression test)\n")
    clone.sync().ok()
    assert blockers(server, issue("Upgrade Kafka")) == {"PROD-42"}
    assert blockers(server, issue("Ship")) == {issue("PROD-42 regression test")["identifier"]}
    assert clone.sync().toon["unchanged"] == 3


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("import plan.md --team ENG", "PROD-42"),
        ("import plan.md --team ENG", "{}"),
        ("apply plan.md --team PROD", "PROD-42"),
        ("sync plan.md --team ENG", "https://linear.app/elsewhere/issue/PROD-42"),
    ],
)
def test_what_cannot_be_that_issue_is_refused(tmp_path, server, url, line, words):
    clone = Clone(tmp_path / "a", server, f"{FOLLOW_UP}- [ ] Upgrade Kafka (blocked by {words.format(url)})\n")
    before = server.records()
    assert clone.lql(line).code
    assert server.records() == before


def test_the_advice_for_a_leading_identifier_has_a_way_on(tmp_path, server):
    clone = Clone(tmp_path / "a", server, FOLLOW_UP)
    said = clone.lql("sync plan.md --team PROD").err
    assert "hidden" not in said
    assert "Follow-up to PROD-42" in said
    clone.path.write_text(FOLLOW_UP.replace("PROD-42", "Follow-up to PROD-42"))
    clone.lql("sync plan.md --team PROD").ok()


@pytest.mark.parametrize("words", ["blocked until 1 is done", "after 1 is merged", "blocked until PROD-42 ships"])
def test_waiting_for_something_to_finish_is_a_blocker(plan, server, issue, words):
    plan(f"1. [ ] Weigh\n2. [ ] Mix ({words})\n")
    expected = "PROD-42" if "PROD" in words else issue("Weigh")["identifier"]
    assert blockers(server, issue(f"Mix ({words})")) == {expected}


@pytest.mark.parametrize("command", ["import", "apply", "sync"])
@pytest.mark.parametrize("words", ["blocked until Friday", "blocked", "depends how it goes"])
def test_a_line_that_is_blocked_by_nothing_gets_a_warning(tmp_path, server, command, words):
    clone = Clone(tmp_path / "a", server, f"- [ ] Weigh\n- [ ] Mix ({words})\n")
    assert "would: 2" in clone.lql(f"{command} plan.md --team PROD").ok().err


def test_an_edit_of_a_remark_beside_a_blocker_is_sent(plan, issue):
    clone = plan("- [ ] T001 Weigh\n- [ ] T002 Mix (depends on T001 being live for 48 hours) - blocks PROD-43\n")
    clone.path.write_text(clone.text.replace("48 hours", "72 hours"))
    clone.sync().ok()
    assert issue("T002 Mix - blocks PROD-43")["description"] == "(depends on T001 being live for 72 hours)"


def test_a_dash_sets_off_what_an_item_blocks(plan, server, issue):
    plan("- [ ] Print - blocks PROD-43\n")
    assert issue("Print - blocks PROD-43")["identifier"] in blockers(server, {"identifier": "PROD-43"})


@pytest.mark.parametrize("command", ["import", "apply", "sync"])
def test_a_warning_names_an_issue_and_not_a_word_like_one(tmp_path, server, command):
    clone = Clone(tmp_path / "a", server, "- [ ] Use SHA-256 after login\n- [ ] Mix\n  - Must land after PROD-42\n")
    said = clone.lql(f"{command} plan.md --team PROD").ok().err
    assert 'no blocker of PROD-42, as "T1 blocks T2" would: 3' in said


@pytest.mark.parametrize("command", ["import", "apply", "sync"])
@pytest.mark.parametrize("words", ["PROD-42", "{}", "[PROD-42]({})"])
def test_an_item_that_is_only_an_issue_is_refused(tmp_path, server, url, command, words):
    clone = Clone(tmp_path / "a", server, f"- [ ] SHA-256\n- [ ] {words.format(url)}\n")
    before, said = server.records(), clone.lql(f"{command} plan.md --team ENG")
    assert said.code
    assert "comment of just PROD-42" in said.err
    assert "SHA-256" not in said.err
    assert server.records() == before


def test_one_invented_marker_is_named_alone(plan):
    clone = plan("- [ ] Weigh\n- [ ] Mix\n")
    clone.path.write_text(f"{clone.text}- [ ] Bake <!-- PROD-42 lql:42-42.aaaa.o.aaaa.aaaa.aaaa -->\n")
    said = clone.sync().err
    assert "No sync wrote this marker for PROD-42" in said
    assert "workspace" not in said


def test_import_points_to_apply_for_a_new_project(tmp_path, server):
    said = Clone(tmp_path / "a", server, "- [ ] Weigh\n").lql("import plan.md --team PROD --new-project zzz")
    assert "lql apply FILE --new-project" in said.err


def test_a_blocker_that_is_struck_out_is_removed(plan, server, issue):
    clone = plan("- [ ] T001 Weigh\n- [ ] T002 Mix\n- [ ] T003 Bake (depends on T001, T002)\n")
    clone.path.write_text(clone.text.replace("on T001", "on ~~T001~~"))
    assert "changed_in_linear" not in clone.sync().ok().out
    assert blockers(server, issue("T003 Bake")) == {issue("T002 Mix")["identifier"]}
