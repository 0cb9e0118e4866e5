"""What a command line only points to: texts in files and on stdin, identifiers on stdin, an issue's team."""

from typing import Any

from lql.errors import Fault, LqlError
from lql.host import files, stdin
from lql.model import values
from lql.model.command import DRY_RUN, NO_INPUT, Stdin
from lql.model.conditions.tree import Written
from lql.model.issue import PROJECT_OR_TEAM, TEMPLATE
from lql.model.options import Given, Option, Options
from lql.runtime import inline_text
from lql.runtime.session import Session

_BRIEF_WAIT = 0.2
_MOST_IDENTIFIERS = 1000
_FREE_VALUES = ("TEXT", "URL|FILE", "URL|TITLE", "EXPR", "NAME=TEXT", "JSON")
"""A URL in one of these is only text, or a link to keep."""


def gather(session: Session) -> None:
    """Fill `session.options`. Texts come first and stay there, so that they can be kept whatever fails next."""
    typed = session.invocation.options
    session.options = Options(typed.given)
    problem = session.invocation.problem
    try:
        _refuse_two_readers(typed)
        for index, given in enumerate(typed):
            session.options.given[index] = _copied_to_disk(session, _with_text(session, given))
        if session.command.stdin:
            _read_pipe(session, session.command.stdin)
        if problem:
            _keep_unread_pipe(session)
    except LqlError:
        if problem is None:  # else the line's own fault comes first
            raise
    if problem is None:
        _refuse_second_text(session.options)
        for given in session.options:
            if not (given.option.prose or given.option.metavar in _FREE_VALUES):
                session.check_urls_in(given.text)
        session.options = Options([_as_project_or_team(session, given) for given in session.options])
        session.options = Options([each for given in session.options for each in _with_issues(session, given)])
        for given in session.options:
            if given.option.name in ("team", "set-teams"):
                session.in_service(given.value)


def _copied_to_disk(session: Session, given: Given) -> Given:
    """Keep a write's text from the moment it is read, in case the run is interrupted or killed."""
    if given.option.prose and given.value and session.command.writes and DRY_RUN not in session.options:
        session.safety_copies.add(session.console.redacted(given.text))
    return given


def _keep_unread_pipe(session: Session) -> None:
    """Save the input of a refused line such as `apply - --typo`, whose handler will never read it."""
    dashes = [given for given in session.invocation.options if given.value == "-"]
    if session.command.writes and dashes and not any(map(_reads_stdin, dashes)):
        text = stdin.read_if_offered(session.host.stdin, _BRIEF_WAIT)
        session.piped_draft = session.state.save_draft(text) if text and text.strip() else None


def _reads_stdin(given: Given) -> bool:
    option = given.option
    return given.value == "-" and bool(option.piped or option.file_of or option.parse is values.issue_or_stdin)


def _refuse_two_readers(options: Options) -> None:
    readers = [given.option.flag for given in options if _reads_stdin(given)]
    if len(readers) > 1:
        message, hint = f"{' and '.join(readers)} both read stdin.", "Put one of them in a file."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=readers[-1], hint=hint)


def _with_text(session: Session, given: Given) -> Given:
    option, value = given.option, given.value
    if option.name == TEMPLATE.name and session.command.stdin and (value == "-" or inline_text.path_in(value, session)):
        option = next(each for each in session.command.options if each.file_of)  # in jira, a template is a file
        session.invocation.reread(given.option, option)
    if value is None or not (option.piped or option.file_of):
        return given
    if value == "-":
        return _text(session, option.file_of or option, stdin.read(session.host.stdin), "stdin", option)
    if option.file_of:
        try:
            text = files.read_text(session.path(value))
        except LqlError as error:
            error.param = option.flag
            raise
        return _text(session, option.file_of, text, value, option)
    if path := inline_text.note_named_by(session, value):
        session.console.note(f"read the {option.name} from {value[1:]}")
        return _text(session, option, files.read_text(path), value[1:], option)
    inline_text.refuse_reference(session, given)
    return inline_text.with_line_breaks(session, given)


