"""The names in a condition: their look-ups, what they turn out to mean, and whether an object passes with that."""

from collections.abc import Sequence
from functools import partial

from lql.errors import Fault, LqlError
from lql.linear import names, sub_issues
from lql.linear.client import Linear
from lql.model.conditions.tree import Condition, Operator, Term, any_of, conjuncts, equals, leaves, with_terms_changed
from lql.model.fields import Field
from lql.model.name_rules import ANYWHERE, ISSUE_NAMES, Comparison, NameRule, Scope
from lql.model.references import Reference
from lql.model.selections import Node, merged


class Meanings:
    """Send `reads`, and then call `resolve`.

    With `narrows`, a team or project that every match must be in is where the other names are looked for.
    """

    def __init__(self, linear: Linear, condition: Condition, *, narrows: bool = True) -> None:
        self._linear = linear
        self._required = {part for part in conjuncts(condition) if isinstance(part, Term) and narrows}
        self._negated = {leaf for leaf, negated in leaves(condition) if negated and isinstance(leaf, Term)}
        self._rules: dict[Term, NameRule] = {}
        self._lookups: dict[Term, names.Lookup] = {}
        for term in dict.fromkeys(leaf for leaf, _ in leaves(condition) if isinstance(leaf, Term)):
            if term.operator is not Operator.EQUALS or not term.given:
                continue
            if rule := term.field.names:
                self._rules[term], self._lookups[term] = rule, names.prepare(linear, rule, term.given, filtering=True)
            elif selection := term.field.of_named_issues:
                self._lookups[term] = names.ById(ISSUE_NAMES, term.given, merged(["id", *selection]))
        self.reads = [read for lookup in self._lookups.values() for read in lookup.reads]
        self.must_come_first = any(term.field.of_named_issues and not term.field.filter_key for term in self._lookups)
        """No filter can be made until the names are resolved."""
        self.by_word: dict[tuple[Field, str], list[Node]] = {}
        self._ids: dict[Term, set[str]] = {}
        self._by_id: set[Term] = set()

    def comparisons(self, term: Term) -> Sequence[Comparison]:
        """How the filter names the term's objects: as they were spelt, unless that is known to be wrong."""
        if term not in self._by_id:
            return self._lookups[term].comparisons
        return [Comparison("id", "in", sorted(ids))] if (ids := self._ids[term]) else []

    def resolve(self) -> bool:
        """Find what each name means, and return whether `comparisons` now makes another filter."""
        scope = ANYWHERE
        for term in sorted(self._lookups, key=lambda term: self._rules.get(term, ISSUE_NAMES).lookup_order):
            try:
                if term in self._rules:
                    scope = self._resolve_reference(term, scope)
                else:
                    self.by_word |= {(term.field, ref): [self._issue_named(term, ref)] for ref in term.given}
            except LqlError as error:
                error.field = term.field.name
                raise
        return any(term.field.filter_key for term in self._by_id)

    def settled(self, condition: Condition) -> Condition:
        """The condition with each term that names issues replaced by what it comes to."""

        def settle(term: Term) -> Condition:
            return term.field.settled(term, partial(self._issue_named, term)) if term in self._lookups else term

        return with_terms_changed(condition, settle)

    def for_an_app(self, condition: Condition) -> Condition:
        """The condition with `assignee = me` asking for the delegate, if the key's user has turned out to be an app."""

        def respelt(term: Term) -> Condition:
            field, found = term.field, self.by_word.get((term.field, "me")) if "me" in term.given else None
            if not (found and isinstance(field, Reference)) or (meant := field.meant_for(found[0])) is field:
                return term
            others = [value for value in term.values if value != "me"]
            return any_of([equals(meant, "me"), *[equals(field, *others)] * bool(others)])

        return with_terms_changed(condition, respelt)

    def holds(self, settled: Condition, node: Node) -> bool:
        from lql.model.conditions.evaluate import holds

        return holds(settled, node, self._ids)

    def _issue_named(self, term: Term, ref: str) -> Node:
        issue = self._lookups[term].one(ref)
        if term.field.needs_sub_issues and "below" not in issue:
            issue["below"] = sub_issues.below(self._linear, issue)
        return issue

    def _resolve_reference(self, term: Term, scope: Scope) -> Scope:
        """Resolve one term. If every match must pass it, its teams or projects narrow the scope of later names."""
        rule, lookup = self._rules[term], self._lookups[term]
        within = scope if term in self._required else self._widest_scope(term, scope)
        found = {(term.field, word): lookup.every(word, within) for word in term.given}
        self.by_word.update(found.items())
        chosen = [node for nodes in found.values() for node in nodes]
        self._ids[term] = {node["id"] for node in chosen}
        drops_empty = term in self._negated and any(each.key in rule.optional_keys for each in lookup.comparisons)
        if drops_empty or not lookup.first_filter_selects(chosen, within):
            self._by_id.add(term)
        narrows = term in self._required and None not in term.values and not term.field.is_many
        return rule.narrow(scope, chosen) if narrows else scope

    def _widest_scope(self, term: Term, scope: Scope) -> Scope:
        """In `team = ENG and project != Tokamak`, Tokamak may be another team's. The scope only settles ties."""
        try:
            for word in term.given:
                self._lookups[term].every(word, ANYWHERE)
        except LqlError as error:
            if error.fault is not Fault.AMBIGUOUS_NAME:
                raise
            return scope
        return ANYWHERE
