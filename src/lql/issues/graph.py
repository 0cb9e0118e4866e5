"""`lql graph`: what blocks what, as a Mermaid flowchart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lql.issues import issue_selection
from lql.issues.issue_selection import BY_CREATION, WHERE, IssueSelection
from lql.model.command import Command
from lql.model.issue import ISSUE, linked, still_open
from lql.model.options import Options
from lql.model.results import Result, Row
from lql.model.selections import Node
from lql.model.words import excerpt
from lql.objects.options import ALL, hidden
from lql.runtime.session import Session

Edge = tuple[str, str]
"""A blocker, and the issue that it blocks."""

_TITLE_BYTES = 80
_NOT_PLAIN = r"[^\w ,.'/()!?+=@\xa0-\U0010ffff-]|(?<!\w)_|(?<=direction) "
"""Mermaid finds `direction LR` even inside quotes."""
_STYLES = {"chain": "stroke:#d33,stroke-width:3px", "outside": "stroke-dasharray:4", "closed": "opacity:0.5"}


def _graph(session: Session, options: Options) -> Result:
    fields = [ISSUE.fields[name] for name in ("title", "state", "archived", "blocks", "blocked_by")]
    found = IssueSelection(session, options).read(fields, order=BY_CREATION)
    selected = {issue["identifier"]: issue for issue in found.nodes}
    issues: dict[str, Node] = {}
    edges: dict[Edge, None] = {}
    for blocker, blocked in _blockings(found.nodes):
        ends = {end["identifier"]: end for end in (blocker, blocked)}
        if all(name in selected or still_open([end]) for name, end in ends.items()):
            issues |= ends
            edges[blocker["identifier"], blocked["identifier"]] = None
    unfinished = set(still_open(list(issues.values())))
    chain = _longest_chain([edge for edge in edges if unfinished.issuperset(edge)])
    if not edges:
        session.console.note(f"nothing blocks or is blocked among the {len(selected)} that match")

    rows = [{"id": name, "state": each["state"]["name"], "title": each["title"]} for name, each in issues.items()]
    marked = {
        "chain": chain,
        "outside": [name for name in issues if name not in selected],
        "closed": [name for name in issues if name not in unfinished],
    }
    text = "\n  ".join(_mermaid(rows, list(edges), marked))
    data = {"issues": rows, "edges": [{"from": a, "to": b} for a, b in edges], "longest_chain": chain, "mermaid": text}
    if session.form in ("ids", "csv", "tsv"):
        return Result(rows, "issues")
    return Result(data, text=f"```mermaid\n{text}\n```" if session.form == "markdown" else text)


def _blockings(issues: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    for issue in issues:
        yield from ((other, issue) for other in linked(issue, "blocks", incoming=True))
        yield from ((issue, other) for other in linked(issue, "blocks", incoming=False))


def _longest_chain(edges: Sequence[Edge]) -> list[str]:
    """The most issues that wait one for another, the first blocker first. A loop is cut where the walk closes it."""
    blocks = defaultdict(list)
    for blocker, blocked in edges:
        blocks[blocker].append(blocked)
    waiting = {blocked for _, blocked in edges}
    longest_from: dict[str, list[str]] = {}
    entered: set[str] = set()
    stack = [(issue, False) for issue in sorted(blocks, key=lambda issue: issue not in waiting)]
    while stack:
        issue, is_leaving = stack.pop()
        if is_leaving:
            longest_from[issue] = [
                issue,
                *max((longest_from.get(each, []) for each in blocks[issue]), key=len, default=[]),
            ]
        elif issue not in entered:
            entered.add(issue)
            stack += [(issue, True), *((each, False) for each in blocks[issue])]
    return max(longest_from.values(), key=len, default=[])


def _mermaid(rows: Sequence[Row], edges: Sequence[Edge], marked: dict[str, list[str]]) -> Iterator[str]:
    yield "flowchart LR"
    for row in rows:
        yield f'{row["id"]}["{row["id"]} {_as_text(row["title"])} ({_as_text(row["state"])})"]'
    yield from (f"{blocker} --> {blocked}" for blocker, blocked in edges)
    if chain := marked["chain"]:
        links = set(pairwise(chain))
        yield f"%% longest open chain: {', '.join(chain)}"
        yield f"linkStyle {','.join(str(at) for at, edge in enumerate(edges) if edge in links)} {_STYLES['chain']}"
    for style, names in marked.items():
        if names:
            yield from (f"classDef {style} {_STYLES[style]}", f"class {','.join(names)} {style}")


def _as_text(text: str) -> str:
    return re.sub(_NOT_PLAIN, lambda found: f"#{ord(found[0])};", excerpt(text, _TITLE_BYTES))


_SHOWN_FILTERS = ("where", "team", "project", "label", "cycle", "ancestor")
COMMANDS = (
    Command(
        "graph",
        "Print what blocks what as a Mermaid flowchart, with the longest open chain marked. It takes list's filters.",
        _graph,
        ("lql graph --project Tokamak", "lql graph --team PROD --format markdown"),
        (
            *(each if each.name in _SHOWN_FILTERS else each.but(help="") for each in issue_selection.OPTIONS),
            *hidden(ALL),
        ),
        spare=(WHERE, *(option for option in issue_selection.OPTIONS if option.name == "team")),
        filters=ISSUE,
    ),
)
