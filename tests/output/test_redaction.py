import pytest

from lql.output.redaction import redact

LONG_KEY = "lin_api_SeCrEt0123456789abcdefghijABCDEFGHIJ0123"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"{LONG_KEY} and {LONG_KEY}.", "[key] and [key]."),
        (f"'{LONG_KEY[:30]}...", "'[key]..."),
        (f"...{LONG_KEY[20:].upper()} İ", "...[key] İ"),
        ("lin_api_ keys, 0123456789", "lin_api_ keys, 0123456789"),
    ],
)
def test_any_long_piece_of_the_key_is_replaced(text, shown):
    assert redact(text, LONG_KEY) == shown


@pytest.mark.parametrize(
    "line",
    [
        f"update PROD-42 --priority LINEAR_API_KEY={LONG_KEY}",
        f"issue comment PROD-42 '{LONG_KEY} is what I was given by the admin yesterday'",
        f"list --team {LONG_KEY}",
        "view PROD-43 --jq .title[8:19]",
        "view PROD-43 --jq .title|@base64|@base64d|.[20:31]",
        "view PROD-43 --format table",
    ],
)
def test_no_part_of_the_key_survives_shortening_or_folding(lql, server, line):
    server.set("PROD-43", title=LONG_KEY)
    run = lql(line, env={"LINEAR_API_KEY": LONG_KEY})
    printed = (run.out + run.err).lower()
    assert printed
    assert not [start for start in range(8, 40) if LONG_KEY[start : start + 8].lower() in printed]
