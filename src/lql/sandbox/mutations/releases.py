"""Releases and their pipelines."""

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations.common import new_id, new_record_input, new_slug

DEFAULT_STAGES = {"Planned": "planned", "In Progress": "started", "Released": "completed", "Canceled": "canceled"}


def create_pipeline(graph: Graph, arguments: Fields) -> Record:
    id_, fields = new_record_input(graph, "ReleasePipeline", arguments)
    for position, (name, type_) in enumerate(DEFAULT_STAGES.items()):
        graph.add("ReleaseStage", new_id(), {"name": name, "type": type_, "position": position, "pipelineId": id_})
    return graph.add("ReleasePipeline", id_, {"type": "continuous"} | fields)


def prepare(graph: Graph, fields: Fields) -> Fields:
    pipeline = graph[fields["pipelineId"]]
    type_ = "completed" if pipeline["type"] == "continuous" else "started"
    first = next(stage for stage in graph.where("ReleaseStage", "pipelineId", pipeline.id) if stage["type"] == type_)
    return revise(graph, Record("Release", "", fields), {"stageId": first.id, "slugId": new_slug()} | fields)


def revise(graph: Graph, release: Record, changes: Fields) -> Fields:
    if not (stage := graph.get(changes.get("stageId"))):
        return changes
    if stage["pipelineId"] != release["pipelineId"]:
        raise refusals.bad_input("The stage belongs to another pipeline than the release")
    return changes | {"completedAt": graph.now if stage["type"] == "completed" else None}
