import pytest

from lql.audit.redact import redact

FAKE = "x" * 24


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("ship --api-key s3 list", "ship --api-key [redacted] list"),
        ("ship --password='a b' list", "ship --password=[redacted] list"),
        ("env AWS_SECRET_ACCESS_KEY=s3 ship", "env AWS_SECRET_ACCESS_KEY=[redacted] ship"),
        ("aws configure set aws_secret_access_key s3", "aws configure set aws_secret_access_key [redacted]"),
        ("curl -H 'Authorization: Basic s3' a", "curl -H 'Authorization: [redacted]' a"),
        ("curl -H 'X-Api-Key: s3' a", "curl -H 'X-Api-Key: [redacted]' a"),
        ("""curl -d '{"token": "s3"}'""", """curl -d '{"token": [redacted]}'"""),
        ("curl -u ann:s3 a", "curl -u [redacted] a"),
        ("curl 'a?key=s3&b=1'", "curl 'a?key=[redacted]&b=1'"),
        ("psql postgres://ann:s3@db/app", "psql postgres://[redacted]@db/app"),
        ("ship --pwd s3 --pw=s3", "ship --pwd [redacted] --pw=[redacted]"),
        ("ship config set password s3", "ship config set password [redacted]"),
        ("mysql -u ann -ps3", "mysql -u ann -p[redacted]"),
        (f"ship lin_api_{FAKE} ghp_{FAKE} sk-{FAKE}", "ship [redacted] [redacted] [redacted]"),
        ("ship " + "aB3" * 12, "ship [redacted]"),
        ("echo '-----BEGIN RSA PRIVATE KEY-----\ns3", "echo '[redacted]"),
        ("ship --to ann@example.com /home/ann/app", "ship --to [redacted] ~/app"),
        ("ship \x1b[2J\n\u202e\ud83d", "ship \\x1b[2J\\n\\u202e\\ud83d"),
    ],
)
def test_secrets_and_control_characters_are_hidden(text, shown):
    assert redact(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "git show " + "a1" * 20,
        "git push -u origin main",
        "git clone git@example.com:a/b",
        "ship --token --json",
        "npx ship@1.2.3",
    ],
)
def test_ordinary_commands_are_left_alone(text):
    assert redact(text) == text
