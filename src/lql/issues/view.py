"""Viewing issues."""

from lql.errors import LqlError
from lql.linear import reads
from lql.model import claims, values
from lql.model.command import FIELDS, JQ, Command
from lql.model.issue import ISSUE
from lql.model.options import Given, Options
from lql.model.results import Result, batch_failure
from lql.model.selections import Node, Selection, merged
from lql.objects import display
from lql.objects.options import COMMENTS, IDS, ONLY_BODY, SECTION, WEB, WITH
from lql.runtime.session import Session

_ORIGIN = ISSUE.fields["origin"]


def _view(session: Session, options: Options) -> Result:
    shown = display.detail(ISSUE, options)
    selection = merged(
        [*ISSUE.selection([*shown.values(), *[_ORIGIN] * (ONLY_BODY in options)]), *session.also_reads(ISSUE)]
    )
    refs = list(dict.fromkeys(options.all(IDS)))
    wanted = [reads.One(ISSUE, ref, selection) for ref in refs]
    session.linear.read(*wanted)
    wanted = wanted or [_of_branch(session, selection)]
    several = session.is_batch(IDS)
    rows, errors = [], []
    nodes: list[Node | None] = []
    for read in wanted:
        try:
            node = display.narrowed_to_section(read.require(), ISSUE, options)
        except LqlError as error:
            if not several:
                raise
            errors.append(error)
            rows.append({"id": read.ref, "error": error.message})
            nodes.append(None)
            continue
        rows.append(display.row(node, shown, explained=display.is_for_reading(session)))
        nodes.append(node)
        if "claimed_by" in shown and FIELDS not in options and claims.records(node):
            from lql.issues.past_attempts import past

            rows[-1] |= past(session.linear, node)
        if ONLY_BODY in options and (origin := _ORIGIN.shown(node)):
            session.console.note(f"{node['identifier']} is from outside the workspace; {origin}", "origin")
        if read.ref in refs and not values.is_uuid(read.ref) and read.ref != node["identifier"]:
            session.console.note(f"{read.ref} is now {node['identifier']}")
    if session.host.images is not None and JQ not in options:
        from lql.issues import screenshots

        session.host.images.extend(screenshots.shown_in(session, rows))
    failure = batch_failure(errors, len(wanted))
    return display.viewed(session, options, ISSUE, rows, several=several)._replace(failure=failure, source=nodes)


def _of_branch(session: Session, selection: Selection) -> reads.One:
    from lql.runtime import branch_issue

    node = branch_issue.fetch(session, selection)
    session.show_as(IDS, None, Given(IDS, node["identifier"], node["identifier"]))
    read = reads.One(ISSUE, node["identifier"], selection)
    read.accept(node)
    return read


VIEW = Command(
    "view",
    "Show issues. With no ID, the issue of the current git branch.",
    _view,
    ("lql view PROD-42 ENG-7 --comments", "lql view PROD-42 --body"),
    (COMMENTS, WITH, ONLY_BODY, SECTION, WEB),
    positional=(IDS,),
    kind=ISSUE,
)
COMMANDS = (VIEW,)
