"""Plans for creating and updating issues, with their relations and a comment."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.issues import attachment_steps, comment_steps, relation_steps
from lql.issues.likeness import Wording
from lql.issues.relation_steps import Link
from lql.issues.taken_titles import TakenTitles
from lql.linear import names, reads
from lql.linear.client import Linear
from lql.linear.filters import all_clauses
from lql.linear.query_builder import Argument
from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.model.kinds.teams import USER
from lql.model.name_rules import ISSUE_NAMES, STATE_TYPE_NAMES, TEAM_PARTS, Scope
from lql.model.selections import Nested, Node, Selection, merged
from lql.model.values import CLOSED_TYPES, OPEN_TYPES
from lql.objects.plan.field_changes import FieldChange, Resolver
from lql.objects.plan.objects import Targets, Update, creation, link_steps, plan_each
from lql.writes import steps
from lql.writes.steps import Action, Plan, Step

OUTGOING_SAMPLE = Nested("relations", ("id type relatedIssue{id identifier}",), 5, sample_as="outgoing")
"""Read of an issue whose state changes. Few issues have more relations, so the rest are seldom needed."""
_DISMISSED = ("duplicate", "canceled")
"""The types of state that a duplicate is in."""

_MOST_SIMILAR = 3
_SEARCH_FAULTS = (Fault.RATE_LIMITED, Fault.SERVER_ERROR, Fault.REFUSED, Fault.FORBIDDEN, Fault.OUT_OF_DATE)


class Draft(NamedTuple):
    """An issue to create. `title` names it in messages; where a template gives the title, it is the template's name."""

    title: str
    changes: Sequence[FieldChange]
    links: Sequence[Link] = ()
    urls: attachment_steps.Urls = {}
    comment: str | None = None


def to_state_of_type(state_type: str) -> FieldChange:
    """Move to the team's first state of a type. Starting what is in review, or reopening what is open, does nothing."""
    already = OPEN_TYPES if state_type == "unstarted" else (state_type,)
    return FieldChange(
        ISSUE.fields["state"],
        [state_type],
        names=STATE_TYPE_NAMES,
        skip_if=lambda issue: issue["state"]["type"] in already,
    )


