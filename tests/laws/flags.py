"""For each flag of each write, a line in which it has something to do.

That is the command's own line with the flag's sample. Where that is refused or changes nothing, the first law's test
fails until the flag has a row here.
"""

import shlex

import pytest

from lql.model.options import Role
from lql.objects.mutate import TEXT_OPTIONS
from tests.laws.cases import WRITES, line_for, sample

_TEXT = "## Plan\n\nFirst passage\n\n- [ ] Open task\n- [x] Done task\n\n## Rest\n\nMore"
_LABELS = ("labels", "project labels")

_LINES = {
    "old": "--old First --new Second",
    "new": "--old First --new Second",
    "cut": "--cut First",
    "replace-all": "--old task --new job --replace-all",
    "check": "--check 'Open task'",
    "uncheck": "--uncheck 'Done task'",
    "section": "--prepend Sample --section Plan",
    "link-title": "--link https://example.com/sample --link-title Sample",
    "unrelate": "--unrelate ENG-7",
    "attach": "--attach sample.txt",
    "to": "update PROD-42 --to ENG",
    "remove-customer": "update PROD-42 --customer Acme; --remove-customer Acme",
    "resolve": "--reply-to last --resolve",
    "reply-to": "--reply-to last",
    "comment reply resolve": "--resolve",
    "comment reply author": "comment reply PROD-42 --author bob --body Agreed",
    "comment edit author": "comment edit PROD-42 --author me --body Fixed",
    "comment delete author": "comment delete PROD-42 --author me",
    "comment resolve author": "comment resolve PROD-42 --author bob",
    "comment unresolve author": "comment resolve PROD-42 @bob; comment unresolve PROD-42 --author bob",
    "unsubscribe user": "subscribe PROD-42 --user alex.kim; --user alex.kim",
    "create description": "create Mend --team PROD --description Sample",
    "create project-or-team": "create Mend --project-or-team ENG",
    "close reason": "--reason canceled",
    "close state": "--state Canceled",
    "start to": "--to 'In Review'",
    "close to": "--to Canceled",
    "release failed": "release PROD-43 --agent api --failed Stuck",
    "new-project": "--new-project Sample",
    "document create issue": "document create Runbook --issue PROD-42",
    "document create description": "document create Runbook --project Tokamak --description Sample",
    "document update description": "document update 'Session design' --description Sample",
    "epic create description": "epic create Audit --team PROD --description Sample",
    "initiative update remove-project": "--remove-project Tokamak",
    **{f"{noun} create group": f"{noun} create Set --team PROD --is-group; --group Set" for noun in _LABELS},
    **{f"{noun} update group": f"{noun} create Set --is-group; --group Set" for noun in _LABELS},
    "project create description": "project create Stellarator --team PROD --description Sample",
    "project create milestone": "--milestone Alpha --milestone Beta",
    "milestone-date": "--milestone Alpha --milestone-date 2031-02-01 --milestone Beta --milestone-date none",
    "project update set-teams": "--set-teams PROD,ENG",
    "initiative post health": "initiative post 'Enterprise readiness' Late --health offTrack",
    "project update initiative": "initiative create Sample; --initiative Sample",
    "project update shift-target": "project update Tokamak --shift-target 2w",
    "milestone update shift-target": "milestone update Beta --project Tokamak --shift-target 2w",
}
"""By command and flag, or by flag: words to add to its line, or a whole one. A line before `;` prepares it."""

CHANGE_NOTHING = {
    "lift or add a refusal": "force, if-new, if-unused, detach-comments, take-over, start team, close team, "
    "same-plan, new-plan",
    "find the object": "only-blocking, all, since, undo agent, release update pipeline, release delete pipeline, "
    "project delete team, labels update team, labels delete team, project labels update team, "
    "project labels delete team, project update team",
    "say how to read a file": "headings, as-new, skip-missing, ignore, from, create-labels, map, date-order",
    "belong to the caller's own mutation": "var, typed-var, vars, vars-file, paginate",
    "work on the git branch": "branch",
}
"""Flags that store no value, by what they do. Their features test them."""
EXEMPT = {name for names in CHANGE_NOTHING.values() for name in names.split(", ")}


def names_of(command, option):
    return f"{command.name} {option.name}", option.name


DECLARED = [
    (command, option)
    for command in WRITES
    if command.name not in ("cancel", "reopen")  # they are `start` and `close` over again
    for option in command.options
    if command.role_of(option) is Role.CHANGE and not option.file_of
]
each_flag = pytest.mark.parametrize(
    ("command", "option"),
    [pytest.param(*each, id=names_of(*each)[0]) for each in DECLARED if EXEMPT.isdisjoint(names_of(*each))],
)


def line_with(command, option, lql, server):
    """Set the workspace up, and return the words of a line of the command that has the flag."""
    line = line_for(command, lql, server)
    (lql.cwd / "sample.txt").write_text("Sample")
    if option.name in (each.name for each in TEXT_OPTIONS):
        noun = command.name.split()[:-1]
        within = ["--project", "Tokamak"] * (noun == ["milestone"])
        lql(*noun, "update", line[len(noun) + 1], *within, "--description", _TEXT).ok()
    if row := next((_LINES[name] for name in names_of(command, option) if name in _LINES), None):
        *before, words = map(shlex.split, row.split(";"))
        for each in before:
            lql(*each).ok()
        return [*line, *words] if words[0].startswith("--") else words
    if option.flag in line:
        return line
    assert option.is_switch or sample(command, option), f"{option.flag} needs a sample"
    return [*line, option.flag, *[sample(command, option)] * (not option.is_switch)]


def without_last(option, line):
    """The line without the flag's last use."""
    at = len(line) - 1 - line[::-1].index(option.flag)
    return [*line[:at], *line[at + (1 if option.is_switch else 2) :]]
