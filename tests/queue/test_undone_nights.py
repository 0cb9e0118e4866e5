"""Seeded nights of several agents on one issue, whose runs are then undone in any order."""

import random
import re

import pytest

from tests.queue.test_attempts import say

SEEDS = [2, 4, 10, 11, 16, 18, 33, 48, 52]
CLAIMS = ["claim {id}", "claim {id} --lease 1m", "claim {id} --take-over"]
WORK = [
    "update {id} --title 'Gate by {agent} {n}'",
    "update {id} --priority {priority}",
    "update {id} --label {label}",
    "update {id} --append 'Note {n}'",
    "update {id} --state 'In Review'",
    "comment {id} 'Step {n} is done'",
    "workpad {id} 'At step {n}'",
    "create 'Part {n}' --parent {id} --state Todo --force",
    "relate {id} related PROD-4{priority}",
]
ENDINGS = [
    *("close {id}", "cancel {id}", "release {id}", "release {id} --failed 'Stuck at {n}'", "ask {id} 'Why {n}?'"),
    *("release {id} --state 'In Review'", "release {id} --state Todo", "update {id} --state Todo", "view {id}"),
]
OWN = {"a": {"priority": 2, "label": "bug"}, "b": {"priority": 3, "label": "feature"}}
SHOWN = "title,priority,labels,description,state,assignee,comment_count,children,related_to,claimed_by"
DECISIONS = {"state": "Backlog", "assignee": "bob", "priority": 4, "title": "Mine"}


class Night:
    """It prints each line, so that a failure comes with its story."""

    def __init__(self, machines, wait, seed):
        self._machines, self._wait, self.chance, self._count = machines, wait, random.Random(seed), 0
        wait(5)

    def run(self, agent, line):
        run = self._machines[agent].json(f"{line} --agent {agent}")
        print(f"{agent}: {line} -> {run.code}", *re.findall(r'"spared":"(.*?)"|"differs","detail":"(.*?)"', run.out))
        self._wait(self.chance.choice([0, 0, 5]))
        self._count += 1
        return run

    def work_on(self, issue, *, may_split=True):
        chance, agent = self.chance, self.chance.choice("ab")
        work = [move for move in WORK if may_split or not move.startswith("create")]
        for move in [chance.choice(CLAIMS), *chance.choices(work, k=chance.randrange(3)), chance.choice(ENDINGS)]:
            run = self.run(agent, move.format(id=issue, agent=agent, n=self._count, **OWN[agent]))
            if run.code:
                return
            if move.startswith("create") and chance.random() < 0.5:
                self.work_on(run.data["id"], may_split=False)

    def undo(self):
        """Whether nothing is spared in the end. A run that another has built on goes back once that one has."""
        codes = {agent: self.run(agent, "undo --since 12h").code for agent in self.chance.sample("ab", 2) * 4}
        assert set(codes.values()) <= {0, 1, 6}
        return 6 not in codes.values()


def shown(lql, issue):
    return lql.json(f"view {issue} --fields {SHOWN}").data


def without_state(issue, unless):
    """One machine's undo goes back to the state that its agent found, which another machine's may have set."""
    return issue if unless else issue | {"state": None}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_night_that_is_undone_leaves_the_issue_as_it_was(lql, other, gate, wait, seed):
    is_one_machine = seed % 2 == 0
    night, was = Night({"a": lql, "b": lql if is_one_machine else other}, wait, seed), shown(lql, gate)
    for _ in range(4):
        night.work_on(gate)
    # Another machine's change and its undo look like a person's, who has chosen the value again.
    if night.undo() or is_one_machine:
        assert without_state(shown(lql, gate), unless=is_one_machine) == without_state(was, unless=is_one_machine)
        taken = lql.json("next --label queue --state Todo --state 'In Review'").data
        assert (taken["id"], taken.keys() & {"failed_attempts", "questions", "handed_on"}) == (gate, set())
    if is_one_machine:
        assert "differs" not in night.run("a", "verify --since 12h").out


@pytest.mark.parametrize("seed", SEEDS)
def test_what_a_person_decided_in_the_night_outlasts_its_undo(lql, other, teammate, server, gate, wait, seed):
    night, was = Night({"a": lql, "b": other if seed % 2 else lql}, wait, seed), shown(lql, gate)
    name, turn = night.chance.choice(list(DECISIONS)), night.chance.randrange(4)
    for number in range(4):
        night.work_on(gate)
        if number == turn:
            print(f"p: {name}")
            teammate(f"update {gate} --{name} {DECISIONS[name]}").ok()
            say(server, gate, "I have decided")
            wait(5)
    is_whole, now = night.undo(), shown(lql, gate)
    assert now[name] == DECISIONS[name] or (seed % 2 and not is_whole)
    assert now["state"] != "In Progress" or now["claimed_by"] or now["assignee"] == "bob"
    if is_whole:
        expected = was | {name: DECISIONS[name], "comment_count": 1}
        assert without_state(now, unless=seed % 2 == 0) == without_state(expected, unless=seed % 2 == 0)
