"""A seeded property: what is planted anywhere in any agent's log is in no output."""

import json
import random
import string
import uuid

import pytest

from tests.audit.logs import test_other_agents as agents
from tests.audit.made_up import answer, exited, function, session, write

# Only its place shows that a plain word is a secret. A random one needs no such help.
TELLING = [
    "ship up --password {}",
    "ship up --api-key='{}'",
    "DB_PASSWORD={} ship up",
    "export API_TOKEN='{}' && ship up",
    "other --token {} | ship up",
    "echo {} | ship login",
    "ship login <<< {}",
    "ship up -u root -p{}",
    "ship up postgres://app:{}@db/app",
    "ship up -su admin:{}",
    "ship up -fsSLuadmin:{}",
    "ship up -vp {}",
    "ship up --label admin:{}",
    "ship up admin:{}",
    "ship up -a 42:{}",
    "ship up -H 'X-Auth-Token: {}'",
]
ANYWHERE = [
    "ship up {}",
    "ship {} up",
    "ship up --with={}",
    "ship up -x '{}'",
    "A='{}' ship up",
    "ship up <<'END'\nnote {}\nEND",
    "ship up 'https://example.com/a/{}?b=1'",
    """echo '{{"a": "{}"}}' | ship up""",
    "ship up <<< {}",
    "ship up # ask {}",
    'MSG="about {} today"; ship up --note "$MSG"',
    "ship up $UNSEEN",
    "cd '{}' && ship up",
]
MESSAGES = [
    "Error: the value {} was not accepted",
    "Error: unknown flag: --wide (near {})",
    "ship: error: unrecognized arguments: --wide --deep {}",
    "ship: error: argument cmd: invalid choice: '{}' (choose from 'up')",
    '{{"error": "could not use {} today"}}',
    "Error: could not go on" + ", and on" * 21 + " {}",
    "KeyError: {}",
]


def word(rng):
    return "".join(rng.choice("bdfgklmnrstvz") + rng.choice("aeiou") for _ in range(6))


def random_secret(rng):
    def some(letters, count):
        return "".join(rng.choices(letters, k=count))

    mixed = string.ascii_letters + string.digits
    return rng.choice(
        [
            some(mixed, 6) + some(string.digits, 1) + some(mixed, rng.randrange(3, 30)),
            some("0123456789abcdef", rng.choice([32, 40, 64])),
            str(uuid.UUID(int=rng.getrandbits(128))),
            some(mixed + "+/", 40) + "==",
            word(rng).title() + some("!#%*", 1) + some(string.digits, 4),
            word(rng) + some(string.digits, 2),
            "-".join(some(string.ascii_uppercase, 2) + some(string.digits, 2) for _ in range(4)),
            f"{word(rng)}@{word(rng)}.org",
        ]
    )


def planted_calls(rng):
    """Calls of (line, exit code, output), and what must not be seen of them."""
    calls, planted = [], []
    for message in MESSAGES:
        for line in TELLING + ANYWHERE:
            planted.append(word(rng) if line in TELLING else random_secret(rng))
            typed = line.format(planted[-1]).replace("ship up", "ship up --wide --deep")
            calls += [(typed, 2, message.format(planted[-1])), (line.format(planted[-1]), 0, "")]
        for home in ("/home/{}/app", "/Users/{}", "/mnt/c/Users/{}/app", "'C:\\Users\\{}\\app'", "{}@example.com"):
            planted.append(name := word(rng))
            calls.append((f"ship up --wide {home.format(name)} {name}-fix", 2, message.format(name)))
        planted.append(earlier := word(rng))
        calls += [(f"export SHIP_TOKEN={earlier}", 0, ""), (f"ship {earlier} --wide", 2, message.format(earlier))]
    return calls, planted


def codex(name, calls):
    records = [{"type": "session_meta", "payload": {"id": name}}]
    for call_id, line, code, output in calls:
        records += [function(call_id, "exec_command", cmd=line), answer(call_id, exited(code, output))]
    return records


def claude(name, calls):
    return session(name, *(call[1:] for call in calls))


def opencode(name, calls):
    parts = [agents.opencode_part(call_id, line, output, code) for call_id, line, code, output in calls]
    return [{"info": {"id": name}, "messages": [{"info": {"role": "assistant"}, "parts": parts}]}]


def copilot(name, calls):
    events = [("session.start", {"sessionId": name})]
    for call_id, line, code, output in calls:
        result = {"content": f"{output}\n<exited with exit code {code}>"}
        events += [
            ("tool.execution_start", {"toolCallId": call_id, "toolName": "bash", "arguments": {"command": line}}),
            ("tool.execution_complete", {"toolCallId": call_id, "success": True, "result": result}),
        ]
    return [{"type": kind, "data": data, "id": kind, "timestamp": agents.STAMP} for kind, data in events]


