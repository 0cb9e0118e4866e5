"""One run's settings, each worked out when first needed."""

import os
from functools import cached_property
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host.machine import Host
from lql.host.programs import Programs
from lql.settings.config import PROJECT_FILE, Config, Context, load_config, load_project_file
from lql.settings.endpoint import DEFAULT_TIMEOUT, LINEAR_URL, is_safe_url
from lql.settings.state import user_id


class Settings:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.sandbox = host.is_on("LQL_SANDBOX")
        self.agent = host.variable("LQL_AGENT")

    def within(self, cwd: Path, agent: str | None) -> "Settings":
        """Return the settings of that agent in that folder."""
        other = Settings(self.host._replace(cwd=cwd))
        other.sandbox, other.agent = self.sandbox, agent
        return other

    @property
    def cwd(self) -> Path:
        if self.host.cwd is None:
            raise LqlError(Fault.BAD_CONFIG, "The working directory is gone.", hint="cd to one that exists.")
        return self.host.cwd

    @property
    def home(self) -> Path:
        if self.host.home is None:
            raise LqlError(Fault.BAD_CONFIG, "This user has no home folder.", hint="Set HOME, or give a full path.")
        return self.host.home

    def absolute(self, typed: str) -> Path:
        """Return the path that the user means: `~` is the home folder, and a relative path starts in `cwd`."""
        if typed == "~" or typed.startswith("~/"):
            return self.home / typed[2:]
        path = Path(typed)
        return path if path.is_absolute() else self.cwd / path

    @cached_property
    def config_path(self) -> Path | None:
        """The user's config file, if there is one. One that LQL_CONFIG names must be there."""
        if named := self.host.variable("LQL_CONFIG"):
            return self.absolute(named)
        usual = self.host.home and self.host.home / ".config/lql/config.toml"
        return usual if usual and os.path.exists(usual) else None  # noqa: PTH110 (Path.exists can raise)

    @property
    def has_config(self) -> bool:
        return self.config_path is not None

    @cached_property
    def config(self) -> Config:
        return load_config(self.config_path) if self.config_path else Config()

    @cached_property
    def context(self) -> Context:
        """The nearest .lql.toml or [context-map] entry; then, for the team alone, [defaults]."""
        mapped = {
            self.absolute(folder).resolve(): context
            for folder, context in self.config.contexts.items()
            if self.host.home or not folder.startswith("~")
        }
        nearest = Context()
        for folder in (self.cwd, *self.cwd.parents):
            has_file = os.path.isfile(folder / PROJECT_FILE)  # noqa: PTH113
            if has_file or folder in mapped:
                nearest = load_project_file(folder / PROJECT_FILE) if has_file else mapped[folder]
                break
        if nearest.team is None and self.config.team:
            return nearest._replace(team=self.config.team, source="[defaults] team")
        return nearest

    @property
    def state_path(self) -> Path:
        """Where state is wanted. `StateFolder` falls back on `temporary_state_path` if it cannot write there."""
        if chosen := self.host.variable("LQL_STATE_DIR"):
            return self.absolute(chosen)
        if shared := self.host.variable("XDG_STATE_HOME"):
            return self.absolute(shared) / "lql"
        return self.host.home / ".local/state/lql" if self.host.home else self.temporary_state_path

    @property
    def temporary_state_path(self) -> Path:
        """The user's own folder in the system's temp folder. Unlike `tempfile`, it never ends in the working folder."""
        named = filter(None, map(self.host.variable, ("TMPDIR", "TEMP", "TMP")))
        usable = (path for path in map(Path, named) if path.is_absolute() and os.access(path, os.W_OK))
        return next(usable, Path("/tmp")) / f"lql-{user_id()}"

    @cached_property
    def url(self) -> str:
        url = self.host.variable("LINEAR_API_URL") or LINEAR_URL
        if not is_safe_url(url):
            raise LqlError(Fault.BAD_CONFIG, "LINEAR_API_URL must be https, or http on loopback, with no login in it.")
        return url

    @property
    def timeout(self) -> float:
        text = self.host.variable("LQL_TIMEOUT") or str(DEFAULT_TIMEOUT)
        if not (text.isascii() and text.replace(".", "", 1).isdigit() and 0 < float(text) <= 3600):
            raise LqlError(Fault.BAD_CONFIG, "LQL_TIMEOUT must be a number of seconds, at most 3600.")
        return float(text)

    @property
    def key_source(self) -> str | None:
        return (
            "LINEAR_API_KEY" if self.host.variable("LINEAR_API_KEY") else "[auth]" if self.config.key_command else None
        )

    @cached_property
    def key(self) -> str:
        key = self.host.variable("LINEAR_API_KEY") or self._key_from_command()
        if not (key.isascii() and key.isprintable()):
            raise LqlError(Fault.BAD_KEY, f"The key from {self.key_source} is not one line of plain characters.")
        return key.removeprefix("Bearer ").strip()

    @property
    def known_key(self) -> str | None:
        """The key if it is at hand, for keeping it out of output. Never runs the [auth] command."""
        return vars(self).get("key") or self.host.variable("LINEAR_API_KEY")

    def _key_from_command(self) -> str:
        command = self.config.key_command
        if not command:
            raise LqlError(Fault.MISSING_KEY, "No Linear API key: LINEAR_API_KEY is not set, nor [auth] in the config.")
        finished = Programs(self.host.env, self.host.cwd).run(command, timeout=60)
        if not (finished.ok and finished.out):
            # Its arguments are not shown: `echo KEY` is a command too.
            named = " ".join(command[:2] if command[0] == "op" else command[:1])
            reason = "it printed nothing" if finished.ok else finished.problem
            raise LqlError(Fault.KEY_COMMAND_FAILED, f"The [auth] command `{named}` gave no key: {reason}")
        return finished.out
