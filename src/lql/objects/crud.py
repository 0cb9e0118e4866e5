"""A kind's commands: of list, view, create, update and delete, those that its declaration can do."""

from collections.abc import Callable
from shlex import quote
from typing import Any, NamedTuple

from lql.linear import names
from lql.model.command import CLEAR, Command, Risk, Stdin
from lql.model.issue import DESCRIPTION
from lql.model.kind import Kind
from lql.model.name_rules import ANYWHERE, PIPELINE_NAMES, PROJECT_NAMES, TEAM_NAMES, NameRule, Scope
from lql.model.options import Option, Options
from lql.model.results import Result
from lql.model.selections import Selection, merged
from lql.model.values import is_uuid
from lql.objects import display, lists, mutate
from lql.objects.options import COMMENTS, DESCRIPTION_FILE, ONLY_BODY, SECTION, WEB, named
from lql.objects.plan.objects import Targets
from lql.objects.plan.taken_names import FORCE
from lql.objects.selecting import expect_option
from lql.runtime.session import Session

Handler = Callable[[Session, Options], Result]


class Verb(NamedTuple):
    """What one of a kind's commands has of its own. Whatever is left out is the general one.

    example   the words of its example, after the name of the object where the command takes an existing one.
    options   further options; `required`, those of its options that must be given.
    does      steps on other kinds that come to the same, for a policy.
    shifts    the dates that an update can move from where they stand.
    """

    summary: str = ""
    example: str = ""
    run: Handler | None = None
    options: tuple[Option[Any], ...] = ()
    required: tuple[Option[Any], ...] = ()
    spare: tuple[Option[Any], ...] = ()
    does: tuple[str, ...] = ()
    shifts: tuple[str, ...] = ()


_GENERAL = Verb()
_PLACES: tuple[NameRule, ...] = (TEAM_NAMES, PROJECT_NAMES, PIPELINE_NAMES)


