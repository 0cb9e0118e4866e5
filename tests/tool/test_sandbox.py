import signal

from tests.harness import finish

NO_KEY = {"LINEAR_API_KEY": None}


def test_the_sandbox_needs_no_key_says_what_it_is_and_remembers_until_reset(lql, server):
    run = lql.json("create Local --team PROD --sandbox", env=NO_KEY)
    assert run.err.startswith("sandbox: ")
    assert lql.json("view PROD-45", env={"LQL_SANDBOX": "1"}).data["title"] == "Local"
    assert lql("--sandbox list --nonesuch").err.startswith("sandbox: ")
    lql("sandbox reset").ok()
    assert lql("--sandbox view PROD-45").error["type"] == "not_found"
    assert lql.json("--sandbox log").data == []
    assert server.stats["requests"] == 0


def test_files_travel_in_process_too(lql):
    (lql.cwd / "a.txt").write_text("hello")
    lql("--sandbox attach PROD-43 a.txt").ok()
    assert lql.json("--sandbox download PROD-43").data[0]["bytes"] == 5


def test_parallel_first_runs_all_succeed(lql):
    running = [lql.start(f"--sandbox create Issue{number} --team PROD --jq .id") for number in range(4)]
    assert {finish(each).ok().out for each in running} == {f"PROD-{number}\n" for number in range(45, 49)}


def test_serve_prints_its_url_and_ends_quietly(lql):
    serving = lql.start("sandbox serve")
    url = serving.stdout.readline().decode().strip()
    lql("create Served --team PROD", env={"LINEAR_API_URL": url}).ok()
    serving.send_signal(signal.SIGINT)
    assert serving.wait(30) == 130
    assert len(serving.communicate()[1].splitlines()) == 1
    assert lql.json("--sandbox view PROD-45").data["title"] == "Served"


def test_a_reset_adds_generated_objects(lql):
    def counts():
        return [
            lql.json(f"--sandbox {line} --count").data["count"]
            for line in ("list --state all", "teams", "labels", "project list")
        ]

    before = counts()
    lql("sandbox reset --issues 4 --teams 1 --labels 2 --projects 3").ok()
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [4, 1, 2, 3]


def test_a_damaged_sandbox_points_to_reset(lql):
    lql("--sandbox list").ok()
    for path in lql.home.rglob("sandbox/*"):
        if path.is_file():
            path.write_text("Not a workspace")
    assert "sandbox reset" in lql("--sandbox list").error["hint"]
