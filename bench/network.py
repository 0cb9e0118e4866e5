"""How near the five everyday calls come to the time that the network alone takes. Alone: python -m bench.network"""

import asyncio
import shlex
import time
from collections.abc import Iterator
from itertools import count
from statistics import median

from mcp import Client, StdioServerParameters

from bench.calls import CALLS, RUNS
from bench.harness import LQL, Served, serving, table
from bench.relay import distant_tls

ROUND_TRIP_MS = 100
_HANDSHAKE_ROUND_TRIPS = 2
"""One for TCP and one for TLS 1.3."""
_FEWEST_REQUESTS = {"list": 1, "view": 1, "create": 2, "update": 2, "comment": 1}
"""Fixed rather than counted, so that a needless request makes the result worse and not the floor higher."""
_FLOOR_MS = [(_HANDSHAKE_ROUND_TRIPS + requests) * ROUND_TRIP_MS for requests in _FEWEST_REQUESTS.values()]
_serial = count()


def _line(name: str) -> str:
    return CALLS[name].format(n=next(_serial))


def _as_processes(served: Served) -> list[float]:
    return [median(served.run(_line(name)).wall_ms for _ in range(RUNS)) for name in _FEWEST_REQUESTS]


async def _through_mcp(served: Served) -> list[float]:
    async def wall_ms(name: str) -> float:
        tool, started = "lql_read" if name in ("list", "view") else "lql_write", time.perf_counter()
        result = await client.call_tool(tool, {"args": shlex.split(_line(name))})
        assert not result.is_error, result.content
        return (time.perf_counter() - started) * 1000

    async with Client(StdioServerParameters(command=LQL, args=["mcp"], env=served.env, cwd=served.folder)) as client:
        return [median([await wall_ms(name) for _ in range(RUNS)]) for name in _FEWEST_REQUESTS]


def _row(name: str, times: list[float], target: str = "") -> tuple[object, ...]:
    return name, *times, f"{sum(times) / sum(_FLOOR_MS):.2f}", target


def _rows(served: Served) -> Iterator[tuple[object, ...]]:
    yield _row("The floor", _FLOOR_MS)
    served.reset(issues=200, latency_ms=ROUND_TRIP_MS)
    yield _row("A process for each call", _as_processes(served), "1.12")
    yield _row("`lql mcp`, back to back", asyncio.run(_through_mcp(served)), "0.55")
    served.reset(issues=200, latency_ms=0)
    with distant_tls(served.url, ROUND_TRIP_MS, served.folder) as variables:
        yield _row("A process, over TLS", _as_processes(served._replace(env=served.env | variables)))


def report(served: Served) -> None:
    heading = ("Wall, ms", *_FEWEST_REQUESTS, "Of the floor", "Target")
    table(f"Against the network's floor, at {ROUND_TRIP_MS} ms", heading, _rows(served))


if __name__ == "__main__":
    with serving() as sandbox:
        report(sandbox)
