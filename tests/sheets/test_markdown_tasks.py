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
    text = "- [ ] Bake\n  - hot\n  - [ ] Knead\n    Slowly\n  - long\n\n```sh\nbake\n```\n\n"
    text += "## Next\n- [ ] **Sell it** - cheap\n\nEnd\n"
    assert [(task.title, task.description) for task in read(text)] == [
        ("Bake", "- hot\n- long\n\n```sh\nbake\n```"),
        ("Knead", "Slowly"),
        ("Sell it", "cheap"),
    ]


@pytest.mark.parametrize(
    ("words", "blockers"),
    [
        (" (depends on T001, T003)", ("T001", "T003")),
        (" (depends on T001-T003)", ("T001", "T002", "T003")),
        (" (blocked by: Mix, then rest)", ("T002",)),
        (" - blocked by ENG-7 and weigh", ("ENG-7", "T001")),
        ("\n  - **Depends on:** Task T003 (the heat)", ("T003",)),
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


@pytest.mark.parametrize(
    ("items", "is_own"),
    [
        ("- [ ] **Mix**\n\nBy hand.\n\n- [ ] **Bake**", True),
        ("- [ ] **Mix**\n\n- [ ] **Bake**", False),
        ("- [ ] **Step 1: Mix**\n- [ ] **Step 2: Bake**", False),
        ("- [ ] **Step 1:** Mix", False),
    ],
)
def test_only_a_title_that_stands_like_a_heading_has(items, is_own):
    assert read(f"{items}\n\nNotes:\n\n- hot\n")[-1].description == "Notes:\n\n- hot" * is_own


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
        require("## Mix\n", "plan.md", None, print)


def test_no_break_spaces_hide_no_heading_or_checkbox():
    text = "## Dough\n- [ ] Mix it\n\n## Hot oven\n- [ ] Bake\n  - [x] Heat (depends on Mix it)\n"
    assert read(text.replace(" ", "\xa0")) == read(text)


@pytest.mark.parametrize(
    ("words", "blockers", "warns"),
    [
        ("- Dependencies:\n    - T001\n    - T002 (the mix)\n  - T003 is alike", "T001 T002", False),
        ("**Depends on:**\n\n  - T003\n  - T001", "T003 T001", False),
        ("- Dependencies:\n  - T001 is alike", "", False),
        ("- Depends on T001,\n    T002 and T003", "T001 T002 T003", False),
        ("- Depends on T001\n    and T002", "T001 T002", False),
        ("- Depends on T001\n    T002, T003", "T001 T002 T003", False),
        ("Do it so:\n  Depends on T001", "T001", False),
        ("- Depends on T001; T002", "T001 T002", False),
        ("- _Depends: T001, T002_  _Scope: oven_  _Covers: T007, T003_", "T001 T002", False),
        ("- _Scope: oven_  _Depends: T001_  _Blocked by: T002_", "T001 T002", False),
        ("- **Depends on:** T001 **Covers:** T002, T003", "T001", False),
        ("- Depends on: T001, covers: T002, T003", "", True),
        ("- Depends on: T001, requirements: 9.1, T003", "", True),
        ("- Use the oven. This task depends on T003.", "T003", False),
        ("- ~~Blocked by T001~~ resolved", "", False),
        ("- Depends on: ~~T001~~, T002", "T002", False),
        ("- Was blocked by T001", "", True),
        ("- Note: T002 depends on T001", "", True),
        ("- T002 (depends on T001) is alike", "", True),
        ("- Depends on: T001; blocks T002, T003", "T001", True),
        ("- Depends on T001, but not T002 and T003", "", True),
        ("- Depends on T001. T002 is alike", "", True),
    ],
)
def test_a_list_of_blockers_is_read_whole_and_only_where_it_is_the_tasks_own(words, blockers, warns):
    last = read(f"- [ ] T001 Weigh\n- [ ] T002 Mix\n- [ ] T003 Heat\n- [ ] T007 Bake\n  {words}\n")[-1]
    assert (" ".join(last.blocked_by), bool(last.unmatched)) == (blockers, warns)


FULL = "Knead the dough on a floured board until it is smooth enough to go"


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ("Knead the dough", "until smooth", True),
        ("Knead the dough into", "Grandmother's tin", True),
        ("Knead it in a tin, e.g.", "Grandmother's", True),
        ("Ask Ann,", "Bob and Carmen", True),
        ("Run `bake", "--hot` twice", True),
        (FULL + " into", "Grandmother's tin", True),
        (FULL + " in.", "Grandmother knows how", False),
        (FULL + " into", "_Requirements: 1.1_", False),
        ("Knead the dough", "owner: Bob", False),
        ("Knead the dough", "Use both hands", False),
        ("**Knead the dough**", "with both hands", False),
    ],
)
def test_a_wrapped_title_is_read_whole(first, second, is_one):
    (task,) = read(f"- [ ] {first}\n  {second}\n")
    assert (task.title, task.description) == ((f"{first} {second}", "") if is_one else (first.strip("*"), second))


