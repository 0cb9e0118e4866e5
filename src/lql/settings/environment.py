"""One run's settings, each worked out when first needed."""

import os
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from lql.errors import Fault, LqlError
from lql.host import programs
from lql.settings.config import PROJECT_FILE, Config, Context, load_config, load_project_file

LINEAR_URL = "https://api.linear.app/graphql"
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def is_on(name: str) -> bool:
    return (variable(name) or "0").lower() not in ("0", "false", "no", "off")


def proxy_for(host: str) -> str | None:
    """The proxy for https traffic to `host`. urllib is slow to import, so it is asked only when one is set."""
    if not any(name.lower() in ("https_proxy", "all_proxy") for name in os.environ):
        return None
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    return None if proxy_bypass(host) else proxies.get("https") or proxies.get("all")


def is_safe_url(url: str) -> bool:
    """Whether traffic to `url` is encrypted or stays on this machine."""
    try:
        parts = urlsplit(url)
        well_formed = url.isascii() and url.isprintable() and " " not in url and parts.port != 0
    except ValueError:
        return False
    private = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK_HOSTS)
    return well_formed and private and bool(parts.hostname) and "@" not in parts.netloc


class Settings:
    def __init__(self, cwd: Path | None = None) -> None:
        self._cwd = cwd
        self.sandbox = is_on("LQL_SANDBOX")
        self.agent = variable("LQL_AGENT")

    def within(self, cwd: Path, agent: str | None) -> "Settings":
        """The settings of that agent in that folder."""
        other = Settings(cwd)
        other.sandbox, other.agent = self.sandbox, agent
        return other

    @cached_property
    def cwd(self) -> Path:
        try:
            return self._cwd or Path.cwd()
        except OSError:
            raise LqlError(Fault.BAD_CONFIG, "The working directory is gone.", hint="cd to one that exists.") from None

    @cached_property
    def home(self) -> Path:
        return Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user without one)

    def expand(self, path: str) -> Path:
        return self.home / path[2:] if path == "~" or path.startswith("~/") else Path(path)

    @property
    def config_path(self) -> Path:
        return self.expand(variable("LQL_CONFIG") or "~/.config/lql/config.toml")

    @property
    def has_config(self) -> bool:
        """One that LQL_CONFIG names must be there."""
        return bool(variable("LQL_CONFIG")) or os.path.exists(self.config_path)  # noqa: PTH110 (Path.exists can raise)

    @cached_property
    def config(self) -> Config:
        return load_config(self.config_path) if self.has_config else Config()

    @cached_property
    def context(self) -> Context:
        """The nearest .lql.toml or [context-map] entry; then, for the team alone, [defaults]."""
        mapped = {self.expand(folder).resolve(): context for folder, context in self.config.contexts.items()}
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
        chosen, shared = variable("LQL_STATE_DIR"), variable("XDG_STATE_HOME")
        return self.expand(chosen or f"{shared or '~/.local/state'}/lql").absolute()

    @cached_property
    def url(self) -> str:
        url = variable("LINEAR_API_URL") or LINEAR_URL
        if not is_safe_url(url):
            raise LqlError(Fault.BAD_CONFIG, "LINEAR_API_URL must be https, or http on loopback, with no login in it.")
        return url

    @property
    def timeout(self) -> float:
        text = variable("LQL_TIMEOUT") or "20"
        if not (text.isascii() and text.replace(".", "", 1).isdigit() and 0 < float(text) <= 3600):
            raise LqlError(Fault.BAD_CONFIG, "LQL_TIMEOUT must be a number of seconds, at most 3600.")
        return float(text)

    @property
    def key_source(self) -> str | None:
        return "LINEAR_API_KEY" if variable("LINEAR_API_KEY") else "[auth]" if self.config.key_command else None

    @cached_property
    def key(self) -> str:
        key = variable("LINEAR_API_KEY") or self._key_from_command()
        if not (key.isascii() and key.isprintable()):
            raise LqlError(Fault.BAD_KEY, f"The key from {self.key_source} is not one line of plain characters.")
        return key.removeprefix("Bearer ").strip()

    @property
    def known_key(self) -> str | None:
        """The key if it is at hand, for keeping it out of output. Never runs the [auth] command."""
        return vars(self).get("key") or variable("LINEAR_API_KEY")

    def _key_from_command(self) -> str:
        command = self.config.key_command
        if not command:
            raise LqlError(Fault.MISSING_KEY, "No Linear API key: LINEAR_API_KEY is not set, nor [auth] in the config.")
        finished = programs.run(command, timeout=60)
        if not (finished.ok and finished.out):
            # Its arguments are not shown: `echo KEY` is a command too.
            named = " ".join(command[:2] if command[0] == "op" else command[:1])
            reason = "it printed nothing" if finished.ok else finished.problem
            raise LqlError(Fault.KEY_COMMAND_FAILED, f"The [auth] command `{named}` gave no key: {reason}")
        return finished.out
