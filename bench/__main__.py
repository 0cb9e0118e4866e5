"""Prints the tables of docs/performance.md. Run it on a quiet machine; the audit needs 1 GB of free disk."""

import os
import platform

from bench import audit, calls, faults, journal, network, scale, survey, unattended
from bench.harness import serving, table

print(f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}")
with serving() as served:
    heading = ("Call", "Requests", "CPU, ms", "Memory, MB", "Wall, ms", "Wall at 100 ms latency")
    table("One call", heading, calls.calls(served))
    network.report(served)
    table("Tokens", ("50 issues as", "Tokens", "An issue"), calls.tokens(served))
    table("Many at once", ("Write", "Requests"), calls.batches(served))
    table("Long lists", ("Issues", "Requests", "CPU, ms", "Memory, MB"), calls.long_lists(served))
    scale.report(served)
survey.report()
faults.report()
unattended.report()
table("Reading a command line", ("Line", "ms"), calls.parsing())
table("The journal", ("Entries", "Median, ms", "90th percentile, ms"), journal.measure())
table(
    "Audit",
    ("Command", "Logs, MB", "Shell calls", "Wall, s", "CPU, s", "Memory, MB"),
    (
        (
            f"`{run.command}`",
            run.megabytes,
            run.shell_calls,
            f"{run.seconds:.1f}",
            f"{run.cpu_seconds:.1f}",
            run.peak_megabytes,
        )
        for megabytes in (100, 1000)
        for run in audit.measure_throughput(megabytes)
    ),
)
