"""Writing issues: create and update, the four changes of state, the archive and the trash."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from lql.errors import Fault, LqlError
from lql.handlers import display, mutate
from lql.handlers.mutate import EXPECT
from lql.handlers.options import DESCRIPTION_FILE, IDS, hidden
from lql.linear import names
from lql.model import values
from lql.model.command import Command, Stdin
from lql.model.fields import Node
from lql.model.issue import ASSIGNEE, DESCRIPTION, ISSUE, LABEL, PARENT, PRIORITY, PROJECT, STATE, TEAM, TITLE
from lql.model.kinds import BODY
from lql.model.options import Option, Options, file_option, switch
from lql.model.results import Result
from lql.runtime.session import Session
from lql.writes import steps
from lql.writes.plan import comments, issues
from lql.writes.plan.field_changes import Mode, Wish
from lql.writes.plan.objects import Targets
from lql.writes.plan.relations import Link
from lql.writes.steps import Action, Plan, Step
from lql.writes.writer import Outcome

_LABELS, _STATE = ISSUE.fields["labels"], ISSUE.fields["state"]


def _link_option(name: str, help: str, aliases: str = "") -> Option[str]:
    return Option(name, values.issue, "ID", help, aliases=aliases, opposite=f"remove-{name}", split=True)


LINKS = {
    "blocks": _link_option("blocks", "an issue that this one blocks", "blocking"),
    "blocked-by": _link_option("blocked-by", "an issue that blocks this one", "depends-on blockers dependency"),
    "related": _link_option("related-to", "a related issue", "related relates-to relates"),
    "duplicate-of": _link_option("duplicate-of", "the issue that this one repeats", "duplicates"),
}
_UNLINKS = {word: _link_option(f"remove-{option.name}", "") for word, option in LINKS.items()}
REMOVE_LABEL = Option(
    "remove-label",
    values.name,
    "NAME",
    "take a label off",
    aliases="unlabel untag rm-label delete-label remove-tag",
    many=True,
)
SET_LABELS = Option(
    "set-labels", values.name, "A,B", "replace all labels", aliases="replace-labels", many=True, clears=True
)
_LABEL_MODE = Option(
    "label-mode",
    values.choice({"add": "adding", "remove": "removing", "overwrite": "overwriting replace replacing"}),
    "MODE",
    aliases="label-by",
)
COMMENT = BODY.but(
    name="comment",
    help="also post a comment",
    aliases="message note",
    shared={"c": None, "m": lambda text: len(text.split()) > 2},  # a shorter one is gh's milestone
    fits=lambda text: len(text.split()) > 1,
)
TO = Option("to", values.name, "STATE|TEAM", aliases="move-to")
FORCE = switch("force", "skip the search for similar issues", aliases="no-duplicate-check")
REASON = Option(
    "reason",
    values.choice({"completed": "done fixed resolved", "canceled": "cancelled notplanned wontfix", "duplicate": ""}),
    "WHY",
    "completed (default), canceled or duplicate",
    aliases="as resolution",
    implies=dict.fromkeys(("wontfix", "not-planned"), "canceled"),
    shared={"r": None},
)


def draft_of(session: Session, options: Options) -> issues.Draft:
    """The folder's project and labels each yield to their own flag, and naming a team or a parent drops them all."""
    if TEAM not in options and options.get(PARENT) is None:
        context, team = session.settings.context, session.detected_team()
        usual: dict[Option[Any], Sequence[str | None]] = {
            TEAM: [team],
            PROJECT: [context.project],
            LABEL: context.labels,
        }
        for option, words in usual.items():
            options = options if option in options else options.adding(option, *filter(None, words))
    return issues.Draft(options[TITLE], mutate.wishes_of(ISSUE, options), _links(options))


def _links(options: Options) -> list[Link]:
    links = []
    for word, adding in LINKS.items():
        added, removed = options.all(adding), options.all(_UNLINKS[word])
        if set(added) & set(removed):
            raise display.conflict(adding, _UNLINKS[word])
        links += [Link(word, ref) for ref in added] + [Link(word, ref, remove=True) for ref in removed]
    return links


def _create(session: Session, options: Options) -> Result:
    draft = draft_of(session, options)
    warn = None if FORCE in options else session.console.warn
    outcome = session.writer.run(lambda: issues.plan_create(session.linear, draft, warn), once=True)
    _show_state_name(session, options, outcome)
    return mutate.issue_receipt(session, outcome)


