import json
from pathlib import Path

import pytest

from lql.host.http import Response

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def test_a_link_is_attached_once_and_can_be_renamed(lql, server):
    lql("attach PROD-43 https://example.com/1").ok()
    assert lql.json("attach PROD-43 https://example.com/1").data["changes"] == []
    lql("attach PROD-43 https://example.com/1 --title Fix").ok()
    assert server.issue("PROD-43")["attachments"] == [{"url": "https://example.com/1", "title": "Fix"}]


def test_an_upload_is_private_and_comes_back_whole(lql, server):
    (lql.cwd / "shot.png").write_bytes(PNG)
    lql("attach PROD-43 shot.png --dry-run").ok()
    assert server.stats["uploads"] == 0
    lql("attach PROD-43 shot.png").ok()
    (upload,) = [each for each in server.stats["operations"] if "fileUpload" in each["fields"]]
    assert False in upload["variables"].values()
    (row,) = lql.json("download PROD-43 --agent worker").data
    assert Path(row["path"]).read_bytes() == PNG
    assert Path(row["path"]).parent == Path(lql("scratch --agent worker").out.strip())


def uploaded(lql):
    (lql.cwd / "shot.png").write_bytes(PNG)
    return lql.json("attach PROD-40 shot.png").data["url"]


def test_download_gives_safe_names_and_leaves_other_hosts_alone(lql, server):
    lql("comment", "PROD-43", f"![../../.bashrc]({uploaded(lql)}) and https://example.com/other.png").ok()
    (row,) = lql.json("download PROD-43").data
    assert Path(row["path"]).name == "bashrc.png"
    assert Path(row["path"]).is_relative_to(lql.home / ".local/state/lql/scratch")


def test_the_key_does_not_follow_a_redirect(lql, server):
    server.fault("redirect", match="asset", location=uploaded(lql))
    run = lql.json("download PROD-40")
    # The sandbox serves a file only to a caller with a key, so this refusal shows that none came along.
    assert "HTTP 401" in json.loads(run.out)["data"][0]["error"]
    assert run.code == 1


def test_a_missing_file_sends_nothing(lql, server):
    assert (lql("attach PROD-43 absent.png").error["subtype"], server.stats["requests"]) == ("unreadable_file", 0)


def test_a_changed_file_is_not_taken_for_an_earlier_attempt(lql, server):
    (lql.cwd / "a.txt").write_text("old")
    server.fault("rate_limit", match="attachmentCreate", seconds=900)
    assert lql("attach PROD-43 a.txt").code == 4
    (lql.cwd / "a.txt").write_text("new")
    lql("attach PROD-43 a.txt").ok()
    assert [Path(row["path"]).read_text() for row in lql.json("download PROD-43").data] == ["new"]


def test_detach_takes_a_url_or_a_title_and_can_be_undone(lql, server):
    for number in (1, 2):
        lql(f"attach PROD-43 https://example.com/{number} --title 'Fix {number}'").ok()
    before = server.issue("PROD-43")["attachments"]
    op = lql.json("detach PROD-43 https://example.com/1 'fix 2'").data["op"]
    assert server.issue("PROD-43")["attachments"] == []
    lql(f"undo {op}").ok()
    assert sorted(server.issue("PROD-43")["attachments"], key=str) == sorted(before, key=str)


def test_detach_removes_nothing_unless_each_word_names_one_attachment(lql, server):
    for number in (1, 2):
        lql(f"attach PROD-43 https://example.com/{number} --title Fix").ok()
    assert lql("detach PROD-43 Fix").error["subtype"] == "ambiguous_name"
    assert "https://example.com/2" in lql("detach PROD-43 https://example.com/1 example").error["message"]
    assert len(server.issue("PROD-43")["attachments"]) == 2


def test_attach_puts_a_private_upload_in_the_text(lql, server):
    (lql.cwd / "shot [1].png").write_bytes(b"\x89PNG")
    (lql.cwd / "trace.txt").write_text("A trace")
    lql("comment", "PROD-43", "See", "--attach", "shot [1].png").ok()
    lql("comment PROD-43 --attach trace.txt").ok()
    made = lql.json("create Crash --team PROD -d Steps --attach trace.txt").data["id"]
    with_text, alone = server.issue("PROD-43")["bodies"]
    assert with_text.startswith("See\n\n![shot \\[1\\].png](http")
    assert alone.startswith("[trace.txt](http")
    assert [row["bytes"] for row in lql.json(f"download {made}").data] == [len("A trace")]


def test_a_write_that_is_refused_or_dry_uploads_nothing(lql, server):
    (lql.cwd / "trace.txt").write_text("A trace")
    lines = ["create A --team PROD --label Nonesuch", "comment PROD-999 Hi", "comment PROD-43 Hi --dry-run"]
    assert [lql(f"{line} --attach trace.txt").code for line in lines] == [2, 1, 0]
    assert server.stats["mutations"] == 0


def test_undo_puts_back_what_an_integration_stored_in_an_attachment(lql, server):
    stored = {"url": "https://example.com/7", "subtitle": "Open", "metadata": {"number": 7}}
    made = stored | {"issueId": "PROD-43", "title": "A change"}
    server.gql("mutation($i:AttachmentCreateInput!){attachmentCreate(input:$i){success}}", i=made)
    lql("undo", lql.json("detach PROD-43 https://example.com/7").data["op"]).ok()
    found = server.gql('{issue(id:"PROD-43"){attachments{nodes{url subtitle metadata}}}}')
    assert found["issue"]["attachments"]["nodes"] == [stored]


@pytest.mark.parametrize(("location", "said"), [("/again", "without end"), ("ftp://localhost/a", "neither https")])
def test_a_download_follows_only_a_sound_redirect(lql, server, location, said):
    (lql.cwd / "a.txt").write_text("hello")
    lql("attach PROD-43 a.txt").ok()
    send = server.transport(lql.clock)
    moved = Response(302, {"location": location}, b"")
    lql.transport = lambda method, *rest: moved if method == "GET" else send(method, *rest)
    run = lql("download PROD-43")
    assert run.code != 0
    assert said in run.out + run.err