def test_so_is_one_that_is_wrapped_narrowly_over_several_lines():
    lines = ["Move every session row that still needs", "Postgres out, then point the worker called", "Reaper there"]
    assert outline("- [ ] " + "\n  ".join(lines)) == [(" ".join(lines), None, False)]


def test_any_sign_in_a_box_makes_a_task():
    assert outline("- [*] Mix\n- [🚧] Bake\n- [✅] Sell\n") == [
        ("Mix", None, False),
        ("Bake", None, False),
        ("Sell", None, True),
    ]


@pytest.mark.parametrize(
    ("sentence", "pairs"),
    [
        ("T1 blocks T2, T4", "T1>T2 T1>T4"),
        ("**Dough first**: T1 (job) blocks T2-T3 (the job)", "T1>T2 T1>T3"),
        ("Mixing (T1-T2) before baking (T3)", "T1>T3 T2>T3"),
        ("T4 depends on T1 and T2. T3 requires T1", "T1>T3 T1>T4 T2>T4"),
        ("Task T2 must be done before Task T4 (Job)", "T2>T4"),
        ("T1 → T2 → T3", "T1>T2 T2>T3"),
        ("**T3**: depends on T2", "T2>T3"),
        ("T1 does not block T2", ""),
        ("T1 blocks T2 or T3", ""),
        ("T1 blocks T9", ""),
        ("T1 (feature 001) blocks T2", ""),
        ("T1 blocks T2: see 002/tasks.md", ""),
        ("T1 blocks T2-T9", ""),
        ("T1 blocks T2, T3 blocks T4", ""),
        ("T1 - T2 block T4", "T1>T4 T2>T4"),
        ("If hot: T1 blocks T2", ""),
        ("Phase 2 depends on Phase 1", ""),
    ],
)
def test_a_section_on_dependencies_is_read_or_named(sentence, pairs):
    warnings = []
    text = "".join(f"- [ ] T{n} Job\n" for n in range(1, 5)) + f"\n## Dependencies\n\n- {sentence}\n"
    tasks = require(text, "tasks.md", None, warnings.append)
    assert " ".join(f"{blocker}>{task.ref}" for task in tasks for blocker in task.blocked_by) == pairs
    assert [warning.endswith(": 8") for warning in warnings] == [True] * (not pairs)


def test_a_task_may_say_what_it_blocks_and_a_range_keeps_to_its_level():
    text = "- [ ] 1. Weigh. Blocks 2.\n- [ ] 2. Mix\n  - [ ] 2.1 Stir\n- [ ] 3. Heat\n- [ ] 4. Bake (depends on 2-3)\n"
    assert [task.blocked_by for task in read(text)] == [(), ("1",), (), (), ("2", "3")]


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        *((each, True) for each in ("### - [ ] Bake", "### [x] Bake", "-[ ] Bake", "[ ] Bake", "- [ ]", "- [  ] Bake")),
        *((each, True) for each in ("| [ ] | Bake |\n|-|-|", "- [ ] Bake [ ] Cool", "- ☐ Bake", "  -[-] Bake")),
        *((each, False) for each in ("```\n- [ ] Bake\n```", "Write `[ ]` or a[x]", "[x](url)", "<!--\n[ ] A\n-->")),
        ("> - [x] [P] Bake", False),
    ],
)
def test_a_checkbox_outside_code_is_a_task_or_is_named(text, is_named):
    warnings = []
    require(f"- [ ] Mix\n\n{text}\n", "plan.md", None, warnings.append)
    assert [warning.endswith(": 3") for warning in warnings] == [True] * is_named


