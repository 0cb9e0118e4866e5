"""`lql claim`, `release` and `ask`: taking an issue so that no other agent does, and giving it back."""

from lql.errors import Fault, LqlError
from lql.issues import comment_steps, comments, side_effects
from lql.issues.git_branch import BRANCH, GitBranch
from lql.issues.past_attempts import past
from lql.issues.update import COMMENT
from lql.linear import names
from lql.model import claims, values
from lql.model.command import AGAIN, AGENT, Command, Risk
from lql.model.issue import ISSUE, STATE
from lql.model.kinds.teams import USER
from lql.model.options import Option, Options, file_option, switch
from lql.model.results import Result
from lql.model.selections import Node
from lql.objects import mutate
from lql.objects.options import ID, hidden
from lql.queue import attempts, claiming, leases
from lql.queue.attempts import LEASE
from lql.queue.claim_hooks import record_in
from lql.queue.claim_steps import Claimant
from lql.runtime.session import Session
from lql.writes.steps import Plan
from lql.writes.writer import Outcome

TAKE_OVER = switch("take-over", "take it from an agent that has died", aliases="steal")
_AS = AGENT.but(help="this agent's name; or set LQL_AGENT", aliases="as worker")
FAILED = COMMENT.but(
    name="failed",
    metavar="WHY",
    help="count it as a failed attempt, and tell the next agent why",
    aliases="fail failure error",
    shared={},
    fits=None,
)
_PARKED = {"parked": "until a person comments"}
_TO = Option("to", values.person, "USER", "mention this user, so that Linear tells them", aliases="mention user cc")


def _claim(session: Session, options: Options) -> Result:
    claiming.agent_name(session)
    branch, found = GitBranch(session), list[Node]()

    def plan(claimant: Claimant) -> Plan:
        planned = branch.check(claimant.plan_claim(take_over=TAKE_OVER in options))
        if TAKE_OVER in options:
            _require_holder_seen(session, planned)
        side_effects.warn_if_blocked(session, planned.nodes[0])
        found[:] = planned.nodes
        if not claims.holder(found[0]) and attempts.standing(session.linear, found[0]).parked_for:
            session.console.warn(f"{found[0]['identifier']} was waiting for a person's comment, and has had none")
        return planned

    inherited = claiming.abandoned_claims(session)
    while True:
        outcome = claiming.write(session, options[ID], plan, inherited=inherited)
        is_repeated = found and not any(step.hooks.is_race or step.error for step in outcome.steps)
        if not is_repeated or leases.renew(session, found[0], options.get(LEASE)):
            break
    facts = claiming.facts_of(session) | branch.switch(outcome)
    facts |= past(session.linear, found[0]) if found else {}
    return mutate.receipt(session, outcome._replace(facts={step.subject: facts for step in outcome.steps}))


def _release(session: Session, options: Options) -> Result:
    if session.settings.agent is None:
        hint = f"Add --agent with the name that claimed it. To see that: lql view {options[ID]} --fields claimed_by"
        raise LqlError(Fault.NOT_CLAIMED, "This agent has no name, so it holds nothing.", param=AGENT.flag, hint=hint)

    def plan(claimant: Claimant) -> Plan:
        text, why = (_with_mentions(session, options.get(option)) for option in (COMMENT, FAILED))
        planned = claimant.plan_release(text, why, options.get(STATE))
        _require_holder_seen(session, planned)
        return planned

    return mutate.receipt(session, _with_parking(claiming.write(session, options[ID], plan)))


def _ask(session: Session, options: Options) -> Result:
    def plan(claimant: Claimant) -> Plan:
        question = comments.body_of(session, options)
        if _TO in options:  # a profile's URL is what notifies
            question = f"{names.fetch(session.linear, USER, options[_TO], ('id url',))['url']} {question}"
        planned = claimant.plan_question(question, again=AGAIN in options)
        _require_holder_seen(session, planned)
        return planned

    outcome = claiming.write(session, options[ID], plan)
    facts = {step.subject: _PARKED for step in outcome.steps if not step.error}
    stood_already = not any(step.want for step in outcome.steps)
    return mutate.receipt(session, outcome._replace(facts=facts, is_repeat=outcome.is_repeat or stood_already))


def _with_parking(outcome: Outcome) -> Outcome:
    asked = (step for step in outcome.steps if (record := record_in(step)) and record.question and not step.error)
    return outcome._replace(facts={step.subject: _PARKED for step in asked})


def _with_mentions(session: Session, text: str | None) -> str | None:
    return text and comment_steps.with_mentions(session.linear, text, session.console.note)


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
        (_AS, LEASE, BRANCH, TAKE_OVER),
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
        (
            'lql release PROD-43 --agent api --comment "Out of time"',
            'lql release PROD-43 --agent api --failed "The tests need a database"',
            'lql release PROD-43 --agent api --state "In Review"',
        ),
        (
            _AS,
            FAILED,
            STATE.but(help="hand it on in this state instead", aliases=f"{STATE.aliases} to"),
            COMMENT.but(aliases="message note reason"),
            *hidden(file_option(COMMENT, "comment-file")),
        ),
        positional=(ID,),
        required=(ID,),
        spare=(COMMENT,),
        risk=Risk.WRITE,
        kind=ISSUE,
    ),
    comments.commenting(
        "ask",
        "Post a question, give the issue back, and keep it out of the queue until a person comments.",
        _ask,
        'lql ask PROD-43 "Oak or pine?" --agent api',
        ID,
        _TO,
        _AS,
        kind=ISSUE,
    ),
)
