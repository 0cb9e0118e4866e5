"""A read is fresh when its write is sent, and a write in doubt holds its object."""

import pytest

from tests.harness import QuickClock
from tests.writes.simulation import Killed


class BusyClock(QuickClock):
    """While lql waits for the first time, something happens elsewhere."""

    def __init__(self, meanwhile):
        super().__init__()
        self._pending = [meanwhile]

    def sleep(self, seconds):
        while self._pending:
            self._pending.pop()()
        super().sleep(seconds)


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


def kill_at_mutation(lql, server, line):
    """Run a line that dies with its mutation on the way. Returns what makes that request land."""
    send, on_the_way = server.transport(lql.clock), []

    def transport(*request):
        if b"mutation" not in request[3]:
            return send(*request)
        on_the_way.append(request)
        raise Killed

    lql.transport = transport
    with pytest.raises(Killed):
        lql(line)
    lql.transport = None
    return lambda: send(*on_the_way[0])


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
