"""Labels and their groups: those of issues under `labels`, and those of projects under `project labels`."""

from collections.abc import Sequence
from functools import partial

from lql.errors import Fault, LqlError
from lql.linear import names, reads
from lql.linear.filters import key_is
from lql.model import values
from lql.model.command import Command
from lql.model.fields import Field, YesNo
from lql.model.issue import TEAM
from lql.model.kind import Dependents, Kind, Listing, UniqueName
from lql.model.kinds.common import COLOR, NAME, PURPOSE, TEAMS
from lql.model.name_rules import (
    ISSUE_NAMES,
    LABEL_NAMES,
    PROJECT_LABEL_NAMES,
    PROJECT_NAMES,
    TEAM_NAMES,
    LabelNames,
    NameRule,
)
from lql.model.options import Option, Options, switch
from lql.model.references import Reference
from lql.model.results import Result
from lql.model.selections import Node
from lql.model.words import some_of
from lql.objects import mutate
from lql.objects.crud import Noun, Verb
from lql.objects.options import named
from lql.objects.plan.objects import plan_create, plan_each
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.steps import Action, Plan, Step

GROUP = Option("group", values.name, "GROUP", "the group to put it in, or none", aliases="parent", clears=True)
_IS_GROUP = switch("is-group", "make it a group of labels", aliases="as-group")
_LABEL = named("label").but(help="the label's name or id")
_WHOSE = TEAM.but(help="whose label, when teams share the name")


def _place(label: Node) -> tuple[str, str, bool, str]:
    """The sort key that puts the workspace's labels first, and each label after its group."""
    root = label["parent"] or label
    return (label["team"] or {"key": ""})["key"], root["name"].casefold(), root is not label, label["name"].casefold()


def _label_kind(name: str, names: LabelNames, labelled: NameRule, labelled_key: str, view: Sequence[str]) -> Kind:
    """`labelled` is the type that carries these labels, and `labelled_key` what names one of that type."""
    return Kind(
        name,
        names.root,
        [
            Field("name", option=NAME),
            Field("id"),
            Reference(
                "team",
                "team",
                "key",
                TEAM_NAMES,
                option=TEAM.but(help="else the workspace"),
                create_only=True,
                filters=(TEAMS,),
                nullable=True,
            ),
            Reference("group", "parent", "name", names.matching(is_group=True), option=GROUP),
            YesNo("is_group", "isGroup", option=_IS_GROUP, create_only=True),
            Field("color", option=COLOR),
            Field("description", option=PURPOSE),
        ],
        names=names.matching(is_group=None),
        unique=UniqueName(within="team", is_enforced=True),
        label="name",
        columns="name team group",
        listing=Listing(_place, ("team{key} parent{name}",), shared_by_teams=True),
        view=view,
        dependents=[
            Dependents(
                "is now used by {}",
                labelled_key,
                labelled,
                list_flags=["includeArchived"],
                labels="labels",
                counts=lambda user: not user["trashed"],
            ),
            Dependents("is now the group of {}", "name", names, lambda this: {"parent": this}),
        ],
    )


LABEL_KIND = _label_kind("label", LABEL_NAMES, ISSUE_NAMES, "identifier", ["labels"])
PROJECT_LABEL = _label_kind("project_label", PROJECT_LABEL_NAMES, PROJECT_NAMES, "name", ["project labels"])


def _with_group_from_name(kind: Kind, session: Session, options: Options) -> Options:
    """Size/XL is XL in the group Size, as everywhere else. With no such group, as for CI/CD, it is a name."""
    group, _, name = (part.strip() for part in (options.get(NAME) or "").partition("/"))
    if not (group and name) or GROUP in options or _IS_GROUP in options:
        return options
    (found,) = names.resolve(session.linear, {kind.reference("group").names: [group]}).values()
    if not any(row["isGroup"] and row["name"].casefold() == group.casefold() for row in found.matched):
        return options
    return options.without(NAME).adding(NAME, name).adding(GROUP, group)


