"""Programs that run another program named in their arguments. The table is in `wrappers.toml`."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple


class Wrapper(NamedTuple):
    names: Sequence[str]
    valued_flags: Sequence[str] = ()
    operands: int = 0
    needs_dashes: bool = False


_TABLE = tomllib.loads(files("lql.audit.shell").joinpath("wrappers.toml").read_text(encoding="utf-8"))
_WRAPPERS = {name: Wrapper(**row) for row in _TABLE["wrappers"] for name in row["names"]}
_SHELLS = frozenset({"bash", "dash", "sh", "zsh"})
_ASSIGNMENT = re.compile(r"\w+=(?!=)")
_PYTHON_MODULE = re.compile(r"python[\d.]* (?:-[BEIOsSu]+ |-[WX] ?\S+ )*-m ")
_INLINE_SCRIPT_FLAG = re.compile(r"-[a-z]*c[a-z]*")


def wrapped_at(program: str, args: Sequence[str]) -> int | None:
    """The index in `args` at which a wrapped command begins."""
    if program.startswith("python"):
        module = _PYTHON_MODULE.match(" ".join([program, *args]))
        return args.index("-m") + 1 if module and "-m" in args[:-1] else None
    if program == "command" and args and args[0] in ("-v", "-V"):
        return None
    for length in range(3):
        if wrapper := _WRAPPERS.get(" ".join([program, *args[:length]])):
            return _skip_own_arguments(wrapper, args, length)
    return None


def inline_script_at(program: str, args: Sequence[str]) -> int | None:
    """The index in `args` of the line that `bash -c` or `eval` runs."""
    if program == "eval" and len(args) == 1:
        return 0
    if program not in _SHELLS:
        return None
    return next((index + 1 for index, arg in enumerate(args[:-1]) if _INLINE_SCRIPT_FLAG.fullmatch(arg)), None)


def _skip_own_arguments(wrapper: Wrapper, args: Sequence[str], index: int) -> int | None:
    if wrapper.needs_dashes:
        return args.index("--") + 1 if "--" in args[:-1] else None
    operands = wrapper.operands
    while index < len(args):
        arg = args[index]
        if arg.startswith("-"):
            index += arg in wrapper.valued_flags
        elif operands:
            operands -= 1
        elif not _ASSIGNMENT.match(arg):
            return index
        index += 1
    return None
