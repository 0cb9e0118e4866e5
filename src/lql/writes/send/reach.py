"""After a wait: would a step now touch more than it was planned to?

`review` compares a step with its own object. A step may also reach others: the sub-issues that go with a deleted issue,
the relation that a new one replaces, what depends on an object that undo removes, and the health that a post sets.
"""

from collections.abc import Iterator, Mapping, Sequence

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.kinds import kind_named
from lql.model.words import in_sentence
from lql.writes import cascades, dependents
from lql.writes.dependents import Check
from lql.writes.steps import Action, Step


def conflicts(linear: Linear, to_send: Mapping[int, Step], plan: Sequence[Step]) -> dict[int, LqlError]:
    """Return the error of each step that must not be sent, by its place in the plan."""
    planned = {step.uuid for step in plan}
    unmade = {step.uuid for step in plan if step.action is Action.CREATE and step.state.unfinished}
    checks = [(at, check) for at, step in to_send.items() for check in _checks(step, planned, unmade)]
    linear.read(*(check.read for _, check in checks))
    findings = {at: finding for at, check in checks if (finding := check.finding())}
    causes = {at: step for at, step in to_send.items() if cascades.cascades(step)}
    below = cascades.descendants(linear, list(causes.values()), plan)
    for at, cause in causes.items():
        taken = (cascades.taken_along(cause, node) for node in below[cause.uuid] if node["id"] not in planned)
        if new := next(filter(None, taken), None):
            findings[at] = "has been answered since" if new.erases else f"now has {new.label} under it"
    return {at: _conflict(to_send[at], finding) for at, finding in findings.items()}


def _checks(step: Step, planned: set[str], unmade: set[str]) -> Iterator[Check]:
    if step.allowed_dependents is not None:
        yield from dependents.checks_for_dependents(step, planned.union(step.allowed_dependents))
    if step.action is not Action.CREATE:
        return
    if unmade.isdisjoint(str(wanted.value) for wanted in step.want.values()):  # what is yet to be made has nothing
        yield from step.hooks.checks_before_create(step, planned)
    if step.before:
        yield _check_owner(step)


def _check_owner(step: Step) -> Check:
    """The `before` of a create holds fields of its owner that it sets, as a post sets its project's health."""
    reference = step.kind.reference(step.kind.owners[0])
    kind, owner = kind_named(reference.names.name), step.want[reference.name]
    fields = [kind.fields[name] for name in step.before]
    read = reads.One(kind, owner.value, kind.selection(fields))

    def finding() -> str | None:
        changed = (f for f in fields if read.node and f.stored(read.node) != step.before[f.name].value)
        return next(
            (f"would overwrite the new {f.name}, {in_sentence(f.shown(read.require()))}" for f in changed), None
        )

    return Check(read, finding)


def _conflict(step: Step, finding: str) -> LqlError:
    name = f"on {step.subject}" if step.kind.attached and step.kind.owners else step.label
    message = f"The {step.kind_name.replace('_', ' ')} {name} {finding}."
    hint = "That was not sent. If it is still wanted, run its command again."
    return LqlError(Fault.CHANGED_SINCE, message, hint=hint)
