"""Ordering versions."""


def numbers(version: str) -> tuple[int, ...] | None:
    """Those of a release such as 1.2.0, without trailing zeros. Anything else, 1.2.0rc1 too, is no release."""
    parts = version.split(".")
    if len(parts) < 2 or not all(part.isascii() and part.isdigit() and len(part) < 10 for part in parts):
        return None
    while len(parts) > 1 and not int(parts[-1]):
        parts.pop()
    return tuple(map(int, parts))


def is_newer(release: str, running: str) -> bool:
    """`running` may be a pre-release, which comes before the release of its number."""
    suffix = running.lstrip("0123456789.")
    offered, own = numbers(release), numbers(running.removesuffix(suffix).rstrip(".")) or ()
    return offered is not None and (offered > own or (offered == own and suffix.startswith(("a", "b", "rc", "dev"))))
