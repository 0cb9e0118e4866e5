import random

import pytest

from lql.errors import LqlError
from lql.model import dates
from lql.model.conditions.parser import DEEPEST, LONGEST, parse_condition
from lql.model.conditions.qualifiers import split_search
from lql.model.conditions.tree import Written, fields_in, with_terms_changed
from lql.model.issue import ISSUE
from lql.model.kinds.projects import PROJECT_KIND


def read(text):
    """The condition in a form that tells `and` from `or`, which are equal as tuples."""
    return repr(with_terms_changed(parse_condition(ISSUE, text).condition, lambda term: term._replace(note="")))


@pytest.mark.parametrize(
    ("spelling", "plain"),
    [
        ("team=ENG state=Todo", "team = ENG and state = Todo"),
        ("team=ENG,status=Triage,Backlog", "team = ENG and state in (Triage, Backlog)"),
        ("state = In Progress AND assignee == @me", 'state = "In Progress" and assignee = me'),
        ("team = A or team = B and due is none", "team = A or (team = B and due is none)"),
        ("not team = A and due is none", "(not team = A) and due is none"),
        ("team = A && !(label = x || label = y)", "team = A and label not in (x, y)"),
        (
            "status NOT IN (Done, 'In Review') AND project is EMPTY",
            'state not in (Done, "In Review") and project = none',
        ),
        ("assignee = currentUser() and dueDate IS NOT NULL", "assignee = me and due != none"),
        ("label:Bug -label:x updated:<2026-12-01", "label = Bug and label != x and updated < 2026-12-01"),
        (
            'label:"good first",Bug no:assignee has:due',
            'label in ("good first", Bug) and assignee = none and due != none',
        ),
        ("state:Todo state:Backlog is:issue", "state in (Todo, Backlog)"),
        ("is:open is:unassigned title:cache", "state = open and assignee is none and title ~ cache"),
        ("closed:>=2026-12-31", "completedAt >= 2026-12-31 or canceled >= 2026-12-31"),
        (r"title !~ \"a crash\"", 'title !~ "a crash"'),
        ("title ~ \u201ca crash\u201d", 'title ~ "a crash"'),
        ("created > 2026-12-01T10:30:00Z team:A", 'created > "2026-12-01T10:30:00Z" and team = A'),
        ("estimate:2..5", "estimate between 2 and 5"),
        ("estimate:3..*", "estimate >= M"),
        ("priority >= high", "priority in (1, 2)"),
        ("priority <= 2", "priority in (urgent, high)"),
        ("priority < high", "priority in (3, 4)"),
        ("priority = low..high", "priority in (2, 3, 4)"),
        ("priority >= 0", "priority > none"),
        ("priority is none", "priority = 0"),
        ("priority between urgent and high", "priority in (1, 2)"),
        ("priority:>=low priority:<urgent", "priority >= low and priority < urgent"),
        ("estimate between 5 and 2", "estimate = 2..5"),
        ("created > startOfDay() and due < endOfWeek()", "created >= today and due <= eow"),
        ("due <= 2026-12-01T10:00", "due <= 2026-12-01"),
        ("updated = 2026-12-01T10:30", "updated >= 2026-12-01T10:30 and updated < 2026-12-01T10:31"),
        ("updated_at > 2026-12-01T10:30:00.123Z", "updated >= 2026-12-01T10:30:00.124Z"),
        ("comments = 0", "comment_count is none"),
        ("title like '%cache%'", "title contains cache"),
        ("text ~ cache", "title ~ cache or description ~ cache"),
        ("overdue and not blocked", "due < today and blocked != true"),
        ("state.name = Done and state.type != started", "state = Done and state_type != started"),
        ('{"team":{"key":{"eq":"A"}},"assignee":{"null":true}}', "team = A and assignee is none"),
        (
            '{"or":[{"assignee":{"isMe":{"eq":true}}},{"estimate":{"gte":3,"lt":8}}]}',
            "mine or estimate >= 3 estimate < 8",
        ),
        (
            '{"labels":{"every":{"name":{"neq":"x"}}},"state":{"type":{"in":["started"]}}}',
            "label != x state_type = started",
        ),
        ('{"state":"Done","priority":[1,2],"due":null}', "state = Done and priority >= high and due is none"),
    ],
)
def test_another_spelling_is_the_same_condition(spelling, plain):
    assert read(spelling) == read(plain)


def test_and_is_not_or():
    assert read("team = A and due is none") != read("team = A or due is none")


def test_now_is_an_instant_and_not_the_start_of_today():
    before = dates.now()
    assert parse_condition(ISSUE, "updated < now").condition.values[0] >= before


def test_text_stands_for_a_name_too():
    assert [field.name for field in fields_in(parse_condition(PROJECT_KIND, "text ~ a").condition)] == [
        "name",
        "summary",
        "description",
    ]


def test_a_quoted_text_is_taken_as_it_is():
    for text, value in (('"none"', "none"), (r'"a \" and (b"', 'a " and (b'), ("'1..2, 3'", "1..2, 3")):
        assert parse_condition(ISSUE, f"title = {text}").condition.values == (value,)


def test_an_order_may_follow():
    written = parse_condition(ISSUE, "team = A ORDER BY due DESC, priority")
    assert [str(key) for key in written.order] == ["due:desc", "priority"]
    assert [str(key) for key in parse_condition(ISSUE, "is:open sort:updated-asc").order] == ["updated:asc"]


