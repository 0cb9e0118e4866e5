"""Documents."""

from lql.errors import Fault, LqlError
from lql.handlers import mutate
from lql.handlers.crud import CrudCommands
from lql.model.issue import TITLE
from lql.model.kinds.documents import DOCUMENT
from lql.model.options import Options
from lql.model.results import Result
from lql.runtime.session import Session

DOCUMENTS = CrudCommands(DOCUMENT, TITLE)


def _create(session: Session, options: Options) -> Result:
    if sum(option in options for option in DOCUMENT.filters) != 1:
        message = "A document belongs to one project or one issue."
        raise LqlError(
            Fault.MISSING_ARGUMENT, message, param="--project", hint="Add either --project NAME or --issue ID."
        )
    return mutate.receipt(session, mutate.create(session, options, DOCUMENT, options[TITLE]))


COMMANDS = (
    DOCUMENTS.list("List documents, the latest changed first.", "--project Tokamak"),
    DOCUMENTS.view("Show a document.", '"Session design" --body', valueless={"raw": "--body"}),
    DOCUMENTS.create(
        "Create a document in a project or on an issue.", 'Runbook --project Tokamak -d "Steps"', run=_create
    ),
    DOCUMENTS.update("Change a document.", '"Session design" --append "Decided: ship it."'),
    DOCUMENTS.delete("Move a document to the trash.", '"Session design"'),
)
