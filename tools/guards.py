"""Rules that say where in the source a thing may be done. Run from the root; exits 1 on a breach.

ruff can ban a name, but not for all folders but one with a different exception for each name.
"""

import ast
import builtins
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Rule(NamedTuple):
    what: str
    names: tuple[str, ...]
    only_in: tuple[str, ...] = ()
    never_in: tuple[str, ...] = ("",)


_BUILT_IN_ERRORS = [
    name for name, value in vars(builtins).items() if isinstance(value, type) and issubclass(value, BaseException)
]
_STREAMS = ("stdin", "stdout", "stderr")
_COMMANDS = (
    "issues/",
    "queue/",
    "sheets/",
    "sync/",
    "imports/",
    "workspace/",
    "tool/",
    "objects/",
    "compat/",
    "runtime/",
)
_PROCESS = "host/process.py"

RULES = (
    Rule(
        "the process's streams",
        ("print", "input", *(f"sys.{name}" for stream in _STREAMS for name in (stream, f"__{stream}__"))),
        only_in=(_PROCESS,),
    ),
    Rule(
        "the process's environment",
        ("os.environ", "os.getenv", "os.putenv", "urllib.request.getproxies", "urllib.request.proxy_bypass"),
        only_in=(_PROCESS, "__main__.py"),
    ),
    Rule(
        "the process's folders",
        (
            *("os.getcwd", "os.chdir", "os.path.abspath", "os.path.expanduser", "tempfile.gettempdir"),
            *("pathlib.Path.cwd", "pathlib.Path.home", ".expanduser"),
        ),
        only_in=(_PROCESS,),
    ),
    Rule("the process as a host", ("lql.host.process",), only_in=("__main__.py", "api.py", "tool/upgrade/check.py")),
    Rule(
        "ending the process",
        ("sys.exit", "os._exit", "exit", "quit", "raise SystemExit"),
        only_in=("__main__.py", "audit/workers.py"),
    ),
    Rule(
        "HTTP",
        (
            "http",
            "socket",
            "socketserver",
            "ssl",
            "urllib.request.urlopen",
            "urllib.request.build_opener",
            "httpx",
            "requests",
        ),
        only_in=("host/connections.py", "host/redirect.py", "linear/transport.py", "sandbox/server.py"),
    ),
    Rule("sending a mutation", (".mutate",), only_in=("writes/",)),
    # A confined host is refused in `session.path` and `host.programs`, so nothing may go round them.
    Rule(
        "reaching the user's folders or programs directly",
        (".cwd", ".home", ".absolute", ".scratch", "lql.host.programs.Programs", "subprocess", "webbrowser"),
        only_in=(
            "tool/context.py",
            "tool/doctor.py",
            "tool/init.py",
            "tool/log.py",
            "tool/skills/",
            "tool/upgrade/",
            "runtime/session.py",
        ),
        never_in=(*_COMMANDS, "linear/", "output/", "grammar/"),
    ),
    Rule(
        "opening a file",
        ("open", ".open", "io.open"),
        only_in=("tool/skills/places.py", "runtime/early_connection.py"),
        never_in=_COMMANDS,
    ),
    Rule(
        "an untyped error",
        tuple(f"raise {name}" for name in _BUILT_IN_ERRORS),
        never_in=_COMMANDS,
    ),
)


def _uses(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """Each name that the module uses, with imports resolved, and each method as `.name`."""
    imported: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                full = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                imported[alias.asname or alias.name] = full
                yield node.lineno, full
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            root, dot, rest = ast.unparse(node).partition(".")
            yield node.lineno, imported.get(root, "?") + dot + rest
            yield node.lineno, f".{node.attr}" if root not in imported else ""
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id not in imported:
            yield node.lineno, node.func.id
        elif isinstance(node, ast.Raise) and node.exc:
            yield node.lineno, f"raise {ast.unparse(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)}"


def breaches(path: str, source: str) -> list[str]:
    """`path` is relative to the package."""
    rules = [rule for rule in RULES if path.startswith(rule.never_in) and not path.startswith(rule.only_in)]
    found = {
        (line, rule.what)
        for line, used in _uses(ast.parse(source))
        for rule in rules
        if any(used == name or used.startswith(f"{name}.") for name in rule.names)
    }
    return [f"{path}:{line}: {what} does not belong here" for line, what in sorted(found)]


if __name__ == "__main__":
    package = Path("src/lql")
    problems = [
        problem
        for file in sorted(package.rglob("*.py"))
        for problem in breaches(file.relative_to(package).as_posix(), file.read_text(encoding="utf-8"))
    ]
    sys.exit("\n".join(problems) or 0)
