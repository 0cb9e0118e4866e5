"""Receipts under --json: each is merged with the object that Rust lql prints for the same write."""

from collections.abc import Sequence

from lql.compat import rust_json
from lql.model.issue import ISSUE
from lql.model.kind import Kind
from lql.model.results import Result
from lql.model.selections import Node, Selection
from lql.objects import display, mutate
from lql.runtime.session import Session
from lql.writes.writer import Outcome


def of_issues(session: Session, outcome: Outcome, *, batch: bool = False) -> Result:
    result = mutate.receipt(session, outcome, batch=batch)
    if not display.wants_rust_json(session):
        return result
    issues = [outcome.nodes.get(uuid) for uuid in mutate.written_uuids(outcome, ISSUE)]
    return result._replace(script=rust_json.issue_receipts(result.rows, issues))


def of_object(
    session: Session, outcome: Outcome, shape: rust_json.WriteShape, changed_fields: Sequence[str] | None = None
) -> Result:
    """Return the receipt of a write to one project or epic. An update passes the fields that it was asked to set."""
    result = mutate.receipt(session, outcome)
    if not display.wants_rust_json(session):
        return result

    def read(kind: Kind, selection: Selection) -> Node | None:
        return mutate.reread(session, outcome, kind, selection)[0]

    nodes = [read(part.kind, part.selection) for part in shape]
    return result._replace(script=rust_json.object_receipt(result.rows[0], shape, nodes, changed_fields))
