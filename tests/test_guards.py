"""Each rule that a tool holds is seen to fire."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tools.guards import breaches

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("source", "allowed_in"),
    [
        ("print('x')", "host/process.py"),
        ("import sys\nsys.stdout.write('x')", "host/process.py"),
        ("from sys import stderr as e", "host/process.py"),
        ("import sys\nsys.exit(1)", "__main__.py"),
        ("raise SystemExit(1)", "__main__.py"),
        ("import http.client", "linear/transport.py"),
        ("from urllib.request import urlopen", "linear/transport.py"),
        ("import socket", "sandbox/server.py"),
        ("import os as system\nsystem.environ['A']", "host/process.py"),
        ("from os import getenv", "host/process.py"),
        ("from pathlib import Path\nPath.cwd()", "host/process.py"),
        ("path.expanduser()", "host/process.py"),
        ("from lql.host.process import this_process", "__main__.py"),
        ("session.settings.cwd / name", "runtime/session.py"),
        ("from lql.host.programs import Programs", "tool/upgrade/tags.py"),
        ("session.linear.mutate(text, {})", "writes/sending.py"),
        ("open('f')", "host/files.py"),
        ("path.open()", "host/files.py"),
        ("raise ValueError('x')", "linear/names.py"),
    ],
)
def test_a_command_may_not_do_what_another_layer_does(source, allowed_in):
    assert breaches("issues/update.py", source)
    assert not breaches(allowed_in, source)


def test_imports_against_the_layers_break_their_contracts(tmp_path):
    shutil.copytree(ROOT / "src/lql", tmp_path / "lql", ignore=shutil.ignore_patterns("__pycache__"))
    wrong = {"model": "lql.output", "sandbox": "lql.errors", "audit": "lql.linear.client", "issues": "subprocess"}
    wrong["writes"] = "lql.model.kinds.links"
    for layer, module in wrong.items():
        (tmp_path / "lql" / layer / "wrong.py").write_text(f"import {module}\n")
    linter = [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"]
    done = subprocess.run(
        linter, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert "0 kept, 5 broken" in done.stdout
