import pytest

from lql.issues.likeness import stem


@pytest.mark.parametrize(
    "forms",
    [
        "retry retries retrying retried",
        "log logs logging",
        "cache cached caches",
        "fail fails failure",
        "crash crashes",
    ],
)
def test_the_forms_of_a_word_have_one_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_other_forms_are_found_in_the_same_request_and_open_issues_come_first(lql, server):
    server.set("PROD-42", title="Walrus ferry")
    server.set("PROD-43", title="Count the walrus ferries")
    server.set("PROD-40", title="Walrus ferret")
    lql("close PROD-42").ok()
    before = server.stats["requests"]
    assert [row["id"] for row in lql("search 'walrus ferry'").toon["issues"]] == ["PROD-43", "PROD-42"]
    assert server.stats["requests"] == before + 1
    assert lql.json("search 'walrus ferry' --exact").ids == ["PROD-42"]
    lql("reopen PROD-42").ok()
    run = lql.json("search 'walrus ferry'")
    assert (run.ids, "PROD-43 'Count the walrus ferries'" in run.err) == (["PROD-42"], True)


def test_a_sentence_finds_the_nearest_and_says_so_but_never_as_bare_identifiers(lql):
    line = "search 'my password link had expired when I clicked it'"
    assert lql.json(line).ids[0] == "PROD-7"
    assert "nearest" in lql(line).out
    assert "PROD-7" not in lql(f"{line} --team ENG").out
    assert lql(f"{line} -o ids").ok().out == ""
    assert lql.json(f"{line} --count").data == {"count": 0}


def test_a_hit_shows_the_passage_of_its_description_or_comment(lql, server):
    server.set("PROD-43", description="Long ago. " * 80 + "The zebra crossing is unlit. " + "Much later. " * 80)
    assert lql.json("search zebra").data[0]["match"].startswith("…The zebra crossing is unlit.")
    assert lql.json("search 'three customers'").data[0]["match"].startswith("Three customers reported")


def test_create_names_a_similar_issue_that_lacks_some_of_the_words(lql):
    assert "PROD-7" in lql("create 'Expired password reset link on mobile' --team PROD").ok().err


def test_the_hits_of_a_search_can_go_back_to_apply(lql):
    lql("apply -", input=lql("search 'three customers' --json").ok().out).ok()


def test_and_joins_words_and_a_mixed_search_gets_its_condition(lql):
    both = lql.json("create 'Kiwi mango crash' --team ENG").data["id"]
    assert lql.json("search 'kiwi AND crash' --exact").ids == [both]
    for text in ("kiwi AND (crash OR slow)", "(kiwi OR papaya)"):
        assert both in lql.follow(lql("search", text).error["hint"]).ok().out


@pytest.fixture
def kiwis(lql):
    """The first has the phrase "will not fix", and the second only its words."""
    texts = ("We will not fix this.", "It is not billed. We will fix it.")
    return [lql.json(f"create 'Kiwi {at}' --team ENG --force -d '{text}'").data["id"] for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("line", "found"),
    [
        (["list", "--where", 'title ~ kiwi and text contains "will not fix"'], [0]),
        (["list", "--where", 'title ~ kiwi and text ~ "will not fix"'], [0, 1]),
        (["search", '"will not fix" OR papaya'], [0]),
        (["search", "kiwi will fix OR papaya"], [0, 1]),
        (["search", 'kiwi -"will not fix"'], [1]),
        (["search", 'kiwi NOT "will not fix"'], [1]),
    ],
)
def test_a_phrase_stays_whole(lql, kiwis, line, found):
    assert sorted(lql.json(*line).ids) == [kiwis[at] for at in found]


def test_a_write_does_not_choose_between_a_phrase_and_its_words(lql, kiwis):
    assert "text contains" in lql("cancel", "--where", 'text ~ "will not fix"').error["hint"]


def test_jq_finds_a_match_of_null_where_the_title_has_every_word(lql):
    assert set(lql("search 'sessions table' --jq '.[].match'").ok().out.split()) == {"null"}


def test_an_excluded_word_is_looked_for_in_comments_too(lql, kiwis):
    lql(f"comment {kiwis[0]} 'A zebrafish trace'").ok()
    assert lql.json("search 'kiwi -zebrafish'").ids == kiwis[1:]
