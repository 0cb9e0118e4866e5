"""One rule for import, apply and sync: a flag that says where the items go must be true of the known ones too."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import names, reads
from lql.model.issue import ISSUE
from lql.model.name_rules import ISSUE_NAMES, PROJECT_NAMES, TEAM_NAMES
from lql.model.selections import Nested, Node
from lql.model.words import counted, some_of
from lql.runtime.session import Session
from lql.writes import steps

_FIELDS = {"--team": "team", "--parent": "parent", "--project": "project", "--new-project": "project"}
_RULES = {"--team": TEAM_NAMES, "--parent": ISSUE_NAMES, "--project": PROJECT_NAMES}
_MOVES = Nested("history", ("fromTeam{id} fromParent{id} fromProject{id}",), 50)
_MOST_NAMED = 10


class Known(NamedTuple):
    """The issue of an item, and the `fields` that a flag would give the item if it were new.

    One that `is_tied` was not made of the file, so it may be anywhere.
    """

    issue: Node
    fields: Container[str]
    is_tied: bool = False


def check(
    session: Session, flags: Mapping[str, str | None], known: Sequence[Known], *, has_new: bool, to_copy: str
) -> None:
    """Refuse a flag that would not come true, or warn where it has a use. `to_copy` tells how to make a second set."""
    for flag, word in ((flag, word) for flag, word in flags.items() if word):
        field, place = _FIELDS[flag], {word.casefold()}
        meant = [each for each in known if field in each.fields]
        if flag in _RULES and not all(_is_in(each.issue, field, place) for each in meant):
            lookup = names.prepare(session.linear, _RULES[flag], [word])
            session.linear.read(*lookup.reads)
            place |= {node["id"] for node in lookup.every(word)}
        if not (away := [each for each in meant if not _is_in(each.issue, field, place)]):
            continue
        listed = some_of((each.issue["identifier"] for each in away), _MOST_NAMED)
        own, has_company = [each.issue for each in away if not each.is_tied], len(away) < len(meant)
        if (has_new and has_company) or _were_moved(session, own, field, place, has_company=has_company):
            session.console.warn(f"{flag} {word} places only new items; these are elsewhere, and stay there: {listed}")
            continue
        message = (
            f"{flag} {word} would not come true: the file already has {counted(len(away), 'issue')} elsewhere "
            f"({listed}). Nothing was written."
        )
        move = "make the project, and move them" if flag == "--new-project" else "move them"
        hint = (
            f"To leave them where they are, drop {flag}. Or first {move} with lql update and its --{field}. "
            f"For a copy, {to_copy}."
        )
        raise LqlError(Fault.DUPLICATE, message, param=flag, hint=hint)


def _is_in(node: Node, field: str, place: Container[str]) -> bool:
    return any(isinstance(name, str) and name.casefold() in place for name in (node[field] or {}).values())


def _were_moved(session: Session, issues: Sequence[Node], field: str, place: set[str], *, has_company: bool) -> bool:
    """Whether each was in that place before. The journal knows it of the issues that this machine made.

    Linear's history may lack an early move, so of the others it is enough that part of the file is still there.
    """
    unknown = []
    for issue in issues:
        writes = [step for _, step in session.writer.journal.writes_after(steps.creating(ISSUE, "", {}), issue["id"])]
        given = [step.want[field] for step in writes if field in step.want]
        if place.isdisjoint(str(name).casefold() for each in given for name in (each.value, each.shown)):
            if any(step.action is steps.Action.CREATE for step in writes):
                return False
            unknown.append(issue["id"])
    if has_company or not unknown:
        return True
    histories = [reads.One(ISSUE, uuid, ("id", _MOVES)) for uuid in unknown[:_MOST_NAMED]]
    session.linear.read(*histories)
    key = f"from{field.capitalize()}"
    return all(any(_is_in(move, key, place) for move in read.require()["history"]["nodes"]) for read in histories)
