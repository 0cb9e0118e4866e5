"""The issue's fields. Each is declared once, here; flags, filters, queries, receipts and undo follow from it."""

from functools import partial
from typing import Any

from lql.model import claims, dates, values
from lql.model.conditions.tree import Condition, Operator, Term, all_of, any_of
from lql.model.customer_requests import REQUEST, REQUESTS, Customers, customers_of
from lql.model.estimates import Estimate
from lql.model.features import CUSTOMERS, RELEASES
from lql.model.fields import Count, Day, Field, Flag, Markdown, Moment, Position, Priority, Text, period_filters
from lql.model.kind import ITS_COMMENTS, ITS_ISSUES, TO_TRASH, Dependents, Kind
from lql.model.name_rules import (
    CUSTOMER_NAMES,
    CYCLE_NAMES,
    INITIATIVE_NAMES,
    ISSUE_NAMES,
    ISSUE_TEMPLATE_NAMES,
    LABEL_GROUP,
    LABEL_NAMES,
    MILESTONE_NAMES,
    PROJECT_NAMES,
    RELEASE_NAMES,
    STATE_NAMES,
    TEAM_NAMES,
    TEAM_PARTS,
    USER_NAMES,
)
from lql.model.options import Option
from lql.model.references import Reference, References, State
from lql.model.related_fields import Ancestors, Cycle, Identifier, Indirect, Relation
from lql.model.results import Json, Row
from lql.model.selections import Nested, Node
from lql.model.tables import Table
from lql.model.threads import COMMENT_PARTS, threads
from lql.model.time_fields import Duration

_is_priority = values.accepts(values.priority)


def _could_be_team(text: str) -> bool:
    return text.lower() != "bug" and values.is_team_key(text.upper() if text.islower() and len(text) <= 5 else text)


def is_unmistakable_team(text: str) -> bool:
    return text.isalpha() and len(text) > 1 and values.is_team_key(text) and not _is_priority(text)


def _as_filter(option: Option[Any], **changes: Any) -> tuple[Option[Any]]:
    return (option.but(**{"split": True, **changes}),)


