import pytest


def order(lql):
    return lql.json("list --team ENG --sort manual").ids


@pytest.mark.parametrize(("flag", "offset"), [("--before", 0), ("--after", 1)])
def test_issues_go_beside_another_in_the_order_given_and_undo_puts_them_back(lql, flag, offset):
    at_first = order(lql)
    *staying, one, other = at_first
    line = f"update {other} {one} {flag} {staying[1]}"
    op = lql(line).toon["op"]
    assert order(lql) == [*staying[: 1 + offset], other, one, *staying[1 + offset :]]
    assert "op" not in lql(line).toon
    lql("undo", op).ok()
    assert order(lql) == at_first


def test_close_neighbours_are_not_passed(lql, server):
    first, second, *_, last = order(lql)
    server.set(first, sortOrder=5)
    server.set(second, sortOrder=5.01)
    lql(f"update {last} --after {first}").ok()
    assert order(lql)[-3:] == [first, last, second]


def test_next_follows_it(lql):
    last = lql.json("next --team PROD --all").ids[-1]
    lql(f"update {last} --before {lql.json('list --team PROD --sort manual').ids[0]}").ok()
    assert lql.json("next --team PROD --sort manual").data["id"] == last


@pytest.mark.parametrize("flags", ["--before PROD-43", "--before PROD-14 --after PROD-19", "--after PROD-999"])
def test_a_place_that_is_none_changes_nothing(lql, server, flags):
    before = server.records()
    assert lql(f"update PROD-43 --priority 1 {flags}").code
    assert server.records() == before
