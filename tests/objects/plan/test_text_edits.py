import pytest

from lql.errors import LqlError
from lql.model.sections import section_text
from lql.objects.plan import text_edits

ISSUE_URL = "https://linear.app/acme/issue/ENG-7/a-title"
LINKED = "[setup.py](<http://setup.py>)"


@pytest.mark.parametrize(
    ("stored", "old", "new", "edited"),
    [
        (f"* Edit {LINKED} now\n* Ship", "- Edit setup.py", "- Read it", "- Read it now\n* Ship"),
        (f"see {LINKED}.", "setup.py", "run.sh", "see run.sh."),
        (f"see {LINKED}.", "see setup", "see make", "see make.py."),
        (f"see {LINKED}.", ".py.", ".sh!", "see setup.sh!"),
        ("about \\~40 rows", "~40", "50", "about 50 rows"),
        ("a \\[draft\\] of *it*", "[draft] of _it_", "copy", "a copy"),
        ("[t](<https://a.b>) and \\~", "[t](https://a.b)", "t", "t and \\~"),
        ("Steps:\n\n- [X] a\n- [ ] b", "Steps:\n- [x] a", "Done:", "Done:\n- [ ] b"),
        ("* a\n  * b\n* c", "    - b", "    - B", "* a\n  - B\n* c"),
        ("1. a\n2. b", "1) a\n1) b", "none", "none"),
        ("1. a\n2. a", "2. a", "2. b", "1. a\n2. b"),
        (f"after [ENG-7]({ISSUE_URL}) or ENG-7", ISSUE_URL, "it", "after it or ENG-7"),
        ("| a | b |\n| -- | -- |\n| 1 | x&#10;y |", "|---|---|\n|1|x<br>y|", "|-|-|", "| a | b |\n|-|-|"),
        ("a < b", "a &lt; b", "less", "less"),
        ("[**a.py**](<http://a.py>)!", "**a.py**!", "b", "b"),
    ],
)
def test_a_passage_matches_as_it_was_sent(stored, old, new, edited):
    assert text_edits.replace(old, new, everywhere=False)(stored) == edited


@pytest.mark.parametrize(
    ("stored", "old", "message"),
    [
        (f"{LINKED} and {LINKED}", "setup.py", "2 times"),
        ("* a \\~1\n* a \\~1", "- a ~1", "2 times"),
        ("aaa", "aa", "2 times"),
        ("2 * 3", "2 - 3", "not found"),
        ("```\n* a\n```", "- a", "not found"),
        ("[t](<https://a.b/old>)", "[t](https://a.b/new)", "not found"),
        ("ENG-7 alone", ISSUE_URL, "not found"),
    ],
)
def test_it_must_still_be_that_passage_once(stored, old, message):
    with pytest.raises(LqlError, match=message):
        text_edits.replace(old, "x", everywhere=False)(stored)


def test_replacing_everywhere_finds_each_spelling():
    edit = text_edits.replace("setup.py", "x", everywhere=True)
    assert edit(f"{LINKED}, `setup.py`, src/setup.py") == "x, `x`, src/x"


TEXT = (
    "Intro\n\n# 🚀 Launch\n\n## Plan\n\nOne.\n\n```\n## Not one\n```\n\n### Steps\n\nTwo.\n\n## **Risks:**\n\n### Steps"
)


@pytest.mark.parametrize(
    ("heading", "start", "end"),
    [
        ("plan", "## Plan", "Two."),
        ("## Plan", "## Plan", "Two."),
        ("launch", "# 🚀 Launch", "\n\n### Steps"),
        ("Risks", "## **Risks", "### Steps"),
        ("Plan > Steps", "### Steps", "Two."),
    ],
)
def test_a_section_runs_to_the_next_heading_of_its_rank(heading, start, end):
    section = section_text(TEXT, heading)
    assert section.startswith(start)
    assert section.endswith(end)


@pytest.mark.parametrize(("heading", "message"), [("Steps", "2 sections"), ("Not one", "No section"), ("Pla", "No ")])
def test_a_heading_is_never_guessed(heading, message):
    with pytest.raises(LqlError, match=message):
        section_text(TEXT, heading)


@pytest.mark.parametrize(
    ("flags", "plan"),
    [
        ("--append Last.", "## Plan\n\nSame.\n\nLast."),
        ("--prepend First.", "## Plan\n\nFirst.\n\nSame."),
        ("--old Same --new Other", "## Plan\n\nOther."),
        ("--description New.", "## Plan\n\nNew."),
        ("--description '## Aims\n\nNew.'", "## Aims\n\nNew."),
        ("--description none", "## Plan"),
    ],
)
def test_an_edit_stays_inside_its_section(lql, flags, plan):
    lql("update PROD-43 --description '## Plan\n\nSame.\n\n## Rollout\n\nSame.'").ok()
    lql(f"update PROD-43 --section plan {flags}").ok()
    assert lql("view PROD-43 --body").ok().out == f"{plan}\n\n## Rollout\n\nSame.\n"
    assert lql("view PROD-43 --section rollout --body").ok().out == "## Rollout\n\nSame.\n"


def test_a_section_with_no_change_of_text_is_refused(lql):
    assert lql("update PROD-43 --section plan --priority 1").code == 2


def test_a_section_never_cuts_a_collapsible_block():
    text = "## A\n\n+++ Details\n\n## Logs\n\nold\n\n+++\n\nKeep.\n\n## B\n\n+++ unclosed\n\n## C"
    assert section_text(text, "Logs") == "## Logs\n\nold"
    assert section_text(text, "A").endswith("+++\n\nKeep.")
    assert section_text(text, "B") == "## B\n\n+++ unclosed"


@pytest.mark.parametrize("task", ["Step 1", "PROD-42", "block deploy", "v2"])
def test_a_task_is_not_found_inside_a_word_or_a_number(task):
    text = "- [ ] Step 10\n- [ ] Review PROD-421\n- [ ] Unblock deploy\n- [ ] Ship v2.1"
    with pytest.raises(LqlError, match="not found"):
        text_edits.tick(task, checked=True)(text)
    assert "[x] Review" in text_edits.tick("PROD-421", checked=True)(text)


@pytest.mark.parametrize(
    "edit",
    [
        text_edits.prepend("```sh\nmake"),
        text_edits.replace_section("A", "```sh\nmake"),
        text_edits.within_section("A", [text_edits.append("```sh\nmake")]),
    ],
)
def test_an_open_fence_never_swallows_what_follows(edit):
    with pytest.raises(LqlError, match="left open"):
        edit("## A\n\na\n\n## B\n\nb")


def test_replacing_everywhere_reaches_a_links_label_and_its_target():
    edit = text_edits.replace("v1", "v2", everywhere=True)
    assert edit("See [v1 docs](<https://example.com/v1/v1>), v1.") == "See [v2 docs](https://example.com/v2/v2), v2."
