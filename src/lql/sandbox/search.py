"""Finding issues by words or by a git branch."""

import re

from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import issues_identified_by
from lql.sandbox.ordering import ordered

_IDENTIFIER = re.compile(r"(?<![a-z0-9])(?=([a-z][a-z0-9]*-\d+))", re.IGNORECASE)


def by_relevance(graph: Graph, issues: list[Record], arguments: Fields) -> list[Record]:
    """The issues that hold every word of the term: the one it names first, then those with most words in the title."""
    term = arguments["term"].strip().lower()
    words = re.findall(r"\w+", term)
    named = issues_identified_by(graph, term)

    def matches(issue: Record) -> bool:
        texts = [issue["title"], issue["description"] or ""]
        if arguments.get("includeComments"):
            texts += [comment["body"] for comment in graph.where("Comment", "issueId", issue.id)]
        text = "\n".join(texts).lower()
        return bool(words) and all(word in text for word in words)

    def relevance(issue: Record) -> tuple[bool, int]:
        return issue in named, sum(word in issue["title"].lower() for word in words)

    found = [issue for issue in issues if issue in named or matches(issue)]
    return sorted(ordered(graph, found, arguments), key=relevance, reverse=True)


def issue_of_branch(graph: Graph, branch: str) -> Record | None:
    return next((issue for name in _IDENTIFIER.findall(branch) for issue in issues_identified_by(graph, name)), None)