class Change(NamedTuple):
    """What an update does to each of its issues. `select` is what else to read of them."""

    update: Update
    links: Sequence[Link]
    warn: Callable[[str], None]
    comment: str | None = None
    select: Selection = ()
    urls: attachment_steps.Urls = {}

    @property
    def _only_unassigns(self) -> bool:
        return self.update.changes("assignee", to_none=True) and not self.update.changes("delegate")

    @property
    def selection(self) -> Selection:
        related = (*relation_steps.SELECTION, "parent{id}") if self.links else ()
        attached = ("url", *attachment_steps.SELECTION) if self.urls else ()
        return merged(
            [*self.update.selection, *["delegate{isMe}"] * self._only_unassigns, *self.select, *related, *attached]
        )

    def steps(self, issue: Node, others: names.Lookup) -> list[Step]:
        """The issue's relations, then its own fields, then its links and the comment."""
        step = self.update.step(issue)
        if "parent" in step.want and step.want["parent"].value == issue["id"]:
            raise LqlError(Fault.INVALID_VALUE, f"{step.label} cannot be its own parent.", field="parent")
        self._refuse_subscribing_again(step)
        if self._only_unassigns and (issue.get("delegate") or {}).get("isMe"):
            message = (
                f"This app has {step.label} as its delegate. Clearing the assignee would take a person off instead."
            )
            hint = f"To take the app off: lql update {step.label} --delegate none. For the person, say both fields."
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint=hint)
        linked = [(link, others.one(link.other)) for link in self.links]
        related = relation_steps.link_steps(step.subject, issue, linked)
        for link, other in linked:
            if link.remove and link.type in (None, "related") and not relation_steps.between(issue, other["id"]):
                _refuse_unlinking_family(issue | {"parent": None} if "parent" in step.want else issue, other)
        for relation in relation_steps.left_in_place(issue, linked, related):
            self.warn(
                f"{relation} stays, as it is not the relation that was named. To remove it: lql unlink {relation}"
            )
        decided = {other["id"] for _, other in linked}
        for lapsed in self._lapsed_duplicates(issue, step):
            if lapsed["relatedIssue"]["id"] not in decided:
                related.append(steps.removing(RELATION, lapsed | {"issue": issue}, step.subject))
        if step.only_observes and steps.also_changed(related):
            step = steps.changing(ISSUE, issue, Action.UPDATE, {})
        remarks = [comment_steps.commenting(step.subject, self.comment, issue=issue["id"])] if self.comment else []
        # A sheet's column Link may hold the issue's own address.
        urls = {url: title for url, title in self.urls.items() if url != issue["url"]}
        attached = attachment_steps.attaching(step.subject, issue, urls)
        met = relation_steps.already(issue, linked) | attachment_steps.already(issue, urls)
        step = step._replace(already=step.already | met)
        # Relations go first: a Duplicate state is refused without one.
        return [*related, step, *self.update.links(step, issue), *attached, *remarks]

    def _refuse_subscribing_again(self, step: Step) -> None:
        """Linear subscribes whoever comments, is assigned or is delegated to, whatever else the line asks."""
        taking_on = {step.want[name].value for name in ("assignee", "delegate") if name in step.want} - {None}
        tests = [lambda user: user["id"] in taking_on] * bool(taking_on) + [itemgetter("isMe")] * bool(self.comment)
        if any(self.update.leaves_out("subscribers", test) for test in tests):
            message = "Linear subscribes whoever comments or is assigned, so the same write cannot unsubscribe them."
            hint = f"Leave the subscribers out, and afterwards run: lql update {step.label} --remove-subscriber USER"
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint=hint)

    def _lapsed_duplicates(self, issue: Node, step: Step) -> list[Node]:
        """The relations that mark the issue as a duplicate, if the step takes it up again."""
        was_dismissed = "state" in step.want and issue["state"]["type"] in _DISMISSED
        state = self.update.named(issue, "state") if was_dismissed else None
        if state is None or state["type"] in _DISMISSED:
            return []
        relations = issue[OUTGOING_SAMPLE.key]["nodes"]
        if len(relations) == OUTGOING_SAMPLE.first:
            whole = names.fetch(self.update.linear, ISSUE, issue["id"], ("id", *relation_steps.SELECTION))
            relations = whole["relations"]["nodes"]
        return [relation for relation in relations if relation["type"] == "duplicate"]


def plan_update(linear: Linear, targets: Targets, change: Change) -> Plan:
    others = names.prepare(linear, ISSUE_NAMES, [link.other for link in change.links])
    alongside = [*change.update.reads, *others.reads]
    return plan_each(linear, targets, change.selection, lambda issue: change.steps(issue, others), alongside)


def _refuse_unlinking_family(issue: Node, other: Node) -> None:
    for child, parent in ((issue, other), (other, issue)):
        if (child["parent"] or {}).get("id") == parent["id"]:
            message = f"{child['identifier']} is a sub-issue of {parent['identifier']}, which is no relation."
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint=f"lql update {child['identifier']} --parent none")


class TeamFinder:
    """Finds the team of a new object that was given none: its project's only one, else the user's only one."""

    def __init__(self, needed: bool) -> None:
        self._viewer = reads.viewer(USER, ("id", Nested("teams", (TEAM_PARTS,), 10)))
        self.reads = [self._viewer] if needed else []

    def find(self, project: Node | None = None) -> Node:
        choices = project["teams"]["nodes"] if project else []
        if len(choices) != 1:
            own = self._viewer.require()["teams"]["nodes"]
            choices = own if len(own) == 1 or not choices else choices
        if len(choices) == 1:
            return dict(choices[0])
        keys = sorted(team["key"] for team in choices)
        message = f"Which team? {', '.join(keys[:20]) or 'You are in none'}{', ...' * (len(keys) > 20)}."
        raise LqlError(
            Fault.MISSING_ARGUMENT, message, field="team", candidates=keys, hint=None if keys else "lql teams"
        )


