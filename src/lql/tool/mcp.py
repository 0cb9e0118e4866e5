"""`lql mcp`: serving agents that have no shell."""

from importlib.util import find_spec

from lql.errors import Fault, LqlError
from lql.model.command import AGENT, SANDBOX, WORKSPACE, Command
from lql.model.options import Options
from lql.model.results import Result, plain
from lql.runtime.session import Session


def _mcp(session: Session, options: Options) -> Result:
    try:
        from lql.tool import mcp_server
    except ImportError as error:
        from lql.tool.upgrade import installers

        state = "too old" if find_spec("mcp") else "not installed"
        message = f"lql mcp needs the extra lql-py[mcp]: the MCP SDK is {state}."
        raise LqlError(Fault.MISSING_EXTRA, message, hint=installers.mcp_command(installers.running())) from error
    fixed = {given.option.name: given.value for given in options.only(SANDBOX, WORKSPACE, AGENT)}
    mcp_server.serve(session.settings.host_for_further_runs()._replace(fixed=fixed), session.run_line)
    return plain("")


COMMANDS = (
    Command(
        "mcp",
        "Serve lql over MCP on stdio, as the tools lql_read and lql_write.",
        _mcp,
        ("lql mcp", "lql mcp --agent claude"),
        (AGENT,),
        local=True,
    ),
)
