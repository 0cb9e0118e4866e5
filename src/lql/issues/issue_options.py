"""Options that creating and updating an issue share: its fields and its relations."""

import re
from collections.abc import Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.issues import issue_steps
from lql.issues.relation_steps import Link
from lql.model import values
from lql.model.issue import ISSUE, LABEL, PARENT, PROJECT, STATE, TEAM, TEMPLATE, TITLE
from lql.model.options import Given, Option, Options
from lql.objects import display, mutate
from lql.objects.attached_files import is_link
from lql.runtime.session import Session
from lql.writes.writer import Outcome


def _link_option(name: str, help: str, aliases: str = "") -> Option[str]:
    return Option(name, values.issue, "ID", help, aliases=aliases, opposite=f"remove-{name}", split=True)


LINKS = {
    "blocks": _link_option("blocks", "an issue that this one blocks", "blocking"),
    "blocked-by": _link_option("blocked-by", "an issue that blocks this one", "depends depends-on blockers dependency"),
    "related": _link_option("related-to", "a related issue", "related relates-to relates linked-issues"),
    "duplicate-of": _link_option("duplicate-of", "the issue that this one repeats", "duplicates"),
}
UNLINKS = {word: _link_option(f"remove-{option.name}", "") for word, option in LINKS.items()}
UNRELATE = Option(
    "unrelate",
    values.issue,
    "ID",
    "remove the relation to this issue, of any type",
    aliases="remove-relation unrelate-from unlink",
    split=True,
)


def _url(text: str) -> str:
    if values.names_issue(text) and not is_link(text):
        hint = "For a relation, say which: --related-to, --blocks or --blocked-by."
        raise LqlError(Fault.INVALID_VALUE, f"{text} is an issue, and --link takes a URL.", hint=hint)
    if re.search(r"(?i)(\S\s+|\]\()https?://", text):
        raise values.invalid(text, "is more than a URL. Give --link once for each, and a name with --link-title.")
    if not re.fullmatch(r"(?i)https?://[^\s/]\S*", text.strip()):
        raise values.invalid(text, "is not a URL that starts with https://. For a file, use lql attach.")
    return text.strip()


URL = Option("link", _url, "URL", "attach a link", aliases="add-link link-url attach-url url pr pr-url", many=True)
URL_TITLE = Option(
    "link-title",
    values.line(2048),
    "TEXT",
    "what to call it",
    aliases="link-name link-text",
    many=True,
    plural_splits=True,
)
FIELD_OPTIONS = tuple(option.but(clears=True) if option is LABEL else option for option in ISSUE.options)
CREATE_OPTIONS = (*FIELD_OPTIONS, TEMPLATE.but(instead_of=TITLE), *LINKS.values(), URL, URL_TITLE)
"""What describes a new issue, on a line or in a plan."""


def draft_of(session: Session, options: Options) -> issue_steps.Draft:
    """Return the issue that the options describe, with the folder's team, project and labels as defaults.

    Each default yields to its own flag, and naming a team or a parent drops them all.
    """
    if TEAM not in options and options.get(PARENT) is None:
        context, team = session.settings.context, session.detected_team()
        usual: dict[Option[Any], Sequence[str | None]] = {
            TEAM: [team],
            PROJECT: [context.project],
            LABEL: context.labels,
        }
        for option, words in usual.items():
            options = options if option in options else options.adding(option, *filter(None, words))
    return issue_steps.Draft(
        options.get(TITLE) or options[TEMPLATE],
        mutate.changes_of(ISSUE, options),
        links_of(options),
        mutate.paired(options, URL, URL_TITLE),
    )


def links_of(options: Options) -> list[Link]:
    links = [Link(None, ref, remove=True) for ref in options.all(UNRELATE)]
    for word, adding in LINKS.items():
        added, removed = options.all(adding), options.all(UNLINKS[word])
        if set(added) & set(removed):
            raise display.conflict(adding, UNLINKS[word])
        links += [Link(word, ref) for ref in added] + [Link(word, ref, remove=True) for ref in removed]
    return links


def show_state_name(session: Session, options: Options, outcome: Outcome) -> None:
    matched = {step.want["state"].shown for step in outcome.steps if "state" in step.want}
    if STATE in options and len(matched) == 1 and options[STATE] not in matched:
        name = matched.pop()
        session.show_as(STATE, options[STATE], Given(STATE, name, name))
