"""From the names that callers use to Linear's objects.

A look-up asks only for rows that could match, and rides in the request of whatever needs it. The whole directory
is fetched only when that finds nothing: to try looser spellings, and to name the nearest candidates.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from lql.errors import Fault, LqlError
from lql.linear.client import Linear
from lql.linear.name_rules import Directory, Scope, Test, directory
from lql.linear.reads import MAX_PAGE, One, Read
from lql.model import values
from lql.model.fields import Kind, Node, Selection, any_of, merged
from lql.model.issue import ISSUE
from lql.model.results import Row
from lql.model.words import comma_separated, nearest, resembles

ANYWHERE = Scope()
_NEGATED = {"eq": "neq", "in": "nin", "eqIgnoreCase": "neqIgnoreCase", "containsIgnoreCase": "notContainsIgnoreCase"}


def matching(tests: Sequence[Test]) -> Row:
    return any_of([{test.key: {test.comparator: test.value}} for test in tests])


def avoiding(tests: Sequence[Test]) -> Row:
    return {"and": [{test.key: {_NEGATED[test.comparator]: test.value}} for test in tests]}


class Lookup:
    """Words that name things of one kind. Send `reads`, then ask what each word means."""

    reads: Sequence[Read]
    guess: Row
    """A filter that probably selects just what the words name, so a list need not wait for the look-up."""

    @property
    def matched(self) -> list[Node]:
        """What the server found for the words as they are spelt."""
        raise NotImplementedError

    def one(self, word: str, scope: Scope = ANYWHERE) -> Node:
        raise NotImplementedError

    def each(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        """One thing for each name in a comma-separated word."""
        return [self.one(word, scope)]

    def every(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        """All that a filter on the word selects."""
        return self.each(word, scope)

    def guess_was(self, chosen: Iterable[Node], scope: Scope) -> bool:
        raise NotImplementedError


class ById(Lookup):
    """Things that Linear finds by itself: issues by identifier, anything by UUID."""

    def __init__(self, kind: Kind, refs: Iterable[str], selection: Selection) -> None:
        self._ones = {ref: One(kind, ref, selection) for ref in refs}
        self.reads = list(self._ones.values())

    @cached_property
    def guess(self) -> Row:  # type: ignore[override]
        def clause(ref: str) -> Row:
            key, _, number = ref.rpartition("-")
            if values.is_uuid(ref):
                return {"id": {"eq": ref}}
            return {"team": {"key": {"eqIgnoreCase": key}}, "number": {"eq": int(number)}}

        return any_of([clause(ref) for ref in self._ones])

    def one(self, word: str, scope: Scope = ANYWHERE) -> Node:
        return self._ones[word].require()

    def guess_was(self, chosen: Iterable[Node], scope: Scope) -> bool:
        return all(node["identifier"] in self._ones or node["id"] in self._ones for node in chosen)


class ByName(Lookup):
    """`guess` is the filter for the words as spelt. The look-up fetches all that it selects, so afterwards it is known
    whether the guess selected just what the words mean.
    """

    def __init__(self, linear: Linear, names: Directory, words: Iterable[str], selection: Selection = ()) -> None:
        """`selection` is what to fetch beyond what naming takes."""
        self._linear, self.directory, self._extra = linear, names, selection
        pieces = dict.fromkeys(piece for word in words for piece in (word, *comma_separated(word)))
        self.tests = [test for piece in pieces for test in self._tests(piece)]
        self.guess = matching(self.tests)
        wider = matching(
            [*self.tests, *(test for piece in pieces for test in names.fallbacks(piece) if test not in self.tests)]
        )
        self._likely = names.read(self._selection, wider, min(names.page, 5) if selection else names.page)
        self.reads = [self._likely]

    @property
    def _selection(self) -> Selection:
        return merged((*self.directory.selection, *self._extra))

    def _tests(self, word: str) -> list[Test]:
        return [Test("id", "eq", word.lower())] if values.is_uuid(word) else self.directory.tests(word)

    @cached_property
    def _everything(self) -> list[Node]:
        read = self.directory.read(self.directory.selection, None, MAX_PAGE)
        self._linear.read(read)
        return read.nodes

    @property
    def matched(self) -> list[Node]:
        return self._likely.nodes

    def _likely_in(self, scope: Scope = ANYWHERE) -> list[Node]:
        return [row for row in self._likely.nodes if self.directory.holds(row, scope)]

    def _match(self, word: str, rows: list[Node]) -> list[Node]:
        found = [row for row in rows if row["id"] == word.lower()] or self.directory.match(word, rows)
        in_use = [row for row in found if not row.get("archivedAt")]
        return in_use if in_use and not self.directory.shared_names else found

    def _find(self, word: str, scope: Scope) -> list[Node]:
        found = self._match(word, self._likely_in(scope))
        if found:
            return found
        rows = [row for row in self._everything if self.directory.holds(row, scope)]
        found = self._match(word, rows)
        if not found:
            raise self._unknown(word, rows, scope)
        if self._extra:
            detailed = self.directory.read(self._selection, {"id": {"in": [row["id"] for row in found]}}, 5)
            self._linear.read(detailed)
            return detailed.nodes
        return found

    def _names_in(self, word: str, scope: Scope) -> list[str]:
        return (
            [word] if "," not in word or self._match(word, self._likely_in(scope)) else comma_separated(word) or [word]
        )

    def one(self, word: str, scope: Scope = ANYWHERE) -> Node:
        found = self._find(word, scope)
        if len(found) > 1:
            raise self._ambiguous(word, found)
        return found[0]

    def each(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        return [self.one(name, scope) for name in self._names_in(word, scope)]

    def every(self, word: str, scope: Scope = ANYWHERE) -> list[Node]:
        if not self.directory.shared_names:
            return self.each(word, scope)
        return [row for name in self._names_in(word, scope) for row in self._find(name, scope)]

    def guess_was(self, chosen: Iterable[Node], scope: Scope) -> bool:
        guessed = [row for row in self._likely_in(scope) if any(test.passes(row) for test in self.tests)]
        return {row["id"] for row in chosen} == {row["id"] for row in guessed}

    def _unknown(self, word: str, rows: list[Node], scope: Scope) -> LqlError:
        names, place = self.directory, self.directory.place(scope)
        near = nearest(word, map(names.label, rows))
        message = f"No {names.noun} {word[:80]!r}{f' in {place}' if place else ''}."
        if near and resembles(word, near[0]):
            return LqlError(Fault.UNKNOWN_NAME, message, given=word, candidates=[n for n in near if resembles(word, n)])
        # Nothing is close, and an agent would run a hint that offered a stranger's name.
        choices = f"Nearest: {', '.join(near)}." if near else "There is none."
        hint = f"{choices} All of them: {names.command}" if names.command else choices
        return LqlError(Fault.UNKNOWN_NAME, message, given=word, hint=hint)

    def _ambiguous(self, word: str, found: list[Node]) -> LqlError:
        names = self.directory
        spellings = [names.distinguish(row) for row in found]
        shown = [" ".join(filter(None, (_owner(row), row.get("name") or names.label(row)))) for row in found[:8]]
        message = f"More than one {names.noun} is called {word!r}: {', '.join(shown)}."
        if len(set(spellings)) == len(found):
            return LqlError(Fault.AMBIGUOUS_NAME, message, given=word, candidates=spellings[:8])
        owners = list(dict.fromkeys(filter(None, map(_owner, found))))
        if len(owners) == len(found):
            return LqlError(
                Fault.AMBIGUOUS_NAME, message, field="team" if "team" in found[0] else "project", candidates=owners
            )
        return LqlError(Fault.AMBIGUOUS_NAME, message, given=word, candidates=[row["id"] for row in found[:8]])


def _owner(row: Node) -> str | None:
    return (row.get("team") or {}).get("key") or (row.get("project") or {}).get("name")


def lookup(linear: Linear, name: str, words: Iterable[str], *, filtering: bool = False) -> Lookup:
    """A look-up in the directory that a field's declaration names."""
    if name == "issue":
        return ById(ISSUE, words, ISSUE.selection([ISSUE.fields["team"]]))
    return ByName(linear, directory(name, linear.state_aliases, filtering=filtering), words)


def look_up(linear: Linear, wanted: Mapping[str, Sequence[str]]) -> dict[str, Lookup]:
    """Words by directory, sent at once in a request of their own. A directory without words is left out."""
    lookups = {name: lookup(linear, name, words) for name, words in wanted.items() if words}
    linear.read(*(read for found in lookups.values() for read in found.reads))
    return lookups


def locate(linear: Linear, kind: Kind, refs: Iterable[str], selection: Selection) -> Lookup:
    """A look-up of the objects that a command is about."""
    refs = list(refs)
    if kind is ISSUE or all(map(values.is_uuid, refs)):
        return ById(kind, refs, selection)
    name = "label or group" if kind.name == "label" else kind.name
    return ByName(linear, directory(name, linear.state_aliases), refs, selection)


def fetch(linear: Linear, kind: Kind, ref: str, selection: Selection, scope: Scope = ANYWHERE) -> Node:
    found = locate(linear, kind, [ref], selection)
    linear.read(*found.reads)
    return found.one(ref, scope)
