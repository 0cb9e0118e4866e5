"""The project that a plan makes for its issues, and that project's milestones."""

from collections.abc import Sequence
from functools import cached_property
from shlex import quote

from lql.errors import Fault, LqlError
from lql.issues.taken_titles import FORCE
from lql.linear import reads
from lql.linear.filters import any_clause
from lql.model import members
from lql.model.fields import FieldValue
from lql.model.kinds.projects import MILESTONE_KIND, PROJECT_KIND
from lql.model.selections import Nested, Node
from lql.model.uuids import new_uuid
from lql.objects.plan.taken_names import plain
from lql.runtime.session import Session
from lql.sheets.contents import Request
from lql.writes import steps
from lql.writes.steps import Step

_SELECTION = ("id name trashed archivedAt", Nested("projectMilestones", ("id name sortOrder",), 25))


class NewProject:
    """Send `reads`, pass each issue through `holding`, and then ask for the `steps` that must go before them.

    A later run of the file finds the project by the UUID in the journal, and adds only the milestones that it lacks.
    """

    KINDS = (PROJECT_KIND, MILESTONE_KIND)

    def __init__(self, session: Session, request: Request) -> None:
        self._session, self._path, self._name = session, request.path, request.new_project or ""
        self._stages = [*map(plain, request.stages)]
        self._key = f"new project {plain(self._name)}"
        self._earlier = None if request.again else session.writer.journal.plan_items(self._path).get(self._key)
        self._may_recur = request.again or FORCE in session.options
        where = any_clause(
            [{"name": {"eqIgnoreCase": self._name}}, *[{"id": {"eq": self._earlier}}] * bool(self._earlier)]
        )
        self.reads = [reads.listing(PROJECT_KIND, _SELECTION, where, reads.ARCHIVED_TOO, first_page=5)]
        self.holds: set[str] = set()
        """The UUIDs of the projects that the file's other issues are in, which tell its own on another machine."""
        self._milestones: dict[str, Step] = {}

    @cached_property
    def _made(self) -> Node | None:
        own = (each for each in self.reads[0].nodes if each["id"] in (self._earlier, *self.holds))
        return next((each for each in own if not each["trashed"]), None)

    @cached_property
    def _project(self) -> FieldValue:
        if self._made:
            return FieldValue(self._made["id"], self._made["name"])
        is_taken = any(each["id"] == self._earlier for each in self.reads[0].nodes)
        return FieldValue(new_uuid() if is_taken or not self._earlier else self._earlier, self._name)

    @cached_property
    def _standing(self) -> dict[str, Node]:
        return {plain(each["name"]): each for each in (self._made["projectMilestones"]["nodes"] if self._made else ())}

    def holding(self, create: Step, milestone: str | None) -> Step:
        """Return the create of an issue, in the project and in that milestone."""
        want = {**create.want, "project": self._project}
        if milestone and (found := self._standing.get(plain(milestone))):
            want["milestone"] = FieldValue(found["id"], found["name"])
        elif milestone:
            step = self._milestones.setdefault(plain(milestone), self._milestone(milestone))
            want["milestone"] = FieldValue(step.uuid, step.label)
        return create._replace(want=want)

    def _milestone(self, name: str) -> Step:
        position = max((each["sortOrder"] for each in self._standing.values()), default=0) + len(self._milestones) + 1
        later = self._stages[self._stages.index(plain(name)) :] if plain(name) in self._stages else []
        for distance, stage in [each for each in enumerate(later) if each[1] in self._standing][:1]:
            above = self._standing[stage]["sortOrder"]
            below = (each["sortOrder"] for each in self._standing.values() if each["sortOrder"] < above)
            position = above - (above - max(below, default=above - 1)) * distance / (distance + 1)
        want = {"name": FieldValue(name, name), "project": self._project, "position": FieldValue(position, position)}
        return steps.creating(MILESTONE_KIND, f"milestone {name}", want, name)

    def steps(self, created: Sequence[Step]) -> list[Step]:
        """Make what the new issues need, and no more."""
        own = [step for step in created if step.want.get("project") == self._project]
        used = {step.want["milestone"].value for step in own if "milestone" in step.want}
        milestones = [step for step in self._milestones.values() if step.uuid in used]
        if self._made or not own:
            return milestones
        if not self._may_recur and any(not each["archivedAt"] and not each["trashed"] for each in self.reads[0].nodes):
            message = f"There is a project {self._name!r} already. Nothing was written."
            hint = f"To file the issues there, say --project {quote(self._name)} instead. For a second, add --force."
            raise LqlError(Fault.DUPLICATE, message, param="--new-project", hint=hint)
        if not self._session.writer.dry_run:
            self._session.writer.journal.remember_plan_items(self._path, {self._key: self._project.value})
        teams = {step.want["team"].value: step.want["team"].shown for step in own}
        want = {
            "name": FieldValue(self._name, self._name),
            "teams": FieldValue(members.replace_with(teams).to_json(), sorted(teams.values())),
        }
        project = steps.creating(PROJECT_KIND, f"project {self._name}", want, self._name)
        return [project._replace(uuid=self._project.value), *milestones]
