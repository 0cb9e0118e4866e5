"""Trying, on one scratch issue, what lql's guarantees assume of Linear.

The mutations go round the write engine, whose job is to hide the very behaviour that is tried here. A finding holds
only words of lql's own, never Linear's, which may name the workspace's data.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from lql.errors import Fault, LqlError
from lql.linear.client import CATCH_UP_PAUSES, Linear
from lql.linear.wire import Reply
from lql.model.history import is_merged
from lql.model.results import Row
from lql.model.selections import Node
from lql.model.uuids import new_uuid
from lql.tool.doctor.server import Finding, ask
from lql.writes.compare import markdown

TITLE = "Scratch issue of lql doctor, safe to delete"
_MARKDOWN = (
    "## A check\n\n- [ ] one _task_\n- [a link](https://example.com) and example.com\n\n"
    "| a | b |\n|---|---|\n| `c` | **d** |\n\n```sh\necho  é\n```"
)
_ISSUE = "id identifier title description updatedAt trashed state{id}"
_CREATE = f"mutation($input:IssueCreateInput!){{done:issueCreate(input:$input){{success issue{{{_ISSUE}}}}}}}"
_UPDATE = (
    "mutation($id:String!,$input:IssueUpdateInput!){done:issueUpdate(id:$id,input:$input){success issue{updatedAt}}}"
)
_TRASH = "mutation($id:String!){done:issueDelete(id:$id){success}}"
_COMMENT = "mutation($input:CommentCreateInput!){done:commentCreate(input:$input){success}}"
_DELETE_COMMENT = "mutation($id:String!){done:commentDelete(id:$id){success}}"
_HISTORY = "history(first:50){nodes{createdAt updatedAt fromState{id} toState{id}}}"
_STATES = """query($team:ID!){workflowStates(first:3,
filter:{team:{id:{eq:$team}},type:{in:["backlog","unstarted","started"]}}){nodes{id}}}"""
_RACERS = 4


class Experiment:
    """`left_behind` names the scratch issues that may not be in the trash."""

    def __init__(self, linear: Linear, mutate: Callable[[str, Row], Reply], team: Node) -> None:
        self._linear, self._mutate, self._team = linear, mutate, team
        self._id = new_uuid()
        self._new = {"id": self._id, "teamId": team["id"], "title": TITLE, "description": _MARKDOWN}
        # Linear keeps no history of an issue's first minutes.
        self._new["createdAt"] = linear.clock.at(linear.clock.time() - 3600).isoformat(timespec="seconds")
        self._issue: Node = {}
        self.left_behind: dict[str, str] = {}

    def findings(self) -> Iterator[tuple[str, Finding]]:
        probes = {
            "repeated issue id": self._repeated_issue_id,
            "repeated comment id": self._repeated_comment_id,
            "deleted comment id": self._deleted_comment_id,
            "markdown": self._markdown,
            "read lag": self._read_lag,
            "merged history": self._merged_history,
        }
        try:
            self._issue = self._create()
            for name, probe in probes.items():
                yield name, tried(probe)
        finally:
            trashed = tried(self._trash)
        yield "trash", trashed

    def _send(self, text: str, **variables: str | Row) -> Row:
        reply = self._mutate(text, variables)
        if reply.problems or reply.data is None:
            raise reply.failure()
        if not (payload := reply.data["done"])["success"]:
            raise LqlError(Fault.REFUSED, "Linear did not carry the mutation out.")
        return dict(payload)

    def _create(self) -> Node:
        try:
            issue: Node = self._send(_CREATE, input=self._new)["issue"]
        except LqlError as error:
            if error.fault in (Fault.NO_REPLY, Fault.SERVER_ERROR, Fault.BAD_REPLY):
                self.left_behind.setdefault(self._id, self._id)
            raise
        self.left_behind[issue["id"]] = issue["identifier"]
        self._id = self._id if self._issue else issue["id"]
        return issue

    def _comment(self, uuid: str) -> Row:
        return self._send(_COMMENT, input={"id": uuid, "issueId": self._id, "body": "A check of lql."})

    def _wait_for(self, selection: str, has_caught_up: Callable[[Node], bool]) -> tuple[list[Node], float | None]:
        """Read as patiently as lql does. Return what was read, and the seconds waited if it caught up."""
        seen, waited = [], 0.0
        for pause in (0, *CATCH_UP_PAUSES):
            self._linear.clock.sleep(pause)
            waited += pause
            try:
                seen.append(
                    ask(self._linear, f"query($id:String!){{issue(id:$id){{{selection}}}}}", id=self._id)["issue"]
                )
            except LqlError as error:
                if error.fault is not Fault.NO_SUCH_OBJECT:
                    raise
                continue
            if has_caught_up(seen[-1]):
                return seen, waited
        return seen, None

    def _repeated_issue_id(self) -> Finding:
        if self._id != self._new["id"]:
            return Finding(False, "the id that lql chose was ignored, so a resend could make a second issue")
        if _is_taken(self._create):
            return Finding(True, "refused as taken, so a resend makes no second issue")
        return Finding(False, "accepted again, so a resend could make a second issue")

    def _repeated_comment_id(self) -> Finding:
        uuid = new_uuid()
        with ThreadPoolExecutor(_RACERS) as pool:
            admitted = list(pool.map(lambda _: _is_taken(lambda: self._comment(uuid)), range(_RACERS))).count(False)
        return Finding(admitted == 1, f"{admitted} of {_RACERS} sent at once got the id; a claim needs that to be 1")

    def _deleted_comment_id(self) -> Finding:
        self._comment(uuid := new_uuid())
        self._send(_DELETE_COMMENT, id=uuid)
        if _is_taken(lambda: self._comment(uuid)):
            return Finding(True, "stays taken")
        return Finding(False, "can be used again, so a resend could bring a deleted comment back")

    def _markdown(self) -> Finding:
        stored = self._issue["description"] or ""
        if not (markdown.same_words(_MARKDOWN, stored) and markdown.same_formatting(_MARKDOWN, stored)):
            return Finding(False, "rewritten in a way that lql would report as a changed text")
        return Finding(True, "stored as sent" if stored == _MARKDOWN else "rewritten, in ways that lql knows")

    def _read_lag(self) -> Finding:
        title = f"{TITLE} (edited)"
        written_at = self._send(_UPDATE, id=self._id, input={"title": title})["issue"]["updatedAt"]
        seen, waited = self._wait_for("title updatedAt", lambda issue: issue["title"] == title)
        if waited is None:
            return Finding(False, f"a write was not shown after {sum(CATCH_UP_PAUSES):g} s, when lql stops waiting")
        if any(issue["updatedAt"] >= written_at for issue in seen[:-1]):
            return Finding(False, "a stale read had the write's updatedAt, by which lql tells one")
        return Finding(True, f"a write was shown after {waited:g} s" if waited else "the next read showed a write")

    def _merged_history(self) -> Finding:
        states = ask(self._linear, _STATES, team=self._team["id"])["workflowStates"]["nodes"]
        moves = [state["id"] for state in states if state["id"] != self._issue["state"]["id"]][:2]
        if len(moves) < 2:
            return Finding(None, "the team has too few open states")
        for state in moves:
            self._send(_UPDATE, id=self._id, input={"stateId": state})

        def rows(issue: Node) -> list[Node]:
            return [row for row in issue["history"]["nodes"] if row["toState"]]

        seen, waited = self._wait_for(_HISTORY, lambda issue: moves[-1] in [r["toState"]["id"] for r in rows(issue)])
        if not (found := rows(seen[-1]) if seen else []):
            return Finding(None, "no move was recorded, as may happen in an issue's first minutes")
        if waited is None:
            return Finding(False, "the last of two quick moves is in no row")
        if any(row["toState"]["id"] == moves[0] for row in found):
            return Finding(True, "two quick moves have a row each")
        if any(map(is_merged, found)):
            return Finding(True, "two quick moves became one row, whose updatedAt says so")
        return Finding(False, "two quick moves became one row, and nothing says so")

    def _trash(self) -> Finding:
        for uuid in list(self.left_behind):
            for _ in range(3):  # to trash twice does no harm
                with suppress(LqlError):
                    self._send(_TRASH, id=uuid)
                    del self.left_behind[uuid]
                    break
        if self._issue:
            self.left_behind[self._id] = self._issue["identifier"]
            if self._wait_for("trashed", lambda issue: bool(issue["trashed"]))[1] is not None:
                del self.left_behind[self._id]
        return Finding(not self.left_behind, f"the scratch issue is {'not ' * bool(self.left_behind)}in the trash")


def tried(probe: Callable[[], Finding]) -> Finding:
    try:
        return probe()
    except LqlError as error:
        return Finding(None, f"could not be tried: {error.fault.name.lower()}")


def _is_taken(create: Callable[[], Row]) -> bool:
    try:
        create()
    except LqlError as error:
        if error.fault is Fault.ID_TAKEN:
            return True
        raise
    return False
