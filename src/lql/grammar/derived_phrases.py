"""Rows of the phrase table that follow from the commands' names and from the issue's fields.

project ls                a verb's synonyms      rename label Bug Defect      for any kind that has an update
priority PROD-42          shows a field          set priority PROD-42 high    changes it
remove label PROD-42 Bug  takes a value away     project issues Tokamak       lists by it
"""

from collections.abc import Iterator, Mapping

from lql.model.command import Risk
from lql.model.fields import Field

_BARE_VALUES = ("url", "branch", "id")
"""`lql url PROD-42` prints the bare value, as `$(...)` needs it."""

_NO_NOUNS = ("is", "assigned", "assigned-to", "assign", "assign-to", "rename", "claim", "release", "releases", "under")
"""As flags these name fields, but `is PROD-42 done` does not ask to close it, nor `rename PROD-42` to see its title."""


def of_commands(risks: Mapping[str, Risk]) -> Iterator[str]:
    for name, risk in risks.items():
        noun, _, verb = name.rpartition(" ")
        is_plural = risk is Risk.READ and verb.endswith("s")
        if noun and verb == "create" and f"{noun} add" not in risks:
            yield f"{noun} add | | {name} [--if-new]"
        if noun and verb == "delete":
            yield f"{noun} remove | | {name} [--if-unused]"
        if noun and verb == "update":
            yield f"rename {noun} | @ to/as:name | {name}"
            yield f"save {noun} | | {name}"
            yield f"save {noun} | | {noun} create"
        if (listed := name if is_plural else noun if verb == "list" else "") and f"{listed} search" not in risks:
            yield f"{listed} search | search | {name}"
        yield f"{name}{' list' * is_plural} | | {name}"


def of_field(field: Field, word: str, *, has_commands: bool) -> Iterator[str]:
    """The rows for one of the field's names. If that `has_commands` of its own, only an identifier is an issue."""
    if word in _NO_NOUNS:
        return
    issues = "id" if not has_commands else "id=LABELLED" if field.is_many else "id=ID"
    if field.filters and has_commands:
        yield f"{word} issues, {word} issues list, {word} issues view | {field.filters[0].name} | list"
    if field.option and not field.create_only:
        yield from _changing(field, field.option.name, word, issues)
    if field.name not in ("comments", "children"):
        yield from _showing(field, f"{word}, {word} view, {word} list")


def _showing(field: Field, phrases: str) -> Iterator[str]:
    if field.option and field.option.prose:
        yield f"{phrases} | id=ONE | view --body"
    elif field.name in _BARE_VALUES:
        yield f"{phrases} | id=ONE? | view --jq .{field.name}"
        yield f"{phrases} | id | view --fields {field.name}"
    else:
        shown = "relations" if field.name in ("blocked_by", "blocks", "related_to") else field.name
        yield f"{phrases} | of/for:id=ID | view --fields id,{shown}"


def _changing(field: Field, flag: str, word: str, issues: str) -> Iterator[str]:
    assert field.option
    if field.option.is_text:
        # Alone, `description PROD-42 TEXT` may mean to add to it.
        yield f"{word} update | id=ONE to/as:{flag} | update"
        yield f"{word} | id=ONE {flag} | {'offer ' * field.option.prose}update"
        yield from [f"{word} clear, {word} delete | id=ONE | update --clear-{flag}"] * field.option.prose
        return

    # After a field's verb, -d is likelier "delete" or "date" than the description.
    letters = "-d>due" if flag == "due" else "-d>"
    setting, removing = f"to/on/for/of:{issues} to/as:{flag} {letters}", f"{word} delete [from]"
    if field.is_many:
        yield f"{word} | --add {issues} --add>{flag} --remove>remove-{flag} | update"
        yield f"{word} | --remove {issues} --remove>remove-{flag} | update"
        yield f"{word}, {word} add [to] | {setting} | update"
        yield f"{word} update | {issues} set-{flag}s --{flag}>set-{flag}s | offer update"
        yield f"{word} update | {issues} {flag} | offer update"
        yield f"{removing} | from:{issues} remove-{flag} --{flag}>remove-{flag} --name>remove-{flag} -d> | update"
        yield f"{word} clear | {issues} | update --clear-{flag}"
        return
    yield f"{word}, {word} update, {word} move [to], {word} add [to] | {setting} | update"
    yield f"{removing}, {word} clear | from:{issues} | update --clear-{flag}"
    yield f"{removing}, {word} clear | from:{issues} from:remove-{flag} | update"
