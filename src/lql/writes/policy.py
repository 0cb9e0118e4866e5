"""Holding a write to the user's policy. The planned steps are judged, so no spelling of a command gets round it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from math import ceil

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.command import Catalog, Command, Risk
from lql.model.kind import ObjectType
from lql.model.kinds import kind_named
from lql.model.name_rules import COMMENT_NAMES, ISSUE_NAMES, PROJECT_NAMES, TEAM_NAMES
from lql.model.policy import DESTRUCTIVE, Policy
from lql.model.references import Reference
from lql.model.selections import Node, Selection
from lql.model.words import counted, resembling
from lql.writes import hooks
from lql.writes.send.queries import read_objects
from lql.writes.steps import Action, Step, by_kind

_TEAMS_OF_PROJECT = "teams(first:50){nodes{key}}"
_TEAMS_OF: dict[str, tuple[ObjectType, Selection]] = {
    "issue": (ISSUE_NAMES, ("team{key}",)),
    "project": (PROJECT_NAMES, (_TEAMS_OF_PROJECT,)),
    "comment": (COMMENT_NAMES, (f"issue{{team{{key}}}} project{{{_TEAMS_OF_PROJECT}}}",)),
}
"""How to read the teams of an object that another belongs to."""
_OWN_BUSINESS = ("notification",)
"""Kinds that belong to the key's user, and so to no team."""
_HOUR = 3600
USED_UP = "an hour, and that is used up."
_ISSUE = ISSUE_NAMES.root


class Guard:
    """Checks one agent's write of one command. `other_writes` says when the others since a moment were sent."""

    def __init__(
        self,
        linear: Linear,
        catalog: Catalog,
        command: Command,
        agent: str | None,
        other_writes: Callable[[float], Sequence[float]],
    ) -> None:
        self._linear, self._catalog, self._command = linear, catalog, command
        self._agent, self._other_writes = agent, other_writes

    def check(
        self, policies: Sequence[Policy], steps: Sequence[Step], *, is_late: bool = False, uploads: bool = False
    ) -> None:
        """Raise if any policy forbids the command, or what is still to be done of those steps."""
        to_do = [step for step in steps if step.action is Action.RAW or (step.state.unfinished and _changes(step))]
        if is_late and any(policy.deny or policy.teams is not None or policy.only_claimed for policy in policies):
            to_do = self._on_objects_as_they_are(to_do)
        fate = "The rest was not sent" if is_late or any(step.wrote for step in steps) else "Nothing was written"
        for policy in policies:
            self._refuse_unknown_names(policy)
            if reason := next(self._objections(policy, to_do, uploads), None):
                raise LqlError(Fault.DENIED, f"The policy of {policy.source} {reason}. {fate}.")
        freed = {step.subject for step in steps if step.hooks.gives_back(step)}
        is_limited = any(step.subject not in freed for step in to_do)
        for policy in policies if is_limited else ():  # last, since other writes wait from the count until the record
            self._refuse_if_too_many(policy, fate)

    def _refuse_if_too_many(self, policy: Policy, fate: str) -> None:
        most, hour_ago = policy.max_writes_per_hour, self._linear.clock.time() - _HOUR
        if most and len(times := sorted(self._other_writes(hour_ago))) >= most:
            message = f"The policy of {policy.source} allows {counted(most, 'write')} {USED_UP}"
            raise LqlError(Fault.DENIED, f"{message} {fate}.", retry_after=ceil(times[-most] - hour_ago))

    def _on_objects_as_they_are(self, steps: Sequence[Step]) -> list[Step]:
        """An object may have been closed, or moved to another team, since its step was planned."""
        existing = [step for step in steps if step.action is not Action.CREATE]
        found = zip(existing, read_objects(self._linear, existing), strict=True)
        now = {step.uuid: step.kind.snapshot(node) for step, node in found if node}
        return [step._replace(before=step.before | now.get(step.uuid, {})) for step in steps]

    def _refuse_unknown_names(self, policy: Policy) -> None:
        """A misspelt name would deny nothing."""
        for name in policy.deny:
            if name != DESTRUCTIVE and not self._catalog.named(name):
                near = resembling(name, [DESTRUCTIVE, *(command.name for command in self._catalog.commands())], 3)
                hint = f"Ask the user to correct it{': ' + ' or '.join(near) if near else ''}."
                message = f"In {policy.source}, [policy] deny has {name!r}, which is no command."
                raise LqlError(Fault.BAD_CONFIG, message, hint=hint)

    def _objections(self, policy: Policy, steps: Sequence[Step], uploads: bool) -> Iterator[str]:
        """Each completes the sentence "The policy ...". The cheap tests come first."""
        command = self._command
        if policy.read_only:
            yield "allows no write"
        if any(step.action is Action.RAW for step in steps):
            yield "cannot be checked against a raw mutation"
        if command.name in policy.deny:
            yield f"denies {command.name}"
        if uploads and "attach" in policy.deny:
            yield "denies attach, and this would upload a file"
        count = len({step.subject if step.kind.attached and not step.is_cascade else step.label for step in steps})
        if policy.max_batch and count > policy.max_batch:
            yield f"allows {counted(policy.max_batch, 'object')} in one write, and this changes {count}"
        if policy.deny:
            yield from self._denied_steps(policy, steps)
        if policy.teams is not None:
            yield from self._steps_outside(policy, steps)
        if policy.only_claimed:
            yield from self._unclaimed_issues(steps)

    def _unclaimed_issues(self, steps: Sequence[Step]) -> Iterator[str]:
        """A claim or a release is judged by its own rules. What the same write makes is no existing issue."""
        claiming = {step.subject for step in steps if step.hooks.claims_or_releases(step)}
        made = {step.uuid for step in steps if step.action is Action.CREATE}
        judged = [step for step in steps if step.subject not in claiming]
        touched = [(step.kind.root, step.uuid) for step in judged] + [each for s in judged for each in _owners(s)]
        owners = [each for step in judged for each in _owners(step) if each[1] not in made]
        comments = [reads.One(COMMENT_NAMES, ref, ("issue{id}",)) for root, ref in owners if root == COMMENT_NAMES.root]
        self._linear.read(*comments)
        refs = [ref for root, ref in touched if root == _ISSUE and ref not in made]
        refs += [read.node["issue"]["id"] for read in comments if read.node and read.node["issue"]]
        who = self._agent or "an agent with no name"
        for name in hooks.of_kind(kind_named(_ISSUE)).not_held(self._linear, list(dict.fromkeys(refs)), self._agent):
            yield f"allows writes only to an issue that is claimed, and {who} does not hold {name}"

    def _denied_steps(self, policy: Policy, steps: Sequence[Step]) -> Iterator[str]:
        named = ((step, name) for step in steps for name in policy.deny if self._is_called(step, name))
        by_hooks = (own[0].hooks.amounts_to(self._linear, own, policy.deny) for own in by_kind(steps).values())
        for step, name in chain(named, chain.from_iterable(by_hooks)):
            if name in policy.deny:
                what = "what takes something away" if name == DESTRUCTIVE else name
                yield f"denies {what}, which this would do to {step.subject if step.kind.attached else step.label}"

    def _is_called(self, step: Step, name: str) -> bool:
        """Whether `deny` may call the step so. Removing what can be remade is destructive only if its command is."""
        if name != DESTRUCTIVE:
            command = self._catalog.named(name)
            return command is not None and not _descriptions(step).isdisjoint(command.steps)
        if step.action not in (Action.DELETE, Action.ARCHIVE) or step.takes_back:
            return False
        marked = (each for each, risk in self._catalog.risks().items() if risk is Risk.DESTRUCTIVE)
        return not step.kind.removal.can_remake or any(self._is_called(step, each) for each in marked)

    def _steps_outside(self, policy: Policy, steps: Sequence[Step]) -> Iterator[str]:
        """An object that the same write makes is judged by its own step. One that is missing fails by itself."""
        made = {step.uuid for step in steps if step.action is Action.CREATE}
        owners = {
            owner: reads.One(_TEAMS_OF[owner[0]][0], owner[1], _TEAMS_OF[owner[0]][1])
            for step in steps
            for owner in _owners(step)
            if owner[1] not in made
        }
        self._linear.read(*owners.values())
        where = (
            f"allows writes to {', '.join(sorted(policy.teams))} alone" if policy.teams else "allows writes to no team"
        )
        for step in (step for step in steps if step.kind_name not in _OWN_BUSINESS):
            own = _owners(step)
            nodes = [owners[each].node if each in owners else None for each in own]
            teams = {*_own_teams(step), *(key for node in nodes for key in _keys(node))}
            name = step.subject if step.kind.attached else step.label
            if outside := sorted(team for team in teams if not policy.allows_team(team)):
                yield f"{where}, and this write to {name} would reach {', '.join(outside)}"
            elif not teams and None not in nodes:
                yield f"{where}, and {name} belongs to no team"


