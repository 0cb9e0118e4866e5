"""Comments, and the mentions in them."""

import re
from collections.abc import Callable

from lql.linear.client import Linear
from lql.linear.filters import passing_any
from lql.linear.names import candidates
from lql.model.fields import FieldValue
from lql.model.kinds.comments import COMMENT
from lql.model.name_rules import USER_NAMES
from lql.model.selections import Node
from lql.writes import steps
from lql.writes.steps import Step

# Code, links and addresses come first, so that a name inside one is passed over with it.
_MENTION = (
    r"(?ms)^[ \t]*(?P<fence>```+|~~~+).*?(?:^[ \t]*(?P=fence)|\Z)"
    r"|^(?:    |\t)(?![ \t]*(?:[-*+]|\d+\.) )[^\n]*"
    r"|(?<!`)(?P<ticks>`+)(?!`)(?:(?!\n\n).)*?(?<!`)(?P=ticks)(?!`)"
    r"|\[[^\]\n]{0,300}\]\([^)\n]*\)|https?://\S+"
    r"|(?<![\w@/.\\])@(?P<name>\w+(?:[.-]\w+)*)(?![\w/@]|[.-]\w)"
)
_MOST_MENTIONS = 30


def commenting(subject: str, body: str, **owners: str) -> Step:
    """Return the step that posts a comment. `owners` are the fields that place it, such as `issue`."""
    want = {name: FieldValue(value, value) for name, value in {**owners, "body": body}.items()}
    return steps.creating(COMMENT, subject, want, f"{len(body)} characters")


def replying(answered: Node, body: str) -> Step:
    """Return the step that answers a comment. Linear wants a reply under the thread's root, with the same owner."""
    owners = (COMMENT.fields[name] for name in COMMENT.owners)
    owner = next((field for field in owners if field.stored(answered)), None)
    subject, place = (owner.shown(answered), {owner.name: owner.stored(answered)}) if owner else (answered["id"], {})
    return commenting(subject, body, reply_to=(answered["parent"] or answered)["id"], **place)


def with_mentions(linear: Linear, body: str, tell: Callable[[str], None]) -> str:
    """Replace each unambiguous `@name` with that member's profile URL, and `tell` what became of each name.

    Through the API `@name` is only text. The URL is what notifies someone.
    """
    if "@" not in body:
        return body
    words = list(dict.fromkeys(found["name"] for found in re.finditer(_MENTION, body) if found["name"]))[
        :_MOST_MENTIONS
    ]
    words = [word for word in words if word != "me"]
    if not words:
        return body
    where = passing_any([each for word in words for each in USER_NAMES.comparisons(word)])
    read = candidates(USER_NAMES, (*USER_NAMES.selection, "url"), where, 100)
    linear.read(read)
    urls = {}
    for word in words:
        people = [user for user in USER_NAMES.match(word, read.nodes) if user["active"]]
        if len(people) == 1:
            urls[word] = people[0]["url"]
            tell(f"@{word} now mentions {people[0]['name']}")
        else:
            why = f"could be {' or '.join('@' + user['displayName'] for user in people)}" if people else "is no member"
            tell(f"@{word} {why}, so it stays plain text")

    def mention(found: re.Match[str]) -> str:
        if found["name"] not in urls:
            return found[0]
        runs_on = re.match(r"[.,:;!?)*_]*[^\s.,:;!?)*_]", body[found.end() :])  # as in @bob's, it would join the URL
        return str(urls[found["name"]]) + (" " if runs_on else "")

    return re.sub(_MENTION, mention, body)
