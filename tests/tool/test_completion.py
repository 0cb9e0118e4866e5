import os
import pty
import select
import shutil
import subprocess
import sys

import pytest


def test_completion_needs_a_shell_that_it_knows(lql):
    assert "complete -F" in lql.follow(lql("completion").error["hint"]).ok().out
    assert lql("completion zhs").error["hint"] == "lql completion zsh"


_SHELLS = {
    "bash": (["--norc", "-i"], 'source ./script; lql() { echo "$*" >> lines; }'),
    "zsh": (["-f", "-i"], 'autoload compinit; compinit -u -D; source ./script; lql() { echo "$*" >> lines; }'),
    "fish": (["-N", "-i"], 'source ./script; function lql; echo "$argv" >> lines; end'),
}
_ON_ITS_OWN_TERMINAL = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"
_COMPLETED = {
    "miles\tcr\t--dry\t": "milestone create --dry-run",
    "--sandbox upd\tPROD-1 --remove-l\t": "--sandbox update PROD-1 --remove-label",
    "list --priority ur\t--overd\t": "list --priority urgent --overdue",
    "list --format=cs\t": "list --format=csv",
    "list --team pla\t": "list --team pla",
    "apply pla\t": "apply plan.json",
    "comment PROD-1 --file pla\t": "comment PROD-1 --file plan.json",
    "skills read lql-p\t": "skills read lql-planning",
    "schema unar\t": "schema unarchive",
}


@pytest.mark.parametrize("shell", _SHELLS)
def test_tab_completes_in_the_real_shell(lql, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    flags, setup = _SHELLS[shell]
    (lql.cwd / "script").write_text(lql("completion", shell).ok().out)
    (lql.cwd / "plan.json").touch()
    keys = "".join(f"{line}\n" for line in (setup, *(f"lql {typed}" for typed in _COMPLETED), "exit"))
    screen = _type_into([shell, *flags], keys, lql)
    assert (lql.cwd / "lines").read_text().splitlines() == list(_COMPLETED.values()), screen


def _type_into(argv, keys, lql):
    ours, theirs = pty.openpty()
    env = {"PATH": os.environ["PATH"], "HOME": str(lql.home), "TERM": "dumb"}
    terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shell = subprocess.Popen([sys.executable, "-c", _ON_ITS_OWN_TERMINAL, *argv], cwd=lql.cwd, env=env, **terminal)
    screen, idle = b"", 0
    try:
        os.write(ours, keys.encode())
        while shell.poll() is None and idle < 1000:
            if select.select([ours], [], [], 0.02)[0]:
                screen += os.read(ours, 65536)
            else:
                idle += 1
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)
    return screen.decode(errors="replace")
