"""What lql has to say unasked."""

from lql.model.results import Notice
from lql.settings.environment import Settings


def pending(settings: Settings) -> dict[str, Notice]:
    return {}
