"""Running lql against `lql sandbox serve`, and measuring the process."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

LQL = str(Path(sys.executable).with_name("lql"))
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024

# A child's peak memory starts from its parent's, so a small process is put between them.
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(status, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
"""


class Sample(NamedTuple):
    wall_ms: float
    cpu_ms: float
    megabytes: float
    output: str


def measure(argv: Sequence[str], env: dict[str, str], piped: str = "", expected: int = 0) -> Sample:
    """Run a program in its home folder."""
    wrapped = [sys.executable, "-S", "-c", _MEASURE, *argv]
    done = subprocess.run(wrapped, env=env, cwd=env["HOME"], input=piped, capture_output=True, text=True)
    *notes, figures = done.stderr.splitlines()
    status, wall, cpu, memory = map(float, figures.split())
    if os.waitstatus_to_exitcode(int(status)) != expected:
        sys.exit(f"{shlex.join(argv)} failed:\n{done.stderr}")
    return Sample(wall * 1000, cpu * 1000, memory * _RSS_UNIT / 1e6, "".join(f"{n}\n" for n in notes) + done.stdout)


class Served(NamedTuple):
    url: str
    env: dict[str, str]
    folder: Path

    def run(self, line: str, piped: str = "", expected: int = 0) -> Sample:
        return measure([LQL, *shlex.split(line)], self.env, piped, expected)

    def reset(self, **options: object) -> None:
        self._control("_reset", json.dumps(options).encode())

    def requests(self) -> int:
        return self._control("_stats")["requests"]

    def _control(self, route: str, body: bytes | None = None) -> dict:
        request = Request(self.url.replace("graphql", route), body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)


@contextmanager
def serving() -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.environ["PATH"], "LINEAR_API_KEY": "lin_api_bench", "LQL_NO_NOTICES": "1"}
        server = subprocess.Popen(
            [LQL, "sandbox", "serve"], env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        try:
            url = server.stdout.readline().strip()
            yield Served(url, env | {"LINEAR_API_URL": url}, Path(home))
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()


def table(title: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(heading)} |\n|{'---|' * len(heading)}")
    for row in rows:
        cells = (f"{cell:,.0f}" if isinstance(cell, float | int) else cell for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
