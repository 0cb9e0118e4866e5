"""Random work on one plan, in two clones and in Linear. Each sync is judged by a model that reads no sums.

An item is known by the key in its title, such as `k7`, which every edit keeps. SYNC_SEEDS=200 tries more stories.
"""

import json
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random

import pytest

from lql.host import files
from tests.harness import Cli

_MARKER = r"\s*(<!--\s+([A-Z]+-\d+)\s+lql:\S+\s+-->)"
_ITEM = re.compile(
    rf"( *)- \[(.)\] (T\d+) (k\d+) (\w+)(?: \(depends on ([^)]*)\))?(?:{_MARKER})?\n(?: *- (note\d+)\n)?"
)
_ISSUES = """{issues(first:50,includeArchived:true,filter:{title:{contains:" word"}}){nodes{
    id identifier title description trashed archivedAt team{key} state{type} parent{title identifier}
    inverseRelations(first:10){nodes{id type issue{title}}}}}}"""
_EDITS = ("add", "add", "retitle", "tick", "tick", "nest", "note", "reorder", "renumber", "block", "block", "remove")
_STEPS = 30


class Killed(BaseException):
    pass


@dataclass
class Item:
    number: str
    key: str
    word: str
    depth: int = 0
    done: bool = False
    blockers: list[str] = field(default_factory=list)
    marker: str = ""
    note: str = ""


