"""For random conditions, the server's answer to the translation equals a plain evaluation over all issues."""

import operator
import random

import pytest

FIELDS = (
    "id,title,description,team,state,state_type,priority,assignee,creator,labels,project,project_lead,milestone,cycle,"
    "parent,estimate,due,created,started,completed,commenters,comment_count,blocked_by,subscribers,branch"
)
NAMED = [
    "id",
    "team",
    "state",
    "state_type",
    "assignee",
    "creator",
    "labels",
    "project",
    "project_lead",
    "milestone",
    "cycle",
    "parent",
    "estimate",
    "commenters",
    "subscribers",
    "title",
]
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
URGENCY = {"urgent": 1, "high": 2, "medium": 3, "low": 4}


class Conditions:
    """Makes a condition's text together with a Python test of a row, from the values that the rows hold."""

    def __init__(self, rows, seed):
        self.rows, self.random = rows, random.Random(seed)

    def any(self, depth):
        if depth == 0 or self.random.random() < 0.25:
            return self.random.choice([self.named, self.named, self.ordered, self.priority, self.text, self.empty])()
        if self.random.random() < 0.25:
            text, test = self.any(depth - 1)
            return f"not ({text})", lambda row: not test(row)
        word, combine = self.random.choice([("and", all), ("or", any)])
        parts = [self.any(depth - 1) for _ in range(self.random.randint(2, 3))]
        return f" {word} ".join(f"({text})" for text, _ in parts), lambda row: combine(test(row) for _, test in parts)

    def value_of(self, field):
        return self.random.choice(sorted({value for row in self.rows for value in members(row[field])}))

    def named(self):
        field = self.random.choice(NAMED)
        wanted = {self.value_of(field) for _ in range(self.random.randint(1, 2))}
        listed = ", ".join(f'"{value}"' for value in sorted(wanted))
        negated = self.random.random() < 0.5
        verbs = ("=", "!=") if len(wanted) == 1 else ("in", "not in")
        text = f"{field} {verbs[negated]} " + (listed if len(wanted) == 1 else f"({listed})")
        return text, lambda row: wanted.isdisjoint(members(row[field])) == negated

    def ordered(self):
        field = self.random.choice(["estimate", "due", "created", "started", "completed", "cycle", "comment_count"])
        symbol, bound = self.random.choice(list(ORDERINGS)), self.value_of(field)
        return f"{field} {symbol} {bound}", lambda row: row[field] is not None and ORDERINGS[symbol](row[field], bound)

    def priority(self):
        symbol, (word, number) = self.random.choice(list(ORDERINGS)), self.random.choice(list(URGENCY.items()))
        sign, bound = self.random.choice([(-1, word), (1, number)])
        holds = ORDERINGS[symbol]
        if not any(holds(sign * each, sign * number) for each in URGENCY.values()):  # such a range is refused
            return self.priority()
        return (
            f"priority {symbol} {bound}",
            lambda row: row["priority"] and holds(sign * row["priority"], sign * number),
        )

    def text(self):
        field = self.random.choice(["title", "description", "project", "labels", "branch"])
        piece = max(self.value_of(field).replace("-", " ").replace("/", " ").split(), key=str.isalpha)[:4]
        return f'{field} ~ "{piece.upper()}"', lambda row: any(piece.lower() in v.lower() for v in members(row[field]))

    def empty(self):
        field = self.random.choice([name for name in FIELDS.split(",") if name not in ("priority", "comment_count")])
        return f"{field} is none", lambda row: not members(row[field])


def members(value):
    return value if isinstance(value, list) else [] if value is None else [value]


def disagreements(lql, seed, count):
    """The conditions whose answer is wrong, and how many selected some issues but not all."""
    rows = lql.json(f"list --state all --all --fields {FIELDS}").data
    conditions, wrong, telling = Conditions(rows, seed), [], 0
    for _ in range(count):
        text, test = conditions.any(depth=3)
        expected = {row["id"] for row in rows if test(row)}
        run = lql.json("list", "--state", "all", "--all", "--fields", "id", "--where", text)
        # Two required terms may contradict each other, as a team and another team's label do. That is a name error.
        if run.code and " in " in run.error["message"] and run.error["subtype"] == "unknown_name":
            assert not expected, text
        elif set(run.ids) != expected:
            wrong.append(text)
        telling += 0 < len(expected) < len(rows)
    return wrong, telling


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_condition_selects_what_it_says(lql, seed):
    wrong, telling = disagreements(lql, seed, 30)
    assert wrong == []
    assert telling > 10
