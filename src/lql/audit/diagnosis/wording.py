"""The kinds of misuse, and how argument parsers word each. The table is in `wording.toml`."""

import tomllib
from enum import StrEnum
from importlib.resources import files


class Pattern(StrEnum):
    INVENTED_FLAG = "invented_flag"
    INVENTED_VALUE = "invented_value"
    MISSING_OPERATION = "missing_operation"
    MISSING_REQUIRED = "missing_required"
    CONFLICTING_FLAGS = "conflicting_flags"
    OTHER = "other"


PATTERN_OF_FIELD = {
    "value": Pattern.INVENTED_VALUE,
    "flag": Pattern.INVENTED_FLAG,
    "operation": Pattern.MISSING_OPERATION,
    "required": Pattern.MISSING_REQUIRED,
    "stray": None,
    "surplus": Pattern.INVENTED_VALUE,
}
_TABLE = tomllib.loads(files("lql.audit.diagnosis").joinpath("wording.toml").read_text(encoding="utf-8"))
WORDINGS: list[tuple[str, str]] = [
    (wording.replace("KIND", f"(?:{'|'.join(_TABLE['kinds'])})"), field)
    for field in PATTERN_OF_FIELD
    for family in _TABLE["parsers"].values()
    for wording in family.get(field, ())
]

# lql names the kind of each error, so its prose need not be read. None is a stray word.
LQL_SUBTYPES = {
    "unknown_command": Pattern.MISSING_OPERATION,
    "unknown_flag": Pattern.INVENTED_FLAG,
    "ambiguous_flag": Pattern.INVENTED_FLAG,
    "invalid_value": Pattern.INVENTED_VALUE,
    "unexpected_argument": None,
    "unknown_name": Pattern.INVENTED_VALUE,
    "ambiguous_name": Pattern.INVENTED_VALUE,
    "missing_argument": Pattern.MISSING_REQUIRED,
}
# These depend on a server, a config or stdin, so no grammar can say that they would now work.
LQL_LOOKUP_SUBTYPES = frozenset({"unknown_name", "ambiguous_name", "missing_argument"})
