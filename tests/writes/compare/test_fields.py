import pytest

from lql.issues.comment_steps import commenting
from lql.linear.query_builder import render
from lql.model.kinds.comments import COMMENT
from lql.writes.compare.fields import judged
from lql.writes.steps import State


@pytest.mark.parametrize(
    ("sent_to", "state"), [("PROD-43", State.DONE), ("PROD-42", State.UNVERIFIED), ("a-slug", State.UNVERIFIED)]
)
def test_an_object_that_was_named_without_its_uuid_must_be_the_one_that_linear_answers_with(server, sent_to, state):
    selection = render(COMMENT.write_selection(["body"]))
    query = f'mutation{{commentCreate(input:{{issueId:"PROD-43",body:"Hi"}}){{comment{{{selection}}}}}}}'
    answer = server.gql(query)["commentCreate"]["comment"]
    assert judged(commenting(sent_to, "Hi", issue=sent_to), answer).state is state


def test_an_identifier_from_before_a_move_verifies(lql):
    lql("update PROD-43 --team ENG").ok()
    assert lql.json("comment PROD-43 Hi").data["verified"] is True
    lql("verify 2").ok()
