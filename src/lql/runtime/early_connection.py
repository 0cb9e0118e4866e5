"""Connecting to Linear before the line is read, so that lql's imports happen during the handshake.

Nothing of the line or the key is sent here. This runs before anything else is imported, so it judges a line by its
words alone. A line that it does not know loses only the head start.
"""

import os
from collections.abc import Mapping, Sequence

TYPE_CHECKING = False  # importing `typing` would delay the connection
if TYPE_CHECKING:
    from lql.host.connections import Connections

_INDEX = f"{os.path.dirname(os.path.dirname(__file__))}/commands.txt"  # noqa: PTH120 (pathlib would delay it too)
_OFFLINE_WORDS = frozenset(("--help", "-h", "help", "--version", "-V", "--sandbox"))


def start(argv: Sequence[str], env: Mapping[str, str]) -> "Connections | None":
    """Start connecting if the line will need Linear, and return the connections to give the host."""
    if not (_needs_linear(argv, env) and _may_have_key(env)):
        return None
    from lql.host.connections import Connections
    from lql.settings.endpoint import DEFAULT_TIMEOUT, LINEAR_URL, is_safe_url, origin_of

    url = env.get("LINEAR_API_URL", "").strip() or LINEAR_URL
    if not is_safe_url(url):
        return None
    connections = Connections(env)
    connections.open_early(origin_of(url), DEFAULT_TIMEOUT)
    return connections


def _needs_linear(argv: Sequence[str], env: Mapping[str, str]) -> bool:
    if env.get("LQL_SANDBOX") or not _OFFLINE_WORDS.isdisjoint(argv):
        return False
    words = iter(argv)
    for word in words:
        if word in ("--format", "--agent", "--jq", "--fields", "--workspace"):
            next(words, None)
        elif word != "--json":
            return word.replace("_", "-").partition("-")[0] in _online_words()
    return False


def _online_words() -> list[str]:
    """The first words that lead to a request. They are the last line of the index of commands."""
    with open(_INDEX, encoding="utf-8") as index:  # noqa: PTH123
        return index.readlines()[-1].split()


def _may_have_key(env: Mapping[str, str]) -> bool:
    """Without a key in the environment, or a config folder that could lead to one, the line will be refused."""
    if env.get("LINEAR_API_KEY") or env.get("LQL_CONFIG"):
        return True
    return os.access(f"{env.get('HOME') or env.get('USERPROFILE')}/.config/lql", os.F_OK)
