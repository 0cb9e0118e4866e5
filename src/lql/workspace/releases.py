"""Releases, and the pipelines that they go through. `lql release ID` is another thing: it gives back a claim."""

from lql.model import values
from lql.model.fields import Count, Day, Field, Moment, Text
from lql.model.kind import ITS_ISSUES, TO_TRASH, Kind, Listing, UniqueName
from lql.model.kinds.common import NAME, SLUG, START_DATE, TARGET_DATE, TRASHED, UPDATED, UUID, nested_table
from lql.model.name_rules import PIPELINE_NAMES, RELEASE_NAMES, STAGE_NAMES
from lql.model.options import Option
from lql.model.references import Reference
from lql.model.selections import Nested, Node
from lql.objects.crud import Noun, Verb

_PIPELINE = Option("pipeline", values.slug, "NAME", "its pipeline; see lql release pipelines")
_STAGE = Option("stage", values.name, "NAME", "a stage of the pipeline", aliases="status state")
_VERSION = Option("version", values.line(255), "TEXT", "such as 1.5.0, or none", clears=True)
_ABOUT = Option("description", values.nonblank, "TEXT", "what is in it, or none", short="d", clears=True)


def _stages(pipeline: Node) -> str:
    return " > ".join(
        stage["name"] for stage in sorted(pipeline["stages"]["nodes"], key=lambda stage: stage["position"])
    )


RELEASE = Kind(
    "release",
    "release",
    [
        SLUG,
        UUID,
        Field("name", option=NAME.but(parse=values.line(255))),
        Field("version", option=_VERSION),
        Reference(
            "pipeline",
            "pipeline",
            "name",
            PIPELINE_NAMES,
            option=_PIPELINE,
            create_only=True,
            filters=(_PIPELINE.but(many=True),),
            nullable=False,
        ),
        Reference(
            "stage", "stage", "name", STAGE_NAMES, option=_STAGE, filters=(_STAGE.but(split=True),), nullable=False
        ),
        Day("start", "startDate", option=START_DATE, aliases="start-date"),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        Moment("completed", "completedAt"),
        Count("issue_count", "issueCount"),
        Text("description", option=_ABOUT),
        Field("url"),
        UPDATED,
        TRASHED,
        nested_table("issues", "issues", 50, id="identifier", title="title"),
    ],
    names=RELEASE_NAMES,
    unique=UniqueName(within="pipeline"),
    label="name",
    columns="name version pipeline stage target issue_count",
    detail="id name version pipeline stage start target completed trashed url description issues",
    removal=TO_TRASH,
    dependents=[ITS_ISSUES],
)
PIPELINE = Kind(
    "pipeline",
    "releasePipeline",
    [
        Field("name"),
        Field("id"),
        Field("type"),
        Field("stages", select=(Nested("stages", ("name position",), 20),), show=_stages),
    ],
    label="name",
    columns="name type stages",
    listing=Listing(lambda pipeline: pipeline["name"].casefold()),
)

COMMANDS = (
    *Noun(RELEASE, "Spring", within=(_PIPELINE.but(help="whose release, when pipelines share the name"),)).commands(
        list=Verb("List releases, the latest changed first.", "--pipeline Web"),
        view=Verb("Show a release, named by its name or version, with its issues."),
        create=Verb(example="Summer --pipeline Web --version 1.5.0", required=(_PIPELINE,)),
        update=Verb(example="--stage Released"),
    ),
    *Noun(PIPELINE, listed_by="release pipelines").commands(list=Verb("List the release pipelines and their stages.")),
)
