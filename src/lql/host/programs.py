"""Running other programs: never through a shell, and never with our stdin."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Finished(NamedTuple):
    """How a program ended. `problem` is its last line on stderr, or why it did not run."""

    ok: bool
    out: str
    problem: str
    err: str = ""

    @property
    def first_error(self) -> str:
        """The first line that starts with "error" or "fatal": git and the installers end with advice, not the cause."""
        lines = (line.strip() for line in self.err.splitlines())
        return next((line[:200] for line in lines if line.lower().startswith(("error", "fatal"))), self.problem)


class Programs(NamedTuple):
    """Starts programs with this environment, in this folder."""

    env: Mapping[str, str]
    cwd: Path | None

    def within(self, cwd: Path, **variables: str) -> "Programs":
        """Return the same in another folder, with more environment variables."""
        return Programs({**self.env, "PWD": str(cwd), **variables}, cwd)

    def run(self, argv: Sequence[str], *, timeout: float = 30) -> Finished:
        import subprocess

        try:
            done = subprocess.run(
                argv,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=self.env,
                cwd=self.cwd,
                timeout=timeout,
                errors="replace",
                check=False,
            )
        except (OSError, ValueError) as error:
            return Finished(False, "", str(getattr(error, "strerror", error)))
        except subprocess.TimeoutExpired:
            return Finished(False, "", f"no answer in {timeout:g} s")
        last_line = done.stderr.strip().rpartition("\n")[2][:200]
        problem = last_line or f"exit code {done.returncode}"
        return Finished(done.returncode == 0, done.stdout.strip(), problem, done.stderr)

    def start_detached(self, argv: Sequence[str]) -> None:
        """Start a program that outlives this process, without our streams or a terminal. Raises OSError."""
        import subprocess

        subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=self.env,
            cwd=self.cwd,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def git_branch(self) -> str | None:
        branch = self.run(["git", "symbolic-ref", "--quiet", "--short", "HEAD"])
        return branch.out if branch.ok else None

    def open_in_browser(self, url: str) -> bool:
        import webbrowser

        return url.startswith("https://") and webbrowser.open(url)
