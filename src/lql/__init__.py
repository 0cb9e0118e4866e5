"""lql: a Linear command line for coding agents. From Python, `lql.run(["list", "--team", "PROD"])` runs a line."""

__version__ = "0.3.0"
__all__ = ["LqlError", "LqlWarning", "__version__", "run"]

TYPE_CHECKING = False  # importing `typing` would slow every start
if TYPE_CHECKING:
    from lql.api import LqlWarning, run
    from lql.errors import LqlError


def __getattr__(name: str) -> object:
    """Import the public names on first use, so that `import lql` costs next to nothing."""
    if name in ("run", "LqlWarning"):
        from lql import api

        return getattr(api, name)
    if name == "LqlError":
        from lql.errors import LqlError

        return LqlError
    raise AttributeError(f"module 'lql' has no attribute {name!r}")
