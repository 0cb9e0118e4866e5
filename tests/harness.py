"""The real program, and a served sandbox to run it against."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import graphql
import toon_format

from lql import app
from lql.catalog import CATALOG
from lql.errors import Fault, LqlError
from lql.grammar.parser import interpret
from lql.host.http import Response
from lql.host.machine import Host
from lql.model.clock import Clock
from lql.sandbox.complexity import complexity
from lql.sandbox.server import Server
from lql.sandbox.service import Request

KEY = "lin_api_0123456789secret"
_ISSUE = """id identifier title description priority estimate dueDate archivedAt trashed team{key} state{name type}
    assignee{displayName} project{name} projectMilestone{name} parent{identifier} cycle{number}
    labels{nodes{name}} comments{nodes{id body resolvedAt parent{id}}} attachments{nodes{url title}}
    relations{nodes{type relatedIssue{identifier}}}"""


class Workspace:
    """`lql sandbox serve` in a thread, with a side door to look at it and to order faults. No folder means memory."""

    def __init__(self, folder=None):
        self._server = Server(folder)
        self.url, self._service = self._server.url, self._server.service
        self._in_process = threading.local()
        self._really_wait, self._service.wait = self._service.wait, self._wait
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()

    def transport(self, clock, timeout=20):
        """A transport with the same faults and stats but no socket. A hang passes on `clock`, not in real time."""

        def send(method, url, headers, body):
            named = {name.lower(): value for name, value in headers.items()}
            waits = self._in_process.waits = []
            response = self._service.answer(Request(method, urlsplit(url).path, named, body))
            if waits:
                clock.sleep(min(sum(waits), timeout))
            if response is None or sum(waits) > timeout:
                raise LqlError(Fault.NO_REPLY, "No reply from the sandbox.")
            answered = {name.lower(): value for name, value in response.headers.items()}
            return Response(response.status, answered, response.body)

        return send

    def _wait(self, seconds):
        """Only count the wait if the caller is `transport`; the server's own threads really wait."""
        if hasattr(self._in_process, "waits"):
            self._in_process.waits.append(seconds)
        else:
            self._really_wait(seconds)

    def _control(self, route, method="POST", /, **options):
        return json.loads(self._service.control(Request(method, route, {}, json.dumps(options).encode())).body)

    def reset(self, **options):
        """Clears stats and faults. `data=False` keeps the data; `issues=N` and the like add generated ones."""
        self.check_documents()
        assert self._control("/_reset", **options) == {"ok": True}

    def forget(self):
        self._control("/_reset", data=False)

    def expire_tokens(self):
        assert self._control("/_expire_tokens") == {"ok": True}

    def fault(self, kind, **options):
        assert self._control("/_fault", kind=kind, **options) == {"ok": True}

    @property
    def stats(self):
        return self._control("/_stats", "GET")

    def gql(self, query, **variables):
        answer = self._control("/_graphql", query=query, variables=variables)
        assert "errors" not in answer, answer["errors"]
        return answer["data"]

    def records(self):
        """All that the workspace holds: the fields of each record, by its id."""
        with self._service._sandbox._store.graph(write=False) as graph:
            return {id_: (record.kind, record.fields) for id_, record in graph._records.items()}

    def issue(self, identifier):
        """What the workspace holds, flattened: references by name, and connections as lists."""
        return _flat(self.gql(f"query($id:String!){{issue(id:$id){{{_ISSUE}}}}}", id=identifier)["issue"])

    def titled(self, title):
        query = "query($t:String!){issues(filter:{title:{eq:$t}}){nodes{identifier}}}"
        return [self.issue(node["identifier"]) for node in self.gql(query, t=title)["issues"]["nodes"]]

    def set(self, identifier, **fields):
        """A teammate's edit."""
        self.gql(
            "mutation($id:String!,$i:IssueUpdateInput!){issueUpdate(id:$id,input:$i){success}}", id=identifier, i=fields
        )

    def check_documents(self):
        """With LINEAR_SCHEMA set, all that lql sent must be valid for Linear itself, and under its complexity cap."""
        for operation in self.stats["operations"] if os.environ.get("LINEAR_SCHEMA") else ():
            document, variables = _valid_document(operation["query"]), operation["variables"] or {}
            declared = graphql.get_operation_ast(document).variable_definitions or ()
            coerced = graphql.get_variable_values(_linear_schema(), declared, variables)
            assert not isinstance(coerced, list), coerced
            assert complexity(_linear_schema(), document, variables) <= 10_000


@cache
def _linear_schema():
    return graphql.build_schema(Path(os.environ["LINEAR_SCHEMA"]).read_text(encoding="utf-8"), assume_valid=True)


@cache
def _valid_document(query):
    document = graphql.parse(query)
    assert graphql.validate(_linear_schema(), document) == [], query
    return document


def _flat(issue):
    flat = {key: next(iter(value.values())) if isinstance(value, dict) else value for key, value in issue.items()}
    return flat | {
        "labels": {label["name"] for label in flat["labels"]},
        "bodies": [comment["body"] for comment in reversed(flat["comments"])],
        "relations": {(each["type"], each["relatedIssue"]["identifier"]) for each in flat["relations"]},
    }


