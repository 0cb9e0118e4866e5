"""Text that an agent was given (a skill, an instruction file, a prompt), and the name of its source."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PROMPT = "the prompt"
SYSTEM_PROMPT = "the system prompt"

# How agents introduce a file or a skill that they paste into a message.
_HEADING = re.compile(
    r"\n(?:Base directory for this skill: (?P<skill_folder>.+)"
    r"|<skill(?:[_-]con\w+)? name=\"(?P<skill>[^\"\n]+)\""
    r"|<skill>\s*<name>(?P<named_skill>[^<\n]+)"
    r"|(?:Contents of|Instructions from:|--- Context from:) (?P<file>[^\n]+?\.mdc?)\b"
    r"|# (?P<agents_file>AGENTS\.md) instructions)"
)
_NOT_INSTRUCTIONS = (
    "<task-notification>",
    "<local-command-",
    "<bash-",
    "<user_shell_command>",
    "<environment_context>",
)
_HISTORY_FILE = re.compile(r"change|history|release|migrat|upgrad", re.IGNORECASE)
_SHOWN_FILE = re.compile(
    r"""(?:cd \S+ && )?(?:cat|sed|head|nl|bat) [^\n|;&<>]*?([^\s'"]+\.mdc?)['"]?(?: *\|[^;&\n]*)?"""
)


class Instruction(NamedTuple):
    source: str  # such as "the skill deploying" or "docs/AGENTS.md"
    text: str


def in_message(text: str, source: str) -> Iterator[Instruction]:
    """Split a message into the files and skills pasted in it. What comes before those is credited to `source`."""
    if text.startswith(_NOT_INSTRUCTIONS):
        return
    start = 0
    for heading in _HEADING.finditer("\n" + text):
        yield Instruction(source, text[start : heading.start()])
        name, start = heading[heading.lastgroup or 0].strip(), heading.start()
        source = skill_source(name) if "skill" in (heading.lastgroup or "") else file_source(name)
    yield Instruction(source, text[start:])


def skill_source(name_or_folder: str) -> str:
    return f"the skill {_path_parts(name_or_folder)[-1]}"


def file_source(path: str) -> str:
    """Name a file so that its copies in different checkouts have one name."""
    parts = _path_parts(path)
    if parts[-1] == "SKILL.md" and len(parts) > 1:
        return skill_source(parts[-2])
    return "/".join(parts[-2:] if "skills" in parts or "commands" in parts else parts[-1:])


def is_instruction_file(path: str) -> bool:
    """Whether a file that the agent read may tell it what to run. A changelog names old flags on purpose."""
    return path.endswith((".md", ".mdc")) and not _HISTORY_FILE.match(_path_parts(path)[-1])


def file_shown_by(line: str) -> str:
    """The Markdown file that a shell line does nothing but print, which is how Codex reads a skill; else nothing."""
    shown = _SHOWN_FILE.fullmatch(line) if line.count(".md") == 1 else None
    return shown[1] if shown else ""


def _path_parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/").split("/")
