import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lql.sandbox.markdown import reserialise
from lql.writes.compare.markdown import contains, count, diff, same_formatting, same_rendering, same_words

ISSUE_URL = "https://linear.app/acme/issue/ENG-1"
REVIEW_URL = "https://linear.app/acme/review/a-title-0a1b"

REWRITES = [
    ("https://é.io/é~", "[https://é.io/é\\~](<https://xn--9ca.io/%C3%A9~>)"),
    ("**run.sh**", "[**run.sh**](<http://run.sh>)"),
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
    ("an [a] and ~ b", r"an \[a\] and \~ b"),
    ("| a | b |\n|---|---|\n| 1 | 2 |", "| a | b |\n| -- | -- |\n| 1 | 2 |"),
    ("Plan:\n- a", "Plan:\n\n* a"),
    ("Run:\n\n    if a:\n        b()", "Run:\n\n```\nif a:\n    b()\n```"),
    ("**one\ntwo**", "**one**\n**two**"),
    ("a\n\n\n\nb", "a\n\nb"),
    ("a  \nb \n", "a\nb"),
    ("<!-- see example.com [x] -->", r"<!-- see [example.com](<http://example.com>) \[x\] -->"),
    ("[t][ref]\n\n[ref]: https://a.b/c", "[t](<https://a.b/c>)"),
    ("Tom &amp; Jerry", "Tom & Jerry"),
    ("Title\n=====", "# Title"),
]
# Linear keeps what these mean, but they are sent even when it already holds the second text.
DOUBTFUL_REWRITES = [
    (f"see {ISSUE_URL}", f"see [ENG-1]({ISSUE_URL}/its-title)"),
    (f"({ISSUE_URL}#heading-a-1b).", f"([ENG-1]({ISSUE_URL}#heading-a-1b))."),
    ("**ENG-1 is first**", f"[ENG-1](<{ISSUE_URL}/its-title>) **is first**"),
    ("in https://linear.app/acme/project/web-0a1b", "in [Web](https://linear.app/acme/project/web-0a1b)"),
    ("by #4 and o/r#5", f"by [o/r#4]({REVIEW_URL}) and [o/r#5]({REVIEW_URL}2)"),
    ("by https://github.com/o/r/pull/4.", f"by [o/r#4]({REVIEW_URL})."),
    ("[#4](https://github.com/o/r/pull/4)", f"[o/r#4]({REVIEW_URL})"),
    ("**run `make` twice**", "**run** `make` **twice**"),
    ("|a|\n|:-:|\n|x<br/>y|", "| a |\n| -- |\n| x&#10;y |"),
    (">>> More\n\n- a\n\n>>>", "+++ More\n\n* a\n\n+++"),
    ("- a long\n12. line", "* a long\n  12\\. line"),
    ("[two\nlines](https://a.b)", "[two](<https://a.b>)\n[lines](<https://a.b>)"),
    ("make\\.sh", "make.sh"),
]
LOSSES = [
    ("do not", "donot"),
    ("**a\nb**", "**a****\n****b**"),
    ("an &amp;amp; sign", "an &amp; sign"),
    ("- gave\n  500.", "* gave\n  500. "),
    ("1999. was the year", "1. was the year"),
    ("|a|b|\n|-|-|\n|x \\| y|z|", "|a|b|\n|-|-|\n|x | y|z|"),
    ("```\na\nb\n```", "a\nb"),
    ("```\n\tmake\n```", "```\n    make\n```"),
    ("```\ncurl a.com\n```", "```\ncurl [a.com](<http://a.com>)\n```"),
    ("https://a.b/c", "[https://a.b/c](<https://a.b/d>)"),
    (f"[it]({ISSUE_URL})", f"[it]({ISSUE_URL}0)"),
    (f"{ISSUE_URL}#heading-a", f"[ENG-1]({ISSUE_URL})"),
    ("[#4](https://github.com/o/r/pull/4)", f"[o/other#4]({REVIEW_URL})"),
    ("![a](https://a.b/1.png)", "![a](https://a.b/2.png)"),
    ("![a](https://uploads.linear.app/1)", "![a](https://uploads.linear.app/2)"),
    ("```\n  a\n```", "```\na\n```"),
    ("|a|b|\n|-|-|\n|yes||", "|a|b|\n|-|-|\n||yes|"),
    ("[a.com](http://a.com)", "[a.com](https://a.com)"),
    ("https://linear.app/new/issue/ENG-1", "https://linear.app/old/issue/ENG-1"),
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
    ("| a |\n|--:|", "| a |\n|---|"),
    ("|a|\n|-|\n|1|", "|a|\n|-|\n|1|\n| |"),
    ('[t](https://a.b "new")', '[t](https://a.b "old")'),
]


@pytest.mark.parametrize(("sent", "stored"), REWRITES)
def test_what_linear_merely_rewrites_is_the_same_text(sent, stored):
    assert same_words(sent, stored)
    assert same_rendering(sent, stored)


@pytest.mark.parametrize(("sent", "stored"), DOUBTFUL_REWRITES)
def test_a_doubtful_rewrite_passes_a_write_but_does_not_skip_one(sent, stored):
    assert same_formatting(sent, stored)
    assert not same_rendering(sent, stored)


def test_an_image_may_move_to_linears_host():
    assert same_words("a ![p](https://a.b/p.png) b", "a\n\n![p](https://uploads.linear.app/1/2)\n\nb")


@pytest.mark.parametrize(
    ("sent", "stored"), [("**a**", "a"), ("# a", "## a"), ("- a", "a"), ("t", "[t](https://a.b)"), ("    a", "a")]
)
def test_a_change_of_formatting_that_was_ignored_is_noticed(sent, stored):
    assert not same_formatting(sent, stored)
    assert not same_rendering(sent, stored)


def test_a_paragraph_too_long_to_parse_at_once_is_still_compared_whole():
    sent = "see _a b_ and [c d](https://a.b) " * 1500
    stored = "see *a b* and [c d](<https://a.b>) " * 1500
    assert same_words(sent, stored)
    assert not same_words(sent, stored[:-9] + "c>)")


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


@pytest.mark.parametrize(("sent", "stored"), REWRITES + DOUBTFUL_REWRITES)
def test_a_passage_is_counted_however_it_was_respelt(sent, stored):
    assert count(f"Before\n\n{stored}\n\nBetween\n\n{stored}", sent) >= 2
    assert count(f"Before\n\n{stored}", f"{sent}\n\nAfter") == 0


def test_a_passage_with_another_link_target_is_not_there():
    assert not contains("see [it](<https://a.b/old>)", "see [it](https://a.b/new)")


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.randoms(use_true_random=True), st.sampled_from([3, 30, 1000]))
def test_a_diff_turns_one_text_into_the_other(random, distinct_lines):
    before = [str(random.randrange(distinct_lines)) for _ in range(300)]
    after = [line for old in before for line in random.choice([[old]] * 9 + [[], ["new"], [old, before[0]]])]
    patched = [[line] for line in ["", *before]]
    for line in diff("\n".join(before), "\n".join(after)).splitlines():
        if line.startswith("@@"):
            at = removing = int(line.split()[1][1:].split(",")[0])
        elif line.startswith("-"):
            patched[removing].remove(line[1:])
            removing += 1
        else:
            patched[at].append(line[1:])
    assert [line for lines in patched for line in lines][1:] == after
