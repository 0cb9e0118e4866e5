"""What the server says of itself: its schema, the subscription and the quota. None of it is the workspace's data."""

from collections.abc import Iterator
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.model.features import FEATURES
from lql.model.results import Row
from lql.model.words import some_of
from lql.runtime.odd_replies import known_schema

_SCHEMA = """{__schema{types{name enumValues(includeDeprecated:true){name} inputFields(includeDeprecated:true){...Input}
fields(includeDeprecated:true){name type{...Named} args(includeDeprecated:true){...Input}}}}}
fragment Input on __InputValue{name type{...Named}}
fragment Named on __Type{name ofType{name ofType{name ofType{name}}}}"""
_FEATURES = {feature.name: feature.switch for feature in FEATURES}
_MOST_NAMED = 20


class Finding(NamedTuple):
    """`ok` is None where it could not be told."""

    ok: bool | None
    detail: str
    hint: str | None = None


def ask(linear: Linear, query: str, **variables: str) -> Row:
    reply = linear.query(query, variables)
    if reply.problems or reply.data is None:
        raise reply.failure()
    return reply.data


def _if_answered(linear: Linear, query: str) -> Row | None:
    try:
        return ask(linear, query)
    except LqlError as error:
        if error.fault in (Fault.INVALID_QUERY, Fault.FORBIDDEN, Fault.REFUSED):
            return None
        raise


def schema(linear: Linear) -> Finding:
    """Compare each field, argument and enum value in lql's copy of the schema with the server's."""
    from graphql import graphql_sync

    if not (answer := _if_answered(linear, _SCHEMA)):
        return Finding(None, "the server does not show its schema")
    ours, theirs = dict(_members(graphql_sync(known_schema(), _SCHEMA).data or {})), dict(_members(answer))
    changed = []
    for name, type_ in ours.items():
        owner = name.rpartition(".")[0]
        if theirs.get(name) != type_ and (not owner or owner in theirs):
            changed.append(f"{name} is now {theirs[name]}" if name in theirs else f"{name} is gone")
    if not changed:
        return Finding(True, f"all {len(ours)} types, fields, arguments and values that lql knows are there")
    return Finding(False, some_of(changed, _MOST_NAMED), Fault.OUT_OF_DATE.hint)


def _members(answer: Row) -> Iterator[tuple[str, str]]:
    """Each part of a schema by its dotted name, with the name of its type if it has one."""
    for type_ in answer["__schema"]["types"]:
        if not (owner := type_["name"]).startswith("__"):
            yield owner, ""
            for member in (each for key in ("fields", "inputFields", "enumValues") for each in type_[key] or ()):
                yield f"{owner}.{member['name']}", _name(member.get("type"))
                for argument in member.get("args", ()):
                    yield f"{owner}.{member['name']}.{argument['name']}", _name(argument["type"])


def _name(type_: Row | None) -> str:
    return (type_["name"] or _name(type_.get("ofType"))) if type_ else ""


def subscription(linear: Linear) -> Finding:
    """The subscription is asked for apart, since a key may be forbidden to read it."""
    features = _if_answered(linear, f"{{organization{{{' '.join(_FEATURES.values())}}}}}")
    paid = _if_answered(linear, "{organization{subscription{type}}}")
    parts = [(paid["organization"]["subscription"] or {"type": "free"})["type"]] if paid else []
    if features:
        parts += [f"{name} {'on' if features['organization'][key] else 'off'}" for name, key in _FEATURES.items()]
    return Finding(True, ", ".join(parts) or "not shown to this key")


def quota(linear: Linear) -> Finding:
    """As the latest reply's headers gave it."""
    headers = linear.last_headers
    left = [
        f"{headers[f'{prefix}-remaining']} of {headers.get(f'{prefix}-limit', '?')} {unit}"
        for prefix, unit in (("x-ratelimit-requests", "requests"), ("x-ratelimit-complexity", "points"))
        if f"{prefix}-remaining" in headers
    ]
    return Finding(True, f"{' and '.join(left)} left this hour" if left else "not reported")
