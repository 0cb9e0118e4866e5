"""A read is fresh when its write is sent, and a write in doubt holds its object."""

import pytest

from lql.writes.journal import Journal
from tests.writes.scenes import BusyClock, failing, kill_at_mutation, named, unsent


def paragraphs(server):
    return server.issue("PROD-43")["description"].split("\n\n")


@pytest.fixture(autouse=True)
def _first_text(server):
    server.set("PROD-43", description="First.")


def test_an_append_is_redone_after_a_rate_limit(lql, server):
    lql.clock = BusyClock(lambda: server.set("PROD-43", description="First.\n\nTheirs."))
    server.fault("rate_limit", match="mutation", seconds=3)
    assert lql.json("update PROD-43 --append Mine.").data["verified"] is True
    assert paragraphs(server) == ["First.", "Theirs.", "Mine."]


def test_an_append_is_redone_if_a_later_read_of_its_plan_had_to_wait(lql, server):
    others = sorted(set(lql("list --state all --all --format ids").out.split()) - {"PROD-43", "ENG-7"})
    lql.clock = BusyClock(lambda: server.set("PROD-43", description="First.\n\nTheirs."))
    server.fault("rate_limit", match="query", seconds=3, skip=1)
    lql("update", "PROD-43", *others[:43], "--append", "Mine.", "--blocks", "ENG-7").ok()  # too many for one read
    assert paragraphs(server) == ["First.", "Theirs.", "Mine."]


def test_an_expectation_is_checked_again_after_a_wait(lql, server):
    lql.clock = BusyClock(lambda: server.set("PROD-43", priority=1))
    server.fault("rate_limit", match="mutation", seconds=3)
    assert lql("update PROD-43 --title Mine --expect priority=3").code == 6
    assert server.issue("PROD-43")["title"] != "Mine"


def test_the_next_write_waits_for_one_that_lands_late(lql, server):
    lql.clock = BusyClock(kill_at_mutation(lql, server, "update PROD-43 --append Late. --agent a"))
    lql("update PROD-43 --append Next. --agent b").ok()
    assert paragraphs(server) == ["First.", "Late.", "Next."]


def test_a_write_that_never_lands_holds_its_object_until_its_deadline(lql, server):
    kill_at_mutation(lql, server, "update PROD-43 --append Lost. --agent a")
    lql("update PROD-42 --append Other. --agent b").ok()
    assert lql.clock.skipped == 0
    lql("update PROD-43 --append Next. --agent b").ok()
    assert (paragraphs(server), lql.clock.skipped > 10) == (["First.", "Next."], True)


def test_an_append_that_landed_is_known_though_others_have_added_more(lql, server):
    kill_at_mutation(lql, server, "update PROD-43 --append Mine.")()
    server.set("PROD-43", description="Before.\n\nFirst.\n\nMine.\n\nTheirs.")
    lql("append PROD-43 Mine.").ok()
    assert paragraphs(server) == ["Before.", "First.", "Mine.", "Theirs."]


def test_verify_tells_a_lost_append_from_one_that_was_built_on(lql, server):
    op = lql.json("update PROD-43 --append Mine.").data["op"]
    server.set("PROD-43", description="First.\n\nMine.\n\nTheirs.")
    assert lql("verify", op).code == 0
    server.set("PROD-43", description="First.\n\nTheirs.")
    lql("update PROD-43 --append Later.").ok()
    assert lql("verify", op).code == 7


@pytest.mark.parametrize(
    ("flags", "edited"),
    [
        ("--old done --new done?", "Is it done?\n\n* [ ] Ship"),
        ("--old done --new **done**", "Is it **done**\n\n* [ ] Ship"),
        ("--old Is --new '## Is'", "## Is it done\n\n* [ ] Ship"),
        ("--append=---", "Is it done\n\n* [ ] Ship\n\n---"),
        ("--check Ship", "Is it done\n\n* [X] Ship"),
        ("-d 'All new'", "All new"),
    ],
)
def test_any_edit_that_landed_is_not_made_again_over_a_later_append(lql, server, flags, edited):
    server.set("PROD-43", description="Is it done\n\n* [ ] Ship")
    kill_at_mutation(lql, server, f"update PROD-43 {flags}")()
    server.set("PROD-43", description=server.issue("PROD-43")["description"] + "\n\nTheirs.")
    op = lql.json(f"update PROD-43 {flags}").data["op"]
    assert server.issue("PROD-43")["description"].lower() == f"{edited}\n\nTheirs.".lower()
    assert (op, lql("verify", op).code) == (1, 7 if flags.startswith("-d") else 0)  # a whole text must stay as it was


