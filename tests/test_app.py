"""The program as a process."""

import os
import resource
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
    (lql.cwd / "jq.py").write_text("raise RuntimeError('broken')")
    run = lql.process("whoami --jq .", env={"LQL_DEBUG": None})
    assert (run.code, run.error["type"]) == (5, "internal")
    assert b"Traceback" in lql.start("whoami --jq .").communicate()[1]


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
    "json, http.client, ssl, zlib, pathlib, datetime, contextlib, contextvars, threading, importlib,"
    "encodings.idna, toons, typing, copy, uuid, hashlib"
)
NOT_IN_A_LIST = {"audit", "queue", "sandbox", "sheets", "sync", "workspace", "writes"}


def test_a_list_imports_only_what_it_must(lql):
    loaded = imported_by(lql, "list", "--team", "PROD")
    assert {name for name in loaded - imported_for(f"import {LIST_MAY_IMPORT}") if name.split(".")[0] != "lql"} == set()
    assert not {name.split(".")[1] for name in loaded if name.startswith("lql.")} & NOT_IN_A_LIST


@pytest.mark.parametrize("line", ["issue list", "update PROD-42 --state Done", "comment PROD-42 Text"])
def test_everyday_lines_import_nothing_heavy(lql, line):
    heavy = {"dataclasses", "graphql", "jinja2", "jq", "markdown_it", "rich", "subprocess", "tree_sitter"}
    assert not imported_by(lql, *line.split()) & heavy


@pytest.mark.parametrize(
    ("guess", "canonical"),
    [("issues ls --status todo", "list --state Todo"), ("assign PROD-42 bob", "update PROD-42 --assignee dana")],
)
def test_a_guess_imports_only_the_grammars_tables_beyond_what_its_canonical_line_does(lql, guess, canonical):
    lql("comment PROD-42 First").ok()  # the first write of all also looks for a login
    more = imported_by(lql, *guess.split(), "--json") - imported_by(lql, *canonical.split(), "--json")
    assert more <= {"lql.grammar.lookup", "lql.grammar.phrases", "lql.grammar.derived_phrases", "shlex"}


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


def test_a_full_disk_under_stdout_is_a_typed_error(lql):
    with (lql.cwd / "out").open("w") as out:
        run = lql.process("list", stdout=out, preexec_fn=small_disk, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert run.error["subtype"] == "unwritable_file"


def test_a_full_disk_leaves_no_cut_file(lql):
    run = lql.process("list --save all.json", preexec_fn=small_disk, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (run.error["subtype"], list(lql.cwd.iterdir())) == ("unwritable_file", [])


def test_a_non_blocking_pipe_gets_the_whole_output(lql, server):
    server.set("PROD-43", description="word " * 40_000 + "end")
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    running = lql.start("view PROD-43 --jq .description", stdout=writer)
    os.close(writer)
    with open(reader) as output:  # noqa: PTH123
        assert (len(output.read()), finish(running).code) == (200_004, 0)


def test_with_no_home_state_goes_to_the_temp_folder(lql):
    run = lql("comment PROD-42 Text", env={"HOME": None}).ok()
    assert "There is no home folder" in run.err
    assert list(lql.cwd.iterdir()) == []
    assert len(lql.json("log", env={"HOME": None}).data) == 1
