"""A night's work: real `lql work` processes, each with its own state, drain a backlog while things go wrong.

The seed fixes the blockers, what happens in each run of each issue, and the sequence of faults. How the processes
interleave is up to the machine.
"""

import random
import signal
import subprocess
import sys
import time
from collections import Counter

from tests.harness import Cli

_AGENT = """
cd "$1"; lql="$2 -m lql"
mkdir "live/$LQL_ISSUE" 2>/dev/null || echo "$LQL_ISSUE had two live holders" >> violations
trap 'rmdir "live/$LQL_ISSUE"' EXIT
trap 'exit 1' TERM
echo "$LQL_AGENT" >> "runs/$LQL_ISSUE"
fate=$(sed -n "$(wc -l < "runs/$LQL_ISSUE" | tr -d ' ')p" "fates/$LQL_ISSUE")
echo "$LQL_ISSUE ${fate:=$(tail -1 "fates/$LQL_ISSUE")}" >> events
[ -e "asked/$LQL_ISSUE" ] && echo "$LQL_ISSUE was run after it was asked about" >> violations
date -u +%FT%T > "began/$LQL_ISSUE"
case $fate in
    close) $lql close "$LQL_ISSUE" || $lql close "$LQL_ISSUE" ;;
    ask) { $lql ask "$LQL_ISSUE" "Which way?" || $lql ask "$LQL_ISSUE" "Which way?"; } && touch "asked/$LQL_ISSUE" ;;
    hang) sleep 3600 & wait ;;
    kill) kill -9 $PPID ;;
    crash) exit 3 ;;
esac
"""
"""The command. A directory that it holds while it runs shows, without Linear, whether two runs ever overlap."""
_MISHAPS = ("idle", "crash", "hang", "kill")
_FAULTS = (
    *({"kind": kind} for kind in ("drop_before", "drop_after", "http_before", "http_after", "rate_limit")),
    *({"kind": kind, "match": "mutation"} for kind in ("drop_before", "drop_after", "http_after")),
    *({"kind": "stale_read", "times": times} for times in (1, 2, 3)),
)
_REQUESTS_A_FAULT = 20
_ATTEMPTS = 3


