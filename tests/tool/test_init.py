def test_init_checks_the_names_and_keeps_an_existing_file(lql):
    assert lql("init --team PRDO").error["subtype"] == "unknown_name"
    lql("init --team ENG --project Tokamak --label infra").ok()
    assert lql("init --team PROD").error["subtype"] == "already_exists"
    context = lql.json("context").data
    assert (context["team"], context["project"], context["labels"]) == ("ENG", "Tokamak", ["infra"])
    assert "not checked" in lql("init --team PROD --overwrite", env={"LINEAR_API_KEY": None}).ok().err
    assert lql("list").toon["team"] == "PROD"


def test_init_never_replaces_a_policy(lql):
    (lql.cwd / ".lql.toml").write_text("[policy]\nmax_batch = 1\n")
    assert "holds a policy" in lql("init --team PROD --overwrite").error["message"]
