"""`lql mcp`, through the SDK's own client. The SDK is slow to import, so only these tests import it."""

import asyncio
import base64
import json
import random
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from lql import app
from lql.catalog import CATALOG
from lql.tool.upgrade.installers import MCP_REQUIREMENT
from tests.harness import KEY, problem_of, tokens
from tests.writes.scenes import unsent


@pytest.fixture
def call(lql):
    """Make calls, each (tool, args) or (tool, arguments), on one server. Returns (is_error, texts) for each."""
    from mcp import Client

    from lql.tool.mcp_server import build_server

    async def talk(calls):
        async with Client(build_server(lql.host(), app.main)) as client:
            results = [
                await client.call_tool(tool, {"args": shlex.split(args)} if isinstance(args, str) else args)
                for tool, args in calls
            ]
        return [
            (result.is_error, [part.text if part.type == "text" else part for part in result.content])
            for result in results
        ]

    return lambda *calls: asyncio.run(talk(calls))


def test_over_stdio_calls_overlap_and_share_a_connection(lql, server):
    from mcp import Client, StdioServerParameters

    async def talk():
        line = ["-m", "lql", "mcp", "--agent", "desk"]
        async with Client(StdioServerParameters(command=sys.executable, args=line, env=lql.env, cwd=lql.cwd)) as client:
            read, write = (await client.list_tools()).tools
            assert (read.annotations.read_only_hint, write.annotations.read_only_hint) == (True, False)
            assert tokens(json.dumps([tool.model_dump(exclude_none=True) for tool in (read, write)])) < 900
            for _ in range(2):
                assert "PROD-42" in (await client.call_tool("lql_read", {"args": ["view", "PROD-42"]})).content[0].text
            assert server.stats["connections"] == 1
            appends = ({"args": ["update", "PROD-43", "--append", f"line-{n}"]} for n in range(8))
            await asyncio.gather(*(client.call_tool("lql_write", each) for each in appends))

    asyncio.run(talk())
    assert [server.issue("PROD-43")["description"].count(f"line-{n}") for n in range(8)] == [1] * 8
    assert len(lql.json("log --agent desk").data) == 8


def test_a_call_returns_what_the_command_line_prints(lql, call):
    guessed, missing = lql("issue show PROD-42"), lql("view PROD-9999")
    assert call(("lql_read", "lql issue show PROD-42"), ("lql_read", "view PROD-9999")) == [
        (False, [guessed.out, guessed.err]),
        (True, [missing.err]),
    ]


def test_the_examples_in_the_tools_descriptions_parse():
    from lql.tool.mcp_server import READ, WRITE

    lines = [json.loads(found) for found in re.findall(r'\[".*?"\]', READ.description + WRITE.description)]
    assert len(lines) > 10
    assert [line for line in lines if problem_of(shlex.join(["lql", *line]))] == []


def test_lql_read_refuses_every_command_that_is_not_a_read(server, call):
    lines = [command.examples[0] for command in CATALOG.commands() if not command.is_harmless]
    for line, (is_error, texts) in zip(lines, call(*(("lql_read", line) for line in lines)), strict=True):
        assert is_error, line
        assert "not_available" in texts[-1], line
    assert server.stats["requests"] == 0


def test_files_programs_and_the_installation_are_out_of_reach(lql, server, call):
    (lql.cwd / "private.md").write_text("Not for Linear")
    lines = [
        *("comment PROD-43 --file private.md", "comment PROD-43 @private.md", "attach PROD-43 private.md"),
        *("apply private.md", "list --save out.json", "pull PROD-42", "scratch", "audit", "view PROD-42 --web"),
        *(command.examples[0] for command in CATALOG.commands() if command.local),
    ]
    for line, (is_error, texts) in zip(lines, call(*(("lql_write", line) for line in lines)), strict=True):
        assert is_error, line
        assert "not_available" in texts[-1], line
    assert (server.stats["mutations"], [path.name for path in lql.cwd.iterdir()]) == (0, ["private.md"])


