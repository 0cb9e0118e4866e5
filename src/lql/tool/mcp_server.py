"""`lql mcp`: the pipeline's door for agents that have no shell. Each tool call is one run on a confined host."""

import io
import json
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, BinaryIO

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from lql import __version__
from lql.errors import Fault, LqlError
from lql.host.connections import Connections
from lql.host.machine import Host, Image
from lql.model.uuids import new_uuid
from lql.output.console import Console
from lql.tool.mcp_parts import MORE, Parts

RunLine = Callable[[Sequence[str], Host], int]

_ARGUMENTS = {
    "type": "object",
    "properties": {
        "args": {"type": "array", "items": {"type": "string"}, "description": "The words after lql, unquoted."},
        "stdin": {"type": "string", "description": "What - in args reads."},
    },
    "required": ["args"],
}
READ = types.Tool(
    name="lql_read",
    description=(
        "Read Linear: issues, comments, projects, documents, cycles, labels, teams, users. Runs one lql command line.\n"
        '["list","--team","PROD","--assignee","me"], ["view","PROD-42","--comments"], ["search","token refresh"], '
        '["project","list"], ["log"].\n'
        'Use names, not UUIDs; "." is the git branch\'s issue. view returns screenshots too. '
        '["help"] lists the commands, and ["help","list"] one\'s flags. '
        "An error's hint is the line to run next; leave out its first word, lql."
    ),
    input_schema=_ARGUMENTS,
    annotations=types.ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True),
)
WRITE = types.Tool(
    name="lql_write",
    description=(
        "Change Linear. Runs one lql command line, and returns what Linear stored.\n"
        '["create","Title","--team","PROD","--description","Markdown"], ["update","PROD-42","--state","Done"], '
        '["update","PROD-42","--append","Text"], ["comment","PROD-42","Text"], ["relate","PROD-1","blocks","PROD-2"], '
        '["apply","-"] with a JSON plan in stdin, ["undo","17"].\n'
        "--dry-run previews. After an error, follow its hint. There are no files: give text in args or stdin."
    ),
    input_schema=_ARGUMENTS,
    annotations=types.ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=False),
)


def serve(host: Host, run_line: RunLine) -> None:
    """Speak MCP on the host's stdin and stdout until stdin ends. Calls that are under way then still finish."""
    if host.stdin is None or host.stdout is None:
        raise LqlError(Fault.NOT_AVAILABLE, "lql mcp needs a stdin and a stdout to talk on.")
    stdin, stdout = _Lines(host.stdin), _utf8(host.stdout.buffer)

    async def talk(server: Server[Any]) -> None:
        async with stdio_server(stdin, anyio.wrap_file(stdout)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    try:
        with closing(Connections(host.env)) as connections:
            anyio.run(talk, build_server(host._replace(connections=connections), run_line))
    finally:
        stdout.detach()  # or it would close the host's stream


def build_server(host: Host, run_line: RunLine) -> Server[Any]:
    host = host._replace(window=new_uuid()[:6])
    confined = host._replace(env={**host.env, "LQL_NO_NOTICES": "1"}, confined=True, keys_by_command={})
    # The policy variable stops a mutation in the write path as well, should a command's mark ever be wrong.
    for_reads = confined._replace(env={**confined.env, "LQL_READ_ONLY": "1"}, reads_only=True)
    hosts = {READ.name: for_reads, WRITE.name: confined}
    parts = Parts()

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[READ, WRITE])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(_call, hosts.get(params.name), params.arguments or {}, run_line, parts)

    return Server("lql", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def _call(host: Host | None, arguments: Mapping[str, Any], run_line: RunLine, parts: Parts) -> types.CallToolResult:
    """Return what the command line would print: stdout first, then stderr's notes or error, then any images."""
    out, err = io.BytesIO(), io.BytesIO()
    stdout, stderr = _utf8(out), _utf8(err)
    images: list[Image] = []
    try:
        if host is None:
            raise LqlError(Fault.UNKNOWN_COMMAND, "There is no such tool.", hint=f"Call {READ.name} or {WRITE.name}.")
        words, stdin = _checked(arguments)
        if words[:1] == [MORE]:
            return _result(parts.next(" ".join(words[1:])), [], failed=False)
        parts.refuse_if_cut([*words, arguments.get("stdin") or ""])
        failed = run_line(words, host._replace(stdin=stdin, stdout=stdout, stderr=stderr, images=images)) != 0
    except LqlError as error:
        Console(stdout, stderr, lambda: ()).error(error, as_json=False)
        failed = True
    return _result([*parts.first(out.getvalue()), *parts.first(err.getvalue(), share=0.2)], images, failed=failed)


def _result(texts: Sequence[str], images: Sequence[Image], *, failed: bool) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=text) for text in texts or [""]]
    content += [types.ImageContent(data=b64encode(each.content).decode(), mime_type=each.media_type) for each in images]
    return types.CallToolResult(content=content, is_error=failed)


def _checked(arguments: Mapping[str, Any]) -> tuple[list[str], BinaryIO]:
    """Return a call's words and stdin. Any other argument is refused, since ignoring it could lose what it holds."""
    words, stdin = arguments.get("args"), arguments.get("stdin") or ""
    if isinstance(words, str):  # some agents encode a list twice
        with suppress(ValueError, RecursionError):
            words = json.loads(words, strict=False)
    is_words = isinstance(words, list) and all(type(word) in (str, int) for word in words)
    if not (words is not None and is_words and isinstance(stdin, str) and arguments.keys() <= {"args", "stdin"}):
        message = "The tool takes only args, a list of words, and stdin, a text."
        raise LqlError(Fault.INVALID_VALUE, message, param="args", hint='{"args": ["view", "PROD-42"]}')
    without_program = words[1:] if words[:1] == ["lql"] else words  # as when a hint is copied whole
    return list(map(str, without_program)), io.BytesIO(stdin.encode(errors="surrogatepass"))


def _utf8(stream: BinaryIO) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, encoding="utf-8", errors="replace", newline="\n")


class _Lines(anyio.AsyncFile[str]):
    """Stdin's lines. Unlike the SDK's own reader, it lets Ctrl-C end the server while it waits for one."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(_utf8(stream))

    async def readline(self) -> str:
        return await anyio.to_thread.run_sync(self.wrapped.readline, abandon_on_cancel=True)
