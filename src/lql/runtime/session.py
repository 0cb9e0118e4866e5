"""What a handler works with. Each costly part is made, and imported, on first use."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lql.errors import Fault, LqlError
from lql.grammar.request import Request
from lql.host.http import Transport
from lql.host.machine import Host
from lql.model.command import AGAIN, ALLOW_SECRET, DRY_RUN, GLOBAL_OPTIONS, Aliases, Catalog, Command
from lql.model.kind import Kind
from lql.model.options import Given, Option
from lql.model.results import Default
from lql.model.selections import Selection
from lql.output.console import Console
from lql.runtime.odd_replies import RecentReplies, known_schema
from lql.runtime.safety_copies import SafetyCopies
from lql.runtime.workspaces import WorkspaceCheck
from lql.settings.environment import Settings

if TYPE_CHECKING:
    from lql.linear.client import Credential, Linear
    from lql.model.phase import Phase
    from lql.settings.logins import Login
    from lql.settings.state import StateFolder
    from lql.writes.journal import Intent, Journal
    from lql.writes.lag import OwnWrites
    from lql.writes.leaks import LeakCheck
    from lql.writes.steps import Step
    from lql.writes.writer import Writer

T = TypeVar("T")
_NOT_PART_OF_A_WRITE = {DRY_RUN.name, *(option.name for option in GLOBAL_OPTIONS)}
_LIFT_A_GUARD = ("force", AGAIN.name, ALLOW_SECRET.name)
"""A retry needs these, so the journal keeps them. With or without them, a line is the same line."""


class Session:
    """One run of one command.

    request     what the line asks for. Once it is settled it never changes, and hints are made from it.
    options     the same with files and stdin read, which is what the handler and the journal get.
    run_line    runs another line on a given host, as the command line would.
    defaults    those that the handler has applied, by name. Every result shows them.
    further_reads  what the output needs of each kind of object, by its name, beyond the fields that are shown.
    piped_draft where piped input that is not a text option, such as a plan, has been kept.
    """

    def __init__(
        self,
        settings: Settings,
        console: Console,
        catalog: Catalog,
        request: Request,
        aliases: Aliases,
        run_line: Callable[[Sequence[str], Host], int],
    ) -> None:
        self.settings, self.console, self.catalog = settings, console, catalog
        self.request, self.options, self.aliases = request, request.options, aliases
        self.form = "toon"
        self.defaults: dict[str, Default] = {}
        self.further_reads: Mapping[str, Selection] = {}
        self._shown_as: list[tuple[Given | None, Given]] = []
        self._writer: Writer | None = None
        self.run_line = run_line
        self.piped_draft: Path | None = None
        self.safety_copies = SafetyCopies(lambda: self.state.drafts)
        self.replies = RecentReplies()
        self.once_shown: list[Callable[[], None]] = []
        """What notes that the caller has been told something. It waits until the answer is out."""
        self._opened = ExitStack()
        self.workspace_check = WorkspaceCheck(self)

    def close(self) -> None:
        """Close what the run has opened."""
        self._opened.close()

    @property
    def host(self) -> Host:
        return self.settings.host

    @property
    def command(self) -> Command:
        return self.request.command

    def show_default(self, default: Default) -> None:
        self.defaults[default.name] = default

    def also_reads(self, kind: Kind) -> Selection:
        return self.further_reads.get(kind.name, ())

    def show_as(self, option: Option[Any], word: str | None, meant: Given) -> None:
        """Say in the `assumed:` line what the answer showed a word, or a missing one, to stand for."""
        self._shown_as += [(each, meant) for each in self.request.options.only(option) if each.text == word]
        self._shown_as += [(None, meant)] * (word is None)

    def assumed_line(self) -> str | None:
        """The canonical line, unless that is what was typed."""
        given = [next((meant for old, meant in self._shown_as if old is each), each) for each in self.request.options]
        given += [meant for old, meant in self._shown_as if old is None]
        return self.request.brief_line(given) if self.request.is_guess or self._shown_as else None

    def is_batch(self, option: Option[str]) -> bool:
        """Identifiers from a pipe give a list however few they are, so that a script meets one shape."""
        return len(self.options.all(option)) > 1 or "-" in self.request.options.all(option)

    def path(self, typed: str) -> Path:
        """Return the user's file of that name. Commands reach the user's files in no other way."""
        path = self.settings.absolute(typed)
        if not (self.host.confined and self.state.is_draft(path)):  # a hint may name a draft, which is the caller's own
            self.host.require_machine(
                "Files are", "Give text as a word of args, or as - with the text in stdin.", typed
            )
        return path

    def scratch_folder(self) -> Path:
        """Return the folder for files that the caller is to read or edit."""
        self.host.require_machine("Files are", "Read with lql view ID, and edit with --old and --new or --append.")
        return self.state.scratch(self.settings.agent)

    def configured(self, option: Option[T], text: str | None) -> T | None:
        """A value from the config's [defaults], parsed as the flag of that name would be."""
        try:
            return None if text is None else option.parse(text)
        except LqlError as error:
            raise LqlError(Fault.BAD_CONFIG, f"In the config, [defaults] {option.name}: {error.message}") from None

    def check_urls_in(self, text: str) -> None:
        """Refuse the run, before it shows or writes anything, if a URL of Linear's there is another workspace's."""
        if "linear.app/" in text.lower():
            for found in re.finditer(r"(?i)(?:https?://)?linear\.app/([\w-]+)/[^\s,'\")]+", text):
                self.workspace_check.require_for_url(found[1], found[0])

    def detected_team(self) -> str | None:
        team = self.settings.context.team
        return team and self.in_service(team)

    def in_service(self, team: str) -> str:
        advice = self.settings.config.retired_teams.get(team.upper())
        if advice is not None:
            raise LqlError(Fault.RETIRED_TEAM, f"Team {team.upper()} is retired. {advice}", field="team", given=team)
        return team

    @cached_property
    def state(self) -> "StateFolder":
        from lql.settings.state import StateFolder

        return StateFolder(self.settings.state_path, self.settings.temporary_state_path, self.console.warn)

    @property
    def sandbox_folder(self) -> Path:
        return self.state.folder("sandbox")

    @cached_property
    def workspace_folder(self) -> Path:
        settings = self.settings
        if settings.sandbox:
            return self.sandbox_folder
        url, key = settings.url, settings.key
        login = settings.key_origin and settings.key_origin.login
        if not (login or self.state.has_journal(url, key)):  # a stored key may come through the environment too
            login = next((each for each in settings.logins.usable() if each.key == key), None)
        if login:
            return self.state.journal_folder(url, login.lasting_name, login.workspace)
        return self.state.journal_folder(url, key)

    @cached_property
    def linear(self) -> "Linear":
        from lql.linear.client import FixedKey, Linear

        credential: Credential
        settings = self.settings
        if settings.sandbox:
            from lql.runtime.sandbox_transport import ENDPOINT, in_process

            transport, url, credential = in_process(self.sandbox_folder), ENDPOINT, FixedKey("sandbox")
        else:
            url, key, origin, transport = settings.url, settings.key, settings.key_origin, self.transport
            credential = FixedKey(key, bool(origin and origin.is_token))
            if login := self._oauth_login:
                from lql.runtime.oauth_login import OAuthLogin

                credential = OAuthLogin(settings, transport, login)
        linear = Linear(
            self.replies.recording(transport),
            url,
            credential,
            clock=self.host.clock,
            timeout=settings.timeout,
            workspace_check=self.workspace_check,
            state_aliases=settings.config.state_aliases,
            on_rows=lambda count: self.console.progress("Reading", count),
            schema=known_schema,
            warn=self.console.warn,
        )
        if self.command.writes and DRY_RUN not in self.options and not settings.sandbox:
            linear.start_lag_check = self._own_writes
        return linear

    def _own_writes(self) -> "OwnWrites":
        from lql.writes.lag import OwnWrites

        with closing(self._open_journal()) as journal:
            return OwnWrites(self.linear, journal)

    @cached_property
    def transport(self) -> Transport:
        if self.host.transport:
            return self.host.transport
        from lql.host.connections import Connections
        from lql.linear.transport import HttpTransport

        host = self.host
        connections = host.connections or self._opened.enter_context(closing(Connections(host.env)))
        return HttpTransport(connections, self.settings.timeout, host.env)

    @property
    def writer(self) -> "Writer":
        if self._writer is None:
            from lql.writes.writer import Writer

            dry_run, warn = DRY_RUN in self.options, self.console.warn
            writer = Writer(
                self.linear,
                self._open_journal,
                self._intent(),
                dry_run=dry_run,
                may_lag=not self.settings.sandbox,
                window=self.host.window,
                is_undoing=self.command.only_restores,
                warn=warn,
                guard=self._guard,
                no_longer_chosen=self._no_longer_chosen,
                progress=lambda done, total: self.console.progress("Writing", done, total),
            )
            self._writer = self._opened.enter_context(closing(writer))
        return self._writer

    def _guard(self, steps: "Sequence[Step]", *, is_late: bool = False) -> None:
        if is_late:
            self.settings.read_again()
        if policies := self.settings.policies:
            from lql.writes.policy import Guard

            guard = Guard(self.linear, self.catalog, self.command, self.settings.agent, self.writer.other_writes)
            if self.command.only_restores and self.writer.undoes_own_writes:  # each was judged when it was made
                policies = [policy._replace(only_claimed=False) for policy in policies]
            guard.check(policies, steps, is_late=is_late, uploads=self.writer.uploads_files)
        if not is_late and not self.command.only_restores:
            self.leaks.check_steps(steps)
        elif not is_late and self._oauth_login:  # where Linear held a token, the journal gives back today's
            self.leaks._replace(allows_tokens=True).check_steps(steps)

    @property
    def leaks(self) -> "LeakCheck":
        from lql.writes.leaks import LeakCheck

        self.settings.hide_stored_secrets()
        texts = [(given.option.name, given.value) for given in self.options if isinstance(given.value, str)]
        return LeakCheck({self._key, *self.settings.secrets}, ALLOW_SECRET in self.options, texts)

    @property
    def _key(self) -> str:
        return "" if self.settings.sandbox else self.settings.key

    @property
    def _oauth_login(self) -> "Login | None":
        origin = None if self.settings.sandbox else self.settings.key_origin
        return origin.login if origin and origin.login and origin.login.oauth else None

    def _no_longer_chosen(self, steps: "Sequence[Step]") -> set[str]:
        uuids = {step.uuid for step in steps if step.kind is self.command.kind}
        judges = {given.option.fails_now for given in self.options}
        return {uuid for judge in judges if judge and uuids for uuid in judge(self, uuids)}

    @property
    def write_phase(self) -> "Phase | None":
        """None if the run has not come to writing."""
        return self._writer.phase if self._writer else None

    def _open_journal(self) -> "Journal":
        from lql.writes.journal import Journal

        key, timeout = self._key, self.settings.timeout
        folder, is_temporary = self.workspace_folder, self.state.is_temporary
        return Journal(folder, key, self.host.clock, timeout=timeout, root=self.state.root, is_temporary=is_temporary)

    def _intent(self) -> "Intent":
        from lql.settings.state import digest
        from lql.writes.journal import Intent

        settings = self.settings
        given = [each for each in self.options if each.option.name not in _NOT_PART_OF_A_WRITE]
        asked = sorted((each.option.name, each.text) for each in given if each.option.name not in _LIFT_A_GUARD)
        fingerprint = digest(repr((settings.agent, self.command.name, asked, settings.context.team)))
        argv = [self.console.redacted(word) for word in self.request.words(given)]
        return Intent(settings.agent, str(settings.cwd), argv, fingerprint)
