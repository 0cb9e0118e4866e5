"""The texts of a line: inline, in a file or on stdin. They are read first, to be kept whatever fails next."""

import os
import re
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.word_types import are_identifiers
from lql.host import files, stdin
from lql.host.machine import StdinSource
from lql.model import absence, values
from lql.model.command import DRY_RUN, NO_INPUT, Stdin
from lql.model.issue import DESCRIPTION, TEMPLATE
from lql.model.options import Given, Option, Options
from lql.runtime import inline_text
from lql.runtime.session import Session

_BRIEF_WAIT = 0.2
_NAMES_OF_STDIN = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")


def read(session: Session) -> None:
    """Put each text in `session.options`, in place of the file name or dash that stands for it."""
    _with_template_as_file(session)
    typed, problem = session.request.options, session.request.problem
    try:
        _refuse_two_readers(typed)
        for at, given in enumerate(typed):
            with_text, others = _copied_to_disk(session, _with_text(session, given)), session.options.given
            session.options = Options([*others[:at], with_text, *others[at + 1 :]])
        if session.command.stdin:
            _read_pipe(session, session.command.stdin)
        if problem:
            _keep_unread_pipe(session)
    except LqlError:
        if problem is None:  # else the line's own fault comes first
            raise
    if problem is None:
        _refuse_second_text(session.options)
        if session.command.one_of and (kind := session.command.kind):
            absence.check_description(session.options.get(DESCRIPTION) or "", typed.get(DESCRIPTION) or "", kind.fields)
        _refuse_unread_input(session)


def _with_template_as_file(session: Session) -> None:
    """In jira, a template is a file that holds the description."""
    request = session.request
    for given in request.options.only(TEMPLATE) if session.command.stdin else ():
        if given.value == "-" or (given.value and inline_text.path_in(given.value, session)):
            as_file = given._replace(option=next(each for each in session.command.options if each.file_of))
            session.options = Options([*request.options.without(TEMPLATE), as_file])
            session.request = request._replace(options=session.options, is_guess=True)


def _copied_to_disk(session: Session, given: Given) -> Given:
    """Keep a write's text from the moment it is read, in case the run is interrupted or killed."""
    if given.option.prose and given.value and session.command.writes and DRY_RUN not in session.options:
        session.safety_copies.add(session.console.redacted(given.text))
    return given


def _keep_unread_pipe(session: Session) -> None:
    """Save the input of a refused line such as `apply - --typo`, whose handler will never read it."""
    dashes = [given for given in session.request.options if given.value == "-"]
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
    if value is None or not (option.piped or option.file_of):
        return given
    if value == "-":
        return _text(session, option.file_of or option, stdin.read(session.host.stdin), "stdin", option)
    if option.file_of:
        _refuse_template_name(session, given)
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


def _refuse_template_name(session: Session, given: Given) -> None:
    """Where no template can be applied, --template names a file, and the caller may not know that."""
    command, option, path = session.command, given.option, session.path(given.value)
    is_name = path.name == given.value and not path.suffix and not os.path.lexists(path)
    if is_name and TEMPLATE.name in option.aliases.split() and TEMPLATE not in command.options:
        message = f"{command.name} takes no template, and there is no file {given.value!r}."
        hint = f"Only a new issue takes one. Put the text in a file, and give that to {option.flag}."
        raise LqlError(Fault.INVALID_VALUE, message, param=option.flag, hint=hint)


def _text(session: Session, option: Option[str], text: str, source: str, named_by: Option[Any]) -> Given:
    """An empty file or pipe is far more often a failed step upstream than a wish to erase the text."""
    if not text.strip():
        hint = f"Write the text there, or give it inline with {option.flag} TEXT."
        raise LqlError(Fault.MISSING_ARGUMENT, f"{source} is empty.", param=named_by.flag, hint=hint)
    text = text.rstrip("\n") if option.prose else text
    return Given(option, option.parse(text), text)


