"""What one call costs: requests, CPU, memory, wall time and tokens; and how a long list scales."""

import json
import sys
import timeit
from collections.abc import Iterator
from statistics import median
from xml.etree import ElementTree

import bpe_openai

from bench.harness import Sample, Served, measure
from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.grammar.phrases import phrases_of

RUNS = 15
# {n} makes each run a real change.
CALLS = {
    "list": "list --team PROD",
    "issue list (a guess)": "issue list -t PROD",
    "view": "view PROD-42",
    "search": "search 'token refresh'",
    "create": "create 'Benchmark {n}' --team PROD --label Bug",
    "update": "update PROD-43 --title 'Title {n}' --state Todo",
    "comment": "comment PROD-43 'Comment {n}'",
}


def _medians(samples: list[Sample]) -> Sample:
    return Sample(*(median(sample[index] for sample in samples) for index in range(3)), "")


def calls(served: Served) -> Iterator[tuple[object, ...]]:
    for name, argv in (("bare Python", [sys.executable, "-c", "pass"]), ("--version", None)):
        local = _medians([measure(argv, served.env) if argv else served.run(name) for _ in range(RUNS)])
        yield name, 0, local.cpu_ms, local.megabytes, local.wall_ms, ""
    for name, line in CALLS.items():
        at_latency = []
        for latency in (0, 100):
            served.reset(issues=200, latency_ms=latency)
            at_latency.append(_medians([served.run(line.format(n=f"{latency}-{n}")) for n in range(RUNS)]))
        near, far = at_latency
        yield name, served.requests() / RUNS, near.cpu_ms, near.megabytes, near.wall_ms, far.wall_ms


def _as_xml(rows: list[dict]) -> str:
    root = ElementTree.Element("issues")
    for row in rows:
        issue = ElementTree.SubElement(root, "issue")
        for key, value in row.items():
            ElementTree.SubElement(issue, key).text = "|".join(value) if isinstance(value, list) else str(value or "")
    return ElementTree.tostring(root, encoding="unicode")


def tokens(served: Served) -> Iterator[tuple[object, ...]]:
    served.reset(issues=200, latency_ms=0)
    encoding = bpe_openai.get_encoding("o200k_base")
    rows = json.loads(served.run("list --team PROD --format json").output.splitlines()[-1])["data"]
    texts = {
        "TOON, as lql prints it": served.run("list --team PROD").output,
        "Compact JSON": json.dumps(rows, separators=(",", ":"), ensure_ascii=False),
        "XML": _as_xml(rows),
    }
    for name, text in texts.items():
        count = len(encoding.encode(text))
        yield name, count, f"{count / len(rows):.1f}"


def long_lists(served: Served) -> Iterator[tuple[object, ...]]:
    for issues in (1_000, 10_000):
        served.reset(issues=issues, latency_ms=0)
        sample = served.run("list --state all --all")
        yield sample.output.count("\n") - 1, served.requests(), sample.cpu_ms, sample.megabytes


def batches(served: Served) -> Iterator[tuple[object, ...]]:
    served.reset(issues=300, latency_ms=0)
    served.run("update - --priority 4", "\n".join(f"PROD-{number}" for number in range(45, 145)))
    yield "One change to 100 issues", served.requests()
    children = [
        {"ref": f"s{n}", "title": f"Step {n}", "parent": "root", "blocked_by": [f"s{n - 1}"] * (n > 0)}
        for n in range(5)
    ]
    served.reset(latency_ms=0)
    served.run("apply -", json.dumps([{"ref": "root", "title": "Root", "team": "ENG"}, *children]))
    yield "A plan: a parent, five sub-issues, four blockers", served.requests()


def parsing() -> Iterator[tuple[object, ...]]:
    """With the declarations imported, and the table of phrases built afresh each time, as in a real run."""
    for line in (
        "list --team PROD --state Todo",
        "issues ls -t PROD --status todo",
        "isue lst",
        "update PROD-1 --asignee me",
    ):
        seconds = timeit.repeat(
            lambda line=line: interpret(line.split(), CATALOG), phrases_of.cache_clear, repeat=50, number=1
        )
        yield f"`{line}`", f"{median(seconds) * 1000:.1f}"