def names_team(changes: Sequence[FieldChange]) -> bool:
    return any(change.field.name in ("team", "teams") for change in changes)


def team_of(draft: Draft, resolver: Resolver, teams: TeamFinder, parent: Node | None) -> Node:
    """The new issue's team: the one named, else that of its parent, template or project, else the user's only one."""
    if named := resolver.object_for(draft.changes, "team") or (parent and parent["team"]):
        return named
    template = resolver.object_for(draft.changes, "template")
    return (template and template["team"]) or teams.find(resolver.object_for(draft.changes, "project"))


def creating(subject: str, draft: Draft, resolver: Resolver, team: Node) -> Step:
    """The step that creates the issue in `team`."""
    want = {"team": FieldValue(team["id"], team["key"])} | resolver.wanted(draft.changes, {}, Scope([team]))
    if "state" in want and any(link.type == "duplicate-of" for link in draft.links):
        message = "A new duplicate takes no state: Linear sets it once the relation exists."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, field="state", hint="Leave out the state.")
    return creation(ISSUE, subject, want, draft.title)


def rereads(created: Sequence[Step], related: Sequence[Step]) -> list[Step]:
    """Steps that read a new issue again, where a relation may have changed it."""
    closed = steps.also_changed(related)
    return [step._replace(action=Action.UPDATE, want={}) for step in created if step.uuid in closed]


def plan_create(linear: Linear, draft: Draft, warn_of_duplicates: Callable[[str], None] | None) -> Plan:
    """Plan one new issue. With `warn_of_duplicates`, the same request looks for open issues with a like title.

    One with the very title stops the create. A title that a template gives is not the caller's, and may recur.
    """
    has_title = any(change.field.name == "title" for change in draft.changes)

    def make_plan(*alongside: reads.Read) -> Plan:
        resolver, teams = Resolver(linear, ISSUE, draft.changes), TeamFinder(not names_team(draft.changes))
        others = names.prepare(linear, ISSUE_NAMES, [link.other for link in draft.links])
        titles = TakenTitles([draft.title] if warn_of_duplicates and has_title else [])
        linear.read(*resolver.reads, *teams.reads, *others.reads, *titles.reads, *alongside)
        parent = resolver.object_for(draft.changes, "parent")
        step = creating(draft.title, draft, resolver, team_of(draft, resolver, teams, parent))
        links = [(link, others.one(link.other)) for link in draft.links]
        related = relation_steps.link_steps(step.subject, relation_steps.new_issue(step), links)
        requests = link_steps(linear, resolver, draft.changes, step, {})
        attached = attachment_steps.attaching(step.subject, relation_steps.new_issue(step), draft.urls)
        remarks = [comment_steps.commenting(step.subject, draft.comment, issue=step.uuid)] if draft.comment else []
        planned = [step, *related, *requests, *attached, *remarks, *rereads([step], related)]
        return Plan(planned, taken=titles.error([step]))

    if warn_of_duplicates is None:
        return make_plan()
    wording, still_open = Wording(draft.title), {"state": {"type": {"nin": CLOSED_TYPES}}}
    arguments = {"term": Argument("String!", draft.title), "filter": Argument("IssueFilter", still_open)}
    similar = reads.Many("searchIssues", ("identifier title",), arguments, limit=10)
    by_title = reads.listing(ISSUE, ("identifier title",), all_clauses([still_open, wording.in_title(2)]), limit=50)
    try:
        plan = make_plan(similar, by_title)
    except LqlError as error:
        # Search has a tight quota of its own, and a warning is not worth failing the create for.
        if similar.done or error.fault not in _SEARCH_FAULTS:
            raise
        return make_plan()
    alike = wording.nearest(
        (each for each in (*similar.nodes, *by_title.nodes) if wording.is_like(each["title"])), _MOST_SIMILAR
    )
    if alike and not plan.taken:
        listed = "; ".join(f'{issue["identifier"]} "{issue["title"]}"' for issue in alike)
        warn_of_duplicates(f"similar open issues (--force skips this check): {listed}")
    return plan
