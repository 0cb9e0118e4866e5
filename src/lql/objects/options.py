"""Options that commands of several nouns share."""

from typing import Any

from lql.model import values
from lql.model.issue import DESCRIPTION, ISSUE
from lql.model.kind import Kind
from lql.model.options import Option, Role, file_option, switch
from lql.model.words import resembling


def with_option(kind: Kind) -> Option[str]:
    def field_name(text: str) -> str:
        if field := kind.find(text):
            return field.name
        raise values.invalid(text, f"is not a field of the {kind.name}.", *resembling(text, kind.fields, 3))

    return Option(
        "with",
        field_name,
        "A,B",
        "show these fields too",
        fits=values.accepts(field_name),
        spell=str,
        split=True,
        role=Role.OUTPUT,
    )


ID = Option(
    "id",
    values.issue,
    "ID",
    "an identifier, UUID or URL",
    aliases="issue identifier ticket key",
    shared={"i": None},
    fits=values.is_issue,
)
IDS = ID.but(parse=values.issue_or_stdin, help="identifiers, UUIDs or URLs; - reads them from stdin", split=True)

LIMIT = Option(
    "limit",
    values.limit,
    "N",
    "at most N rows; 0 is all",
    aliases="first max top head max-results max-items per-page page-size tail",
    shared={"n": None, "L": None, "l": str.isdigit, "last": str.isdigit},
    fits=str.isdigit,
    role=Role.OUTPUT,
)
LATEST = LIMIT.without_spellings(("first", "top", "head"))
"""The limit of a list that is cut at its start, so that --first would give the wrong end."""
ALL = switch("all", "every row", aliases="no-limit paginate")
ALL_TEAMS = switch("all-teams", "ignore the detected team", aliases="any-team all-namespaces", shared={"A": None})
INCLUDE_ARCHIVED = switch("include-archived", "archived issues too", aliases="with-archived show-archived")
COUNT = switch("count", "the number of rows alone", aliases="total count-only")
COMMENTS = switch("comments", "add the comments", aliases="threads discussion", shared={"c": None}, role=Role.OUTPUT)
ONLY_BODY = switch("body", "print the description alone, unescaped", aliases="description markdown")
SECTION = Option("section", values.name, "HEADING", "only that section of the description", aliases="heading")
WITH = with_option(ISSUE).but(aliases="include expand show")
WEB = switch("web", "open it in the browser", aliases="browser open", shared={"w": None})

DESCRIPTION_FILE = file_option(
    DESCRIPTION,
    "description-file",
    aliases="body-file file content-file desc-file from-file description-from-file body-from-file template",
    shared=dict.fromkeys("Ff"),
)


def named(noun: str) -> Option[str]:
    """The positional that says which project, document or the like."""
    return Option(noun, values.slug, noun.upper(), f"the {noun}'s name, id or URL", aliases="id")


def hidden(*options: Option[Any]) -> tuple[Option[Any], ...]:
    """Options that work, but would crowd the command's help."""
    return tuple(option.but(help="") for option in options)
