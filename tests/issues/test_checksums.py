from lql.issues.checksums import COLUMNS, Checksum
from lql.model.issue import ISSUE


def test_each_column_has_a_sum_of_its_own():
    """Their keys are hashes of their names, so a new column could collide with another."""
    cells = dict.fromkeys([*COLUMNS, *ISSUE.fields], "A value")
    assert len(Checksum.of(cells).sums) == len(cells)
