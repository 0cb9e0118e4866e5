"""One run, from a command line to its output or its error and exit code."""

from collections.abc import Sequence
from pathlib import Path

from lql.commands.catalog import CATALOG
from lql.errors import Fault, LqlError
from lql.grammar import parser
from lql.grammar.correction import correct
from lql.grammar.invocation import Mending
from lql.host import files
from lql.model.command import AGENT, FIELDS, FORMAT, JQ, JSON, OVERWRITE, SANDBOX, SAVE, Aliases
from lql.model.results import Result
from lql.output import formats
from lql.output.console import Console
from lql.runtime import inputs, notices, recovery
from lql.runtime.session import Session
from lql.settings.environment import Settings, is_on

_WORK_WITHOUT_CONFIG = ("help", "version", "doctor")
_JSON_FORMATS = ("json", "jsonl")
_FORMAT_OF_SUFFIX = {".json": "json", ".jsonl": "jsonl", ".csv": "csv"}


def run(argv: Sequence[str]) -> int:
    settings = Settings()
    console = Console(lambda: settings.known_key)
    session: Session | None = None
    try:
        aliases, bad_config = _aliases(settings)
        session = Session(settings, console, CATALOG, parser.interpret(argv, CATALOG, aliases), aliases)
        _apply_global_options(session)
        if bad_config and session.command.name not in _WORK_WITHOUT_CONFIG:
            # Raised as the line's own fault would be: once any piped text is safe.
            session.invocation.problem, session.invocation.mending = bad_config, Mending()
        _execute(session)
    except Exception as raised:
        error = _typed(raised, console)
        if session:
            _explain(error, session, argv)
        console.error(error, as_json=session is not None and session.form in _JSON_FORMATS)
        return error.exit_code
    finally:
        console.end_progress()
    return 0


def _aliases(settings: Settings) -> tuple[Aliases, LqlError | None]:
    """A bad config is only held here: its error must come in the format that the line asks for."""
    try:
        aliases = settings.config.aliases
        parser.check_aliases(aliases, CATALOG)
    except LqlError as error:
        return Aliases(), error
    return aliases, None


def _apply_global_options(session: Session) -> None:
    options, settings = session.options, session.settings
    session.form = options.get(FORMAT) or ("jsonl" if JSON in options else "toon")
    settings.sandbox |= SANDBOX in options
    settings.agent = options.get(AGENT) or settings.agent
    if settings.sandbox:
        session.console.note("a local workspace, not Linear", "sandbox")


def _execute(session: Session) -> None:
    invocation = session.invocation
    inputs.gather(session)
    if invocation.problem:
        raise invocation.problem
    options = session.options
    _settle_format(session)
    # Whatever could refuse the output is checked before anything is sent.
    jq = formats.compile_jq(options[JQ]) if JQ in options else None
    target = session.path(options[SAVE]) if SAVE in options else None
    if target:
        files.check_writable(target, overwrite=OVERWRITE in options)

    result = session.command.run(session, options)

    if session.command.kind is None and FIELDS in options:
        result = formats.narrowed(result, options.all(FIELDS))
    _say_what_was_assumed(session)
    form = session.form
    if target:
        result, jq, form = _saved(session, result, jq, target), None, form if form in _JSON_FORMATS else "toon"
    rendered = formats.render(result, form, jq, notices.pending(session.settings), terminal=session.console.is_terminal)
    session.console.out(rendered.text, styled=rendered.styled)
    for prefix, line in rendered.aside:
        session.console.note(line, prefix)
    if result.failure:
        raise result.failure


def _settle_format(session: Session) -> None:
    options = session.options
    rival = next((option for option in (JQ, JSON) if option in options), None)
    if rival and FORMAT in options and session.form not in _JSON_FORMATS:
        message = f"{rival.flag} and --format {session.form} ask for different output."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=FORMAT.flag)
    if rival or FORMAT in options:
        return
    if SAVE in options:
        if implied := _FORMAT_OF_SUFFIX.get(Path(options[SAVE]).suffix.lower()):
            session.form = implied
            session.invocation.assume(FORMAT, implied)
    elif session.console.is_terminal and session.command.name not in _WORK_WITHOUT_CONFIG:
        session.form = session.configured(FORMAT, session.settings.config.format) or session.form


def _saved(session: Session, result: Result, jq: formats.Jq | None, target: Path) -> Result:
    """Put the whole result in the file, and return the small one that stdout gets."""
    text = formats.render(result, session.form, jq, {}, terminal=False).text
    content = session.console.redacted(text).encode(errors="backslashreplace")
    files.write_atomically(target, content)
    cut = {"more": result.more} if result.more else {}
    return Result({"path": str(target), "bytes": len(content)} | cut, more=result.more, failure=result.failure)


def _say_what_was_assumed(session: Session) -> None:
    if session.invocation.guessed:
        session.invocation.guessed = False
        session.console.note(session.invocation.brief_line(), "assumed")


def _typed(raised: Exception, console: Console) -> LqlError:
    if isinstance(raised, LqlError):
        return raised
    if is_on("LQL_DEBUG"):
        console.traceback()
    return LqlError(Fault.BUG, f"{type(raised).__name__}: {str(raised)[:200]}")


def _explain(error: LqlError, session: Session, argv: Sequence[str]) -> None:
    """Give the error what the caller needs next: the text kept, the write's place in the journal, a line to run."""
    if error.fault.type != "validation":  # there, the hint shows how the line was read
        _say_what_was_assumed(session)
    correct(error, session.invocation, recovery.keep(error, session, argv))
