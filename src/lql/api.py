"""`lql.run`: the pipeline's door for Python programs."""

import io
import json
import logging
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lql.app import Run
from lql.errors import Fault, LqlError
from lql.host.machine import Host
from lql.host.process import this_process
from lql.model.results import Result
from lql.output import formats
from lql.output.console import Console
from lql.runtime.answers import Answer


class LqlWarning(UserWarning):
    """What the command line would warn of, such as a list that the usual limit cut."""


def run(
    args: Sequence[str | int | os.PathLike[str]],
    *,
    stdin: str | None = None,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
) -> Any:
    """Run one command line, given as its words without `lql`, and return the `data` that --format json would print.

    The process's own stdin is never read. `cwd` and the variables in `env` hold for this call alone, so calls on
    several threads may differ. With --jq, the result is the list of the expression's outputs.

    Each warning, and a cut that the line did not ask for, is an `LqlWarning`. Other notes go to the logger `lql`.

    Raises `LqlError` wherever the command line would exit with an error.
    """
    _check_arguments(args, stdin, cwd, env or {})
    line, data = Run([str(word) for word in args], _host(stdin, cwd, env or {})), None
    try:
        with line.answer() as answer:
            data = _data(answer)
            _note_what_was_added(answer.result, line.console)
    except LqlError as error:
        raise _for_caller(error, data, line.console) from None
    finally:
        _pass_on_notes(line.console)
    return data


def _check_arguments(args: Sequence[Any], stdin: Any, cwd: Any, env: Mapping[str, Any]) -> None:
    def refusal(param: str, problem: str, hint: str) -> LqlError:
        return LqlError(Fault.INVALID_VALUE, f"{param} {problem}.", param=param, hint=hint)

    if isinstance(args, str):
        raise refusal("args", "is one string", 'Give a list of words, as in lql.run(["view", "PROD-42"]).')
    for word in args:
        is_word = math.isfinite(word) if isinstance(word, float) else isinstance(word, str | int | os.PathLike)
        if isinstance(word, bool) or not is_word:
            raise refusal("args", f"holds {word!r:.40}, which is no word", "Give each as a string, a number or a path.")
    if not isinstance(stdin, str | None):
        raise refusal("stdin", "is no string", "Decode it first.")
    if cwd is not None and not (isinstance(cwd, str | os.PathLike) and Path(cwd).is_dir()):
        raise refusal(
            "cwd", f"is {cwd!r:.200}, which is no folder", "The folder decides the team, the pin and the policy."
        )
    if odd := next((name for name, value in env.items() if not isinstance(value, str)), None):
        raise refusal("env", f"has no string for {odd}", "Give each value as a string, as in os.environ.")


def _note_what_was_added(result: Result, console: Console) -> None:
    for prefix, text in formats.default_notes(result.defaults):
        console.note(text, prefix)
    if result.cut:
        console.note(result.cut.warning, "more" if result.cut.was_asked_for else "warning")


def _pass_on_notes(console: Console) -> None:
    """This comes after the run, so that a filter which makes a warning an error cannot stop a write halfway."""
    for prefix, text in console.said:
        if prefix == "warning":
            warnings.warn(console.redacted(text), LqlWarning, stacklevel=3)
        else:
            logging.getLogger("lql").info("%s: %s", prefix, console.redacted(text))


def _host(stdin: str | None, cwd: str | os.PathLike[str] | None, env: Mapping[str, str]) -> Host:
    process = this_process()
    return Host(
        env={**process.env, **env, "LQL_NO_NOTICES": "1"},
        cwd=process.cwd if cwd is None else Path(cwd).resolve(),
        home=Path(env["HOME"]).resolve() if "HOME" in env else process.home,
        stdin=None if stdin is None else io.BytesIO(stdin.encode(errors="surrogatepass")),
    )


def _data(answer: Answer) -> Any:
    """Return plain lists and dicts, exactly as a reader of the JSON would get them."""
    data = answer.result.data
    return json.loads(json.dumps(answer.jq(data) if answer.jq else data))


def _for_caller(error: LqlError, data: Any, console: Console) -> LqlError:
    """Fill in the usual hint, add the outcomes of a batch that partly failed, and take the key out."""
    error.hint, error.data = error.hint or error.fault.hint, data
    vars(error).update(console.redacted_within(vars(error)))
    error.args = (error.message,)
    return error