TITLE = Option(
    "title",
    values.line(255),
    "TEXT",
    "the title",
    aliases="summary name subject rename",
    shared={"t": lambda _: True, "T": None},
)
DESCRIPTION = Option(
    "description",
    values.verbatim,
    "TEXT",
    "the Markdown body; - reads stdin, and none empties it",
    aliases="body desc content text details",
    short="d",
    shared={"b": None},
    implies={"clear-description": "", "description-stdin": "-", "body-stdin": "-"},
    prose=True,
    piped=True,
)
TEAM = Option(
    "team",
    values.name,
    "KEY",
    "the team's key or name",
    shared={"t": _could_be_team, "T": values.is_team_key, "n": is_unmistakable_team},
    fits=values.is_team_key,
)
STATE = Option(
    "state",
    values.name,
    "NAME",
    "a state's name or type",
    aliases="status workflow-state state-type column is transition",
    shared={"s": None, "type": values.is_state_word},
    implies={word: word for word in ("done", "todo", "backlog", "triage", "in-progress", "in-review", "canceled")}
    | {"cancelled": "canceled"},
    fits=values.is_state_word,
)
PRIORITY = Option(
    "priority",
    values.priority,
    "N",
    "1 urgent, 2 high, 3 medium, 4 low, 0 none",
    aliases="prio pri",
    shared={"p": _is_priority, "y": _is_priority},
    implies={"no-priority": "0", "clear-priority": "0", "high-priority": "2"}
    | {word: word for word in ("urgent", "high", "medium", "low")},
    fits=lambda text: _is_priority(text) and not text.isdigit(),
    spell=str,
    words={"urgent": "1", "high": "2", "medium": "3", "low": "4"},
)
ASSIGNEE = Option(
    "assignee",
    values.person,
    "USER",
    "a name, an email, me or none",
    aliases="assign assigned assigned-to assign-to owner user",
    shared={"a": None},
    implies=dict.fromkeys(("mine", "me", "assigned-to-me", "assign-me", "self", "self-assign", "my"), "me")
    | dict.fromkeys(("unassigned", "unassign", "nobody", "U"), "none"),
    fits=lambda text: text.lower() in values.ME_WORDS or text.startswith("@"),
    spell=str,
    clears=True,
)
LABEL = Option(
    "label",
    values.name,
    "NAME",
    "add a label",
    aliases="tag",
    shared={"l": None, "type": None, "t": lambda text: text.lower() in ("bug", "feature")},
    implies={"bug": "Bug", "feature": "Feature"},
    opposite="remove-label",
    many=True,  # commas are split when the name is looked up, since a label's name may hold one
)
REMOVE_LABEL = Option(
    "remove-label",
    values.name,
    "NAME",
    "take a label off",
    aliases="unlabel untag rm-label delete-label remove-tag",
    many=True,
)
SET_LABELS = Option(
    "set-labels", values.name, "A,B", "replace all labels", aliases="replace-labels", many=True, clears=True
)
PROJECT = Option("project", values.slug, "NAME", "a project, or none", shared={"p": None}, clears=True)
MILESTONE = Option(
    "milestone",
    values.name,
    "NAME",
    "a milestone of the project, or none",
    aliases="project-milestone",
    shared={"m": None},
    clears=True,
)
CYCLE = Option(
    "cycle",
    values.cycle,
    "CYCLE",
    "current, next, previous, a number, or none",
    aliases="sprint iteration",
    implies={
        f"{word}-{noun}": word for word in ("current", "active", "next", "previous") for noun in ("cycle", "sprint")
    },
    spell=str,
    clears=True,
)
PARENT = Option(
    "parent",
    values.issue,
    "ID",
    "the parent issue, or none",
    aliases="parent-issue parent-ticket child-of sub-issue-of under",
    shared={"p": lambda text: "-" in text and values.is_issue(text), "P": None},
    clears=True,
)
ESTIMATE = Option(
    "estimate",
    values.estimate,
    "N",
    "points or a T-shirt size, or none",
    aliases="points story-points weight",
    shared={"e": None},
    spell=str,
    clears=True,
)
DUE = Option(
    "due",
    dates.day,
    "DATE",
    "2027-01-31, friday, +3d, or none",
    aliases="due-date deadline due-on due-at",
    shared={"d": dates.is_day},
    spell=str,
    clears=True,
)
DELEGATE = Option(
    "delegate",
    values.person,
    "AGENT",
    "the agent that works on it for the assignee, or none",
    aliases="delegate-to delegated-to",
    implies={"undelegate": "none", "undelegated": "none"},
    spell=str,
    clears=True,
)
SUBSCRIBER = Option(
    "subscriber",
    values.person,
    "USER",
    "subscribe a user",
    aliases="watcher follower cc",
    opposite="remove-subscriber",
    spell=str,
    split=True,
    clears=True,
)
REMOVE_SUBSCRIBER = SUBSCRIBER.but(
    name="remove-subscriber", help="unsubscribe one", aliases="remove-watcher", opposite="", clears=False
)
TEMPLATE = Option(
    "template",
    values.name,
    "NAME",
    "fill in what the line leaves out; default is the team's",
    implies=dict.fromkeys(("default-template", "use-default-template"), "team-default"),
)
_CUSTOMER = Option(
    "customer",
    values.slug,
    "NAME",
    "record this customer's request",
    opposite="remove-customer",
    many=True,
    clears=True,
)
_RELEASE = Option(
    "release", values.slug, "NAME", "add it to a release", opposite="remove-release", many=True, clears=True
)
INITIATIVE_FILTER = Option(
    "initiative", values.slug, "NAME", "in this initiative, or none", aliases="epic", many=True, clears=True
)
CREATOR = Option(
    "creator", values.person, "USER", "who created it", aliases="author reporter created-by", spell=str, split=True
)
_COMMENTER = CREATOR.but(name="commenter", help="who commented on it", aliases="commented-by comment-by comment-author")
_IN_TITLE = Option("title", values.name, "TEXT", "the title holds this", aliases="title-contains")
_STATE_FILTERS = {
    **STATE.implies,
    **{word: word for word in ("open", "closed", "active", "started", "unstarted")},
    **dict.fromkeys(("not-done", "unresolved", "incomplete"), "open"),
    **dict.fromkeys(("all-states", "any-state"), "all"),
}


