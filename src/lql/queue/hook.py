"""`brief --hook`: a session must start at once and without noise, whatever becomes of the brief."""

import io
import threading

from lql.errors import EXIT_CODES, Fault, LqlError
from lql.model.command import FIELDS, FORMAT, JQ, JSON, SAVE
from lql.model.options import Options
from lql.model.results import Result, plain
from lql.runtime.session import Session

_PATIENCE = 3
_PASSING = (EXIT_CODES["network"], EXIT_CODES["rate_limit"])


def quietly(session: Session, options: Options) -> Result:
    """Run the line in a thread, so that one deadline covers a name look-up, a keyring, each request and each retry."""
    if rival := next((option for option in (FORMAT, JSON, FIELDS, JQ, SAVE) if option in options), None):
        message = f"--hook prints the brief as an agent reads it, so it takes no {rival.flag}."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=rival.flag, hint=session.request.line(list(options)))
    out, err = io.BytesIO(), io.BytesIO()
    stdout, stderr = (io.TextIOWrapper(stream, encoding="utf-8", newline="\n") for stream in (out, err))
    host = session.host._replace(stdin=None, stdout=stdout, stderr=stderr)
    words = session.request.words(list(options))
    codes: list[int] = []
    run = threading.Thread(target=lambda: codes.append(session.run_line(words, host)), daemon=True)
    run.start()
    run.join(_PATIENCE)
    if codes == [0]:
        return plain(out.getvalue().decode().rstrip("\n"))
    said = err.getvalue().decode().splitlines()
    if not codes or codes[0] in _PASSING or f"subtype: {Fault.MISSING_KEY.subtype}" in said:
        return plain("")
    reason = next((line.removeprefix("error: ") for line in said if line.startswith("error: ")), "")
    return plain(f"lql brief failed: {reason}")
