import json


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
