import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lql.sandbox.markdown import reserialise
from lql.sandbox.seed import Extras, seed

REWRITES = [
    ("- a\n  + b", "* a\n  * b"),
    ("_a b_ and __init__", "*a b* and **init**"),
    ("- [x] done\n- [ ] open", "- [X] done\n- [ ] open"),
    ("[t](https://a.b)", "[t](<https://a.b>)"),
    ("See https://a.b/c_d_.", "See [https://a.b/c_d_](<https://a.b/c_d_>)."),
    ("example.com", "[example.com](<http://example.com>)"),
    ("a@b.com", "[a@b.com](<mailto:a@b.com>)"),
    ("[a] ~5", r"\[a\] \~5"),
    ("|a|b|\n|---|:---:|", "| a | b |\n| -- | -- |"),
    ("Steps:\n1. a\n2. b", "Steps:\n\n1. a\n2. b"),
    ("a  \r\n\n\n\nb\n", "a\n\nb"),
    ("see main.rs:3, README.md", "see [main.rs:3](<http://main.rs:3>), README.md"),
    ("**build.sh**", "[**build.sh**](<http://build.sh>)"),
    ("<zoe@b.io>", "[zoe@b.io](<mailto:zoe@b.io>)"),
    ("https://linear.app/x/issue/AB-2#top", "[AB-2](https://linear.app/x/issue/AB-2#top)"),
    ("https://a.b/ü_(c)", "[https://a.b/ü_(c)](<https://a.b/%C3%BC_(c)>)"),
    ("**use `x`**", "**use** `x`"),
    ("**first\nsecond**", "**first**\n**second**"),
    ("`a\nb`", "`a b`"),
    ("R&amp;D", "R&D"),
    ("a *glob", r"a \*glob"),
    ("D:\\data", "D:\\\\data"),
    ("|a|\n|-|\n|b<br>c|", "| a |\n| -- |\n| b&#10;c |"),
    ("Then:\n\n    ls\n\n    pwd\n\nDone", "Then:\n\n```\nls\n\npwd\n```\n\nDone"),
    (">>> More\n\nx\n\n>>>", "+++ More\n\nx\n\n+++"),
    ("3) a\n3) b\n   1. c\n9) d", "3. a\n4. b\n   1. c\n5. d"),
    ("back in\n1999. So", "back in\n1999\\. So"),
]
CHANGED_BY_EVERY_SAVE = [
    ("&amp;gt;", "&gt;", ">"),
    (r"run\.sh", "run.sh", "[run.sh](<http://run.sh>)"),
    tuple(f"| a | b |\n| -- | -- |\n| {row} |" for row in (r"x \| y | z", "x | y | z", "x | y")),
]
UNTOUCHED = ["snake_case_name", "`- _a_ [b]`", "```\n- _a_  \n\n\n```", "~~gone~~", "a\n\n---", "[a]\n\n[a]: /b"]
UNTOUCHED += ["src/setup.py", "an *open\nspan* here"]
PIECES = [piece for sent, _ in REWRITES[:11] for piece in sent.split(" ")] + [
    " ",
    " ",
    "\n",
    "\n\n",
    "- ",
    "```\n",
    "word",
]


@pytest.mark.parametrize(("sent", "stored"), REWRITES + [(text, text) for text in UNTOUCHED])
def test_rewrites(sent, stored):
    assert reserialise(sent) == stored
    assert reserialise(stored) == stored


@pytest.mark.parametrize(("sent", "stored", "saved_again"), CHANGED_BY_EVERY_SAVE)
def test_what_a_second_save_changes_again(sent, stored, saved_again):
    assert (reserialise(sent), reserialise(stored)) == (stored, saved_again)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES + UNTOUCHED)).map(" ".join))
def test_resending_stored_text_changes_nothing(text):
    stored = reserialise(text)
    assert reserialise(stored) == stored


def test_the_seed_holds_text_as_linear_would_store_it():
    texts = [text for record in seed(Extras(issues=5)) for name in ("description", "content") if (text := record[name])]
    assert [reserialise(text) for text in texts] == texts
