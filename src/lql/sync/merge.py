"""One task against its issue and its marker: what the file changed, what Linear did, and where both did. No I/O."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.results import Row
from lql.model.selections import Node
from lql.model.values import CLOSED_TYPES
from lql.model.words import excerpt
from lql.sheets.markdown_tasks import Task
from lql.sheets.memory import Agreed
from lql.sheets.namesakes import is_renumbered
from lql.sheets.stamps import without_foot
from lql.sync.markers import FIELDS, Blocker, Marker, Pair, sum_of
from lql.writes import steps
from lql.writes.compare.fields import unmet
from lql.writes.compare.markdown import same_formatting


def is_closed(issue: Node) -> bool:
    return issue["state"]["type"] in CLOSED_TYPES


def has_description(issue: Node, ours: str) -> bool:
    """Whether the issue has that text, however Linear has reformatted it."""
    ours, theirs = without_foot(ours), without_foot(issue["description"] or "")
    if ours == theirs or not (ours and theirs):
        return ours == theirs
    wanted = steps.creating(ISSUE, "", {"description": FieldValue(ours, ours)})
    return not unmet(wanted, {"description": FieldValue(theirs, theirs)})


def _looks_like(issue: Node, ours: str) -> bool:
    """Whether it has that text's formatting too. Striking words out changes none of them."""
    theirs = without_foot(issue["description"] or "")
    return has_description(issue, ours) and same_formatting(without_foot(ours), theirs)


class Past(NamedTuple):
    """What this machine knows of an item that has no marker yet. `blockers` are identifiers by UUID."""

    agreed: Agreed
    blockers: Mapping[str, str]
    is_nested: bool


class Identifiers:
    """What the file calls each issue. A marker keeps its identifier when the issue moves, so that no sum changes."""

    def __init__(self, tasks: Sequence[Task], issues: Mapping[str, Node]) -> None:
        self._by_ref: dict[str, str] = {ref: issue["identifier"] for ref, issue in issues.items()}
        self._by_ref |= {task.ref: task.issue for task in tasks if task.issue}
        self.marked = {sum_of(task.issue) for task in tasks if task.issue}
        self.unmarked = {task.ref for task in tasks if not task.issue}
        self._by_uuid = {issue["id"]: self._by_ref[ref] for ref, issue in issues.items()}
        said = (*(name for task in tasks for name in (*task.blocked_by, *task.blocks)), *self._by_ref.values())
        self._by_sum = {sum_of(name): name for name in said}
        self._related = set(self._by_sum).union(*(marker.related for marker in map(Marker.of, tasks) if marker))

    def of_task(self, ref: str) -> str:
        """A task with no issue yet keeps its ref, by which the plan knows it."""
        return self._by_ref.get(ref, ref)

    def of_issue(self, issue: Node) -> str:
        names = (issue["identifier"], *issue.get("previousIdentifiers", ()))
        return self.of_uuid(issue["id"], next((name for name in names if sum_of(name) in self._related), names[0]))

    def of_sum(self, summed: str) -> str:
        return self._by_sum.get(summed, "")

    def of_uuid(self, uuid: str, otherwise: str) -> str:
        return self._by_uuid.get(uuid, otherwise)

    def is_in_file(self, issue: Node) -> bool:
        return issue["id"] in self._by_uuid


