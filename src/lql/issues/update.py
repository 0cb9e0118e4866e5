"""`lql update`: changes to issues."""

import re
from typing import Any

from lql.errors import Fault, LqlError
from lql.issues import comment_steps, issue_steps, issue_targets
from lql.issues.git_branch import GitBranch
from lql.issues.issue_options import FIELD_OPTIONS, LINKS, UNLINKS, links_of, show_state_name
from lql.issues.issue_targets import IssueTargets
from lql.issues.side_effects import SideEffects
from lql.linear import names
from lql.model import values
from lql.model.command import Command, Risk
from lql.model.conditions.tree import all_of, fields_in
from lql.model.issue import (
    ASSIGNEE,
    CYCLE,
    ISSUE,
    LABEL,
    PRIORITY,
    PROJECT,
    REMOVE_LABEL,
    SET_LABELS,
    STATE,
    TEAM,
    TITLE,
)
from lql.model.kinds.common import BODY
from lql.model.name_rules import (
    PROJECT_NAMES,
    STATE_NAMES,
    TEAM_NAMES,
)
from lql.model.options import Option, Options, file_option
from lql.model.results import Result
from lql.model.words import fold
from lql.objects import display, mutate, selecting
from lql.objects.options import IDS, hidden
from lql.objects.plan.field_changes import FieldChange
from lql.objects.plan.objects import Targets
from lql.runtime.session import Session
from lql.writes.steps import Plan

_A_CYCLE = r"(?i)(?:the )?(current|this|next|previous) (?:cycle|sprint)"
EXPECT = selecting.expect_option(ISSUE)
_STATE = ISSUE.fields["state"]
_LABEL_MODE = Option(
    "label-mode",
    values.choice({"add": "adding", "remove": "removing", "overwrite": "overwriting replace replacing"}),
    "MODE",
    aliases="label-by",
)
COMMENT = BODY.but(
    name="comment",
    help="also post a comment",
    aliases="message note discussion",
    shared={"c": None, "m": lambda text: len(text.split()) > 2},  # a shorter one is gh's milestone
    fits=lambda text: len(text.split()) > 1,
)
TO = Option("to", values.name, "STATE|TEAM", aliases="move-to")
_IN_TEAM = TEAM.but(help="")
"""After a verb that names another change, --team says where the issue is, and never moves it."""
REASON = Option(
    "reason",
    values.choice({"completed": "done fixed resolved", "canceled": "cancelled notplanned wontfix", "duplicate": ""}),
    "WHY",
    "completed (default), canceled or duplicate",
    aliases="as resolution",
    implies=dict.fromkeys(("wontfix", "not-planned"), "canceled"),
    shared={"r": None},
)


