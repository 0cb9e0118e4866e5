"""A default yields only in the branch that overrides it: checked against the branches, written out one by one."""

import random
from itertools import product

import pytest

from lql.model.conditions.defaults import Reach, reach_of, with_default
from lql.model.conditions.evaluate import holds
from lql.model.conditions.tree import And, Not, Or, all_of, any_of, conjuncts, equals, leaves
from lql.model.fields import Number

FIELDS = {name: Number(name) for name in "stpq"}
OBJECTS = [dict(zip(FIELDS, values, strict=True)) for values in product((1, 2, 3), (1, 2, 3), (1, 2, 3), (1, 2))]


def asks_for_s(term, negated):
    return term.field.name == "s" and not negated


def is_on_t_or_one_p(term, negated):
    return term.field.name == "t" or (term.field.name == "p" and 1 in term.values and not negated)


DEFAULTS = [(equals(FIELDS["t"], 1), is_on_t_or_one_p), (equals(FIELDS["s"], 1, 2), asks_for_s)]


def random_condition(draw, depth):
    if depth == 0 or draw.random() < 0.2:
        return equals(FIELDS[draw.choice("stpq")], *draw.sample((1, 2, 3), draw.choice((1, 1, 2))))
    if draw.random() < 0.2:
        return Not(random_condition(draw, depth - 1))
    return draw.choice((And, Or))(tuple(random_condition(draw, depth - 1) for _ in range(draw.randint(2, 3))))


def branches(condition, negated=False):
    """Each way for it to hold, as a list of a term and whether that is negated."""
    if isinstance(condition, Not):
        return branches(condition.part, not negated)
    if not isinstance(condition, And | Or):
        return [[(condition, True)]] if negated else [[(equals(condition.field, v), False)] for v in condition.values]
    parts = [branches(part, negated) for part in condition.parts]
    if isinstance(condition, And) == negated:
        return [branch for part in parts for branch in part]
    return [[term for branch in chosen for term in branch] for chosen in product(*parts)]


def selected(condition):
    return {at for at, node in enumerate(OBJECTS) if holds(condition, node, {})}


def selected_by(branch):
    return {
        at
        for at, node in enumerate(OBJECTS)
        if all((node[term.field.name] in term.values) != negated for term, negated in branch)
    }


def test_each_branch_has_the_defaults_that_it_does_not_override():
    draw, seen = random.Random(1), set()
    for _ in range(150):
        asked = result = random_condition(draw, 3)
        if len(ways := branches(asked)) > 60:
            continue
        for default, overrides in DEFAULTS:
            kept = {not any(overrides(*term) for term in branch) for branch in ways}
            reach = Reach.SOME if len(kept) > 1 else Reach.ALL if True in kept else Reach.NONE
            assert reach_of(result, overrides) is reach
            result = with_default(result, default, overrides)
            seen.add(reach)
        expected = set()
        for branch in ways:
            added = [(default, False) for default, overrides in DEFAULTS if not any(overrides(*t) for t in branch)]
            expected |= selected_by(branch + added)
        assert selected(result) == expected
    assert seen == set(Reach)


def test_what_every_branch_needs_stays_outside_and_the_result_stays_small():
    s, t, _, q = (equals(field, 1) for field in FIELDS.values())
    result = all_of([q, *[any_of([s, t, q])] * 32])
    for default, overrides in DEFAULTS:
        result = with_default(result, default, overrides)
    assert conjuncts(result)[0] is q
    assert len(list(leaves(result))) < 10_000  # it has 3 ** 32 branches


@pytest.fixture
def rows(lql, server):
    (lql.cwd / ".lql.toml").write_text('team = "PROD"\n')
    for line in ("close PROD-6", "cancel PROD-17", "update ENG-7 --label Bug --assignee bob", "archive PROD-42 ENG-4"):
        lql(line).ok()
    fields = "id,team,state,state_type,priority,assignee,labels,archived"
    found = lql.json(f"list --all --state all --all-teams --include-archived --fields {fields}").data
    for row in found:
        row["open"] = row["state_type"] not in ("completed", "canceled", "duplicate")
        row["here"] = row["team"] == "PROD"
    return found


def is_usual(row):
    return row["open"] and row["here"] and not row["archived"]


def test_a_list_applies_its_defaults_by_branch(lql, rows):
    cases = {
        "priority = low or state = Triage": lambda r: is_usual(r) and (r["priority"] == 4 or r["state"] == "Triage"),
        "priority = low or state = Done": lambda r: (
            (is_usual(r) and r["priority"] == 4) or (r["here"] and r["state"] == "Done" and not r["archived"])
        ),
        "assignee = me or label = Bug": lambda r: (
            (r["assignee"] == "alice" and r["open"] and not r["archived"]) or (is_usual(r) and "Bug" in r["labels"])
        ),
        "(archived and priority = low) or label = Bug": lambda r: (
            (r["archived"] and r["here"] and r["priority"] == 4) or (is_usual(r) and "Bug" in r["labels"])
        ),
        "state not in (Done, Todo)": lambda r: is_usual(r) and r["state"] != "Todo",
        "completed is none": is_usual,
        "not open": lambda r: r["here"] and not r["open"] and not r["archived"],
        "is:all-states": lambda r: r["here"] and not r["archived"],
    }
    for text, test in cases.items():
        assert set(lql.json("list", "--all", "--where", text).ids) == {row["id"] for row in rows if test(row)}, text


@pytest.mark.parametrize("state", ["Done", "Todo", "open"])
def test_every_way_to_leave_a_state_out_means_the_same(lql, state):
    spellings = ("--not-state {}", "--where 'state != {}'", "--where=-state:{}", "--state '!={}'")
    first, *others = (lql.json(f"list --all {each.format(state)}").ids for each in spellings)
    assert first
    assert others == [first] * 3
