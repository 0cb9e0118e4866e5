"""`lql start`, `close`, `cancel` and `reopen`: updates that move issues to a type of state."""

from functools import partial
from typing import Any

from lql.issues import issue_targets
from lql.issues.git_branch import BRANCH
from lql.issues.issue_options import LINKS, URL
from lql.issues.update import COMMENT, EXPECT, REASON, UPDATE, run_update
from lql.model.command import Command
from lql.model.issue import ASSIGNEE, DESCRIPTION, STATE, TEAM, TITLE
from lql.model.options import Option
from lql.objects.options import DESCRIPTION_FILE

_MOVE = TEAM.but(echo="set-team", shared={})
"""After these verbs --team says where the issue is, so a move has a name of its own."""


def _transition(name: str, state_type: str, summary: str, *own: Option[Any]) -> Command:
    shown = (
        *[LINKS["duplicate-of"]] * (REASON in own),
        STATE,
        ASSIGNEE,
        COMMENT,
        URL,
        EXPECT,
        issue_targets.WHERE,
        issue_targets.MAX,
    )
    # Here --body is a closing remark or, as -b, a branch: never a new description.
    kept = [
        _MOVE if option.name == TEAM.name else option
        for option in UPDATE.options
        if option not in (TITLE, DESCRIPTION, DESCRIPTION_FILE)
    ]
    return UPDATE._replace(
        name=name,
        summary=f"{summary} It takes the flags of update, except those that replace the title, description or team.",
        run=partial(run_update, state_type=state_type),
        examples=(f"lql {name} PROD-42",),
        options=(
            *own,
            *(option if option in shown or option.hidden else option.but(help="") for option in kept),
        ),
        spare=(STATE, COMMENT),
        one_of=(),
    )


COMMANDS = (
    _transition("start", "started", "Move issues to their team's first started state.", BRANCH),
    _transition("close", "completed", "Move issues to their team's first completed state.", REASON),
    _transition("cancel", "canceled", "Move issues to their team's first canceled state."),
    _transition("reopen", "unstarted", "Move closed issues to their team's first unstarted state."),
)
