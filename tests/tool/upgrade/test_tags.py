from pathlib import Path

import pytest

from lql.errors import LqlError
from lql.host.process import this_process
from lql.tool.upgrade import tags, versions
from lql.tool.upgrade.source import Source
from tests.tool.upgrade.copies import git, repository


def newest(source, **variables):
    return tags.newest(source, this_process().programs.within(Path.cwd(), **variables))


@pytest.mark.parametrize(
    ("release", "running", "newer"),
    [
        ("0.10.0", "0.9.0", True),
        ("0.9.0", "0.10.0", False),
        ("1.0", "1.0.0", False),
        ("1.0.0", "1.0.0rc1", True),
        ("1.0.0", "1.0.0.dev3", True),
        ("1.0.0", "1.0.0.post1", False),
        ("1.0.0", "1.1.0.dev0", False),
        ("2.0.0rc1", "1.0.0", False),
        ("20270131", "1.0.0", False),
        ("9.9.9; echo", "1.0.0", False),
    ],
)
def test_versions_are_ordered_by_number(release, running, newer):
    assert versions.is_newer(release, running) is newer


def test_the_newest_release_is_the_highest_final_tag(tmp_path):
    url = repository(tmp_path, "v0.9.0", "0.10.0", "v1.0.0rc1", "nightly").as_uri()
    assert newest(Source(url)) == ("0.10.0", "0.10.0", url)


def test_a_clone_follows_its_origin_and_stands_in_for_it(tmp_path):
    origin, clone = repository(tmp_path / "origin", "v1.0.0"), tmp_path / "my clone"
    git(tmp_path, "clone", origin, clone)
    source = Source(clone.as_uri(), is_folder=True)
    assert newest(source).repository == origin.as_uri()
    git(origin, "tag", "v1.1.0")
    assert newest(source).version == "1.1.0"
    origin.rename(tmp_path / "gone")
    assert newest(source) == ("1.0.0", "v1.0.0", clone.as_uri())


def test_the_callers_repository_is_never_taken_for_the_source(tmp_path):
    callers, clone = repository(tmp_path / "callers", "v7.0.0"), repository(tmp_path / "clone", "v1.0.0")
    git(callers, "remote", "add", "origin", callers)
    in_hook = {"GIT_DIR": str(callers / ".git")}  # as in a git hook
    assert newest(Source(clone.as_uri(), is_folder=True), **in_hook).version == "1.0.0"
    (callers / "unpacked").mkdir()
    with pytest.raises(LqlError, match="not a git clone"):
        newest(Source((callers / "unpacked").as_uri(), is_folder=True), **in_hook)


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("git@example.com:me/lql.git", "ssh://git@example.com/me/lql.git"),
        ("https://example.com/me/lql", "https://example.com/me/lql"),
        ("../up stream", "file:///clones/up%20stream"),
    ],
)
def test_a_remote_becomes_a_url(remote, url):
    assert tags.as_url(remote, Path("/clones/lql")) == url


def test_a_token_in_a_url_is_not_shown():
    assert tags.without_login("git+https://me:token@example.com/lql@v1.0") == "git+https://example.com/lql@v1.0"
