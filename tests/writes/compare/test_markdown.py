import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lql.sandbox.markdown import reserialise
from lql.writes.compare.markdown import contains, diff, same_rendering, same_words

ISSUE_URL = "https://linear.app/acme/issue/ENG-1"

REWRITES = [
    ("- a\n- b", "* a\n* b"),
    ("_a_", "*a*"),
    ("call __init__ first", "call **init** first"),
    ("- [x] done\n- [ ] open", "* [X] done\n* [ ] open"),
    ("[t](https://a.b)", "[t](<https://a.b>)"),
    ("[t](file:///tmp/a)", "[t](<file:///tmp/a>)"),
    ("see example.com now", "see [example.com](<http://example.com>) now"),
    ("see https://a.b/c?d=1", "see [https://a.b/c?d=1](<https://a.b/c?d=1>)"),
    ("<https://a.b/c>", "[https://a.b/c](<https://a.b/c>)"),
    ("write to a@b.com", "write to [a@b.com](mailto:a@b.com)"),
    (f"see {ISSUE_URL}", f"see [ENG-1]({ISSUE_URL}/its-title)"),
    ("see ENG-1", f"see [ENG-1](<{ISSUE_URL}/its-title>)"),
    ("an [a] and ~ b", r"an \[a\] and \~ b"),
    ("| a | b |\n|---|---|\n| 1 | 2 |", "| a | b |\n| -- | -- |\n| 1 | 2 |"),
    ("Plan:\n- a", "Plan:\n\n* a"),
    ("Run:\n\n    if a:\n        b()", "Run:\n\n```\nif a:\n    b()\n```"),
    ("**one\ntwo**", "**one**\n**two**"),
    ("a\n\n\n\nb", "a\n\nb"),
    ("a  \nb \n", "a\nb"),
    ("<!-- see example.com [x] -->", r"<!-- see [example.com](<http://example.com>) \[x\] -->"),
    ("```\ncurl example.com\n```", "```\ncurl [example.com](<http://example.com>)\n```"),
    ("[t][ref]\n\n[ref]: https://a.b/c", "[t](<https://a.b/c>)"),
    ("Tom &amp; Jerry", "Tom & Jerry"),
    ("Title\n=====", "# Title"),
]
LOSSES = [
    ("|a|\n|-|\n|1|999|", "|a|\n|-|\n|1|"),
    ("a\n\n[^1]: 12345", "a"),
    ("one two three", "one two"),
    ("one two three", "one three"),
    ("one two", ""),
    ("one two", "two one"),
    ("one", "one, and more"),
    ("do not ship", "do now ship"),
    ("x < 5", "x > 5"),
    ("- [x] done", "* [ ] done"),
    ("[t](https://a.b/c)", "t"),
    ("[t](https://a.b/c)", "[t](<https://a.b/d>)"),
    ("![shot](https://a.b/c.png)", "shot"),
    ("```\na\nb\n```", "```\na\n```"),
    ("```\narr[x]\n```", "```\narr[X]\n```"),
    ("```\na.com\n```", "```\n[a.com](https://a.com)\n```"),
    ("[a.com](https://a.com)", "[a.com](http://a.com)"),
    ("<details>secret</details>", ""),
    ("a\n\n<!-- note -->", "a"),
    ("| a |\n|---|\n| b | overflow |", "| a |\n| -- |\n| b |"),
    ("a\n\n[TODO]: rollback", "a"),
    (">" * 30 + " deep words", ">" * 30 + " deep"),
]
RESTYLINGS = [
    ("**a**", "a"),
    ("# a", "## a"),
    ("- a\n- b", "1. a\n2. b"),
    ("5. a", "1. a"),
    ("- a\n- b", "- a\n  - b"),
    ("- a\n- b", "- a\n\n  b"),
    ("a\nb", "a b"),
    ("a\n\nb", "a\nb"),
    ("```py\na\n```", "```sh\na\n```"),
    ("```\n  a\n```", "```\na\n```"),
    ("| a |\n|--:|", "| a |\n|---|"),
    ("|a|b|\n|-|-|\n|yes||", "|a|b|\n|-|-|\n||yes|"),
    ("|a|\n|-|\n|1|", "|a|\n|-|\n|1|\n| |"),
    ('[t](https://a.b "new")', '[t](https://a.b "old")'),
    ("[a.com](http://a.com)", "[a.com](https://a.com)"),
    ("https://linear.app/new/issue/ENG-1", "https://linear.app/old/issue/ENG-1"),
]


@pytest.mark.parametrize(("sent", "stored"), REWRITES)
def test_what_linear_merely_rewrites_is_the_same_text(sent, stored):
    assert same_words(sent, stored)
    assert same_rendering(sent, stored)


@pytest.mark.parametrize(("sent", "stored"), LOSSES)
def test_lost_or_altered_text_is_not(sent, stored):
    assert not same_words(sent, stored)
    assert not same_rendering(sent, stored)
    assert not same_rendering(stored, sent)


@pytest.mark.parametrize(("sent", "stored"), RESTYLINGS)
def test_a_change_of_formatting_alone_loses_no_words_but_is_worth_sending(sent, stored):
    assert same_words(sent, stored)
    assert not same_rendering(sent, stored)


_WORDS = st.sampled_from(
    [
        *("plain", "año", "snake_case_name", "_stress_", "__init__", "**bold**", "`a_b [c]`", "[note]", "~5", "a[0]"),
        *("example.com", "https://a.b/c_d?e=1", "https://a.b/_x_/y", "a@b.com", "[t](https://a.b)", "2 * 3", "<div>"),
    ]
)
_LINES = st.tuples(
    st.sampled_from(["", "\n", "\n\n- ", "- ", "- [x] ", "\n1. ", "\n## ", "\n> "]),
    st.lists(_WORDS, min_size=1, max_size=4),
).map(lambda line: line[0] + " ".join(line[1]))


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(_LINES, min_size=1, max_size=5).map("\n".join))
def test_any_text_survives_the_sandboxs_rewriting_but_not_the_loss_of_a_word(text):
    assert same_words(text, reserialise(text))
    assert not same_words(f"{text} end", reserialise(text))


def test_a_passage_is_found_as_it_was_sent_or_as_it_reads():
    stored = "* Keep \\[a\\] at [example.com](<http://example.com>)\n* **Never** retry\n  twice"
    for passage in ("- Keep [a] at example.com", "Never retry twice", "**Never** retry"):
        assert contains(stored, passage)
    for passage in ("Always retry", "Neverretry", "Keep [b]"):
        assert not contains(stored, passage)


def test_a_diff_holds_the_changed_lines_alone():
    assert diff("a\nb\nc", "a\nB\nc") == "@@ -2 +2 @@\n-b\n+B"
