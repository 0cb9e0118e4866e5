"""Every kind of object other than the issue, a module for each family. Declaring a `Kind` here is all it takes."""

from importlib import import_module
from pathlib import Path

from lql.model.kind import Kind


def all_kinds() -> list[Kind]:
    import_module("lql.model.issue")
    for module in sorted(Path(__file__).parent.glob("[!_]*.py")):
        import_module(f"{__name__}.{module.stem}")
    return list(Kind.declared.values())


def kind_named(name: str) -> Kind:
    """The kind with the name that a journal or a working copy has stored."""
    if name not in Kind.declared:
        all_kinds()
    return Kind.declared[name]