def run_update(session: Session, options: Options, state_type: str | None = None) -> Result:
    options, also = _with_label_mode(options), []
    _refuse_unclear_team(session, options, is_transition=state_type is not None)
    if TO in options and (cycle := re.fullmatch(_A_CYCLE, options[TO])) and CYCLE not in options:
        options = options.adding(CYCLE, values.cycle(cycle[1]))
    elif TO in options:
        meant = _destination(session, options[TO])
        if meant in options:
            raise display.conflict(meant, TO)
        if not (meant is TEAM and any(option is _IN_TEAM for option in session.command.options)):
            session.invocation.reread(TO, meant)
        options = options.adding(meant, options[TO])
    if REASON in options and STATE in options:
        raise display.conflict(REASON, STATE)
    if state_type and STATE in options:
        _refuse_contrary_state(session, options[STATE], closes=state_type in values.CLOSED_TYPES)
    if state_type in values.CLOSED_TYPES and LINKS["duplicate-of"] in options:
        state_type = "duplicate"
    state_type = options.get(REASON) or state_type
    if state_type and STATE not in options:
        also.append(
            FieldChange(_STATE, [state_type]) if state_type == "duplicate" else issue_steps.to_state_of_type(state_type)
        )
    targets, change = IssueTargets(session, options), mutate.updating(session, options, ISSUE, also)
    branch, sets_state = GitBranch(session), state_type is not None or STATE in options or bool(links_of(options))
    effects = SideEffects(session, changes_state=sets_state, disturbs=ASSIGNEE in options or TEAM in options)

    def plan(selected: Targets) -> Plan:
        if TITLE in options and issue_targets.is_bulk(options) and len(selected.refs) > 1:
            message = f"--title would give all {len(selected.refs)} matches the same title. Nothing was changed."
            hint = "To select by title, put that in the condition: --where 'title ~ TEXT'"
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=TITLE.flag, hint=hint)
        comment = options.get(COMMENT)
        comment = comment and comment_steps.with_mentions(session.linear, comment, session.console.note)
        links, warn = links_of(options), session.console.warn
        planned = issue_steps.plan_update(session.linear, selected, change(), links, warn, comment, effects.selection)
        _refuse_unasked_move(session, planned)
        return branch.check(effects.inspect(planned, starts=state_type == "started"))

    outcome = targets.write(plan, once=mutate.adds_text(options) or COMMENT in options)
    show_state_name(session, options, outcome)
    for step in outcome.steps:
        if step.error and step.error.fault is Fault.REFUSED:
            if outcome.nodes.get(step.uuid, {}).get("archivedAt"):
                step.error.hint = f"lql unarchive {step.label}"
            elif state_type == "duplicate":
                step.error.hint = f"lql close {step.label} --duplicate-of OTHER"
    moved = branch.switch(outcome)
    facts = {step.label: moved for step in outcome.steps} if moved else effects.unblocked(outcome)
    return targets.receipt(outcome._replace(facts=facts))


def _refuse_unclear_team(session: Session, options: Options, *, is_transition: bool) -> None:
    """In `update --where 'label = Bug' --team ENG --priority 1`, ENG may be where the issues are or where they go.

    It is where they go if the condition names a team of its own, or if nothing else would change.
    """
    if TEAM not in options or not issue_targets.is_bulk(options):
        return
    conditions = [written.condition for written in selecting.written_conditions(ISSUE, options)]
    changes_more = is_transition or any(option in options for option in _CHANGES if option.name != TEAM.name)
    if changes_more and ISSUE.fields["team"] not in fields_in(all_of(conditions)):
        from lql.model.conditions.parser import quote

        team, rest = options[TEAM], session.invocation.options.without(TEAM).given
        readings = ([issue_targets.WHERE.flag, f"team = {quote(team)}"], [TO.flag, team])
        message = f"--team could select the issues of {team}, or move the matches there."
        hint = " or ".join(session.invocation.line(rest, reading) for reading in readings)
        raise LqlError(Fault.AMBIGUOUS_FLAG, message, param=TEAM.flag, hint=hint)


def _refuse_contrary_state(session: Session, word: str, *, closes: bool) -> None:
    """`close --state Backlog` may mean those in the backlog, and never to leave them open."""
    types = values.STATE_WORDS.get(fold(word))
    if types is None:
        types = tuple(
            state["type"] for state in names.resolve(session.linear, {STATE_NAMES: [word]})[STATE_NAMES].matched
        )
    if types and all((each in values.CLOSED_TYPES) != closes for each in types):
        message = f"{word} is {'an open' if closes else 'a closed'} state, so {session.command.name} cannot end there."
        hint = "To write only if the issue is in it, use --expect state=NAME. To move it there, use update."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=STATE.flag, hint=hint)


def _refuse_unasked_move(session: Session, plan: Plan) -> None:
    typed = session.invocation.options
    moved = next((step for step in plan.steps if step.kind is ISSUE and "team" in step.want), None)
    if moved and any(given.option is _IN_TEAM for given in typed):
        message = f"{moved.label} is in {moved.before['team'].shown}, not in {typed[TEAM]}. Nothing was changed."
        line = session.invocation.line(typed.without(TEAM).given)
        hint = f"To move it as well, add {TO.flag} {moved.want['team'].shown}. To leave it where it is: {line}"
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=TEAM.flag, hint=hint)


