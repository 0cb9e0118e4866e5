"""Find issues and documents by words, and an issue by its git branch."""

import re

from lql.sandbox.fields import read
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import identified_by
from lql.sandbox.ordering import ordered

MAX_CANDIDATES = 500
"""Linear caps the candidates before it applies the filter. It does not say at what number."""

_IDENTIFIER = re.compile(r"(?<![a-z0-9])(?=([a-z][a-z0-9]*-\d+))", re.IGNORECASE)


def candidates(graph: Graph, kind: str, arguments: Fields) -> list[Record]:
    """Return the most relevant records that hold every word of the term, or whose identifier it is."""
    term = arguments["term"].strip().lower()
    words = _words(term)
    named = identified_by(graph, kind, term)

    def matches(record: Record) -> bool:
        texts = [read(graph, record, "searchableContent")]
        if arguments.get("includeComments"):
            texts += [comment["body"] for comment in read(graph, record, "comments")]
        text = "\n".join(texts).lower()
        return bool(words) and (graph.mode == "loose_search" or all(word in text for word in words))

    records = [record for record in graph.all(kind) if arguments.get("includeArchived") or not record["archivedAt"]]
    found = [record for record in records if record in named or matches(record)]
    return _by_relevance(graph, found, term)[:MAX_CANDIDATES]


def in_result_order(graph: Graph, records: list[Record], arguments: Fields) -> list[Record]:
    if arguments.get("orderBy"):
        return ordered(graph, records, arguments)
    return _by_relevance(graph, records, arguments["term"].strip().lower())


def _by_relevance(graph: Graph, records: list[Record], term: str) -> list[Record]:
    """Put the issue that the term names first, then those with most of its words in the title."""
    words, named = _words(term), identified_by(graph, "Issue", term)

    def relevance(record: Record) -> tuple[bool, int]:
        return record in named, sum(word in record["title"].lower() for word in words)

    return sorted(ordered(graph, records, {}), key=relevance, reverse=True)


def _words(term: str) -> list[str]:
    return re.findall(r"\w+", term)


def issue_of_branch(graph: Graph, branch: str) -> Record | None:
    return next((issue for name in _IDENTIFIER.findall(branch) for issue in identified_by(graph, "Issue", name)), None)