class _Closed(Moment):
    """When it was completed or canceled. Linear has a date for each, so a condition is one on either."""

    @staticmethod
    def when(issue: Node) -> Json:
        return issue["completedAt"] or issue["canceledAt"]

    @property
    def _both(self) -> list[Field]:
        return [ISSUE.fields["completed"], ISSUE.fields["canceled"]]

    def equal_to(self, text: str) -> Condition:
        return any_of(field.equal_to(text) for field in self._both)

    def ordered(self, operator: str, text: str) -> Condition:
        return any_of(field.ordered(operator, text) for field in self._both)

    def is_set(self) -> Condition:
        return any_of(field.is_set() for field in self._both)

    def is_empty(self) -> Condition:
        return all_of(field.is_empty() for field in self._both)


_BRIEF = "identifier title archivedAt trashed state{name type}"
_STANDING = "identifier archivedAt state{type}"
_OUTGOING = Nested("relations", (f"id type relatedIssue{{id {_BRIEF}}}",), 25)
_INCOMING = Nested("inverseRelations", (f"id type issue{{id {_BRIEF}}}",), 10)
_OUTGOING_WORDS = {"duplicate": "duplicate-of"}
_INCOMING_WORDS = {"blocks": "blocked-by", "duplicate": "duplicated-by"}


def _brief(issue: Node) -> Row:
    return {
        "id": issue["identifier"],
        "state": "(trashed)" if issue["trashed"] else issue["state"]["name"],
        "title": issue["title"],
    }


def _origin(issue: Node) -> Json:
    """Who wrote the issue, if that was no member. Anyone who can send a mail or cause an alert may have."""
    outsider = issue.get("externalUserCreator") or issue.get("asksExternalUserRequester")
    bot, service = issue.get("botActor"), issue.get("integrationSourceType")
    source = service or (bot and (bot["name"] or "unnamed"))
    if outsider:
        return f"external: {outsider['name']}" + f" via {source}" * bool(source)
    return source and f"integration: {source}"


def _reactions(issue: Node) -> Json:
    return [
        {"emoji": each["emoji"], "user": each["user"] and each["user"]["displayName"]} for each in issue["reactions"]
    ]


def _relations(issue: Node) -> Json:
    outgoing = [(_OUTGOING_WORDS.get(r["type"], r["type"]), r["relatedIssue"]) for r in issue["relations"]["nodes"]]
    incoming = [(_INCOMING_WORDS.get(r["type"], r["type"]), r["issue"]) for r in issue["inverseRelations"]["nodes"]]
    return [{"type": word, **_brief(other)} for word, other in outgoing + incoming]


def linked(issue: Node, relation_type: str, *, incoming: bool) -> list[Node]:
    """The issues at the other end of this one's relations of a type."""
    connection, end = ("inverseRelations", "issue") if incoming else ("relations", "relatedIssue")
    return [relation[end] for relation in issue[connection]["nodes"] if relation["type"] == relation_type]


def _related(issue: Node) -> list[Node]:
    return [*linked(issue, "related", incoming=False), *linked(issue, "related", incoming=True)]


def _is_open(issue: Node) -> bool:
    return bool(issue["state"]["type"] not in values.CLOSED_TYPES)


def still_open(issues: list[Node]) -> list[str]:
    """A relation outlives its ends, which may be closed, archived or in the trash."""
    return [issue["identifier"] for issue in issues if _is_open(issue) and not issue["archivedAt"]]


def _blocking_ends(issue: Node, *, incoming: bool) -> list[Node]:
    """A closed issue is in nobody's `blocks` or `blocked_by`, so a condition that names it finds none either."""
    return linked(issue, "blocks", incoming=incoming) if still_open([issue]) else []


def open_children(most: int) -> Nested:
    """What to read for the newest open sub-issues, under `openChildren`."""
    types = ",".join(f'"{each}"' for each in values.OPEN_TYPES)
    return Nested(
        "children", ("identifier",), most, sample_as="openChildren", where=f"{{state:{{type:{{in:[{types}]}}}}}}"
    )


def open_blockers(issue: Node) -> list[str]:
    return still_open(linked(issue, "blocks", incoming=True))


def open_blockers_with_states(issue: Node) -> list[str]:
    states = {each["identifier"]: each["state"]["name"] for each in linked(issue, "blocks", incoming=True)}
    return [f"{identifier} ({states[identifier]})" for identifier in open_blockers(issue)]


def _relation_filter(name: str, help: str, aliases: str) -> tuple[Option[str]]:
    return (Option(name, values.issue, "ID", help, aliases=aliases, split=True, clears=True),)


