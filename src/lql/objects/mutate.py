"""Creating, changing and deleting, for any kind of object."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.model import dates, values
from lql.model.command import AGAIN, FIELDS, JQ
from lql.model.issue import DESCRIPTION
from lql.model.kind import Kind
from lql.model.options import Option, Options, file_option, switch
from lql.model.references import References
from lql.model.results import Result, Row
from lql.model.selections import Node, Selection
from lql.objects import display
from lql.objects.options import DESCRIPTION_FILE, SECTION, hidden
from lql.objects.plan import text_edits
from lql.objects.plan.field_changes import FieldChange, Mode
from lql.objects.plan.objects import Targets, Update, plan_create, plan_each, plan_update
from lql.objects.plan.taken_names import FORCE, TakenNames, plain
from lql.objects.selecting import expect_option
from lql.runtime.session import Session
from lql.writes import receipts, steps
from lql.writes.cascades import with_cascades
from lql.writes.writer import Outcome

_MOST_USERS_NAMED = 50

_ALWAYS_SHOWN = {"error", "repeat", "dry_run"}


def _passage(text: str) -> str:
    if not text:
        raise values.invalid(text, "is empty; to add text, use --append.")
    return text


OLD = Option(
    "old",
    _passage,
    "TEXT",
    "a passage that occurs once in the description",
    aliases="find old-text old-string",
    is_code=True,
    many=True,
    prose=True,
    piped=True,
)
NEW = Option(
    "new",
    values.verbatim,
    "TEXT",
    "what replaces it; - reads stdin",
    aliases="replace with new-text new-string",
    many=True,
    prose=True,
    piped=True,
)
CUT = OLD.but(name="cut", help="delete such a passage", aliases="remove-text delete-text")
IF_NEW = switch("if-new")
"""`document add Notes --project Tokamak` may mean to move Notes, so it makes one only if there is none anywhere."""
IF_UNUSED = switch("if-unused")
"""`label remove Bug` may be `label remove $ID Bug` with an empty variable, so it deletes only what nothing uses."""
DETACH_COMMENTS = switch("detach-comments", "change a text that has open inline comments, which may come loose")
REPLACE_ALL = switch("replace-all", "replace every occurrence")
APPEND = Option(
    "append",
    values.nonblank,
    "TEXT",
    "add a paragraph at the end",
    aliases="append-description append-body description-append body-append",
    prose=True,
    piped=True,
)
PREPEND = APPEND.but(name="prepend", help="add one at the start", aliases="prepend-description prepend-body")
CHECK = Option("check", values.name, "TASK", "tick a task", aliases="tick check-off", many=True, plural_splits=True)
UNCHECK = CHECK.but(name="uncheck", help="untick one", aliases="untick")

_EDITS: tuple[Option[Any], ...] = (OLD, CUT, APPEND, PREPEND, CHECK, UNCHECK)
TEXT_OPTIONS: tuple[Option[Any], ...] = (
    *(DESCRIPTION_FILE, OLD, NEW, CUT, REPLACE_ALL, APPEND, PREPEND, CHECK, UNCHECK),
    SECTION.but(help="edit or replace only that section"),
    *hidden(file_option(APPEND, "append-file"), file_option(PREPEND, "prepend-file")),
)
SHIFTS = {
    name: Option(
        f"shift-{name}",
        dates.shift,
        "SPAN",
        f"move the {name} date from where it stands: 2w, -3d, 1mo",
        aliases=f"shift-{name}-date shift-{name}-by {name}-shift {aliases}",
    )
    for name, aliases in {"due": "shift postpone postpone-by extend-due delay-due", "start": "", "target": ""}.items()
}
"""By the name of the field that each moves."""


def changes_of(kind: Kind, options: Options) -> list[FieldChange]:
    """What the line asks of the kind's fields. A set gains the members that are named, and `none` empties it."""
    changes = []
    options = options.without(DESCRIPTION) if SECTION in options else options  # replacing one section is an edit
    for field in kind.fields.values():
        modes = [(field.option, Mode.SET)]
        if field.is_many and field.option:
            adding = Mode.SET if None in options.all(field.option) else Mode.ADD
            modes = [(field.option, adding), (field.replacing, Mode.SET), (field.removing, Mode.REMOVE)]
        if field.option and (shift := SHIFTS.get(field.name)) and shift in options:
            if field.option in options:
                raise display.conflict(field.option, shift)
            modes = [(shift, Mode.SHIFT)]
        changes += [
            FieldChange(field, options.all(option), mode) for option, mode in modes if option and option in options
        ]
    return changes