def parsed(text):
    text = text.replace("\r\n", "\n")
    found = _ITEM.findall(text)
    assert _ITEM.sub("", text) == "", text
    keys = {number: key for _, _, number, key, *_ in found}
    items = []
    for indent, tick, number, key, word, needs, marker, _, note in found:
        blockers = [keys[each] for each in needs.split(", ") if each in keys]
        items.append(Item(number, key, word, len(indent) // 2, tick == "x", blockers, " ".join(marker.split()), note))
    return items


def written(items, before_marker=" ", end="\n"):
    numbers, text, deepest = {item.key: item.number for item in items}, "", 0
    for item in items:
        depth = min(item.depth, deepest)
        deepest, needs = depth + 1, ", ".join(numbers[key] for key in item.blockers if key in numbers)
        text += f"{'  ' * depth}- [{'x' if item.done else ' '}] {item.number} {item.key} {item.word}"
        text += f" (depends on {needs})" * bool(needs) + (before_marker + item.marker) * bool(item.marker) + "\n"
        text += f"{'  ' * deepest}- {item.note}\n" * bool(item.note)
    return text.replace("\n", end)


def key_of(issue):
    return found[0] if issue and (found := re.search(r"\bk\d+\b", issue["title"])) else None


def said_in_file(items):
    """Each item's fields. A blocker is a field of its own, there only if true."""
    said, above = {}, {}
    for item in items:
        above[item.depth] = item.key
        fields = {"title": f"{item.number} {item.key} {item.word}", "done": item.done, "note": item.note}
        said[item.key] = fields | {"parent": above.get(item.depth - 1)} | dict.fromkeys(item.blockers, True)
    return said


def said_in_linear(issue):
    blockers = (key_of(each["issue"]) for each in issue["inverseRelations"]["nodes"] if each["type"] == "blocks")
    fields = {"title": issue["title"], "done": issue["state"]["type"] in ("completed", "canceled")}
    note = (issue["description"] or "").strip("-* \n")
    return fields | {"note": note, "parent": key_of(issue["parent"])} | dict.fromkeys(blockers, True)


def relations_of(issues):
    """The keys of the blocked and the blocker, by the relation's UUID."""
    found = ((issue, each) for issue in issues for each in issue["inverseRelations"]["nodes"])
    return {each["id"]: (key_of(issue), key_of(each["issue"])) for issue, each in found}


class Clone:
    """`commits` are its texts after each sync, and `shared` the last that it has in common with the other clone."""

    def __init__(self, folder, server):
        folder.mkdir()
        self.lql = Cli(folder, server.url)
        self.lql.transport = server.transport(self.lql.clock)
        self.path, self.commits, self.shared, self.ops = self.lql.cwd / "plan.md", [], "", []
        self.made_when_killed, self.related, self.unrelated = set(), set(), set()

    @property
    def text(self):
        return self.path.read_bytes().decode()

    @text.setter
    def text(self, text):
        self.path.write_bytes(text.encode())


class Story:
    """`agreed` is, for each marker, what both sides said of each field when they last said the same."""

    def __init__(self, seed, folder, server, monkeypatch):
        self.random, self.server, self.monkeypatch, self.folder = Random(seed), server, monkeypatch, folder
        self.clones = [Clone(folder / name, server) for name in "ab"]
        self.colleague = Clone(folder / "c", server).lql
        self.numbers, self.agreed = count(1), {}
        self.values, self.left, self.written_at = {}, [], {}
        self.flags = self.random.choice(["--team PROD", "--parent PROD-43"])
        first, second = self.clones
        first.text = written([self.new_item() for _ in range(5)])
        self.sync(first)
        second.text = first.shared = second.shared = first.text
        second.commits.append(first.text)

    def new_item(self):
        number = next(self.numbers)
        return Item(f"T{number:03}", f"k{number}", f"word{number}", self.random.randrange(2))

    def issues(self):
        return [issue for issue in self.server.gql(_ISSUES)["issues"]["nodes"] if key_of(issue)]

    def note_values(self):
        """`left` is each value that a field has had in Linear and lost, in order."""
        now = {key_of(issue): said_in_linear(issue) for issue in self.issues() if not issue["trashed"]}
        for key in now.keys() & self.values.keys():
            was = self.values[key]
            self.left += [
                (key, name, was.get(name)) for name in {*was, *now[key]} if was.get(name) != now[key].get(name)
            ]
        self.values = now

    def may_be_held(self, marker, key, name, value):
        """History has no old descriptions, and the top of the plan may be any parent."""
        left = self.left[self.written_at.get(marker, 0) :]
        is_vague = name == "note" or (name == "parent" and not value)
        return any(each[:2] == (key, name) and (is_vague or each[2] == value) for each in left)

    def step(self):
        clone = self.random.choice(self.clones)
        moves = {self.edit: 16, self.in_linear: 6, self.sync: 12, self.merge: 4, self.kill: 4}
        moves |= {self.revert: 2, self.undo: 2, self.duplicate: 1, self.slide: 1, self.stale: 3}
        (move,) = self.random.choices([*moves], [*moves.values()])
        print(clone.path.parts[-3], move.__name__)
        move(clone)
        self.note_values()

    def edit(self, clone):
        items, pick = parsed(clone.text), self.random.choice
        item, other, at = pick(items), pick(items), self.random.randrange(len(items) + 1)
        made_elsewhere = {*map(key_of, self.issues())} - clone.made_when_killed
        match pick(_EDITS):
            case "add":
                items.insert(at, replace(self.new_item(), done=pick([False, True]), blockers=pick([[], [other.key]])))
            case "retitle" if item.marker or item.key not in made_elsewhere:  # or nothing is left to go by
                item.word = f"word{next(self.numbers)}"
            case "tick":
                item.done = not item.done
            case "nest":
                item.depth = pick([depth for depth in range(3) if depth != item.depth])
            case "note":
                item.note = pick(["", f"note{next(self.numbers)}"])
            case "reorder":
                items.remove(item)
                items.insert(at, item)
            case "renumber":
                for each in items:
                    each.number = f"T{next(self.numbers):03}"
            case "block" if item.blockers:
                item.blockers.pop()
            case "block" if other is not item:
                item.blockers.append(other.key)
            case "remove" if len(items) > 2:
                items.remove(item)
        clone.text = written(items, pick([" "] * 6 + ["\n", "\n        "]), pick(["\n"] * 6 + ["\r\n"]))

    def in_linear(self, _):
        if issues := [issue for issue in self.issues() if not issue["trashed"]]:
            issue, other = (self.random.choice(issues) for _ in range(2))
            name, title = issue["identifier"], f"{issue['title'].rpartition(' ')[0]} word{next(self.numbers)}"
            updates = [f"--title '{title}'", f"--parent {other['identifier']}", "--parent none", "--team ENG"]
            updates += [f"--description note{next(self.numbers)}", f"--blocked-by {other['identifier']}"]
            lines = [f"update {name} {each}" for each in updates]
            lines += [f"{verb} {name}" for verb in ("close", "close", "cancel", "reopen", "archive", "delete")]
            print(line := self.random.choice(lines), self.colleague(line).code)

    def merge(self, clone):
        """Where git reports a conflict, one side's lines are taken."""
        (other,) = (each for each in self.clones if each is not clone)
        paths = [self.folder / name for name in ("ours", "base", "theirs")]
        for path, text in zip(paths, (clone.text, clone.shared, other.text), strict=True):
            path.write_text(written(parsed(text)))
        argv = ["git", "merge-file", "-p", self.random.choice(["--ours", "--theirs"]), *paths]
        text = subprocess.run(argv, capture_output=True, text=True, check=True).stdout
        found = _ITEM.findall(text)
        if found and not _ITEM.sub("", text) and all(len({each[at] for each in found}) == len(found) for at in (2, 3)):
            clone.text = written(parsed(text))
            clone.shared = other.shared = other.text

    def revert(self, clone):
        clone.text = self.random.choice(clone.commits[-3:])

    def stale(self, clone):
        """An edit is synced, a colleague takes it back, and a copy of the file still has the old marker."""
        self.sync(clone)
        items = parsed(clone.text)
        item, live = self.random.choice(items), {key_of(each): each for each in self.issues() if not each["trashed"]}
        if clone.text != clone.commits[-1] or not (issue := live.get(item.key)):
            return
        if self.random.randrange(2):
            item.done, back = not item.done, f"{'close' if item.done else 'reopen'} {issue['identifier']}"
        else:
            item.word, back = f"word{next(self.numbers)}", f"update {issue['identifier']} --title '{issue['title']}'"
        clone.text = text = written(items)
        self.sync(clone)
        if clone.text != text and not self.colleague(back).code:
            clone, records = self.random.choice(self.clones), self.server.records()
            clone.text = text
            self.sync(clone)
            assert self.server.records() == records, "a stale marker repeated an edit"

    def undo(self, clone):
        if clone.ops:
            print(clone.lql(f"undo {clone.ops.pop()}").code)

    def duplicate(self, clone):
        items, records = parsed(clone.text), self.server.records()
        item, copy = self.random.choice(items), self.new_item()
        if item.marker:
            clone.text = written([*items, replace(copy, marker=item.marker)])
            assert (clone.lql(f"sync plan.md {self.flags}").code, self.server.records()) == (2, records)
            clone.text = written([*items, copy])

    def slide(self, clone):
        """A line is inserted before an item's marker."""
        items, records = parsed(clone.text), self.server.records()
        item, text = self.random.choice(items), clone.text
        titles = {issue["title"] for issue in self.issues() if not issue["trashed"]}
        if item.marker and f"{item.number} {item.key} {item.word}" in titles:
            items.insert(items.index(item) + 1, replace(self.new_item(), marker=item.marker))
            item.marker = ""
            clone.text = written(items)
            assert clone.lql(f"sync plan.md {self.flags} --force").code in (2, 6)
            assert self.server.records() == records
            clone.text = text

    def kill(self, clone):
        """The run dies with one of its requests, which Linear may have had, or else before it marks the file."""
        send, requests, last, lands = clone.lql.transport, count(), self.random.randrange(8), self.random.randrange(2)

        def die(*_):
            raise Killed

        def dying(*request):
            if next(requests) < last:
                return send(*request)
            return die(lands and send(*request))

        before = self.issues()
        with self.monkeypatch.context() as patched, suppress(Killed):
            patched.setattr(files, "write_atomically", die)
            patched.setattr(clone.lql, "transport", dying)
            print(clone.text, clone.lql(f"sync plan.md {self.flags}").code)
        clone.made_when_killed |= {*map(key_of, self.issues())} - {*map(key_of, before)}
        self.note_relations(clone, before)

    def note_relations(self, clone, before):
        """A clone may take back a relation that it made, and bring back one that it took."""
        was, now = relations_of(before), relations_of(self.issues())
        own = {was[each] for each in clone.related & was.keys()}
        clone.related |= now.keys() - was.keys()
        clone.unrelated |= own - {*now.values()}
        return own | clone.unrelated

    def sync(self, clone):
        self.note_values()
        text, before, records = clone.text, self.issues(), self.server.records()
        done = clone.lql.json(f"sync plan.md {self.flags}")
        print(text, done.code, done.out[:1500], done.err)
        keys = [key_of(issue) for issue in self.issues() if not issue["trashed"]]
        assert len(keys) == len(set(keys)), "an item was made twice"
        self.note_values()
        self.own = self.note_relations(clone, before)
        if done.code and done.out:  # Linear takes no relation or sub-issue for an archived issue
            assert "archived" in done.err
            self.judge(parsed(text), parsed(clone.text), before, json.loads(done.out)["data"], is_whole=False)
            return
        if done.code:
            assert (clone.text, self.server.records()) == (text, records), "a refusal wrote"
            clone.text = self.random.choice([text, clone.commits[-1]])
            return
        bare = [re.sub(_MARKER, "", each).replace("[x]", "[ ]") for each in (text, clone.text)]
        assert bare[0] == bare[1]
        self.judge(parsed(text), parsed(clone.text), before, done.data)
        self.judge_the_rest(clone, done.data)
        clone.commits.append(clone.text)
        clone.made_when_killed.clear()
        clone.ops += {row["op"] for row in done.data if "op" in row}
        records = self.server.records()
        clone.lql(f"sync plan.md {self.flags}").ok()
        assert (clone.text, self.server.records()) == (clone.commits[-1], records), "a second sync wrote"

    def judge_the_rest(self, clone, rows):
        """Whatever still differs among the plan's own issues is a row."""
        items, issues = parsed(clone.text), [issue for issue in self.issues() if not issue["trashed"]]
        ours, theirs = said_in_file(items), {key_of(issue): issue for issue in issues}
        reported = {row["id"] for row in rows if row.get("sync") == "changed_in_linear"}
        keys = {item.key for item in items if item.marker.split()[1] not in self.deleted(rows)}
        for key in keys:
            issue, said = theirs[key], said_in_linear(theirs[key])
            said["parent"] = said["parent"] if said["parent"] in ours else None
            differing = {name for name in ("title", "done", "parent", *keys) if said.get(name) != ours[key].get(name)}
            assert not differing or issue["identifier"] in reported, f"no row for {key}: {differing}"

    @staticmethod
    def deleted(rows):
        return {row["id"] for row in rows if row.get("sync") == "deleted_in_linear"}

    def judge(self, items, marked, before, rows, is_whole=True):
        ours, ours_now = said_in_file(items), said_in_file(marked)
        theirs = {key_of(issue): said_in_linear(issue) for issue in before if not issue["trashed"]}
        theirs_now = {key_of(issue): said_in_linear(issue) for issue in self.issues() if not issue["trashed"]}
        assert all(theirs_now[key] == theirs[key] for key in theirs.keys() - ours.keys()), "a bystander was written"
        reported = self.deleted(rows)
        for item, now in zip(items, marked, strict=True):
            key, base = item.key, self.agreed.get(item.marker)
            if not (now.marker or is_whole) or now.marker.split()[1] in reported:
                continue
            agreed = dict(base or {})
            for name in {*ours[key], *theirs_now[key], *theirs.get(key, ()), *agreed}:
                in_file, in_linear = ours[key].get(name), theirs_now[key].get(name)
                was, where = theirs.get(key, {}).get(name), (key, name)
                if name == "parent":  # the top of the plan is anywhere outside it
                    inside = {*ours, agreed.get(name)}
                    was, in_linear = (each if each in inside else None for each in (was, in_linear))
                is_held = in_linear != in_file and self.may_be_held(item.marker, key, name, in_file)
                if is_whole and not is_held and (key not in theirs or (base and in_file != base.get(name))):
                    assert in_linear == in_file == ours_now[key].get(name), f"the file's change was lost: {where}"
                if base and was != base.get(name) and where not in self.own:
                    assert in_linear == was, f"Linear's change was lost: {where}"
                assert in_linear in (was, in_file), f"neither side said that: {where}"
                if ours_now[key].get(name) == in_linear:
                    agreed[name] = in_linear
                elif is_whole and (not base or (is_held and was == base.get(name))):
                    agreed[name] = in_file
            assert not is_whole or now.done == theirs_now[key]["done"]
            self.agreed[now.marker] = agreed
            self.written_at.setdefault(now.marker, len(self.left))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_SEEDS", "8"))))
def test_no_story_loses_or_repeats_anything(seed, tmp_path, server, monkeypatch, with_history):
    story = Story(seed, tmp_path, server, monkeypatch)
    for _ in range(_STEPS):
        story.step()
    for clone in story.clones:
        story.sync(clone)