def _update(session: Session, options: Options, state_type: str | None = None) -> Result:
    options, also = _label_wishes(options)
    if TO in options:
        meant = _destination(session, options[TO])
        if meant in options:
            raise display.conflict(meant, TO)
        session.invocation.reread(TO, meant)
        options = options.adding(meant, options[TO])
    if REASON in options and STATE in options:
        raise display.conflict(REASON, STATE)
    if state_type in values.CLOSED_TYPES and LINKS["duplicate-of"] in options:
        state_type = "duplicate"
    state_type = options.get(REASON) or state_type
    if state_type and STATE not in options:
        also.append(Wish(_STATE, [state_type], Mode.SET if state_type == "duplicate" else Mode.FIRST_OF_TYPE))
    targets, change = Targets(ISSUE, options.all(IDS)), mutate.updating(session, options, ISSUE, also)

    def plan() -> Plan:
        comment = options.get(COMMENT)
        comment = comment and comments.with_mentions(session.linear, comment, session.console.note)
        return issues.plan_update(session.linear, targets, change(), _links(options), comment)

    outcome = session.writer.run(plan, targets.locks, once=mutate.adds_text(options) or COMMENT in options)
    _show_state_name(session, options, outcome)
    for step in outcome.steps:
        if step.error and step.error.fault is Fault.REFUSED:
            if outcome.nodes.get(step.uuid, {}).get("archivedAt"):
                step.error.hint = f"lql unarchive {step.label}"
            elif state_type == "duplicate":
                step.error.hint = f"lql close {step.label} --duplicate-of OTHER"
    return mutate.issue_receipt(session, outcome, batch=session.is_batch(IDS))


def _label_wishes(options: Options) -> tuple[Options, list[Wish]]:
    if meant := {"overwrite": SET_LABELS, "remove": REMOVE_LABEL}.get(options.get(_LABEL_MODE) or ""):
        options = options.without(LABEL).adding(meant, *options.all(LABEL))
    modes = {SET_LABELS: Mode.SET, REMOVE_LABEL: Mode.REMOVE}
    return options, [Wish(_LABELS, options.all(option), mode) for option, mode in modes.items() if option in options]


def _destination(session: Session, word: str) -> Option[str]:
    """`move` means a state in one tool and a team or project in another, so the workspace is asked."""
    if values.is_state_word(word):
        return STATE
    places = (STATE, TEAM, PROJECT)
    found = names.look_up(session.linear, {option.name: [word] for option in places})
    meant, *rivals = [option for option in places if found[option.name].matched] or [STATE]
    if rivals:
        typed = [given for given in session.invocation.options if given.option is not TO]
        hint = " or ".join(session.invocation.line(typed, [option.flag, word]) for option in (meant, *rivals))
        raise LqlError(
            Fault.AMBIGUOUS_NAME, f"{word!r} is both a {meant.name} and a {rivals[0].name}.", param=TO.flag, hint=hint
        )
    if meant is TEAM:
        session.in_service(word)
    return meant


def _show_state_name(session: Session, options: Options, outcome: Outcome) -> None:
    matched = {step.want["state"].shown for step in outcome.steps if "state" in step.want}
    if STATE in options and len(matched) == 1 and options[STATE] not in matched:
        session.invocation.assume(STATE, matched.pop(), instead_of=options[STATE])


def _shelving(name: str, summary: str, step: Any, **declared: Any) -> Command:
    def run(session: Session, options: Options) -> Result:
        outcome = mutate.each(session, Targets(ISSUE, options.all(IDS)), step)
        return mutate.issue_receipt(session, outcome, batch=session.is_batch(IDS))

    examples = (f"lql {name} PROD-43",)
    return Command(
        name, summary, run, examples, positional=(IDS,), required=(IDS,), writes=True, kind=ISSUE, **declared
    )


def _archiving(issue: Node) -> Step:
    return steps.flagging(ISSUE, issue, Action.ARCHIVE, archived=True)


def _restoring(issue: Node) -> Step:
    return steps.flagging(ISSUE, issue, Action.UNARCHIVE, archived=False, trashed=False)


_FIELD_OPTIONS = tuple(option.but(clears=True) if option is LABEL else option for option in ISSUE.options)
_CHANGES: tuple[Option[Any], ...] = (
    *sorted(_FIELD_OPTIONS, key=lambda option: option is not STATE),
    *(REMOVE_LABEL, SET_LABELS, *mutate.TEXT_OPTIONS, *LINKS.values(), *_UNLINKS.values()),
    *(COMMENT, *hidden(file_option(COMMENT, "comment-file")), TO),
)
_REWRITES = {
    "set": "--{}",
    **dict.fromkeys(("clear", "unset"), "--clear-{}"),
    "remove-assignee": "--assignee none --expect assignee={}",
    "remove-project": "--project none --expect project={}",
}

