"""From the names that callers use to Linear's objects.

A look-up asks only for the objects that could match, in the same request as whatever needs it. All objects of the
kind are read only when that finds nothing: to try looser spellings, and to name the nearest candidates.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.linear.filters import exact, key_is, passing_any
from lql.linear.query_builder import Argument
from lql.linear.reads import MAX_PAGE, Many, One, Read, listing
from lql.model import values
from lql.model.kind import Kind, ObjectType
from lql.model.name_rules import ANYWHERE, DEFAULT_TEMPLATE_WORDS, ISSUE_TEMPLATE_NAMES, Comparison, NameRule, Scope
from lql.model.results import Row
from lql.model.selections import Node, Selection, merged
from lql.model.words import comma_separated, nearest, resembles


def candidates(rule: NameRule, selection: Selection, where: Row | None, page_size: int) -> Many:
    """A read of the objects that a name could mean."""
    flags = {flag: Argument("Boolean", True) for flag in rule.list_flags}
    return listing(rule, selection, where if rule.takes_filter else None, flags, page=page_size)


class Lookup:
    """Words that name things of one kind. Send `reads`, then ask what each word means."""

    reads: Sequence[Read]
    comparisons: Sequence[Comparison]
    """A first filter, which probably selects just what the words name, so a list need not wait for the look-up."""

    @property
    def matched(self) -> list[Node]:
        """What the server found for the words as they are spelt."""
        raise NotImplementedError

    def one(self, word: str, scope: Scope = ANYWHERE) -> Node:
        raise NotImplementedError

    def one_preferring(self, word: str, scope: Scope, is_meant: Callable[[Node], bool]) -> Node:
        """As `one`, but of several namesakes it takes the only one that `is_meant`."""
        return self.one(word, scope)

    def each(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        """One thing for each name in a comma-separated word."""
        return [self.one(word, scope)]

    def every(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        """All that a filter on the word selects."""
        return self.each(word, scope)

    def first_filter_selects(self, chosen: Iterable[Node], scope: Scope) -> bool:
        """Whether `comparisons` selected just the chosen objects."""
        raise NotImplementedError


class ById(Lookup):
    """Things that Linear finds by itself: issues by identifier, anything by UUID."""

    def __init__(self, kind: ObjectType, refs: Iterable[str], selection: Selection) -> None:
        self._ones = {ref: One(kind, ref, selection) for ref in refs}
        self.reads = list(self._ones.values())
        self.comparisons = [Comparison("id", "in", list(self._ones))]

    def one(self, word: str, scope: Scope = ANYWHERE) -> Node:
        return self._ones[word].require()

    def first_filter_selects(self, chosen: Iterable[Node], scope: Scope) -> bool:
        return all(node["identifier"] in self._ones or node["id"] in self._ones for node in chosen)


class ByName(Lookup):
    """Things that are found by reading the candidates for each word, and matching them here.

    All that `comparisons` select is read, so afterwards it is known whether it selected just what the words mean.
    """

    def __init__(self, linear: Linear, rule: NameRule, words: Iterable[str], selection: Selection = ()) -> None:
        """`selection` is what to read of each object, beyond what the rule needs."""
        self._linear, self._rule, self._extra = linear, rule, selection
        pieces = dict.fromkeys(piece for word in words for piece in (word, *comma_separated(word)))
        self.comparisons = [each for piece in pieces for each in self._comparisons(piece)]
        fallbacks = [each for piece in pieces for each in rule.fallbacks(piece) if each not in self.comparisons]
        page_size = min(rule.page_size, 5) if selection else rule.page_size
        self._likely = candidates(rule, self._selection, passing_any([*self.comparisons, *fallbacks]), page_size)
        self._by_identifier = {
            piece: One(rule, piece.upper(), self._selection) for piece in pieces if rule.is_identifier(piece)
        }
        self.reads = [self._likely, *self._by_identifier.values()] if pieces else []

    @property
    def _selection(self) -> Selection:
        return merged((*self._rule.selection, *self._extra))

    def _comparisons(self, word: str) -> list[Comparison]:
        return [Comparison("id", "eq", word.lower())] if values.is_uuid(word) else self._rule.comparisons(word)

    @cached_property
    def _everything(self) -> list[Node]:
        read = candidates(self._rule, self._rule.selection, None, MAX_PAGE)
        self._linear.read(read)
        return read.nodes

    @property
    def matched(self) -> list[Node]:
        return self._likely.nodes

    def _likely_in(self, scope: Scope = ANYWHERE) -> list[Node]:
        return [row for row in self._likely.nodes if self._rule.in_scope(row, scope)]

    def _match(self, word: str, rows: list[Node]) -> list[Node]:
        found = [row for row in rows if row["id"] == word.lower()] or self._rule.match(word, rows)
        in_use = [row for row in found if not row.get("archivedAt")]
        return in_use if in_use and not self._rule.names_repeat else found

    def _find(self, word: str, scope: Scope) -> list[Node]:
        found = self._match(word, self._likely_in(scope))
        identified = self._by_identifier[word].node if word in self._by_identifier else None
        if identified and self._rule.in_scope(identified, scope):
            found = [identified, *(row for row in found if row["id"] != identified["id"])]
        if found:
            return found
        rows = [row for row in self._everything if self._rule.in_scope(row, scope)]
        found = self._match(word, rows)
        if not found:
            raise self._unknown(word, rows, scope)
        if self._extra:
            detailed = candidates(self._rule, self._selection, exact(key_is("id", *(row["id"] for row in found))), 5)
            self._linear.read(detailed)
            return [row for row in detailed.nodes if any(row["id"] == match["id"] for match in found)]
        return found

    def _names_in(self, word: str, scope: Scope) -> list[str]:
        return (
            [word] if "," not in word or self._match(word, self._likely_in(scope)) else comma_separated(word) or [word]
        )

    def one(self, word: str, scope: Scope = ANYWHERE) -> Node:
        return self.one_preferring(word, scope, lambda _: False)

    def one_preferring(self, word: str, scope: Scope, is_meant: Callable[[Node], bool]) -> Node:
        found = self._rule.preferred(self._find(word, scope), scope)
        if len(found) > 1:
            found = list(filter(is_meant, found)) or found
        if len(found) > 1:
            raise self._ambiguous(word, found)
        return found[0]

    def each(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        return [self.one(name, scope) for name in self._names_in(word, scope)]

    def every(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        if not self._rule.names_repeat:
            return self.each(word, scope)
        return [row for name in self._names_in(word, scope) for row in self._find(name, scope)]

    def first_filter_selects(self, chosen: Iterable[Node], scope: Scope) -> bool:
        selected = [row for row in self._likely_in(scope) if any(each.passes(row) for each in self.comparisons)]
        return {row["id"] for row in chosen} == {row["id"] for row in selected}

    def _unknown(self, word: str, rows: list[Node], scope: Scope) -> LqlError:
        rule, place = self._rule, self._rule.describe_scope(scope)
        near = nearest(word, map(rule.label, rows))
        message = f"No {rule.name} {word[:80]!r}{f' in {place}' if place else ''}."
        if near and resembles(word, near[0]):
            return LqlError(Fault.UNKNOWN_NAME, message, given=word, candidates=[n for n in near if resembles(word, n)])
        # Nothing is close, and an agent would run a hint that offered a stranger's name.
        choices = f"Nearest: {', '.join(near)}." if near else "There is none."
        hint = f"{choices} All of them: {rule.list_command}" if rule.list_command else choices
        return LqlError(Fault.UNKNOWN_NAME, message, given=word, hint=hint)

    def _ambiguous(self, word: str, found: list[Node]) -> LqlError:
        """The candidates are what tells the objects apart: their names, else their owners, else their ids."""
        rule = self._rule
        message = f"More than one {rule.name} is called {word!r}: {', '.join(map(self._described, found[:8]))}."
        spellings = [rule.unique_name(row) for row in found]
        owners = list(dict.fromkeys(filter(None, map(rule.owner, found))))
        if len(set(spellings)) == len(found):
            error = LqlError(Fault.AMBIGUOUS_NAME, message, given=word, candidates=spellings[:8])
        elif len(owners) == len(found):
            error = LqlError(Fault.AMBIGUOUS_NAME, message, field=owners[0].field, candidates=[o.name for o in owners])
        else:
            error = LqlError(Fault.AMBIGUOUS_NAME, message, given=word, candidates=[row["id"] for row in found[:8]])
        return error if rule.only_reads else leaving_the_choice(error)

    def _described(self, row: Node) -> str:
        """An object among its namesakes: whose it is, and the spelling that means it alone."""
        rule = self._rule
        name, owner = row.get("name") or rule.label(row), rule.owner(row)
        place = f" in {owner.name}" if owner else ""
        unique = rule.unique_name(row)
        return f"{name}{place}" + (f" ({unique})" if unique != name else "")


def leaving_the_choice(error: LqlError) -> LqlError:
    """A write's hint for an ambiguous name is no line to paste, since that would change whichever came first."""
    if error.fault is Fault.AMBIGUOUS_NAME and error.candidates and not error.hint:
        how = f"In place of {error.given!r}, say which" if error.given else f"Name its {error.field} too"
        error.hint = f"{how}: {' or '.join(error.candidates)}"
    return error


