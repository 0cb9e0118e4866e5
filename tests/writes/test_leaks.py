"""No write sends a secret, through any door."""

import gzip
import json
import shutil
from base64 import b64encode

import pytest

from lql.audit.redact import redact
from lql.model.secrets import secrets_in
from tests.harness import KEY
from tests.laws.cases import each_door
from tests.writes.scenes import pulled, unplanned

TOKEN = "ghp_" + "aB3dE6gH9" * 4
SHAPES = [
    TOKEN,
    "lin_api_" + "kQ7w" * 10,
    "github_pat_" + "11AbC" * 4 + "_" + "dE6g" * 14,
    "xoxb-" + "123456789012-" * 2 + "abcdefgh",
    "sk-ant-api03-" + "kQ7w" * 20,
    "sk_live_" + "kQ7w" * 6,
    "AKIA" + "Q7WX" * 4,
    "eyJ" + "hbGciOiJI.eyJzdWIiOiIx.c2lnbmF0dXJl",
    "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----",
    "https://hooks.slack.com/services/T000/B000/" + "kQ7w" * 6,
]
WORDS = [
    "sk-learn-pipeline-notes-for-review",
    "task-0123456789abcdef0123456789",
    "npm_config_registry_mirror",
    "ghp_" + "x" * 36,
    "A file that starts with -----BEGIN PRIVATE KEY----- is refused",
    "https://uploads.linear.app/a/b?signature=eyJ" + "hbGciOiJI.eyJzdWIiOiIx.c2lnbmF0dXJl",
    "95b2dbc" * 6,
]


@pytest.mark.parametrize("secret", SHAPES, ids=lambda secret: secret[:8])
def test_a_shape_that_a_write_refuses_is_masked_by_audit(secret):
    assert all(list(secrets_in(f"{before}{secret} set")) for before in ("X=", "curl -u", "curl -sSu", "-p"))
    assert secret[-8:] not in redact(f"see {secret} there")


@pytest.mark.parametrize("text", WORDS)
def test_words_and_placeholders_are_no_secrets(text):
    assert not list(secrets_in(text))


@each_door
@pytest.mark.parametrize(
    "line",
    [
        ["comment", "PROD-43", "Use {}"],
        ["create", "Rotate {}", "--team", "PROD"],
        ["update", "PROD-43", "PROD-42", "--append", "Use {}", "--dry-run"],
        ["attach", "PROD-43", "https://example.com/?t={}"],
        ["document", "create", "Notes", "--project", "Tokamak", "-d", "Use {}"],
        ["raw", 'mutation{issueUpdate(id:"PROD-43",input:{title:"{}"}){success}}'],
    ],
    ids=lambda line: line[0],
)
def test_a_secret_is_neither_sent_nor_repeated(lql, server, door, line):
    for secret in (TOKEN, KEY):
        answer = door(lql, [word.replace("{}", secret) for word in line])
        assert ("secret_in_text" in answer.text, secret in answer.text, server.stats["mutations"]) == (True, False, 0)
    assert TOKEN not in lql("log").out


def test_files_and_retries_are_checked_too(lql, server):
    (lql.cwd / "build.log").write_text(f"token {TOKEN}")
    (lql.cwd / "plan.json").write_text(json.dumps([{"title": "Fine"}, {"title": "Log", "description": TOKEN}]))
    (copy := pulled(lql, "PROD-43")).write_text(TOKEN.replace("_", "\\_"))
    op = unplanned(lql, server, f"update PROD-43 --append {TOKEN}")["op"]
    for line in ("attach PROD-43 build.log", "apply plan.json --team PROD", f"push {copy}", f"retry {op}"):
        assert (lql(line).error["subtype"], server.stats["mutations"]) == ("secret_in_text", 0)


def test_the_flag_lifts_a_false_alarm_but_never_sends_the_key(lql, server):
    assert "--allow-secret" in lql(f"comment PROD-43 {TOKEN}").error["hint"]
    lql(f"comment PROD-43 {TOKEN} --allow-secret").ok()
    assert lql(f"comment PROD-43 {KEY} --allow-secret").code == 2
    assert server.issue("PROD-43")["bodies"] == [TOKEN]


def test_a_text_that_holds_one_already_can_be_edited(lql, server):
    server.set("PROD-43", description=f"Leaked: {TOKEN}")
    lql("update PROD-43 --append 'Rotate it'").ok()
    lql(f"update PROD-43 --cut {TOKEN}").ok()
    assert "ghp" not in server.issue("PROD-43")["description"]


@pytest.mark.parametrize(
    "content",
    [
        b"token: \x1b[32m%s\x1b[0m",
        b"https://example.com/?next=%%3Ftoken%%3D%s",
        b"\x1b[01;31m\x1b[K%.4s\x1b[m\x1b[K",
        b"start\n\0\0\0\nK=%s",
        rb'{"out": "TOKEN\t%s"}',
        rb'{"out": "\u001b[32m%s"}',
        rb"\x1b[32m%s",
        rb"token\u003d%s",
        "utf-16",
    ],
)
def test_colours_and_encodings_hide_no_token(lql, server, content):
    token = "ghp_" + "a1B2c3D4e5" * 4
    if content == "utf-16":
        content = f"K={token}".encode(content)
    else:
        content = content % token.encode() + token[4:].encode() * (b"%.4s" in content)
    (lql.cwd / "run.log").write_bytes(content)
    assert lql("attach PROD-43 run.log").error["subtype"] == "secret_in_text"
    assert (lql("comment PROD-43 --file run.log").code, server.stats["mutations"]) == (2, 0)


def test_a_token_in_basic_authorization_is_found(lql):
    header = b64encode(f"x-access-token:ghs_{'aB3dE5' * 6}".encode()).decode()
    assert lql("comment", "PROD-43", f"> Authorization: Basic {header}").error["subtype"] == "secret_in_text"


@pytest.mark.parametrize(
    "spelling", ["AWS_SECRET_ACCESS_KEY={}", "aws_secret_access_key = {}", '"SecretAccessKey": "{}"']
)
def test_the_secret_half_of_an_aws_key_is_found_by_its_name(lql, spelling):
    assert lql("comment", "PROD-43", spelling.format("aB3/dE5+gH" * 4)).error["subtype"] == "secret_in_text"


@pytest.mark.parametrize("form", ["gztar", "zip", "gz"])
def test_a_text_in_an_archive_is_checked(lql, server, form):
    def packed(text):
        (lql.cwd / "run.log").write_text(text)
        (lql.cwd / "a.gz").write_bytes(gzip.compress(text.encode()))
        return "a.gz" if form == "gz" else shutil.make_archive(lql.cwd / "a", form, lql.cwd, "run.log")

    assert lql("attach", "PROD-43", packed(f"key: {KEY}\n" * 9)).error["subtype"] == "secret_in_text"
    lql("attach", "PROD-43", packed("All is well")).ok()


def test_an_archive_that_cannot_be_opened_is_uploaded_as_it_is(lql):
    (lql.cwd / "a.gz").write_bytes(gzip.compress(b"Cut short" * 99)[:-20])
    lql("attach PROD-43 a.gz").ok()


@pytest.mark.parametrize("end", ["\n", "\r\nZw==\r\n", "\\n"])
def test_a_private_key_whose_first_line_was_cut_off_is_found(end):
    assert list(secrets_in("MC4CAQAwBQYDK2VwBCIEI" * 3 + f"{end}-----END OPENSSH " + "PRIVATE KEY-----"))
