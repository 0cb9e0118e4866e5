"""An issue's estimate, which must be on its team's scale."""

from lql.errors import Fault, LqlError
from lql.model.fields import Number
from lql.model.name_rules import Scope
from lql.model.results import Json
from lql.model.selections import Node

_FIBONACCI = (1, 2, 3, 5, 8, 13, 21)
_SCALES = {
    "exponential": (1, 2, 4, 8, 16, 32, 64),
    "fibonacci": _FIBONACCI,
    "linear": (1, 2, 3, 4, 5, 6, 7),
    "tShirt": _FIBONACCI,
}
"""By the team's type of estimate. The last two values of each are there only if the team has extended its scale."""


def scale_of(team: Node) -> list[int] | None:
    """The estimates that the team allows. None if it has a type of scale that lql does not know."""
    if team["issueEstimationType"] == "notUsed":
        return []
    if (scale := _SCALES.get(team["issueEstimationType"])) is None:
        return None
    zero = [0] if team["issueEstimationAllowZero"] else []
    return [*zero, *(scale if team["issueEstimationExtended"] else scale[:-2])]


class Estimate(Number):
    """Linear moves an estimate to the nearest value of the scale without a word, so any other is refused here."""

    def check(self, wanted: Json, scope: Scope) -> None:
        for team in scope.teams:
            scale = scale_of(team)
            if scale is None or wanted in scale:
                continue
            if not scale:
                message, hint = f"{team['key']} does not use estimates.", "Leave out the estimate."
            else:
                message = f"{wanted} is not an estimate in {team['key']}."
                hint = f"Choose one of {', '.join(map(str, scale))}."
            raise LqlError(Fault.INVALID_VALUE, message, field=self.name, hint=hint)
