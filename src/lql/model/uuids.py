"""UUIDs for new objects. Linear takes only those that look like version 4."""

from hashlib import sha256
from uuid import UUID, uuid4


def new_uuid() -> str:
    return str(uuid4())


def derived_uuid(text: str) -> str:
    """One that is the same wherever it is computed from that text."""
    return str(UUID(sha256(text.encode()).hexdigest()[:32], version=4))
