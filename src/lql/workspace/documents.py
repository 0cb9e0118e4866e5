"""Documents."""

from lql.errors import Fault, LqlError
from lql.issues import comments
from lql.linear.matches import Source
from lql.linear.query_builder import Argument
from lql.model import values
from lql.model.command import Command
from lql.model.issue import TITLE
from lql.model.kinds.documents import DOCUMENT
from lql.model.options import Option, Options
from lql.model.results import Result, Row
from lql.model.selections import Node
from lql.objects import display, lists, mutate
from lql.objects.crud import Noun, Verb
from lql.runtime.session import Session

_DOCUMENTS = Noun(DOCUMENT, "Session design")
_TEXT = Option(
    "text", values.name, "TEXT", "what to look for", aliases="term query search", shared={"q": None}, many=True
)


def _create(session: Session, options: Options) -> Result:
    if sum(option in options for option in DOCUMENT.filters) != 1:
        message = "A document belongs to one project or one issue."
        raise LqlError(
            Fault.MISSING_ARGUMENT, message, param="--project", hint="Add either --project NAME or --issue ID."
        )
    return mutate.receipt(session, mutate.create(session, options, DOCUMENT, options[TITLE]))


def _update(session: Session, options: Options) -> Result:
    if all(option in options for option in DOCUMENT.filters):
        by_project, by_issue = DOCUMENT.filters
        raise display.conflict(by_project, by_issue, "a document belongs to one project or one issue")
    return mutate.receipt(session, mutate.update(session, options, _DOCUMENTS.targets(session, options)))


def _search(session: Session, options: Options) -> Result:
    arguments = {"term": Argument("String!", " ".join(options.all(_TEXT)))}
    best_first = Source(DOCUMENT, "searchDocuments", arguments, is_search=True)
    return lists.listed(lists.ObjectSelection(session, options, DOCUMENT, source=best_first))


def _its_text(document: Node) -> list[Row]:
    if document["documentContentId"] is None:
        message = f"{document['title']} has no text yet, and Linear keeps comments with the text."
        raise LqlError(Fault.INVALID_VALUE, message, hint="Give it one first: lql document update --help")
    return [{"document": document["documentContentId"]}]


_SEARCH = lists.list_command(
    Command(
        "document search",
        "Search the titles and texts of documents, the best match first.",
        _search,
        ('lql document search "refresh token"',),
        positional=(_TEXT,),
        required=(_TEXT,),
        kind=DOCUMENT,
    )
)

COMMANDS = (
    *_DOCUMENTS.commands(
        list=Verb("List documents, the latest changed first.", "--project Tokamak"),
        view=Verb(example="--body"),
        create=Verb("Create a document in a project or on an issue.", 'Runbook --project Tokamak -d "Steps"', _create),
        update=Verb(example='--append "Decided: ship it."', run=_update),
    ),
    _SEARCH._replace(options=tuple(option for option in _SEARCH.options if option.name != lists.MATCHING.name)),
    comments.command_on(_DOCUMENTS, "Is 15 minutes enough?", _its_text, ("documentContentId",)),
)
