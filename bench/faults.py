"""The simulation of the tests, at length: 10,000 writes under random faults. Alone: python -m bench.faults"""

import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.harness import table
from tests.harness import Workspace
from tests.writes.simulation import simulate

_ROUNDS, _WRITES_A_ROUND = 100, 100


def _round(seed: int) -> tuple[list[str], Counter[str]]:
    workspace = Workspace()
    with tempfile.TemporaryDirectory() as folder:
        try:
            return simulate(workspace, Path(folder), seed, _WRITES_A_ROUND)
        finally:
            workspace.close()


def report() -> None:
    with ProcessPoolExecutor() as pool:
        rounds = list(pool.map(_round, range(_ROUNDS)))
    violations = [f"seed {seed}: {each}" for seed, (found, _) in enumerate(rounds) for each in found]
    counts = sum((each for _, each in rounds), Counter())
    row = (*(counts[name] for name in ("writes", "faults", "kills", "succeeded")), len(violations))
    table("Under faults", ("Writes", "Faults", "Of those, kills", "Ended in exit 0", "Violations"), [row])
    if violations:
        sys.exit("\n".join(violations))


if __name__ == "__main__":
    report()
