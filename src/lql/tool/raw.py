"""Any GraphQL document, for what no command covers."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.host import files
from lql.model import values
from lql.model.command import DRY_RUN, Command, Risk
from lql.model.options import Option, Options, file_option, switch
from lql.model.results import Json, Result, Row
from lql.runtime import inline_text
from lql.runtime.session import Session


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise values.invalid(text, "is not of the form name=value.", "id=PROD-42")
    return name, value


def _object(text: str) -> Row:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise values.invalid(text, f"is not JSON: {error}.") from None
    if not isinstance(parsed, dict):
        raise values.invalid(text, "is not a JSON object.", '{"first":5}')
    return parsed


QUERY = Option("query", values.nonblank, "QUERY", "the document; - reads stdin", prose=True, piped=True, is_code=True)
VAR = Option(
    "var",
    _pair,
    "NAME=TEXT",
    "a variable that is a string",
    aliases="variable raw-field",
    shared={"f": lambda t: "=" in t},
    many=True,
)
_TYPED_VAR = Option("typed-var", _pair, "NAME=JSON", shared={"F": None}, many=True)
VARS = Option("vars", _object, "JSON", "variables of any type", aliases="variables variables-json", is_code=True)
VARS_FILE = Option("vars-file", values.name, "FILE", "the same from a file", aliases="variables-file")
PAGINATE = switch("paginate", "follow pageInfo through $after to the end", aliases="all")


class _Operation(NamedTuple):
    mutates: bool
    cursor: str | None
    declared: list[str]


def _operation(query: str) -> _Operation:
    """Parsed for real: a comment or a string must not make a mutation pass for a query."""
    import graphql

    try:
        definitions = graphql.parse(query).definitions
    except (graphql.GraphQLError, RecursionError) as error:
        raise LqlError(Fault.INVALID_QUERY, getattr(error, "message", "It nests too deeply."), param="QUERY") from None
    operations = [each for each in definitions if isinstance(each, graphql.OperationDefinitionNode)]
    if len(operations) != 1 or operations[0].operation is graphql.OperationType.SUBSCRIPTION:
        raise LqlError(Fault.INVALID_QUERY, "The document must hold one query or one mutation.", param="QUERY")
    declared = [definition.variable.name.value for definition in operations[0].variable_definitions or ()]
    cursor = next((name for name in ("after", "endCursor", "cursor") if name in declared), None)
    return _Operation(operations[0].operation is graphql.OperationType.MUTATION, cursor, declared)


def _variables(session: Session, options: Options) -> Row:
    variables: Row = {}
    if VARS_FILE in options:
        text = files.read_text(session.path(options[VARS_FILE]))
        try:
            variables = _object(text)
        except LqlError as error:
            message = f"In {options[VARS_FILE]}, {error.message}"
            hint = 'It must hold one object, such as {"first": 5}.'
            raise LqlError(error.fault, message, param=VARS_FILE.flag, hint=hint) from None
    variables |= options.get(VARS) or {}
    for name, text in (*options.all(_TYPED_VAR), *options.all(VAR)):
        if inline_text.path_in(text, None):
            hint = f"Put the variables in a JSON file, and give that with {VARS_FILE.flag} FILE."
            message = f"${name} is only a reference to a file, which is not read."
            raise LqlError(Fault.INVALID_VALUE, message, param=VAR.flag, hint=hint)
    for name, text in options.all(_TYPED_VAR):
        try:
            variables[name] = json.loads(text)
        except ValueError:
            variables[name] = text
    return variables | dict(options.all(VAR))


def _raw(session: Session, options: Options) -> Result:
    variables = _variables(session, options)
    query = options.get(QUERY) or variables.pop("query", None)  # gh's -f query=...
    if not isinstance(query, str):
        hint = "lql raw '{ viewer { name } }', or lql raw --file query.graphql, or lql raw -"
        raise LqlError(Fault.MISSING_ARGUMENT, "The query is missing.", param="QUERY", hint=hint)
    operation = _operation(query)
    if undeclared := [name for name in variables if name not in operation.declared]:
        # Linear would ignore it, and a filter on the variable that was meant would match everything.
        hint = f"It declares: {', '.join(operation.declared) or 'none'}."
        raise LqlError(
            Fault.INVALID_QUERY, f"The document has no variable ${undeclared[0]}.", param=VAR.flag, hint=hint
        )
    if session.form in ("table", "markdown", "csv", "tsv", "ids"):
        raise LqlError(
            Fault.CONFLICTING_ARGUMENTS, "raw prints JSON alone.", param="--format", hint="Shape it with --jq."
        )
    if PAGINATE in options and (operation.mutates or operation.cursor is None):
        raise _cannot_page("needs a query that declares $after")
    if operation.mutates:
        session.leaks.check(f"{query}\n{variables}", "The mutation")
    if operation.mutates and DRY_RUN in options:
        data: Row = {"dry_run": True, "query": query, "variables": variables}
    elif operation.mutates:
        data, op = session.writer.send_raw(query, variables)
        session.console.note(f"op {op}, unverified: lql cannot check what a raw mutation stored")
    else:
        data = (
            _paged(session, query, variables, operation.cursor)
            if PAGINATE in options
            else _ask(session, query, variables)
        )
    return Result(data, always_json=True)


def _ask(session: Session, query: str, variables: Row, *, is_later_page: bool = False) -> Row:
    reply = session.linear.query(query, variables, is_later_page=is_later_page)
    if reply.problems or reply.data is None:
        raise reply.failure()
    return reply.data


def _paged(session: Session, query: str, variables: Row, cursor: str | None) -> Row:
    """The first page's data, with the rows of all later ones added to its connection."""
    data = _ask(session, query, variables)
    whole, seen = _connection(data), set()
    while whole["pageInfo"]["hasNextPage"]:
        if (after := whole["pageInfo"]["endCursor"]) in seen:
            raise _cannot_page("gets the same page again: pass $after to the connection")
        seen.add(after)
        page = _connection(_ask(session, query, variables | {str(cursor): after}, is_later_page=True))
        for key, rows in page.items():
            if isinstance(rows, list):  # nodes or edges, under any alias
                whole[key] += rows
        whole["pageInfo"] = page["pageInfo"]
        session.console.progress("Pages", len(seen))
    return data


