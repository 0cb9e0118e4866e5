"""One run's settings, each worked out when first needed."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lql.errors import Fault, LqlError
from lql.host.machine import Host
from lql.host.worktrees import folders_above, stray_worktree
from lql.model.policy import Policy
from lql.settings import keys
from lql.settings.config import PROJECT_FILE, Config, Context, ProjectFile
from lql.settings.endpoint import DEFAULT_TIMEOUT, LINEAR_URL, is_safe_url
from lql.settings.keys import KeySource, WorkspacePin

if TYPE_CHECKING:
    from lql.settings.logins import Logins

_WORK_FOLDER = "LQL_WORK_FOLDER"


class Settings:
    """What the host's environment, the config, the folder's .lql.toml and the global flags come to for one run."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.sandbox = host.is_on("LQL_SANDBOX")
        self.agent = host.variable("LQL_AGENT")
        self.workspace: str | None = None
        """What --workspace named."""
        self._started_in: Path | None = None
        self._secrets: tuple[str, ...] = ()
        self._project_files: dict[Path, list[ProjectFile]] = {}

    def adopt(self, cwd: Path, agent: str | None) -> None:
        """Go on as that agent in that folder, as a retry does. The pin and policy of the folder here still hold."""
        self._started_in = self._started_in or self.cwd
        self.host, self.agent = self.host._replace(cwd=cwd), agent
        vars(self).pop("context", None)

    def read_again(self) -> None:
        """Forget the pin and the policies, since the user may have changed them while a write waited."""
        self._project_files.clear()
        for name in ("config", "pin", *["config_path"] * (self.config_path is None)):
            vars(self).pop(name, None)

    def host_for_further_runs(self) -> Host:
        """Return the host with this line's --sandbox, --agent and --workspace as its environment's.

        Such a run may be in another folder, so it is told this one's, and paths are made whole.
        """
        paths = {name: self.host.variable(name) for name in ("LQL_STATE_DIR", "LQL_CONFIG")}
        chosen = {
            **{name: str(self.absolute(path)) for name, path in paths.items() if path},
            _WORK_FOLDER: self.host.variable(_WORK_FOLDER) or str(self.cwd),
            "LQL_SANDBOX": "1" if self.sandbox else None,
            "LQL_AGENT": self.agent,
            "LQL_WORKSPACE": self.workspace,
        }
        env = {**self.host.env, **{name: value for name, value in chosen.items() if value}}
        if self.workspace and keys.source_for(self.workspace, self.config, self.logins):
            env.pop(keys.KEY_VARIABLE, None)  # it yields to --workspace, but would not to LQL_WORKSPACE
        return self.host._replace(env=env)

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
        if self.config_path is None:
            return Config()
        from lql.settings.config_files import load_config

        return load_config(self.config_path)

    @property
    def project_files(self) -> list[ProjectFile]:
        """The .lql.toml of this folder and of each one above it, nearest first."""
        return self._project_files_of(self.cwd)

    @property
    def _project_files_here(self) -> list[ProjectFile]:
        """The same for the folder where lql was run, which in a retry is not its line's, and for `lql work`'s."""
        of_worker = self.host.variable(_WORK_FOLDER)
        here = self._project_files_of(self._started_in or self.cwd)
        return [*here, *(self._project_files_of(Path(of_worker)) if of_worker else ())]

    def _project_files_of(self, start: Path) -> list[ProjectFile]:
        if start not in self._project_files:
            paths = (folder / PROJECT_FILE for folder in folders_above(start))
            self._project_files[start] = list(map(_load_project_file, filter(os.path.isfile, paths)))
        return self._project_files[start]

    @property
    def policies(self) -> list[Policy]:
        """Every policy that applies here. A nearer .lql.toml cannot lift a farther one's."""
        top = stray_worktree(self.cwd)
        if top and not any(file.has_policy for file in self.project_files if file.path.parent == top):
            message = f"The repository of the worktree {top} cannot be found, so its pin and policy are unknown."
            hint = f"Run git worktree repair, or give {PROJECT_FILE} here a [policy], which may be empty."
            raise LqlError(Fault.BAD_CONFIG, message, hint=hint)
        variable = Policy("LQL_READ_ONLY", read_only=self.host.is_on("LQL_READ_ONLY"))
        files = (*self._project_files_here, *self.project_files)
        every = dict.fromkeys((variable, self.config.policy, *(file.policy for file in files)))
        return [policy for policy in every if policy.forbids_anything]

    @cached_property
    def context(self) -> Context:
        """The nearest .lql.toml or [context-map] entry; then, for the team alone, [defaults]."""
        mapped = {
            self.absolute(folder).resolve(): context
            for folder, context in self.config.contexts.items()
            if self.host.home or not folder.startswith("~")
        }
        for file in self.project_files:
            # The names in a file that is pinned to another workspace mean nothing in this one.
            is_elsewhere = file.workspace and self.pin and file.workspace != self.pin.workspace
            mapped[file.path.parent] = Context() if is_elsewhere else file.context
        nearest = next((mapped[folder] for folder in folders_above(self.cwd) if folder in mapped), Context())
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
        from lql.settings.state import user_id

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

    @cached_property
    def pin(self) -> WorkspacePin | None:
        """The workspace that --workspace, LQL_WORKSPACE or the nearest .lql.toml names. The sandbox has none."""
        if self.sandbox:
            return None
        if self.workspace:
            return WorkspacePin(self.workspace, "--workspace", on_command_line=True)
        if named := self.host.variable("LQL_WORKSPACE"):
            return WorkspacePin(named.lower(), "LQL_WORKSPACE")
        return next(
            (WorkspacePin(file.workspace, str(file.path)) for file in self._project_files_here if file.workspace), None
        )

    @property
    def required_workspace(self) -> WorkspacePin | None:
        """The workspace that the key must belong to: the pinned one, or the one that its command is given for."""
        if self.pin or self.sandbox:
            return self.pin
        origin = self.key_origin
        return WorkspacePin(origin.meant_for, "the config") if origin and origin.meant_for else None

    @property
    def logins(self) -> "Logins":
        from lql.settings.logins import Logins

        return Logins(self.host.home and self.host.home / ".config/lql/logins", self.url)

    @cached_property
    def key_origin(self) -> KeySource | None:
        """The first of: the key held for --workspace, LINEAR_API_KEY, and what the logins and the config offer."""
        pin = self.pin
        if pin and pin.on_command_line and (source := keys.source_for(pin.workspace, self.config, self.logins)):
            return source
        if variable := self.host.variable(keys.KEY_VARIABLE):
            return KeySource(keys.KEY_VARIABLE, variable)
        return keys.stored_source(pin, self.config, self.logins)

    @property
    def key_source(self) -> str | None:
        return self.key_origin.name if self.key_origin else None

    @cached_property
    def key(self) -> str:
        if self.key_origin is None:
            raise keys.missing_key(self.pin, self.config, self.logins)
        command, known = tuple(self.key_origin.command), self.host.keys_by_command
        key = (known or {}).get(command) or self.key_origin.read(self.host)
        if command and known is not None:
            known[command] = key
        self.keep_secret(key, *(self.key_origin.login.secrets if self.key_origin.login else ()))
        return key

    def use_key(self, key: str, source: str, *, is_token: bool = False) -> None:
        """Use this key for the run, whatever the settings say."""
        self.key_origin = KeySource(source, key, is_token=is_token)
        self.key = self.key_origin.read(self.host)
        self.keep_secret(self.key)

    def keep_secret(self, *secrets: str) -> None:
        self._secrets += secrets

    def hide_stored_secrets(self) -> None:
        """Know the tokens of every login, and not only of the one in use. A line or a text may quote any."""
        with suppress(LqlError):
            stored = (secret for login in self.logins.of_every_endpoint() for secret in login.secrets)
            self._secrets = tuple({*self._secrets, *stored})

    @property
    def secrets(self) -> set[str]:
        """The keys and tokens that are at hand, for keeping them out of output. Never runs the [auth] command."""
        return set(filter(None, (*self._secrets, *map(self.host.variable, (keys.KEY_VARIABLE, keys.SECRET_VARIABLE)))))


def _load_project_file(path: Path) -> ProjectFile:
    from lql.settings.config_files import load_project_file

    return load_project_file(path)