@pytest.mark.parametrize(
    ("text", "place", "corrected"),
    [
        ("team = A and asignee = bob", "character 14", "team = A and assignee = bob"),
        ("(team = A or due is none", "the end", "(team = A or due is none)"),
        ("team = A) or due is none", "character 9", "team = A or due is none"),
        ("team = A and", "character 10", "team = A"),
        ('title ~ "cache', "the end", 'title ~ "cache"'),
        ("priority >= hihg and team = A", "character 13", "priority >= high and team = A"),
        ("team ENG", "character 6", "team = ENG"),
        ("state in (Todo, Done", "the end", "state in (Todo, Done)"),
        ("team = A order by prioriti", "character 19", "team = A order by priority"),
        ("assignee = bob or (", "the end", None),
        ("estimate > soon", "character 12", None),
        ("assignee > bob", "character 12", None),
        ("assignee = and team = A", "character 12", None),
        ("parent = 42", "character 10", None),
        ("priority < low", "character 12", None),
        ("priority = none..high", "character 12", None),
        ("estimate = 50%", "character 12", None),
        ("claimed_by = me", "character 14", None),
        ("", "the end", None),
        ('{"team": }', "character 10", None),
    ],
)
def test_a_fault_has_a_place_and_perhaps_a_correction(text, place, corrected):
    with pytest.raises(LqlError) as raised:
        parse_condition(ISSUE, text)
    assert f"At {place}" in raised.value.message
    assert raised.value.candidates[:1] == ([corrected] if corrected else [])


@pytest.mark.parametrize(
    "text",
    [
        "title ~ " + "a" * LONGEST,
        "(" * (DEEPEST + 1) + "mine" + ")" * (DEEPEST + 1),
        "not " * 900 + "mine",
        '{"and":[' * 300 + "]}" * 300,
        '{"a":' + "[" * 3900,
        "{}",
        '{"or":[]}',
    ],
    ids=range(7),
)
def test_what_is_too_long_too_deep_or_empty_is_refused(text):
    with pytest.raises(LqlError):
        parse_condition(ISSUE, text)


@pytest.mark.parametrize(
    ("text", "words", "condition"),
    [
        ("cache team:ENG -label:Bug miss", "cache miss", "team = ENG and label != Bug"),
        ('error:timeout "state:x" https://a.b/c title: x', 'error:timeout "state:x" https://a.b/c title: x', None),
        ("label:Bug OR label:Feature", "", "label in (Bug, Feature)"),
        ("slow query in:title", "", "title ~ slow and title ~ query"),
        ("cache closed:>=2026-12-01", "cache", "closed >= 2026-12-01"),
    ],
)
def test_qualifiers_are_taken_out_of_a_search(text, words, condition):
    found = split_search(ISSUE, text)
    assert found.words == words
    assert (found.qualifiers and repr(found.qualifiers.condition)) == (condition and read(condition))


NAMES = "team state label priority estimate due updated title cycle parent blocked_by archived comments progress text"
JOINTS = "and or not in is none empty between like order by sort: is: no: has: = != < <= > >= ~ :"
ODD = ", .. * - ! + ( ) [ ] { } ' \" \\ me high 3 2.5 0 99999999999 ² P0 friday -9999y 9999-12-31 0001-01-01 12:61 é %"
PIECES = [*NAMES.split(), *JOINTS.split(), *ODD.split(), "PROD-1", "now()", "x()", "\0", "\n"]
JSON_KEYS = "and or team state labels priority dueDate some every length name type eq neq in gte null isMe x"


def random_json(draw, depth):
    if depth == 0 or draw.random() < 0.15:
        return draw.choice(['"a"', '""', "1", "0", "1e999", "NaN", "true", "false", "null", "[]", "{}", '["a",null]'])
    inner = [random_json(draw, depth - 1) for _ in range(draw.randint(1, 2))]
    if draw.random() < 0.15:
        return f"[{','.join(inner)}]"
    return "{" + ",".join(f'"{draw.choice(JSON_KEYS.split())}":{each}' for each in inner) + "}"


def random_text(draw):
    if draw.random() < 0.25:
        return random_json(draw, 4)
    if draw.random() < 0.5:
        return "".join(draw.choice(PIECES) + draw.choice(("", " ", " ")) for _ in range(draw.randint(0, 9)))
    return " ".join(
        [draw.choice(NAMES.split()), draw.choice(JOINTS.split()), *draw.choices(PIECES, k=draw.randint(1, 2))]
    )


def outcome(kind, text):
    try:
        return parse_condition(kind, text)
    except LqlError as error:
        return error


def fuzz(seed, count):
    """Return how many of the texts were conditions."""
    draw, conditions = random.Random(seed), 0
    for _ in range(count):
        text, kind = random_text(draw), draw.choice((ISSUE, ISSUE, PROJECT_KIND))
        found = outcome(kind, text)
        conditions += isinstance(found, Written)
        if isinstance(found, LqlError):
            assert found.exit_code == 2, text
            assert all(isinstance(outcome(kind, corrected), Written) for corrected in found.candidates), text
    return conditions


def test_any_text_gives_a_condition_or_a_typed_error():
    assert 100 < fuzz(seed=1, count=2000) < 1900
