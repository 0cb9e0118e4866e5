"""Help and the version."""

from lql import __version__
from lql.errors import Fault, LqlError
from lql.grammar import parser
from lql.model import values
from lql.model.command import Command
from lql.model.options import Option, Options
from lql.model.results import Result, plain
from lql.model.words import nearest
from lql.runtime.session import Session

TOPIC = Option("topic", values.name, "COMMAND", "a command, or a noun such as project", many=True)


def commands_on(session: Session, topic: list[str]) -> list[Command]:
    words = " ".join(topic).split()
    if found := parser.commands_meant(words, session.catalog):
        return found
    near = nearest(" ".join(words), (command.name for command in session.catalog.commands()), 3)
    hint = f"Nearest: {', '.join(near)}. All commands: lql --help"
    raise LqlError(Fault.UNKNOWN_COMMAND, f"{' '.join(words)[:60]!r} is not a command.", param="COMMAND", hint=hint)


def _help(session: Session, options: Options) -> Result:
    from lql.grammar import help as pages

    if TOPIC not in options:
        return plain(pages.overview(session.catalog.commands()))
    first, *others = commands_on(session, options.all(TOPIC))
    if others and first.name != " ".join(options.all(TOPIC)):
        return plain(pages.family([first, *others]))
    return plain(pages.page(first, others))


def _version(session: Session, options: Options) -> Result:
    return Result({"version": __version__}, text=f"lql {__version__}")


COMMANDS = (
    Command("help", "Show the commands, or one command's flags.", _help, ("lql help update",), positional=(TOPIC,)),
    Command("version", "Print the version.", _version, ("lql --version",)),
)
