"""`lql create`: a new issue."""

from collections.abc import Sequence
from typing import Any

from lql.handlers import mutate, rust_receipts
from lql.handlers.issue_options import FIELD_OPTIONS, LINKS, links_of, show_state_name
from lql.handlers.options import DESCRIPTION_FILE
from lql.model.command import Command, Risk, Stdin
from lql.model.issue import DESCRIPTION, ISSUE, LABEL, PARENT, PROJECT, TEAM, TITLE
from lql.model.options import Option, Options, switch
from lql.model.results import Result
from lql.runtime.session import Session
from lql.writes.plan import issues

FORCE = switch("force", "skip the search for similar issues", aliases="no-duplicate-check")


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
    return issues.Draft(options[TITLE], mutate.changes_of(ISSUE, options), links_of(options))


def _create(session: Session, options: Options) -> Result:
    draft = draft_of(session, options)
    warn = None if FORCE in options else session.console.warn
    outcome = session.writer.run(lambda: issues.plan_create(session.linear, draft, warn), once=True)
    show_state_name(session, options, outcome)
    return rust_receipts.of_issues(session, outcome)


CREATE = Command(
    "create",
    "Create an issue. It warns of similar open ones, and reads the description from a pipe.",
    _create,
    (
        'lql create "Fix auth" --team PROD --label Bug --assignee me --due friday -d "Markdown"',
        'lql create "Add a test" --parent PROD-42 --blocked-by ENG-7',
    ),
    (*(option for option in FIELD_OPTIONS if option is not TITLE), DESCRIPTION_FILE, *LINKS.values(), FORCE),
    positional=(TITLE,),
    required=(TITLE,),
    spare=(TEAM,),
    risk=Risk.WRITE,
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
COMMANDS = (CREATE,)
