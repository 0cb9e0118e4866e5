import pytest

from tests.harness import Cli


@pytest.fixture
def run(lql, server, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    machines = lql, Cli(tmp_path / "elsewhere", server.url)

    def run(command, text, flags="--team PROD", *, name="plan.md", is_elsewhere=False):
        (machines[is_elsewhere].cwd / name).write_text(text, encoding="utf-8")
        return machines[is_elsewhere](f"{command} {name} {flags}")

    return run


@pytest.fixture
def counts(lql):
    def counts(*titles):
        found = [row["title"] for row in lql.json("list --team PROD --state all --limit 200").data]
        return [sum(title.casefold() in each.casefold() for each in found) for title in titles]

    return counts