class Night:
    """`lease` is in seconds, and is also how long a command may take."""

    def __init__(self, server, folder, seed, *, workers, issues, lease):
        self._server, self._folder, self._random, self._lease = server, folder, random.Random(seed), lease
        self._counts, self._violations, self._fates, self._blockers = Counter(), [], {}, {}
        for name in ("live", "runs", "began", "asked", "fates", *(f"machine{at}" for at in range(workers))):
            (folder / name).mkdir()
        for name in ("violations", "events"):
            (folder / name).touch()
        self._machines = [Cli(folder / f"machine{at}", server.url) for at in range(workers)]
        self._make_backlog(issues)

    def _make_backlog(self, size):
        """Issues that will be asked about or parked block none, so that every issue can reach an end."""
        team = self._server.gql('{teams(filter:{key:{eq:"ENG"}}){nodes{id states{nodes{id name}}}}}')["teams"]["nodes"][
            0
        ]
        todo = next(state["id"] for state in team["states"]["nodes"] if state["name"] == "Todo")
        create = "mutation($i:IssueCreateInput!){issueCreate(input:$i){issue{identifier}}}"
        relate = "mutation($i:IssueRelationCreateInput!){issueRelationCreate(input:$i){success}}"
        choose, closing = self._random, []
        for at in range(size):
            fields = {"title": f"Night {at}", "teamId": team["id"], "stateId": todo, "priority": choose.randrange(5)}
            issue = self._server.gql(create, i=fields)["issueCreate"]["issue"]["identifier"]
            self._blockers[issue] = choose.sample(closing, min(len(closing), choose.choice((0, 0, 0, 1, 2))))
            for blocker in self._blockers[issue]:
                self._server.gql(relate, i={"type": "blocks", "issueId": blocker, "relatedIssueId": issue})
            end = choose.choices(("close", "ask", "park"), (18, 1, 1))[0]
            mishaps = _ATTEMPTS if end == "park" else choose.choices((0, 1), (4, 1))[0]
            self._fates[issue] = [*choose.choices(_MISHAPS, k=mishaps), end]
            (self._folder / "fates" / issue).write_text("".join(f"{fate}\n" for fate in self._fates[issue]))
            closing += [issue] * (end == "close")

    def run(self):
        """Return the violations, and counts of what happened."""
        self._server.forget()
        self._shift(self._machines, with_faults=True)
        for _ in range(_ATTEMPTS * 3):  # what a killed worker held is offered only once its lease has run out
            if not self._unfinished():
                break
            time.sleep(self._lease if self._issues("started") else 0)
            self._shift(self._machines, with_faults=True)
        self._shift(self._machines[:1], with_faults=False)  # it must find nothing
        self._counts["requests"] = self._server.stats["requests"]
        return self._judge()

    def _start(self, machine):
        limits = ("--lease", f"{self._lease}s", "--timeout", f"{self._lease}s")
        command = ("sh", "-c", _AGENT, "agent", self._folder, sys.executable)
        with (machine.home / "log").open("a") as log:
            line = ("work", "--team", "ENG", "--title", "Night", *limits, "--", *command)
            return machine.start(*line, stdout=subprocess.DEVNULL, stderr=log)

    def _shift(self, machines, *, with_faults):
        """Run a worker on each machine until all have found the queue empty. A killed one is started again."""
        workers = {machine: self._start(machine) for machine in machines}
        try:
            while workers:
                time.sleep(0.2)
                if with_faults and self._server.stats["requests"] > self._counts["faults"] * _REQUESTS_A_FAULT:
                    self._server.fault(**self._random.choice(_FAULTS))
                    self._counts["faults"] += 1
                for machine, code in [(machine, worker.poll()) for machine, worker in workers.items()]:
                    if code == -signal.SIGKILL:
                        workers[machine] = self._start(machine)
                    elif code is not None:
                        del workers[machine]
                    if code not in (None, 0, 1, -signal.SIGKILL):
                        self._violations.append(f"exit {code}: {(machine.home / 'log').read_text()[-400:]}")
        finally:
            for worker in workers.values():
                worker.terminate()

    def _issues(self, state_type):
        query = """query($t:String){issues(first:250,filter:{title:{startsWith:"Night"},state:{type:{eq:$t}}})
            {nodes{identifier completedAt}}}"""
        return {
            each["identifier"]: each["completedAt"] for each in self._server.gql(query, t=state_type)["issues"]["nodes"]
        }

    def _events(self):
        return [tuple(line.split()) for line in (self._folder / "events").read_text().splitlines()]

    def _ends(self):
        """How each issue has ended, as Linear has it. One that has not is left out."""
        ends, runs = dict.fromkeys(self._issues("completed"), "done"), Counter(issue for issue, _ in self._events())
        for issue in self._issues("unstarted"):
            if any("Which way?" in body for body in self._server.issue(issue)["bodies"]):
                ends[issue] = "asked"
            elif runs[issue] >= _ATTEMPTS:
                ends[issue] = "parked"
        return ends

    def _unfinished(self):
        return self._fates.keys() - self._ends().keys()

    def _judge(self):
        """A close or a question can itself fail, and is then run again. But no run may begin once it has landed."""
        events, ends, found = self._events(), self._ends(), self._violations
        for issue, closed_at in self._issues("completed").items():
            if (self._folder / "began" / issue).read_text().strip() > closed_at:
                found.append(f"{issue} was run after it was done")
        found += (self._folder / "violations").read_text().splitlines()
        for issue, fates in self._fates.items():
            runs, end = [fate for each, fate in events if each == issue], ends.get(issue)
            while runs[-2:] in (["close", "close"], ["ask", "ask"]):
                runs.pop()
                self._counts["ends tried again"] += 1
            if (runs, end) != {"close": (fates, "done"), "ask": (fates, "asked"), "park": (fates[:-1], "parked")}[
                fates[-1]
            ]:
                found.append(f"{issue} was to go {fates}, but went {runs} and is {end or 'unfinished'}")
            first_run = next((at for at, (each, _) in enumerate(events) if each == issue), len(events))
            if runs and any((blocker, "close") not in events[:first_run] for blocker in self._blockers[issue]):
                found.append(f"{issue} was run before its blockers")
        fates = Counter(fate for _, fate in events)
        self._counts.update(ends.values(), runs=len(events), kills=fates["kill"], hangs=fates["hang"])
        return found, self._counts
