"""The manuals that ship inside the package, in the Agent Skills format, and their installed copies."""

EVERYDAY = ("lql", "lql-planning", "lql-agents")
"""Those that come unasked, with `lql setup`, `lql skills install` or the plugin."""
NAMES = (*EVERYDAY, "lql-audit")
FILE_NAME = "SKILL.md"
VERSION_KEY = "lql-version"
"""In a skill's metadata. It also tells our copies from someone else's skill of the same name."""
