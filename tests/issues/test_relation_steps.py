"""What the sandbox cannot hold, since there a second relation between two issues replaces the first."""

import pytest

from lql.errors import LqlError
from lql.issues.relation_steps import Link, link_steps


def test_an_unlink_with_no_type_is_refused_where_a_pair_has_several_relations():
    other = {"id": "b", "identifier": "ENG-2"}
    both = [{"id": type_, "type": type_, "relatedIssue": other} for type_ in ("blocks", "related")]
    issue = {"id": "a", "identifier": "ENG-1", "relations": {"nodes": both}, "inverseRelations": {"nodes": []}}
    with pytest.raises(LqlError) as refused:
        link_steps("ENG-1", issue, [(Link(None, "ENG-2", remove=True), other)])
    assert refused.value.hint == "lql unlink ENG-1 blocks ENG-2 or lql unlink ENG-1 related ENG-2"
