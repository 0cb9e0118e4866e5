"""The one exception that leaves this package. What Linear itself would refuse is an HTTP answer instead."""


class SandboxError(Exception):
    """The sandbox cannot work: its file is damaged, unwritable or of another version, or its port is taken."""
