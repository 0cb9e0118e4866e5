"""An error names the argument at fault, keeps only what is text, and repeats no secret."""

import json
import shlex
from pathlib import Path

import pytest

from tests.laws.cases import DOORS

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def over_mcp(lql, line, stdin=""):
    return json.loads(DOORS["mcp"](lql, shlex.split(line), stdin).text)["error"]


@pytest.mark.parametrize(
    ("line", "param"),
    [
        ("update PROD-42 --description-file notes.md", "--description-file"),
        ("comment PROD-42 See --attach shot.png", "--attach"),
        ("attach PROD-42 trace.txt", "URL|FILE"),
        ("view PROD-42 --save issue.json", "--save"),
    ],
)
def test_a_file_over_mcp_is_blamed_on_its_argument(lql, line, param):
    assert over_mcp(lql, line)["param"] == param


def test_an_identifier_is_not_blamed_for_a_flag(lql):
    assert over_mcp(lql, "update PROD-42 --remove-subscriber me --comment Bye").get("param") != "ID"


@pytest.mark.parametrize("line", ["update PROD-42 --due 'next blah'", "close --where 'bogus = 3'"])
def test_a_faulty_value_is_no_draft(lql, line):
    assert "draft" not in over_mcp(lql, line)


def test_an_unread_pipe_is_the_draft_though_the_line_has_a_text_too(lql):
    error = over_mcp(lql, "comment PROD-42 Typed", "Piped")
    assert [Path(error[key]).read_text() for key in ("draft", "other_draft")] == ["Piped", "Typed"]


@pytest.mark.parametrize(
    ("words", "param", "line"),
    [
        (["workpad", "PROD-42", f"One\n{TOKEN}"], "TEXT", 2),
        (["release", "PROD-42", "--comment", f"One\n{TOKEN}"], "--comment", 2),
        (["update", "PROD-42", "--append", f"One\n{TOKEN}"], "--append", 2),
        (["update", "PROD-42", "--link", f"https://example.com/?t={TOKEN}"], "--link", 1),
        (["attach", "PROD-42", f"https://example.com/?t={TOKEN}"], "URL|FILE", 1),
        (["attach", "PROD-42", "trace.txt"], "URL|FILE", 3),
        (["comment", "PROD-42", "See", "--attach", "trace.txt"], "--attach", 3),
    ],
)
def test_a_secret_is_placed_in_the_text_that_was_given(lql, words, param, line):
    (lql.cwd / "trace.txt").write_text(f"One\nTwo\n{TOKEN}")
    lql("claim PROD-42 --agent api").ok()
    error = lql(*words, "--agent", "api").error
    assert (error["subtype"], error["param"]) == ("secret_in_text", param)
    assert f"line {line}:" in error["message"]


@pytest.mark.parametrize(
    "words",
    [
        ["create", json.dumps({"title": "Mend", "description": f"Use {TOKEN}", "team": "PRDO"})],
        ["create", f"Rotate {TOKEN}", "--team", "PRDO"],
        ["update", json.dumps({"id": "PROD-999", "title": TOKEN})],
        ["update", "PROD-42", "--state", TOKEN],
    ],
)
def test_no_error_repeats_a_secret_or_offers_to_store_its_mask(lql, words):
    run = lql(*words)
    assert TOKEN[:20] not in run.out + run.err
    assert not (run.error["hint"].startswith("lql") and "redacted" in run.error["hint"])
