"""Customers. What they ask for is the issue's field `customers`."""

import re

from lql.model import values
from lql.model.fields import Count, Field, Number
from lql.model.kind import Dependents, Kind, ObjectType, UniqueName
from lql.model.kinds.common import LEAD, NAME, SLUG, UPDATED, UUID
from lql.model.name_rules import CUSTOMER_NAMES, USER_NAMES
from lql.model.options import Option
from lql.model.references import Reference
from lql.model.results import Json, Row
from lql.model.selections import Node
from lql.objects.crud import Noun, Verb


def _domains(text: str) -> str:
    found = sorted(set(text.lower().replace(",", " ").split()))
    if not found or not all(re.fullmatch(r"[\w-]+(\.[\w-]+)+", each) for each in found):
        raise values.invalid(text, "is not a list of domains such as example.com,example.org.")
    return ",".join(found)


class _Domains(Field):
    """Linear's list, as one text."""

    def stored(self, node: Node) -> Json:
        return ",".join(sorted(node[self.key])) or None

    def to_input(self, wanted: Json) -> Row:
        return {self.key: wanted.split(",") if wanted else []}


_OWNER = LEAD.but(name="owner", help="who looks after it, or none", aliases="lead", implies={"mine": "me"})
_DOMAINS = Option("domains", _domains, "A,B", "its mail domains", aliases="domain")
_REVENUE = Option("revenue", values.count, "N", "its yearly revenue, or none", spell=str, clears=True)
_SIZE = Option("size", values.count, "N", "how many people it has, or none", spell=str, clears=True)

CUSTOMER = Kind(
    "customer",
    "customer",
    [
        SLUG,
        UUID,
        Field("name", option=NAME.but(parse=values.line(255))),
        _Domains("domains", option=_DOMAINS, create_only=True),
        Reference("owner", "owner", "displayName", USER_NAMES, option=_OWNER, filters=(_OWNER,)),
        Number("revenue", option=_REVENUE),
        Number("size", option=_SIZE),
        Field("status", select=("status{name}",), show=lambda customer: customer["status"]["name"]),
        Field("tier", select=("tier{name}",), show=lambda customer: (customer["tier"] or {}).get("name")),
        Count("requests", "approximateNeedCount"),
        Field("url"),
        UPDATED,
    ],
    names=CUSTOMER_NAMES,
    unique=UniqueName(),
    label="name",
    columns="name domains owner revenue requests",
    detail="id name domains owner status tier revenue size requests url",
    dependents=[
        Dependents(
            "has a request now",
            "id",
            ObjectType("request", "customerNeed"),
            lambda this: {"customer": this},
            ("includeArchived",),
        )
    ],
)

COMMANDS = Noun(CUSTOMER, "Acme").commands(
    list=Verb("List customers. For what one has asked for: lql list --customer NAME"),
    create=Verb(example="Globex --owner me"),
    update=Verb(example="--revenue 50000"),
    delete=None,
)
