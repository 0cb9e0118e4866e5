"""The releases of a source, which are its git tags."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from lql.errors import Fault, LqlError
from lql.host.programs import Finished, Programs
from lql.tool.upgrade import versions
from lql.tool.upgrade.source import SITE, Source

_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class Release(NamedTuple):
    version: str
    tag: str
    repository: str


def newest(source: Source, programs: Programs) -> Release | None:
    """It fails only if no repository answers: a clone can stand in for an origin that is out of reach."""
    found: list[Release] = []
    repositories, problems = _repositories(source, programs), []
    for repository in repositories:
        listing = _git(programs, "ls-remote", "--tags", "--refs", "--", repository)
        if not listing.ok:
            problems.append(f"{repository}: {listing.first_error}")
        tags = [line.partition("\trefs/tags/")[2] for line in listing.out.splitlines()]
        found += [Release(tag.removeprefix("v"), tag, repository) for tag in tags]
    if len(problems) == len(repositories):
        hint = "Check the network and git's access to that repository, then run: lql upgrade"
        raise LqlError(Fault.CANNOT_UPGRADE, without_login(f"Cannot list the tags of {problems[0]}"), hint=hint)
    releases = [release for release in found if versions.numbers(release.version)]
    return max(releases, key=lambda release: versions.numbers(release.version) or (), default=None)


def without_login(text: str) -> str:
    """An origin's URL may hold a token."""
    return re.sub(r"(https?://)[^/\s]*@", r"\1", text)


def _repositories(source: Source, programs: Programs) -> list[str]:
    """A clone's origin comes first, so that it wins a tie and the upgraded copy goes on following it."""
    if not source.is_folder:
        return [source.url]
    clone = Path(url2pathname(urlsplit(source.url).path))
    if not (clone / ".git").exists():
        raise LqlError(Fault.CANNOT_UPGRADE, f"This copy was installed from {clone}, which is not a git clone.")
    origin = _git(programs, f"--git-dir={clone / '.git'}", "config", "--local", "remote.origin.url")
    return [as_url(origin.out, clone), source.url] if origin.ok else [source.url]


def as_url(remote: str, clone: Path) -> str:
    """git also takes a path or `host:path` for a remote; installers take only URLs."""
    if "://" in remote:
        return remote
    if over_ssh := re.fullmatch(r"([^/:]{2,}):/?(.*)", remote):
        return f"ssh://{over_ssh[1]}/{over_ssh[2]}"
    return (clone / remote).resolve().as_uri()


def _git(programs: Programs, *arguments: str) -> Finished:
    # Not in the caller's folder, whose repository could redirect the URL or name a program to run.
    return programs.within(Path(SITE.anchor), **_NO_PROMPTS).run(
        ["git", "-c", "credential.interactive=false", *arguments]
    )
