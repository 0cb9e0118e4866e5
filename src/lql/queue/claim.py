"""`lql claim` and `release`: taking an issue so that no other agent does, and giving it back."""

from lql.errors import Fault, LqlError
from lql.issues import comment_steps, side_effects
from lql.issues.git_branch import BRANCH, GitBranch
from lql.issues.update import COMMENT
from lql.model import claims
from lql.model.command import AGENT, Command, Risk
from lql.model.issue import ISSUE
from lql.model.options import Options, file_option, switch
from lql.model.results import Result
from lql.objects import mutate
from lql.objects.options import ID, hidden
from lql.queue import claiming
from lql.queue.claim_steps import Claimant
from lql.runtime.session import Session
from lql.writes.steps import Plan

TAKE_OVER = switch("take-over", "take it from an agent that has died", aliases="steal")
_AS = AGENT.but(help="this agent's name; or set LQL_AGENT", aliases="as worker")


def _claim(session: Session, options: Options) -> Result:
    agent, branch = claiming.agent_name(session), GitBranch(session)

    def plan(claimant: Claimant) -> Plan:
        planned = branch.check(claimant.plan_claim(take_over=TAKE_OVER in options))
        if TAKE_OVER in options:
            _require_holder_seen(session, planned)
        side_effects.warn_if_blocked(session, planned.nodes[0])
        return planned

    outcome = claiming.write(session, options[ID], plan, inherited=claiming.abandoned_claims(session))
    facts = {"claimed_by": agent} | branch.switch(outcome)
    return mutate.receipt(session, outcome._replace(facts={step.subject: facts for step in outcome.steps}))


def _release(session: Session, options: Options) -> Result:
    if session.settings.agent is None:
        hint = f"Add --agent with the name that claimed it. To see that: lql view {options[ID]} --fields claimed_by"
        raise LqlError(Fault.NOT_CLAIMED, "This agent has no name, so it holds nothing.", param=AGENT.flag, hint=hint)

    def plan(claimant: Claimant) -> Plan:
        text = options.get(COMMENT)
        planned = claimant.plan_release(
            text and comment_steps.with_mentions(session.linear, text, session.console.note)
        )
        _require_holder_seen(session, planned)
        return planned

    return mutate.receipt(session, claiming.write(session, options[ID], plan))


def _require_holder_seen(session: Session, plan: Plan) -> None:
    """A retry must not end a claim that was made after its line failed."""
    issue = plan.nodes[0]
    if (holder := claims.holder(issue)) and any(step.hooks.is_race for step in plan.steps):
        session.writer.require_seen(holder.at, f"{holder.agent} has claimed {issue['identifier']}")


COMMANDS = (
    Command(
        "claim",
        "Assign an issue to you and start it. Of the agents that race for it, one wins and the rest get exit 6.",
        _claim,
        ("lql claim PROD-43 --agent api",),
        (_AS, BRANCH, TAKE_OVER),
        positional=(ID,),
        required=(ID,),
        after_retry=claiming.give_back_if_stuck,
        risk=Risk.WRITE,
        kind=ISSUE,
    ),
    Command(
        "release",
        "Give back an issue that this agent holds, in the state and with the assignee that it had.",
        _release,
        ('lql release PROD-43 --agent api --comment "Needs a decision"',),
        (_AS, COMMENT.but(aliases="message note reason"), *hidden(file_option(COMMENT, "comment-file"))),
        positional=(ID,),
        required=(ID,),
        spare=(COMMENT,),
        risk=Risk.WRITE,
        kind=ISSUE,
    ),
)
