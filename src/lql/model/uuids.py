"""UUIDs for new objects. Linear takes only those that look like version 4."""

import os


def new_uuid() -> str:
    """A random one, without the import of `uuid`, which costs a tenth of a write's time budget."""
    return _version_4(os.urandom(16).hex())


def derived_uuid(text: str) -> str:
    """One that is the same wherever it is computed from that text."""
    from hashlib import sha256

    return _version_4(sha256(text.encode()).hexdigest())


def _version_4(digits: str) -> str:
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:32]}"
