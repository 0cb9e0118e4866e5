"""What holds of any item, tried on generated ones. Each made-up word occurs once, so it can be followed."""

import re
from itertools import count
from random import Random

import pytest

from lql.sheets.markdown_tasks import require

SEEDS = range(8)
ITEMS_A_SEED = 150
EARLIER = "- [ ] T001 Weigh\n- [ ] T002 Mix\n\n## Later\n\n"
URL = "https://linear.app/acme/issue/PROD-44/slug"
REFERENCES = {"T001": "T001", "`T002`": "T002", "PROD-42": "PROD-42", "**PROD-43**": "PROD-43", URL: "PROD-44"}
LEAD_INS = ("depends on", "Depends on:", "**Blocked by**", "blocked on", "Deps:", "Blocker:", "**Blockers:**")
OF_ORDER = (*LEAD_INS, "waiting on", "blocks", "must land after", "not before", "needs", "once", "until", "unblocks")
REMARKS = (" ~", " being ~", " - ~", ": ~", " as ~", ", ~", "; ~", ". ~", " (~)", " and ~", " or ~", " ~~~~~", "/~")
ON_THE_LINE = (" (@)", " [@]", " - @", " — @", ", @", ". @", " | @", " ⛔ @", " *(@)*", " (@). ~", " (~, @)", " @")
BELOW = ("\n  @", "\n  - @", "\n\n  _@_", "\n  - ~\n    - @", "\n  > @")


class Writer(Random):
    def __init__(self, seed):
        super().__init__(seed)
        self._serial = count()

    def filled(self, form):
        """With a new word for each tilde, but for those that strike one out."""
        return re.sub(r"~~~~~|~", lambda found: f"~~{self.word()}~~" if found[0][1:] else self.word(), form)

    def word(self):
        return "zq" + "".join(chr(ord("a") + int(digit)) for digit in str(next(self._serial)))

    def phrase(self, lead_ins):
        cited = self.sample([*REFERENCES], self.randint(1, 2))
        remarked = (each + self.choice(REMARKS) * (self.random() < 0.5 and each != URL) for each in cited)
        return self.choice(lead_ins) + self.choice((" ", " ", "\n    ")) + self.choice((", ", " and ")).join(remarked)

    def item(self, lead_ins):
        title = self.choice(("~ ~", "T003 ~", "**~ ~** - ~", "**~**", "~ `~`", "~ " * 60 + "~"))
        forms = [*self.sample(ON_THE_LINE, self.randint(0, 2)), *self.sample(BELOW, self.randint(0, 1))]
        return self.filled(f"- [ ] {title}" + "".join(form.replace("@", self.phrase(lead_ins)) for form in forms))


def made_up(text):
    return set(re.findall(r"zq[a-j]+", text))


def read_last(text):
    warnings = []
    task = require(f"{EARLIER}{text}\n", "plan.md", None, warnings.append)[-1]
    return task, " ".join([*warnings, *task.unmatched])


@pytest.mark.parametrize("seed", SEEDS)
def test_no_word_of_an_item_is_lost(seed):
    writer = Writer(seed)
    for item in (writer.item(LEAD_INS) for _ in range(ITEMS_A_SEED)):
        task, _ = read_last(item)
        assert made_up(f"{task.title} {task.description}") == made_up(item), item


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_else_reaches_its_issue(seed):
    writer = Writer(seed)
    code = "```\n~\n```"
    others = ("~", "Blocked by PROD-45 ~", "- ~", "1. ~", "> ~", "| ~ |\n|-|", "---", "### ~", "<div>~</div>")
    for item in (writer.item(LEAD_INS) for _ in range(ITEMS_A_SEED)):
        own = writer.filled("\n\n".join([code] * writer.randint(0, 2)))
        after = [writer.choice(others), *writer.choices((*others, code, code, code), k=writer.randint(0, 3))]
        alone, _ = read_last(f"{item}\n\n{own}")
        task, _ = read_last("\n\n".join([item, own, *map(writer.filled, after)]))
        assert (task.title, task.description, task.blocked_by) == (alone.title, alone.description, alone.blocked_by)
        assert made_up(own) <= made_up(task.description)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_reference_beside_a_word_of_order_is_a_relation_or_is_named(seed):
    writer = Writer(seed)
    for item in (writer.item(OF_ORDER) for _ in range(ITEMS_A_SEED)):
        task, warnings = read_last(item)
        others = require(f"{EARLIER}{item}\n", "plan.md", None, lambda _: None)
        related = {*task.blocked_by, *task.blocks, *(each.ref for each in others if task.ref in each.blocked_by)}
        for name in (name for written, name in REFERENCES.items() if written in item):
            assert name in related or name in warnings, item


@pytest.mark.parametrize("reference", ["T001", "PROD-42"])
@pytest.mark.parametrize(
    "words",
    [" — waiting on @", "\n  **Blockers:** @", "\n  - Blocker: @", " (blocker: @)", ", after @", " (after `@`)"],
)
def test_plain_words_make_a_blocker_of_a_task_or_an_issue_alike(words, reference):
    task, warnings = read_last("- [ ] Migrate" + words.replace("@", reference))
    assert (task.blocked_by, warnings) == ((reference,), "")


