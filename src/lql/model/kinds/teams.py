"""Teams, their users and their workflow states."""

from lql.model import values
from lql.model.fields import Field, Number, YesNo
from lql.model.kind import Kind
from lql.model.kinds.common import OF_TEAM, UUID
from lql.model.name_rules import TEAM_NAMES, USER_NAMES
from lql.model.references import References

TEAM_KIND = Kind(
    "team",
    "team",
    [
        Field("key", aliases="id"),
        UUID,
        Field("name"),
        Field("description"),
        YesNo("cycles", "cyclesEnabled"),
        Field("estimates", "issueEstimationType"),
    ],
    names=TEAM_NAMES,
    label="key",
    columns="key name",
    detail="key name description cycles estimates",
)
USER = Kind(
    "user",
    "user",
    [
        Field("handle", "displayName", aliases="display-name"),
        Field("id"),
        Field("name"),
        Field("email"),
        YesNo("active"),
        References("teams", "teams", "key", TEAM_NAMES),
        Field("workspace", select=("organization{name}",), show=lambda user: user["organization"]["name"]),
    ],
    names=USER_NAMES,
    label="handle",
    columns="handle name email",
    detail="handle name email active teams",
)
STATE_KIND = Kind(
    "state",
    "workflowState",
    [Field("name"), Field("id"), Field("type", parse=values.state_type), Number("position"), OF_TEAM],
    label="name",
    columns="team name type",
)
