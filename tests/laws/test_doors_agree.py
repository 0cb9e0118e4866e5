"""Law 3: the same change through any door gives the same steps, and "add" never removes."""

import csv
import io
import json
import random

import pytest

from lql.issues.checksums import COLUMNS, RelationColumn
from lql.issues.create import CREATE
from lql.issues.issue_options import CREATE_OPTIONS, UNLINKS
from lql.issues.manual_order import OPTIONS as PLACES
from lql.issues.update import EXPECT, UPDATE
from lql.model.issue import ISSUE
from lql.model.words import kebab
from lql.writes.writer import Writer
from tests.laws.cases import DOORS, sample

ISSUE_ID = "PROD-42"
TEXT = "## Plan\n\nFirst passage\n\n- [ ] Open task\n- [x] Done task\n\n## Rest\n\nMore"
NEEDS = {
    "old": {"old": "First", "new": "Second"},
    "new": {"old": "First", "new": "$HOME, -x, a|b"},
    "link-title": {"link": "https://example.com/sample", "link-title": "Sample"},
    "unrelate": {"unrelate": "ENG-7"},
    "cut": {"cut": "First "},
    "replace-all": {"old": "task", "new": "job", "replace-all": True},
    "check": {"check": "Open task"},
    "uncheck": {"uncheck": "Done task"},
    "section": {"section": "Plan", "append": "Sample"},
    "expect": {"expect": "priority != urgent", "priority": "1"},
    "remove-label": {"remove-label": "Bug"},
    "remove-subscriber": {"remove-subscriber": "dana"},
    "milestone": {"project": "Tokamak", "milestone": "Launch"},
    **{option.name: {option.name: "PROD-40"} for option in UNLINKS.values()},
}
"""The flags that work only beside another, or on something that the issue has."""


def changes_of(command, options):
    """Each flag with a value, and each way to clear a field."""
    for option in (each for each in options if not (each.file_of or each.settle)):
        yield pytest.param(NEEDS.get(option.name) or {option.name: sample(command, option)}, id=option.name)
        if option.clears:
            yield pytest.param({option.name: "none"}, id=f"{option.name}-none")
        if option.clears and option not in ISSUE.set_options:
            yield pytest.param({option.name: None}, id=f"{option.name}-null")


def _flags(change):
    return [
        f"--{name}" if value is True else f"--clear={name}" if value is None else f"--{name}={value}"
        for name, value in change.items()
    ]


def _respelt(change):
    """Each key in one of the ways that people write them."""
    styles = [str, lambda name: name.replace("-", "_"), lambda name: name[0] + name.title().replace("-", "")[1:]]
    choose = random.Random(str(change)).choice
    return {choose(styles)(name): value for name, value in change.items()}


def _sheet(rows):
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return sheet.getvalue()


def lines(command, target, change):
    """For each door: how it is run, its words, and its stdin."""
    item = target | _respelt(change)
    row = {key: "none" if value is None else value for key, value in item.items()}
    line = [command.name, *target.values(), *_flags(change)]
    yield from ((name, door, line, "") for name, door in DOORS.items())
    for name, words, text in (
        ("JSON object", [command.name, json.dumps(item)], ""),
        ("plan item", ["apply", "-"], json.dumps([item])),
        ("sheet row", ["apply", "-"], _sheet([row])),
    ):
        yield name, DOORS["command line"], words, text


@pytest.fixture
def steps_of(lql, monkeypatch):
    """The steps that a line plans, without what is random or only names them."""
    seen, check = [], Writer._check
    monkeypatch.setattr(Writer, "_check", lambda self, steps: (seen.append(steps), check(self, steps)))

    def run(door, words, stdin=""):
        seen.clear()
        answer = door(lql, [*words, "--dry-run"], stdin)
        assert answer.is_ok, answer.text
        sent = [step for step in (seen[-1] if seen else ()) if step.state.unfinished]
        new = {step.uuid: "new" for step in sent if step.action == "Create"}
        return [
            (
                step.kind_name,
                step.action,
                new.get(step.uuid, step.uuid),
                sorted(step.provided),
                bool(step.edit),
                {name: new.get(str(each.value), each.value) for name, each in step.want.items()},
            )
            for step in sent
        ]

    return run


@pytest.fixture
def full_issue(lql):
    """An issue with something to take away in every field."""
    line = f"update {ISSUE_ID} --subscriber dana --parent PROD-39 --estimate 2 --due 2031-01-02 --cycle next"
    lql(f"{line} --assignee alice -d -", input=TEXT).ok()