def test_jq_reads_neither_the_environment_nor_a_file(lql, call):
    (lql.cwd / "private.json").write_text('"Not for Linear"')
    importing = f'import "private" as $p {{search: "{lql.cwd}"}}; $p[0]'
    assert lql("whoami", "--jq", importing).out == "Not for Linear\n"
    variables, imported = call(
        ("lql_read", "whoami --jq '[env, $ENV]'"), ("lql_read", {"args": ["whoami", "--jq", importing]})
    )
    assert (variables, imported[0]) == ((False, ["[{},{}]\n"]), True)


def test_a_plan_comes_on_stdin_and_a_draft_can_be_sent_again(server, call):
    plan = json.dumps([{"title": "Planned", "team": "PROD"}])
    applied, refused = call(
        ("lql_write", {"args": ["apply", "-"], "stdin": plan}),
        ("lql_write", {"args": ["comment", "PROD-9999", "-", "--format", "json"], "stdin": "Kept"}),
    )
    draft = json.loads(refused[1][-1].splitlines()[-1])["error"]["draft"]
    assert (applied[0], call(("lql_write", f"comment PROD-43 --file {draft}"))[0][0]) == (False, False)
    assert (len(server.titled("Planned")), server.issue("PROD-43")["bodies"]) == (1, ["Kept"])


def test_malformed_arguments_are_tool_errors(call):
    wrong = [{}, {"args": [None]}, {"args": ["list"], "stdin": 5}, {"args": ["comment", "PROD-43", "x"], "body": "y"}]
    results = call(("lql_other", "list"), *(("lql_write", arguments) for arguments in wrong))
    assert all(is_error and "type: validation" in texts[0] for is_error, texts in results)


def test_args_may_be_a_list_encoded_as_a_string(call):
    plain, encoded, line = call(
        ("lql_read", "view PROD-42"), *(("lql_read", {"args": args}) for args in ('["view", "PROD-42"]', '"view"'))
    )
    assert (encoded, line[0]) == (plain, True)


@pytest.mark.parametrize("alphabet", ["abcdefghijklmnopqrstuvwxyz", "0123456789abcdefXYZ+/", "🦩𒀱語é\n"])
def test_a_long_answer_comes_in_parts_that_add_up(lql, server, alphabet):
    from mcp import Client

    from lql.tool.mcp_server import build_server

    server.set("PROD-43", description="".join(random.Random(1).choices(alphabet, k=70_000)))

    async def talk():
        args, parts = ["view", "PROD-43", "--body"], []
        async with Client(build_server(lql.host(), app.main)) as client:
            assert (await client.call_tool("lql_read", {"args": ["more", "gone"]})).is_error
            while args:
                part, *advice = (await client.call_tool("lql_read", {"args": args})).content
                parts.append(part.text)
                args = advice and json.loads(re.search(r"\[.*\]", advice[0].text)[0])
        return parts

    parts = asyncio.run(talk())
    assert "".join(parts) == lql("view PROD-43 --body").out
    assert (len(parts) > 1, max(map(tokens, parts)) < 20_000) == (True, True)


def test_a_view_brings_the_screenshots_that_linear_stores(lql, server, call):
    pictures = {"pasted.png": b"\x89PNG\r\n\x1a\none", "linked.jpg": b"\xff\xd8\xfftwo"}
    for name, content in {**pictures, "fake.png": b"text", "trace.txt": b"text"}.items():
        (lql.cwd / name).write_bytes(content)
    lql("create Crash --team PROD --attach pasted.png -d '![far](https://example.com/a.png)'").ok()
    issue = server.titled("Crash")[0]["identifier"]
    for name in ("linked.jpg", "fake.png", "trace.txt"):
        lql("attach", issue, name).ok()
    (is_error, parts), (_, narrow) = call(("lql_read", f"view {issue}"), ("lql_read", f"view {issue} --fields title"))
    images = {part.mime_type: base64.b64decode(part.data) for part in parts[2:]}
    assert (is_error, images) == (False, dict(zip(["image/png", "image/jpeg"], pictures.values(), strict=True)))
    assert ("fake.png is not shown" in parts[1], "trace.txt" in parts[1], len(narrow)) == (True, False, 1)