def _with_label_mode(options: Options) -> Options:
    """`--label-mode remove` makes each --label a --remove-label."""
    meant = {"overwrite": SET_LABELS, "remove": REMOVE_LABEL}.get(options.get(_LABEL_MODE) or "")
    return options.without(LABEL).adding(meant, *options.all(LABEL)) if meant else options


def _destination(session: Session, word: str) -> Option[str]:
    """`move` means a state in one tool and a team or project in another, so the workspace is asked."""
    if values.is_state_word(word):
        return STATE
    places = {STATE: STATE_NAMES, TEAM: TEAM_NAMES, PROJECT: PROJECT_NAMES}
    found = names.resolve(session.linear, {rule: [word] for rule in places.values()})
    meant, *rivals = [option for option, rule in places.items() if found[rule].matched] or [STATE]
    if rivals:
        typed = [given for given in session.invocation.options if given.option is not TO]
        hint = " or ".join(session.invocation.line(typed, [option.flag, word]) for option in (meant, *rivals))
        raise LqlError(
            Fault.AMBIGUOUS_NAME, f"{word!r} is both a {meant.name} and a {rivals[0].name}.", param=TO.flag, hint=hint
        )
    if meant is TEAM:
        session.in_service(word)
    return meant


def _as_change(option: Option[Any]) -> Option[Any]:
    """Here a label is added to those that are there, which the longer name says."""
    if option.name == TEAM.name:  # kubectl's -n only says where the issue is
        return option.but(shared={name: fits for name, fits in option.shared.items() if name != "n"})
    return option.but(echo="add-label") if option.name == LABEL.name else option


_CHANGES: tuple[Option[Any], ...] = (
    *sorted(map(_as_change, FIELD_OPTIONS), key=lambda option: option is not STATE),
    *(*ISSUE.set_options, *mutate.TEXT_OPTIONS, *LINKS.values(), *UNLINKS.values()),
    *(COMMENT, *hidden(file_option(COMMENT, "comment-file")), TO),
)
REWRITES = {
    "from": "--expect state={}",
    **dict.fromkeys(("clear", "unset"), "--clear-{}"),
    "remove-assignee": "--assignee none --expect assignee={}",
    "remove-project": "--project none --expect project={}",
}
UPDATE = Command(
    "update",
    "Change issues. The receipt is what Linear stored; `none` clears a field, and --team moves the issue.",
    run_update,
    (
        "lql update PROD-42 --state Done --remove-label Bug --assignee none",
        'lql update PROD-42 --old "a passage" --new "its replacement"',
        "lql update PROD-43 ENG-7 --assignee me --expect assignee=none",
        "lql update --where 'team = ENG and updated < 60d' --add-label Feature",
    ),
    (*_CHANGES, EXPECT, *issue_targets.OPTIONS, _LABEL_MODE),
    positional=(IDS,),
    required=(IDS,),
    spare=(STATE, PRIORITY),
    one_of=_CHANGES,
    risk=Risk.WRITE,
    kind=ISSUE,
    rewrites=REWRITES,
    valueless={
        "remove-assignee": "--assignee none",
        "remove-project": "--project none",
        "completed": "--state completed",
        "stdin": "--description -",
    },
    advice={
        "": "To change an issue: lql update ID --state Done. To update lql itself: lql upgrade",
        **issue_targets.ADVICE,
        **dict.fromkeys(("add-sub-issue", "add-child"), "Update the child: lql update OTHER --parent ID"),
        **dict.fromkeys(
            ("remove-relation", "remove-link", "unrelate"), "A relation has a command: lql unlink ID OTHER"
        ),
        "archived": "To bring it back: lql unarchive ID. To archive it: lql archive ID",
        "attach": "To show a file in a comment: lql comment ID --attach FILE. As an attachment: lql attach ID FILE",
        **dict.fromkeys(("add-link", "link", "url"), "lql attach ID URL"),
    },
)
ONE_CHANGE = UPDATE._replace(options=tuple(_IN_TEAM if each.name == TEAM.name else each for each in UPDATE.options))
"""The command as a verb such as close or assign takes it."""
COMMANDS = (UPDATE,)
