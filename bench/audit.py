"""Throughput and memory of `lql audit` on made-up logs, and the error of its token estimator.

python bench/audit.py --megabytes 1000
python bench/audit.py --megabytes 0 --estimate-on ~/.claude/projects ~/.codex/sessions

Memory is read from /proc, so that part needs Linux.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import bpe_openai

from lql.audit.logs.files import ReadStats, read_calls
from lql.audit.logs.find import Log, named_logs
from lql.audit.tokens import estimate_tokens

# The proportions of real sessions: a shell call for every 11 KB, a third of the bytes in shell output, and
# some seven records for each call, most of them small.
SESSION_CALLS = 45
OTHER_RECORDS_PER_CALL = 5
SHELL_OUTPUT = (6.9, 1.55)  # of a log-normal distribution of characters: median 1 KB, mean 3 KB
OTHER_TEXT = (5.2, 1.5)
MAX_OUTPUT = 30_000
MIN_ESTIMATED = 40

# Weight, command line, exit code, and the output: a fixed text, or "source" or "json" of a random length.
CALLS = [
    (20, "sed -n '1,{n}p' src/part_{n}.py", 0, "source"),
    (14, 'rg -n "handler_{n}|def main" src tests | head -{n}', 0, "source"),
    (12, "cd /repo/app && git diff --stat HEAD~{n} && git status --short", 0, "source"),
    (10, "env CI=1 timeout 60 pytest tests/test_{n}.py -x -q 2>&1 | tail -30", 0, "source"),
    (8, "uv run pytest tests/test_{n}.py", 1, "source"),
    (6, "git add -u && git commit -m \"$(cat <<'EOF'\nFix part {n}\n\nIt read past the end.\nEOF\n)\"", 0, "ok"),
    (4, 'for f in src/*_{n}.py; do echo "== $f"; wc -l "$f"; done; ls -la build || true', 0, "source"),
    (14, "ls src/part_{n}", 0, "main.py\nutil.py\n"),
    (4, "ship release list --limit {n} --json id,name,state", 0, "json"),
    (6, "ship release view {n} --stage live", 0, "source"),
    (1, "ship release view {n} --env live", 2, "unknown flag: --env\n\nUsage:  ship release view <id> [flags]\n"),
    (1, "ship rollback {n} 2>&1 | head", 0, 'Error: unknown command "rollback" for "ship"\n'),
]


class Logs:
    """Made-up sessions of both agents, whose text is cut from Python's own library."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        self.source = "".join(Path(module.__file__ or "").read_text() for module in (argparse, subprocess, statistics))

    def write(self, folder: Path, size: int) -> None:
        written = number = 0
        while written < size:
            number += 1
            records = self._claude(number) if number % 2 else self._codex(number)
            text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
            written += (folder / f"session-{number:06}.jsonl").write_text(text)

    def _text(self, distribution: tuple[float, float]) -> str:
        start = self.random.randrange(len(self.source) - MAX_OUTPUT)
        return self.source[start : start + min(int(self.random.lognormvariate(*distribution)), MAX_OUTPUT)]

    def _calls(self, session: int) -> Iterator[tuple[str, str, str, int, str]]:
        started = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=session % 4000)
        for number, (_, line, code, output) in enumerate(
            self.random.choices(CALLS, [c[0] for c in CALLS], k=SESSION_CALLS)
        ):
            if output == "source":
                output = self._text(SHELL_OUTPUT)
            elif output == "json":
                rows = range(len(self._text(SHELL_OUTPUT)) // 50 + 1)
                output = json.dumps([{"id": row, "name": f"release {row}", "state": "live"} for row in rows])
            stamp = (started + timedelta(seconds=20 * number)).isoformat()
            yield f"call_{session:012}_{number:012}", stamp, line.format(n=self.random.randrange(500)), code, output

    def _claude(self, session: int) -> Iterator[dict[str, object]]:
        uuid = f"{session:036}"
        usage = {"input_tokens": 9, "cache_read_input_tokens": 40_000, "cache_creation": {"5m": 2590, "1h": 0}}
        common = {"parentUuid": uuid, "uuid": uuid, "isSidechain": False, "cwd": "/repo/app", "sessionId": uuid}
        for call_id, stamp, line, code, output in self._calls(session):
            base = {**common, "version": "2.1.50", "gitBranch": "main", "userType": "external", "timestamp": stamp}
            reply = {"model": "model", "id": call_id, "role": "assistant", "stop_reason": None, "usage": usage}
            for _ in range(OTHER_RECORDS_PER_CALL):
                text = {"type": "text", "text": self._text(OTHER_TEXT)}
                yield {**base, "type": "assistant", "message": {**reply, "content": [text]}}
            use = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": line}}
            yield {**base, "type": "assistant", "message": {**reply, "content": [use]}}
            content = f"Exit code {code}\n{output}" if code else output
            result = {"type": "tool_result", "tool_use_id": call_id, "is_error": bool(code), "content": content}
            yield {**base, "type": "user", "message": {"content": [result]}, "toolUseResult": {"stdout": output}}

    def _codex(self, session: int) -> Iterator[dict[str, object]]:
        yield {"type": "session_meta", "payload": {"id": str(session), "instructions": self.source[:20_000]}}
        for call_id, stamp, line, code, output in self._calls(session):
            for _ in range(OTHER_RECORDS_PER_CALL):
                message = {"type": "agent_message", "message": self._text(OTHER_TEXT)}
                yield {"timestamp": stamp, "type": "event_msg", "payload": message}
            arguments = json.dumps({"cmd": line, "workdir": "/repo/app", "yield_time_ms": 1000})
            header = f"Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n"
            for payload in (
                {"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": call_id},
                {"type": "function_call_output", "call_id": call_id, "output": header + output},
            ):
                yield {"timestamp": stamp, "type": "response_item", "payload": payload}


def resident_bytes(pid: int) -> int:
    """Of a process and all of its workers together."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = "".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        return pages * 4096 + sum(resident_bytes(int(child)) for child in children)
    return 0


class Throughput(NamedTuple):
    """One run. CPU time and memory are those of lql and its workers together."""

    command: str
    megabytes: float
    shell_calls: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.command}: {self.megabytes:.0f} MB, {self.shell_calls} calls in {self.seconds:.1f} s "
            f"({self.cpu_seconds:.1f} s of CPU), peak {self.peak_megabytes:.0f} MB"
        )


def measure_throughput(megabytes: int) -> list[Throughput]:
    """Audit that many megabytes of made-up logs: for every program, then for one."""
    with tempfile.TemporaryDirectory() as name:
        Logs().write(Path(name), megabytes * 10**6)
        return [measure_run(Path(name)), measure_run(Path(name), "--tool", "ship")]


def measure_run(folder: Path, *flags: str) -> Throughput:
    size = sum(log.size for log in named_logs([folder]))
    command = [sys.executable, "-m", "lql", "audit", str(folder), "--jq", ".totals.shell_calls", *flags]
    started, cpu_before, peak = time.perf_counter(), children_cpu_seconds(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.05)
        seconds, calls = time.perf_counter() - started, process.communicate()[0]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    cpu_seconds = children_cpu_seconds() - cpu_before
    return Throughput(" ".join(("lql audit", *flags)), size / 1e6, int(calls), seconds, cpu_seconds, peak / 1e6)


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure_estimator(logs: list[Log]) -> None:
    encoding = bpe_openai.get_encoding("o200k_base")

    def count(text: str) -> int:
        return len(encoding.encode(text, disallowed_special=()))

    calls = [call for log in logs for call in read_calls(log.path, ReadStats())]
    texts = [text for call in calls for text in (call.line, call.output) if len(text) >= MIN_ESTIMATED]
    real = [count(text) for text in texts]
    for name, estimate in (("estimator", estimate_tokens), ("characters / 4", lambda text: len(text) / 4)):
        guesses = [estimate(text) for text in texts]
        errors = [abs(guess / truth - 1) for guess, truth in zip(guesses, real, strict=True)]
        print(
            f"{name} on {len(texts)} texts: median error {statistics.median(errors):.1%}, "
            f"90th percentile {statistics.quantiles(errors, n=10)[-1]:.1%}, total {sum(guesses) / sum(real) - 1:+.1%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=100, help="how much to generate; 0 skips the timed runs")
    parser.add_argument("--estimate-on", type=Path, nargs="+", help="real logs to measure the estimator on")
    args = parser.parse_args()
    if args.megabytes:
        print(*measure_throughput(args.megabytes), sep="\n")
    if args.estimate_on:
        measure_estimator(named_logs(args.estimate_on))


if __name__ == "__main__":
    main()
