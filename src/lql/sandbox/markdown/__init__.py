"""Rewrite Markdown as Linear's editor does when it saves a text, by patterns taken from reports of the live service.

Saving the result again changes nothing, except where Linear itself is known to change it: an entity is decoded once
a save, `setup\\.py` loses its backslash and is then linked, and a table cell split by a pipe is then dropped.
"""

from lql.sandbox.markdown.blocks import reserialise

__all__ = ["reserialise"]
