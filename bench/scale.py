"""What large inputs cost, at the usual size and at ten times that. Alone: python -m bench.scale"""

import json
from collections.abc import Callable, Iterator

from bench.harness import Sample, Served, serving, table


def _refused_plan(served: Served, items: int) -> Sample:
    plan = [{"title": f"Item {n}", "team": "PROD", "labels": [f"No such {n}"], "parent": f"x{n}"} for n in range(items)]
    return served.run("apply -", json.dumps(plan), expected=2)


def _diff(served: Served, lines: int) -> Sample:
    def text(word: str) -> str:
        return "\n\n".join(f"Line {n} {word if n % 10 == 0 else 'stays'}" for n in range(lines // 2))

    served.run("update PROD-43 -d -", text("before"))
    return served.run("update PROD-43 -d -", text("after"))


def _description(served: Served, kilobytes: int) -> Sample:
    paragraph = "A paragraph with *emphasis*, `code` and [a link](https://example.com/page). " * 13
    return served.run("update PROD-43 -d -", "\n\n".join([paragraph] * kilobytes))


def _table(served: Served, rows: int) -> Sample:
    served.reset(issues=rows)
    return served.run("list --state all --all --format table")


def _untouched_export(served: Served, rows: int) -> Sample:
    served.reset(issues=rows)
    path = served.folder / "export.csv"
    served.run(f"export --save {path} --overwrite")
    served.reset(data=False)
    return served.run(f"apply {path}")


def _export(served: Served, rows: int) -> Sample:
    served.reset(issues=rows)
    return served.run("export")


def _undo_comments(served: Served, comments: int) -> Sample:
    served.reset(issues=2 * comments)
    identifiers = served.run(f"list --limit {comments} -o ids --state all").output.split()[-comments:]
    op = json.loads(served.run("update - --comment Hello --format json", " ".join(identifiers)).output)["data"][0]["op"]
    served.reset(data=False)
    return served.run(f"undo {op}")


_JOBS: tuple[tuple[str, Callable[[Served, int], Sample], int], ...] = (
    ("Refuse a plan of {:,} faulty items", _refused_plan, 500),
    ("Diff a text of {:,} lines", _diff, 1_600),
    ("Store and compare {:,} kB of Markdown", _description, 100),
    ("Print a table of {:,} issues", _table, 2_000),
    ("Export {:,} issues", _export, 1_000),
    ("Apply {:,} untouched rows", _untouched_export, 1_000),
    ("Undo {:,} comments", _undo_comments, 10),
)


def _rows(served: Served) -> Iterator[tuple[object, ...]]:
    for name, job, usual in _JOBS:
        for size in (usual, 10 * usual):
            served.reset(latency_ms=0)
            sample = job(served, size)
            yield name.format(size), served.requests(), sample.cpu_ms, sample.megabytes


def report(served: Served) -> None:
    table("Large inputs", ("Job", "Requests", "CPU, ms", "Memory, MB"), _rows(served))


if __name__ == "__main__":
    with serving() as sandbox:
        report(sandbox)