def _connection(data: Row) -> Row:
    def paged(value: Json) -> Iterator[Row]:
        if isinstance(value, dict) and {"hasNextPage", "endCursor"} <= (value.get("pageInfo") or {}).keys():
            yield value
        elif isinstance(value, dict):
            yield from (found for inner in value.values() for found in paged(inner))

    found = list(paged(data))
    if len(found) != 1:
        raise _cannot_page("needs exactly one connection that selects pageInfo { hasNextPage endCursor }")
    return found[0]


def _cannot_page(why: str) -> LqlError:
    return LqlError(Fault.INVALID_QUERY, f"{PAGINATE.flag} {why}.", param=PAGINATE.flag, hint=RAW.examples[-1])


RAW = Command(
    "raw",
    "Run a GraphQL document and print its data as JSON. A mutation is journalled, unverified and never retried.",
    _raw,
    (
        "lql raw 'query($id: String!) { issue(id: $id) { title } }' --var id=PROD-42",
        "lql raw 'query($after: String) { issues(after: $after) { nodes { title } "
        "pageInfo { hasNextPage endCursor } } }' --paginate",
    ),
    (
        file_option(QUERY, "file", aliases="query-file input", shared={"f": None}),
        VAR,
        _TYPED_VAR,
        VARS,
        VARS_FILE,
        PAGINATE,
    ),
    positional=(QUERY,),
    can_retry=False,
    risk=Risk.DESTRUCTIVE,
)
COMMANDS = (RAW,)
