"""What the engine asks of a kind or a field whose writes have rules of their own.

A feature subclasses these in its own folder, and the kind or field names that class in `write_hooks`, as
"lql.queue.claim_hooks:RecordHooks". It is imported on first use, so `lql retry` and `lql undo` find it from the
journal alone, and the engine imports no feature.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from lql.errors import LqlError
from lql.linear.client import Linear
from lql.model.fields import Field
from lql.model.kind import Kind
from lql.model.selections import Node, Selection

if TYPE_CHECKING:
    from lql.linear.reads import One
    from lql.model.history import Event
    from lql.writes.dependents import Check
    from lql.writes.journal import Journal
    from lql.writes.steps import Plan, Step


class Actor(NamedTuple):
    """Who writes. `window` is the MCP server, if any. An undo has judged others' changes by itself."""

    agent: str | None
    window: str
    open_journal: Callable[[], "Journal"]
    is_undoing: bool


class KindHooks:
    """Each is asked about steps of its own kind."""

    is_race = False
    """Several writers may create the one id, and only the winner may go on. Such a step is sent alone, and its line is
    judged by what Linear shows rather than by an earlier run that lost."""

    def claims_or_releases(self, step: "Step") -> bool:
        """Whether the step takes an issue or gives it back, which has its own rules about who may."""
        return False

    def gives_back(self, step: "Step") -> bool:
        """Whether the step ends a claim. There are no more of those than claims, so no limit on writes stops one."""
        return False

    def lost_race(self, step: "Step", winner: Node | None) -> "Step":
        """Return the step as finished, now that another writer has its id. `winner` is None if it cannot be read."""
        raise NotImplementedError

    def check(self, linear: Linear, plan: "Plan") -> None:
        """Raise if the plan as a whole must not be carried out."""

    def also_changes(self, step: "Step") -> Iterable[str]:
        """The UUIDs of the objects whose `linked` fields Linear may change by itself when the step lands."""
        return ()

    def set_by_links(self, node: Node) -> Iterable[str]:
        """The `linked` fields whose present value only such a step can have given the object."""
        return ()

    repeat_selection: Selection = ()
    """What `is_spent` needs."""

    def is_spent(self, step: "Step", node: Node) -> bool:
        """Whether what the step made has served its purpose, so that making the same again is no repeat."""
        return False

    def checks_before_create(self, step: "Step", allowed: Container[str]) -> Iterable["Check"]:
        """That a create which comes late would displace nothing, apart from the objects whose UUIDs are `allowed`."""
        return ()

    def checks_before_removal(self, step: "Step", allowed: Container[str]) -> Iterable["Check"]:
        """That nothing depends on the step's object in a way that its kind's `dependents` cannot say."""
        return ()

    def has_history_of(self, field: str, age: float) -> bool:
        """Whether Linear records each change to the field of an object that is so many seconds old."""
        return False

    def read_history(self, step: "Step") -> "One | None":
        """None for a kind of which Linear keeps no history."""
        return None

    def events_since(self, node: Node, moment: float) -> Iterable["Event"]:
        """The later changes in what `read_history` has read."""
        raise NotImplementedError

    def why_no_undo(self, step: "Step", op: int, agent: str | None) -> LqlError | None:
        """The error for a step that must not be taken back. `agent` wrote it, as part of `op`."""
        return None

    def amounts_to(
        self, linear: Linear, steps: Sequence["Step"], denied: Container[str]
    ) -> Iterable[tuple["Step", str]]:
        """Each step with each command that does the same, for a policy. Only those that are `denied` matter."""
        return ()

    def not_held(self, linear: Linear, refs: Sequence[str], agent: str | None) -> Iterable[str]:
        """For a kind that can be claimed: the names of those objects that no claim of the agent's covers."""
        return ()


class FieldHooks:
    def warnings(self, linear: Linear, plan: "Plan", actor: Actor) -> Iterable[str]:
        """What the actor should know of a plan with steps of the field's kind, whether or not they write the field.

        It raises if the actor must not carry the plan out.
        """
        return ()

    def voided(self, step: "Step", node: Node) -> LqlError | None:
        """The error if a step that has the field in `provided` no longer stands, even though it may have landed."""
        return None


def of_kind(kind: Kind) -> KindHooks:
    return _named(kind.write_hooks) if kind.write_hooks else KindHooks()


def of_fields(fields: Iterable[Field]) -> list[FieldHooks]:
    return [_named(field.write_hooks) for field in fields if field.write_hooks]


@cache
def _named(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)()