def _create(kind: Kind, session: Session, options: Options) -> Result:
    options = _with_group_from_name(kind, session, options)

    def plan(alongside: Sequence[reads.Read]) -> Plan:
        changes = mutate.changes_of(kind, _in_its_groups_team(kind, session, options))
        return plan_create(session.linear, kind, options[NAME], changes, alongside)

    return mutate.receipt(session, mutate.run_naming(session, {kind: [options[NAME]]}, plan))


def _in_its_groups_team(kind: Kind, session: Session, options: Options) -> Options:
    """Return the options with the team of the label's group, since a label and its group share one."""
    if options.get(GROUP) is None or TEAM in options:
        return options
    (groups,) = names.resolve(session.linear, {kind.reference("group").names: [options[GROUP]]}).values()
    team = groups.one(options[GROUP])["team"]
    return options.adding(TEAM, team["key"]) if team else options


def _members(kind: Kind, session: Session, label: Node) -> list[Node]:
    """The labels in a group; none for a label that is no group."""
    members = reads.matching(kind, kind.write_selection(), key_is("parent.id", label["id"]))
    if label["isGroup"]:
        session.linear.read(members)
    return members.nodes


def _refuse_unless_the_teams_own(session: Session, options: Options, label: Node) -> None:
    """With --team, the caller does not mean to change a label that every team shares."""
    if TEAM in options and label["team"] is None:
        message = f"{label['name']} belongs to the whole workspace, not to one team."
        hint = f"Without {TEAM.flag}, the change is made for every team."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=TEAM.flag, hint=hint)


def _update(noun: Noun, session: Session, options: Options) -> Result:
    kind, targets = noun.kind, noun.targets(session, options)
    options = _with_group_from_name(kind, session, options)
    make_update = mutate.updating(session, options.without(TEAM), kind)

    def plan(alongside: Sequence[reads.Read]) -> Plan:
        update = make_update()

        def plan_one(label: Node) -> list[Step]:
            _refuse_unless_the_teams_own(session, options, label)
            step = update.step(label)
            return [step, *_recoloured_members(kind, session, label, step)]

        return plan_each(session.linear, targets, update.selection, plan_one, [*update.reads, *alongside])

    return mutate.receipt(session, mutate.run_naming(session, {kind: options.all(NAME)}, plan, targets.locks))


def _recoloured_members(kind: Kind, session: Session, label: Node, step: Step) -> list[Step]:
    """Linear passes a group's new colour on to the members that had its old one. These steps put that on record."""
    members = _members(kind, session, label) if "color" in step.want else []
    alike = (member for member in members if member["color"] == label["color"])
    return [steps.changing(kind, member, Action.UPDATE, {"color": step.want["color"]}) for member in alike]


def _delete(noun: Noun, session: Session, options: Options) -> Result:
    def check(label: Node) -> None:
        _refuse_unless_the_teams_own(session, options, label)
        if members := _members(noun.kind, session, label):  # Linear would delete them too
            message = f"{label['name']} is a group of {some_of((member['name'] for member in members), 10)}."
            hint = f"Delete each of those first: lql {noun.word} delete NAME"
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint=hint)

    return mutate.receipt(session, mutate.remove(session, noun.targets(session, options), check))


def _commands(kind: Kind, word: str, labelled: str, example: str) -> tuple[Command, ...]:
    """`labelled` is what carries these labels, and `example` names one of them."""
    noun = Noun(kind, example, word=word, listed_by=word, ref=_LABEL, within=(_WHOSE,))
    return noun.commands(
        list=Verb(
            f"List the {labelled} labels; with --team, those that it can use. A null team is the whole workspace.",
            "--team PROD",
            spare=(TEAMS,),
        ),
        view=None,
        create=Verb(
            f"Create a label, or with --is-group a group, of which each {labelled} can have one label at a time.",
            "security --team PROD --color '#eb5757'",
            partial(_create, kind),
        ),
        update=Verb("Rename, recolour or regroup a label.", "--name Idea --color '#4cb782'", partial(_update, noun)),
        delete=Verb(f"Delete a label for good, from every {labelled}.", run=partial(_delete, noun)),
    )


COMMANDS = (
    *_commands(LABEL_KIND, "labels", "issue", "Feature"),
    *_commands(PROJECT_LABEL, "project labels", "project", "Internal"),
)
