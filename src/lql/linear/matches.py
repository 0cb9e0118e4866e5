"""Reading the objects that a condition selects, usually in one request.

Linear answers an unknown name with an empty list. So names go into the filter as they were spelt, and are looked up
in the same request. Only if one proves to mean something else is the list asked for again, by ids.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import filters, names
from lql.linear.client import Linear
from lql.linear.query_builder import Argument
from lql.linear.reads import MAX_PAGE, Many, Read, WholeList
from lql.model.conditions.tree import (
    Condition,
    Operator,
    RawFilter,
    Term,
    all_of,
    conjuncts,
    fields_in,
    leaves,
    with_terms_changed,
)
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.kind import Kind
from lql.model.name_rules import ANYWHERE, Comparison, Scope
from lql.model.references import Reference
from lql.model.related_fields import Relation
from lql.model.results import Row, Total
from lql.model.selections import Node, Selection, merged


class Source(NamedTuple):
    """The connection to read: by default the kind's own list.

    within     the root field and id of the object that owns it, such as a saved view.
    is_search  Linear allows few of these a minute, so it is never asked for twice in a request.
    """

    kind: Kind
    connection: str = ""
    arguments: Mapping[str, Argument] = {}
    within: tuple[str, str] | None = None
    is_search: bool = False

    def read(self, selection: Selection, clause: Row, limit: int | None) -> Many:
        if not self.kind.is_paged:
            return WholeList(self.kind.plural, selection, root=self.kind.root, limit=limit)
        filtered = {"filter": Argument(f"{self.kind.type_name}Filter", clause)} if clause else {}
        name, arguments = self.connection or self.kind.plural, {**self.arguments, **filtered}
        return Many(
            name, selection, arguments, root=self.kind.root, within=self.within, limit=limit, with_total=self.is_search
        )


class Matches(NamedTuple):
    """The objects found, up to the limit.

    total       how many there are in all, as far as that is known without another request.
    named       the objects that each name for a field turned out to mean.
    probe_hit   the `probe` matched something.
    candidates  for a search, how many objects Linear considered before it applied the filter.
    """

    nodes: list[Node]
    total: Total
    named: Mapping[tuple[Field, str], list[Node]]
    probe_hit: bool = False
    candidates: int = 0

    @property
    def is_cut(self) -> bool:
        return self.total.exceeds(len(self.nodes))


def read_matches(
    linear: Linear,
    source: Source,
    condition: Condition,
    selection: Selection,
    *,
    limit: int | None = None,
    alongside: Sequence[Read] = (),
    probe: Condition | None = None,
) -> Matches:
    """Read `selection` of the objects that pass the condition. The reads `alongside` share the first request.

    `probe` is another condition on the same names, of which it is only asked whether anything passes.
    """
    named = _Names(linear, source.kind, condition)
    reads = [*named.reads, *alongside]
    attempt = None
    if not named.must_come_first:
        attempt = _Attempt(source, condition, named, selection, limit, probe)
        linear.read_once(*reads, *attempt.reads)  # a misspelt name must fail before 10,000 rows are paged through
    linear.read(*reads)
    is_other_filter, renamed = named.resolve(), named.renamed()
    if is_other_filter or renamed or attempt is None:
        now = partial(with_terms_changed, change=lambda term: renamed.get(term, term))
        attempt = _Attempt(source, now(condition), named, selection, limit, probe and now(probe))
    return attempt.finish(linear)


class _Names:
    """The names in a condition: their look-ups, and then what they mean."""

    def __init__(self, linear: Linear, kind: Kind, condition: Condition) -> None:
        self._required = {part for part in conjuncts(condition) if isinstance(part, Term)}
        self._negated = {leaf for leaf, negated in leaves(condition) if negated and isinstance(leaf, Term)}
        self._lookups: dict[Term, names.Lookup] = {}
        self._identifiers: dict[Term, names.Lookup] = {}
        for term in dict.fromkeys(leaf for leaf, _ in leaves(condition) if isinstance(leaf, Term)):
            if term.operator is not Operator.EQUALS or not term.given:
                continue
            if isinstance(term.field, Reference):
                self._lookups[term] = names.prepare(linear, term.field.names, term.given, filtering=True)
            elif isinstance(term.field, Relation):
                self._lookups[term] = names.ById(kind, term.given, merged(["id", *term.field.other_select]))
            elif term.field is ISSUE.label:
                self._identifiers[term] = names.ById(kind, term.given, ("id identifier",))
        self.reads = [read for each in (*self._lookups.values(), *self._identifiers.values()) for read in each.reads]
        self.must_come_first = any(isinstance(term.field, Relation) for term in self._lookups)
        self.meanings: dict[Term, list[Node]] = {}
        self.by_word: dict[tuple[Field, str], list[Node]] = {}
        self._by_id: set[Term] = set()

    def comparisons(self, term: Term) -> Sequence[Comparison]:
        """How the filter names the term's objects: as they were spelt, unless that is known to be wrong."""
        if term not in self._by_id:
            return self._lookups[term].comparisons
        ids = [node["id"] for node in self.meanings[term]]
        return [Comparison("id", "in", ids)] if ids else []

    def resolve(self) -> bool:
        """Find what each name means, and return whether the filter must now be another."""
        scope = ANYWHERE
        for term in sorted(self._lookups, key=_lookup_order):
            field, lookup = term.field, self._lookups[term]
            try:
                if isinstance(field, Relation):
                    self.meanings[term] = [each for ref in term.given for each in field.from_other(lookup.one(ref))]
                    self._by_id.add(term)
                else:
                    scope = self._resolve_reference(term, scope)
            except LqlError as error:
                error.field = field.name
                raise
        return any(term.field.filter_key or isinstance(term.field, Relation) for term in self._by_id)

    def renamed(self) -> dict[Term, Term]:
        """Return each `id = PROD-42` whose issue has moved, with its present identifier. A filter knows no other."""
        current = {
            term: term._replace(values=tuple(ref and lookup.one(ref)["identifier"] for ref in term.values))
            for term, lookup in self._identifiers.items()
        }
        return {term: now for term, now in current.items() if now != term}

    def _resolve_reference(self, term: Term, scope: Scope) -> Scope:
        """Resolve one term. If every match must pass it, its teams or projects narrow the scope of later names."""
        assert isinstance(term.field, Reference)
        rule, lookup = term.field.names, self._lookups[term]
        within = scope if term in self._required else self._widest_scope(term, scope)
        found = {(term.field, word): lookup.every(word, within) for word in term.given}
        self.by_word.update(found.items())
        self.meanings[term] = chosen = [node for nodes in found.values() for node in nodes]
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