@pytest.mark.parametrize(
    ("item", "title", "description"),
    [
        ("Add mail (depends on T001). Use SES.", "Add mail. Use SES.", ""),
        ("Add mail (depends on T001: Twilio only)", "Add mail", "(depends on T001: Twilio only)"),
        (f"Add mail (blocked by [the bug]({URL}))", "Add mail", f"(blocked by [the bug]({URL}))"),
        (f"Add mail (blocked by [PROD-44]({URL}), Mix and T001)", "Add mail", ""),
        ("Parse `a (depends on b)`", "Parse `a (depends on b)`", ""),
        ("Do [it][m]\n  See [M], `[m]`\n\n[m]: //a.test", "Do [it](//a.test)", "See [M](//a.test), `[m]`"),
    ],
)
def test_where_the_words_go(item, title, description):
    task, _ = read_last(f"- [ ] {item}")
    assert (task.title, task.description) == (title, description)


SIGNS = ("/002", "+", "...", " ... ~", "-", "?", " &", ", ...", " →", " (~", " (~ (~))", " [~](../~.md)")
QUALIFIERS = (*SIGNS, " of ~", " in ~/~.md", " (~)", " (~ 001)", " ~", ", ~", " and ~", "\n  of ~")
QUALIFIERS += (": ~ 1", " - ~/~", "; ~.md", ". ~ 2")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_number_that_is_qualified_in_any_way_makes_no_blocker_and_is_named(seed):
    writer = Writer(seed)
    for _ in range(ITEMS_A_SEED):
        cited = writer.choice(("T001", "`T002`", "task T001", "T001-T002", "T002 and T001", "T002 (Mix)"))
        forms = (cited + writer.choice(QUALIFIERS) + writer.choice(("", *QUALIFIERS)), f"~ 1, {cited}", f"[{cited}](~)")
        clause = f"{writer.choice(LEAD_INS)} {writer.choices(forms, (8, 1, 1))[0]}"
        item = writer.filled("- [ ] Bake" + writer.choice((" (@)", " - @", "\n  - @")).replace("@", clause))
        task, warnings = read_last(item)
        assert (task.blocked_by, bool(warnings)) == ((), True), item


@pytest.mark.parametrize(
    "words",
    [
        "(after T002 (feature 001))",
        "- Blocks T002+",
        "- Blocks T002...",
        "(depends on T001: Mix)",
        "- Blocks T002 (billing), T001",
        "(depends on T002-T001)",
    ],
)
def test_so_it_is_after_other_words_of_order(words):
    warnings = []
    tasks = require(f"{EARLIER}- [ ] Bake {words}\n", "plan.md", None, warnings.append)
    assert ([task.ref for task in tasks if task.blocked_by], bool(warnings or tasks[-1].unmatched)) == ([], True)


@pytest.mark.parametrize(
    ("words", "blockers"),
    [
        ("(depends on T001 (weigh), T002 Mix)", ("T001", "T002")),
        ("[depends on `T001`-`T002`] today", ("T001", "T002")),
        ("(depends on T001/T002 - both, really)", ("T001", "T002")),
        ("(depends on PROD-42 and T002 of the auth spec)", ("PROD-42",)),
    ],
)
def test_what_a_strict_list_may_hold(words, blockers):
    assert read_last(f"- [ ] Bake {words}")[0].blocked_by == blockers


@pytest.mark.parametrize("words", ["When PROD-46 is done, bake", "Bake after prod-46"])
def test_an_issue_that_may_be_awaited_is_named(words):
    assert "PROD-46" in read_last(f"- [ ] {words}")[1]


@pytest.mark.parametrize("sign", [":", ".", " -"])
def test_a_number_counts_only_with_its_own_title(sign):
    for title, is_read in (("Cool", True), ("Mix", False)):
        task, _ = read_last(f"1. [ ] Heat\n2. [ ] Cool\n3. [ ] Bake (depends on 2{sign} {title})")
        assert ("Cool" in task.blocked_by, not task.unmatched) == (is_read, is_read)


def test_a_title_is_not_cited_by_one_that_differs_in_a_sign():
    assert read_last("- [ ] C++ port\n- [ ] Ship (depends on C# port)")[0].unmatched == ("C# port",)


def test_a_number_that_two_items_have_is_left_to_the_command():
    task, warnings = read_last("- [ ] T006 Heat\n- [ ] T006 Cool\n- [ ] Bake (depends on T001, T006)")
    assert ([each.is_ambiguous for each in task.cited], warnings) == ([False, True], "T006")


def test_a_warning_names_no_step_for_a_task():
    _, warnings = read_last("### Task 1\n- [ ] Step 1: Heat\n### Task 2\n**Depends on:** Task 1\n- [ ] Step 2: Bake")
    assert "make no blocker, as" in warnings


@pytest.mark.parametrize("note", ["[^1]: Hot", "[^1]: Very hot,\n    and long"])
def test_a_footnote_goes_with_its_item(note):
    task, _ = read_last(f"- [ ] Bake[^1]\n\n{note}\n\n[^2]: Of no item")
    assert (task.title, task.description) == ("Bake[^1]", note)


@pytest.mark.parametrize(
    "ending",
    [
        " completion",
        " being complete",
        " being live 48 hours",
        " passing",
        " for the schema",
        " ✅",
        "; blocks T002",
    ],
)
def test_words_on_the_tasks_progress_or_purpose_leave_it_a_blocker(ending):
    assert read_last(f"- [ ] Bake (depends on T001{ending})")[0].blocked_by == ("T001",)


@pytest.mark.parametrize("ending", [" for the auth spec", " done in phase 1", " passing in ../a/tasks.md"])
def test_unless_they_place_it_elsewhere(ending):
    assert read_last(f"- [ ] Bake (depends on T001{ending})")[0].blocked_by == ()