class Merge:
    """`sent` are the fields that this run has just written, which agree however Linear has reformatted them.

    With no marker and no `past`, the file only fills what the issue lacks and renumbers its title. Any other
    difference is a conflict.

    `given` are the UUIDs of the relations that this machine has made for the file. `taken` are the edits, as a key
    and a value, that would bring back what Linear has had and left. None of those is sent.

    edits      the keys of the item that updates the issue. A parent of None is the top of the plan.
    done       whether the box is to be ticked.
    since      when the two last agreed, as far as a marker tells, or None if they never have.
    kept       what still differs once the edits are sent, in words that say which side has what.
    gains_by   the words that give it a new blocker, and `loses_by` the sums of those that gave it one that it drops.
    """

    def __init__(
        self,
        task: Task,
        issue: Node,
        names: Identifiers,
        past: Past | None,
        given: Container[str],
        sent: Container[str] = (),
        taken: Sequence[tuple[str, str]] = (),
    ) -> None:
        self.task, self.issue, self._names, self._given = task, issue, names, given
        self._taken = taken
        self.identifier = names.of_task(task.ref)
        self.edits: Row = {}
        self.conflicts: list[str] = []
        self.kept: list[str] = []
        parent = issue["parent"]
        self._in_file = {"title": task.title, "description": task.description}
        self._in_file["parent"] = names.of_task(task.parent) if task.parent else ""
        self._in_linear: dict[str, str] = {"title": issue["title"], "description": issue["description"] or ""}
        self._in_linear["parent"] = names.of_issue(parent) if parent else ""
        self.related: dict[str, Node] = {}
        self._blocked_by = self._other_ends("inverseRelations", "issue")
        self._base = Marker.of(task) or (past and self._as_marker(past))
        self.since = self._base.since if self._base else None
        self._mentioned = {sum_of(names.of_task(name)) for name in task.mentions}
        own = [each.words for each in task.cited if each.is_own]
        self._listed = _sum_of_words(", ".join(own)) if own[1:] else ""
        alive = {sum_of(name) for name, relation in self._blocked_by.items() if not relation["issue"]["trashed"]}
        self._unedited = self._settle_references(alive)
        self._in_file["description"] = self.task.description
        self._fields = {name: self._field(name, is_sent=name in sent) for name in FIELDS}
        self.done, self._agreed_tick = self._tick()
        self._blockers, self._blocked = self._blocking(), self._blocking_others()
        if taken and self._base:
            again = "edit the box again" if {key for key, _ in taken} == {"state"} else f"lql update {self.identifier}"
            self.kept.append(f"not sent, since Linear has had this edit and went back. To insist, {again}")
        if self.edits and issue["archivedAt"]:
            self.conflicts.append(f"It is archived. Take the edit back, or run lql unarchive {issue['identifier']}")

    def marker(self, batch: range) -> Marker:
        """A change that is not in Linear yet keeps its old sum, so that the next run sends it."""
        batch = (self._base and self._base.batch) or batch
        is_unsent = self.edits.keys() & {"blocked_by", "remove_blocked_by"}
        listed = self._base.listed if self._base and is_unsent else self._listed
        said = (self._agreed_tick, self._fields, self._blockers, self._blocked, listed, self.since or 0)
        return Marker(self.identifier, batch, sum_of(self.issue["id"]), *said)

    @property
    def parent(self) -> str:
        """The one that the issue has once the edits are sent."""
        return (self._in_file if "parent" in self.edits else self._in_linear)["parent"]

    @property
    def lasting_blockers(self) -> set[str]:
        return set(self._blocked_by).difference(self.edits.get("remove_blocked_by", ()))

    def _other_ends(self, relations: str, end: str) -> dict[str, Node]:
        """The blocking relations of one direction, by what the file calls the issue at their other end."""
        found = self.issue[relations]["nodes"] if relations in self.issue else ()
        blocking = {self._names.of_issue(each[end]): each for each in found if each["type"] == "blocks"}
        self.related |= {name: each[end] for name, each in blocking.items()}
        return blocking

    def _as_marker(self, past: Past) -> Marker:
        """The marker that a sync would have written in place of that apply."""
        was, names = past.agreed, self._names
        is_there = (self.issue["parent"] or {}).get("id") in was.parent
        parent = self._in_linear["parent"] if is_there else names.of_uuid(*was.parent) if was.parent else ""
        text = self._in_linear["description"] if _looks_like(self.issue, was.description) else was.description
        is_unedited = self.task.description.strip() == was.description.strip()
        said = {
            "title": (was.title, was.title),
            "parent": (parent * past.is_nested, parent),
            "description": (self.task.description if is_unedited else was.description, text),
        }
        fields = {name: Pair(*map(sum_of, texts)) for name, texts in said.items()}
        blockers = frozenset(Blocker(sum_of(names.of_uuid(*each))) for each in past.blockers.items())
        return Marker("", range(0), "", was.done, fields, blockers)

    def _settle_references(self, in_linear: set[str]) -> set[Blocker]:
        """A list that nobody has edited keeps the blockers that it had. Return those, and take its words from the task.

        Only an item that is made anew takes the place of one that both sides have lost.
        """
        task, names, had = self.task, self._names, self._base.blockers if self._base else ()
        unread = {_sum_of_words(words) for words in task.unread} if had else ()
        standing, settled = {each for each in had if each.words in unread}, set[str]()
        is_unedited = self._base and self._base.listed == self._listed
        for cited in (each for each in task.cited if each.is_own and is_unedited):
            before = {each for each in had if each.words == _sum_of_words(cited.words)}
            issues = {each.issue for each in before}
            others = [name for name in map(names.of_task, cited.names) if sum_of(name) not in issues]
            is_lost = issues.isdisjoint(in_linear) and issues.isdisjoint(names.marked)
            is_accepted = others and self._blocked_by.keys() >= {*others}
            if before and not (is_accepted or (is_lost and names.unmarked.intersection(cited.names))):
                standing |= before
                settled.add(cited.words)
                if others:
                    self.conflicts.append(
                        f"{excerpt(cited.words, 80)!r} has named other items so far, and now names {others[0]}. "
                        "Correct it, or if it is right, name that blocker by its title."
                    )
        unmatched = tuple(words for words in task.unmatched if words not in settled)
        self.task = task._replace(
            cited=tuple(each for each in task.cited if each.words not in settled),
            unmatched=unmatched,
            description=task.description if unmatched else _without_clauses(task),
        )
        return standing

    def _field(self, name: str, *, is_sent: bool) -> Pair:
        ours, theirs = self._in_file[name], self._in_linear[name]
        now = Pair(sum_of(ours), sum_of(theirs))
        base = self._base.fields[name] if self._base else Pair(sum_of(""), sum_of(""))
        base = Pair(now.in_file, now.in_file) if (name, ours) in self._taken else base
        agrees = is_sent or self._agree(name, is_as_agreed=now.in_linear == base.in_linear == base.in_file)
        said = [repr(excerpt(text, 80)) if text else "none" for text in (ours, theirs)]
        difference = f"{name}: {said[0]} in the file, {said[1]} in Linear"
        if agrees or now == base:
            is_parent = name == "parent" and not (ours or is_sent)
            if is_parent and self._base and now.in_file == base.in_file and now != base:
                self.kept.append(difference)  # once, since the file cannot name a parent outside it
            elif name == "parent" and not is_sent and not self._agree(name, is_as_agreed=False):
                self.kept.append(difference)
            return now
        is_only_in_linear = name == "description" and base.in_file == sum_of("") and without_foot(theirs)
        if is_only_in_linear and not (ours or self._base):
            return now  # a bare line was tied to it
        if now.in_file == base.in_file:
            self.kept.append("description: edited only in Linear" if name == "description" else difference)
        elif is_only_in_linear:
            self.conflicts.append("Its description differs.")
        elif now.in_linear == base.in_linear or (name == "title" and not self._base and is_renumbered(ours, theirs)):
            self.edits[name] = ours or None
        elif name == "description":
            self.conflicts.append(f"Its description {'was changed on both sides' if self._base else 'differs'}.")
        else:
            self.conflicts.append(f"Its {name} is {said[0]} in the file and {said[1]} in Linear.")
        return base

    def _agree(self, name: str, *, is_as_agreed: bool) -> bool:
        """The top of the plan may be under any issue outside it, but for the one that the file had it under."""
        ours, theirs = self._in_file[name], self._in_linear[name]
        if name == "parent" and not ours:
            return not (theirs and (is_as_agreed or self._names.is_in_file(self.issue["parent"])))
        return _looks_like(self.issue, ours) if name == "description" else ours == theirs

    def _tick(self) -> tuple[bool, bool]:
        """Return the tick for the file, and the one for the marker. Done and canceled are two ways to change it."""
        ours, theirs = self.task.done, is_closed(self.issue)
        base, state = self._base.done if self._base else ours, self.issue["state"]
        if ours != theirs and self.task.has_box and not self._base:
            self.conflicts.append(f"It is {'not ' * theirs}ticked in the file and {state['name']} in Linear.")
            return ours, base
        if ours and theirs and not base and state["type"] != "completed":
            self.conflicts.append(f"It is ticked in the file and {state['name']} in Linear. To accept that, untick it.")
        if ours == theirs:
            return ours, ours
        if ours != base and "state" not in dict(self._taken):
            self.edits["state"] = "completed" if ours else "unstarted"
            return ours, base
        if self.task.has_box:
            return theirs, theirs
        self.kept.append(f"state: {'done' if ours else 'open'} in the file, {state['name']} in Linear")
        return ours, ours

    def _blocking(self) -> frozenset[Blocker]:
        """Blockers merge one by one, so one that a colleague adds or removes stays so."""
        cited = [(self._names.of_task(ref), each.words) for each in self.task.cited for ref in each.names]
        ours = {each.issue: self._names.of_sum(each.issue) for each in self._unedited}
        ours |= {sum_of(name): name for name, _ in cited}
        theirs, made = {sum_of(name): name for name in self._blocked_by}, self._made(self._blocked_by, "issue")
        had = set(self._base.blockers if self._base else ())
        had |= {Blocker(each) for each in self._removable(made) - {each.issue for each in had}}
        had |= {*map(Blocker, self._held("blocked_by"))}
        had = {each for each in had if each.issue not in self._held("remove_blocked_by")}
        base = {each.issue for each in had}
        added, dropped = ours.keys() - base - theirs.keys(), (base - ours.keys()) & theirs.keys()
        if added and not self._base and (others := theirs.keys() - ours.keys() - dropped):
            said = [", ".join(sorted(side[each] for each in only)) for side, only in ((ours, added), (theirs, others))]
            self.conflicts.append(f"It is blocked by {said[0]} only in the file, and by {said[1]} only in Linear.")
        if added:
            self.edits["blocked_by"] = sorted(ours[each] for each in added)
        losing = [each for each in had if each.issue in dropped]
        # Where the old words are unknown, those that name no task may be a blocker's old title.
        if removed := {each.issue for each in losing if each.words or not self.task.unmatched} - self._mentioned:
            self.edits["remove_blocked_by"] = sorted(theirs[each] for each in removed)
        inside = {sum_of(name) for name, each in self._blocked_by.items() if self._names.is_in_file(each["issue"])}
        self._keep("blocked by", "the file", (ours[each] for each in ours.keys() - theirs.keys() - added))
        self._keep("blocked by", "Linear", (theirs[each] for each in (inside | made | dropped) - ours.keys() - removed))
        unsent = {words for name, words in cited if sum_of(name) in added}  # the next run must read those again
        sent = ((name, words) for name, words in cited if sum_of(name) not in added)
        agreed = (Blocker(sum_of(name), "" if words in unsent else _sum_of_words(words)) for name, words in sent)
        self.gains_by, self.loses_by = unsent, {each.words for each in losing}
        return frozenset([*(each for each in self._unedited if each.issue not in added), *agreed, *losing])

    def _blocking_others(self) -> frozenset[str]:
        """The same for the issues outside the file that it blocks."""
        found = self._other_ends("relations", "relatedIssue")
        found = {name: each for name, each in found.items() if not self._names.is_in_file(each["relatedIssue"])}
        ours, theirs = ({sum_of(name): name for name in side} for side in (self.task.blocks, found))
        marked = self._base.blocked if self._base else frozenset()
        marked = (marked | self._held("blocks")) - self._held("remove_blocks")
        made = self._made(found, "relatedIssue")
        added = ours.keys() - marked - theirs.keys()
        dropped = (theirs.keys() - ours.keys()) & (marked | self._removable(made))
        removed = dropped - self._mentioned
        if added:
            self.edits["blocks"] = sorted(ours[each] for each in added)
        if removed:
            self.edits["remove_blocks"] = sorted(theirs[each] for each in removed)
        self._keep("blocks", "Linear", (theirs[each] for each in (made | dropped) - ours.keys() - removed))
        self._keep("blocks", "the file", (ours[each] for each in ours.keys() - theirs.keys() - added))
        return frozenset(ours.keys() - added | dropped)

    def _held(self, key: str) -> set[str]:
        return {sum_of(name) for each, name in self._taken if each == key}

    def _made(self, relations: Mapping[str, Node], end: str) -> set[str]:
        """The sums of the issues to which this machine made one of those relations, where it can still remove it."""
        made = (name for name, each in relations.items() if each["id"] in self._given and not each[end]["trashed"])
        return set() if self.issue["archivedAt"] else {*map(sum_of, made)}

    def _removable(self, made: set[str]) -> set[str]:
        """A marker that lacks a relation may be older than it, as on another branch, so its item removes none."""
        return set() if self.task.sums else made

    def _keep(self, relation: str, side: str, names: Iterable[str]) -> None:
        if listed := ", ".join(sorted(name or "an issue that it had" for name in names)):
            self.kept.append(f"{relation} {listed} only in {side}")


