"""Each value of a file reaches Linear, or is under a heading that the receipt names as not kept.

Every value is a word that occurs once, so no field can take it and nothing else can account for it.
"""

import csv
import io
import json
import re
from random import Random

import pytest

from lql.imports.vocabulary import COLUMNS
from tests.imports.files import run

OWN_HEADINGS = {
    "linear": ["UUID", "Cycle Name", "Started", "Creator"],
    "jira": ["Issue id", "Parent summary", "Custom field (Epic Name)", "Custom field (Rank)", "Reporter Id"],
    "github": ["user", "assignees", "milestone", "projectItems", "reactions", "blockedBy"],
    "beads": ["dependencies", "design", "owner", "content_hash"],
    "task-master": ["parentId", "testStrategy", "dependencies", "updatedAt"],
    "sheet": ["Client", "Outline Level", "Subtask", "checklist"],
}
KINDS = [(name, "csv") for name in ("linear", "jira", "sheet")]
KINDS += [(name, "json") for name in ("github", "beads", "task-master", "sheet")]


class Words:
    def __init__(self, seed):
        self.random, self.under = Random(seed), {}

    def one(self, heading):
        word = "zq" + "".join(self.random.choices("bcdfghklmnprstvw", k=8))
        self.under[word] = heading
        return word

    def value(self, heading, depth):
        shape = self.random.choice("wwlo"[: 4 if depth else 1])
        if shape == "l":
            return [self.value(heading, depth - 1) for _ in range(2)]
        keys = self.random.sample(["name", "title", "text", "why", "extra"], 2)
        return {key: self.value(heading, depth - 1) for key in keys} if shape == "o" else self.one(heading)

    def headings(self, source):
        parts = self.random.sample([part for part in COLUMNS if part not in ("id", "title")], 14)
        ordinary = [self.random.choice(COLUMNS[part].split()) for part in parts for _ in range(2)]
        return [*dict.fromkeys([*self.random.sample(OWN_HEADINGS[source], 3), *ordinary])]


def as_csv(items):
    writer = csv.DictWriter(text := io.StringIO(), items[0])
    writer.writeheader()
    writer.writerows(items)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("source", "form"), KINDS)
def test_no_value_is_dropped_in_silence(lql, server, source, form, seed):
    words, key = Words(f"{source} {form} {seed}"), "number" if source == "github" else "id"
    headings, depth = words.headings(source), 2 * (form == "json")
    items = [
        {key: number, "title": words.one("title")} | {each: words.value(each, depth) for each in headings}
        for number in (1, 2, 3)
    ]
    done = run(lql, f"a.{form}", as_csv(items) if form == "csv" else json.dumps(items), "--from", source).ok()
    stored = repr([server.issue(row["id"]) for row in done.data])
    note = done.err.partition("bookkeeping: ")[2].partition("\n")[0]
    named = re.sub(r"details of | \(a repeat\)", "", note).split(", ")
    assert {heading for word, heading in words.under.items() if word not in stored} <= {*named}
    assert source != "sheet" or named == [""]


def test_what_markdown_says_beside_its_tasks_is_kept_or_named(lql, server):
    done = run(lql, "a.md", "# Wall\n\nGoal: a smooth one.\n\n- [~] Sand\n  - Blocks: PROD-42\n")
    assert "in no issue: 3\n" in done.err
    assert done.data[0]["not_carried_over"] == ["checkbox: [~]", "blocks: PROD-42"]
    assert server.titled("Sand")[0]["relations"] == set()
