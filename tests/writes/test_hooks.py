"""A kind's hooks are found by name, in a run that has loaded no command of their feature."""

from lql.model.kinds import all_kinds
from lql.writes import hooks
from tests.writes.scenes import unsent, written


def test_every_declared_hook_is_a_class_of_the_right_sort():
    kinds = all_kinds()
    of_fields = hooks.of_fields(field for kind in kinds for field in kind.fields.values())
    assert all(isinstance(hooks.of_kind(kind), hooks.KindHooks) for kind in kinds)
    assert {isinstance(each, hooks.FieldHooks) for each in of_fields} == {True}


def test_a_new_process_knows_claims_in_a_retry_an_undo_and_any_other_write(lql, server):
    beaten = unsent(lql, server, "claim PROD-43 --agent slow")["op"]
    won = written(lql, "claim PROD-43 --agent quick")
    assert lql.process(f"retry {beaten}").error["subtype"] == "claimed"
    assert lql.process(f"undo {won}").error["hint"] == "lql release PROD-43 --agent quick"
    assert "PROD-43 is held by quick" in lql.process("close PROD-43").ok().err
