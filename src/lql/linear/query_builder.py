"""Building GraphQL documents. Callers' values only ever travel as variables."""

import re
from functools import cache
from typing import NamedTuple

from lql.model.results import Json, Row
from lql.model.selections import Nested, Selection

COMPLEXITY_CAP = 10_000


class Argument(NamedTuple):
    type: str
    value: Json


def render(selection: Selection) -> str:
    return " ".join(_connection(part) if isinstance(part, Nested) else part for part in selection)


def _connection(part: Nested) -> str:
    if part.root_list:
        return "id"  # the rows come in a read of their own, which needs the owner's id
    flags = "".join(f",{flag}:{str(value).lower()}" for flag, value in part.flags)
    alias, where = part.sample_as and f"{part.sample_as}:", part.where and f",filter:{part.where}"
    order = part.newest_by and f",orderBy:{part.newest_by}"
    return f"{alias}{part.name}(first:{part.first}{flags}{where}{order}){{nodes{{{render(part.selection)}}}}}"


def cost(selection: Selection) -> float:
    """Linear's complexity of one object: 1 for each object, 0.1 for each scalar, times each page size."""
    total = 1.0
    for part in selection:
        if isinstance(part, Nested):
            total += 0 if part.root_list else part.first * cost(part.selection)
        else:
            total += _cost_of_text(part)
    return total


@cache
def _cost_of_text(text: str) -> float:
    """The same for fields that are given as GraphQL, such as `project{initiatives(first:25){nodes{id}}}`."""
    total, sizes = 0.0, [1]
    for name, first, opens in re.findall(r"(\w+|\})(?:\(first:(\d+)\))?(\{?)", text):
        if name == "}":
            sizes.pop()
        else:
            total += sizes[-1] * (1 if opens else 0.1)
            sizes += [sizes[-1] * int(first or 1)] if opens else []
    return total


class Document:
    """Aliased root fields, gathered into one request."""

    def __init__(self, operation: str) -> None:
        self._operation = operation
        self._fields: list[str] = []
        self._declarations: list[str] = []
        self._fragments: dict[tuple[str, str], str] = {}
        self.variables: Row = {}

    def call(self, name: str, **arguments: Argument | None) -> str:
        """`name(a:$v0)`. An argument that is None is left out: an undefined variable would match everything."""
        passed = []
        for key, argument in arguments.items():
            if argument is not None:
                variable = f"v{len(self.variables)}"
                self.variables[variable] = argument.value
                self._declarations.append(f"${variable}:{argument.type}")
                passed.append(f"{key}:${variable}")
        return f"{name}({','.join(passed)})" if passed else name

    def spread(self, type_name: str, selection: Selection) -> str:
        """The selection as a fragment, so that a hundred aliases state it once."""
        return "..." + self._fragments.setdefault((type_name, render(selection)), f"F{len(self._fragments)}")

    def add(self, field: str) -> str:
        """Add a root field and return its alias."""
        alias = f"r{len(self._fields)}"
        self._fields.append(f"{alias}:{field}")
        return alias

    @property
    def text(self) -> str:
        declared = f"({','.join(self._declarations)})" if self._declarations else ""
        fragments = "".join(f" fragment {name} on {on}{{{body}}}" for (on, body), name in self._fragments.items())
        return f"{self._operation}{declared}{{{' '.join(self._fields)}}}{fragments}"
