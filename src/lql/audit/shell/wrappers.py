"""Programs that run another program named in their arguments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Wrapper:
    valued_flags: str = ""  # its flags that take a separate value
    operands: int = 0  # its own positional arguments
    needs_dashes: bool = False  # the command begins only after `--`


_UV = Wrapper(
    "--with --with-requirements --from --python -p --project --directory --extra --group --package --env-file"
)
_NPX = Wrapper("-p --package --prefix -w --workspace")
_AFTER_DASHES = Wrapper(needs_dashes=True)
_WRAPPERS = {
    "bun x": _NPX,
    "bundle exec": Wrapper(),
    "bunx": _NPX,
    "command": Wrapper(),
    "direnv exec": Wrapper(operands=1),
    "env": Wrapper("-u --unset -C --chdir"),
    "exec": Wrapper("-a"),
    "gtimeout": Wrapper("-k --kill-after -s --signal", operands=1),
    "mise exec": _AFTER_DASHES,
    "mise x": _AFTER_DASHES,
    "nice": Wrapper("-n"),
    "nohup": Wrapper(),
    "npm exec": _NPX,
    "npx": _NPX,
    "op run": _AFTER_DASHES,
    "pipenv run": Wrapper(),
    "pipx run": Wrapper("--spec --python"),
    "pnpm dlx": _NPX,
    "pnpm exec": Wrapper(),
    "poetry run": Wrapper(),
    "stdbuf": Wrapper("-i -o -e"),
    "sudo": Wrapper("-u --user -g --group -C -D -p"),
    "time": Wrapper("-f -o"),
    "timeout": Wrapper("-k --kill-after -s --signal", operands=1),
    "uv run": _UV,
    "uv tool run": _UV,
    "uvx": _UV,
    "xargs": Wrapper("-I -J -n -P -L -d -s -a -E"),
    "yarn dlx": _NPX,
    "yarn exec": Wrapper(),
}
_FIRST_WORDS = frozenset(name.split()[0] for name in _WRAPPERS)
_SHELLS = frozenset({"bash", "dash", "sh", "zsh"})
_ASSIGNMENT = re.compile(r"\w+=(?!=)")
_PYTHON_MODULE = re.compile(r"python[\d.]* (?:-[BEIOsSu]+ |-[WX] ?\S+ )*-m ")
_INLINE_SCRIPT_FLAG = re.compile(r"-[a-z]*c[a-z]*")


def wrapped_at(program: str, args: Sequence[str]) -> int | None:
    """The index in `args` at which a wrapped command begins."""
    if program.startswith("python"):
        module = _PYTHON_MODULE.match(" ".join([program, *args]))
        return args.index("-m") + 1 if module and "-m" in args[:-1] else None
    if program not in _FIRST_WORDS or (program == "command" and args and args[0] in ("-v", "-V")):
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
            index += arg in wrapper.valued_flags.split()
        elif operands:
            operands -= 1
        elif not _ASSIGNMENT.match(arg):
            return index
        index += 1
    return None
