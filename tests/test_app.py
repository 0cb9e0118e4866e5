"""The program as a process."""

import os
import signal
import subprocess
import sys
import time

import pytest

import lql as package
from tests.harness import finish


def test_an_error_is_plain_lines_or_one_line_of_json_with_the_same_fields(lql):
    plain, as_json = lql("list --filter x"), lql("list --filter x --json")
    assert [line.partition(":")[0] for line in plain.err.splitlines()] == ["error", "type", "subtype", "param", "hint"]
    assert as_json.error.items() <= plain.error.items()
    assert (plain.code, plain.out, as_json.out) == (2, "", "")


def test_a_bug_is_typed_and_shows_a_traceback_only_on_request(lql, server):
    # No input is known to reach one, so a dependency is broken instead.
    (lql.cwd / "toons.py").write_text("raise RuntimeError('broken')")
    run = lql.process("whoami", env={"LQL_DEBUG": None})
    assert (run.code, run.error["type"]) == (5, "internal")
    assert b"Traceback" in lql.start("whoami").communicate()[1]


def test_output_is_utf8_in_any_locale(lql, server):
    server.set("PROD-43", title="日本 🚀")
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert lql.process("view PROD-43 --jq .title", env=env).out == "日本 🚀\n"
    lql.process("comment PROD-43 'ñ 日本'", env={"LC_ALL": "C"}).ok()
    assert server.issue("PROD-43")["bodies"] == ["ñ 日本"]


def test_a_closed_pipe_ends_quietly(lql):
    reader, writer = os.pipe()
    os.close(reader)
    run = lql.process("list", stdout=writer)
    os.close(writer)
    assert (run.code, run.err) == (0, "")


def test_ctrl_c_ends_quietly(lql, server):
    server.fault("hang_before")
    running = lql.start("list")
    while not server.stats["hanging"] and running.poll() is None:
        time.sleep(0.01)
    running.send_signal(signal.SIGINT)
    run = finish(running)
    assert (run.code, run.out, run.err) == (130, "", "")


def test_the_version_ends_the_line(lql):
    assert lql("--version").out.split()[-1] == package.__version__


def imported_by(lql, *line):
    code = (
        "import sys; from lql import app; from lql.host.process import this_process;"
        "app.main(sys.argv[1:], this_process()); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", code, *line], env=lql.env, cwd=lql.cwd, capture_output=True, text=True)
    return set(done.stderr.splitlines()[-1].split())


def imported_for(statement):
    done = subprocess.run(
        [sys.executable, "-c", f"{statement}; import sys; print(*sys.modules)"], capture_output=True, text=True
    )
    return set(done.stdout.split())


def test_the_version_imports_no_networking(lql):
    assert not imported_by(lql, "--version") & {"socket", "ssl", "http.client", "sqlite3"}


# Every call pays for these. Add to the lists only what has been measured.
LIST_MAY_IMPORT = (
    "json, http.client, ssl, zlib, pathlib, typing, datetime, contextlib, contextvars, threading, importlib,"
    "encodings.idna, toons"
)
OUR_LAYERS_IN_A_LIST = {
    "handlers",
    "runtime",
    "__init__",
    "app",
    "errors",
    "commands",
    "grammar",
    "host",
    "linear",
    "model",
    "output",
    "settings",
}
NOTICES = {"skills", "release"}


def test_a_list_imports_only_what_it_must(lql):
    loaded = imported_by(lql, "list", "--team", "PROD")
    assert {name for name in loaded - imported_for(f"import {LIST_MAY_IMPORT}") if name.split(".")[0] != "lql"} == set()
    assert {
        [*name.split("."), "__init__"][1] for name in loaded if name.split(".")[0] == "lql"
    } <= OUR_LAYERS_IN_A_LIST | NOTICES


@pytest.mark.parametrize("line", ["issue list", "update PROD-42 --state Done", "comment PROD-42 Text"])
def test_everyday_lines_import_nothing_heavy(lql, line):
    heavy = {"dataclasses", "graphql", "jinja2", "jq", "markdown_it", "rich", "subprocess", "tree_sitter", "uuid"}
    assert not imported_by(lql, *line.split()) & heavy
