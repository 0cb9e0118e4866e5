"""Customers, and their requests."""

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations.common import editable, new_slug
from lql.sandbox.mutations.inputs import require

_PUBLIC_DOMAINS = {"gmail.com", "outlook.com", "yahoo.com", "icloud.com"}


def prepare(graph: Graph, fields: Fields) -> Fields:
    for domain in fields.get("domains", ()):
        if domain in _PUBLIC_DOMAINS or graph.where("Customer", "domains", domain):
            raise refusals.bad_input(f"The domain {domain} is public, or belongs to another customer")
    return fields | {"slugId": new_slug()}


def remove_requests(graph: Graph, customer: Record) -> None:
    for request in graph.where("CustomerNeed", "customerId", customer.id):
        graph.remove(request)


def prepare_request(graph: Graph, fields: Fields) -> Fields:
    require(fields, "issueId")
    editable(graph[fields["issueId"]])
    return fields