CREATE = Command(
    "create",
    "Create an issue. It warns of similar open ones, and reads the description from a pipe.",
    _create,
    (
        'lql create "Fix auth" --team PROD --label Bug --assignee me --due friday -d "Markdown"',
        'lql create "Add a test" --parent PROD-42 --blocked-by ENG-7',
    ),
    (*(option for option in _FIELD_OPTIONS if option is not TITLE), DESCRIPTION_FILE, *LINKS.values(), FORCE),
    positional=(TITLE,),
    required=(TITLE,),
    spare=(TEAM,),
    writes=True,
    kind=ISSUE,
    stdin=Stdin(DESCRIPTION, 0.2, required=False),
    valueless={
        "id-only": "--jq .id",
        "stdin": "--description -",
        "start": "--state in-progress",
        "no-use-default-template": "",
    },
    advice={
        **dict.fromkeys(("input", "data"), "JSON in a file or a pipe is a plan: lql apply -"),
        "create-label": "Labels are never made in passing: lql labels create NAME",
    },
)
UPDATE = Command(
    "update",
    "Change issues. The receipt is what Linear stored; `none` clears a field, and --team moves the issue.",
    _update,
    (
        "lql update PROD-42 --state Done --remove-label Bug --assignee none",
        'lql update PROD-42 --old "a passage" --new "its replacement"',
        "lql update PROD-43 ENG-7 --assignee me --expect assignee=none",
    ),
    (*_CHANGES, EXPECT, _LABEL_MODE),
    positional=(IDS,),
    required=(IDS,),
    spare=(STATE, PRIORITY),
    one_of=_CHANGES,
    writes=True,
    kind=ISSUE,
    rewrites=_REWRITES,
    valueless={
        "remove-assignee": "--assignee none",
        "remove-project": "--project none",
        "completed": "--state completed",
        "stdin": "--description -",
    },
    advice={
        "": "To change an issue: lql update ID --state Done. To update lql itself: lql upgrade",
        **dict.fromkeys(
            ("filter", "where"), "Select with list, and pipe its identifiers into: lql update - --state NAME"
        ),
        **dict.fromkeys(("add-sub-issue", "add-child"), "Update the child: lql update OTHER --parent ID"),
        **dict.fromkeys(("add-link", "link", "url"), "lql attach ID URL"),
    },
)


def _transition(name: str, state_type: str, summary: str, *own: Option[Any], also: tuple[str, ...] = ()) -> Command:
    shown = (STATE, ASSIGNEE, COMMENT, EXPECT)
    # Here --body is a closing remark or, as -b, a branch: never a new description.
    kept = [option for option in UPDATE.options if option not in (TITLE, DESCRIPTION, DESCRIPTION_FILE)]
    remarks = ("m", "body") if REASON in own else ("m", "body", "reason")
    return UPDATE._replace(
        name=name,
        summary=f"{summary} It takes the flags of update, except those that replace the title or description.",
        run=partial(_update, state_type=state_type),
        examples=(f"lql {name} PROD-42",),
        options=(
            *own,
            *(option if option in shown or option.hidden else option.but(help="") for option in kept),
        ),
        spare=(STATE, COMMENT),
        one_of=(),
        rewrites=_REWRITES | dict.fromkeys(remarks, "--comment={}") | {"body-file": "--comment-file"},
        valueless={"remove-assignee": "--assignee none"},
        also=also,
        advice=dict.fromkeys(
            ("b", "branch", "checkout"), "No git branch is made. For its name: lql view ID --jq .branch"
        ),
    )


COMMANDS = (
    CREATE,
    UPDATE,
    _transition("start", "started", "Move issues to their team's first started state."),
    _transition("close", "completed", "Move issues to their team's first completed state.", REASON),
    _transition("cancel", "canceled", "Move issues to their team's first canceled state."),
    _transition("reopen", "unstarted", "Move closed issues to their team's first unstarted state."),
    _shelving("archive", "Archive issues.", _archiving),
    _shelving("unarchive", "Bring issues back from the archive.", _restoring),
    _shelving(
        "delete", "Move issues to the trash, where Linear keeps them for 30 days.", partial(steps.removing, ISSUE)
    ),
    _shelving("restore", "Bring issues back from the trash.", _restoring, also=("undelete", "untrash")),
)
