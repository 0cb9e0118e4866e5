"""Running other programs: never through a shell, never with our stdin."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Finished(NamedTuple):
    ok: bool
    out: str
    problem: str
    err: str = ""

    @property
    def first_error(self) -> str:
        """git and the installers name the cause first, and end with advice."""
        lines = (line.strip() for line in self.err.splitlines())
        return next((line[:200] for line in lines if line.lower().startswith(("error", "fatal"))), self.problem)


def run(argv: Sequence[str], *, cwd: Path | None = None, timeout: float = 30) -> Finished:
    import subprocess

    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, cwd=cwd, timeout=timeout, errors="replace", check=False
        )
    except (OSError, ValueError) as error:
        return Finished(False, "", str(getattr(error, "strerror", error)))
    except subprocess.TimeoutExpired:
        return Finished(False, "", f"no answer in {timeout:g} s")
    last_words = done.stderr.strip().rpartition("\n")[2][:200]
    return Finished(
        done.returncode == 0, done.stdout.strip(), last_words or f"exit code {done.returncode}", done.stderr
    )


def start_detached(argv: Sequence[str], *, cwd: Path) -> None:
    """It outlives this process, and has neither our streams nor a terminal to ask on. Raises OSError."""
    import subprocess

    nowhere = subprocess.DEVNULL
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    subprocess.Popen(
        argv, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd=cwd, start_new_session=True, creationflags=no_console
    )


def git_branch(cwd: Path) -> str | None:
    branch = run(["git", "symbolic-ref", "--quiet", "--short", "HEAD"], cwd=cwd)
    return branch.out if branch.ok else None


def open_in_browser(url: str) -> bool:
    import webbrowser

    return url.startswith("https://") and webbrowser.open(url)
