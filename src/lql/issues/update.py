"""`lql update`: changes to issues."""

import re
from collections.abc import Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.issues import comment_steps, issue_steps, issue_targets, manual_order, relation_steps
from lql.issues.destinations import TO
from lql.issues.git_branch import GitBranch
from lql.issues.issue_options import FIELD_OPTIONS, LINKS, UNLINKS, UNRELATE, URL, URL_TITLE, links_of, show_state_name
from lql.issues.issue_targets import IssueTargets
from lql.issues.side_effects import SideEffects
from lql.linear import names
from lql.model import dates, values
from lql.model.command import CLEAR, Command, Risk
from lql.model.issue import (
    ASSIGNEE,
    DELEGATE,
    DUE,
    ISSUE,
    LABEL,
    PRIORITY,
    STATE,
    TEAM,
    TITLE,
)
from lql.model.kinds.common import BODY
from lql.model.name_rules import (
    STATE_NAMES,
)
from lql.model.options import Option, Options, Role, file_option
from lql.model.results import Result
from lql.model.words import fold
from lql.objects import display, mutate, selecting
from lql.objects.options import IDS, hidden
from lql.objects.plan.field_changes import FieldChange, Mode, Resolver
from lql.objects.plan.objects import Targets
from lql.runtime.session import Session
from lql.writes.steps import Plan
from lql.writes.writer import Outcome

EXPECT = selecting.expect_option(ISSUE)
SHIFT_DUE = mutate.SHIFTS["due"]
_STATE = ISSUE.fields["state"]
COMMENT = BODY.but(
    name="comment",
    help="also post a comment",
    aliases="message note discussion",
    shared={"c": None, "m": lambda text: len(text.split()) > 2},  # a shorter one is gh's milestone
    fits=lambda text: len(text.split()) > 1 and not re.match(r"(?i)duplicate of \w+-\d+$", text),
)
REASON = Option(
    "reason",
    values.choice(
        {"completed": "done fixed resolved", "canceled": "cancelled notplanned wontfix wontdo", "duplicate": ""}
    ),
    "WHY",
    "completed (default), canceled or duplicate",
    aliases="as resolution",
    implies=dict.fromkeys(("wontfix", "not-planned"), "canceled"),
    shared={"r": None},
)


class IssueUpdate:
    """The request of `update`, from a line or from a file. Making one checks it."""

    def __init__(
        self, session: Session, options: Options, also: Sequence[FieldChange] = (), *, changes_state: bool = False
    ) -> None:
        self._session, self._comment = session, options.get(COMMENT)
        self._update, self.links = mutate.updating(session, options, ISSUE, also), links_of(options)
        self._urls = mutate.paired(options, URL, URL_TITLE)
        if self._urls and URL_TITLE not in options and TITLE in options:
            session.console.note(f"{TITLE.flag} renames the issue; a link is named with {URL_TITLE.flag}")
        self.changes = mutate.changes_of(ISSUE, options)
        changes_state = changes_state or STATE in options or bool(self.links)
        self.effects = SideEffects(
            session, changes_state=changes_state, disturbs=any(each in options for each in (ASSIGNEE, DELEGATE, TEAM))
        )

    def change(self, resolver: Resolver | None = None) -> issue_steps.Change:
        """A fresh one for each attempt at a plan."""
        linear, console = self._session.linear, self._session.console
        comment = self._comment and comment_steps.with_mentions(linear, self._comment, console.note)
        update = self._update(resolver=resolver)
        return issue_steps.Change(update, self.links, console.warn, comment, self.effects.selection, self._urls)


def run_update(session: Session, options: Options, state_type: str | None = None) -> Result:
    also = []
    if REASON in options and STATE in options:
        raise display.conflict(REASON, STATE)
    if state_type and STATE in options:
        _refuse_contrary_state(session, options[STATE], state_type)
    if state_type in values.CLOSED_TYPES and LINKS["duplicate-of"] in options:
        state_type = "duplicate"
    state_type = options.get(REASON) or state_type
    if state_type and STATE not in options:
        also.append(
            FieldChange(_STATE, [state_type]) if state_type == "duplicate" else issue_steps.to_state_of_type(state_type)
        )
    targets, branch = IssueTargets(session, options), GitBranch(session)
    if state_type == "unstarted" and targets.are_only_open:
        message = "A condition selects open issues unless it says otherwise, so there would be none to reopen."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, hint=session.request.line(ending=["--include-closed"]))
    is_bulk_shift = SHIFT_DUE in options and issue_targets.is_bulk(options) and DUE not in options
    if is_bulk_shift:
        also.append(_shift_of_dated(options[SHIFT_DUE]))
        options = options.without(SHIFT_DUE)
    update = IssueUpdate(session, options, also, changes_state=state_type is not None)
    effects = update.effects

    def plan(selected: Targets) -> Plan:
        if TITLE in options and issue_targets.is_bulk(options) and len(selected.refs) > 1:
            message = f"--title would give all {len(selected.refs)} matches the same title. Nothing was changed."
            hint = "To select by title, put that in the condition: --where 'title ~ TEXT'"
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=TITLE.flag, hint=hint)
        request = update
        if options.only(*manual_order.OPTIONS).given:
            placed = manual_order.changes(session, options, selected.refs)
            request = IssueUpdate(session, options, [*also, *placed], changes_state=state_type is not None)
        planned = issue_steps.plan_update(session.linear, selected, request.change())
        return branch.check(effects.inspect(planned, starts=state_type == "started"))

    outcome = targets.write(plan)
    show_state_name(session, options, outcome)
    _note_counted_from_today(session, options, outcome)
    for step in outcome.steps:
        if step.error and step.error.fault is Fault.REFUSED:
            if outcome.nodes.get(step.uuid, {}).get("archivedAt"):
                step.error.hint = f"lql unarchive {step.label}"
            elif state_type == "duplicate" and "state" in step.want:
                step.error.hint = f"lql close {step.label} --duplicate-of OTHER"
    own = (step for step in outcome.steps if is_bulk_shift and step.kind is ISSUE and "due" in step.before)
    if undated := [step.label for step in own if not step.before["due"].value]:
        session.console.note(f"no due date to shift: {' '.join(undated)}")
    for remark in relation_steps.left_closed(session.linear, outcome.steps):
        session.console.warn(remark)
    effects.warn_of_loose_ends(outcome, state_type)
    moved = branch.switch(outcome)
    facts = {step.label: moved for step in outcome.steps} if moved else effects.unblocked(outcome)
    facts = {**facts, **{name: {**facts.get(name, {}), "skipped": ["no due date"]} for name in undated}}
    return targets.receipt(outcome._replace(facts=facts))