def paired(options: Options, main: Option[str], detail: Option[str]) -> dict[str, str | None]:
    """Each value of a repeated flag, with the one in the same place among those of `detail`."""
    firsts, details = options.all(main), options.all(detail)
    if details and len(details) != len(firsts):
        message = f"There are {len(details)} of {detail.flag} and {len(firsts)} of {main.flag}."
        hint = f"Give them in pairs: {main.flag} {main.metavar} {detail.flag} {detail.metavar}"
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=detail.flag, hint=hint)
    pairs: dict[str, str | None] = {}
    for first, second in zip_longest(firsts, details):
        if pairs.setdefault(first, second) != second:
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, f"{first} is given two of {detail.flag}.", param=detail.flag)
    return pairs


def edits_of(options: Options) -> list[text_edits.Edit]:
    """Return the edits to the description that the line asks for, confined to one section under --section."""
    edits = _partial_edits(options)
    if SECTION not in options:
        return edits
    if DESCRIPTION in options:
        return [text_edits.replace_section(options[SECTION], options[DESCRIPTION])]
    if not edits:
        hint = "Say what to do there: --append TEXT, --prepend TEXT, --old TEXT --new TEXT, or --description TEXT"
        raise LqlError(Fault.MISSING_ARGUMENT, "--section needs a change of text.", param=SECTION.flag, hint=hint)
    return [text_edits.within_section(options[SECTION], edits)]


def _partial_edits(options: Options) -> list[text_edits.Edit]:
    olds, news = options.all(OLD), options.all(NEW)
    if len(olds) != len(news) or (REPLACE_ALL in options and not (olds or CUT in options)):
        hint = "Give them in pairs: --old TEXT --new TEXT. To delete a passage: --cut TEXT"
        param = NEW.flag if len(olds) > len(news) else OLD.flag
        raise LqlError(Fault.MISSING_ARGUMENT, "Each --old needs a --new.", param=param, hint=hint)
    if partial := next((option for option in _EDITS if option in options and DESCRIPTION in options), None):
        raise display.conflict(DESCRIPTION, partial, "one replaces the whole text")
    return [
        *(text_edits.replace(old, new, everywhere=REPLACE_ALL in options) for old, new in zip(olds, news, strict=True)),
        *(text_edits.replace(old, "", everywhere=REPLACE_ALL in options) for old in options.all(CUT)),
        *(
            text_edits.tick(task, checked=option is CHECK)
            for option in (CHECK, UNCHECK)
            for task in options.all(option)
        ),
        *map(text_edits.prepend, options.all(PREPEND)),
        *map(text_edits.append, options.all(APPEND)),
    ]


def updating(session: Session, options: Options, kind: Kind, also: Sequence[FieldChange] = ()) -> Callable[..., Update]:
    """Checks the line now, and makes a fresh update for each attempt at a plan."""
    expected = options.all(expect_option(kind))
    wanted, edits = [*changes_of(kind, options), *also], edits_of(options)
    return partial(Update, session.linear, kind, wanted, edits, expected, on_detaching(session))


def on_detaching(session: Session) -> Callable[[str], None]:
    """What to do with the news that a change may detach inline comments: no undo could put them back."""

    def refuse(risk: str) -> None:
        hint = f"Nothing was written. Resolve those comments first, or add {DETACH_COMMENTS.flag}."
        raise LqlError(Fault.MISSING_ARGUMENT, risk, param=DETACH_COMMENTS.flag, hint=hint)

    return session.console.warn if DETACH_COMMENTS in session.options else refuse


