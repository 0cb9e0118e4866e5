"""From a handler's result to the run's answer: the format, --fields, --jq and --save."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.grammar.request import flag_words
from lql.model.command import FIELDS, FORMAT, JQ, JSON, OVERWRITE, SAVE
from lql.model.options import Given, Options
from lql.model.results import Jq, Json, Notice, Result
from lql.model.spreadsheets import SHEET_ENCODING, SHEET_FORMATS
from lql.output import formats
from lql.output.console import Console
from lql.runtime.session import Session

WORK_WITHOUT_CONFIG = ("help", "version", "doctor")
JSON_FORMATS = ("json", "jsonl")
UNASKED_READS = "LQL_UNASKED_READS"
"""The variable that `lql setup` has an agent set, along with the permission to read."""
_FORMAT_OF_SUFFIX = {".json": "json", ".jsonl": "jsonl", ".csv": "csv", ".tsv": "tsv", ".md": "markdown"}


class Answer(NamedTuple):
    """A result, and how the line asked for it to be shown."""

    result: Result
    form: str
    jq: Jq | None
    notices: Mapping[str, Notice]
    script: formats.Script | None = None

    def print(self, console: Console) -> None:
        result, form, jq, notices, script = self
        rendered = formats.render(result, form, jq, notices, terminal=console.is_terminal, script=script)
        console.out(rendered.text, styled=rendered.styled)
        console.draw(rendered.drawing)
        for prefix, line in rendered.aside:
            console.note(line, prefix)


class OutputPlan(NamedTuple):
    """The output options, checked before the command runs: a bad one must not cost a write its receipt."""

    session: Session
    jq: Jq | None
    file: Path | None

    def answer(self, result: Result, script: formats.Script | None, pending: Mapping[str, Notice]) -> Answer:
        session = self.session
        result = result._replace(source=None, defaults=list(session.defaults.values()))
        result, script = session.console.redacted_within((result, script))
        if session.command.kind is None and FIELDS in session.options:
            result = formats.narrowed(result, session.options.all(FIELDS))
        if self.jq:
            script = self._for_jq(result, script)
        if self.file is None:
            return Answer(result, session.form, self.jq, pending, script)
        saved = self._save(result, script, self.file)
        return Answer(saved, session.form if session.form in JSON_FORMATS else "toon", None, pending)

    def _for_jq(self, result: Result, script: formats.Script | None) -> formats.Script | None:
        """Beside --json, jq is given what that prints. None is the result's data."""
        from lql.output import jq, jq_mistakes

        expression, given = self.session.options[JQ], None
        if self.session.form == "jsonl" and not result.always_json:
            printed = script.documents if script else result.rows
            given = jq.inputs(expression, printed, result)
        documents, command = [result.data] if given is None else given, self.session.command
        rows = formats.Script(documents).rows
        if key := jq_mistakes.unknown_key(expression, documents, _prelude(self.session), command.kind):
            self._object_to(key, result, rows)
        if not command.writes:
            jq_mistakes.refuse_other_spelling(expression, rows, result.rows, command.kind)
        return None if given is None else formats.Script(given)

    def _object_to(self, key: str, result: Result, rows: Sequence[Json]) -> None:
        """A list of objects has the same keys in each row. Other results have some only at times, as `error`."""
        command = self.session.command
        keys = dict.fromkeys(name for row in rows if isinstance(row, dict) for name in row)
        message = f"the result has no key {key}, so jq finds it null; it has {', '.join(keys)}"
        if command.filters and not command.writes and isinstance(result.data, list):
            hint = f"Use one of those, or add it to {FIELDS.flag} if that is given."
            raise LqlError(Fault.INVALID_QUERY, f"{message[0].upper()}{message[1:]}.", param=JQ.flag, hint=hint)
        self.session.console.note(message)

    def _save(self, result: Result, script: formats.Script | None, file: Path) -> Result:
        """Put the whole result in the file, and return the small one that stdout gets."""
        from lql.host import files

        text = formats.render(result, self.session.form, self.jq, {}, terminal=False, script=script).text
        encoding = SHEET_ENCODING if self.session.form in SHEET_FORMATS else "utf-8"
        content = self.session.console.redacted(text).encode(encoding, errors="backslashreplace")
        files.write_atomically(file, content)
        where = {"path": str(file), "bytes": len(content)} | ({"more": result.cut.advice} if result.cut else {})
        return Result(where, cut=result.cut, failure=result.failure, defaults=result.defaults)


def format_asked_for(options: Options) -> str:
    return options.get(FORMAT) or ("jsonl" if JSON in options else "toon")


def plan_output(session: Session) -> OutputPlan:
    options = session.options
    _choose_format(session)
    jq = _compile_jq(session) if JQ in options else None
    file = session.path(options[SAVE]) if SAVE in options else None
    if file:
        from lql.host import files

        _refuse_unasked_save(session)
        files.check_writable(file, overwrite=OVERWRITE in options)
    return OutputPlan(session, jq, file)


def _refuse_unasked_save(session: Session) -> None:
    """A read that `lql setup` has allowed runs unasked and outside the agent's sandbox, so it may write no file.

    Not even in the working folder: the agent chooses that, and some files there are its own settings.
    """
    request = session.request
    if session.host.is_on(UNASKED_READS) and request.command.is_harmless and not request.starts_with_flag:
        from shlex import join

        rest = request.words(request.options.without(SAVE).given)
        hint = join(["lql", *flag_words(request.options.only(SAVE).given), *rest])
        message = f"Reads run here without the user being asked, so {SAVE.flag} must come first on the line."
        raise LqlError(Fault.NOT_AVAILABLE, message, param=SAVE.flag, hint=hint)


def _compile_jq(session: Session) -> Jq:
    from lql.output.jq import compile_jq

    return compile_jq(session.options[JQ], _prelude(session))


def _prelude(session: Session) -> str:
    """jq can read the environment, and files as modules. A confined caller gets an empty one, and no import."""
    return "def env: {}; def modulemeta: null; {} as $ENV | " if session.host.confined else ""


def _choose_format(session: Session) -> None:
    """Without a flag for it, the format is the one that --save's suffix implies, or the command's, or the config's."""
    options = session.options
    json_flag = next((option for option in (JQ, JSON) if option in options), None)
    if json_flag and FORMAT in options and session.form not in JSON_FORMATS:
        message = f"{json_flag.flag} and --format {session.form} ask for different output."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=FORMAT.flag)
    if json_flag or FORMAT in options:
        return
    usual = session.command.default_format
    if SAVE in options and (implied := _FORMAT_OF_SUFFIX.get(Path(options[SAVE]).suffix.lower())):
        session.form = implied
        if implied != usual:
            session.show_as(FORMAT, None, Given(FORMAT, implied, implied))
    elif usual:
        session.form = usual
    elif SAVE not in options and session.console.is_terminal and session.command.name not in WORK_WITHOUT_CONFIG:
        session.form = session.configured(FORMAT, session.settings.config.format) or session.form
