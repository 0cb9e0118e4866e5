"""Texts from files and stdin."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from lql import app
from lql.host.files import MAX_TEXT_BYTES
from tests.harness import finish


@pytest.mark.parametrize(
    "saved", [b"A\xc3\xb1o\n\nnuevo\n", b"\xef\xbb\xbfA\xc3\xb1o\r\n\r\nnuevo", b"A\xc3\xb1o\r\rnuevo\r"]
)
def test_a_file_reads_the_same_however_it_was_saved(lql, server, saved):
    (lql.cwd / "body.md").write_bytes(saved)
    lql("comment PROD-43 --file body.md").ok()
    lql("comment PROD-43 - --again", input=saved).ok()
    assert server.issue("PROD-43")["bodies"] == ["Año\n\nnuevo"] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Año café".encode("cp1252"), "not UTF-8"),
        ("text".encode("utf-16"), "not UTF-8"),
        ("text".encode("utf-16-le"), "binary or UTF-16"),
        (b"x" * (MAX_TEXT_BYTES + 1), "over the limit"),
        (b" \n", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_text_is_refused_with_the_cause(lql, server, content, cause):
    (lql.cwd / "body.md").write_bytes(content)
    error = lql("update PROD-42 --description-file body.md").error
    assert (error["type"], error["param"], server.stats["requests"]) == ("validation", "--description-file", 0)
    assert cause in error["message"]
    assert ("iconv" in error["hint"]) == ("UTF" in cause)


@pytest.mark.parametrize("path", ["absent.md", "."])
def test_a_path_that_is_no_file(lql, path):
    assert lql("comment", "PROD-43", "--file", path).error["subtype"] == "unreadable_file"


def test_an_at_sign_reads_only_a_note_under_the_working_folder(lql, server):
    for path in (lql.cwd / "notes.md", lql.cwd / "secret.env", lql.home / "outside.md"):
        path.write_text("Content")
    (lql.cwd / "link.md").symlink_to(lql.home / "outside.md")
    others = ["@secret.env", "@../home/outside.md", "@link.md", "@absent.md"]
    assert [lql("comment", "PROD-43", body).code for body in ("@notes.md", *others)] == [0, 2, 2, 2, 2]
    assert server.issue("PROD-43")["bodies"] == ["Content"]


@pytest.mark.parametrize("line", ["update PROD-42 -d one --description-file body.md", "update - -d -"])
def test_two_sources_for_one_text_or_two_readers_of_stdin_are_refused(lql, server, line):
    (lql.cwd / "body.md").write_text("two")
    assert lql(line, input="PROD-42").error["subtype"] == "conflicting_arguments"


def test_a_slow_pipe_is_refused_and_either_way_on_works(lql, server):
    reader, writer = os.pipe()
    hint = lql.process("create Slow --team PROD", stdin=reader).error["hint"]
    assert server.stats["mutations"] == 0
    waiting, leaving = (shlex.split(line, comments=True)[1:] for line in hint.split(" or "))
    lql.process(*leaving, "--dry-run", stdin=reader).ok()
    running = lql.start(*waiting, stdin=reader)
    os.write(writer, b"At last")
    os.close(writer)
    finish(running).ok()
    os.close(reader)
    assert server.titled("Slow")[0]["description"] == "At last"


def test_a_loop_keeps_the_lines_of_its_pipe(lql, server):
    loop = 'printf "PROD-41\\nPROD-43\\n" | while read id; do "$0" -m lql update "$id" --priority 4; done'
    subprocess.run(["sh", "-c", loop, sys.executable], env=lql.env, cwd=lql.cwd, check=True, capture_output=True)
    assert [server.issue(each)["priority"] for each in ("PROD-41", "PROD-43")] == [4, 4]


def test_a_create_never_takes_the_rest_of_a_piped_script(lql, server):
    script = "".join(f"{sys.executable} -m lql create {line} --team PROD\n" for line in ("A", "B --no-input", "C"))
    run = subprocess.run(["bash"], input=script, text=True, env=lql.env, cwd=lql.cwd, capture_output=True, check=False)
    assert "the rest of the shell's script" in run.stderr
    assert [len(server.titled(title)) for title in "ABC"] == [0, 1, 1]


@pytest.mark.parametrize("output", ["toon", "json"])
@pytest.mark.parametrize("noun", [("issue", "PROD-42"), ("project", "Tokamak")])
def test_a_view_is_not_taken_for_its_description(lql, noun, output):
    view = lql(noun[0], "view", noun[1], "--format", output).ok().out
    assert "--body" in lql(noun[0], "update", noun[1], "-d", "-", input=view).error["hint"]


@pytest.mark.parametrize(("before", "code"), [("(sleep 3; echo log)", 2), ("true", 0)])
def test_a_slow_command_piped_into_a_write_is_not_dropped(lql, server, before, code):
    line = ["bash", "-c", f'{before} | "$0" -m lql comment PROD-43 "See the log"', sys.executable]
    assert subprocess.run(line, env=lql.env, cwd=lql.cwd, capture_output=True, check=False).returncode == code
    assert len(server.issue("PROD-43")["bodies"]) == (not code)


def test_an_update_never_reads_stdin_unasked(lql, server):
    before = server.issue("PROD-42")["description"]
    refused = lql("update PROD-42 --title New", input="stray").error
    assert ("--append -" in refused["hint"], Path(refused["draft"]).read_text()) == (True, "stray")
    lql("update PROD-42 --title New --no-input", input="stray").ok()
    lql("update PROD-42 --title Newer", input="y\ny\n").ok()
    assert server.issue("PROD-42")["description"] == before


def test_a_pipe_that_holds_no_identifiers_is_refused(lql):
    for piped in ("", "PROD-42 Todo"):
        assert lql("close -", input=piped).error["subtype"] == "invalid_value"


def test_a_dash_is_never_stored_in_place_of_a_piped_text(lql, server):
    lql("update PROD-43 -d base").ok()
    lql("update PROD-43 --old base --new -", input="replacement\n").ok()
    assert lql("update PROD-43 --title -", input="Piped").code == 2
    assert server.issue("PROD-43")["description"] == "replacement"


@pytest.mark.parametrize("reference", ["./spec.md", "spec.md", "@{home}/spec.md", "file://spec.md", "@-"])
def test_a_reference_to_a_text_is_refused_with_the_flag_that_reads_it(lql, server, reference):
    for folder in (lql.cwd, lql.home):
        (folder / "spec.md").write_text("The text")
    error = lql("update", "PROD-42", "-d", reference.format(home=lql.home)).error
    assert (error["subtype"], server.stats["requests"]) == ("invalid_value", 0)
    hinted = shlex.split(error["hint"], comments=True)[1:]
    lql(*hinted, input="The text" * ("-" in hinted)).ok()
    assert server.issue("PROD-42")["description"] == "The text"


def test_a_passage_or_a_mention_is_no_reference(lql, server):
    (lql.cwd / "setup.cfg").write_text("")
    lql("update PROD-43 -d 'See the file'").ok()
    lql("update PROD-43 --old file --new setup.cfg").ok()
    lql("comment PROD-43 @nobody.else").ok()
    assert server.issue("PROD-43")["bodies"] == ["@nobody.else"]
    assert lql("raw", "query($t:String){viewer{id}}", "--var", "t=@body.md").error["subtype"] == "invalid_value"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (r"Steps\n\nOpen it\nwith `a\nb`", "Steps\n\nOpen it\nwith `a\\nb`"),
        (r"Steps:\n- one", "Steps:\n- one"),
        (r"Split on \n here", r"Split on \n here"),
        (r"C:\new\notes", r"C:\new\notes"),
        (r"Use `\n\n` there", r"Use `\n\n` there"),
    ],
)
def test_a_typed_backslash_n_is_a_line_break_only_where_that_is_plain(lql, server, typed, stored):
    run = lql("comment", "PROD-43", typed).ok()
    assert (server.issue("PROD-43")["bodies"], "line break" in run.err) == ([stored], typed != stored)


def test_a_create_takes_no_input_that_is_not_its_own(lql, server):
    lql("create Refused --team PROD --no-input", input="Other titles").ok()
    (lql.cwd / "titles").write_text("First\nSecond\n")
    with (lql.cwd / "titles").open("rb", buffering=0) as titles:
        titles.read(len("First\n"))
        lql.process("create First --team PROD", stdin=titles).ok()
    assert [server.titled(title)[0]["description"] for title in ("Refused", "First")] == [None, None]


@pytest.mark.parametrize(
    "line",
    ["close {}", "view {}", "comment {} Hello", "update PROD-42 --parent {}", "list --where 'parent = {}'", "close -"],
)
def test_a_url_of_another_workspace_is_refused(lql, server, line):
    url = "https://linear.app/{}/issue/PROD-43/a-title"
    foreign = lql(line.format(url.format("another")), input=url.format("another") * ("{}" not in line))
    assert (foreign.error["subtype"], foreign.out, server.stats["mutations"]) == ("other_workspace", "", 0)
    lql(line.format(url.format("lql-sandbox")), input=url.format("lql-sandbox") * ("{}" not in line)).ok()


def test_a_url_of_another_workspace_may_be_text_or_a_link(lql):
    url = "https://linear.app/another/issue/PROD-43/a-title"
    lql("comment", "PROD-42", url).ok()
    lql("attach", "PROD-42", url).ok()


def test_a_text_that_was_not_typed_says_where_it_came_from(lql):
    (lql.cwd / "notes.md").write_text("Content")
    assert "from notes.md" in lql("comment PROD-43 @notes.md").ok().err
    assert "from the pipe" in lql("create Piped --team PROD", input="Content").ok().err


def test_a_pipe_that_is_silent_is_not_taken_for_no_text(lql, server):
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe, os.fdopen(writing, "wb"):
        host = lql.host()._replace(stdin=pipe)
        assert app.main(["create", "Slow", "--team", "PROD"], host) == 2
    assert ("sent nothing" in host.stderr.buffer.getvalue().decode(), server.stats["mutations"]) == (True, 0)


def test_a_windows_path_keeps_its_backslashes_beside_a_typed_line_break(lql, server):
    lql("comment", "PROD-43", r"Fails in C:\new\notes.\n\nSee the log").ok()
    assert server.issue("PROD-43")["bodies"] == ["Fails in C:\\new\\notes.\n\nSee the log"]


@pytest.mark.parametrize(("piped", "code"), [('{"priority": 2, "assignee": "bob"}', 2), ('{"latency": 500}', 0)])
def test_an_object_of_fields_on_stdin_is_no_description_unless_that_is_said(lql, piped, code):
    assert lql("create First --team PROD", input=piped).code == code
    lql("create Second --team PROD -d -", input=piped).ok()