def test_a_dot_is_the_issue_of_the_servers_git_branch(lql, server, call):
    subprocess.run(["git", "init", "-q", "-b", lql("view PROD-43 --jq .branch").out.strip()], cwd=lql.cwd, check=True)
    (_, viewed), _ = call(("lql_read", "view . --jq .id"), ("lql_write", "comment . Hello"))
    assert (viewed[0], server.issue("PROD-43")["bodies"]) == ("PROD-43\n", ["Hello"])


def test_the_key_command_runs_once_for_a_server(lql, call):
    del lql.env["LINEAR_API_KEY"]
    lql.configure(f'[auth]\ncommand = ["sh", "-c", "echo ran >> ran; echo {KEY}"]')
    assert [is_error for is_error, _ in call(("lql_read", "whoami"), ("lql_write", "whoami"))] == [False, False]
    assert (lql.cwd / "ran").read_text() == "ran\n"


def test_without_the_sdk_the_error_gives_the_install_command(lql):
    (lql.cwd / "anyio.py").write_text("raise ImportError")
    error = lql.process("mcp").error
    assert (error["subtype"], shlex.split(error["hint"])[-2:]) == ("missing_extra", ["install", MCP_REQUIREMENT])
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert project["optional-dependencies"]["mcp"] == [MCP_REQUIREMENT]


@pytest.mark.parametrize(
    ("started_with", "call_with", "is_refused"),
    [
        ("--workspace lql-sandbox", "--workspace client", True),
        ("--workspace lql-sandbox", "--sandbox", True),
        ("--sandbox", "--workspace lql-sandbox", True),
        ("--agent desk", "--agent other", True),
        ("--agent desk --workspace lql-sandbox", "--agent desk --workspace LQL-Sandbox", False),
        ("--sandbox", "--sandbox --agent other", False),
    ],
)
def test_a_call_cannot_set_aside_the_servers_flags(lql, monkeypatch, started_with, call_with, is_refused):
    hosts = []
    monkeypatch.setattr("lql.tool.mcp_server.serve", lambda host, run_line: hosts.append(host))
    lql(f"mcp {started_with}").ok()
    code = app.main(shlex.split(f"comment PROD-43 Hello {call_with}"), hosts[0])
    assert (code, b"not_available" in hosts[0].stderr.buffer.getvalue()) == (2 * is_refused, is_refused)
    assert app.main(["log", "--agent", "other"], hosts[0]) == 0


@pytest.mark.parametrize(("agent", "code"), [("desk", 0), ("other", 2)])
def test_a_server_retries_only_its_own_agents_writes(lql, server, monkeypatch, agent, code):
    hosts, op = [], unsent(lql, server, f"comment PROD-43 Hello --agent {agent}")["op"]
    monkeypatch.setattr("lql.tool.mcp_server.serve", lambda host, run_line: hosts.append(host))
    lql("mcp --agent desk").ok()
    assert (app.main(["retry", str(op)], hosts[0]), bool(server.issue("PROD-43")["bodies"])) == (code, not code)


def test_a_hint_offers_nothing_that_the_tools_would_refuse(call):
    (_, named), (_, guessed) = call(
        ("lql_write", "update PROD-43 -d notes.md"), ("lql_read", "view PROD-43 --state Done")
    )
    assert ("--description-file" in named[-1], "stdin" in named[-1]) == (False, True)
    assert ("same args" in guessed[-1], "lql_write" in guessed[-1]) == (False, True)
    assert "lql update PROD-43 --state Done" in guessed[-1]


def test_the_first_part_of_a_long_text_is_not_written_back_as_the_whole(lql, server):
    from mcp import Client

    from lql.tool.mcp_server import build_server

    whole = "\n\n".join(f"Paragraph {number} of the specification." for number in range(1500))
    server.set("PROD-43", description=whole)

    async def talk():
        async with Client(build_server(lql.host(), app.main)) as client:
            part, advice = (await client.call_tool("lql_read", {"args": ["view", "PROD-43", "--body"]})).content
            writes = (
                {"args": ["update", "PROD-43", "-d", "-"], "stdin": f"{each}\nMore"} for each in (part.text, whole)
            )
            return [(await client.call_tool("lql_write", each)).is_error for each in writes], part.text + advice.text

    failed, with_advice = asyncio.run(talk())
    assert failed == [True, False]
    assert "was cut" in lql("update PROD-43 -d -", input=with_advice).error["message"]