def _lookup_order(term: Term) -> int:
    return term.field.names.lookup_order if isinstance(term.field, Reference) else 0


class _Attempt:
    """The reads for a condition, as its names are understood now."""

    def __init__(
        self,
        source: Source,
        condition: Condition,
        named: _Names,
        selection: Selection,
        limit: int | None,
        probe: Condition | None,
    ) -> None:
        self._named, self._limit = named, limit
        parts = [(part, filters.translate(part, named.comparisons)) for part in conjuncts(condition)]
        clause = filters.all_clauses([translated.clause for _, translated in parts])
        self._tested_here = [part for part, translated in parts if not translated.exact]
        leftover = all_of(self._tested_here)
        if any(isinstance(leaf, RawFilter) for leaf, _ in leaves(leftover)):
            message = "Part of that filter is for Linear alone, and part only lql can test, so `or` cannot join them."
            raise LqlError(Fault.INVALID_VALUE, message, hint="Ask for each alternative by itself.")
        selection = merged([*selection, *(part for field in fields_in(leftover) for part in field.select)])

        # Linear's lists have no total, so the same filter is asked again for rows with nothing in them.
        self._reads_whole_pages = bool(self._tested_here) or source.is_search
        is_counted = limit is not None and limit < MAX_PAGE and not self._reads_whole_pages
        self._count = source.read(("__typename",), clause, MAX_PAGE) if is_counted else None
        self._probe = probe and source.read(("__typename",), filters.translate(probe, named.comparisons).clause, 1)
        self._rows = source.read(selection, clause, None if self._reads_whole_pages else limit)
        self._small_reads = [read for read in (self._count, self._probe) if read]
        self.reads = [*self._small_reads, self._rows]

    def finish(self, linear: Linear) -> Matches:
        rows, limit, seen = self._rows, self._limit, 0
        kept: list[Node] = []
        while True:
            kept += self._passing(rows.nodes[seen:])
            seen = len(rows.nodes)
            has_enough = rows.done or (limit is not None and len(kept) > limit)
            pending = [read for read in (self._small_reads if has_enough else self.reads) if not read.done]
            if not pending:
                break
            linear.read_once(*pending)
        probe_hit = bool(self._probe and self._probe.nodes)
        return Matches(kept[:limit], self._total(len(kept)), self._named.by_word, probe_hit, rows.total)

    def _passing(self, nodes: list[Node]) -> list[Node]:
        if not self._tested_here:
            return nodes
        from lql.model.conditions.evaluate import holds

        ids = {term: {node["id"] for node in found} for term, found in self._named.meanings.items()}
        return [node for node in nodes if all(holds(part, node, ids) for part in self._tested_here)]

    def _total(self, kept: int) -> Total:
        if not self._rows.has_more:
            return Total(kept)
        if self._count:
            return Total(len(self._count.nodes), exact=not self._count.has_more)
        return Total(kept - 1 if self._tested_here else kept, exact=False)  # the later pages may hold no match
