import pytest

from lql.errors import LqlError
from lql.sheets.markdown_tasks import read, require


def outline(text, headings=None):
    return [(task.title, task.parent, task.done) for task in read(text, headings)]


def test_only_checkboxes_are_tasks():
    text = (
        "---\nname: x\n- [ ] front matter\n---\n# Use `- [ ] this`\n\n| - [ ] cell |\n|---|\n\n"
        "```\n- [ ] fenced\n```\n\n"
        "<!--\n- [ ] hidden\n-->\n\n    - [ ] indented code\n\n- [x](http://example.com)\n- plain\n- [ ]\n* [X] Real\n"
    )
    assert outline(text) == [("Real", None, True)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("indent", ["  ", "    ", "\t", " " * 8])
def test_nesting_gives_the_parent(end, indent):
    text = f"\ufeff- [ ] Bake{end}{indent}- [x] Knead{end}- [-] Sell{end}"
    assert outline(text) == [("Bake", None, False), ("Knead", "Bake", True), ("Sell", None, False)]
    assert [task.line for task in read(text)] == [1, 2, 3]


def test_numbering_gives_the_parent():
    assert outline("- [ ] 1. Bake\n- [ ]* 1.1 Knead\n- [ ] 2.1 Sell\n") == [
        ("1. Bake", None, False),
        ("1.1 Knead", "1", False),
        ("2.1 Sell", None, False),
    ]


def test_what_stands_under_a_task_is_its_description():
    text = "- [ ] Bake\n  - hot\n  - [ ] Knead\n    slowly\n  - long\n\n```sh\nbake\n```\n\n"
    text += "## Next\n- [ ] **Sell it** - cheap\n\nEnd\n"
    assert [(task.title, task.description) for task in read(text)] == [
        ("Bake", "- hot\n- long\n\n```sh\nbake\n```"),
        ("Knead", "slowly"),
        ("Sell it", "cheap"),
    ]


@pytest.mark.parametrize(
    ("words", "blockers"),
    [
        (" (depends on T001, T003)", ("T001", "T003")),
        (" (depends on T001-T003)", ("T001", "T002", "T003")),
        (" (blocked by: Mix, then rest)", ("T002",)),
        (" - blocked by ENG-7 and weigh", ("ENG-7", "T001")),
        ("\n  - **Depends on:** Task T003 (the oven)", ("T003",)),
        ("\n  - _Dependencies: none_", ()),
        ("\n  - Install dependencies: heat", ()),
        ("\n  ```\n  depends on T001\n  ```", ()),
    ],
)
def test_blockers(words, blockers):
    last = read(f"- [ ] T001 Weigh\n- [ ] T002 [P] Mix, then rest\n- [ ] T003 Heat\n- [ ] T004 Bake{words}\n")[-1]
    assert (last.title, last.blocked_by, last.unmatched) == ("T004 Bake", blockers, ())


@pytest.mark.parametrize("words", ["Phase 2", "Task 2", "2 ovens"])
def test_a_blocker_that_is_no_task_is_kept_in_words(words):
    last = read(f"- [ ] Step 2: Mix\n- [ ] Bake (depends on {words})\n")[-1]
    assert (last.blocked_by, last.unmatched, last.description) == ((), (words,), f"(depends on {words})")


def test_a_bold_step_has_the_unindented_text_below_it():
    first, second = read("- [ ] **Step 1: Mix**\n\nBy hand.\n\n- [ ] Bake (hot, depends on step 1)\n")
    assert (first.description, second.title, second.blocked_by) == ("By hand.", "Bake (hot)", ("1",))


def test_refs_are_unique_and_a_long_title_loses_nothing():
    long = "word " * 80 + "end"
    tasks = read(f"- [ ] Test\n- [ ] Test\n- [ ] Test (2)\n- [ ] {long}\n")
    assert len({task.ref for task in tasks}) == 4
    assert len(tasks[-1].title) <= 255
    assert tasks[-1].description == long


def test_the_heading_is_where_the_tasks_part():
    text = "# Plan\n## One\n### Tasks\n- [ ] Mix\n## Two\n### Tasks\n- [ ] Bake\n"
    assert [task.heading for task in read(text)] == ["One", "Two"]


def test_headings_can_be_the_tasks():
    text = "# Plan\n## Mix\nBy hand.\n\n- [x] Weigh\n## Bake\nDepends on: Mix\n"
    assert outline(text, 2) == [("Mix", None, False), ("Weigh", "Mix", True), ("Bake", None, False)]
    assert (read(text, 2)[0].description, read(text, 2)[2].blocked_by) == ("By hand.", ("Mix",))
    with pytest.raises(LqlError, match="no checkbox"):
        require("## Mix\n", "plan.md")


def test_no_break_spaces_hide_no_heading_or_checkbox():
    text = "## Dough\n- [ ] Mix it\n\n## Hot oven\n- [ ] Bake\n  - [x] Heat (depends on Mix it)\n"
    assert read(text.replace(" ", "\xa0")) == read(text)