def _sum_of_words(words: str) -> str:
    return sum_of(" ".join(words.casefold().split()))


def _without_clauses(task: Task) -> str:
    return task.description.removesuffix(task.clauses).removesuffix("\n\n") if task.clauses else task.description


def conflicts_of(merges: Sequence[Merge]) -> Iterator[tuple[Merge, str]]:
    """Each item's own, and those between the file's edit of one item and what Linear has of another."""
    by_name = {merge.identifier: merge for merge in merges}
    lost = {words for merge in merges for words in merge.loses_by}
    for merge in merges:
        yield from ((merge, conflict) for conflict in merge.conflicts)
        for words in (each.words for each in merge.task.cited if not each.is_own and each.words in merge.gains_by):
            if _sum_of_words(words) in lost:
                yield merge, f"{excerpt(words, 80)!r} has ordered other items so far. Correct it, or reword it."
        for name in merge.edits.get("blocked_by", ()):  # Linear would keep only the newer of the two
            if name in by_name and merge.identifier in by_name[name].lasting_blockers:
                yield merge, f"It is blocked by {name} in the file, and blocks it in Linear."
        above, name = set[str](), merge.parent
        while "parent" in merge.edits and name in by_name and name not in above:
            above.add(name)
            name = by_name[name].parent
        if merge.identifier in above:
            yield merge, f"It is under {merge.parent} in the file, and above it in Linear."
