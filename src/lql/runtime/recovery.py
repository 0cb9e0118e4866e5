"""After a failed write: nothing typed is lost, and the error says how to go on."""

import re
from collections.abc import Sequence
from contextlib import suppress

from lql.errors import Fault, LqlError
from lql.grammar.request import is_long
from lql.model.command import ALLOW_SECRET, DRY_RUN
from lql.model.conditions.tree import Written
from lql.model.options import Given
from lql.model.phase import Phase
from lql.model.secrets import MASK, masked
from lql.model.values import BRANCH_ISSUE
from lql.runtime.session import Session

_COMMENT = "comment"
_LOGGED = (Fault.DENIED, Fault.SECRET_IN_TEXT, Fault.CLAIMED)
"""The refusals that whoever left the agent alone will want to see."""


def keep(error: LqlError, session: Session, argv: Sequence[str]) -> list[Given]:
    """Add `draft` and `op` to the error. Returns the line to build a hint on, with long texts moved to files."""
    typed = list(session.request.options)
    if not session.command.writes:
        return typed
    _log_refusal(error, session)
    has_landed = session.write_phase in (Phase.COMMITTED, Phase.REPORTED)
    if has_landed and "op" not in error.details:  # a partly failed batch has said its own piece
        from lql.writes.receipts import what_stands

        error.details |= what_stands(session.writer.outcome)
        error.hint = f"The write stands, so do not repeat it. To see it: lql log {error.details['op']}"
        return typed
    if session.piped_draft:
        error.details["draft"] = str(session.piped_draft)
    texts = [given for given in session.options if given.option.prose and given.value and given.value != "-"]
    # A line that was not understood may hold text that no option took.
    values = (given for given in typed if not given.option.is_text)
    placed = {given.text for given in values if given.value is not None or not is_long(given.text)}
    loose = (word for word in argv if (is_long(word) or " " in word) and word not in placed)
    strays = list(loose) if session.request.problem and not texts else []
    try:
        if everything := [given.text for given in texts] + strays:
            is_pipe_unread = session.piped_draft and error.param == "stdin"  # then that text is nowhere else
            error.details["other_draft" if is_pipe_unread else "draft"] = _draft(session, "\n\n".join(everything))
        line = _pointing_at_drafts(session, typed, texts)
    except LqlError as trouble:
        session.console.warn(f"the text could not be kept: {trouble.message}")
        for path in session.safety_copies.paths:
            session.console.note(str(path), "draft")
        session.safety_copies.paths.clear()  # so that they are not discarded
        return typed
    is_worth_retrying = error.fault.retryable or (error.fault is Fault.BUG and session.write_phase is Phase.RECORDED)
    if is_worth_retrying and session.command.can_retry and "op" not in error.details:
        if session.write_phase is not Phase.RECORDED and any(map(_names_branch_issue, typed)):
            error.hint = f"Run it again on this branch: {session.request.line(line)}"  # a retry may be on another
        else:
            _keep_for_retry(error, session)
    return line


def hide_secrets(error: LqlError, session: Session) -> None:
    """An error quotes the line, and is logged in more places. A masked line must not look ready to paste."""
    if ALLOW_SECRET in session.options:
        return
    redacted = session.console.redacted  # first, so that lql's own key is named as such
    error.message, error.param = masked(redacted(error.message)), error.param and masked(redacted(error.param))
    if error.hint and (hint := masked(redacted(error.hint))) != redacted(error.hint):
        error.hint = f"The line seems to hold a secret, shown here as {MASK}. Take it out. Then: {hint}"


def _log_refusal(error: LqlError, session: Session) -> None:
    if error.fault in _LOGGED and DRY_RUN not in session.options:
        with suppress(LqlError):  # the refusal itself matters more
            if session.writer.outcome.op is None:
                words = [
                    masked(session.console.redacted(word)) for word in session.request.words(session.options.given)
                ]
                session.writer.journal.record_refusal(session.settings.agent, words, masked(error.message))


def _names_branch_issue(given: Given) -> bool:
    if isinstance(given.value, Written):
        return f" {BRANCH_ISSUE} " in " {} ".format(re.sub(r"[=(),:]", " ", given.text))
    return given.value == BRANCH_ISSUE and not given.option.is_text


def _keep_for_retry(error: LqlError, session: Session) -> None:
    with suppress(LqlError):  # without a key or a journal, the draft is all that can be offered
        if op := session.writer.keep_for_retry(error):
            error.details["op"], error.hint = op, f"lql retry {op}"
            if _would_comment(session):
                session.writer.journal.add_facts(op, would_add=_COMMENT)
            if session.workspace_check.is_open() and (pin := session.settings.required_workspace):
                session.writer.journal.add_facts(op, pin=pin.workspace)  # the key may yet prove to be another's


def _would_comment(session: Session) -> bool:
    """Without a plan, the journal would not know that `last` may mean a comment that never came."""
    is_its_job = any(words.startswith(f"{_COMMENT} create") for words in session.command.does)
    return is_its_job or any(given.option.name == _COMMENT for given in session.options)


def _draft(session: Session, text: str) -> str:
    return str(session.state.save_draft(session.console.redacted(text)))


def _pointing_at_drafts(session: Session, typed: list[Given], texts: Sequence[Given]) -> list[Given]:
    """A hint must not repeat a long text, and cannot read a pipe again."""
    file_flags = {option.file_of.name: option for option in session.command.all_options if option.file_of}
    for text in texts:
        file_flag = file_flags.get(text.option.name)
        sources = [given for given in typed if file_flag and given.option.name in (text.option.name, file_flag.name)]
        if file_flag and all(given.value == "-" or (given is text and is_long(text.text)) for given in sources):
            path = _draft(session, text.text)
            typed = [given for given in typed if given not in sources] + [Given(file_flag, path, path)]
    return typed
