"""`lql.run`."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import lql as package
from tests.harness import KEY


@pytest.fixture
def run(lql):
    return partial(package.run, cwd=lql.cwd, env=lql.env)


def test_it_returns_the_envelopes_data_and_prints_nothing(lql, run, capfd):
    for line in ("list --team PROD", "issue show PROD-42 --comments", "whoami", "--version"):
        assert run(line.split()) == lql.json(line).data
    assert run(["view", "PROD-42", "--jq", ".id"]) == ["PROD-42"]
    assert capfd.readouterr() == ("", "")


def test_an_error_is_raised_with_the_fields_of_the_command_line(lql, run):
    with pytest.raises(package.LqlError) as raised:
        run(["update", "PROD-42", "--priority", KEY])
    error = pickle.loads(pickle.dumps(raised.value))
    printed = lql.json("update", "PROD-42", "--priority", KEY).error
    assert error.fields() | {"hint": printed["hint"]} == printed  # the hint repeats the line's --format
    assert (error.type, error.subtype, error.exit_code, error.retryable) == ("validation", "invalid_value", 2, False)
    assert KEY not in repr(raised.value) + repr(vars(error))


def test_a_batch_that_partly_failed_carries_its_outcomes(run):
    with pytest.raises(package.LqlError) as raised:
        run(["update", "PROD-42", "PROD-9999", "--priority", 4])
    assert [row["id"] for row in raised.value.data] == ["PROD-42", "PROD-9999"]


def test_stdin_and_the_folder_are_the_calls_own(lql, server, run):
    (lql.cwd / "note.md").write_text("From a file")
    run(["comment", "PROD-43", "-"], stdin="From stdin ñ")
    run(["comment", "PROD-43", "--file", "note.md"])
    assert server.issue("PROD-43")["bodies"] == ["From stdin ñ", "From a file"]


@pytest.mark.parametrize("word", [b"x", ["a", "b"], {"a": 1}, True])
def test_what_is_no_word_is_not_stored_as_its_repr(run, word):
    with pytest.raises(package.LqlError, match="no word"):
        run(["comment", "PROD-43", word])


def test_bytes_on_stdin_are_a_typed_error(run):
    with pytest.raises(package.LqlError, match="no string"):
        run(["comment", "PROD-43", "-"], stdin=b"hi")


def test_one_string_is_refused(run):
    with pytest.raises(package.LqlError, match="one string"):
        run("view PROD-42")


def test_appends_on_eight_threads_all_survive(server, run):
    with ThreadPoolExecutor(8) as threads:
        receipts = list(threads.map(lambda n: run(["update", "PROD-43", "--append", f"line-{n}"]), range(8)))
    assert all(receipt["verified"] for receipt in receipts)
    assert [server.issue("PROD-43")["description"].count(f"line-{n}") for n in range(8)] == [1] * 8


def test_importing_lql_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import lql; print(*set(sys.modules) - before, *lql.__all__)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed.split() == ["lql", "LqlError", "LqlWarning", "__version__", "run"]


@pytest.mark.parametrize(
    ("words", "others", "param"),
    [
        ([float("nan")], {}, "args"),
        (["Text"], {"cwd": "nowhere"}, "cwd"),
        (["Text"], {"env": {"LQL_TIMEOUT": 30}}, "env"),
    ],
)
def test_an_argument_that_python_lets_through_is_refused(run, words, others, param):
    with pytest.raises(package.LqlError) as refusal:
        run(["update", "PROD-42", "--title", *words], **others)
    assert refusal.value.param == param
