"""What the laws are tried on, made from the declarations: a line for each write, a value for each flag, and the doors.

A new command is covered by its first example. If that needs something to act on, give it a row in BEFORE; the test of
this module fails until the example changes the workspace.
"""

import asyncio
import json
import shlex
from collections.abc import Callable
from typing import NamedTuple

import pytest

import lql as package
from lql import app
from lql.catalog import CATALOG
from lql.errors import LqlError
from tests.writes.scenes import pulled, unsent, written

COMMANDS = [
    *CATALOG.commands(),
    *(command.with_switch[1] for command in CATALOG.commands() if command.with_switch),
]
WRITES = [command for command in COMMANDS if command.writes]
each_write = pytest.mark.parametrize("command", WRITES, ids=lambda command: command.name)

BEFORE = {
    "detach": "attach PROD-42 https://example.com/pull/7",
    "comment edit": "comment PROD-42 Mine",
    "comment delete": "comment PROD-42 Mine",
    "comment unresolve": "comment resolve PROD-42 last",
    "unreact": "react PROD-42 eyes",
    "unlink": "relate PROD-42 blocked-by ENG-7",
    "subscribe": "unsubscribe PROD-42",
    "unsubscribe": "subscribe PROD-42",
    "reopen": "close PROD-42",
    "unarchive": "archive PROD-43",
    "restore": "delete PROD-43",
    "state archive": "update --where 'team = ENG and state = \"In Review\"' --state Todo",
    "release": "claim PROD-43 --agent api",
}
"""The line that gives a command's example something to act on."""


def taking(flag, commands=WRITES):
    return [command for command in commands if any(option.flag == flag for option in command.options)]


def _push(lql, server):
    path = pulled(lql, "PROD-42")
    path.write_text(path.read_text() + "\nPushed")
    return ["push", str(path)]


def _apply(lql, server):
    items = [{"ref": "a", "title": "Planned whole"}, {"title": "Planned part", "parent": "a"}]
    (lql.cwd / "plan.json").write_text(json.dumps(items))
    return ["apply", "plan.json", "--team", "PROD"]


def _import(lql, server):
    (lql.cwd / "backlog.csv").write_text("id,title,parent\n1,Imported whole,\n2,Imported part,1\n")
    return ["import", "backlog.csv", "--team", "PROD"]


def _sync(lql, server):
    (lql.cwd / "plan.md").write_text("- [ ] Synced whole\n  - [ ] Synced part\n")
    return ["sync", "plan.md", "--team", "PROD"]


def _raw(lql, server):
    return ["raw", 'mutation{issueUpdate(id:"PROD-43",input:{priority:1}){success}}']


_OWN_LINES = {
    "push": _push,
    "apply": _apply,
    "import": _import,
    "sync": _sync,
    "raw": _raw,
    "next": lambda lql, server: ["next", "--team", "PROD", "--claim", "--agent", "api"],
    "retry": lambda lql, server: ["retry", str(unsent(lql, server, "comment PROD-43 Later")["op"])],
    "undo": lambda lql, server: ["undo", str(written(lql, "update PROD-43 --priority 1"))],
}


def example_of(command):
    """The words of the command's first example that is a line of it."""
    lines = (shlex.split(example)[1:] for example in command.examples)
    return next(words for words in lines if not command.filters or not command.writes or "--claim" in words)


def line_for(command, lql, server):
    """Set the workspace up, and return the words of a line of the command that changes it."""
    if command.name in _OWN_LINES:
        return _OWN_LINES[command.name](lql, server)
    if command.name in BEFORE:
        lql(BEFORE[command.name]).ok()
    return example_of(command)


SAMPLES = {
    "TEXT": "Sample",
    "DATE": "2031-02-01",
    "WHEN": "2031-02-01",
    "USER": "alex.kim",
    "AGENT": "scout",
    "ID": "PROD-41",
    "OTHER": "PROD-41",
    "TIME": "45m",
    "SPAN": "2w",
    "URL": "https://example.com/sample",
    "HEX": "#123456",
    "N": "3",
    "name": "Sample",
    "team": "ENG",
    "state": "In Review",
    "status": "Planned",
    "label": "Large",
    "project": "Billing Portal",
    "milestone": "Launch",
    "cycle": "3",
    "priority": "1",
    "subscriber": "bob",
    "template": "Bug report",
    "initiative": "Enterprise readiness",
    "group": "Kind",
    "customer": "Acme",
    "release": "Spring",
    "pipeline": "Web",
    "stage": "Planned",
    "domains": "sample.example",
    "key": "SMP",
    "estimates": "exponential",
    "on|off": "on",
    "team.cycles": "on",
    "add-member": "alex.rivera",
    "member": "bob",
    "state.type": "backlog",
    "cycle.start-date": "2020-02-01",
    "project.label": "Internal",
    "project.team": "PROD",
}
"""A value for each flag: by its kind and name, its name without a verb, or its placeholder."""


def sample(command, option):
    """A value that the seeded workspace knows, or None if the table has none for that flag."""
    stem = option.name.removeprefix("remove-").removeprefix("set-")
    names = [
        each
        for name in (stem, stem.removesuffix("s"))
        for each in (f"{getattr(command.kind, 'name', '')}.{name}", name)
    ]
    return next((SAMPLES[key] for key in (*names, option.metavar) if key in SAMPLES), None)


def snapshot(server):
    """Everything that the workspace holds, by id."""
    return server.records()


class Answer(NamedTuple):
    """What a door gives back: whether it succeeded, and all that it says."""

    is_ok: bool
    text: str


def _command_line(lql, words, stdin=""):
    run = lql(*words, "--format", "json", input=stdin)
    return Answer(run.code == 0, run.out + run.err)


def _mcp(lql, words, stdin=""):
    from mcp import Client

    from lql.tool.mcp_server import build_server

    async def talk():
        async with Client(build_server(lql.host(), app.main)) as client:
            return await client.call_tool("lql_write", {"args": [*words, "--format", "json"], "stdin": stdin})

    result = asyncio.run(talk())
    return Answer(not result.is_error, "".join(part.text for part in result.content))


def _python(lql, words, stdin=""):
    try:
        return Answer(True, json.dumps(package.run(words, stdin=stdin or None, cwd=lql.cwd, env=lql.env)))
    except LqlError as error:
        return Answer(False, json.dumps(error.fields()))


DOORS: dict[str, Callable[..., Answer]] = {"command line": _command_line, "mcp": _mcp, "python": _python}
"""The ways to run a line. Each takes the test's `lql`, the words and, if there is any, the text on stdin."""

each_door = pytest.mark.parametrize("door", DOORS.values(), ids=DOORS)
