"""What an issue tells any machine of the Markdown item that it was made of. No I/O.

`apply` and `sync` put it in the UUID. The UUID of an imported issue is taken, so there it is in the description's foot.
"""

import re
from typing import NamedTuple

from lql.model.selections import Node
from lql.model.uuids import derived_uuid
from lql.sheets.markdown_tasks import Task
from lql.sheets.namesakes import bare

IN_FOOT = "Plan"
IMPORTED = "Imported from a Markdown plan"
_OF_A_PLAN = "91a2"
"""The second group of the UUID of each issue that a Markdown plan makes."""
_NO_REPOSITORY = "000"
_IMPORTED = re.compile(rf"(?ms)(?:\A|\s*^---\s+|^){IMPORTED}(?:, `[^`\n]+`)?\.$.*")
_STAMP_IN_FOOT = re.compile(rf"(?m)^[-*] {IN_FOOT}: `((?:[\da-f]+\.){{3}}[\da-f]+)`")
_STATE = re.compile(r"(?im)(?<=\w)[^\w\n]+(?:done|completed?|in progress)[^\w\n]*$")
_STAGE_NUMBER = re.compile(r"^\w+ \d+ (?=\w)")


class Stamp(NamedTuple):
    """Sums of the plan's heading and preamble, its file's name, its repository, and what is above the item."""

    head: str
    file: str
    repository: str
    above: str

    @classmethod
    def for_task(cls, task: Task, file: str, repository: str) -> "Stamp":
        above = repr([_heading(each) for each in task.place[:-1]])
        root = f"{int(_sum(repository, 3), 16) or 1:03x}" if repository else _NO_REPOSITORY
        return cls(cls.head_of(task), _sum(file, 8), root, _sum(above, 3))

    @staticmethod
    def head_of(task: Task) -> str:
        return _sum(" ".join(re.findall(r"[^\W_]+", _STATE.sub("", task.head))).casefold(), 4)

    @classmethod
    def of(cls, issue: Node) -> "Stamp | None":
        if is_of_a_plan(uuid := issue["id"]):
            return cls(uuid[-12:-8], uuid[-8:], uuid[20:23], uuid[:3])
        foot = _IMPORTED.search(issue.get("description") or "")
        return cls.parsed(found[1]) if foot and (found := _STAMP_IN_FOOT.search(foot[0])) else None

    @classmethod
    def parsed(cls, text: str) -> "Stamp":
        return cls(*text.split("."))

    def __str__(self) -> str:
        return ".".join(self)

    def on(self, uuid: str) -> str:
        return f"{self.above}{as_of_a_plan(uuid)[3:20]}{self.repository}-{self.head}{self.file}"

    def is_of_another_repository(self, other: "Stamp") -> bool:
        return len({self.repository, other.repository} - {_NO_REPOSITORY}) > 1


def _sum(text: str, size: int) -> str:
    return derived_uuid(text)[-size:]


NO_HEAD = _sum("", 4)


def _heading(text: str) -> str:
    """Without what changes as the work goes on: its number and its state."""
    return _STAGE_NUMBER.sub("", bare(_STATE.sub("", text.partition("\n")[0])))


def as_of_a_plan(uuid: str) -> str:
    return uuid[:9] + _OF_A_PLAN + uuid[13:]


def is_of_a_plan(uuid: str) -> bool:
    return uuid == as_of_a_plan(uuid)


def without_foot(description: str) -> str:
    """Without what `lql import` puts below the description of a Markdown item."""
    return _IMPORTED.sub("", description)