@pytest.mark.parametrize(
    ("words", "blockers", "warns"),
    [
        ("(requires T001)", "T001", False),
        ("(after 2.1)", "2.1", False),
        ("(needs 3 and T001)", "3 T001", False),
        ("\n  - Requires: T001", "T001", False),
        ("(requires T009)", "", True),
        ("(after T001 or 3)", "", True),
        ("right after T001", "", True),
        ("after 3", "", True),
        *((each, "", False) for each in ("(needs 3 eggs)", "(needs flour)", "\n  - Needs S3")),
    ],
)
def test_other_words_for_a_blocker(words, blockers, warns):
    text, warnings = f"- [ ] T001 Weigh\n- [ ] 2.1 Mix\n- [ ] 3. Heat\n- [ ] Bake {words}\n", []
    last = require(text, "plan.md", None, warnings.append)[-1]
    assert (" ".join(last.blocked_by), bool(last.unmatched or warnings)) == (blockers, warns)


@pytest.mark.parametrize("title", ["Pass **kwargs and **opts through", "Edit __init__ in a/**/b/**/c", "`**a**`"])
def test_stars_that_are_not_bold_stay(title):
    assert read(f"- [ ] {title} **now**\n")[0].title == f"{title} now"


@pytest.mark.parametrize(
    ("words", "blockers"),
    [(", except T002", ("T001", "T003")), (" excluding T001 and T002", ("T003",)), (", except the slow one", ())],
)
def test_an_exception_to_a_range(words, blockers):
    text = f"- [ ] T001 A\n- [ ] T002 B\n- [ ] T003 C\n- [ ] T004 D (depends on T001-T003{words})\n"
    assert read(text)[-1].blocked_by == blockers


@pytest.mark.parametrize("title", ["2.5 GB upload limit", "2.0 release notes"])
def test_an_amount_or_a_version_gives_no_parent(title):
    assert read(f"- [ ] 1. Mix\n- [ ] 2. Bake\n- [ ] {title}\n")[-1].parent is None


@pytest.mark.parametrize("step", ["**Step 1: Weigh**", "1. Weigh"])
def test_a_heading_depends_on_a_task_and_not_on_its_step(step):
    tasks = read(f"### Task 1: Mix\n\n- [ ] {step}\n\n### Task 2: Bake\n\n**Depends on:** Task 1\n", 3)
    assert tasks[-1].blocked_by == (tasks[0].ref,)


@pytest.mark.parametrize(
    "clause", [" (depends on Step 1)", " - blocked by Step 1", " (after Step 1)", " *(depends on 1)*", ". Depends on 1"]
)
def test_a_bold_step_keeps_its_text_beside_a_clause(clause):
    last = read(f"- [ ] **Step 1: Mix**\n\n- [ ] **Step 2: Bake**{clause}\n\nUntil brown.\n")[-1]
    assert (last.description, last.blocked_by) == ("Until brown.", ("1",))


@pytest.mark.parametrize(
    ("items", "blocked"),
    [
        ("1. [ ] Mix\n1. [ ] Heat\n1. [ ] Bake (depends on 2)\n", "Bake"),
        ("1. Read\n1. [ ] Heat\n   1. slowly\n1. [ ] Bake (depends on 2)\n", "Bake"),
        ("1. [ ] Mix (depends on 2)\n1. [ ] Heat\n", "Mix"),
        ("0. [ ] Mix\n0. [ ] Bake (depends on 2)\n0. [ ] Heat\n", "Bake"),
    ],
)
def test_an_ordered_item_has_the_number_that_renders(items, blocked):
    tasks = read(f"## Shop\n\n1. [ ] Walk\n2. [ ] Pay\n\n## Cook\n\n{items}")
    assert {task.ref: task.blocked_by for task in tasks if task.blocked_by} == {blocked: ("Heat",)}


