"""Labels and their groups: those of issues under `labels`, and those of projects under `project labels`."""

from functools import partial

from lql.compat import rust_json
from lql.errors import Fault, LqlError
from lql.linear import names, reads
from lql.model.command import FIELDS, Command, Risk
from lql.model.issue import TEAM
from lql.model.kind import Kind
from lql.model.kinds.common import NAME, TEAMS
from lql.model.kinds.labels import GROUP, LABEL_KIND, PROJECT_LABEL
from lql.model.options import Options
from lql.model.results import Result
from lql.model.selections import Node
from lql.objects import crud, display, lists, mutate, totals
from lql.objects.options import named
from lql.objects.plan.objects import Targets, plan_create, plan_each
from lql.objects.selecting import expect_option
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.steps import Action, Plan, Step

_LABEL = named("label").but(help="the label's name or id")
_WHOSE = TEAM.but(help="whose label, when teams share the name")


def _place(label: Node) -> tuple[str, str, bool, str]:
    """The sort key that puts the workspace's labels first, and each label after its group."""
    root = label["parent"] or label
    return (label["team"] or {"key": ""})["key"], root["name"].casefold(), root is not label, label["name"].casefold()


def _list(kind: Kind, session: Session, options: Options) -> Result:
    select = ("team{key} parent{name}",)
    result, labels = lists.listed(session, crud.with_workspace(options), kind, order=_place, select=select)
    if FIELDS in options or totals.are_asked(options):
        return result
    return result._replace(script=rust_json.label_lines(labels))


def _create(kind: Kind, session: Session, options: Options) -> Result:
    name = options[NAME]

    def plan() -> Plan:
        namesakes = names.prepare(session.linear, kind.name_rule, [name])
        changes = mutate.changes_of(kind, _in_its_groups_team(kind, session, options))
        planned = plan_create(session.linear, kind, name, changes, namesakes.reads)
        team = planned.steps[0].want.get("team")
        _refuse_if_taken(kind, name, team.value if team else None, namesakes.matched)
        return planned

    outcome = session.writer.run(plan, [steps.lock_key(kind, name)], once=True)
    result = mutate.receipt(session, outcome)
    if not display.wants_rust_json(session):
        return result
    return result._replace(script=rust_json.label_receipt(result.data, name, outcome.steps[0].uuid))


def _in_its_groups_team(kind: Kind, session: Session, options: Options) -> Options:
    """Return the options with the team of the label's group, since a label and its group share one."""
    if options.get(GROUP) is None or TEAM in options:
        return options
    (groups,) = names.resolve(session.linear, {kind.reference("group").names: [options[GROUP]]}).values()
    team = groups.one(options[GROUP])["team"]
    return options.adding(TEAM, team["key"]) if team else options


def _refuse_if_taken(kind: Kind, name: str, team_id: str | None, namesakes: list[Node]) -> None:
    """Refuse a name that the team or the workspace already has. Another team may use it."""
    for label in namesakes:
        if label["name"].casefold() == name.casefold() and (label["team"] or {"id": team_id})["id"] == team_id:
            where = label["team"]["key"] if label["team"] else "the workspace"
            message = f"The label {label['name']} exists in {where}."
            raise LqlError(Fault.ALREADY_EXISTS, message, given=name, hint=kind.name_rule.list_command)


def _members(kind: Kind, session: Session, label: Node) -> list[Node]:
    """The labels in a group; none for a label that is no group."""
    members = reads.listing(kind, kind.write_selection(), {"parent": {"id": {"eq": label["id"]}}})
    if label["isGroup"]:
        session.linear.read(members)
    return members.nodes


def _refuse_unless_the_teams_own(session: Session, options: Options, label: Node) -> None:
    """With --team, the caller does not mean to change a label that every team shares."""
    if TEAM in options and label["team"] is None:
        message = f"{label['name']} belongs to the whole workspace, not to one team."
        hint = f"Without {TEAM.flag}, the change is made for every team."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=TEAM.flag, hint=hint)


