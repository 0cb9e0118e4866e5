"""Sixteen `lql work` drain 200 issues under kills, hangs and faults. Alone: python -m bench.unattended [SEED]"""

import sys
import tempfile
from pathlib import Path

from bench.harness import table
from bench.night import Night
from tests.harness import Workspace


def report(seed: int = 1) -> None:
    workspace = Workspace()
    with tempfile.TemporaryDirectory() as folder:
        try:
            violations, counts = Night(workspace, Path(folder), seed, workers=16, issues=200, lease=20).run()
        finally:
            workspace.close()
    names = ("done", "asked", "parked", "runs", "kills", "hangs", "faults", "ends tried again")
    row = (*(counts[name] for name in names), f"{counts['requests'] / 200:.1f}", len(violations))
    table("Left alone", (*map(str.capitalize, names), "Requests an issue", "Violations"), [row])
    if violations:
        sys.exit("\n".join(violations))


if __name__ == "__main__":
    report(*map(int, sys.argv[1:]))
