"""Reading the objects that a condition selects, usually in one request.

Linear answers an unknown name with an empty list. So names go into the filter as they were spelt, and are looked up
in the same request. Only if one proves to mean something else is the list asked for again, by ids.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import filters
from lql.linear.client import Linear
from lql.linear.meanings import Meanings
from lql.linear.query_builder import Argument
from lql.linear.reads import MAX_PAGE, Many, Read, WholeList
from lql.model.conditions.tree import (
    Condition,
    RawFilter,
    all_of,
    conjuncts,
    fields_in,
    leaves,
    with_terms_changed,
)
from lql.model.fields import Field
from lql.model.kind import Kind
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
            # Such a list has no `includeArchived`, and holds the archived ones too.
            keep = None if "includeArchived" in self.arguments else lambda node: not node.get("archivedAt")
            return WholeList(self.kind.plural, [*selection, "archivedAt"], root=self.kind.root, limit=limit, keep=keep)
        filtered = {"filter": Argument(f"{self.kind.type_name}Filter", clause)} if clause else {}
        name, arguments = self.connection or self.kind.plural, {**self.arguments, **filtered}
        return Many(
            name, selection, arguments, root=self.kind.root, within=self.within, limit=limit, with_total=self.is_search
        )


class Sample(NamedTuple):
    """Further objects to read in the same request: up to `limit` of a source that pass the condition and `clause`."""

    source: Source
    clause: Row
    limit: int | None


class Matches(NamedTuple):
    """The objects found, up to the limit.

    total       how many there are in all, as far as that is known without another request.
    named       the objects that each name for a field turned out to mean.
    probe_hit   the `probe` matched something.
    candidates  for a search, how many objects Linear considered before it applied the filter.
    past_limit  the matches that were read with the last page, and are not in `nodes`.
    sampled     what the samples found.
    """

    nodes: list[Node]
    total: Total
    named: Mapping[tuple[Field, str], list[Node]]
    probe_hit: bool = False
    candidates: int = 0
    past_limit: Sequence[Node] = ()
    sampled: Sequence[Node] = ()
    is_sample_cut: bool = False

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
    samples: Sequence[Sample] = (),
) -> Matches:
    """Read `selection` of the objects that pass the condition. The reads `alongside` share the first request.

    `probe` is another condition on the same names, of which it is only asked whether anything passes.
    """
    named = Meanings(linear, condition)
    reads = [*named.reads, *alongside]
    attempt = None
    if not named.must_come_first:
        attempt = _Attempt(source, condition, named, selection, limit, probe, samples)
        with _raw_filter_blamed(condition):
            linear.read_once(*reads, *attempt.reads)  # a misspelt name must fail before 10,000 rows are paged through
    linear.read(*reads)
    is_other_filter, settled = named.resolve(), named.settled(condition)
    if (for_app := named.for_an_app(condition)) != with_terms_changed(condition, lambda term: term):
        found = read_matches(
            linear, source, for_app, selection, limit=limit, probe=probe and named.for_an_app(probe), samples=samples
        )
        return found._replace(named={**named.by_word, **found.named})
    if is_other_filter or settled != condition or attempt is None:
        attempt = _Attempt(source, settled, named, selection, limit, probe and named.settled(probe), samples)
    with _raw_filter_blamed(condition):
        return attempt.finish(linear)


@contextmanager
def _raw_filter_blamed(condition: Condition) -> Iterator[None]:
    """A key that Linear does not know is most likely the caller's, if the caller has written part of the filter."""
    try:
        yield
    except LqlError as error:
        has_raw_filter = any(isinstance(leaf, RawFilter) for leaf, _ in leaves(condition))
        if has_raw_filter and error.fault is Fault.OUT_OF_DATE and isinstance(error.__cause__, LqlError):
            raise error.__cause__ from None
        raise


class _Attempt:
    """The reads for a condition, as its names are understood now."""

    def __init__(
        self,
        source: Source,
        condition: Condition,
        named: Meanings,
        selection: Selection,
        limit: int | None,
        probe: Condition | None,
        samples: Sequence[Sample],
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
        self._samples = [
            each.source.read(selection, filters.all_clauses([clause, each.clause]), each.limit) for each in samples
        ]
        self._small_reads = [read for read in (self._count, self._probe, *self._samples) if read]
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
        found = Matches(kept[:limit], self._total(len(kept)), self._named.by_word, probe_hit, rows.total)
        return found._replace(
            past_limit=kept[len(found.nodes) :],
            sampled=self._passing([node for read in self._samples for node in read.nodes]),
            is_sample_cut=any(read.has_more for read in self._samples),
        )

    def _passing(self, nodes: list[Node]) -> list[Node]:
        return [node for node in nodes if all(self._named.holds(part, node) for part in self._tested_here)]

    def _total(self, kept: int) -> Total:
        if not self._rows.has_more:
            return Total(kept)
        if self._count:
            return Total(len(self._count.nodes), exact=not self._count.has_more)
        return Total(kept - 1 if self._tested_here else kept, exact=False)  # the later pages may hold no match
