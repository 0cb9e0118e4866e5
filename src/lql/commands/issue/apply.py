"""`lql apply`: a file of issues to create."""

import json
from pathlib import Path
from typing import Any

from lql.commands.issue.create import CREATE, FORCE, draft_of
from lql.errors import Fault, LqlError
from lql.grammar.binding import bind
from lql.grammar.flags import Flags
from lql.handlers import mutate
from lql.handlers.options import DESCRIPTION_FILE
from lql.host import files, stdin
from lql.model import values
from lql.model.command import Aliases, Command, Risk
from lql.model.issue import ISSUE, PARENT, TEAM, TITLE
from lql.model.options import Option, Options
from lql.model.results import Json, Result, Row
from lql.model.words import nearest
from lql.runtime.session import Session
from lql.writes.plan import plan_file
from lql.writes.plan.plan_file import Faults, Item

MOST_ITEMS = 500
FILE = Option(
    "file", values.name, "FILE", "a JSON array or JSON Lines; - is stdin", aliases="plan from", shared={"f": None}
)
DEFAULT_TEAM = TEAM.but(help="for items with neither a team nor a parent")
REF = Option("ref", values.name, "REF", "the item's name within the file")


def _item_option(option: Option[Any]) -> Option[Any]:
    """Where create takes an issue, an item may name another item."""
    return option.but(parse=values.name, split=False) if option.parse is values.issue else option


_ITEM = CREATE._replace(
    positional=(),
    required=(),
    options=(
        *(REF, TITLE),
        *(_item_option(o) for o in CREATE.options if o not in (DESCRIPTION_FILE, FORCE)),
    ),
)


def _apply(session: Session, options: Options) -> Result:
    if (text := _streamed(session, options[FILE])) is not None:
        # Kept under a name made from its text, so that the same plan is known again.
        session.piped_draft = session.state.save_draft(text)
        options = session.options = options.without(FILE).adding(FILE, str(session.piped_draft))
    path, faults, writer = session.path(options[FILE]).resolve(), Faults(), session.writer
    items = [_item(session, options, number, entry, faults) for number, entry in enumerate(_entries(path), 1)]
    plan = plan_file.Planner(session.linear, writer.journal, path, [item for item in items if item], faults)
    outcome = writer.run(lambda: plan.make(remember=not writer.dry_run), [f"plan:{path}"])
    result = mutate.receipt(session, outcome, batch=True)
    refs = list(dict.fromkeys(step.subject for step in outcome.steps))
    differing = {ref: fields for ref, fields in plan.differences.items() if fields}
    rows = [{"ref": ref} | row for ref, row in zip(refs, result.data, strict=True)]
    rows = [
        row | {"verified": False, "differs": differing[row["ref"]]} if row["ref"] in differing else row for row in rows
    ]
    if unmet := [row for row in rows if row["ref"] in plan.never_stored]:
        result = result._replace(failure=result.failure or _not_stored(unmet))
    elif differing:
        session.console.warn(f"{len(differing)} made earlier have changed in Linear since, and are left as they are")
    return result._replace(data=rows, brief=[_brief(row, short) for row, short in zip(rows, result.brief, strict=True)])


def _not_stored(rows: list[Row]) -> LqlError:
    first, others = rows[0], f", nor do {len(rows) - 1} more" if rows[1:] else ""
    options = filter(None, (ISSUE.fields[name].option for name in first["differs"]))
    flags = " ".join(f"{option.flag} {option.metavar}" for option in options)
    message = f"{first['id']} does not have the {', '.join(first['differs'])} that the file gives it{others}."
    hint = f"apply never changes an issue that exists: lql update {first['id']} {flags}"
    return LqlError(Fault.NOT_STORED, message, hint=hint)


def _streamed(session: Session, name: str) -> str | None:
    """The text of stdin or of another pipe, which can be read only once."""
    if name == "-":
        return stdin.read(session.host.stdin)
    path = session.path(name)
    return files.read_text(path) if files.is_stream(path) else None


