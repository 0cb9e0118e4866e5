"""Going on without a field that Linear has dropped, or that the key's scope or the subscription forbids.

The request is sent again with a marker in that field's place. An object that carries a marker raises when the field is
read from it, so a command fails only if its answer needs the field. This module is imported only after a refusal.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import graphql

from lql.errors import Fault, FieldUnavailable, LqlError
from lql.linear.wire import Problem
from lql.model.results import Json

_DROPPED = re.compile(r"""Cannot query field ["'](\w+)["'] on type ["'](\w+)["']""")
_CALLERS_VALUE = re.compile(r"invalid value(?!.*(?:not defined by|unknown field|required|does not exist in))")
_SCOPE = re.compile(r"`(\w+):read`")
_MARKER = "without"


class _Use(NamedTuple):
    """One place where a document selects a field. `path` has the keys that lead to it in the reply."""

    owner: str
    name: str
    type: str
    path: tuple[str, ...]


class _Incomplete(dict[str, Json]):
    """An object that lacks the fields in `reasons`."""

    def __init__(self, fields: dict[str, Json], reasons: dict[str, LqlError]) -> None:
        super().__init__(fields)
        self._reasons = reasons

    def __missing__(self, key: str) -> Json:
        if reason := self._reasons.get(key):
            raise FieldUnavailable(reason.fault, reason.message, hint=reason.hint)
        raise KeyError(key)

    def __or__(self, other: Any) -> Any:
        return _Incomplete({**self, **other}, self._reasons)


class Drift:
    """The fields that this run has learnt to do without. `schema` is Linear's, as lql knows it."""

    def __init__(self, schema: graphql.GraphQLSchema, warn: Callable[[str], None]) -> None:
        self._schema, self._warn = schema, warn
        self._lacking: dict[tuple[str, str], LqlError] = {}
        self._markers: dict[str, tuple[str, LqlError]] = {}

    def learn(self, text: str, problems: Sequence[Problem]) -> bool:
        """Note the fields of the document that the problems are about. Returns whether there is a new one."""
        uses = [use for use in self._uses(text) if (use.owner, use.name) not in self._lacking]
        found = {(use.owner, use.name): why for problem in problems for use, why in _blamed(problem, uses)}
        for message in dict.fromkeys(why.message for why in found.values()):
            self._warn(f"{message} It is left out.")
        self._lacking |= found
        return bool(found)

    def without_lacking(self, text: str) -> str:
        """The document with a marker in place of each such field."""
        if not self._lacking:
            return text
        types, lacking, markers = graphql.TypeInfo(self._schema), self._lacking, self._markers

        class Marking(graphql.Visitor):
            def enter_field(self, node: graphql.FieldNode, *_: object) -> graphql.FieldNode | None:
                if not (why := lacking.get((str(types.get_parent_type()), node.name.value))):
                    return None
                marker = graphql.NameNode(value=f"{_MARKER}{len(markers)}")
                markers[marker.value] = (node.alias or node.name).value, why
                return graphql.FieldNode(alias=marker, name=graphql.NameNode(value="__typename"))

        marked = graphql.visit(graphql.parse(text), graphql.TypeInfoVisitor(types, Marking()))
        operation, *fragments = marked.definitions
        in_use = set(re.findall(r"\$(\w+)", graphql.print_ast(operation.selection_set)))
        used = [each for each in operation.variable_definitions or () if each.variable.name.value in in_use]
        return "\n".join(map(graphql.print_ast, (replace(operation, variable_definitions=tuple(used)), *fragments)))

    def marked(self, value: Json) -> Json:
        """The data of a reply, in which each object that has a marker knows what it lacks."""
        if isinstance(value, list):
            return [self.marked(each) for each in value]
        if not isinstance(value, dict):
            return value
        fields = {key: self.marked(inner) for key, inner in value.items() if key not in self._markers}
        reasons = dict(self._markers[key] for key in value if key in self._markers)
        return _Incomplete(fields, reasons) if reasons else fields

    def _uses(self, text: str) -> Iterator[_Use]:
        definitions: Any = graphql.parse(text).definitions
        operation, fragments = definitions[0], {each.name.value: each for each in definitions[1:]}

        def within(parent: Any, owner: Any, path: tuple[str, ...]) -> Iterator[_Use]:
            for node in parent.selection_set.selections if parent.selection_set else ():
                if not isinstance(node, graphql.FieldNode):
                    fragment = fragments[node.name.value] if isinstance(node, graphql.FragmentSpreadNode) else node
                    yield from within(fragment, self._schema.get_type(fragment.type_condition.name.value), path)
                elif field := owner.fields.get(node.name.value):
                    type_, here = graphql.get_named_type(field.type), (*path, (node.alias or node.name).value)
                    yield _Use(owner.name, node.name.value, type_.name, here)
                    yield from within(node, type_, here)

        return within(operation, self._schema.get_root_type(operation.operation), ())


def blame_lql(problems: Sequence[Problem]) -> list[Problem]:
    """Where Linear finds a document of lql's own invalid, the caller is not at fault, unless a value is."""

    def blamed(error: LqlError) -> LqlError:
        if error.fault is not Fault.INVALID_QUERY or _CALLERS_VALUE.search(error.message):
            return error
        out_of_date = _out_of_date(error.message)
        out_of_date.__cause__ = error
        return out_of_date

    return [problem._replace(error=blamed(problem.error)) for problem in problems]


def _out_of_date(reason: str) -> LqlError:
    return LqlError(Fault.OUT_OF_DATE, f"This lql is out of date with Linear's API: {reason}")


def _blamed(problem: Problem, uses: Sequence[_Use]) -> Iterator[tuple[_Use, LqlError]]:
    """The fields that a problem is about. A request is pointless without a root field or an id, so those stay."""
    error, optional = problem.error, [use for use in uses if len(use.path) > 1 and use.name != "id"]
    if error.fault is Fault.INVALID_QUERY:
        for name, owner in _DROPPED.findall(error.message):
            named = [use for use in optional if use.name == name]
            why = _out_of_date(f"Linear no longer has {owner}.{name}.")
            # Linear may know the type by another name.
            yield from ((use, why) for use in [use for use in named if use.owner == owner] or named)
    elif error.fault is Fault.FORBIDDEN:
        at_fault = [use for use in uses if use.path == problem.path]
        if not problem.path and (scope := _SCOPE.search(error.message)):
            at_fault = [use for use in uses if use.type.lower().startswith(scope[1].lower())]
        for use in at_fault if all(len(use.path) > 1 for use in at_fault) else ():
            message = f"This key cannot read {use.owner}.{use.name}: {error.message.rstrip('.')}."
            yield from [(use, LqlError(Fault.FORBIDDEN, message, hint=error.hint))] * (use in optional)
