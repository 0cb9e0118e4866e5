"""A short tour: real commands in a throwaway sandbox."""

import os
import shlex
import subprocess
import sys
import tempfile

TOUR = (
    (
        "A list is one request, and what a filter fixed is said once.",
        "list --team PROD --state Todo --priority urgent",
        0,
    ),
    ("A guess works, and says how it was read.", "issue show prod-42 --json id,state,assignee", 0),
    ("An error is the next instruction.", "list --team PROD --label bakend", 2),
    ("A write returns what was stored, side effects included.", "update PROD-42 --state Backlog --agent demo", 0),
    ("Part of a text can be edited without sending the rest.", "update PROD-42 --check 'Take a lock' --agent demo", 0),
    ("Anyone can check what an agent says it did.", "verify --agent demo", 0),
    ("And take it back.", "undo 1", 0),
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {
            "LQL_SANDBOX": "1",
            "LQL_STATE_DIR": folder,
            "LQL_CONFIG": os.devnull,
            "LQL_NO_NOTICES": "1",
        }
        for remark, line, expected in TOUR:
            print(f"\n# {remark}\n$ lql {line}", flush=True)
            argv = [sys.executable, "-m", "lql", *shlex.split(line)]
            code = subprocess.run(argv, env=env, cwd=folder, stderr=subprocess.STDOUT, check=False).returncode
            if code != expected:
                sys.exit(f"That should have ended with {expected}, not {code}.")
    print("\n# Go on from here with: .venv/bin/lql --sandbox --help")


if __name__ == "__main__":
    main()
