"""A short tour: real commands in a throwaway sandbox, of whichever lql this Python has installed."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TOUR = (
    ("A guess works, and says how it was read.", "issues ls -t PROD --status todo -p urgent", 0),
    ("An error is the next instruction.", "list --team PROD --label bakend", 2),
    (
        "Any question is one call.",
        "list --where 'team = PROD and priority >= high' --group-by assignee --sum estimate",
        0,
    ),
    ("A write returns what was stored, side effects included.", "update PROD-42 --state Backlog --agent demo", 0),
    ("Part of a text can be edited without sending the rest.", "update PROD-42 --check 'Take a lock' --agent demo", 0),
    ("Anyone can check what an agent says it did.", "verify --agent demo", 0),
    ("And take it back.", "undo 1", 0),
    (
        "One command drains a queue. This agent closes one issue, and asks a person about the other.",
        "work --where 'id = PROD-30 or id = PROD-43' --agent night -- sh agent.sh",
        0,
    ),
)
AGENT = """case $LQL_ISSUE in
  PROD-30) lql ask $LQL_ISSUE "For which release?" ;;
  *) lql close $LQL_ISSUE ;;
esac > /dev/null 2>&1
"""
RACERS = ("api", "web")
PROGRAMS = Path(sys.executable).parent


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"LQL_STATE_DIR": folder, "LQL_CONFIG": os.devnull, "LQL_NO_NOTICES": "1"}
        env["PATH"] = os.pathsep.join([str(PROGRAMS), *os.get_exec_path()])
        Path(folder, "agent.sh").write_text(AGENT)
        for remark, line, expected in TOUR:
            print(f"\n# {remark}\n$ lql {line}", flush=True)
            code = finish(start(line, env | {"LQL_SANDBOX": "1"}, folder))
            if code != expected:
                sys.exit(f"That should have ended with {expected}, not {code}.")
        race(env, folder)
    print(f"\n# Go on from here with: {shlex.quote(str(PROGRAMS / 'lql'))} --sandbox --help")


def race(env: dict[str, str], folder: str) -> None:
    """Two agents that share nothing but a served sandbox claim one issue at the same moment."""
    print("\n# Two agents on separate machines race for one issue, and one wins.")
    with start("sandbox serve --latency-ms 100", env, folder, errors=subprocess.DEVNULL) as server:
        try:
            remote = env | {"LINEAR_API_URL": server.stdout.readline().strip(), "LINEAR_API_KEY": "lin_api_demo"}
            lines = {name: f"claim PROD-23 --agent {name}" for name in RACERS}
            racers = {
                line: start(line, remote | {"LQL_STATE_DIR": f"{folder}/{name}"}, folder)
                for name, line in lines.items()
            }
            codes = []
            for line, racer in racers.items():
                print(f"$ lql {line}")
                codes.append(finish(racer))
        finally:
            server.terminate()
    if sorted(codes) != [0, 6]:
        sys.exit(f"One should have ended with 0 and one with 6, not {codes}.")


def start(line: str, env: dict[str, str], folder: str, errors: int = subprocess.STDOUT) -> subprocess.Popen:
    argv = [sys.executable, "-m", "lql", *shlex.split(line)]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": errors}
    return subprocess.Popen(argv, env=env, cwd=folder, text=True, **streams)


def finish(process: subprocess.Popen) -> int:
    print(process.communicate()[0], end="", flush=True)
    return process.returncode


if __name__ == "__main__":
    main()