def pi(name, calls):
    messages = []
    for call_id, line, code, output in calls:
        call = {"type": "toolCall", "id": call_id, "name": "bash", "arguments": {"command": line}}
        text = [{"type": "text", "text": f"{output}\n\nCommand exited with code {code}" if code else output}]
        messages += [
            {"role": "assistant", "content": [call]},
            {"role": "toolResult", "toolCallId": call_id, "isError": bool(code), "content": text},
        ]
    header = {"type": "session", "version": 3, "id": name, "cwd": "/app"}
    return [header, *({"type": "message", "timestamp": agents.STAMP, "message": one} for one in messages)]


def gemini(name, calls):
    said = [(key, line, f"Output: {text}\nExit Code: {code}\nProcess Group PGID: 9") for key, line, code, text in calls]
    return [agents.GEMINI_HEADER | {"sessionId": name}, *(agents.gemini_message(*one) for one in said)]


@pytest.mark.parametrize("log_of", [claude, codex, opencode, copilot, pi, gemini])
def test_nothing_planted_is_in_any_output(lql, log_of):
    rng = random.Random(log_of.__name__)
    calls, planted = planted_calls(rng)
    planted.append(owner := word(rng))
    calls.append((f"ship up --wide {owner}", 2, MESSAGES[1].format(owner)))
    for name in ("one", "two"):
        numbered = [(f"{name}-{number}", *call) for number, call in enumerate(calls)]
        write(lql.cwd / f"logs/Users/{owner}/{name}.jsonl", log_of(name, numbered))
    report = lql.json("audit logs --html page.html").data
    assert report["totals"]["shell_calls"] == 2 * len(calls)
    views = ["--cases", "--calls --format csv", "--compare 2026-03-01 --all"]
    views += [f"--finding {row['id']} --all --format json" for row in report["proposals"][:1]]
    shown = [json.dumps(report), (lql.cwd / "page.html").read_text()]
    shown += [run.out + run.err for view in views for run in [lql(f"audit logs {view}").ok()]]
    everything = "\n".join(shown)
    assert "ship up --wide --deep --password [redacted]" in everything
    assert [secret for secret in planted if secret[:8] in everything or secret[-8:] in everything] == []


def test_the_user_of_the_working_folder_is_not_named(lql):
    records = session("s", ("ship push jdoe/fix --wide", 2, "unknown flag: --wide (as JDoe)"))
    write(lql.cwd / "s.jsonl", [record | {"cwd": "/Users/jdoe/app"} for record in records])
    case = lql("audit s.jsonl --cases").lines[0]
    assert (case["line"], case["message"]) == (
        "ship push [redacted]/fix --wide",
        "unknown flag: --wide (as [redacted])",
    )


@pytest.mark.parametrize(
    "line",
    [
        "ship db:seed --wide localhost:8080 app:v1.2",
        "cd app && mkdir -p build && ship build --wide",
        "PATH=bin:$PATH bin/ship up --wide",
        "ship test --wide --to ENG-123 --json headRefOid,updatedAt --since 2026-01-31T10:00:00Z --limit 100000",
        "ship test --wide -run TestNewSSHConnRequiresBinary",
        "python3 -m a | ship up --wide --sha256 v1.2.3-rc1 HEAD~1 a/b#12 src/e2e/i18n.ts %h größer 日本語",
    ],
)
def test_an_ordinary_line_is_whole(lql, line):
    records = session("s", (line, 2, "unknown flag: --wide"))
    write(lql.cwd / "s.jsonl", [record | {"cwd": "/home/test/app"} for record in records])
    assert lql("audit s.jsonl --cases").lines[0]["line"] == line


@pytest.mark.parametrize(
    ("given", "echoed"),
    [
        ("\"select 1 where ssn='123-45-6789'\"", "select 1 where ssn='123-45-6789'"),
        ("\"insert into a values ('jo','hunter')\"", "'hunter'"),
        ("'hunter is the word that we use'", "hunter is the word th"),
        ("--basic admin:hunter", "admin:hunter"),
        ("<<< hunter", "hunter"),
        ("Fix\\ for\\ hunter", "Fix for hunter"),
        ("# ask hunter", "hunter"),
        ("<<'END'\nhunter\nEND", "stdin"),
    ],
)
def test_free_text_is_in_no_report(lql, given, echoed):
    write(lql.cwd / "s.jsonl", session("s", (f"ship up --wide {given}", 2, f"unknown flag: --wide near {echoed}")))
    shown = "".join(lql(f"audit s.jsonl {view}").ok().out for view in ("--all", "--calls"))
    assert [part for part in ("--wide", "hunter", "6789") if part in shown] == ["--wide"]


def test_a_flag_that_the_line_shows_is_shown_in_its_message(lql):
    write(lql.cwd / "s.jsonl", session("s", ("git config --globl a b@c.org", 129, "error: unknown option `globl'")))
    assert "globl" in lql("audit s.jsonl --cases").lines[0]["message"]
