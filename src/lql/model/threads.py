"""Comments as threads: oldest first, each reply after what it answers."""

from lql.model import dates
from lql.model.results import Row
from lql.model.selections import Node

COMMENT_PARTS = (
    "id body createdAt resolvedAt quotedText parent{id} user{name displayName} botActor{name} externalUser{name}",
)


def author(node: Node, person: str = "user") -> str | None:
    """Who wrote a comment or made a change: a member, a bot, or someone on a synced service."""
    if node[person]:
        return str(node[person]["displayName"])
    if outsider := node.get("externalUser"):
        return f"{outsider['name']} (external)"
    return node["botActor"] and f"{node['botActor']['name'] or 'integration'} (bot)"


def in_thread_order(comments: list[Node]) -> list[Node]:
    started: dict[str, str] = {comment["id"]: comment["createdAt"] for comment in comments}

    def place(comment: Node) -> tuple[str, str, bool, str]:
        root = (comment["parent"] or comment)["id"]
        return started.get(root) or comment["createdAt"], root, root != comment["id"], comment["createdAt"]

    return sorted(comments, key=place)


def threads(owner: Node) -> list[Row]:
    """A row per comment. `thread` numbers the threads, so a reply costs no second UUID."""
    numbers: dict[str, int] = {}
    return [
        {
            "id": comment["id"],
            "thread": numbers.setdefault((comment["parent"] or comment)["id"], len(numbers) + 1),
            "reply_to": comment["parent"] and comment["parent"]["id"],
            "author": author(comment),
            "created": dates.local(comment["createdAt"]).strftime("%Y-%m-%d %H:%M"),
            "resolved": bool(comment["resolvedAt"]),
            "quote": comment["quotedText"],
            "body": comment["body"],
        }
        for comment in in_thread_order(owner["comments"]["nodes"])
    ]
