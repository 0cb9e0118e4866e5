"""The kinds of object that several features read. One that only `workspace/` needs is there, beside its commands."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from lql.model.kind import Kind

_PACKAGE = Path(__file__).parents[2]


def _modules() -> Iterator[str]:
    """Those that may declare a kind, the cheapest to import first."""
    yield "lql.model.issue"
    for folder in ("model/kinds", "workspace"):
        for file in sorted((_PACKAGE / folder).glob("[!_]*.py")):
            yield f"lql.{folder.replace('/', '.')}.{file.stem}"


def all_kinds() -> list[Kind]:
    for module in _modules():
        import_module(module)
    return list(Kind.declared.values())


def kind_named(name: str) -> Kind:
    """The kind with the name that a journal or a working copy has stored. Modules are loaded until it is declared."""
    modules = _modules()
    while name not in Kind.declared and (module := next(modules, None)):
        import_module(module)
    return Kind.declared[name]
