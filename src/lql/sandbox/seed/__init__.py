"""The records that a fresh workspace starts with. They depend only on the day and on the extras asked for."""

from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

from lql.sandbox.graph import Record
from lql.sandbox.seed.builder import Builder, id_of
from lql.sandbox.seed.extras import Extras, add_extras
from lql.sandbox.seed.issues import add_issues
from lql.sandbox.seed.organization import DEFAULT_URL_KEY, add_organization
from lql.sandbox.seed.tools import add_tools

__all__ = ["DEFAULT_URL_KEY", "Extras", "seed"]


def seed(extras: Extras, url_key: str = DEFAULT_URL_KEY) -> tuple[Record, ...]:
    return _seed(datetime.now(UTC).date(), extras, url_key)


@lru_cache(maxsize=8)
def _seed(today: date, extras: Extras, url_key: str) -> tuple[Record, ...]:
    builder = Builder(today)
    add_organization(builder, url_key)
    add_issues(builder)
    add_tools(builder)
    add_extras(builder, extras)
    records = tuple(builder.records.values())
    return records if url_key == DEFAULT_URL_KEY else _with_other_ids(records, url_key)


def _with_other_ids(records: tuple[Record, ...], url_key: str) -> tuple[Record, ...]:
    """Give every record an id and a slug that no other workspace has."""
    ids = {record.id: id_of(url_key, record.id) for record in records}
    ids |= {old[-12:]: new[-12:] for old, new in ids.items()}

    def replaced(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: replaced(item) for key, item in value.items()}
        if isinstance(value, list):
            return [replaced(item) for item in value]
        return ids.get(value, value)

    return tuple(Record(record.kind, ids[record.id], replaced(record.fields)) for record in records)