def _overdue() -> Condition:
    return Term(ISSUE.fields["due"], Operator.LESS, (dates.before("today").end,))


def _whole_identifier(text: str) -> str:
    if "-" not in (identifier := values.issue(text)) or values.is_uuid(identifier):
        raise values.invalid(text, "is not an identifier such as PROD-42; for a UUID, compare the field uuid.")
    return identifier


_OF_ISSUES: dict[str, Any] = {"named_by": "id", "parse": values.issue, "texts": "id title"}
_COMMENT_COUNT = Count(
    "comment_count",
    select=(Nested("comments", ("id body",), 100),),
    show=lambda issue: len(claims.without_records(issue)["comments"]["nodes"]),
    nullable=False,
)
_DELEGATE_FIELD = Reference(
    "delegate",
    "delegate",
    "displayName",
    USER_NAMES,
    option=DELEGATE,
    filters=_as_filter(DELEGATE, help="the agent that it is delegated to, or none"),
    nullable=True,
)
ISSUE = Kind(
    "issue",
    "issue",
    [
        Identifier(
            "id",
            "identifier",
            aliases="identifier number key",
            tracked=True,
            filter_key="id",
            nullable=False,
            parse=_whole_identifier,
        ),
        Field("uuid", "id", filter_key="id", nullable=False, parse=values.uuid),
        Text("title", option=TITLE, filters=(_IN_TITLE,), nullable=False, sort_key="title"),
        Reference(
            "team",
            "team",
            "key",
            TEAM_NAMES,
            "parent{id}",
            option=TEAM,
            affects="id state labels project milestone cycle",
            resends="project",
            filters=_as_filter(TEAM),
            nullable=False,
            sort_key="team",
        ),
        State(
            "state",
            "state",
            "name",
            STATE_NAMES,
            "type",
            option=STATE,
            affects="cycle",
            filters=_as_filter(
                STATE, help="a state's name or type, open, closed or all", opposite="not-state", implies=_STATE_FILTERS
            ),
            nullable=False,
        ),
        Field(
            "state_type",
            select=("state{type}",),
            show=lambda issue: issue["state"]["type"],
            aliases="status-type status-category",
            filter_key="state.type",
            nullable=False,
            parse=values.state_type,
        ),
        Priority(
            "priority",
            option=PRIORITY,
            filters=_as_filter(PRIORITY),
            aliases="priority-label",
            nullable=False,
            sort_key="priority",
        ),
        Reference(
            "assignee",
            "assignee",
            "displayName",
            USER_NAMES,
            option=ASSIGNEE,
            filters=_as_filter(ASSIGNEE, opposite="not-assignee"),
            sort_key="assignee",
            for_app=_DELEGATE_FIELD,
        ),
        References(
            "labels",
            "labels",
            "name",
            LABEL_NAMES,
            LABEL_GROUP,
            option=LABEL,
            adjustable=True,
            removing=REMOVE_LABEL,
            replacing=SET_LABELS,
            filters=(
                LABEL.but(
                    help="has any of these labels, or none",
                    clears=True,
                    implies={**LABEL.implies, "unlabeled": "none", "unlabelled": "none"},
                    opposite="not-label",
                ),
            ),
        ),
        Reference(
            "project",
            "project",
            "name",
            PROJECT_NAMES,
            option=PROJECT,
            affects="milestone",
            filters=(PROJECT.but(many=True),),
            sort_key="project",
        ),
        Indirect("project_lead", "project.lead", "displayName", USER_NAMES, aliases="lead"),
        Indirect(
            "initiatives",
            "project.initiatives.some",
            "name",
            INITIATIVE_NAMES,
            filters=(INITIATIVE_FILTER.but(help="its project is in this initiative, or none"),),
        ),
        Reference(
            "milestone",
            "projectMilestone",
            "name",
            MILESTONE_NAMES,
            option=MILESTONE,
            within="project",
            filters=(MILESTONE.but(many=True),),
        ),
        Cycle(
            "cycle",
            "cycle",
            "number",
            CYCLE_NAMES,
            option=CYCLE,
            apart_by="team",
            affects="state",
            filters=_as_filter(CYCLE),
            sort_key="cycle",
        ),
        Reference(
            "parent",
            "parent",
            "identifier",
            ISSUE_NAMES,
            option=PARENT,
            fills="project",
            filters=_as_filter(PARENT, implies={"top-level": "none"}),
        ),
        Ancestors(
            "ancestors",
            filters=_relation_filter("ancestor", "anywhere below this issue", "descendant-of descendants-of subtree"),
        ),
        Estimate(
            "estimate",
            option=ESTIMATE,
            filters=_as_filter(ESTIMATE, implies={"unestimated": "none"}),
            sort_key="estimate",
        ),
        Day(
            "due",
            "dueDate",
            option=DUE,
            filters=period_filters("due", ahead=True, aliases="due-date deadline"),
            aliases="duedate",
            sort_key="dueDate",
        ),
        _DELEGATE_FIELD,
        References(
            "subscribers",
            "subscribers",
            "displayName",
            USER_NAMES,
            option=SUBSCRIBER,
            removing=REMOVE_SUBSCRIBER,
            filters=(
                SUBSCRIBER.but(
                    help="this user is subscribed", implies={"subscribed": "me", "watching": "me"}, opposite=""
                ),
            ),
            tracked=False,  # Linear subscribes whoever comments or is assigned, which is no news in a receipt
            gains_members=True,
        ),
        Customers(
            "customers",
            "name",
            CUSTOMER_NAMES,
            REQUEST,
            own_end="issue",
            member_end="customer",
            select=REQUESTS,
            option=_CUSTOMER,
            removing=_CUSTOMER.but(name="remove-customer", help="archive its requests", opposite="", clears=False),
            filters=(_CUSTOMER.but(help="this customer asked for it, or none", opposite=""),),
            filter_key="needs",
            feature=CUSTOMERS,
        ),
        Count(
            "customer_count",
            select=REQUESTS,
            show=lambda issue: len(customers_of(issue)),
            filter_key="customerCount",
            nullable=False,
            sort_key="customerCount",
            feature=CUSTOMERS,
        ),
        References(
            "releases",
            "releases",
            "name",
            RELEASE_NAMES,
            option=_RELEASE,
            adjustable=True,
            removing=_RELEASE.but(name="remove-release", help="take it out of one", opposite="", clears=False),
            filters=(_RELEASE.but(help="in this release, or none", opposite=""),),
            feature=RELEASES,
        ),
        Reference(
            "creator", "creator", "displayName", USER_NAMES, filters=(CREATOR,), aliases=CREATOR.aliases, nullable=True
        ),
        Field(
            "origin",
            select=("externalUserCreator{name} asksExternalUserRequester{name} botActor{name} integrationSourceType",),
            show=_origin,
        ),
        Reference(
            "template",
            "lastAppliedTemplate",
            "name",
            ISSUE_TEMPLATE_NAMES,
            option=TEMPLATE,
            input_key="templateId",
            create_only=True,
            tracked=False,
            fills="title state priority assignee delegate labels project milestone cycle estimate due "
            "description children",
            filters=(TEMPLATE.but(help="", implies={}, many=True, clears=True),),
        ),
        Indirect(
            "commenters",
            "comments.some.user",
            "displayName",
            USER_NAMES,
            filters=(_COMMENTER,),
            aliases=_COMMENTER.aliases,
        ),
        Moment(
            "created",
            "createdAt",
            aliases="entry",
            filters=period_filters("created"),
            nullable=False,
            sort_key="createdAt",
        ),
        Moment(
            "updated",
            "updatedAt",
            filters=period_filters("updated", aliases="modified changed"),
            nullable=False,
            sort_key="updatedAt",
        ),
        Moment("started", "startedAt", filter_key="startedAt", nullable=True),
        Moment(
            "completed",
            "completedAt",
            filters=period_filters("completed", aliases="resolved done- finished-"),
            nullable=True,
            sort_key="completedAt",
        ),
        Moment("canceled", "canceledAt", aliases="cancelled", filter_key="canceledAt", nullable=True),
        _Closed("closed", select=("completedAt canceledAt",), show=_Closed.when, nullable=True),
        Duration("age", "createdAt", sort_key="createdAt"),
        Duration("lead_time", "createdAt", "completedAt", aliases="leadtime"),
        Duration("cycle_time", "startedAt", "completedAt", aliases="cycletime"),
        Position("manual", "sortOrder", aliases="position rank", sort_key="manual"),
        Field("created_at", "createdAt"),
        Field("updated_at", "updatedAt"),
        Field("completed_at", "completedAt"),
        Flag("archived", "archivedAt", tracked=True, filter_key="archivedAt", nullable=True),
        Flag("trashed", tracked=True, affects="archived", prefilter={"archivedAt": {"null": False}}),
        claims.Holder("claimed_by", aliases="holder held-by claim claimed"),
        Moment(
            "claimed_at",
            pattern="%Y-%m-%d %H:%M",
            select=claims.SELECTION,
            show=lambda issue: (claim := claims.holder(issue)) and claim.at,
        ),
        Field("url", aliases="link"),
        Field("branch", "branchName", aliases="branch-name git-branch-name"),
        Markdown("description", has_inline_comments=True, option=DESCRIPTION, filter_key="description", nullable=True),
        Table("relations", select=(_OUTGOING, _INCOMING), show=_relations, **_OF_ISSUES),
        Relation(
            "blocked_by",
            partial(_blocking_ends, incoming=False),
            (_STANDING, _OUTGOING),
            select=(_INCOMING,),
            show=open_blockers,
            explain=open_blockers_with_states,
            aliases="blockers",
            filters=_relation_filter("blocked-by", "blocked by this issue", "depends-on"),
        ),
        Relation(
            "blocks",
            partial(_blocking_ends, incoming=True),
            (_STANDING, _INCOMING),
            select=(_OUTGOING,),
            show=lambda issue: still_open(linked(issue, "blocks", incoming=False)),
            filters=_relation_filter("blocks", "blocks this issue", "blocking blockers-of"),
        ),
        Relation(
            "related_to",
            _related,
            (_OUTGOING, _INCOMING),
            select=(_OUTGOING, _INCOMING),
            show=lambda issue: [other["identifier"] for other in _related(issue)],
            filters=_relation_filter("related-to", "", "relates-to"),
        ),
        Flag(
            "blocked",
            select=("state{type}", _INCOMING),
            show=lambda issue: _is_open(issue) and bool(open_blockers(issue)),
            prefilter={"hasBlockedByRelations": {"eq": True}},
        ),
        Flag(
            "ready",
            select=("state{type}", _INCOMING),
            show=lambda issue: _is_open(issue) and not open_blockers(issue),
            prefilter={"state": {"type": {"in": values.OPEN_TYPES}}},
        ),
        Table(
            "children",
            select=(Nested("children", (_BRIEF,), 50),),
            show=lambda issue: [_brief(child) for child in reversed(issue["children"]["nodes"])],
            aliases="sub-issues subissues subtasks",
            **_OF_ISSUES,
        ),
        Table(
            "links",
            select=(Nested("attachments", ("id title url",), 25),),
            show=lambda issue: [{"title": a["title"], "url": a["url"]} for a in issue["attachments"]["nodes"]],
            aliases="attachments",
            named_by="title url",
            texts="title url",
        ),
        Table(
            "reactions",
            select=("reactions{emoji user{displayName}}",),
            show=_reactions,
            named_by="emoji",
            texts="emoji",
        ),
        _COMMENT_COUNT,
        Table(
            "comments",
            select=(Nested("comments", COMMENT_PARTS, 100),),
            show=lambda issue: threads(claims.without_records(issue)),
            texts="body",
            count=_COMMENT_COUNT,
        ),
    ],
    names=ISSUE_NAMES,
    columns="id state priority title labels assignee",
    detail="id origin title state priority assignee claimed_by claimed_at delegate labels project milestone cycle "
    "parent estimate due creator created updated completed archived trashed url description relations children "
    "links comment_count",
    view=("view {label}",),
    removal=TO_TRASH._replace(takes_along="children"),
    dependents=[
        ITS_COMMENTS,
        # The other sub-issues would go to the trash with it, which its cascade finds.
        ITS_ISSUES._replace(by="children", counts=lambda issue: bool(issue["archivedAt"]) and not issue["trashed"]),
        Dependents("now has the attachment {}", "url", "attachments"),
        Dependents("now has the document {}", "title", "documents"),
        *(Dependents("now has a relation of type {}", "type", end) for end in ("relations", "inverseRelations")),
    ],
    linked="state",
    write_hooks="lql.issues.write_hooks:IssueHooks",
    conditions={"overdue": _overdue},
    extra=("createdAt branchName", f"team{{{TEAM_PARTS}}}"),
)