def read_after_two(text):
    warnings = []
    tasks = require(f"## Prepare\n- [ ] T001 Weigh flour\n- [ ] T002 Mix\n\n{text}\n", "plan.md", None, warnings.append)
    return tasks[-1], warnings


@pytest.mark.parametrize(
    "text",
    [
        "- [ ] T003 Bake (blocked on T001)",
        "- [ ] T003 Bake ⛔ blocked by T001",
        "## Oven (depends on T001)\n- [ ] Heat\n- [ ] T003 Bake",
        "## Oven\n\n**Goal**: bread\n**Depends on**: T001\n\n### Last\n- [ ] T003 Bake",
    ],
)
def test_a_blocker_may_be_its_stages(text):
    last, warnings = read_after_two(text)
    assert (last.title, last.blocked_by, last.unmatched, warnings) == ("T003 Bake", ("T001",), (), [])


@pytest.mark.parametrize(
    "text",
    [
        "- [ ] T003 Bake, but not before T001",
        "- [ ] T003 Bake\n  - T001 is a prerequisite",
        "- [ ] T003 Bake\n  **Dependencies**\n  - PROD-42",
        "- [ ] 1. Heat\n- [ ] Bake, but not until 1 has cooled",
        "- [ ] T003 Bake\n  - Wait until Weigh flour is done",
        "## Oven, once T001 stops blocking\n- [ ] T003 Bake",
        "## Oven\nStart only after `T002` lands.\n- [ ] T003 Bake",
        "## Oven (depends on Phase 1)\n- [ ] T003 Bake",
    ],
)
def test_no_word_of_order_beside_a_task_is_passed_over(text):
    last, warnings = read_after_two(text)
    assert (last.blocked_by, len(warnings)) == ((), 1)


def test_a_comment_is_no_description_outside_code():
    (task,) = read(
        "- [ ] Bake\n  <!-- ask\n  Bob -->\n  Hot <!-- very -->\n  `<!-- a -->`\n  ```\n  <!-- b -->\n  ```\n"
    )
    assert task.description == "Hot\n`<!-- a -->`\n```\n<!-- b -->\n```"


@pytest.mark.parametrize(
    ("item", "blockers"),
    [
        ("- [ ] Bake (blocked by #2)", ()),
        ("## Cook\n1. [ ] Bake (blocked by #2)", ()),
        ("## Cook\n- [ ] T003 Bake (blocked by #2)", ()),
        ("3. [ ] Bake (blocked by #2)", ("Pay",)),
        ("## Cook\n3. [ ] Bake (blocked by #2)", ("Pay",)),
        ("## Cook\n- [ ] Bake (blocked by item #2)", ("Pay",)),
    ],
)
def test_a_hash_number_counts_only_within_its_series(item, blockers):
    last = read(f"## Shop\n1. [ ] Walk\n2. [ ] Pay\n{item}\n")[-1]
    assert (last.blocked_by, last.unmatched) == (blockers, () if blockers else ("#2",))


@pytest.mark.parametrize(
    "words", ["(depends on T001) (auth spec)", "(depends on Mix?)", "- depends on Mix?", "(depends on Mix: no longer)"]
)
def test_a_qualified_blocker_stays_text(words):
    last, _ = read_after_two(f"- [ ] T003 Bake {words}")
    assert (last.blocked_by, len(last.unmatched)) == ((), 1)


def test_a_remark_may_follow_a_title():
    last, warnings = read_after_two("- [ ] T003 Bake (depends on Weigh flour: needs data)")
    assert (last.blocked_by, last.unmatched, warnings) == (("T001",), (), [])
    assert "needs data" in last.description


def test_what_is_struck_out_is_not_named():
    last, _ = read_after_two("- [ ] T003 Bake (depends on ~~T001~~, T002)")
    assert (last.blocked_by, "T001" in last.mentions) == (("T002",), False)


def test_what_a_task_blocks_is_no_part_of_its_blockers():
    tasks = read("- [ ] T1 Weigh\n- [ ] T2 Mix\n  - Blocked by: T1 | Blocks: T3\n- [ ] T3 Bake\n")
    assert [(task.blocked_by, task.unmatched) for task in tasks] == [((), ()), (("T1",), ()), (("T2",), ())]
