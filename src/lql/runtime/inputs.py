"""What a command line only points to: texts in files and on stdin, identifiers on stdin, an issue's team."""

from typing import Any

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.conditions.tree import Term, Written, leaves, with_terms_changed
from lql.model.issue import ISSUE, PROJECT_OR_TEAM
from lql.model.options import Given, Option, Options
from lql.runtime.session import Session

_MOST_IDENTIFIERS = 1000
_FREE_VALUES = ("TEXT", "URL|FILE", "URL|TITLE", "EXPR", "NAME=TEXT", "JSON")
"""A URL in one of these is only text, or a link to keep."""


def gather(session: Session) -> None:
    """Fill `session.options`."""
    session.options = Options(session.invocation.options.given)
    if _may_have_text(session):
        from lql.runtime import texts

        texts.read(session)
    if session.invocation.problem:
        return
    for given in session.options:
        if not (given.option.prose or given.option.metavar in _FREE_VALUES):
            session.check_urls_in(given.text)
    session.options = Options([_as_project_or_team(session, given) for given in session.options])
    session.options = Options([each for given in session.options for each in _with_issues(session, given)])
    for given in session.options:
        if given.option.name in ("team", "set-teams"):
            session.in_service(given.value)


def _may_have_text(session: Session) -> bool:
    """Every write may. A read has one only in an option that takes a file or a pipe, as `raw` does."""
    command = session.command
    takes_text = any(each.option.piped or each.option.file_of or each.value == "-" for each in session.options)
    return takes_text or not command.is_harmless or command.stdin is not None


def _as_project_or_team(session: Session, given: Given) -> Given:
    if isinstance(given.value, Written) and "project" in given.text.lower():
        return given._replace(value=_with_jira_projects_as_teams(session, given.value))
    if given.option is not PROJECT_OR_TEAM:
        return given
    from lql.linear import names
    from lql.model.name_rules import PROJECT_NAMES

    is_project = names.resolve(session.linear, {PROJECT_NAMES: [given.text]})[PROJECT_NAMES].matched
    meant = next(each for each in session.command.options if each.name == ("project" if is_project else "team"))
    session.invocation.reread(PROJECT_OR_TEAM, meant)
    return given._replace(option=meant)


def _with_jira_projects_as_teams(session: Session, written: Written) -> Written:
    """JQL's `project = ENG` is the team, if no project has that name."""
    from lql.linear import names
    from lql.model.name_rules import PROJECT_NAMES, TEAM_NAMES

    terms = [leaf for leaf, _ in leaves(written.condition) if isinstance(leaf, Term) and leaf.operator == "="]
    keyed = [
        t for t in terms if t.field is ISSUE.fields["project"] and all(values.is_team_key(str(v)) for v in t.values)
    ]
    keys = [str(key) for term in keyed for key in term.values]
    if not keys:
        return written
    found = names.resolve(session.linear, {PROJECT_NAMES: keys, TEAM_NAMES: keys})
    if found[PROJECT_NAMES].matched or not found[TEAM_NAMES].matched:
        return written
    session.console.note(f"{', '.join(keys)} is taken for a team, since no project has that name")
    as_team = {term: term._replace(field=ISSUE.fields["team"]) for term in keyed}
    return written._replace(condition=with_terms_changed(written.condition, lambda term: as_team.get(term, term)))


def _with_issues(session: Session, given: Given) -> list[Given]:
    if isinstance(given.value, Written) and values.BRANCH_ISSUE in given.text:
        from lql.runtime import branch_issue

        return [given._replace(value=branch_issue.named_in(session, given.value))]
    takes_issues = given.option.parse in (values.issue, values.issue_or_stdin)
    if given.value == values.BRANCH_ISSUE and (takes_issues or "ID" in given.option.metavar.split("|")):
        from lql.runtime import branch_issue

        meant = branch_issue.identifier(session)
        session.invocation.assume(given.option, meant, instead_of=given.text)
        return [Given(given.option, meant, meant)]
    if not takes_issues or given.value is None:
        return [given]
    refs = _issues_on_stdin(session, given.option) if given.value == "-" else [given.value]
    whole = [f"{_team_of_numbers(session, given.option, ref)}-{ref}" if ref.isdigit() else ref for ref in refs]
    if given.value.isdigit():
        session.invocation.assume(given.option, whole[0], instead_of=given.text)
    return [Given(given.option, ref, ref) for ref in whole]


def _issues_on_stdin(session: Session, option: Option[Any]) -> list[str]:
    from lql.host import stdin

    text = stdin.read(session.host.stdin)
    session.check_urls_in(text)
    words = [word.strip('"') for word in text.replace(",", " ").split()]
    hint = "Pipe in identifiers alone: add -o ids to the list."
    if not 0 < len(words) <= _MOST_IDENTIFIERS:
        message = f"stdin holds {len(words)} identifiers; one command takes 1 to {_MOST_IDENTIFIERS}."
        raise LqlError(Fault.INVALID_VALUE, message, param=option.flag, hint=hint)
    try:
        return [values.named_issue(word) for word in words]
    except LqlError as error:
        raise LqlError(error.fault, f"On stdin, {error.message}", param=option.flag, hint=hint) from None


def _team_of_numbers(session: Session, option: Option[Any], number: str) -> str:
    """On an update --team is where the issue is to go, which need not be where it is."""
    named = [given.value.upper() for given in session.options if given.option.name == "team"]
    detected = (session.detected_team() or "").upper()
    moves = session.command.writes and option in session.command.positional
    teams = list(dict.fromkeys(filter(None, [detected, *named] if moves else named or [detected])))
    if len(teams) == 1 and teams[0].isalnum():
        return teams[0]
    candidates = [f"{team}-{number}" for team in teams or ["TEAM"]]
    message = f"{number} of which team? Give the whole identifier."
    raise LqlError(Fault.INVALID_VALUE, message, param=option.flag, given=number, candidates=candidates)
