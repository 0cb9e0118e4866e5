"""The manuals that ship inside the package, in the Agent Skills format, and their installed copies."""

NAMES = ("lql", "lql-planning", "lql-agents", "lql-audit")
FILE_NAME = "SKILL.md"
VERSION_KEY = "lql-version"
"""In a skill's metadata. It also tells our copies from someone else's skill of the same name."""
