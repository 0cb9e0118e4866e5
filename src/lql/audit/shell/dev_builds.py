"""Credit a development build to its tool: `go run ./cmd/ship list` is a run of `ship list`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from lql.audit.shell.commands import Command
from lql.audit.shell.programs import is_flag, is_plausible_name, program_name

RUNNERS = frozenset({"bun", "cargo", "go"})

_GO_VALUED_FLAGS = frozenset({"-C", "-exec", "-gcflags", "-ldflags", "-mod", "-modfile", "-tags"})
_GENERIC_NAME = re.compile(r"\.*|app|apps|bin|cli|cmd|dist|index|lib|main|packages|src|v\d+")
_ENTRY_POINT = re.compile(r"(?:^|/)(?:(?:cli|index|main)\.[cm]?[jt]s|bin/[\w.-]+)$")
_SOURCE_SUFFIX = re.compile(r"\.(?:go|[cm]?[jt]s)$")
# How an output gives the tool's name: in a usage line, in a hint to read the help, or where cargo starts it.
_NAME_IN_OUTPUT = re.compile(
    r"^ *(?:usage:\s+(?P<usage>[\w.-]+)|Running `(?:\S*/)?target/\S*/(?P<binary>[\w.-]+))"
    r"|['`\"](?P<hint>[\w.-]+)(?: [\w-]+)* --help['`\"]",
    re.IGNORECASE | re.MULTILINE,
)
_SEARCHED_CHARS = 4000


class _Build(NamedTuple):
    target: str  # what the runner was told to run, as typed
    name: str  # the tool's name, if the line gives it
    args: list[str]


def as_its_tool(command: Command, output: str) -> Command:
    """The command as a run of the tool that it builds, if this call's own line or output names the tool."""
    build = _find_build(command.program, command.args) if command.program in RUNNERS else None
    if build is None or command.wraps or _runner_refused(command, build, output):
        return command
    shown = _name_in_output(output)
    # A package script may call any number of tools, so a name in its output counts only if it is its own.
    is_others = command.program == "bun" and "." not in build.target and shown != build.target
    name = build.name or ("" if is_others else shown)
    return replace(command, program=name, args=build.args) if is_plausible_name(name) else command


def _runner_refused(command: Command, build: _Build, output: str) -> bool:
    """Unless it is told to be quiet, cargo says when it starts the tool. An error without that is cargo's own."""
    if f'Script not found "{build.target}"' in output or f"usage: {command.program} " in output.lower():
        return True
    would_say = command.program == "cargo" and {"-q", "--quiet"}.isdisjoint(command.args)
    has_started = "Running `" in output or _name_in_output(output) or any(arg in output for arg in build.args)
    return would_say and not has_started and "\nerror" in f"\n{output}"


def _find_build(runner: str, args: Sequence[str]) -> _Build | None:
    if runner == "bun":
        return _bun_build(args)
    if "run" not in args[:2] or not args[0].startswith(("run", "+", "-")):
        return None
    rest = list(args[args.index("run") + 1 :])
    return _go_build(rest) if runner == "go" else _cargo_build(rest)


def _go_build(args: list[str]) -> _Build | None:
    index = 0
    while index < len(args) and is_flag(args[index]):
        index += 2 if args[index] in _GO_VALUED_FLAGS else 1
    if index >= len(args):
        return None
    target = args[index]
    is_lone_file = target.endswith(".go") and "cmd/" not in target
    return _Build(target, "" if is_lone_file else _name_in_path(target), args[index + 1 :])


def _cargo_build(args: list[str]) -> _Build:
    end = args.index("--") if "--" in args else len(args)
    own = [part for arg in args[:end] for part in arg.split("=", 1)]
    values = dict(pairwise(own))
    package = values.get("-p") or values.get("--package", "")
    name = values.get("--bin") or values.get("--example") or package.removesuffix("-cli")
    return _Build(name, name, args[end + 1 :])


def _bun_build(args: Sequence[str]) -> _Build | None:
    target, *rest = args[args[:1] == ["run"] :] or [""]
    if not target or is_flag(target):
        return None
    rest = rest[rest[:1] == ["--"] :]
    return _Build(target, _name_in_path(target) if _ENTRY_POINT.search(target) else "", rest)


def _name_in_path(path: str) -> str:
    """`./cmd/ship/main.go` and `packages/ship/src/cli.ts` give `ship`. The folders above a checkout give nothing."""
    parts = _SOURCE_SUFFIX.sub("", path.partition("@")[0]).split("/")[-3:]
    return next((part for part in reversed(parts) if not _GENERIC_NAME.fullmatch(part)), "")


def _name_in_output(output: str) -> str:
    found = _NAME_IN_OUTPUT.search(output, 0, _SEARCHED_CHARS)
    name = program_name(found[found.lastgroup or 0]) if found else ""
    return "" if name in RUNNERS else name
