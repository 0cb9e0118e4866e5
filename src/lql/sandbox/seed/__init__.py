"""The records that a fresh workspace starts with. They depend only on the day and on the extras asked for."""

from datetime import UTC, date, datetime
from functools import lru_cache

from lql.sandbox.graph import Record
from lql.sandbox.seed.builder import Builder
from lql.sandbox.seed.extras import Extras, add_extras
from lql.sandbox.seed.issues import add_issues
from lql.sandbox.seed.organization import add_organization

__all__ = ["Extras", "seed"]


def seed(extras: Extras) -> tuple[Record, ...]:
    return _seed(datetime.now(UTC).date(), extras)


@lru_cache(maxsize=2)
def _seed(today: date, extras: Extras) -> tuple[Record, ...]:
    builder = Builder(today)
    add_organization(builder)
    add_issues(builder)
    add_extras(builder, extras)
    return tuple(builder.records.values())
