"""Every command against its own floor of requests, worst first. Alone: python -m bench.survey [COMMAND ...]

A command's lines are its examples, so a new command is covered. Each runs once on a small workspace, once as a guess,
and once on a large workspace with a long journal and a long file. The floor is a round trip for each request that the
line made, and two for a new connection; so a needless request shows in the second table, not as a gap.
"""

import json
import os
import re
import shlex
import shutil
import sqlite3
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import lql
from bench import journal
from bench.harness import LQL, measure, table
from bench.network import HANDSHAKE_ROUND_TRIPS, ROUND_TRIP_MS
from lql.catalog import CATALOG
from lql.grammar.parser import interpret
from lql.grammar.vocabulary import VERBS
from lql.model.command import Command
from lql.objects.options import ALL
from lql.writes.journal_format import FILE_NAME
from tests.harness import KEY, Workspace
from tests.laws.cases import BEFORE, example_of


class Size(NamedTuple):
    name: str
    issues: int
    entries: int
    items: int


_SMALL, _LARGE = Size("small", 0, 20, 3), Size("large", 2_000, 30_000, 200)
_NOT_TIMED = (
    *("mcp", "sandbox serve", "wait", "work"),  # they run until they are stopped
    *("upgrade", "auth login", "auth default", "auth logout", "retry"),  # they need a release, a login or a failure
    "audit",  # it has a benchmark of its own
)
_BEFORE = {name: (line,) for name, line in BEFORE.items()} | {
    "apply": ("export --team PROD --save prod.csv",),
    "push": ("pull PROD-42",),
    **dict.fromkeys(("undo", "verify"), ("update PROD-43 --priority 1 --agent worker",)),
}
_EVERYDAY = ("list", "view", "search", "create", "update", "comment", "brief", "log")
"""These are also timed through MCP and `lql.run`, and the writes as a named agent's."""
_WORST = 40


class Timing(NamedTuple):
    line: str
    how: str
    requests: int
    floor_ms: float
    gap_ms: float
    cpu_ms: float | str = ""
    megabytes: float | str = ""


class Scene:
    """A sandbox, a home folder and a journal of one size, which each line finds as the first one did."""

    def __init__(self, sandbox: Workspace, folder: Path, size: Size) -> None:
        self._sandbox, self._size, self.home = sandbox, size, folder / size.name / "home"
        state = self.home.with_name("state")
        self.home.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LQL_STATE_DIR": str(state)}
        self.env |= {"LINEAR_API_URL": sandbox.url, "LINEAR_API_KEY": KEY}
        sandbox.reset(latency_ms=0)
        self.run(["update", "PROD-40", "--priority", "4", "--due", "friday", "--agent", "earlier"])
        self._journal = next(state.rglob(FILE_NAME))
        # Else the next write would wait for the sandbox to show this one, which its reset has lost.
        self._edit_journal("UPDATE steps SET step = json_set(step, '$.seen_at', 0)")
        journal.fill(self._journal, size.entries)

    def run(self, words: Sequence[str]) -> object:
        with warnings.catch_warnings(action="ignore", category=lql.LqlWarning):
            return lql.run(words, cwd=self.home, env=self.env)

    def _edit_journal(self, script: str) -> None:
        with closing(sqlite3.connect(self._journal)) as db:
            db.executescript(f"PRAGMA foreign_keys = ON; {script}")

    def prepare(self, command: Command, words: Sequence[str]) -> list[str]:
        """Give the line something to act on, and return it with the real name of that."""
        self._sandbox.reset(issues=self._size.issues, latency_ms=0)
        added = (f"ops WHERE id > {self._size.entries + 1}", "plan_items", "copies", "refusals")
        self._edit_journal("".join(f"DELETE FROM {rows};" for rows in added))
        for path in self.home.iterdir():
            (shutil.rmtree if path.is_dir() else os.remove)(path)
        self._write_files([f"Step {n} of the plan" for n in range(self._size.items)])
        for line in _BEFORE.get(command.name, ()):
            made = self.run(shlex.split(line))
            if command.name == "undo":
                words = [str(made["op"]) if word.isdigit() else word for word in words]
            if command.name == "push":
                words = ["push", made["path"]]
                Path(made["path"]).write_text("A paragraph of the new text.\n\n" * self._size.items)
        self._sandbox.reset(data=False, latency_ms=ROUND_TRIP_MS)
        return list(words)

    def _write_files(self, titles: list[str]) -> None:
        """The files that examples name, and a folder for skills."""
        (self.home / ".claude").mkdir()
        texts = {
            "plan.json issues.json": json.dumps([{"title": title} for title in titles]),
            "plan.md tasks.md": "".join(f"- [ ] {title}\n" for title in titles),
            "jira.csv": "Issue key,Summary\n" + "".join(f"J-{n},{title}\n" for n, title in enumerate(titles)),
        }
        for names, text in texts.items():
            for name in names.split():
                (self.home / name).write_text(text)

    def timing(self, words: Sequence[str], how: str, call: Callable[[], tuple[float, ...]]) -> Timing:
        """`call` returns its wall time, and perhaps its CPU and memory. The other threads here are not lql."""
        before = time.process_time() - time.thread_time()
        wall_ms, *used = call()
        sandbox_ms = (time.process_time() - time.thread_time() - before) * 1000
        stats = self._sandbox.stats
        requests = stats["requests"] + stats["uploads"] + stats["downloads"]
        floor_ms = (requests + HANDSHAKE_ROUND_TRIPS * bool(stats["connections"])) * ROUND_TRIP_MS
        line = f"`{shlex.join(words)[:70]}`"
        return Timing(line, f"{self._size.name}{how}", requests, floor_ms, wall_ms - sandbox_ms - floor_ms, *used)


