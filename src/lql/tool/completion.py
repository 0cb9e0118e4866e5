"""`lql completion`: the script that completes lql's commands in a shell."""

from lql.model import values
from lql.model.command import Command
from lql.model.options import Option, Options
from lql.model.results import Result, plain
from lql.runtime.session import Session

_SHELLS = ("bash", "zsh", "fish")
SHELL = Option("shell", values.choice(dict.fromkeys(_SHELLS, "")), "SHELL", ", ".join(_SHELLS), shared={"s": None})


def _completion(session: Session, options: Options) -> Result:
    from lql.grammar import completion

    return plain(completion.script(options[SHELL], session.catalog.commands()))


COMMANDS = (
    Command(
        "completion",
        "Print the completion script for bash, zsh or fish.",
        _completion,
        ("lql completion bash",),
        positional=(SHELL,),
        required=(SHELL,),
        offline=True,
    ),
)