def _changes(step: Step) -> bool:
    return step.is_cascade or not step.only_observes


def _descriptions(step: Step) -> set[str]:
    """The ways in which a command can declare that it does the step."""
    verb = step.action.lower()
    return {verb, f"{step.kind_name} {verb}", *(f"{step.kind_name} {verb} {field}" for field in step.want)}


def _references(step: Step) -> Iterator[tuple[Reference, object, object]]:
    """Each reference of the step's object, before and after, with its value and how it is shown."""
    for snapshot in (step.before, step.want):
        for name, each in snapshot.items():
            if isinstance(field := step.kind.fields[name], Reference) and each.value:
                yield field, each.value, each.shown


def _own_teams(step: Step) -> list[str]:
    if step.kind.names is TEAM_NAMES:  # a team is its own, under its old key and its new one
        return [step.label, *(str(step.want[name].value) for name in step.want.keys() & {step.kind.label.name})]
    shown = (each for field, _, each in _references(step) if field.names is TEAM_NAMES)
    return [str(key) for each in shown for key in (each if isinstance(each, list) else [each])]


def _owners(step: Step) -> list[tuple[str, str]]:
    """The issues, projects and comments whose teams count for the step.

    For an object with no team of its own, that is all that it refers to. For one with a team, it is the parent that
    the step gives it or takes away, since that gains or loses a child.
    """
    single = [(field, str(value)) for field, value, _ in _references(step) if not field.is_many]
    if _own_teams(step):
        single = [
            (field, value) for field, value in single if field.names.root == step.kind.root and field.name in step.want
        ]
    return list(dict.fromkeys((field.names.root, value) for field, value in single if field.names.root in _TEAMS_OF))


def _keys(node: Node | list[Node] | None) -> Iterator[str]:
    """Every team key in what was read of an owner."""
    for value in node.values() if isinstance(node, dict) else node or ():
        if isinstance(value, str):
            yield value
        else:
            yield from _keys(value)