@dataclass
class Run:
    code: int
    out: str
    err: str

    def ok(self):
        assert self.code == 0, self.err
        return self

    @property
    def toon(self):
        """Read by the format's official decoder."""
        return toon_format.decode(self.ok().out)

    @property
    def data(self):
        return json.loads(self.ok().out)["data"]

    @property
    def ids(self):
        return [row["id"] for row in self.data]

    @property
    def lines(self):
        return [json.loads(line) for line in self.ok().out.splitlines()]

    @property
    def error(self):
        """The error's fields, from either format."""
        assert self.code != 0, self.out
        last = self.err.splitlines()[-1]
        if last.startswith("{"):
            return json.loads(last)["error"]
        fields = dict(re.findall(r"(?ms)^(\w+): ?(.*?)\n(?=\w+:|\Z)", self.err))
        return fields | {"message": fields["error"]}


class QuickClock(Clock):
    """A clock that skips a wait, and jumps ahead by as much. A short poll still waits, so other threads get on."""

    def __init__(self, zone=None):
        super().__init__(zone)
        self.skipped = 0

    def time(self):
        return time.time() + self.skipped

    def monotonic(self):
        return time.monotonic() + self.skipped

    def sleep(self, seconds):
        if seconds < 0.1:
            time.sleep(seconds)
        else:
            self.skipped += seconds


class Cli:
    """lql with an empty home folder. A call runs it in this process, which is quick; `process` starts a real one.

    Calls may come from several threads. `clock` and `transport` are the host's, and a test may replace them.
    """

    def __init__(self, folder, url):
        self.home, self.cwd = folder / "home", folder / "work"
        self.clock, self.transport = QuickClock(), None
        self.home.mkdir()
        self.cwd.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "TMPDIR": str(folder)}
        self.env |= {"LINEAR_API_URL": url, "LINEAR_API_KEY": KEY, "LQL_DEBUG": "1", "LQL_NO_NOTICES": "1"}

    def __call__(self, *args, input="", env=None):
        """One argument is a command line; several are its words. A None in `env` unsets the variable."""
        host = self.host(input, env)
        code = app.main(_words(args), host)
        return _checked(Run(code, host.stdout.buffer.getvalue().decode(), host.stderr.buffer.getvalue().decode()))

    def host(self, input="", env=None):
        """The host of one run. Its streams are in memory."""
        variables = self._env(env)
        home = Path(variables["HOME"]) if "HOME" in variables else None
        stdin = io.BytesIO(input if isinstance(input, bytes) else input.encode())
        stdout, stderr = (io.TextIOWrapper(io.BytesIO()) for _ in range(2))
        return Host(variables, self.cwd, home, stdin, stdout, stderr, self.clock, transport=self.transport)

    def json(self, *args, **options):
        return self("--format", "json", *_words(args), **options)

    def start(self, *args, env=None, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(
            [sys.executable, "-m", "lql", *_words(args)], cwd=self.cwd, env=self._env(env), **streams
        )

    def process(self, *args, **options):
        return finish(self.start(*args, **options))

    def configure(self, toml):
        path = self.home / ".config/lql/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(toml, encoding="utf-8")

    def follow(self, hint):
        """Run the first command of a hint, as an agent would."""
        return self(*shlex.split(hint[hint.index("lql ") :].split(" or lql ")[0], comments=True)[1:])

    def _env(self, changes):
        return {name: value for name, value in (self.env | (changes or {})).items() if value is not None}


def finish(process):
    out, err = process.communicate(timeout=60)
    return _checked(Run(process.returncode, (out or b"").decode(), (err or b"").decode()))


def _words(args):
    return shlex.split(args[0]) if len(args) == 1 else [str(arg) for arg in args]


def _checked(run):
    """What must hold of every run."""
    assert "Traceback" not in run.err, run.err
    assert KEY not in run.out + run.err
    if run.code > 0 and run.err:
        for line in commands_in(run.error["hint"]):
            assert problem_of(line) is None, f"{line}: {problem_of(line)}"
    return run


_PLACEHOLDERS = {"ID": "PROD-1", "OTHER": "PROD-2", "COMMAND": "list"}
_METAVARS = {option.metavar for command in CATALOG.commands() for option in command.all_options}


def commands_in(prose):
    """The `lql ...` commands in a hint: each runs from the start, a colon, `or` or `with` to the end of its clause."""
    start = r"(?:^|(?<=: )|(?<= or )|(?<=, ))lql "
    word = r"""(?:'[^']*'|"[^"]*"|(?!,? or lql |\. [A-Z]|  #| lists )[^'"])"""
    return [found.rstrip(".") for found in re.findall(f"(?s){start}{word}*", prose)]


def problem_of(line):
    """Why the grammar refuses a command line, if it does. Capitals stand for what the reader must fill in."""
    words = [_PLACEHOLDERS.get(word, word) for word in shlex.split(line, comments=True)[1:]]
    problem = interpret(words, CATALOG).problem
    return None if problem is None or problem.given in _METAVARS else problem.message


@cache
def _encoding():
    import bpe_openai

    return bpe_openai.get_encoding("o200k_base")


def tokens(text):
    return len(_encoding().encode(text))
