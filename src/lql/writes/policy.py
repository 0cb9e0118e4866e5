"""Holding a write to the user's policy. The planned steps are judged, so no spelling of a command gets round it."""

from collections.abc import Iterator, Sequence
from itertools import chain

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.command import Catalog, Command, Risk
from lql.model.kind import ObjectType
from lql.model.name_rules import COMMENT_NAMES, ISSUE_NAMES, PROJECT_NAMES, TEAM_NAMES
from lql.model.policy import DESTRUCTIVE, Policy
from lql.model.references import Reference
from lql.model.selections import Node, Selection
from lql.model.words import counted, resembling
from lql.writes.steps import Action, Step, by_kind

_TEAMS_OF_PROJECT = "teams(first:50){nodes{key}}"
_TEAMS_OF: dict[str, tuple[ObjectType, Selection]] = {
    "issue": (ISSUE_NAMES, ("team{key}",)),
    "project": (PROJECT_NAMES, (_TEAMS_OF_PROJECT,)),
    "comment": (COMMENT_NAMES, (f"issue{{team{{key}}}} project{{{_TEAMS_OF_PROJECT}}}",)),
}
"""How to read the teams of an object that another belongs to."""
_COMMAND_FOR_STEP = {
    "comment create": "comment",
    "comment update": "comment edit",
    "attachment create": "attach",
    "attachment delete": "detach",
    "status_update create": "project post",
    "initiative_update create": "initiative post",
}
_NOUNS = {"issue": "", "label": "labels", "project_label": "project labels", "epic": "initiative"}
_OWN_BUSINESS = ("notification",)
"""Kinds that belong to the key's user, and so to no team."""


class Guard:
    """Checks the write of one command."""

    def __init__(self, linear: Linear, catalog: Catalog, command: Command) -> None:
        self._linear, self._catalog, self._command = linear, catalog, command

    def check(self, policies: Sequence[Policy], steps: Sequence[Step]) -> None:
        """Raise if any policy forbids the command, or what is still to be done of those steps."""
        to_do = [step for step in steps if step.action is Action.RAW or (step.state.unfinished and _changes(step))]
        for policy in policies:
            self._refuse_unknown_names(policy)
            if reason := next(self._objections(policy, to_do), None):
                raise LqlError(Fault.DENIED, f"The policy of {policy.source} {reason}. Nothing was written.")

    def _refuse_unknown_names(self, policy: Policy) -> None:
        """A misspelt name would deny nothing."""
        for name in policy.deny:
            if name != DESTRUCTIVE and not self._catalog.named(name):
                near = resembling(name, [DESTRUCTIVE, *(command.name for command in self._catalog.commands())], 3)
                hint = f"Ask the user to correct it{': ' + ' or '.join(near) if near else ''}."
                message = f"In {policy.source}, [policy] deny has {name!r}, which is no command."
                raise LqlError(Fault.BAD_CONFIG, message, hint=hint)

    def _objections(self, policy: Policy, steps: Sequence[Step]) -> Iterator[str]:
        """Each completes the sentence "The policy ...". The cheap tests come first."""
        command = self._command
        if policy.read_only:
            yield "allows no write"
        if any(step.action is Action.RAW for step in steps):
            yield "cannot be checked against a raw mutation"
        if command.name in policy.deny or (DESTRUCTIVE in policy.deny and command.risk is Risk.DESTRUCTIVE):
            yield f"denies {command.name}"
        count = len({step.subject if step.kind.attached and not step.is_cascade else step.label for step in steps})
        if policy.max_batch and count > policy.max_batch:
            yield f"allows {counted(policy.max_batch, 'object')} in one write, and this changes {count}"
        if policy.deny:
            yield from self._denied_steps(policy, steps)
        if policy.teams is not None:
            yield from self._steps_outside(policy.teams, steps)

    def _denied_steps(self, policy: Policy, steps: Sequence[Step]) -> Iterator[str]:
        named = ((step, name) for step in steps for name in _commands_for(step))
        by_hooks = (own[0].hooks.amounts_to(self._linear, own, policy.deny) for own in by_kind(steps).values())
        for step, name in chain(named, chain.from_iterable(by_hooks)):
            if name in policy.deny:
                what = "what takes something away" if name == DESTRUCTIVE else name
                yield f"denies {what}, which this would do to {step.subject if step.kind.attached else step.label}"

    def _steps_outside(self, allowed: frozenset[str], steps: Sequence[Step]) -> Iterator[str]:
        """An object that the same write makes is judged by its own step."""
        made = {step.uuid for step in steps if step.action is Action.CREATE}
        owners = {
            owner: reads.One(_TEAMS_OF[owner[0]][0], owner[1], _TEAMS_OF[owner[0]][1])
            for step in steps
            for owner in _owners(step)
            if owner[1] not in made
        }
        self._linear.read(*owners.values())
        where = f"allows writes to {', '.join(sorted(allowed)) or 'no team'} alone"
        for step in (step for step in steps if step.kind_name not in _OWN_BUSINESS):
            own = _owners(step)
            teams = {
                *_own_teams(step),
                *(key for each in own if each in owners for key in _keys(owners[each].require())),
            }
            name = step.subject if step.kind.attached else step.label
            if outside := sorted(team for team in teams if team.upper() not in allowed):
                yield f"{where}, and this would change {name} in {', '.join(outside)}"
            elif not teams and not own:
                yield f"{where}, and {name} belongs to no team"


def _changes(step: Step) -> bool:
    return step.is_cascade or not step.only_observes


def _commands_for(step: Step) -> list[str]:
    """The commands that do what the step does: `delete`, `project create`."""
    verb = step.action.lower()
    if step.action is Action.UNARCHIVE:
        return ["unarchive", "restore"]
    names = [f"{step.kind_name} {verb}", f"{_NOUNS.get(step.kind_name, step.kind_name)} {verb}".strip()]
    takes_away = step.action in (Action.DELETE, Action.ARCHIVE) and not step.kind.removal.can_remake
    return [*names, _COMMAND_FOR_STEP.get(names[0], ""), *[DESTRUCTIVE] * takes_away]


def _references(step: Step) -> Iterator[tuple[Reference, object, object]]:
    """Each reference of the step's object, before and after, with its value and how it is shown."""
    for snapshot in (step.before, step.want):
        for name, each in snapshot.items():
            if isinstance(field := step.kind.fields[name], Reference) and each.value:
                yield field, each.value, each.shown


def _own_teams(step: Step) -> list[str]:
    shown = (each for field, _, each in _references(step) if field.names is TEAM_NAMES)
    return [str(key) for each in shown for key in (each if isinstance(each, list) else [each])]


def _owners(step: Step) -> list[tuple[str, str]]:
    """The issues, projects and comments whose teams count for an object that has no team of its own."""
    if _own_teams(step):
        return []
    single = ((field.names.root, str(value)) for field, value, _ in _references(step) if not field.is_many)
    return [owner for owner in dict.fromkeys(single) if owner[0] in _TEAMS_OF]


def _keys(node: Node | list[Node] | None) -> Iterator[str]:
    """Every team key in what was read of an owner."""
    for value in node.values() if isinstance(node, dict) else node or ():
        if isinstance(value, str):
            yield value
        else:
            yield from _keys(value)
