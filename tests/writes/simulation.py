"""Agents that write under random faults and kills, and then a check of the workspace against their exit codes.

Four agents share one machine. Each takes a job, and goes on with it on later turns as an agent would: it runs the line
again after a kill, and after a passing error it does that or follows the hint. A request may land late, after its
sender has given up or died. While one agent waits out a rate limit, another machine writes to the same issue.
A request may also be refused, for the plan, the key or a dropped field, or be answered as before the last write.

Some agents lose a receipt and run the line once more, which must add nothing. Some then ask for a second with --again,
under the same faults, which must add exactly one.
"""

import json
import random
import shlex
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from lql.errors import Fault, LqlError
from tests.harness import Cli, QuickClock

ISSUES = ("PROD-42", "PROD-43", "ENG-7")
AGENTS = ("a", "b", "c", "d")
_MOST_ATTEMPTS = 12
_SHARE_RUN_ONCE_MORE = 0.3
_REPEATS_WITHIN = 1800
"""After an hour the same line is a new write, so an agent gives a repeat up well before."""
_LONGEST_LAG = 3
_LIFTED = ("usage_limit", "forbidden", "refused")
"""The agent runs its line again, as it would once the user has removed the cause."""
_SERVER_FAULTS = (
    {"kind": "drop_before"},
    {"kind": "drop_after"},
    {"kind": "http_before"},
    {"kind": "http_after"},
    {"kind": "hang_before"},
    {"kind": "hang_after"},
    {"kind": "null_node"},
    {"kind": "rate_limit", "seconds": 3},
    {"kind": "rate_limit", "seconds": 900},
    {"kind": "usage_limit"},
    {"kind": "read_only"},
    {"kind": "refuse", "after": 1},
    {"kind": "drop_field", "field": "Issue.estimate"},
    {"kind": "forbid_field", "field": "Issue.delegate"},
    {"kind": "unknown_cursor"},
    {"kind": "merge_history"},
    *[{"kind": "stale_read"}] * 4,
)


class Killed(BaseException):
    """Ends a run at once, as kill -9 would."""


@dataclass
class Job:
    """A line, and the places where its mark must then be: (issue, "description" or "bodies"), or ("", "title")."""

    words: list
    mark: str
    places: list
    codes: list = field(default_factory=list)
    hint: str = ""
    draft: str = ""
    wanted: int = 1
    done_at: float | None = None
    """When the line first had exit 0."""


