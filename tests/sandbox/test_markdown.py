import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lql.sandbox.markdown import reserialise
from lql.sandbox.seed import Extras, seed

REWRITES = [
    ("- a\n  + b", "* a\n  * b"),
    ("_a b_ and __init__", "*a b* and **init**"),
    ("- [x] done\n- [ ] open", "* [X] done\n* [ ] open"),
    ("[t](https://a.b)", "[t](<https://a.b>)"),
    ("See https://a.b/c_d_.", "See [https://a.b/c_d_](<https://a.b/c_d_>)."),
    ("example.com", "[example.com](<http://example.com>)"),
    ("a@b.com", "[a@b.com](mailto:a@b.com)"),
    ("[a] ~5", r"\[a\] \~5"),
    ("|a|b|\n|---|:---:|", "|a|b|\n|--|:--:|"),
    ("Steps:\n1. a\n2. b", "Steps:\n\n1. a\n2. b"),
    ("a  \r\n\n\n\nb\n", "a\n\nb"),
]
UNTOUCHED = ["snake_case_name", "`- _a_ [b]`", "```\n- _a_  \n\n\n```", "~~gone~~", "a\n\n---", "[a]\n\n[a]: /b"]
PIECES = [piece for sent, _ in REWRITES for piece in sent.split(" ")] + [" ", " ", "\n", "\n\n", "- ", "```\n", "word"]


@pytest.mark.parametrize(("sent", "stored"), REWRITES + [(text, text) for text in UNTOUCHED])
def test_rewrites(sent, stored):
    assert reserialise(sent) == stored
    assert reserialise(stored) == stored


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES + UNTOUCHED)).map(" ".join))
def test_resending_stored_text_changes_nothing(text):
    stored = reserialise(text)
    assert reserialise(stored) == stored


def test_the_seed_holds_text_as_linear_would_store_it():
    texts = [text for record in seed(Extras(issues=5)) for name in ("description", "content") if (text := record[name])]
    assert [reserialise(text) for text in texts] == texts