def _read_pipe(session: Session, wanted: Stdin) -> None:
    option, request = wanted.option, session.request
    if option in session.options or any(map(_reads_stdin, request.options)):
        return
    if not wanted.required and (NO_INPUT in request.options or stdin.is_partly_read(session.host.stdin)):
        return
    if not wanted.required and stdin.has_bytes(session.host.stdin) and session.host.stdin_source() is StdinSource.SHELL:
        message = f"What is on stdin may be the {option.name}, or the rest of the shell's script or loop."
        raise _take_or_leave(session, option, message)
    if session.options.supplies(option):  # a file to attach is enough for a comment
        wanted = Stdin(option, _BRIEF_WAIT, required=False)
    text = stdin.read_if_offered(session.host.stdin, min(wanted.wait, _BRIEF_WAIT) if request.problem else wanted.wait)
    if text and text.strip():
        piped = _copied_to_disk(session, _text(session, option, text, "stdin", option))
        session.options = Options([*session.options, piped])
        if not wanted.required and _is_object_of_flags(session, text):
            message = f"What is on stdin is a JSON object of fields, which would be stored as the {option.name}."
            hint = (
                f"Give the object as an argument. If it is the {option.name}: {request.line(ending=[option.flag, '-'])}"
            )
            raise LqlError(Fault.UNEXPECTED_ARGUMENT, message, hint=hint)
        if not wanted.required:
            session.console.note(f"read the {option.name} from the pipe")
    elif wanted.required:
        waited = f" Nothing came on stdin in {wanted.wait:g} s." if text is None else ""
        line = request.line(ending=[option.flag, option.metavar])
        raise LqlError(Fault.MISSING_ARGUMENT, f"The {option.name} is missing.{waited}", param=option.flag, hint=line)
    elif text is None and request.problem is None and stdin.is_pipe(session.host.stdin):
        message = f"stdin is a pipe that has sent nothing in {wanted.wait:g} s. It may yet bring the {option.name}."
        raise _take_or_leave(session, option, message)
    elif text is None and request.problem is None:
        session.console.note(f"stdin was idle, so there is no {option.name}; {option.flag} - waits for it")


def _is_object_of_flags(session: Session, text: str) -> bool:
    if not re.match(r"\s*(\[\s*)?\{", text):
        return False
    from lql.grammar import json_arguments
    from lql.grammar.spellings import spellings_of

    keys = [key for key, _ in json_arguments.members(text)]
    return bool(keys) and all(map(spellings_of(session.command).of, keys))


def _take_or_leave(session: Session, option: Option[Any], message: str) -> LqlError:
    hint = " or ".join(session.request.line(ending=way) for way in ([option.flag, "-"], [NO_INPUT.flag]))
    remark = "the first waits for the pipe, and the second leaves it"
    return LqlError(Fault.MISSING_ARGUMENT, message, param=option.flag, hint=f"{hint}  # {remark}")


def _refuse_unread_input(session: Session) -> None:
    """Nothing is dropped: text on stdin that the line has no use for is kept as a draft, and the line is refused.

    A stdin that is shared with the parent may be a `while read` loop's, so it is left as it is.
    """
    request, host = session.request, session.host
    is_read = any(given.text in _NAMES_OF_STDIN for given in request.options) or session.command.local
    if is_read or NO_INPUT in request.options or not (session.command.writes or host.confined):
        return
    if (source := host.stdin_source()).is_shared:
        return
    if source is StdinSource.PIPELINE and stdin.stays_silent(host.stdin, _BRIEF_WAIT):
        _refuse_as_other_word(session, "-")
        message = "Another command is piped into this one, and nothing on this line reads what it sends."
        hint = f"Put - where its output belongs. To leave it unread, add {NO_INPUT.flag}."
        raise LqlError(Fault.UNEXPECTED_ARGUMENT, message, param="stdin", hint=hint)
    text = stdin.waiting_text(host.stdin).decode(errors="replace")
    if set(text.lower().split()) <= {"y", "yes"}:  # `yes | lql delete` answers a prompt that never comes
        return
    session.piped_draft = session.state.save_draft(session.console.redacted(text))
    _refuse_as_other_word(session, str(session.piped_draft))
    readers = [option for option in session.command.own_options if option.piped and not option.hidden]
    flags = [f"{option.flag} -" for option in readers if option not in request.options and not option.is_code]
    hint = f"Say where it goes: {', '.join(flags)}. " * bool(flags) + f"To leave it unread, add {NO_INPUT.flag}."
    if are_identifiers(text.replace(",", " ")):
        flags = [f"{each.flag} -" for each in session.command.positional if each.parse is values.issue_or_stdin]
        hint = f"To take those issues too: {', '.join(flags)}. " * bool(flags) + f"To leave them, add {NO_INPUT.flag}."
    if not session.command.writes:
        hint = "Leave stdin out, or put - where its words belong."
    message = "There is text on stdin, and nothing on this line reads it."
    raise LqlError(Fault.UNEXPECTED_ARGUMENT, message, param="stdin", hint=hint)


def _refuse_as_other_word(session: Session, piped_file: str) -> None:
    wanted = session.command.stdin
    if wanted and wanted.if_twice and (error := wanted.if_twice(session.request.options, piped_file)):
        raise error


def _refuse_second_text(options: Options) -> None:
    names = [given.option.name for given in options if not given.option.many]
    if twice := next((name for name in names if names.count(name) > 1), None):
        message = f"The {twice} is given twice: inline and from a file."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=f"--{twice}")
