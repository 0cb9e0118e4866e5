"""A new issue must not have the title of an open one of the same team and parent."""

from functools import partial

from lql.model.issue import ISSUE
from lql.model.kind import UniqueName
from lql.model.values import CLOSED_TYPES
from lql.objects.plan import taken_names

FORCE = taken_names.FORCE.but(help="file it though an open issue has the title")

_OPEN_TITLES = UniqueName("title", within="team parent", among={"state": {"type": {"nin": CLOSED_TYPES}}})
TakenTitles = partial(taken_names.TakenNames, ISSUE, _OPEN_TITLES)
