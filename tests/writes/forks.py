"""Real lql processes at a fraction of the cost: each is forked from one interpreter that has done the imports.

Run as a script, this file is that interpreter. It reads a job from each line, and answers with the process id and then
the exit code.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


class Forks:
    """Runs one process at a time, in the folders and environment of a `Cli`."""

    def __init__(self):
        self._parent = subprocess.Popen(
            [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )

    def close(self):
        self._parent.communicate()

    def start(self, lql, *words, env=None):
        self._streams = [str(lql.home.parent / name) for name in ("stdout", "stderr")]
        job = {"words": words, "cwd": str(lql.cwd), "env": lql.env | (env or {}), "streams": self._streams}
        print(json.dumps(job), file=self._parent.stdin)
        self._pid = int(self._parent.stdout.readline())

    def wait(self):
        """The exit code, stdout and stderr."""
        return int(self._parent.stdout.readline()), *(Path(path).read_text() for path in self._streams)

    def kill(self):
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGKILL)
        return self.wait()[0]


def _become_lql(job, main):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, path in enumerate(job["streams"], 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), descriptor)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    sys.argv[1:] = job["words"]
    main()


def _serve():
    from importlib import import_module

    from lql.__main__ import main
    from lql.catalog import CATALOG

    CATALOG.commands()
    for name in ("lql.app", "lql.linear.transport", "markdown_it", "hashlib", "difflib", "encodings.idna"):
        import_module(name)
    for line in sys.stdin:
        pid = os.fork()
        if pid == 0:
            _become_lql(json.loads(line), main)
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
