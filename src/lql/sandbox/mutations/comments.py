"""Comments, their threads (which are one level deep) and reactions."""

from lql.sandbox import refusals
from lql.sandbox.fields import COMMENT_OWNERS, comment_owner
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import find
from lql.sandbox.mutations import notifications
from lql.sandbox.mutations.common import Mutation, editable, new_record_input, require_one_of
from lql.sandbox.mutations.inputs import require

_RESOLUTION = ("resolvedAt", "resolvingUserId", "resolvingCommentId")
_REACTION_TARGETS = ("issueId", "commentId", "projectUpdateId", "initiativeUpdateId")
# A sample of the aliases that Linear turns into an emoji's own name.
_EMOJI_NAMES = {
    "👍": "+1",
    "thumbsup": "+1",
    "👎": "-1",
    "thumbsdown": "-1",
    "👀": "eyes",
    "🎉": "tada",
    "🚀": "rocket",
    "❤": "heart",
    "✅": "white_check_mark",
    "😄": "smile",
    "🔥": "fire",
    "🙏": "pray",
    "🤔": "thinking_face",
}


def create(graph: Graph, arguments: Fields) -> Record:
    id_, fields = new_record_input(graph, "Comment", arguments)
    require(fields, "body")
    owner_field = require_one_of(fields, COMMENT_OWNERS)  # A reply needs it too.
    if parent := graph.get(fields.get("parentId")):
        _require_root(parent)
        if parent[owner_field] != fields[owner_field]:
            raise refusals.bad_input("A reply must be where its parent comment is")
    subscribe = not fields.pop("doNotSubscribeToIssue", False)
    comment = graph.add("Comment", id_, fields | {"userId": graph.viewer.id})
    owner = comment_owner(graph, comment)
    if not owner:
        raise refusals.not_found("DocumentContent")
    owner = graph.change(editable(owner), {})  # A new comment moves its owner's updatedAt.
    if owner.kind == "Issue":
        notifications.after_comment(graph, owner, comment, subscribe_author=subscribe)
    return comment


def revise(graph: Graph, comment: Record, changes: Fields) -> Fields:
    if comment["userId"] != graph.viewer.id:
        raise refusals.forbidden("Only its author can edit a comment")
    return changes | {"editedAt": graph.now}


def remove_dependants(graph: Graph, comment: Record) -> None:
    """Remove the replies, reactions and notifications of a comment that is being deleted. A resolving reply reopens."""
    for root in graph.where("Comment", "resolvingCommentId", comment.id):
        graph.change(root, dict.fromkeys(_RESOLUTION))
    for reply in graph.where("Comment", "parentId", comment.id):
        remove_dependants(graph, reply)
        graph.remove(reply)
    for kind in ("Reaction", "Notification"):
        for record in graph.where(kind, "commentId", comment.id):
            graph.remove(record)


def resolving(*, resolved: bool) -> Mutation:
    def resolve(graph: Graph, arguments: Fields) -> Record:
        comment = find(graph, "Comment", arguments["id"])
        _require_root(comment)
        if bool(comment["resolvedAt"]) == resolved:
            return comment
        resolution = dict(
            zip(_RESOLUTION, (graph.now, graph.viewer.id, arguments.get("resolvingCommentId")), strict=True)
        )
        return graph.change(comment, resolution if resolved else dict.fromkeys(_RESOLUTION))

    return resolve


def create_reaction(graph: Graph, arguments: Fields) -> Record:
    """Add a reaction, or return the one that this user has already made with that emoji."""
    id_, fields = new_record_input(graph, "Reaction", arguments)
    target = require_one_of(fields, _REACTION_TARGETS)
    editable(graph[fields[target]])
    given = fields["emoji"].removesuffix("\N{VARIATION SELECTOR-16}")
    emoji = _EMOJI_NAMES.get(given, given)
    for reaction in graph.where("Reaction", target, fields[target]):
        if (reaction["emoji"], reaction["userId"]) == (emoji, graph.viewer.id):
            return reaction
    return graph.add("Reaction", id_, fields | {"emoji": emoji, "userId": graph.viewer.id})


def _require_root(comment: Record) -> None:
    if comment["parentId"]:
        raise refusals.bad_input("The comment is a reply; use the first comment of its thread")
