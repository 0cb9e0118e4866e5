"""The issue of the current git branch, which a command line calls `.`."""

import re

from lql.errors import Fault, LqlError
from lql.linear.reads import One
from lql.model import values
from lql.model.conditions.tree import Term, Written, leaves, with_terms_changed
from lql.model.issue import ISSUE
from lql.model.selections import Node, Selection, merged
from lql.runtime.session import Session


def search(branch: str, selection: Selection) -> One:
    """A read of the branch's issue. Linear is asked, since each workspace has its own template for branch names."""
    return One(ISSUE, branch, selection, via=("issueVcsBranchSearch", "branchName"))


def fetch(session: Session, selection: Selection) -> Node:
    """Read the branch's issue, or raise an error that says why there is none."""
    branch = session.host.git_branch()
    if branch:
        session.linear.read(read := search(branch, merged(["identifier", *selection])))
        if issue := read.node or _since_retitled(session, branch, selection):
            _refuse_if_not_at_work(session, issue["identifier"])
            return issue
    why = f"no issue belongs to the git branch {branch}" if branch else "this folder is on no git branch"
    hint = "Name the issue by its identifier. Those under way: lql list --assignee me --state started"
    raise LqlError(Fault.MISSING_ARGUMENT, f"Which issue? There is no current one: {why}.", param="ID", hint=hint)


def _since_retitled(session: Session, branch: str, selection: Selection) -> Node | None:
    """The issue whose branch has the same name up to its identifier. What follows that changes with the title."""
    if not (found := re.search(r"\b([a-z][a-z0-9]*-\d+)-", branch)):
        return None
    session.linear.read(read := One(ISSUE, found[1].upper(), merged(["identifier branchName", *selection])))
    return read.node if read.node and read.node["branchName"].startswith(branch[: found.end()]) else None


def _refuse_if_not_at_work(session: Session, found: str) -> None:
    """Without --worktree, the command of `lql work` runs on whatever branch the folder was left on."""
    if (at_work := session.host.env.get("LQL_ISSUE")) and at_work != found:
        message = f"Which issue? This folder is on the branch of {found}, but LQL_ISSUE is {at_work}."
        raise LqlError(Fault.MISSING_ARGUMENT, message, param="ID", hint="Name the issue by its identifier.")


def identifier(session: Session) -> str:
    return str(fetch(session, ("identifier",))["identifier"])


def named_in(session: Session, written: Written) -> Written:
    """Return the condition with the branch's issue for each `.`, as in `parent = .`."""

    def has_dot(term: object) -> bool:
        return isinstance(term, Term) and values.BRANCH_ISSUE in term.values and term.field.takes_issues

    if not any(has_dot(leaf) for leaf, _ in leaves(written.condition)):
        return written
    meant = identifier(session)
    session.console.note(f"{values.BRANCH_ISSUE} is {meant}")

    def named(term: Term) -> Term:
        refs = tuple(meant if ref == values.BRANCH_ISSUE else ref for ref in term.values)
        return term._replace(values=refs) if has_dot(term) else term

    return written._replace(condition=with_terms_changed(written.condition, named))
