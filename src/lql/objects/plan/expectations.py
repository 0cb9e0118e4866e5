"""What a caller expects a field to hold, as in `--expect state=Todo`."""

from lql.model.fields import Field, Markdown
from lql.model.name_rules import ANYWHERE
from lql.model.references import Reference, References
from lql.model.selections import Node
from lql.model.words import fold, in_sentence
from lql.objects.plan.field_changes import FieldChange, Resolver
from lql.writes.compare.fields import already_so


def holds(resolver: Resolver, expected: FieldChange, node: Node) -> bool:
    """Whether the object has the expected value. A set need only include it."""
    field, (value,) = expected.field, expected.values
    if value is None:
        return field.shown(node) in (None, [], 0)
    if not isinstance(field, Reference):
        if field.option:
            return already_so(field, value, field.stored(node))
        return fold(value) == fold(in_sentence(field.shown(node)))
    # Another team's project, or another project's milestone, is a wrong expectation rather than an unknown name.
    scope = ANYWHERE if field.names.sets_scope else resolver.scope_after([], node)._replace(projects=())
    ids = {row["id"] for row in resolver.objects(expected, scope, every=True)}
    if isinstance(field, References):
        meanings = resolver.objects(expected, scope) if scope.teams else []
        return ({row["id"] for row in meanings} or ids) <= set(field.stored(node))
    return field.stored(node) in ids


def describe_value(field: Field, node: Node) -> str:
    """What the field holds, for a message that says that it is not as expected."""
    return "another text" if isinstance(field, Markdown) else in_sentence(field.shown(node))
