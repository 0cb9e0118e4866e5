"""How near the five everyday calls come to the time that the network alone takes. Alone: python -m bench.network"""

import asyncio
import shlex
import time
from itertools import count
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

from bench import chart
from bench.calls import CALLS, RUNS
from bench.harness import LQL, Served, serving, table
from bench.relay import distant_tls

ROUND_TRIP_MS = 100
HANDSHAKE_ROUND_TRIPS = 2
"""One for TCP and one for TLS 1.3."""
_FEWEST_REQUESTS = {"list": 1, "view": 1, "create": 2, "update": 2, "comment": 1}
"""Fixed rather than counted, so that a needless request makes the result worse and not the floor higher."""
_FLOOR_MS = [(HANDSHAKE_ROUND_TRIPS + requests) * ROUND_TRIP_MS for requests in _FEWEST_REQUESTS.values()]
_PICTURE = Path(__file__).parents[1] / "docs/network.svg"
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


def _times(served: Served) -> dict[str, list[float]]:
    served.reset(issues=200, latency_ms=ROUND_TRIP_MS)
    as_processes, through_mcp = _as_processes(served), asyncio.run(_through_mcp(served))
    served.reset(issues=200, latency_ms=0)
    with distant_tls(served.url, ROUND_TRIP_MS, served.folder) as variables:
        over_tls = _as_processes(served._replace(env=served.env | variables))
    return {"A process": as_processes, "A process, over TLS": over_tls, "lql mcp, back to back": through_mcp}


def report(served: Served) -> None:
    """Print the ratios, and draw the times in docs/network.svg."""
    times = _times(served)
    rows = [(name, f"{sum(each) / sum(_FLOOR_MS):.2f}") for name, each in times.items()]
    table(f"Against the network's floor, at {ROUND_TRIP_MS} ms", ("Five calls as", "Of the floor"), rows)
    _PICTURE.write_text(chart.bars(list(_FEWEST_REQUESTS), {"The floor": _FLOOR_MS, **times}, "ms"), encoding="utf-8")


if __name__ == "__main__":
    with serving() as sandbox:
        report(sandbox)