@pytest.mark.usefixtures("full_issue")
@pytest.mark.parametrize(
    "change", list(changes_of(UPDATE, [each for each in (*UPDATE.one_of, EXPECT) if each not in PLACES]))
)
def test_an_update_is_the_same_through_every_door(lql, steps_of, change):
    if relation := next((name for name in change if name in {each.name for each in UNLINKS.values()}), None):
        lql("update", ISSUE_ID, f"--{relation.removeprefix('remove-')}", change[relation]).ok()
    if change in ({"delegate": None}, {"delegate": "none"}):
        lql("update", ISSUE_ID, "--delegate", "scout").ok()
    for name, value in (("customer", "Acme"), ("release", "Spring")):
        if change in ({name: None}, {name: "none"}, {f"remove-{name}": value}):
            lql("update", ISSUE_ID, f"--{name}", value).ok()
    found = {name: steps_of(door, *line) for name, door, *line in lines(UPDATE, {"id": ISSUE_ID}, change)}
    assert found["command line"]
    assert found == dict.fromkeys(found, found["command line"])


@pytest.mark.parametrize("place", PLACES, ids=str)
def test_a_place_is_the_same_through_every_line_and_refused_in_a_file(lql, steps_of, place):
    ways = list(lines(UPDATE, {"id": ISSUE_ID}, {place.name: sample(UPDATE, place)}))
    first, *others = [steps_of(door, words) for _, door, words, text in ways if not text]
    assert first
    assert others == [first] * len(others)
    assert not any(door(lql, words, text).is_ok for _, door, words, text in ways if text)


@pytest.mark.parametrize("change", list(changes_of(CREATE, CREATE_OPTIONS)))
def test_a_create_is_the_same_through_every_door(steps_of, change):
    change = {"title": "Through a door", "team": "PROD"} | change
    found = {name: steps_of(door, *line) for name, door, *line in lines(CREATE, {}, change)}
    assert found["command line"]
    assert found == dict.fromkeys(found, found["command line"])


@pytest.mark.usefixtures("full_issue")
@pytest.mark.parametrize(
    "field", [field for field in COLUMNS.values() if field is not ISSUE.label], ids=lambda f: f.name
)
def test_an_edited_cell_of_an_export_is_its_flag(lql, steps_of, field):
    name = kebab(field.name) if isinstance(field, RelationColumn) else field.option.name
    change = NEEDS.get(name) or {name: sample(UPDATE, next(each for each in UPDATE.options if each.name == name))}
    (row,) = csv.DictReader(io.StringIO(lql("export", "--where", f"id = {ISSUE_ID}").ok().out))
    cells = {ISSUE.find(key).name if ISSUE.find(key) else field.name: value for key, value in change.items()}
    if field.replacing:
        change = {field.replacing.name: change[name]}
    elif field.is_many:
        cells[field.name] = f"{row[field.name]}|{change[name]}"
    door = DOORS["command line"]
    by_cell, by_flag = (
        steps_of(door, ["apply", "-"], _sheet([row | cells])),
        steps_of(door, ["update", ISSUE_ID, *_flags(change)]),
    )
    assert by_flag
    assert [step[:3] + step[4:] for step in by_cell] == [step[:3] + step[4:] for step in by_flag]


@pytest.mark.usefixtures("full_issue")
@pytest.mark.parametrize(
    "field", [field for field in ISSUE.written(COLUMNS.keys() & ISSUE.fields) if field.removing], ids=lambda f: f.name
)
@pytest.mark.parametrize("key", ["{}", "{}s", "add_{}", "added_{}_ids", "{}s_add"])
def test_add_never_removes(lql, field, key):
    def members():
        return set(lql.json("view", ISSUE_ID, "--fields", field.name).data[field.name])

    before, value = members(), sample(UPDATE, field.option)
    for nothing in (None, [], "", "none") if "add" in key else ():
        lql("apply -", input=json.dumps({"id": ISSUE_ID, key.format(field.option.name): nothing}))
        lql("update", json.dumps({"id": ISSUE_ID, key.format(field.option.name): nothing}))
    lql("apply -", input=json.dumps({"id": ISSUE_ID, key.format(field.option.name): [value]})).ok()
    assert before
    assert members() == before | {value}