def _brief(row: Row, short: Row) -> Row:
    """The file says what each issue holds, so only what the caller cannot know is repeated."""
    news = ["created" for change in row["changes"] if change["field"] == "title"]
    news += [change["after"] for change in row["changes"] if change["field"] == "relation"]
    if "differs" in row:
        news.append(f"exists, with another {', '.join(row['differs'])}")
        short = short | {"verified": False} if "verified" in short else short
    return {"ref": row["ref"]} | short | {"changes": "; ".join(news) or None}


def _entries(path: Path) -> list[Json]:
    text, decoder, entries, at = files.read_text(path), json.JSONDecoder(), [], 0
    try:
        while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            value, at = decoder.raw_decode(text, at)
            value = value["issues"] if isinstance(value, dict) and list(value) == ["issues"] else value
            entries += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise LqlError(
            Fault.INVALID_PLAN, f"{path.name} is neither JSON nor JSON Lines: {error}.", param="FILE"
        ) from None
    if not 0 < len(entries) <= MOST_ITEMS:
        raise LqlError(
            Fault.INVALID_PLAN, f"{path.name} has {len(entries)} items; a plan has 1 to {MOST_ITEMS}.", param="FILE"
        )
    return entries


def _item(session: Session, line: Options, number: int, entry: Json, faults: Faults) -> Item | None:
    """An item's keys are read as the flags of create, each by itself so that every fault is found."""
    if not isinstance(entry, dict):
        faults.add(number, None, "It is not an object.")
        return None
    given, problems = [], []
    for key, value in entry.items():
        try:
            given += _given(key, value, session.aliases).given
        except LqlError as error:
            problems.append(f"{key}: {error.message}")
    options = Options(given)
    name = options.get(REF) or options.get(TITLE)
    names = [each.option.name for each in options if not each.option.many]
    problems += [f"The {name} is given twice." for name in dict.fromkeys(names) if names.count(name) > 1]
    if TITLE not in options and not any("title" in problem for problem in problems):
        problems.append("The title is missing.")
    if TEAM not in options and options.get(PARENT) is None:
        options = options.adding(TEAM, *line.all(DEFAULT_TEAM))
    try:
        for team in options.all(TEAM):
            session.in_service(team)
    except LqlError as error:
        problems.append(error.message)
    for problem in problems:
        faults.add(number, name, problem)
    if name is None:
        return None
    draft = draft_of(session, options if TITLE in options else options.adding(TITLE, name))
    return Item(number, name, draft)


def _given(key: str, value: Json, aliases: Aliases) -> Options:
    members = [member for member in (value if isinstance(value, list) else [value]) if member is not None]
    meanings = Flags(_ITEM).meanings(key) if len(key) > 1 else []
    if not meanings or meanings[0].option not in _ITEM.options or not meanings[0].takes_value:
        near = nearest(key, (option.name.replace("-", "_") for option in _ITEM.options), 3)
        raise LqlError(Fault.INVALID_PLAN, f"There is no such field. Nearest: {', '.join(near)}.")
    if not all(type(member) in (str, int, float) for member in members):
        raise LqlError(Fault.INVALID_PLAN, "It must be text, a number, or a list of those.")
    members = [int(member) if isinstance(member, float) and member.is_integer() else member for member in members]
    invocation = bind(_ITEM, [f"{meanings[0].option.flag}={member}" for member in members], aliases)
    if invocation.problem:
        raise invocation.problem
    return invocation.options


COMMANDS = (
    Command(
        "apply",
        "Create the issues of a plan, checked whole before the first write. Applying it again completes it. An item "
        "has the fields of create and a `ref`, by which `parent` and `blocked_by` can name it.",
        _apply,
        ("lql apply plan.json --team PROD",),
        (DEFAULT_TEAM,),
        positional=(FILE,),
        required=(FILE,),
        risk=Risk.WRITE,
        also=("import", "bulk create", "batch create"),
    ),
)
