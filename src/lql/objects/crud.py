"""The list, view, create, update and delete commands of any kind of object that is known by name."""

from collections.abc import Callable
from typing import Any

from lql.linear import names
from lql.model.command import CLEAR, Command, Risk, Stdin
from lql.model.issue import DESCRIPTION, PROJECT, TEAM
from lql.model.kind import Kind
from lql.model.name_rules import (
    ANYWHERE,
    PROJECT_NAMES,
    TEAM_NAMES,
    Scope,
)
from lql.model.options import Given, Option, Options
from lql.model.results import Result
from lql.model.selections import Node, Selection, merged
from lql.objects import display, lists, mutate
from lql.objects.options import DESCRIPTION_FILE, ONLY_BODY, SECTION, WEB, named
from lql.objects.plan.objects import Targets
from lql.objects.selecting import expect_option
from lql.runtime.session import Session

Handler = Callable[[Session, Options], Result]


def scope_of(session: Session, options: Options) -> Scope:
    """Return the team and project that --team and --project name, in which to look for other names."""
    words = {TEAM_NAMES: options.all(TEAM), PROJECT_NAMES: options.all(PROJECT)}
    scope = ANYWHERE
    for rule, lookup in names.resolve(session.linear, words).items():
        scope = rule.narrow(scope, [lookup.one(word) for word in words[rule]])
    return scope


def with_workspace(options: Options) -> Options:
    """Return the options so that --team also selects what has no team, as a label that every team may use."""
    return Options([*options, Given(TEAM, None, "none")]) if TEAM in options else options


def view_one(
    session: Session, options: Options, kind: Kind, ref: str, select: Selection = (), scope: Scope = ANYWHERE
) -> tuple[Result, Node]:
    """Return the view of the object that `ref` names, and the object as read, with `select` in it too."""
    shown = display.detail(kind, options)
    selection = merged([*kind.selection(shown.values()), *select])
    node = names.fetch(session.linear, kind, ref, selection, scope, archived_too=True)
    node = display.narrowed_to_section(node, kind, options)
    return display.viewed(session, options, kind, [display.row(node, shown)]), node


class CrudCommands:
    """Declares a kind's commands, one for each method. A command has the general handler unless `run` is given.

    title   the option that gives a new object its name.
    within  the options that say where to look for an existing object's name, as --project does for a milestone.
    """

    def __init__(self, kind: Kind, title: Option[str], within: tuple[Option[Any], ...] = ()) -> None:
        self.kind, self.title, self.within, self.ref = kind, title, within, named(kind.name)

    def targets(self, session: Session, options: Options) -> Targets:
        return Targets(self.kind, [options[self.ref]], scope_of(session, options.only(*self.within)))

    def _command(self, verb: str, summary: str, run: Handler, example: str, options: Any, **declared: Any) -> Command:
        name = f"{self.kind.name} {verb}"
        return Command(
            name, summary, run, (f"lql {name} {example}".strip(),), tuple(options), kind=self.kind, **declared
        )

    def _on_one(self, verb: str, summary: str, run: Handler, example: str, options: Any, **declared: Any) -> Command:
        slot = (self.ref.but(aliases="id name title") if verb == "view" else self.ref,)
        return self._command(
            verb, summary, run, example, (*self.within, *options), positional=slot, required=slot, **declared
        )

    def list(
        self, summary: str, example: str = "", *own: Option[Any], run: Handler | None = None, **declared: Any
    ) -> Command:
        def general(session: Session, options: Options) -> Result:
            return lists.listed(session, options, self.kind)[0]

        return lists.list_command(self._command("list", summary, run or general, example, own, **declared))

    def view(
        self, summary: str, example: str, *own: Option[Any], run: Handler | None = None, **declared: Any
    ) -> Command:
        def general(session: Session, options: Options) -> Result:
            scope = self.targets(session, options).scope
            return view_one(session, options, self.kind, options[self.ref], scope=scope)[0]

        options = (*own, ONLY_BODY, SECTION, *([WEB] if "url" in self.kind.fields else []))
        return self._on_one("view", summary, run or general, example, options, **declared)

    def create(
        self, summary: str, example: str, *own: Option[Any], run: Handler | None = None, **declared: Any
    ) -> Command:
        def general(session: Session, options: Options) -> Result:
            outcome = mutate.create(session, options, self.kind, options[self.title])
            return mutate.receipt(session, outcome)

        fields = (option for option in self.kind.create_options if option.name != self.title.name)
        return self._command(
            "create",
            summary,
            run or general,
            example,
            (*fields, *own, DESCRIPTION_FILE, *([] if self.within else [mutate.IF_NEW])),
            positional=(self.title,),
            required=(self.title, *self.within),
            risk=Risk.WRITE,
            stdin=Stdin(DESCRIPTION, 0.2, required=False),
            **declared,
        )

    def update(self, summary: str, example: str, *own: Option[Any], run: Handler | None = None) -> Command:
        def general(session: Session, options: Options) -> Result:
            changes = options.without(*self.within)
            return mutate.receipt(session, mutate.update(session, changes, self.targets(session, options)))

        placing = [option.name for option in self.within]
        changes = (
            *(option for option in self.kind.options if option.name not in placing),
            *self.kind.set_options,
            *own,
            *mutate.TEXT_OPTIONS,
        )
        options = (*changes, expect_option(self.kind), CLEAR)
        return self._on_one(
            "update",
            summary,
            run or general,
            example,
            options,
            one_of=changes,
            risk=Risk.WRITE,
        )

    def delete(self, summary: str, example: str) -> Command:
        def general(session: Session, options: Options) -> Result:
            return mutate.receipt(session, mutate.remove(session, self.targets(session, options)))

        return self._on_one("delete", summary, general, example, (mutate.IF_UNUSED,), risk=Risk.DESTRUCTIVE)
