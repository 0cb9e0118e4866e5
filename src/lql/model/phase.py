"""How far the write of one run has come."""

from enum import Enum, auto


class Phase(Enum):
    """Only `Writer` changes it. The diagram is in docs/architecture.md."""

    NOT_STARTED = auto()
    PLANNING = auto()
    """Nothing has been sent, so a retry runs the line again."""
    RECORDED = auto()
    """The steps are in the journal and may have been sent, so a retry reads first."""
    COMMITTED = auto()
    """Linear has some or all of it, which must never be repeated."""
    REPORTED = auto()
    """The caller has the receipt."""