def _update(kind: Kind, session: Session, options: Options) -> Result:
    targets = Targets(kind, [options[_LABEL]], crud.scope_of(session, options))
    make_update = mutate.updating(session, options.without(TEAM), kind)

    def plan() -> Plan:
        update, namesakes = make_update(), names.prepare(session.linear, kind.name_rule, options.all(NAME))

        def plan_one(label: Node) -> list[Step]:
            _refuse_unless_the_teams_own(session, options, label)
            step = update.step(label)
            if "name" in step.want:
                others = [other for other in namesakes.matched if other["id"] != label["id"]]
                _refuse_if_taken(kind, options[NAME], kind.fields["team"].stored(label), others)
            return [step, *_recoloured_members(kind, session, label, step)]

        return plan_each(session.linear, targets, update.selection, plan_one, [*update.reads, *namesakes.reads])

    return mutate.receipt(session, session.writer.run(plan, targets.locks))


def _recoloured_members(kind: Kind, session: Session, label: Node, step: Step) -> list[Step]:
    """Linear passes a group's new colour on to the members that had its old one. These steps put that on record."""
    members = _members(kind, session, label) if "color" in step.want else []
    alike = (member for member in members if member["color"] == label["color"])
    return [steps.changing(kind, member, Action.UPDATE, {"color": step.want["color"]}) for member in alike]


def _delete(kind: Kind, session: Session, options: Options) -> Result:
    def check(label: Node) -> None:
        _refuse_unless_the_teams_own(session, options, label)
        if members := _members(kind, session, label):  # Linear would delete them too
            message = f"{label['name']} is a group of {', '.join(member['name'] for member in members[:10])}."
            hint = f"Delete each of those first: {kind.name_rule.list_command} delete NAME"
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint=hint)

    targets = Targets(kind, [options[NAME]], crud.scope_of(session, options))
    return mutate.receipt(session, mutate.remove(session, targets, check))


def _commands(kind: Kind, noun: str, labelled: str, example: str) -> tuple[Command, ...]:
    """The four commands under `noun`. `labelled` is what carries these labels, and `example` names one of them."""
    listing = Command(
        noun,
        f"List the {labelled} labels; with --team, those that the team can use. A null team is the whole workspace.",
        partial(_list, kind),
        (f"lql {noun} --team PROD",),
        spare=(TEAMS,),
        kind=kind,
    )
    return (
        lists.list_command(listing),
        Command(
            f"{noun} create",
            f"Create a label, or a group, of which each {labelled} can have one label at a time.",
            partial(_create, kind),
            (f"lql {noun} create security --team PROD --color '#eb5757'", f"lql {noun} create Risk --is-group"),
            tuple(option for option in kind.create_options if option is not NAME),
            positional=(NAME,),
            required=(NAME,),
            risk=Risk.WRITE,
            kind=kind,
        ),
        Command(
            f"{noun} update",
            "Rename, recolour or regroup a label.",
            partial(_update, kind),
            (f"lql {noun} update {example} --name web --color '#4cb782'",),
            (*kind.options, _WHOSE, expect_option(kind)),
            positional=(_LABEL,),
            required=(_LABEL,),
            one_of=kind.options,
            risk=Risk.WRITE,
            kind=kind,
        ),
        Command(
            f"{noun} delete",
            f"Delete a label for good, from every {labelled}.",
            partial(_delete, kind),
            (f"lql {noun} delete {example}",),
            (_WHOSE, mutate.IF_UNUSED),
            positional=(NAME,),
            required=(NAME,),
            risk=Risk.DESTRUCTIVE,
        ),
    )


COMMANDS = (
    *_commands(LABEL_KIND, "labels", "issue", "frontend"),
    *_commands(PROJECT_LABEL, "project labels", "project", "Internal"),
)
