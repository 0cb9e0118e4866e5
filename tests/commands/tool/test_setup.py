import json


def test_whoami_and_auth_status(lql):
    assert lql("whoami").out == lql("auth status").out
    assert lql("whoami").toon["email"] == "alice@example.com"


def failed_check(run):
    assert run.code == 3
    return [row["check"] for row in json.loads(run.out)["data"] if not row["ok"]]


def test_doctor_stops_at_the_check_that_fails(lql):
    assert all(row["ok"] for row in lql.json("doctor").data)
    assert failed_check(lql.json("doctor", env={"LINEAR_API_KEY": None})) == ["key"]
    assert failed_check(lql.json("doctor", env={"LINEAR_API_KEY": "wrong"})) == ["api"]
    (lql.cwd / ".lql.toml").write_text('team = "PROD"\nlabels = ["nonesuch"]')
    assert failed_check(lql.json("doctor")) == ["context"]
    lql.configure("[defaults")
    assert failed_check(lql.json("doctor")) == ["config"]


def test_init_checks_the_names_and_keeps_an_existing_file(lql):
    assert lql("init --team PRDO").error["subtype"] == "unknown_name"
    lql("init --team ENG --project Tokamak --label infra").ok()
    assert lql("init --team PROD").error["subtype"] == "already_exists"
    context = lql.json("context").data
    assert (context["team"], context["project"], context["labels"]) == ("ENG", "Tokamak", ["infra"])
    lql("init --team PROD --overwrite", env={"LINEAR_API_KEY": None}).ok()
    assert lql("list").toon["team"] == "PROD"
