"""Help and the version."""

from collections.abc import Iterator

from lql import __version__
from lql.errors import Fault, LqlError
from lql.grammar.lookup import commands_meant
from lql.model import values
from lql.model.command import Command
from lql.model.options import Option, Options
from lql.model.results import Result, plain
from lql.model.words import nearest
from lql.runtime.session import Session

TOPIC = Option("topic", values.name, "COMMAND", "commands, a noun such as project, or all", many=True)
FRONT_PAGE = """\
lql: Linear for coding agents. Use names, not ids; `none` clears a field. Guesses work, and an error's hint is the \
line to run. A write's receipt is what Linear stored: no need to read it back.

Read (a list is the open issues, most urgent first, from priority 1 to 4; --state all for closed ones too)
lql list --team PROD --assignee me --label Bug --with due,project
lql list --where 'priority >= high and label != Bug and (assignee = none or due < friday)'
lql list --team ENG --cycle current --state all --group-by assignee --sum estimate  # or --count
lql list --project Tokamak --blocked  # or --ready, --overdue, --parent ID, --completed 7d
lql search "token refresh"
lql view PROD-42 ENG-7 --comments
lql activity --since yesterday --team PROD  # who changed what

Write (each takes --dry-run)
lql create "Fix auth" --team PROD --label Bug --priority high --assignee me --due friday -d "Markdown"
lql create "Add a test" --parent PROD-42 --blocked-by ENG-7
lql update PROD-42 PROD-43 --state "In Review" --add-label Feature --remove-label Bug --comment "Why"
lql update --where 'team = ENG and updated < -60d' --priority low  # every open match, one undo
lql update PROD-42 --old "30 seconds" --new "60 seconds"  # or --append TEXT, --check TASK
lql close PROD-7 --comment "Released"  # or --duplicate-of ID; also cancel, reopen
lql start PROD-43 --assignee me  # --branch also makes its git branch
lql relate PROD-43 blocked-by ENG-7  # or blocks, related; also unlink
lql comment PROD-42 "Deployed"
lql comment reply PROD-42 @bob "Agreed"  # bob's latest, or last; also edit ID mine TEXT
lql attach PROD-42 https://example.com/pull/7  # or a file
lql undo 1  # the op of a receipt

Plan
echo '[{"ref":"a","title":"SSO"},{"title":"SAML","parent":"a","blocked_by":["ENG-7"]}]' | lql apply - --team PROD
lql export --team PROD --save prod.csv  # edit it, then apply it
lql project view Tokamak  # also list, create, update, updates
lql project post Tokamak "Beta slips a week" --health atRisk
lql cycle view current --team ENG
lql labels --team PROD  # also teams, users, states, templates, views

Share a queue
lql brief  # mine, next, overdue, inbox
lql next --team ENG --claim --agent api  # mine or nobody's; one agent wins it. Also claim ID, release ID

Any command: --format json|csv|table|ids, --fields A,B, --jq EXPR
Flags: lql help create update relate. Every command: lql help all\
"""


def commands_on(session: Session, topic: list[str]) -> list[Command]:
    words = " ".join(topic).split()
    if found := commands_meant(words, session.catalog):
        return found
    near = nearest(" ".join(words), session.catalog.risks(), 3)
    hint = f"Nearest: {', '.join(near)}. All commands: lql help all"
    raise LqlError(Fault.UNKNOWN_COMMAND, f"{' '.join(words)[:60]!r} is not a command.", param="COMMAND", hint=hint)


def _help(session: Session, options: Options) -> Result:
    from lql.grammar import help as pages

    words = " ".join(options.all(TOPIC)).split()
    if not words:
        return plain(FRONT_PAGE)
    if words in (["all"], ["commands"]):
        return plain(pages.every_command(session.catalog.commands()))

    texts: list[str] = []
    explained: list[Command] = []
    for topic in _topics(session, words):
        first, *others = commands_on(session, topic)
        if others and first.name != " ".join(topic):
            texts.append(pages.family([first, *others]))
        elif first not in explained:
            texts.append(pages.page(first, others, explained))
            explained.append(first)
    return plain("\n\n----\n\n".join(dict.fromkeys(texts)))


def _topics(session: Session, words: list[str]) -> Iterator[list[str]]:
    """Split `create project list relate` into topics. `issue edit` is one, and `create comment` is two."""
    named = session.catalog.named
    if not all(map(named, words)) and len(words) < 4 and commands_meant(words, session.catalog):
        yield words
        return
    while words:
        size = next((size for size in (3, 2) if named(" ".join(words[:size]))), 1)
        yield words[:size]
        words = words[size:]


def _version(session: Session, options: Options) -> Result:
    return Result({"version": __version__}, text=f"lql {__version__}")


COMMANDS = (
    Command(
        "help",
        "Show the everyday jobs, all commands, or the flags of some.",
        _help,
        ("lql help create update", "lql help all"),
        positional=(TOPIC,),
        offline=True,
    ),
    Command("version", "Print the version.", _version, ("lql --version",), offline=True),
)