class Simulation:
    def __init__(self, server, folder, seed, fault_rate=0.2):
        self._server, self._random, self._fault_rate = server, random.Random(seed), fault_rate
        (folder / "other").mkdir()
        self._lql, self._other_machine = Cli(folder, server.url), Cli(folder / "other", server.url)
        self._lql.clock = self._other_machine.clock = self._clock = QuickClock()
        self._send = self._other_machine.transport = server.transport(self._clock)
        self._lql.transport = self._faulty_transport
        self._late, self._jobs = [], []
        self._own_write_at = 0
        self.counts = Counter()

    def run(self, writes):
        """Return what went wrong, as sentences."""
        at_work = {}
        while at_work or len(self._jobs) < writes:
            agent = self._random.choice(AGENTS if len(self._jobs) < writes else sorted(at_work))
            job = at_work.pop(agent, None) or self._new_job()
            if not self._take_turn(agent, job):
                at_work[agent] = job
        self._clock.sleep(60)
        self._land_late_requests()
        return self._violations()

    def _new_job(self):
        mark, choose = f"mark{len(self._jobs)}x", self._random.choice
        text, issue = f"The note {mark} was added here.", choose(ISSUES)
        kinds = {
            "append": (["update", issue, "--append", text], [(issue, "description")]),
            "prepend": (["update", issue, "--prepend", text, "--label", "Feature"], [(issue, "description")]),
            "edit": (["update", issue, "--old", "ANCHOR", "--new", f"{mark} ANCHOR"], [(issue, "description")]),
            "comment": (["comment", issue, text], [(issue, "bodies")]),
            "create": (["create", mark, "--team", "PROD", "-d", text, "--blocks", issue], [("", "title")]),
            "batch": (
                ["update", *ISSUES, "--append", text, "--comment", text],
                [(each, part) for each in ISSUES for part in ("description", "bodies")],
            ),
            "plan": (["apply", f"{mark}.json", "--team", "PROD"], [("", "title")]),
        }
        words, places = kinds[choose(list(kinds))]
        if words[0] == "apply":
            plan = [{"ref": "top", "title": f"Parent {len(self._jobs)}"}, {"title": mark, "parent": "top"}]
            (self._lql.cwd / words[1]).write_text(json.dumps(plan))
        self._jobs.append(Job(words, mark, places))
        return self._jobs[-1]

    def _take_turn(self, agent, job):
        """Run the job's line or its hint. Returns whether the agent is done with it."""
        if job.done_at and job.wanted == 1 and self._clock.time() - job.done_at > _REPEATS_WITHIN:
            return True
        follows = job.hint.startswith("lql retry") and self._random.random() < 0.5
        words = shlex.split(job.hint)[1:] if follows else job.words
        try:
            run = self._lql.json(*words, env={"LQL_AGENT": agent})
        except Killed:
            job.codes.append("killed")
            return False
        job.codes.append(run.code)
        if not run.code:
            return not self._runs_once_more(job)
        job.hint, job.draft = run.error["hint"], run.error.get("draft", job.draft)
        goes_on = run.error.get("retryable") or job.hint.startswith("lql retry") or run.error["subtype"] in _LIFTED
        return not goes_on or len(job.codes) >= _MOST_ATTEMPTS

    def _runs_once_more(self, job):
        if job.done_at or self._random.random() >= _SHARE_RUN_ONCE_MORE:
            return False
        job.done_at, job.hint = self._clock.time(), ""
        if self._random.random() < 0.3:
            job.words, job.wanted = [*job.words, "--again"], 2
        self.counts["again" if job.wanted == 2 else "repeats"] += 1
        return True

    def _faulty_transport(self, *request):
        self._land_late_requests()
        if self._random.random() >= self._fault_rate:
            response = self._send(*request)
            if b'"success":true' in response.body:
                self._own_write_at = self._clock.time()
            return response
        self.counts["faults"] += 1
        if b'"query":"mutation' in request[-1]:
            self._own_write_at = 0
        trouble = self._random.choice(("server", "server", "server", "kill before", "kill after", "late", "kill late"))
        if trouble == "server":
            return self._with_server_fault(request)
        if trouble == "kill after":
            self._send(*request)
        if trouble.endswith("late"):
            self._late.append((self._clock.time() + self._random.uniform(0, 15), request))
        if trouble == "late":
            raise LqlError(Fault.NO_REPLY, "The connection broke.")
        self.counts["kills"] += 1
        raise Killed

    def _with_server_fault(self, request):
        fault = self._random.choice(_SERVER_FAULTS)
        if fault["kind"] == "rate_limit" and not self._late:
            self._write_from_other_machine()
        if fault["kind"] == "stale_read" and not self._knows_last_write:
            return self._send(*request)
        self.counts[fault["kind"]] += 1
        self._server.fault(**fault)
        try:
            return self._send(*request)
        finally:
            self._server.check_documents()
            self._server.forget()

    @property
    def _knows_last_write(self):
        """Whether the last write was confirmed to this machine just now. Nothing tells that a read lacks any other."""
        return self._clock.time() - self._own_write_at < _LONGEST_LAG

    def _write_from_other_machine(self):
        self._own_write_at = 0
        mark, issue = f"mark{len(self._jobs)}x", self._random.choice(ISSUES)
        job = Job(["update", issue, "--append", f"From elsewhere: {mark} too."], mark, [(issue, "description")])
        self._jobs.append(job)
        job.codes.append(self._other_machine.json(*job.words).code)

    def _land_late_requests(self):
        now = self._clock.time()
        due, self._late = [each for each in self._late if each[0] <= now], [e for e in self._late if e[0] > now]
        for _, request in sorted(due, key=lambda each: each[0]):
            self._own_write_at = 0
            self._send(*request)

    def _violations(self):
        held = {issue: self._server.issue(issue) | {"bodies": self._comments(issue)} for issue in ISSUES}
        found = []
        for job in self._jobs:
            counts = [
                str(held[issue][part]).count(job.mark) if issue else len(self._server.titled(job.mark))
                for issue, part in job.places
            ]
            self.counts["writes"] += 1
            self.counts["succeeded"] += job.codes[-1] == 0
            problems = {
                "duplicate": max(counts) > job.wanted,
                "false success": job.codes[-1] == 0 and min(counts) < job.wanted,
                "exit 6 for a write that landed": job.codes[-1] == 6 and min(counts) >= job.wanted,
                "lost text": min(counts) == 0 and job.words[0] != "apply" and job.mark not in _text_of(job.draft),
            }
            found += [f"{name}: {job.words} {job.codes} {counts}" for name, holds in problems.items() if holds]
        return found

    def _comments(self, issue):
        query = "query($id:String!){issue(id:$id){comments(first:250){nodes{body}}}}"
        return self._server.gql(query, id=issue)["issue"]["comments"]["nodes"]


def _text_of(draft):
    return Path(draft).read_text() if draft else ""


def simulate(server, folder, seed, writes):
    """Run one simulation on a fresh workspace. Returns its violations and its counts."""
    server.reset(latency_ms=0)
    for issue in ISSUES:
        server.set(issue, description="The text ends with its ANCHOR word.")
    simulation = Simulation(server, folder, seed)
    return simulation.run(writes), simulation.counts