def test_an_appended_task_is_known_once_someone_has_ticked_it(lql, server):
    kill_at_mutation(lql, server, "update PROD-43 --append '- [ ] Ship'")()
    server.set("PROD-43", description="First.\n\n* [X] Ship")
    lql("update PROD-43 --append '- [ ] Ship'").ok()
    assert server.issue("PROD-43")["description"].count("Ship") == 1


def test_an_expectation_that_fails_after_a_wait_stops_its_own_items_comment_alone(lql, server):
    server.set("PROD-44", priority=3)
    lql.clock = BusyClock(lambda: server.set("PROD-43", priority=1))
    server.fault("rate_limit", match="mutation", seconds=3)
    assert lql("update PROD-43 PROD-44 --comment Mine --expect priority=3").code == 6
    assert ["Mine" in server.issue(each)["bodies"] for each in ("PROD-43", "PROD-44")] == [False, True]


def test_an_append_is_redone_if_the_journal_was_slow(lql, server, monkeypatch):
    record, pending = Journal.record_sending, [lambda: server.set("PROD-43", description="First.\n\nTheirs.")]

    def slowly(*arguments):
        lql.clock.skipped += 2
        while pending:
            pending.pop()()
        return record(*arguments)

    monkeypatch.setattr(Journal, "record_sending", slowly)
    lql("update PROD-43 --append Mine.").ok()
    assert paragraphs(server) == ["First.", "Theirs.", "Mine."]


def test_the_wait_for_a_write_in_doubt_is_bounded(lql, server):
    kill_at_mutation(lql, server, "update PROD-43 --append Lost. --agent a", env={"LQL_TIMEOUT": "600"})
    error = lql.json("update PROD-43 --append Next. --agent b").error
    assert (error["subtype"], paragraphs(server)) == ("locked", ["First."])


def test_a_conflict_in_one_item_does_not_stop_the_retry_of_another(lql, server):
    op = unsent(lql, server, "update PROD-42 PROD-43 --priority 4")["op"]
    server.set("PROD-42", priority=1)
    assert lql("retry", op).code == 6
    assert [server.issue(each)["priority"] for each in ("PROD-42", "PROD-43")] == [1, 4]


def test_a_retry_does_not_mend_or_remake_what_has_been_deleted_since(lql, server):
    server.fault("ignore_field", field="priority")
    op = failing(lql, server, "create New --team PROD --priority 1")["op"]
    server.gql('mutation{issueDelete(id:"PROD-45"){success}}')
    assert (lql("retry", op).error["subtype"], server.stats["mutations"]) == ("changed_since", 0)


@pytest.mark.parametrize(("line", "code"), [("labels update Feature --name Wish", 1), ("labels delete Feature", 0)])
def test_a_retry_sends_nothing_to_an_object_that_is_gone(lql, server, line, code):
    op = unsent(lql, server, line)["op"]
    (label,) = named(server, "issueLabels", "id", name="Feature")
    server.gql("mutation($id:String!){issueLabelDelete(id:$id){success}}", id=label["id"])
    assert (lql("retry", op).code, server.stats["mutations"]) == (code, 0)


def test_a_retried_edit_is_not_merged_with_another_change_to_its_lines(lql, server):
    op = unsent(lql, server, "update PROD-43 --old First --new Second")["op"]
    server.set("PROD-43", description="First, and theirs.")
    assert (lql("retry", op).code, paragraphs(server)) == (6, ["First, and theirs."])


def test_an_edit_whose_passage_goes_during_a_wait_shows_what_changed(lql, server):
    lql.clock = BusyClock(lambda: server.set("PROD-43", description="Rewritten."))
    server.fault("rate_limit", match="mutation", seconds=3)
    error = lql.json("update PROD-43 --old First --new Second").error
    assert (error["subtype"], "+Rewritten." in error["diff"]) == ("changed_since", True)


def test_a_text_that_linear_cannot_empty_is_refused_before_it_is_sent(lql, server):
    assert (lql("project update Tokamak --description ''").code, server.stats["mutations"]) == (2, 0)


def test_a_refused_epic_says_that_nothing_is_left_of_it(lql, server):
    server.fault("success_false", match="initiativeToProjectCreate", times=-1)
    assert "What was made has been deleted" in lql("epic create New --team PROD").error["message"]


def test_an_upload_waits_out_a_rate_limit_and_fails_if_it_gets_no_place(lql, server):
    (lql.cwd / "a.txt").write_text("A file")
    server.fault("success_false", match="fileUpload")
    assert "no place to upload" in failing(lql, server, "attach PROD-43 a.txt")["message"]
    server.fault("rate_limit", match="fileUpload", seconds=3)
    lql("attach PROD-43 a.txt").ok()
    assert (server.stats["uploads"], len(server.issue("PROD-43")["attachments"])) == (1, 1)