class Noun:
    """A kind on the command line.

    example   the name of one, for the examples in help.
    word      what its commands start with, if that is not the kind's name.
    listed_by the name of its list, if that is not `WORD list`.
    ref       the option that says which one, if the usual one does not fit.
    within    the options that say where to look for that name, as --project does for a milestone.
    """

    def __init__(
        self,
        kind: Kind,
        example: str = "",
        *,
        word: str = "",
        listed_by: str = "",
        ref: Option[str] | None = None,
        within: tuple[Option[Any], ...] = (),
    ) -> None:
        self.kind, self.example, self.word, self.within = kind, quote(example), word or kind.name, within
        self.ref, self._list_name = ref or named(kind.name), listed_by or f"{self.word} list"
        naming = [kind.fields[name] for name in ("name", "title") if kind.names and name in kind.fields]
        self._force = [FORCE] if kind.unique and not kind.unique.is_enforced else []
        self._title = next((field.option for field in naming if field.option in kind.create_options), None)

    def commands(
        self,
        *,
        list: Verb | None = _GENERAL,
        view: Verb | None = _GENERAL,
        create: Verb | None = _GENERAL,
        update: Verb | None = _GENERAL,
        delete: Verb | None = _GENERAL,
    ) -> tuple[Command, ...]:
        """Each command that the kind can do, unless it is given as None. What lql can make, it can delete."""
        kind, title = self.kind, self._title
        offered = (
            list and self._list(list),
            view and kind.names and self._view(view),
            create and title and self._create(create, title),
            update and kind.names and kind.options and self._update(update),
            delete and title and self._delete(delete),
        )
        return tuple(command for command in offered if isinstance(command, Command))

    def targets(self, session: Session, options: Options) -> Targets:
        """The object that the line names, in the team and project that it gives for finding it."""
        placing = options.only(*self.within)
        words = {rule: [given.value for given in placing if given.option.name == rule.name] for rule in _PLACES}
        if self.kind.listing.in_folders_team and not words[TEAM_NAMES] and (team := session.detected_team()):
            words[TEAM_NAMES] = [] if is_uuid(options[self.ref]) else [team]
        scope: Scope = ANYWHERE
        for rule, lookup in names.resolve(session.linear, words).items():
            scope = rule.narrow(scope, [lookup.one(word) for word in words[rule]])
        return Targets(self.kind, [options[self.ref]], scope)

    def viewed(self, session: Session, options: Options, select: Selection = ()) -> Result:
        """The view of the object that the line names. Its source is the object as read, with `select` in it too."""
        kind, shown = self.kind, display.detail(self.kind, options)
        selection = merged([*kind.selection(shown.values()), *select, *session.also_reads(kind)])
        scope = self.targets(session, options).scope
        node = names.fetch(session.linear, kind, options[self.ref], selection, scope, archived_too=True)
        node = display.narrowed_to_section(node, kind, options)
        return display.viewed(session, options, kind, [display.row(node, shown)])._replace(source=[node])

    def _list(self, own: Verb) -> Command:
        def general(session: Session, options: Options) -> Result:
            return lists.listed(lists.ObjectSelection(session, options, self.kind))

        return lists.list_command(self._command(self._list_name, own, f"List {self.word}s.", general, own.example))

    def _view(self, own: Verb) -> Command:
        fields, body = self.kind.fields, self.kind.body
        needs: dict[Option[Any], object] = {
            COMMENTS: "comments" in fields,
            ONLY_BODY: body,
            SECTION: body,
            WEB: "url" in fields,
        }
        options = tuple(option for option, is_met in needs.items() if is_met)
        return self._on_one("view", own, f"Show a {self.word}.", self.viewed, options)

    def _create(self, own: Verb, title: Option[str]) -> Command:
        def general(session: Session, options: Options) -> Result:
            return mutate.receipt(session, mutate.create(session, options, self.kind, options[title]))

        kind, has_text = self.kind, self._writes_text(self.kind.create_options)
        options = (
            *(option for option in kind.create_options if option is not title),
            *[DESCRIPTION_FILE] * has_text,
            *self._force,
            *[mutate.IF_NEW] * (not kind.name_rule.names_repeat),
        )
        command = self._command(
            f"{self.word} create", own, f"Create a {self.word}.", general, own.example or "NAME", options, title
        )
        return command._replace(risk=Risk.WRITE, stdin=Stdin(DESCRIPTION, 0.2, required=False) if has_text else None)

    def _update(self, own: Verb) -> Command:
        def general(session: Session, options: Options) -> Result:
            changes = options.without(*self.within)
            return mutate.receipt(session, mutate.update(session, changes, self.targets(session, options)))

        kind, placing = self.kind, [option.name for option in self.within]
        changes = (
            *(option for option in kind.options if option.name not in placing),
            *kind.set_options,
            *(mutate.SHIFTS[name] for name in own.shifts),
            *mutate.TEXT_OPTIONS * self._writes_text(kind.options),
        )
        may_detach = kind.body is not None and kind.body.has_inline_comments
        options = (*changes, *[mutate.DETACH_COMMENTS] * may_detach, *self._force, expect_option(kind), CLEAR)
        own = own._replace(example=own.example or f"{changes[0].flag} {changes[0].metavar}")
        command = self._on_one("update", own, f"Change a {self.word}.", general, options)
        return command._replace(one_of=changes, risk=Risk.WRITE)

    def _delete(self, own: Verb) -> Command:
        def general(session: Session, options: Options) -> Result:
            return mutate.receipt(session, mutate.remove(session, self.targets(session, options)))

        summary = f"Move a {self.word} to the trash." if self.kind.removal.flag else f"Delete a {self.word} for good."
        verb = self.kind.removal.verb.lower()
        options = (mutate.IF_UNUSED,) * (verb == "delete")
        return self._on_one(verb, own, summary, general, options)._replace(risk=Risk.DESTRUCTIVE)

    def _writes_text(self, options: tuple[Option[Any], ...]) -> bool:
        """Whether one of the options writes a long description, which is what the text flags act on."""
        body = self.kind.body
        return body is not None and body.option is DESCRIPTION and DESCRIPTION in options

    def _on_one(
        self, verb: str, own: Verb, summary: str, general: Handler, options: tuple[Option[Any], ...]
    ) -> Command:
        # In an update, --name and --title give the new name.
        ref = self.ref if verb == "update" else self.ref.but(aliases=f"{self.ref.aliases} name title")
        example = f"{self.example} {own.example}"
        return self._command(f"{self.word} {verb}", own, summary, general, example, (*self.within, *options), ref)

    def _command(
        self,
        name: str,
        own: Verb,
        summary: str,
        general: Handler,
        example: str,
        options: tuple[Option[Any], ...] = (),
        *slots: Option[Any],
    ) -> Command:
        return Command(
            name,
            own.summary or summary,
            own.run or general,
            (f"lql {name} {example}".strip(),),
            (*options, *own.options),
            positional=slots,
            required=(*slots, *own.required),
            spare=own.spare,
            kind=self.kind,
            does=own.does,
        )
