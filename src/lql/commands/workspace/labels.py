"""Labels and their groups."""

from lql.errors import Fault, LqlError
from lql.handlers import crud, display, lists, mutate, totals
from lql.linear import names, reads
from lql.model.command import FIELDS, Command, Risk
from lql.model.fields import Node
from lql.model.issue import TEAM
from lql.model.kinds.common import NAME, TEAMS
from lql.model.kinds.labels import GROUP, LABEL_KIND
from lql.model.name_rules import LABEL_GROUP_NAMES, LABEL_OR_GROUP_NAMES
from lql.model.options import Given, Options
from lql.model.results import Result
from lql.output import rust_json
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.plan.objects import Targets, plan_create
from lql.writes.steps import Plan, Step


def _list(session: Session, options: Options) -> Result:
    def place(label: Node) -> tuple[str, str, bool, str]:
        root = label["parent"] or label
        return (
            (label["team"] or {"key": ""})["key"],
            root["name"].casefold(),
            root is not label,
            label["name"].casefold(),
        )

    # A team may use the workspace's labels too, which have no team.
    usable = Options([*options, Given(TEAMS, None, "none")]) if TEAMS in options else options
    result, labels = lists.listed(session, usable, LABEL_KIND, order=place, select=("team{key} parent{name}",))
    if FIELDS in options or totals.are_asked(options):
        return result
    return result._replace(script=rust_json.label_lines(labels))


def _create(session: Session, options: Options) -> Result:
    name = options[NAME]

    def plan() -> Plan:
        namesakes = names.prepare(session.linear, LABEL_OR_GROUP_NAMES, [name])
        changes = mutate.changes_of(LABEL_KIND, _in_its_groups_team(session, options))
        planned = plan_create(session.linear, LABEL_KIND, name, changes, namesakes.reads)
        _refuse_if_taken(name, planned.steps[0], namesakes.matched)
        return planned

    outcome = session.writer.run(plan, [steps.lock_key(LABEL_KIND, name)], once=True)
    result = mutate.receipt(session, outcome)
    if not display.wants_rust_json(session):
        return result
    return result._replace(script=rust_json.label_receipt(result.data, name, outcome.steps[0].uuid))


def _in_its_groups_team(session: Session, options: Options) -> Options:
    if GROUP not in options or TEAM in options:
        return options
    (groups,) = names.resolve(session.linear, {LABEL_GROUP_NAMES: [options[GROUP]]}).values()
    team = groups.one(options[GROUP])["team"]
    return options.adding(TEAM, team["key"]) if team else options


def _refuse_if_taken(name: str, step: Step, namesakes: list[Node]) -> None:
    """Another team may use the name. Within one team and the workspace it would be ambiguous."""
    team = step.want["team"].value if "team" in step.want else None
    for label in namesakes:
        if label["name"].casefold() == name.casefold() and (label["team"] or {"id": team})["id"] == team:
            where = label["team"]["key"] if label["team"] else "the workspace"
            raise LqlError(
                Fault.ALREADY_EXISTS, f"The label {label['name']} exists in {where}.", given=name, hint="lql labels"
            )


def _refuse_unless_empty(session: Session, group: Node) -> None:
    """Its labels might go with it, unseen in the receipt."""
    members = reads.listing(LABEL_KIND, ("id name",), {"parent": {"id": {"eq": group["id"]}}})
    session.linear.read(members)
    if members.nodes:
        message = f"{group['name']} is a group of {', '.join(label['name'] for label in members.nodes[:10])}."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint="Delete each of those first: lql labels delete NAME")


def _delete(session: Session, options: Options) -> Result:
    def step(label: Node) -> Step:
        if TEAM in options and label["team"] is None:
            typed = [given for given in session.invocation.options if given.option.name != TEAM.name]
            message = f"{label['name']} belongs to the whole workspace, not to one team."
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=TEAM.flag, hint=session.invocation.line(typed))
        if label["isGroup"]:
            _refuse_unless_empty(session, label)
        return steps.removing(LABEL_KIND, label)

    targets = Targets(LABEL_KIND, [options[NAME]], crud.scope_of(session, options))
    return mutate.receipt(session, mutate.each(session, targets, step))


COMMANDS = (
    lists.list_command(
        Command(
            "labels",
            "List the labels; with --team, those that the team can use. A null team is the whole workspace.",
            _list,
            ("lql labels --team PROD",),
            spare=(TEAMS,),
            kind=LABEL_KIND,
            also=("label list", "team label", "team label list"),
        )
    ),
    Command(
        "labels create",
        "Create a label, or a group, of which an issue can have one label at a time.",
        _create,
        ("lql labels create security --team PROD --color '#eb5757'", "lql labels create Huge --group Size"),
        tuple(option for option in LABEL_KIND.options if option is not NAME),
        positional=(NAME,),
        required=(NAME,),
        risk=Risk.WRITE,
        kind=LABEL_KIND,
        valueless={"group": "--is-group"},
    ),
    Command(
        "labels delete",
        "Delete a label for good, from every issue.",
        _delete,
        ("lql labels delete frontend --team PROD",),
        (TEAM.but(help="whose label, when teams share the name"),),
        positional=(NAME,),
        required=(NAME,),
        risk=Risk.DESTRUCTIVE,
    ),
)
