import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from lql.sandbox.errors import SandboxError
from lql.sandbox.workspace import Sandbox
from tests.sandbox.harness import Api, encode, names, refused
from tests.sandbox.test_schema import node_type, selection_of_everything

CREATE = 'mutation($team: String!) { issueCreate(input: {teamId: $team, title: "Racing"}) { success } }'
RACING = 'filter: {title: {eq: "Racing"}}'
WRITER = """
import sys, pathlib
from lql.sandbox.workspace import Sandbox
sandbox, body = Sandbox(pathlib.Path(sys.argv[1])), sys.stdin.buffer.read()
for _ in range(10):
    assert b'"success":true' in sandbox.handle("POST", "/graphql", {}, body).body
"""


@pytest.fixture
def api(tmp_path):
    return Api(Sandbox(tmp_path))


def test_parallel_processes_seed_once_and_lose_no_write(api, tmp_path):
    body, folder = encode(CREATE, team=api.id_of("teams", "Product")), tmp_path / "unseeded"
    with ThreadPoolExecutor(4) as pool:
        command = [sys.executable, "-c", WRITER, folder]
        list(pool.map(lambda _: subprocess.run(command, input=body, check=True), range(4)))
    assert sorted(Api(Sandbox(folder)).identifiers(RACING)) == [f"PROD-{number}" for number in range(45, 85)]


def test_parallel_threads_lose_no_write(api, tmp_path):
    team, other = api.id_of("teams", "Product"), Api(Sandbox(tmp_path))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda writer: writer.get(CREATE, team=team), [api, other] * 20))
    assert len(set(api.identifiers(RACING))) == 40


def test_a_loaded_workspace_sees_the_edits_deletions_and_resets_of_another(api, tmp_path):
    other, selection = Api(Sandbox(tmp_path)), "title attachments { nodes { id } }"
    original = api.issue("PROD-42", selection)
    other.update("issue", "PROD-42", title="Edited")
    other.get("mutation($id: String!) { attachmentDelete(id: $id) { success } }", **original["attachments"]["nodes"][0])
    assert api.issue("PROD-42", selection) == {"title": "Edited", "attachments": {"nodes": []}}
    other.sandbox.reset()
    assert api.issue("PROD-42", selection) == original


def test_extras_come_on_top_of_the_seed_with_distinct_names(api):
    api.sandbox.reset(issues=30, teams=70, labels=200, projects=70)
    for root, count in (("teams", 72), ("projects", 73), ("issueLabels", 208)):
        assert len(names(api.get(f"{{ {root}(first: 250) {{ nodes {{ name }} }} }}"))) == count
    assert len(api.identifiers("includeArchived: true")) == 84


def test_a_deleted_objects_id_stays_taken_for_other_processes(api, tmp_path):
    id_ = api.create("comment", issueId="PROD-43", body="Once")["id"]
    api.call("commentDelete", id_)
    for reader in (api, Api(Sandbox(tmp_path))):
        with refused("conflict on insert"):
            reader.create("comment", id=id_, issueId="PROD-43", body="Twice")


def test_a_workspace_stored_by_version_0_1_0_opens_whole(api, tmp_path):
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite3")) as db:
        db.executescript(Path(__file__).with_name("stored_by_0_1_0.sql").read_text(encoding="utf-8"))
    for root in ("issues", "projects", "teams", "users", "issueLabels", "documents", "initiatives", "comments"):
        assert api.nodes(f"{root}(first: 8)", selection_of_everything(node_type(root), 1))
    assert api.issue("PROD-45", "title description") == {"title": "Kept", "description": "A body"}
    api.create("comment", issueId="PROD-45", body="Still writable")
    assert api.update("issue", "PROD-45", "estimate", estimate=3) == {"estimate": 3}


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("not a database" * 20), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: execute(path, "UPDATE records SET content = '{'"), "damaged"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer version"),
    ],
)
def test_an_unreadable_file_is_explained_and_reset_replaces_it(api, tmp_path, spoil, message):
    api.sandbox.reset()
    spoil(tmp_path / "workspace.sqlite3")
    with pytest.raises(SandboxError, match=f"{message}.*lql sandbox reset"):
        api.issue("PROD-42", "id")
    api.sandbox.reset()
    assert api.issue("PROD-42", "number") == {"number": 42}


def test_an_unusable_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SandboxError, match="Cannot use the sandbox"):
        Sandbox(tmp_path / "file").reset()
