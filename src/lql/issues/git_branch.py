"""`--branch`: moving to the git branch that Linear names for an issue."""

from typing import TYPE_CHECKING

from lql.errors import Fault, LqlError
from lql.model.options import switch
from lql.model.results import Row
from lql.runtime.session import Session
from lql.writes.steps import Plan
from lql.writes.writer import Outcome

if TYPE_CHECKING:
    from lql.host.git import Repository

BRANCH = switch(
    "branch", "create or switch to its git branch", aliases="checkout git-branch create-branch", shared={"b": None}
)


class GitBranch:
    """Call `check` in the planner, so that nothing is written if git would refuse, and `switch` after the write."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._repository: Repository | None = None
        if BRANCH in session.options:
            from lql.host import git

            self._repository = git.Repository(session.host.programs)

    def check(self, plan: Plan) -> Plan:
        if self._repository and len(plan.nodes) > 1:
            message = f"{BRANCH.flag} is for one issue, and this is about {len(plan.nodes)}."
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=BRANCH.flag, hint="Name one issue.")
        if self._repository and plan.nodes:
            self._repository.plan_switch(plan.nodes[0]["identifier"], plan.nodes[0]["branchName"])
        return plan

    def switch(self, outcome: Outcome) -> Row:
        """Move to the branch of the issue that was written, and return what the receipt says of that."""
        issue = next((node for node in outcome.nodes.values() if "branchName" in node), None)
        if self._repository is None or issue is None or any(step.error for step in outcome.steps):
            return {}
        planned = self._repository.plan_switch(issue["identifier"], issue["branchName"])
        if not outcome.dry_run:
            self._repository.switch(planned)
        return {"branch": planned.branch, "git": planned.description}
