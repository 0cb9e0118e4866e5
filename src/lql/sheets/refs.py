"""The issues that a file names: its own items, by ref or title, and those that exist."""

from collections.abc import Iterable, Mapping

from lql.errors import Fault, LqlError
from lql.issues import relation_steps
from lql.linear import names
from lql.linear.client import Linear
from lql.model import values
from lql.model.issue import ISSUE
from lql.model.name_rules import ANYWHERE, ISSUE_NAMES, Scope
from lql.model.selections import Node
from lql.model.words import nearest
from lql.writes import steps

_MOST_SUGGESTIONS = 5
"""Finding the refs nearest to a wrong one reads them all, so only the first few faults get them."""


class Refs(names.Lookup):
    """`new` has the issue of each item. Until it is planned that is a stand-in, so that a fault is reported once."""

    def __init__(
        self, linear: Linear, new: Iterable[str], issue_by_ref: Mapping[str, str], named: Iterable[str]
    ) -> None:
        self.new = {name: {"team": None} | relation_steps.new_issue(steps.creating(ISSUE, name, {})) for name in new}
        self._issue_by_ref = issue_by_ref
        self._existing = names.prepare(linear, ISSUE_NAMES, filter(None, map(self.existing, named)))
        self._advice: dict[str, str] = {}
        self.reads = self._existing.reads

    def existing(self, ref: str) -> str | None:
        """The issue that a ref stands for, unless it is a new one."""
        if ref in self.new:
            return None
        is_issue = not ref.isdigit() and values.accepts(values.named_issue)(ref)
        return self._issue_by_ref.get(ref) or (values.named_issue(ref) if is_issue else None)

    def one(self, word: str, scope: Scope = ANYWHERE) -> Node:
        if word in self.new:
            return self.new[word]
        if issue := self.existing(word):
            return self._existing.one(issue)
        if word not in self._advice and len(self._advice) < _MOST_SUGGESTIONS:
            self._advice[word] = f" Nearest refs: {', '.join(nearest(word, self.new, 3))}." * bool(self.new)
        raise LqlError(Fault.INVALID_PLAN, f"{word[:60]!r} is neither a ref nor an issue.{self._advice.get(word, '')}")
