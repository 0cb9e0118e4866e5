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
lql: Linear for coding agents. Use names; `none` clears a field. Guesses work, and an error's hint is the line to run. \
A write's receipt is what Linear stored: no need to read it back.

Read (a list is open issues, most urgent first; --state all adds closed ones)
lql list --team PROD --assignee me --label Bug --with due,project  # or --ready, --blocked, --overdue
lql list --where 'priority >= high and label != Bug and (assignee = none or due < friday)'
lql list --team ENG --cycle current --group-by assignee --sum estimate  # or --count, --avg
lql search "token refresh"
lql view PROD-42 ENG-7 --comments  # also tree
lql activity --since yesterday --team PROD

Write (each takes --dry-run)
lql create "Fix auth" --team PROD --label Bug --priority high --assignee me --parent PROD-42 -d "Markdown"
lql update PROD-42 PROD-43 --state "In Review" --add-label Feature --remove-label Bug --comment "Why"
lql update PROD-43 --due friday --blocked-by ENG-7 --link https://example.com/pull/7  # or --unrelate, --shift-due
lql update --where 'team = ENG and updated < -60d' --priority low  # every open match
lql update PROD-42 --old "30 seconds" --new "60 seconds"  # or --append TEXT, --check TASK
lql close PROD-7 --comment "Released"  # or --duplicate-of ID; also cancel, reopen
lql start PROD-43 --assignee me  # --branch also makes its git branch
lql relate PROD-43 related PROD-6  # or blocks, blocked-by; also unlink
lql comment PROD-42 "Deployed"
lql comment reply PROD-42 @bob "Agreed"
lql undo 1  # the op of a receipt

Plan
echo '[{"ref":"a","title":"SSO"},{"title":"SAML","parent":"a","blocked_by":["ENG-7"]}]' | lql apply - --team PROD
lql --save prod.csv export --team PROD  # edit it, then apply it; also import, sync
lql project view Tokamak  # also list, create, update, updates
lql project post Tokamak "Beta slips a week" --health atRisk
lql document create "Design" --project Tokamak -d "Markdown"  # also list, view, update
lql cycle view current --team ENG
lql labels --team PROD  # also teams, users, states, templates, views

Share a queue
lql brief  # mine, next, overdue, inbox
lql next --team ENG --claim --agent api  # one agent wins; also release, ask, wait, work

Any command: --format json|csv|table|markdown|ids, --fields A,B, --jq EXPR
Flags: lql help create update. Every command: lql help all. Install for an agent: lql setup claude\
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
