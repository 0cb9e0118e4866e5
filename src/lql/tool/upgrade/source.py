"""What the installer recorded about this copy. Every command asks, so importlib.metadata is too slow for it."""

import json
from pathlib import Path

import lql

SITE = Path(lql.__file__).parents[1]
"""The folder that holds the package: site-packages, or the `src` of a checkout."""
RECORDS = SITE / f"lql_py-{lql.__version__}.dist-info"


class Source:
    """A git repository's URL, or the `file:` URL of a folder that may be a clone."""

    def __init__(self, url: str, *, is_folder: bool = False, subdirectory: str = "") -> None:
        self.url, self.is_folder, self.subdirectory = url, is_folder, subdirectory


def recorded() -> Source | None:
    """None for a wheel, which names no repository, and for a checkout, which is git's to update."""
    try:
        record = json.loads((RECORDS / "direct_url.json").read_bytes())
        is_folder = "dir_info" in record
        if is_folder or record["vcs_info"]["vcs"] == "git":
            return Source(str(record["url"]), is_folder=is_folder, subdirectory=str(record.get("subdirectory", "")))
    except (OSError, ValueError, LookupError, TypeError):
        pass
    return None


def was_replaced() -> bool:
    """Whether another version has been installed over the one that is running."""
    return not RECORDS.exists() and any(SITE.glob("lql_py-*.dist-info"))