def prepare(linear: Linear, rule: NameRule, words: Iterable[str], *, filtering: bool = False) -> Lookup:
    """A look-up of the words. The caller sends its `reads`, together with others."""
    if rule.found_by_id:
        return ById(rule, words, rule.selection)
    words = list(words)
    if rule is ISSUE_TEMPLATE_NAMES and not filtering and any(w.lower() in DEFAULT_TEMPLATE_WORDS for w in words):
        from lql.linear.default_templates import TemplatesOrDefault

        return TemplatesOrDefault(linear, rule, words)
    return ByName(linear, rule.configured(linear.state_aliases, filtering=filtering, archived_too=filtering), words)


def resolve(linear: Linear, words: Mapping[NameRule, Sequence[str]]) -> dict[NameRule, Lookup]:
    """A look-up for each rule, all sent now in one request."""
    lookups = {rule: prepare(linear, rule, named) for rule, named in words.items()}
    linear.read(*(read for lookup in lookups.values() for read in lookup.reads))
    return lookups


def prepare_targets(
    linear: Linear, kind: Kind, refs: Iterable[str], selection: Selection, *, archived_too: bool = False
) -> Lookup:
    """A look-up of the objects that a command is about, which reads `selection` of each."""
    refs = list(refs)
    if kind.names is None or kind.names.found_by_id or all(map(values.is_uuid, refs)):
        return ById(kind, refs, selection)
    return ByName(linear, kind.names.configured(linear.state_aliases, archived_too=archived_too), refs, selection)


def fetch(
    linear: Linear, kind: Kind, ref: str, selection: Selection, scope: Scope = ANYWHERE, *, archived_too: bool = False
) -> Node:
    """Read the one object that `ref` names. With `archived_too`, it may be an archived one."""
    lookup = prepare_targets(linear, kind, [ref], selection, archived_too=archived_too)
    linear.read(*lookup.reads)
    return lookup.one(ref, scope)


def require(linear: Linear, wanted: dict[NameRule, list[str]]) -> None:
    """Raise unless each of the names stands for something."""
    for rule, found in resolve(linear, wanted).items():
        for word in wanted[rule]:
            found.every(word)
