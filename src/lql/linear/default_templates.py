"""`--template default`: the template that Linear's app would start the user's new issue with."""

from collections.abc import Callable, Iterable

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.linear.names import ByName
from lql.model.name_rules import ANYWHERE, DEFAULT_TEMPLATE_WORDS, TEAM_NAMES, USER_NAMES, NameRule, Scope
from lql.model.selections import Nested, Node


class TemplatesOrDefault(ByName):
    """A team has one default for its members and one for others. A template that really has the name comes first."""

    def __init__(self, linear: Linear, rule: NameRule, words: Iterable[str]) -> None:
        super().__init__(linear, rule, words)
        self._teams = reads.listing(TEAM_NAMES, ("id defaultTemplateForMembers{id} defaultTemplateForNonMembers{id}",))
        self._viewer = reads.viewer(USER_NAMES, ("id", Nested("teams", ("id",), 50)))
        self.reads = [*self.reads, self._teams, self._viewer]

    def _means_default(self, word: str, scope: Scope) -> bool:
        return word.lower() in DEFAULT_TEMPLATE_WORDS and not self._match(word, self._likely_in(scope))

    def one_preferring(self, word: str, scope: Scope, is_meant: Callable[[Node], bool]) -> Node:
        if not self._means_default(word, scope):
            return super().one_preferring(word, scope, is_meant)
        if not scope.teams:
            return {"team": None}  # the team gives this template, so the template cannot give the team
        (team,) = scope.teams
        is_member = {"id": team["id"]} in self._viewer.require()["teams"]["nodes"]
        key = "defaultTemplateForMembers" if is_member else "defaultTemplateForNonMembers"
        defaults = [each[key] for each in self._teams.nodes if each["id"] == team["id"]]
        if found := [row for row in self.matched if {"id": row["id"]} in defaults]:
            return found[0]
        message = f"{team['key']} has no default template for {'members' if is_member else 'non-members'}."
        raise LqlError(Fault.UNKNOWN_NAME, message, given=word, hint=f"Name one: lql templates --team {team['key']}")

    def every(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        return [self.one(word, scope)] if self._means_default(word, scope) else super().every(word, scope)
