from collections import Counter
from datetime import datetime, timedelta
from statistics import mean, median
from zoneinfo import ZoneInfo

import pytest


def issues(server):
    parts = "identifier estimate dueDate createdAt startedAt completedAt"
    return server.gql(f"{{issues(first:250){{nodes{{{parts}}}}}}}")["issues"]["nodes"]


def days(issue, start):
    return (datetime.fromisoformat(issue["completedAt"]) - datetime.fromisoformat(issue[start])) / timedelta(1)


@pytest.mark.parametrize(
    ("period", "name"),
    [("day", str), ("week", lambda day: str(day - timedelta(day.weekday()))), ("month", lambda day: str(day)[:7])],
)
def test_dates_are_grouped_in_the_users_zone_and_in_time_order(lql, server, period, name):
    lql.clock = type(lql.clock)(zone := ZoneInfo("Pacific/Auckland"))
    wanted = Counter(name(datetime.fromisoformat(each["createdAt"]).astimezone(zone).date()) for each in issues(server))
    rows = lql.json(f"list --state all --group-by created:{period}").data
    assert [(row["created"], row["count"]) for row in rows] == sorted(wanted.items())


@pytest.mark.parametrize("group", ["created:year", "assignee:week", "created:"])
def test_a_period_that_means_nothing_is_refused(lql, group):
    assert lql(f"list --group-by {group}").error["param"] == "--group-by"


def test_a_mean_and_a_median_are_over_those_that_have_a_value(lql, server):
    points = [each["estimate"] for each in issues(server) if each["estimate"] is not None]
    found = lql.json("list --state all --avg estimate --median estimate").data
    assert (found["avg_estimate"], found["median_estimate"]) == (round(mean(points), 2), median(points))
    assert lql.json("list --estimate none --avg estimate").data["avg_estimate"] is None


def test_the_grand_total_counts_each_issue_once_and_is_never_cut(lql):
    whole = lql.json("list --sum estimate --median estimate").data
    assert lql("list --group-by labels --sum estimate --median estimate --limit 1").toon["total"] == whole


def test_durations_are_of_completed_issues_unless_the_line_says_otherwise(lql, server):
    done = [each for each in issues(server) if each["completedAt"]]
    shown = lql("list --median lead_time").toon
    assert (shown["state"], shown["count"]) == ("completed", len(done))
    assert shown["median_lead_time"] == pytest.approx(median(days(each, "createdAt") for each in done), abs=0.01)
    longest = sorted(done, key=lambda each: -days(each, "createdAt"))
    assert lql.json("list --sort lead_time --limit 1").ids == [longest[0]["identifier"]]
    assert len(lql.json("list --where 'lead_time >= 0h'").ids) == len(done)
    assert sum(row["count"] for row in lql.json("list --group-by completed:week").data) == len(done)


def test_cycle_time_runs_from_the_start_and_age_from_creation(lql):
    lql("start PROD-43").ok()
    lql("close PROD-43").ok()
    assert lql.json("view PROD-43 --fields cycle_time,age").data == {
        "cycle_time": 0,
        "age": pytest.approx(4.5, abs=0.5),
    }
    ages = [row["age"] for row in lql.json("list --where 'age > 2w' --sort age").data]
    assert ages == sorted(ages, reverse=True)
    assert ages[-1] > 14


def test_finishing_on_the_due_day_is_not_late(lql):
    for issue, due in (("PROD-43", "yesterday"), ("PROD-14", "today")):
        lql(f"close {issue} --due {due}").ok()
    among = "id in (PROD-43, PROD-14) and"
    assert lql.json("list", "--where", f"{among} completed > due").ids == ["PROD-43"]
    assert lql.json("list", "--where", f"{among} completed = due").ids == ["PROD-14"]
    assert lql("update PROD-14 --priority 1 --expect 'completed > due'").error["subtype"] == "expectation_failed"
    lql("update PROD-43 --priority 1 --expect 'completed > due'").ok()


@pytest.mark.parametrize("operator", ["<", "<=", ">", ">="])
def test_a_cycles_word_compares_as_its_number_does(lql, server, operator):
    for issue, cycle in (("PROD-43", "next"), ("PROD-14", "previous"), ("PROD-19", "1")):
        lql(f"update {issue} --cycle {cycle}").ok()
    now = lql.json("cycle view --team PROD").data["number"]
    for word, number in (("previous", now - 1), ("current", now), ("next", now + 1)):
        for form in ("cycle {} {}", "not cycle {} {}"):
            by_word, by_number = (
                lql.json("list", "--team", "PROD", "--where", form.format(operator, each)).ids
                for each in (word, number)
            )
            assert by_word == by_number


def test_a_total_asks_for_full_pages_of_only_what_it_needs(lql, server):
    server.reset(issues=600)
    lql("list --state all --group-by labels,assignee --median lead_time --sum estimate").ok()
    assert server.stats["requests"] == 3
    assert "title" not in server.stats["operations"][0]["query"]


def test_a_total_of_closed_issues_says_that_it_leaves_the_archived_out(lql):
    assert lql("list --group-by completed:month").toon["archived"] == "left out"
    assert "archived" not in {*lql("list --state Done --count --include-archived").toon, *lql("list --count").toon}


def test_a_range_of_days_has_its_last_day_whole(lql):
    age = int(lql.json("view PROD-42 --fields age").data["age"])
    assert "PROD-42" in lql.json(f"list --all --where 'age = {age - 1}..{age}'").ids


def test_since_means_completed_since_in_a_total_of_finished_work(lql):
    lql(f"update {lql.json('list --state Done --sort completed:asc').ids[0]} --title Touched").ok()
    assert lql.json("list --since 5min --avg lead_time").data["count"] == 0


@pytest.mark.parametrize("total", ["--sum estimate", "--count", "--group-by created:month"])
def test_a_total_does_not_pass_over_last(lql, total):
    assert lql(f"list --last 2 {total}").error["subtype"] == "conflicting_arguments"


def test_two_dates_differ_only_where_both_are_set(lql):
    lql("close PROD-43 --due 2020-01-01").ok()
    either = lql.json("list --all --where 'completed < due or completed > due'").ids
    assert set(lql.json("list --all --where 'completed != due'").ids) == set(either) >= {"PROD-43"}
