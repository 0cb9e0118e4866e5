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
        ("curl 'a?key=s3&b=1'", "curl 'a?key=[redacted]'"),
        ("psql postgres://ann:s3@db/app", "psql postgres://[redacted]/app"),
        ("ship --tokens s3 --api-keys s3", "ship --tokens [redacted] --api-keys [redacted]"),
        ("ship --set-secrets DB=s3,B=s4 --secret-text s5", "ship --set-secrets [redacted] --secret-text [redacted]"),
        ("ship --vars=db=s3,b=s4 -e DB=s5 B=s6 up", "ship --vars=db=[redacted] -e DB=[redacted] up"),
        ("ship 4242-4242-4242-4242 a 078-05-1120 b 415.555.0142", "ship [redacted] a [redacted] b [redacted]"),
        ("ship --pwd s3 --pw=s3", "ship --pwd [redacted] --pw=[redacted]"),
        ("ship config set password s3", "ship config set password [redacted]"),
        ("psql postgres://ann:s/3@db/app", "psql postgres://[redacted]/app"),
        ("psql postgres://ann:s@3@db/app", "psql [redacted]"),
        ("psql -c \"alter user a password 's3'\"", 'psql -c "alter user a password [redacted]"'),
        ("env PASS=s3 KEY=s3 SECRET_KEY_BASE=s3", "env PASS=[redacted] KEY=[redacted] SECRET_KEY_BASE=[redacted]"),
        ("python -c 'api_key = \"s3\"'", "python -c 'api_key = [redacted]'"),
        (
            "curl -H 'X-Auth: s3' --cookie id=s3",
            "curl -H 'X-Auth: [redacted]' --cookie [redacted]",
        ),
        ("curl 'a?X-Amz-Signature=s3'", "curl 'a?X-Amz-Signature=[redacted]'"),
        ("ship --otp 12 -passin s3", "ship --otp [redacted] -passin [redacted]"),
        ("ship --from-literal=db=s3", "ship --from-literal=db=[redacted]"),
        ("ship --connect 'Name=a;AccountKey=s3'", "ship --connect 'Name=a;AccountKey=[redacted]'"),
        ("gh secret set A_B --repo c/d --body s3", "gh secret set [redacted] --repo [redacted] --body [redacted]"),
        (f"ship whsec_{FAKE} hvs.{FAKE} ya29.{FAKE}", "ship [redacted] [redacted] [redacted]"),
        ("ls projects/-Users-ann-app", "ls projects/~-app"),
        ("mysql -u ann -ps3", "mysql -u ann -p[redacted]"),
        (f"ship lin_api_{FAKE} ghp_{FAKE} sk-{FAKE}", "ship [redacted] [redacted] [redacted]"),
        ("ship kwzjqubtrena HxaQeYtzOrba", "ship [redacted] [redacted]"),
        ("git show " + "a1" * 20, "git show [redacted]"),
        ("ship arn:aws:ec2::123456789012:a qXzRtYbNmKpLwVcD", "ship [redacted] [redacted]"),
        ("git log --author 'Ann Lee' --author @me", "git log --author [redacted] --author @me"),
        ("ship " + "aB3" * 12, "ship [redacted]"),
        ("echo '-----BEGIN RSA PRIVATE KEY-----\ns3", "echo '[redacted]"),
        ("ship --to ann@example.com /home/ann/app", "ship --to [redacted] ~/app"),
        ("ls /c/Users/ann/a /mnt/c/Users/ann/a /var/home/ann/a", "ls ~/a ~/a ~/a"),
        (r"ls 'C:\\Users\\Ann Lee\\a' c:/users/ann/a projects/C--Users-ann-app", r"ls '~\\a' ~/a projects/~-app"),
        ("ssh root@203.0.113.7 ann@box ann@[::1] 203.0.113.7", "ssh [redacted] [redacted] [redacted] [redacted]"),
        ("ship db -u ann -p s3", "ship db -u ann -p [redacted]"),
        ("ship db -pS3 -p=s3 -p 'a b'", "ship db -p[redacted] -p=[redacted] -p [redacted]"),
        ("ship db -pportland", "ship db -p[redacted]"),
        ("go run ./cmd/ship db -p s3", "go run ./cmd/ship db -p [redacted]"),
        ("ship -var='db_password=a&b c' --fast", "ship -var='db_password=[redacted]' --fast"),
        ("ship --token=a'b c'd\\ e&& ls", "ship --token=[redacted]&& ls"),
        ("A_TOKEN=s3;ship up; A_PASS=s;3", "A_TOKEN=[redacted];ship up; A_PASS=[redacted]"),
        ("can't use token=s3 here", "can't use token=[redacted] here"),
        ('ship -f "config[secret]=s3" -f a[pin]=s3', 'ship -f "config[secret]=[redacted]" -f a[pin]=[redacted]'),
        ("ship PGPASS=s3 smtpPw=s3 db.creds.a=s3", "ship PGPASS=[redacted] smtpPw=[redacted] db.creds.a=[redacted]"),
        ("ship variable set SMTP_PASS s3", "ship variable set SMTP_PASS [redacted]"),
        ("ship -x=a_key=s3 -backend-config=b", "ship -x=a_key=[redacted] -backend-config=b"),
        ("ping 2001:db8::8a2e:7334 ip=2a02:1:2:3:4:5:6:7", "ping [redacted] ip=[redacted]"),
        ("ship ann%2Bb%40example.com %2FUsers%2Fann", "ship [redacted] [redacted]"),
        ("ship \x1b[2J\n\u202e\ud83d", "ship \\x1b[2J\\n\\u202e\\ud83d"),
    ],
)
def test_secrets_and_control_characters_are_hidden(text, shown):
    assert redact(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "git push -u origin main",
        "ship 2026-01-31 31-01-2026 2026-01-31-12-30 1.22.333 10-20 --fast --sort=age",
        "git clone git@example.com:a/b",
        "ship --token --json",
        "npx ship@1.2.3",
        "curl http://db:8080/@acme/ship",
        "git checkout -b a=b",
        "git log -p main stash@{0}",
        "mkdir -p build",
        "ship postgresql subscriptions xcodebuild",
        "docker run -p 8080:80 app@sha256:1",
        "find . -path a -print",
        "npx ship@latest http://127.0.0.1:80",
        'ship --token ""',
        "pytest a.py::test_b add::face 12:30:45",
        "ship bypass=1 keyboard=2 path=3 author=4",
    ],
)
def test_ordinary_commands_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ('gh secret set SMTP_HOST "a b!" --repo c/d', 'gh secret set [redacted] "[redacted]" --repo [redacted]'),
        ("gh secret set DB_NAME --force MY_WORD", "gh secret set [redacted] --force [redacted]"),
        ("cargo login '$unny'", "cargo login [redacted]"),
        ("cargo login $TOKEN", "cargo login $TOKEN"),
        ("mysql --user mysql -phunter", "[redacted] --user [redacted] -p[redacted]"),
        ("cargo login hunter", "cargo login [redacted]"),
        ("vault kv put app db=hunter", "vault kv [redacted] [redacted] [redacted]"),
        ("kubectl create secret generic db -n prod", "kubectl create secret [redacted] [redacted] -n [redacted]"),
        ("gh pr view 7 --json title", "gh pr view 7 --json title"),
    ],
)
def test_a_command_that_handles_secrets_shows_no_operand(command, shown):
    assert redact(command) == shown


def test_what_a_line_hides_is_hidden_in_its_message():
    assert redact("Green cannot use --green-light", "PASS=green ship") == "[redacted] cannot use --green-light"


def test_a_continued_line_keeps_its_backslashes():
    line = "ship \\\n  --password \\\n  s3 \\\n  --wait"
    assert redact(line, keep_lines=True) == line.replace("s3", "[redacted]")
