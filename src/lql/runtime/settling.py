"""The one step for what only the workspace or the folder can tell: `--to X`, `.`, a bare number, JQL's `project = ENG`.

It runs once, before the handler, which sees only what the words stand for.
"""

from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.command import IN_TEAM
from lql.model.conditions.tree import Term, Written, leaves, with_terms_changed
from lql.model.issue import ISSUE, TEAM
from lql.model.options import Given, Options
from lql.runtime.session import Session

_MOST_IDENTIFIERS = 1000


def settle(session: Session) -> None:
    """Put what each value stands for in its place, in the request and in the options."""
    meant = {id(given): _settled(session, given) for given in session.request.options}

    def replaced(options: Options) -> Options:
        return Options(each for given in options for each in meant.get(id(given), [given]))

    request, options = session.request, replaced(session.request.options)
    is_guess = request.is_guess or request.words() != request.words(options.given)
    session.request, session.options = request._replace(options=options, is_guess=is_guess), replaced(session.options)


def _settled(session: Session, given: Given) -> Sequence[Given]:
    option = given.option
    if option.settle:
        return option.settle(session, given)
    if option is IN_TEAM and (where := _condition_of(session)):
        from lql.model.conditions.parser import quote

        text = f"team = {quote(given.text)}"
        return [Given(where.option.but(name="where"), where.option.parse(text), text)]
    if isinstance(given.value, Written):
        return [given._replace(value=_settled_condition(session, given.value))]
    if given.value == values.BRANCH_ISSUE and (_takes_issues(given) or "ID" in option.metavar.split("|")):
        from lql.runtime import branch_issue

        identifier = branch_issue.identifier(session)
        return [Given(option, identifier, identifier)]
    return with_team(session, given)


def _condition_of(session: Session) -> Given | None:
    """A stand-in for --where, on a write that chooses its issues by a condition or a view."""
    where = next((option for option in session.command.options if option.name == "where"), None)
    is_bulk = where and any(given.option.instead_of is where.instead_of for given in session.options)
    return Given(where, None, "") if where and is_bulk else None


def _settled_condition(session: Session, written: Written) -> Written:
    if "project" in written.text.lower():
        written = _with_jira_projects_as_teams(session, written)
    if values.BRANCH_ISSUE in written.text:
        from lql.runtime import branch_issue

        written = branch_issue.named_in(session, written)
    return written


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


def _takes_issues(given: Given) -> bool:
    return given.option.parse in (values.issue, values.issue_or_stdin) and given.value is not None


def with_team(session: Session, given: Given) -> list[Given]:
    """A bare number with its team. On an update --team is where the issue is to go, which need not be where it is."""
    if not (_takes_issues(given) and given.value.isdigit()):
        return [given]
    named = [name.upper() for name in session.options.all(IN_TEAM) or session.options.all(TEAM)]
    detected = (session.detected_team() or "").upper()
    moves = session.command.writes and given.option in session.command.positional and IN_TEAM not in session.options
    teams = list(dict.fromkeys(filter(None, [detected, *named] if moves else named or [detected])))
    if len(teams) == 1 and teams[0].isalnum():
        return [Given(given.option, f"{teams[0]}-{given.value}", f"{teams[0]}-{given.value}")]
    candidates = [f"{team}-{given.value}" for team in teams or ["TEAM"]]
    message = f"{given.value} of which team? Give the whole identifier."
    raise LqlError(Fault.INVALID_VALUE, message, param=given.option.flag, given=given.value, candidates=candidates)


def reads_issues_from_stdin(given: Given) -> bool:
    return _takes_issues(given) and given.value == "-"


def from_stdin(session: Session, given: Given) -> list[Given]:
    """The issues on stdin, in place of the `-` that stands for them."""
    if not reads_issues_from_stdin(given):
        return [given]
    from lql.host import stdin

    text, flag = stdin.read(session.host.stdin), given.option.flag
    session.check_urls_in(text)
    words = [word.strip('"') for word in text.replace(",", " ").split()]
    hint = "Pipe in identifiers alone: add -o ids to the list."
    if not 0 < len(words) <= _MOST_IDENTIFIERS:
        message = f"stdin holds {len(words)} identifiers; one command takes 1 to {_MOST_IDENTIFIERS}."
        raise LqlError(Fault.INVALID_VALUE, message, param=flag, hint=hint)
    try:
        return [Given(given.option, ref, ref) for ref in map(values.named_issue, words)]
    except LqlError as error:
        raise LqlError(error.fault, f"On stdin, {error.message}", param=flag, hint=hint) from None


def check_teams(session: Session) -> None:
    """Refuse a retired team, and an issue that is not in the team where the line says it is."""
    for given in session.options:
        if given.option.name in ("team", "set-teams", IN_TEAM.name):
            session.in_service(given.value)
    if (team := session.options.get(IN_TEAM)) is None:
        return
    refs = [given.value for given in session.options.only(*session.command.positional[:1]) if _takes_issues(given)]
    if not refs:
        message = f"--team says where an issue is, and no issue is named. For those of a team: lql list --team {team}"
        raise LqlError(Fault.MISSING_ARGUMENT, message, param="ID", hint="Name the issue, or leave out --team.")
    if unsure := [ref for ref in refs if ref.rpartition("-")[0] != team.upper()]:
        _refuse_if_elsewhere(session, unsure, team)
    session.request = session.request._replace(options=session.request.options.without(IN_TEAM))
    session.options = session.options.without(IN_TEAM)


def _refuse_if_elsewhere(session: Session, refs: Sequence[str], team: str) -> None:
    from lql.linear import names, reads
    from lql.model.name_rules import TEAM_NAMES

    lookup = names.prepare(session.linear, TEAM_NAMES, [team])
    issues = [reads.One(ISSUE, ref, ("id identifier team{id key}",)) for ref in refs]
    session.linear.read(*lookup.reads, *issues)
    for issue in filter(None, (read.node for read in issues)):
        if issue["team"]["id"] != (meant := lookup.one(team))["id"]:
            message = f"{issue['identifier']} is in {issue['team']['key']}, not in {team}. Nothing was changed."
            line = session.request.line(session.request.options.without(IN_TEAM).given)
            can_move = any(option.name == "to" for option in session.command.options)
            hint = f"To move it as well, say --to {meant['key']}. " * can_move + f"To leave it where it is: {line}"
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param="--team", hint=hint)
