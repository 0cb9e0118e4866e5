"""The requests that join customers to an issue."""

from lql.model.fields import Emptiness, Field, Flag
from lql.model.kind import Kind, Removal
from lql.model.linked import LinkedReferences, LinkKind
from lql.model.name_rules import CUSTOMER_NAMES, ISSUE_NAMES
from lql.model.references import Reference
from lql.model.selections import Nested, Node

REQUEST = LinkKind(
    Kind(
        "request",
        "customerNeed",
        [
            Reference("issue", "issue", "identifier", ISSUE_NAMES, tracked=True, listed_in="needs"),
            Reference("customer", "customer", "name", CUSTOMER_NAMES, tracked=True),
            Field("id", select=("customer{name}",), show=lambda request: (request["customer"] or {}).get("name")),
            Flag("archived", "archivedAt", tracked=True),
        ],
        attached=True,
        owners="issue",
        view=("view {issue} --with customers",),
        # A delete would lose the customer's words, and the attachment that they came from.
        removal=Removal("Archive", flag="archived"),
        payload_key="need",
    ),
    listed_on="issue",
    connection="needs",
)
REQUESTS = (Nested("needs", ("customer{id name}",), 10),)


def customers_of(issue: Node) -> list[Node]:
    """A customer may ask several times, and a request may have no customer."""
    asking = filter(None, (request["customer"] for request in issue["needs"]["nodes"]))
    return list({customer["id"]: customer for customer in asking}.values())


class Customers(LinkedReferences):
    """Those who have asked for an issue."""

    def members(self, node: Node) -> list[Node]:
        return customers_of(node)

    def _path_to_other(self, *, negated: bool) -> list[str]:
        return [*super()._path_to_other(negated=negated), "customer"]

    def emptiness(self) -> Emptiness | None:
        return None  # Linear would count the requests that have no customer
