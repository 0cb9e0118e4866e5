"""A sheet is edited at random and imported again. Exit 0 means one issue a task, with its own comment and blocker."""

import random
from dataclasses import dataclass
from itertools import product

import pytest

from tests.imports.files import blocks, run
from tests.imports.test_accounts import as_csv

VERBS = ("Book", "Invite", "Cater", "Print", "Sweep", "Order", "Polish", "Weigh", "Fold", "Measure", "Hang", "Tune")
NOUNS = ("venue", "guests", "lunch", "flyers", "yard", "chairs", "brass", "flour", "maps", "stage", "lamps", "piano")
FORMS = [*product((False, True), ("", "shared", "minute", "second"), (False, True))]
TIMES = {"shared": "2025-12-01 10:00", "minute": "2025-12-01 10:{:02}", "second": "2025-12-01 10:{:02}:07"}


@dataclass(eq=False)
class Task:
    key: int
    id: int
    title: str
    blocker: "Task | None"


class Sheet:
    def __init__(self, seed, has_ids, times, has_urls):
        self.random, self.form = random.Random(f"{seed}{has_ids}{times}{has_urls}"), (has_ids, times, has_urls)
        self.titles = self.random.sample([*map(" ".join, zip(VERBS, NOUNS, strict=True))], len(VERBS))
        self.has_notes, self.tasks, self.made = self.random.random() < 0.5, [], 0
        for _ in range(self.random.randint(3, 7)):
            self.append()

    def append(self):
        self.made += 1
        blocker = self.random.choice([None, *self.tasks])
        self.tasks.append(Task(self.made, self.made, self.titles.pop(), blocker))

    def insert(self):
        self.append()
        self.tasks.insert(self.random.randrange(len(self.tasks)), self.tasks.pop())
        self.renumber()

    def delete(self):
        self.tasks.remove(self.random.choice(self.tasks))

    def renumber(self):
        for number, task in enumerate(self.tasks, 1):
            task.id = number

    def reorder(self):
        self.random.shuffle(self.tasks)

    def retitle(self):
        """With nothing else of its own, a row in other words is another task to anyone, so it is only corrected."""
        task, (_, times, has_urls) = self.random.choice(self.tasks), self.form
        is_told = self.has_notes or has_urls or times in ("minute", "second")
        task.title = self.titles.pop() if is_told else f"{task.title}s"

    def text(self):
        return as_csv([self.cells(task) for task in self.tasks])

    def cells(self, task):
        has_ids, times, has_urls = self.form
        blocker = task.blocker and task.blocker in self.tasks and (task.blocker.id if has_ids else task.blocker.title)
        optional = {
            "ID": has_ids and task.id,
            "Created": times and TIMES[times].format(task.key),
            "URL": has_urls and f"https://help.example.com/tickets/{700 + task.key}",
            "Notes": self.has_notes and f"Note {task.key}",
        }
        own = {"Task": task.title, "Comments": f"About {task.key}", "Blocked by": blocker or ""}
        return own | {heading: cell for heading, cell in optional.items() if cell}


def import_twice(lql, server, sheet, edits):
    first = dict(zip(sheet.tasks, run(lql, "a.csv", sheet.text()).ids, strict=True))
    for edit in edits:
        edit(sheet)
    before, done = server.records(), run(lql, "a.csv", sheet.text())
    if done.code:
        assert (done.code, server.records()) == (6, before)
        return done.code
    now = dict(zip(sheet.tasks, done.ids, strict=True))
    assert all(now[task] == first[task] if task in first else now[task] not in first.values() for task in now)
    issues = first | now
    for task, identifier in issues.items():
        issue = server.issue(identifier)
        blocked = {issues[each] for each in issues if each.blocker is task and (each in first or task in now)}
        assert (issue["bodies"], blocks(issue)) == ([f"About {task.key}"], blocked)
    return 0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_any_edits_give_the_right_issues_or_a_doubt(lql, server, form, seed):
    sheet, edits = Sheet(seed, *form), (Sheet.insert, Sheet.delete, Sheet.renumber, Sheet.reorder, Sheet.retitle)
    import_twice(lql, server, sheet, sheet.random.sample(edits, sheet.random.randint(1, 4)))


@pytest.mark.parametrize("seed", [27, 34, 35, 39])
def test_a_retitled_row_is_not_new_because_its_neighbour_left(lql, server, seed):
    test_any_edits_give_the_right_issues_or_a_doubt(lql, server, (False, "shared", False), seed)


@pytest.mark.parametrize("edit", [Sheet.append, Sheet.insert])
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_one_more_row_is_no_doubt(lql, server, form, edit):
    assert import_twice(lql, server, Sheet(0, *form), [edit]) == 0


def test_two_tasks_that_cite_one_ticket_are_not_taken_for_one(lql, server):
    text = "Task,URL,Comments\n{0},https://help.example.com/tickets/77,On {0}\n"
    (first,) = run(lql, "a.csv", text.format("Refund")).ids
    assert run(lql, "b.csv", text.format("Fix the cart")).code == 6
    assert run(lql, "b.csv", text.format("Fix the cart"), "--force").ids != [first]
    assert server.issue(first)["bodies"] == ["On Refund"]