def run_naming(
    session: Session,
    expected: Mapping[Kind, Sequence[str]],
    planner: Callable[[Sequence[reads.Read]], steps.Plan],
    locks: Sequence[str] = (),
) -> Outcome:
    """Run a write that may make, rename or move objects of those kinds, unless a name is taken where it would be.

    `expected` are the names that the line lets one foresee. `planner` sends the reads that it is given with its own.
    """
    options, must_be_new = session.options, IF_NEW in session.options
    rules = {kind: kind.unique for kind in expected if kind.unique}
    if must_be_new:
        rules = {kind: unique._replace(within="", is_enforced=True) for kind, unique in rules.items()}
    rules = {kind: unique for kind, unique in rules.items() if unique.is_enforced or FORCE not in options}

    def plan() -> steps.Plan:
        checks = [TakenNames(kind, unique, expected[kind]) for kind, unique in rules.items()]
        planned = planner([read for check in checks for read in check.reads])
        for check in checks:
            makes_second = AGAIN in options and not check.unique.is_enforced
            checked = [step for step in planned.steps if not (makes_second and step.action is steps.Action.CREATE)]
            session.linear.read(*check.further_reads(checked))
            if taken := check.error(checked):
                return planned._replace(taken=_not_new(session, taken) if must_be_new else taken)
        return planned

    # Of two agents that give one name at once, the second must see what the first did.
    names_locked = [f"name:{kind.root}:{plain(name)}" for kind in rules for name in expected[kind]]
    return session.writer.run(plan, [*locks, *names_locked])


def _not_new(session: Session, taken: LqlError) -> LqlError:
    noun = session.command.name.removesuffix(" create")
    hint = f"For a second one, say create {FORCE.flag} in place of add. To change it: lql {noun} update --help"
    return LqlError(Fault.ALREADY_EXISTS, taken.message, hint=hint, **taken.details)


def names_given(options: Options, targets: Targets) -> Sequence[str]:
    """The names that an update gives: the new one, or for a move the words that name the targets."""
    fields, unique = targets.kind.fields, targets.kind.unique
    if unique is None:
        return []
    changed = {change.field: change.words for change in changes_of(targets.kind, options)}
    moves = any(fields[name] in changed for name in unique.within.split())
    return changed.get(fields[unique.field]) or (targets.refs if moves else [])


def create(session: Session, options: Options, kind: Kind, label: str) -> Outcome:
    planner = partial(plan_create, session.linear, kind, label, changes_of(kind, options))
    return run_naming(session, {kind: [label]}, planner)


def update(session: Session, options: Options, targets: Targets, also: Sequence[FieldChange] = ()) -> Outcome:
    change, expected = updating(session, options, targets.kind, also), {targets.kind: names_given(options, targets)}
    return run_naming(
        session, expected, lambda more: plan_update(session.linear, targets, change(), more), targets.locks
    )


def each(session: Session, targets: Targets, step: Callable[[Node], steps.Step], select: Selection = ()) -> Outcome:
    """One step for each target."""
    selection = [*targets.kind.write_selection(), *select]

    def plan() -> steps.Plan:
        return with_cascades(session.linear, plan_each(session.linear, targets, selection, lambda node: [step(node)]))

    return session.writer.run(plan, targets.locks)


def remove(session: Session, targets: Targets, check: Callable[[Node], None] = lambda _: None) -> Outcome:
    """Delete the targets that pass `check`. The receipt of one that is gone for good names what has lost it."""
    kind, facts = targets.kind, {}

    def step(node: Node) -> steps.Step:
        check(node)
        removing = steps.removing(kind, node)
        if IF_UNUSED in session.options:
            _refuse_if_used(session, removing)
        elif removing.erases and (users := _users_of(session, removing)):
            facts[removing.label] = {"removed_from": users}
        return removing

    return each(session, targets, step, kind.body.select if kind.body else ())._replace(facts=facts)


def _users_of(session: Session, step: steps.Step) -> list[str]:
    from lql.writes.dependents import read_of

    if not step.kind.dependents:
        return []
    users = step.kind.dependents[0]
    session.linear.read(read := read_of(step, users, _MOST_USERS_NAMED))
    return [str(node[users.label]) for node in read.nodes] + ["and more"] * read.has_more