def _text(session: Session, option: Option[str], text: str, source: str, named_by: Option[Any]) -> Given:
    """An empty file or pipe is far more often a failed step upstream than a wish to erase the text."""
    if not text.strip():
        hint = f"Write the text there, or give it inline with {option.flag} TEXT."
        raise LqlError(Fault.MISSING_ARGUMENT, f"{source} is empty.", param=named_by.flag, hint=hint)
    text = text.rstrip("\n") if option.prose else text
    return Given(option, option.parse(text), text)


def _read_pipe(session: Session, wanted: Stdin) -> None:
    option, invocation = wanted.option, session.invocation
    if option in session.options or any(map(_reads_stdin, invocation.options)):
        return
    if not wanted.required and (NO_INPUT in invocation.options or stdin.is_partly_read(session.host.stdin)):
        return
    if session.options.supplies(option):  # a file to attach is enough for a comment
        wanted = Stdin(option, _BRIEF_WAIT, required=False)
    text = stdin.read_if_offered(
        session.host.stdin, min(wanted.wait, _BRIEF_WAIT) if invocation.problem else wanted.wait
    )
    if text and text.strip():
        session.options.given.append(_copied_to_disk(session, _text(session, option, text, "stdin", option)))
        if not wanted.required:
            session.console.note(f"read the {option.name} from the pipe")
    elif wanted.required:
        waited = f" Nothing came on stdin in {wanted.wait:g} s." if text is None else ""
        line = invocation.line(ending=[option.flag, option.metavar])
        raise LqlError(Fault.MISSING_ARGUMENT, f"The {option.name} is missing.{waited}", param=option.flag, hint=line)
    elif text is None and invocation.problem is None:
        session.console.note(f"stdin was idle, so there is no {option.name}; {option.flag} - waits for it")


def _refuse_second_text(options: Options) -> None:
    names = [given.option.name for given in options if not given.option.many]
    if twice := next((name for name in names if names.count(name) > 1), None):
        message = f"The {twice} is given twice: inline and from a file."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=f"--{twice}")


def _as_project_or_team(session: Session, given: Given) -> Given:
    if given.option is not PROJECT_OR_TEAM:
        return given
    from lql.linear import names
    from lql.model.name_rules import PROJECT_NAMES

    is_project = names.resolve(session.linear, {PROJECT_NAMES: [given.text]})[PROJECT_NAMES].matched
    meant = next(each for each in session.command.options if each.name == ("project" if is_project else "team"))
    session.invocation.reread(PROJECT_OR_TEAM, meant)
    return given._replace(option=meant)


def _with_issues(session: Session, given: Given) -> list[Given]:
    if isinstance(given.value, Written) and values.BRANCH_ISSUE in given.text:
        from lql.runtime import branch_issue

        return [given._replace(value=branch_issue.named_in(session, given.value))]
    if given.option.parse not in (values.issue, values.issue_or_stdin) or given.value is None:
        return [given]
    if given.value == values.BRANCH_ISSUE:
        from lql.runtime import branch_issue

        meant = branch_issue.identifier(session)
        session.invocation.assume(given.option, meant, instead_of=given.text)
        return [Given(given.option, meant, meant)]
    refs = _issues_on_stdin(session, given.option) if given.value == "-" else [given.value]
    whole = [f"{_team_of_numbers(session, given.option, ref)}-{ref}" if ref.isdigit() else ref for ref in refs]
    if given.value.isdigit():
        session.invocation.assume(given.option, whole[0], instead_of=given.text)
    return [Given(given.option, ref, ref) for ref in whole]


def _issues_on_stdin(session: Session, option: Option[Any]) -> list[str]:
    text = stdin.read(session.host.stdin)
    session.check_urls_in(text)
    words = [word.strip('"') for word in text.replace(",", " ").split()]
    hint = "Pipe in identifiers alone, as from: lql list --jq '.[].id'"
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
