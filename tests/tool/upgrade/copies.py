"""Local git repositories, and a copy of lql that looks installed from one."""

import json
import os
import subprocess
import time
from pathlib import Path

import lql as package

VERSION = package.__version__
_GIT_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


def git(folder, *arguments):
    author = ("-c", "user.name=Tester", "-c", "user.email=tester@example.com")
    subprocess.run(["git", *author, *map(str, arguments)], cwd=folder, env=_GIT_ENV, check=True, capture_output=True)


def repository(folder, *tags):
    """Commits whatever the folder holds, and tags that."""
    folder.mkdir(exist_ok=True)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "--message", "Release")
    for tag in tags:
        git(folder, "tag", tag)
    return folder


def from_git(folder):
    return {"url": folder.as_uri(), "vcs_info": {"vcs": "git", "commit_id": "0" * 40}}


def eventually(look):
    """What a detached process brings about."""
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class Copy:
    """The package beside an installer's records. The real processes of `lql` then run it."""

    def __init__(self, lql, direct_url, installer="pip"):
        self.site, self.programs = lql.home / "site", lql.home / "bin"
        self.state = lql.home / ".local/state/lql"
        self.records = self.site / f"lql_py-{VERSION}.dist-info"
        self.records.mkdir(parents=True)
        self.programs.mkdir()
        (self.site / "lql").symlink_to(Path(package.__file__).parent)
        (self.records / "INSTALLER").write_text(f"{installer}\n")
        if direct_url:
            (self.records / "direct_url.json").write_text(json.dumps(direct_url))
        lql.env |= {"PYTHONPATH": str(self.site), "PATH": f"{self.programs}{os.pathsep}{lql.env['PATH']}"}
        lql.env |= {"CI": None, "LQL_NO_NOTICES": None}

    def stand_in(self, program, script):
        """Put a shell script in the place of another program."""
        path = self.programs / program
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def remembered(self, pattern):
        return sorted(self.state.glob(f"releases/*/{pattern}"))
