"""What an edit of an export changed in passing comes back when that edit is put back."""

import pytest

from tests.sheets.test_export import applied, exported, row_of


def held(lql):
    return [row | {"checksum": None} for row in exported(lql)]


@pytest.mark.parametrize(
    ("relation", "column", "cell"),
    [
        (None, "duplicate_of", "PROD-40"),
        ("PROD-43 related PROD-40", "blocks", "PROD-40"),
        ("PROD-40 related PROD-43", "duplicate_of", "PROD-40"),
        ("PROD-43 blocks PROD-40", "blocked_by", "PROD-40"),
        ("PROD-40 duplicate-of PROD-43", "related_to", "PROD-40"),
        ("PROD-43 duplicate-of PROD-40", "state", "Todo"),
    ],
)
def test_a_cell_that_is_put_back_leaves_the_issues_as_exported(lql, relation, column, cell):
    if relation:
        lql(f"relate {relation}").ok()
    rows, before = exported(lql), held(lql)
    original = row_of(rows, "PROD-43")[column]
    for value in (cell, original, original, cell, original):
        applied(lql, rows, "PROD-43", **{column: value}).ok()
        assert (held(lql) == before) == (value == original)


def test_the_project_that_a_milestone_brought_leaves_with_it(lql):
    lql("milestone create Gamma --project Tokamak").ok()
    lql("update PROD-43 --project none").ok()
    rows, before = exported(lql), held(lql)
    applied(lql, rows, "PROD-43", milestone="Gamma").ok()
    assert row_of(held(lql), "PROD-43")["project"] == "Tokamak"
    applied(lql, rows, "PROD-43", milestone="").ok()
    assert held(lql) == before


def test_a_displaced_relation_that_the_other_row_has_dropped_stays_away(lql):
    lql("relate PROD-43 related PROD-40").ok()
    rows = exported(lql)
    applied(lql, rows, "PROD-43", blocks="PROD-40").ok()
    row_of(rows, "PROD-40")["related_to"] = ""
    applied(lql, rows, "PROD-43", blocks="").ok()
    row = row_of(exported(lql), "PROD-43")
    assert (row["blocks"], row["related_to"]) == ("", "")


def test_an_exported_duplicate_whose_cell_is_emptied_is_said_to_stay_closed(lql):
    lql("relate PROD-43 duplicate-of PROD-40").ok()
    assert "PROD-43 stays closed" in applied(lql, exported(lql), "PROD-43", duplicate_of="").ok().err
