"""The first stage of a write: from what was asked for to steps."""