def _note_counted_from_today(session: Session, options: Options, outcome: Outcome) -> None:
    """`--due +2w` on an issue that has a date may have been meant as two weeks later."""
    had_date = any("due" in step.want and step.before["due"].value for step in outcome.steps)
    if had_date and isinstance(options.get(DUE), dates.FromToday):
        session.console.note(f"{DUE.flag} counts from today; {SHIFT_DUE.flag} moves a date from where it stands")


def _shift_of_dated(by: str) -> FieldChange:
    """A condition may select issues that have no date. Unlike one that is named, such an issue is no mistake."""
    due = ISSUE.fields["due"]
    return FieldChange(due, [by], Mode.SHIFT, skip_if=lambda issue: not due.stored(issue))


def _refuse_contrary_state(session: Session, word: str, verbs_type: str) -> None:
    """`close --state Backlog` may mean those in the backlog, and never to leave them open."""
    types = values.STATE_WORDS.get(fold(word))
    if types is None:
        types = tuple(
            state["type"] for state in names.resolve(session.linear, {STATE_NAMES: [word]})[STATE_NAMES].matched
        )
    closes = verbs_type in values.CLOSED_TYPES
    if verbs_type == "canceled" and set(types) == {"completed"}:
        message, hint = f"{word} is a completed state, so cancel cannot end there.", "To complete it, use close."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=STATE.flag, hint=hint)
    if types and all((each in values.CLOSED_TYPES) != closes for each in types):
        message = f"{word} is {'an open' if closes else 'a closed'} state, so {session.command.name} cannot end there."
        hint = "To write only if the issue is in it, use --expect state=NAME. To move it there, use update."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=STATE.flag, hint=hint)


def _only_adding(text: str) -> str:
    if text.lower() not in ("add", "adding"):
        hint = "Say it with the flag: --add-label, --remove-label or --set-labels."
        raise LqlError(Fault.INVALID_VALUE, "--label always adds.", hint=hint)
    return "add"


_LABEL_MODE = Option("label-mode", _only_adding, "MODE", aliases="label-by", role=Role.OUTPUT)
"""In another tool, this says what --label does."""


def _as_change(option: Option[Any]) -> Option[Any]:
    """Here a label is added to those that are there, which the longer name says."""
    if option.name == TEAM.name:  # kubectl's -n only says where the issue is
        return option.but(shared={name: fits for name, fits in option.shared.items() if name != "n"})
    return option.but(echo="add-label") if option.name == LABEL.name else option


_CHANGES: tuple[Option[Any], ...] = (
    *sorted(map(_as_change, FIELD_OPTIONS), key=lambda option: option is not STATE),
    *(*ISSUE.set_options, *mutate.TEXT_OPTIONS, *LINKS.values(), *UNLINKS.values()),
    *(UNRELATE, URL, URL_TITLE, SHIFT_DUE),
    *(COMMENT, *hidden(file_option(COMMENT, "comment-file")), TO, *manual_order.OPTIONS),
)
UPDATE = Command(
    "update",
    "Change issues. The receipt is what Linear stored; `none` clears a field, and --team moves the issue.",
    run_update,
    (
        "lql update PROD-42 --state Done --remove-label Bug --assignee none",
        'lql update PROD-42 --old "a passage" --new "its replacement"',
        "lql update PROD-43 ENG-7 --assignee me --expect assignee=none",
        "lql update --where 'team = ENG and updated < -60d' --add-label Feature",
    ),
    (*_CHANGES, mutate.DETACH_COMMENTS, EXPECT, *issue_targets.OPTIONS, CLEAR, _LABEL_MODE),
    positional=(IDS,),
    required=(IDS,),
    spare=(STATE, PRIORITY),
    one_of=_CHANGES,
    risk=Risk.WRITE,
    kind=ISSUE,
)
COMMANDS = (UPDATE,)
