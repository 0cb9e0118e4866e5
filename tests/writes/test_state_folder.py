"""Where lql keeps things, and --save."""

import json
from pathlib import Path

import pytest

from tests.writes.scenes import REPORT, state_folder, written


@pytest.fixture(params=["cannot be made", "refuses writes"])
def unwritable(request, lql):
    """Neither way depends on permissions, which do not bind root."""
    if request.param == "cannot be made":
        (lql.cwd / "state").touch()
    else:
        (lql.cwd / "state/.writable").mkdir(parents=True)
    return {"LQL_STATE_DIR": str(lql.cwd / "state")}


def test_reads_leave_no_state_behind(lql):
    for line in ("list", "view PROD-42", "update PROD-42 --priority 1 --dry-run", "verify PROD-42 --contains token"):
        lql(line).ok()
    assert not state_folder(lql).exists()


def test_what_is_kept_is_private_to_the_user(lql):
    written(lql, "comment PROD-42 Done")
    folders = [state_folder(lql), *(path for path in state_folder(lql).rglob("*") if path.is_dir())]
    assert {folder.stat().st_mode & 0o777 for folder in folders} == {0o700}


def test_a_temp_folder_serves_when_the_state_folder_is_unwritable(lql, server, unwritable):
    assert lql.process("view PROD-42", env=unwritable).ok().err == ""
    run = lql.process("update PROD-42 --priority 1", env=unwritable).ok()
    assert "not writable" in run.err
    assert run.toon["op"] > 1_000_000  # never a number that the usual journal has given to another write
    lql.process(f"undo {run.toon['op']}", env=unwritable).ok()
    assert server.issue("PROD-42")["priority"] == 2


def test_a_temp_folder_that_others_can_read_is_not_used(lql, server, unwritable):
    spare = Path(lql.process("scratch", env=unwritable).ok().out.strip()).parents[1]
    assert spare.parent == Path(lql.env["TMPDIR"])
    spare.chmod(0o777)
    run = lql.process("comment", "PROD-42", REPORT, env=unwritable)
    assert (run.code, run.error["subtype"], server.stats["mutations"]) == (3, "bad_state", 0)
    assert "could not be kept" in run.err


def test_save_puts_a_receipt_in_a_file_and_prints_where(lql):
    shown = lql("update PROD-42 --priority 1 --save receipt.json").ok()
    saved = lql.cwd / "receipt.json"
    assert json.loads(saved.read_text())["data"]["changes"] == [{"field": "priority", "before": 2, "after": 1}]
    assert shown.data == {"path": str(saved), "bytes": saved.stat().st_size}


@pytest.mark.parametrize("line", ["view PROD-42", "log", "scratch", "pull PROD-42", "verify PROD-42 --absent TBD"])
def test_save_works_on_other_commands(lql, line):
    assert lql(f"{line} --save out.txt").toon["bytes"] == (lql.cwd / "out.txt").stat().st_size > 0


@pytest.mark.parametrize("target", ["taken.txt", "missing/out.txt", "."])
def test_a_file_that_cannot_be_saved_stops_the_write_before_it_starts(lql, server, target):
    (lql.cwd / "taken.txt").write_text("mine")
    run = lql("comment", "PROD-42", REPORT, "--save", target)
    assert (run.code, server.stats["requests"], (lql.cwd / "taken.txt").read_text()) == (2, 0, "mine")
    assert Path(run.error["draft"]).read_text() == REPORT


def test_overwrite_replaces_the_file_and_a_partly_failed_batch_is_saved_whole(lql):
    (lql.cwd / "out.json").write_text("old")
    assert lql("update PROD-42 PROD-999 --priority 1 --save out.json --overwrite").code == 1
    assert [row["verified"] for row in json.loads((lql.cwd / "out.json").read_text())["data"]] == [True, False]
