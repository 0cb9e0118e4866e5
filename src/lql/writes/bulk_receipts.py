"""The short receipt of a bulk change, which states a common change once."""

from lql.model.fields import Markdown
from lql.model.results import Row
from lql.model.values import is_uuid
from lql.model.words import in_sentence
from lql.writes.receipts import Receipt, of_outcome
from lql.writes.steps import State
from lql.writes.writer import Outcome


def grouped(outcome: Outcome) -> list[Row]:
    """One row for all the objects that changed alike, the largest group first. The journal has the earlier values."""
    groups: dict[tuple[bool, str | None, str | None], list[str]] = {}
    for receipt in of_outcome(outcome):
        error = receipt.error.message.replace(receipt.id, "ID") if receipt.error else None
        groups.setdefault((receipt.state is State.DONE, _new_values(receipt), error), []).append(receipt.id)
    any_failed = any(error for _, _, error in groups)
    return [
        {"count": len(ids), "verified": verified, "changes": changes or ("already so" if verified else None)}
        | ({"error": error} if any_failed else {})
        | {"ids": " ".join(ids)}
        for (verified, changes, error), ids in sorted(groups.items(), key=lambda group: -len(group[1]))
    ]


def matches_of(outcome: Outcome) -> list[Row]:
    """The rows of a dry run: each match with its title, so that the selection can be judged, and what would change."""
    titles = {node["identifier"]: node["title"] for node in outcome.nodes.values()}
    found = of_outcome(outcome)
    errors = {receipt.id: receipt.error.message for receipt in found if receipt.error}
    return [
        {"id": receipt.id, "dry_run": True, "title": titles.get(receipt.id)}
        | {"changes": receipt.summary() or (None if receipt.error else "already so")}
        | ({"error": errors.get(receipt.id)} if errors else {})
        for receipt in found
    ]


def _new_values(receipt: Receipt) -> str | None:
    """The changes without what differs from one object to the next: `priority 4; labels +stale`."""
    fields = {name: field for step in receipt.steps for name, field in step.kind.fields.items()}
    parts = []
    for change in receipt.changes:
        name, before, after = change["field"], change["before"], change["after"]
        if name == "id":  # a move renumbers the issue, and the row lists the new identifiers
            continue
        if isinstance(before, list) and isinstance(after, list):
            added = [f"+{member}" for member in after if member not in before]
            parts.append(" ".join([name, *added, *(f"-{member}" for member in before if member not in after)]))
        elif isinstance(fields.get(name), Markdown):
            parts.append(f"{name} edited")
        elif before is None and isinstance(after, str) and is_uuid(after):  # a new comment
            parts.append(f"{name} added")
        else:
            parts.append(f"{name} {in_sentence(after)}")
    parts += [f"{name} {' '.join(value)}" for name, value in receipt.facts.items() if value and isinstance(value, list)]
    return "; ".join(parts) or None