def _refuse_if_used(session: Session, step: steps.Step) -> None:
    from lql.writes.dependents import checks_for_dependents

    checks = list(checks_for_dependents(step, ()))
    session.linear.read(*(check.read for check in checks))
    if use := next(filter(None, (check.finding() for check in checks)), None):
        message = f"{step.label} is in use: it {use}. Nothing was changed."
        hint = "To delete it all the same, say delete in place of remove. To take it off an issue: lql update --help"
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint=hint)


def receipt(session: Session, outcome: Outcome, *, batch: bool = False) -> Result:
    """The receipt, with any of the object's own fields that --fields or --jq asks for."""
    _warn_of_trashed_owners(session, outcome)
    result = receipts.result(outcome, batch=batch)._replace(source=outcome)
    rows = result.rows
    options, kind = session.options, session.command.kind
    if kind is None or not (FIELDS in options or JQ in options):
        return result
    asked = display.columns(kind, options, ())
    own = {name: field for name, field in asked.items() if name != "id"}
    nodes = reread(session, outcome, kind, kind.selection(own.values())) if own else [None] * len(rows)
    rows = [row | (display.row(node, own) if node else {}) for row, node in zip(rows, nodes, strict=True)]
    if outcome.dry_run:  # what was read is still as before
        foreseen = ({each["field"]: each["after"] for each in row.get("changes") or ()} for row in rows)
        rows = [
            row | {name: new[name] for name in own.keys() & new if not own[name].is_long_text}
            for row, new in zip(rows, foreseen, strict=True)
        ]
    if FIELDS in options:
        rows = [{name: row.get(name) for name in [*options.all(FIELDS), *row.keys() & _ALWAYS_SHOWN]} for row in rows]
    return result.with_rows(rows)


def undo_receipt(session: Session, outcome: Outcome, *, batch: bool = False) -> Result:
    kept = {name: outcome.facts.get(name, {}) | each for name, each in _members_kept(session, outcome).items()}
    return receipt(session, outcome._replace(facts={**outcome.facts, **kept}), batch=batch)


def _warn_of_trashed_owners(session: Session, outcome: Outcome) -> None:
    """A comment needs no read first, so only Linear's answer shows that its issue is in the trash."""
    for step in (step for step in outcome.steps if step.kind.attached and step.action is steps.Action.CREATE):
        for owner in outcome.nodes.get(step.uuid, {}).values():
            if isinstance(owner, dict) and owner.get("trashed"):
                session.console.warn(f"{owner['identifier']} is in the trash; lql restore brings it back")


def _members_kept(session: Session, outcome: Outcome) -> dict[str, Row]:
    """Linear subscribes whoever is assigned, and leaves them subscribed. An undo that takes one off says so."""
    found = []
    for step in (step for step in outcome.steps if step.action is steps.Action.UPDATE):
        fields = step.kind.fields
        for gaining in (field for field in fields.values() if isinstance(field, References) and field.gains_members):
            alike = (name for name in step.want if fields[name].names is gaining.names and not fields[name].is_many)
            if taken_off := [step.before[name] for name in alike if step.before[name].value]:
                found.append((step, gaining, taken_off, reads.One(step.kind, step.uuid, ("id", *gaining.select))))
    session.linear.read(*(read for *_, read in found))
    return {
        step.label: {f"kept_{gaining.name}": kept}
        for step, gaining, taken_off, read in found
        if (kept := [each.shown for each in taken_off if read.node and each.value in gaining.stored(read.node)])
    }


def reread(session: Session, outcome: Outcome, kind: Kind, selection: Selection) -> list[Node | None]:
    """For each receipt, its object of that kind as it is now. One that a dry run would have made is None."""
    wanted = [reads.One(kind, uuid, selection) if uuid else None for uuid in written_uuids(outcome, kind)]
    session.linear.read(*filter(None, wanted))
    return [read.node if read else None for read in wanted]


def written_uuids(outcome: Outcome, kind: Kind) -> list[str]:
    def exists(step: steps.Step) -> bool:
        return step.kind is kind and (step.state.committed or step.action is not steps.Action.CREATE)

    return [next((step.uuid for step in each.steps if exists(step)), "") for each in receipts.receipts(outcome.steps)]
