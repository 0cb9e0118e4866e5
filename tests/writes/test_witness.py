"""A witness rides in other commands' requests, so one that Linear refused would stop them."""

import pkgutil
from importlib import import_module

import pytest
from graphql import parse, validate

from lql.linear.query_builder import Document
from lql.model import kinds
from lql.model.fields import FieldValue
from lql.model.kind import Kind
from lql.sandbox.resolvers import schema
from lql.writes.steps import Action, Step
from lql.writes.witness import witness_of


def test_the_witness_of_each_kind_is_a_valid_query():
    for module in pkgutil.iter_modules(kinds.__path__):
        import_module(f"{kinds.__name__}.{module.name}")
    document, without = Document("query"), set()
    for name, kind in Kind.declared.items():
        after = dict.fromkeys(kind.fields, FieldValue("id", "id"))
        if witness := witness_of(Step("", name, Action.CREATE, "id", "", after=after), is_own=True):
            witness.add_to(document, 0)
        else:
            without.add(name)
    assert validate(schema(), parse(document.text)) == []
    assert without <= {"link", "member", "project_link", "template"}


@pytest.mark.parametrize("is_own_delete", [True, False])
def test_a_deleted_comment_leaves_later_writes_guarded(lql, server, is_own_delete):
    lql("comment PROD-43 First").ok()
    if is_own_delete:
        lql("comment delete PROD-43 last").ok()
        assert lql.clock.skipped == 0
    else:
        server.gql(
            "mutation($id:String!){commentDelete(id:$id){success}}", id=server.issue("PROD-43")["comments"][0]["id"]
        )
    lql("update PROD-7 --append Apples").ok()
    server.fault("stale_read")
    lql("update PROD-7 --append Pears").ok()
    assert server.issue("PROD-7")["description"].endswith("Apples\n\nPears")