def _guess(command: Command, words: list[str]) -> list[str] | None:
    """The same line with another word for its verb, or with a noun or a filler before it."""
    *noun, verb = name = command.name.split()
    phrases = [[*noun, other] for other in VERBS.get(verb, "").split()] + [["issue", *name], ["linear", *name]]
    for line in ([*phrase, *words[len(name) :]] for phrase in phrases):
        request = interpret(line, CATALOG)
        if request.command.name == command.name and not request.problem:
            return line
    return None


def _lines(command: Command, size: Size) -> Iterator[tuple[list[str], str]]:
    examples = [shlex.split(example)[1:] for example in command.examples]
    yield from ((words, "") for words in examples)
    if size is _SMALL and (guess := _guess(command, examples[0])):
        yield guess, ", a guess"
    if command.writes and command.name in _EVERYDAY:
        yield [*examples[0], "--agent", "api"], ", as an agent"
    takes_all = any(option.flag == ALL.flag for option in command.options)
    if size is _LARGE and takes_all and command.is_harmless and not command.required:
        yield [*command.name.split(), ALL.flag], ", all rows"


def _as_processes(scene: Scene, size: Size, commands: Sequence[Command], failed: dict[str, str]) -> Iterator[Timing]:
    for command in commands:
        for example, how in _lines(command, size):
            words = scene.prepare(command, example)
            try:
                yield scene.timing(words, how, lambda words=words: measure([LQL, *words], scene.env)[:3])
            except SystemExit as failure:
                failed[f"`{shlex.join(words)}`"] = " ".join(re.findall(r"(?m)^subtype: (.*)", str(failure)))


def _wall_ms(function: Callable[..., object], *arguments: object) -> tuple[float]:
    started = time.perf_counter()
    function(*arguments)
    return ((time.perf_counter() - started) * 1000,)


def _warm(scene: Scene, commands: Sequence[Command]) -> Iterator[Timing]:
    """Through MCP and `lql.run`: the second call of each, when its modules are loaded."""
    client = Client(StdioServerParameters(command=LQL, args=["mcp"], env=scene.env, cwd=scene.home))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):

        def through_mcp(words: Sequence[str]) -> None:
            result = portal.call(client.call_tool, "lql_write", {"args": words})
            assert not result.is_error, result.content

        for command, (how, door) in product(commands, [(", MCP", through_mcp), (", lql.run", scene.run)]):
            for _ in range(2):
                words = scene.prepare(command, example_of(command))
                timing = scene.timing(words, how, partial(_wall_ms, door, words))
            yield timing


def report(names: Sequence[str] = ()) -> None:
    commands = [each for each in CATALOG.commands() if each.name in names or not (names or each.name in _NOT_TIMED)]
    timings, failed = [], {}
    with tempfile.TemporaryDirectory() as folder, closing(Workspace()) as sandbox:
        for size in (_SMALL, _LARGE):
            scene = Scene(sandbox, Path(folder), size)
            timings += _as_processes(scene, size, commands, failed)
            timings += _warm(scene, [each for each in commands if each.name in _EVERYDAY])
    heading = ("Line", "Run", "Requests", "Floor, ms", "Gap, ms", "CPU, ms", "Memory, MB")
    by_gap = sorted(timings, key=lambda each: -each.gap_ms)
    table(f"The widest gaps of {len(timings)} runs, without the sandbox's own work", heading, by_gap[:_WORST])
    most = {each.line: each for each in sorted(timings, key=lambda each: each.requests) if each.requests > 2}
    many = sorted(most.values(), key=lambda each: -each.requests)
    table("More than two requests", heading[:3], (each[:3] for each in many))
    table("Not timed, since they failed", ("Line", "Error"), failed.items())


if __name__ == "__main__":
    report(sys.argv[1:])
