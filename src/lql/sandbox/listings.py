"""Which records a connection holds before it is filtered, where a plain field of its owner does not say."""

from collections.abc import Callable

from lql.sandbox import hierarchy
from lql.sandbox.fields import read
from lql.sandbox.graph import Fields, Graph, Record

Members = Callable[[Graph, Record, Fields], list[Record]]
"""From a connection's owner and arguments to its records. The owner of a root connection is the organization."""


def _initiative_projects(graph: Graph, initiative: Record, arguments: Fields) -> list[Record]:
    below = [] if arguments.get("includeSubInitiatives") is False else hierarchy.descendants(graph, initiative)
    return list(dict.fromkeys(project for each in (initiative, *below) for project in read(graph, each, "projects")))


def _team_issues(graph: Graph, team: Record, arguments: Fields) -> list[Record]:
    below = hierarchy.descendants(graph, team) if arguments.get("includeSubTeams") else []
    return [issue for each in (team, *below) for issue in graph.where("Issue", "teamId", each.id)]


def _issues_in_scope_of_view(graph: Graph, view: Record, arguments: Fields) -> list[Record]:
    team = graph.get(view["teamId"])
    return _team_issues(graph, team, arguments) if team else graph.all("Issue")


def _issue_comments(graph: Graph, issue: Record, _: Fields) -> list[Record]:
    """Include the inline comments, which the `comments` key of an issue filter leaves out."""
    return [*read(graph, issue, "comments"), *read(graph, issue, "inlineComments")]


def _visible_views(graph: Graph, *_: object) -> list[Record]:
    return [view for view in graph.all("CustomView") if view["shared"] or view["ownerId"] == graph.viewer.id]


SPECIAL_MEMBERS: dict[str, Members] = {
    "Query.notifications": lambda graph, *_: graph.where("Notification", "userId", graph.viewer.id),
    "Query.customViews": _visible_views,
    "CustomView.issues": _issues_in_scope_of_view,
    "Initiative.projects": _initiative_projects,
    "Team.issues": _team_issues,
    "Issue.comments": _issue_comments,
    "IssueSearchResult.comments": _issue_comments,
}
