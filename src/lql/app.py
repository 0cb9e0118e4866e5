"""The pipeline: one command line, run on a given host, gives a result or a typed error.

`Run` is the pipeline. `main` is the command line's door to it, which prints the result and chooses the exit code.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib import import_module

from lql.catalog import CATALOG
from lql.errors import Fault, LqlError
from lql.grammar import parser
from lql.grammar.request import Refusal
from lql.host.machine import Host
from lql.model import clock
from lql.model.command import AGENT, SANDBOX, WORKSPACE, Aliases
from lql.output.console import Console
from lql.runtime import answers, inputs
from lql.runtime.answers import Answer
from lql.runtime.session import Session
from lql.runtime.workspaces import keep_workspace_in_hint, refuse_override
from lql.settings.environment import Settings
from lql.tool import notices


def main(argv: Sequence[str], host: Host) -> int:
    """Run a command line, print its result or its error on the host's streams, and return the exit code."""
    run = Run(argv, host)
    try:
        with run.answer() as answer:
            answer.print(run.console)
    except LqlError as error:
        run.console.error(error, as_json=run.wants_json)
        return error.exit_code
    return 0


class Run:
    """One command line on one host. Runs share nothing, so several threads may each have one."""

    def __init__(self, argv: Sequence[str], host: Host) -> None:
        self._argv, self._host, self._settings = argv, host, Settings(host)
        self._session: Session | None = None
        self.console = Console(host.stdout, host.stderr, lambda: self._settings.secrets)

    @property
    def wants_json(self) -> bool:
        return self._session is not None and self._session.form in answers.JSON_FORMATS

    @contextmanager
    def answer(self) -> Iterator[Answer]:
        """Run the line, and yield its answer for the caller to hand over. What the run opened is closed afterwards.

        Every failure leaves as an `LqlError` with its hint. That includes one in the caller's block, such as a full
        stdout, since the error must then say that the write stands.
        """
        with clock.using(self._host.clock), self._typed_errors():
            self._session = session = self._read_line()
            with closing(session), _texts_kept(session), self._explained_errors(session), self._typed_errors():
                answer = _execute(session)
                yield answer
                for note in session.once_shown:
                    note()
                if session.write_phase:
                    session.writer.mark_reported()
                if answer.result.failure:
                    raise answer.result.failure

    def _read_line(self) -> Session:
        settings = self._settings
        aliases, bad_config = _load_aliases(settings)
        request = parser.interpret(self._argv, CATALOG, aliases)
        session = Session(settings, self.console, CATALOG, request, aliases, run_line=main)
        _apply_global_options(session)
        if bad_config and session.command.name not in answers.WORK_WITHOUT_CONFIG:
            # Raised later, as a fault of the line would be: once any piped text is safe.
            session.request = request._replace(refusal=Refusal(bad_config))
        return session

    @contextmanager
    def _typed_errors(self) -> Iterator[None]:
        """Turn any other exception into a typed error: an odd reply if there was one, and else a bug."""
        try:
            yield
        except LqlError:
            raise
        except Exception as bug:
            if oddity := self._session and self._session.replies.find_oddity():
                raise LqlError(Fault.BAD_REPLY, f"Linear's reply is not what its API promises: {oddity}.") from bug
            if self._host.is_on("LQL_DEBUG"):
                self.console.traceback()
            raise LqlError(Fault.BUG, f"{type(bug).__name__}: {self.console.redacted(str(bug))[:200]}") from bug
        finally:
            self.console.end_progress()

    @contextmanager
    def _explained_errors(self, session: Session) -> Iterator[None]:
        """Give an error what the caller needs next: the text kept, the write's place in the journal, a line to run."""
        try:
            yield
        except LqlError as error:
            from lql.grammar.correction import correct
            from lql.runtime import recovery

            session.settings.hide_stored_secrets()
            if error.fault.type != "validation":  # there, the hint shows how the line was read
                _say_what_was_assumed(session)
            correct(error, session.request, recovery.keep(error, session, self._argv), self._host.env)
            keep_workspace_in_hint(error, session)
            recovery.hide_secrets(error, session)
            raise


@contextmanager
def _texts_kept(session: Session) -> Iterator[None]:
    """Discard the safety copies when the run ends by itself. After Ctrl-C they stay, and are named."""
    try:
        yield
    except KeyboardInterrupt:
        for path in filter(None, (*session.safety_copies.paths, session.piped_draft)):
            session.console.note(str(path), "draft")
        raise
    except LqlError:
        session.safety_copies.discard()
        raise
    session.safety_copies.discard()


def _load_aliases(settings: Settings) -> tuple[Aliases, LqlError | None]:
    """Return the config's aliases, or its error. That must wait until the line has said which format it wants."""
    try:
        aliases = settings.config.aliases
        if aliases.flags or aliases.commands:
            from lql.grammar.aliases import check_aliases

            check_aliases(aliases, CATALOG)
    except LqlError as error:
        return Aliases(), error
    return aliases, None


def _apply_global_options(session: Session) -> None:
    options, settings = session.options, session.settings
    session.form = answers.format_asked_for(options)
    settings.sandbox |= SANDBOX in options
    settings.workspace = options.get(WORKSPACE)
    settings.agent = options.get(AGENT) or settings.agent
    if settings.sandbox:
        session.console.note("a local workspace, not Linear", "sandbox")


def _refuse_what_host_forbids(session: Session) -> None:
    command, host = session.command, session.host
    if command.local:
        host.require_machine(f"{command.name} works on the user's machine, so it is")
    if host.reads_only and not command.is_harmless:
        if problem := session.request.problem:  # then the same args would fail in the other tool too
            problem.message += f" Send {command.name} to the tool lql_write, since this one only reads."
            raise problem
        message = f"{command.name} can change things, and this tool only reads."
        raise LqlError(Fault.NOT_AVAILABLE, message, hint="Call the tool lql_write with the same args.")


def _note_idle_agent(session: Session) -> None:
    """Any command takes --agent, but on a list it looks like a filter."""
    command = session.command
    if AGENT in session.options and command.filters and all(each.name != AGENT.name for each in command.own_options):
        session.console.note(f"{AGENT.flag} says who is acting, and filters nothing; its writes: lql log --agent NAME")


def _execute(session: Session) -> Answer:
    _refuse_what_host_forbids(session)
    refuse_override(session)
    inputs.gather(session)
    if session.request.problem:
        raise session.request.problem
    _note_idle_agent(session)
    output = answers.plan_output(session)
    if session.command.writes and session.settings.agent:
        import_module("lql.queue.after_write")  # now, during the handshake, rather than after the last reply
    if session.form == "jsonl":
        from lql.compat import adapter

        result, script = adapter.run(session)
    else:
        result, script = session.command.run(session, session.options), None
    if session.write_phase and session.settings.agent:
        from lql.queue.after_write import keep_in_touch

        result = keep_in_touch(session, result)
    answer = output.answer(result, script, notices.pending(session.settings, session.command))
    _say_what_was_assumed(session)
    return answer


def _say_what_was_assumed(session: Session) -> None:
    if line := session.assumed_line():
        if session.command.writes:
            from lql.model.secrets import masked

            line = masked(line)
        session.console.note(line, "assumed")
