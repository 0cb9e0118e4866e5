"""The local workspace: resetting it and serving it."""

from lql.model import values
from lql.model.command import Command, Risk
from lql.model.options import Option, Options
from lql.model.results import Result, plain
from lql.runtime.sandbox_transport import typed_errors
from lql.runtime.session import Session

PORT = Option("port", values.count, "N", "by default a free one", shared={"p": None})
LATENCY = Option("latency-ms", values.count, "N", "delay each round trip", aliases="latency")
_EXTRAS = [
    Option(name, values.count, "N", f"add N generated {name}") for name in ("issues", "teams", "labels", "projects")
]


def _reset(session: Session, options: Options) -> Result:
    from lql.sandbox.workspace import Sandbox
    from lql.writes.journal_format import FILE_NAME, FORMAT_1_NAME

    folder = session.sandbox_folder
    with typed_errors():
        Sandbox(folder).reset(**{option.name: options[option] for option in _EXTRAS if option in options})
    for name in (FILE_NAME, FORMAT_1_NAME):  # their writes are about a workspace that is gone
        (folder / name).unlink(missing_ok=True)
    return Result({"reset": True, "path": str(folder)})


def _serve(session: Session, options: Options) -> Result:
    from lql.sandbox.server import Server

    with typed_errors():
        server = Server(session.sandbox_folder, options.get(PORT) or 0, options.get(LATENCY) or 0)
        session.console.note(
            f"serving until Ctrl-C; LINEAR_API_URL={server.url} LINEAR_API_KEY=lin_api_local", "sandbox"
        )
        session.console.out(f"{server.url}\n")
        server.serve_forever()
    return plain("")


COMMANDS = (
    Command(
        "sandbox reset",
        "Put the local workspace back to its seed, and empty its journal.",
        _reset,
        ("lql sandbox reset",),
        tuple(_EXTRAS),
        risk=Risk.DESTRUCTIVE,
        local=True,
    ),
    Command(
        "sandbox serve",
        "Serve the local workspace on loopback, and print its URL.",
        _serve,
        ("lql sandbox serve --port 8787",),
        (PORT, LATENCY),
        local=True,
    ),
)
