"""Status updates, which projects and initiatives have in the same form."""

from lql.model.fields import Field, Flag, Markdown, Moment, period_filters
from lql.model.kind import Kind, Removal
from lql.model.kinds.common import BODY, ON_INITIATIVE, ON_PROJECT, health
from lql.model.name_rules import USER_NAMES
from lql.model.options import Option
from lql.model.references import Reference

HEALTH = Option(
    "health",
    health,
    "HEALTH",
    "onTrack, atRisk or offTrack; else it stays as it is",
)


def _update_kind(name: str, root: str, owner: Reference) -> Kind:
    return Kind(
        name,
        root,
        [
            Field("id"),
            owner,
            Moment("created", "createdAt", "%Y-%m-%d %H:%M", filters=period_filters("created"), nullable=False),
            Reference("author", "user", "displayName", USER_NAMES, filter_key="user", nullable=False),
            Field("health", option=HEALTH, parse=health),
            Markdown("body", option=BODY),
            Flag("archived", "archivedAt", tracked=True),
            Field("url"),
        ],
        columns=f"{owner.name} created author health body",
        attached=True,
        shown_on_create="health",
        owners=owner.name,
        view=(f"{owner.name} updates {{{owner.name}}}",),
        removal=Removal("Archive", "archived", returns_object=True),
    )


PROJECT_UPDATE = _update_kind("status_update", "projectUpdate", ON_PROJECT)
INITIATIVE_UPDATE = _update_kind("initiative_update", "initiativeUpdate", ON_INITIATIVE)
