"""A new issue must not have the title of an open one of the same team and parent."""

from collections.abc import Iterable, Sequence

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.filters import all_clauses, any_clause
from lql.model.issue import ISSUE
from lql.model.options import switch
from lql.model.results import Row
from lql.model.values import CLOSED_TYPES
from lql.model.words import excerpt
from lql.writes.steps import Action, Step

FORCE = switch("force", "file it though an open issue has the title", aliases="no-duplicate-check")

_SELECTION = ("id identifier title team{id} parent{id}",)
_TITLES_PER_READ = 100
_FIRST_PAGE = 100
_MOST_NAMED = 10


class TakenTitles:
    """Send `reads` in the request that looks up the new issues' names, and then give the plan `error` as its `taken`.

    Teams and parents are not known before that request, so the titles are looked for in the whole workspace.
    """

    def __init__(self, titles: Iterable[str]) -> None:
        wanted = list(dict.fromkeys(title.strip() for title in titles))
        self.reads = [
            reads.listing(ISSUE, _SELECTION, _open_with(wanted[at : at + _TITLES_PER_READ]), first_page=_FIRST_PAGE)
            for at in range(0, len(wanted), _TITLES_PER_READ)
        ]

    def error(self, planned: Sequence[Step]) -> LqlError | None:
        issues = {
            _place(issue["title"], issue["team"]["id"], issue["parent"] and issue["parent"]["id"]): issue
            for read in self.reads
            for issue in read.nodes
        }
        new = (step for step in planned if step.kind is ISSUE and step.action is Action.CREATE and "title" in step.want)
        wants = ({name: wanted.value for name, wanted in step.want.items()} for step in new)
        places = (_place(want["title"], want["team"], want.get("parent")) for want in wants)
        found = [issues[place] for place in places if place in issues]
        if not found:
            return None
        named = "; ".join(f'{issue["identifier"]} "{excerpt(issue["title"], 80)}"' for issue in found[:_MOST_NAMED])
        more = f"; and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
        message = f"An open issue of the same team and parent has this title: {named}{more}. Nothing was written."
        hint = f"To file it all the same, add {FORCE.flag}. To see that one: lql view {found[0]['identifier']}"
        return LqlError(Fault.DUPLICATE, message, hint=hint, existing=[issue["identifier"] for issue in found])


def _place(title: str, team: str, parent: str | None) -> tuple[str, str, str | None]:
    return title.strip().casefold(), team, parent


def _open_with(titles: Sequence[str]) -> Row:
    """Linear has no filter that trims, so a stored title with a space around it is found by what it contains."""
    is_padded = any_clause([{"title": {end: " "}} for end in ("startsWith", "endsWith")])
    equal, within = ([{"title": {how: title}} for title in titles] for how in ("eqIgnoreCase", "containsIgnoreCase"))
    titled = any_clause([*equal, all_clauses([is_padded, any_clause(within)])])
    return all_clauses([{"state": {"type": {"nin": CLOSED_TYPES}}}, titled])
