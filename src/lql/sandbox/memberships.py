"""Who is in a team. A user's `teamIds` say so, and only a membership that a mutation made has a stored record too."""

import uuid

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record


def of_team(graph: Graph, team: Record) -> list[Record]:
    stored = {each["userId"]: each for each in graph.where("TeamMembership", "teamId", team.id)}
    return [stored.get(user.id) or _implied(team, user) for user in graph.where("User", "teamIds", team.id)]


def _implied(team: Record, user: Record) -> Record:
    id_ = uuid.UUID(int=uuid.UUID(team.id).int ^ uuid.UUID(user.id).int, version=4)
    stamps = dict.fromkeys(("createdAt", "updatedAt"), team["createdAt"])
    return Record("TeamMembership", str(id_), {"teamId": team.id, "userId": user.id, **stamps})


def find(graph: Graph, arguments: Fields) -> Record:
    for team in graph.all("Team"):
        for membership in of_team(graph, team):
            if membership.id == arguments["id"]:
                return membership
    raise refusals.not_found("TeamMembership")
