"""Reading and checking the user's config file and a repository's .lql.toml."""

from pathlib import Path
from typing import Any, TypeVar

from lql.errors import Fault, LqlError
from lql.host import files
from lql.model.command import Aliases
from lql.model.policy import Policy
from lql.model.values import STATE_TYPES
from lql.model.words import fold, resembles
from lql.settings.config import Config, Context, ProjectFile

T = TypeVar("T")
_TYPE_NAMES = {str: "a string", int: "a number", bool: "true or false", list: "a list", dict: "a table"}
_BOUNDS = ("read_only", "teams", "deny", "max_batch", "max_writes_per_hour", "only_claimed")
_KEYED_BY_USER = (
    "state-aliases.",
    "priority-aliases.",
    "retired-teams.",
    "flag-aliases.",
    "command-aliases.",
    "context-map.",
    "auth.workspaces.",
)
"""The tables whose keys are the user's own words."""


class _Table:
    """A TOML table whose getters name the file and key when a value has the wrong type."""

    def __init__(self, path: Path, content: dict[str, Any], name: str = "") -> None:
        self.path, self.content, self.name = path, content, name

    def wrong(self, key: str, must_be: str) -> LqlError:
        return LqlError(Fault.BAD_CONFIG, f"{self.path}: {self.name}{key} must be {must_be}.")

    def get(self, key: str, expected: type[T]) -> T | None:
        value = self.content.get(key)
        if value is not None and type(value) is not expected:
            raise self.wrong(key, _TYPE_NAMES[expected])
        return value

    def table(self, key: str) -> "_Table":
        return _Table(self.path, self.get(key, dict) or {}, f"{self.name}{key}.")

    def words(self, key: str) -> tuple[str, ...]:
        value = self.content.get(key, [])
        words = [value] if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise self.wrong(key, "a list of strings")
        return tuple(words)

    def values(self, expected: type[T]) -> dict[str, T]:
        return {key: value for key in self.content if (value := self.get(key, expected)) is not None}

    def allow_only(self, *keys: str) -> None:
        if others := self.content.keys() - set(keys):
            where = f"[{self.name.rstrip('.')}] in {self.path}" if self.name else self.path
            message = f"{where} may set only {', '.join(keys)}, not {', '.join(sorted(others))}."
            raise LqlError(Fault.BAD_CONFIG, message)

    def context(self, source: str) -> Context:
        return Context(
            self.get("team", str), self.get("project", str), self.words("labels") + self.words("label"), source
        )


def _read(path: Path) -> _Table:
    import tomllib

    try:
        return _Table(path, tomllib.loads(files.read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise LqlError(Fault.BAD_CONFIG, f"{path} is not valid TOML: {error}.") from None
    except LqlError as error:
        raise LqlError(Fault.BAD_CONFIG, error.message, hint=error.hint) from None


def _key_command(auth: _Table) -> tuple[str, ...]:
    auth.get("command", list)
    reference = auth.get("api_key_ref", str)
    return auth.words("command") or (("op", "read", reference) if reference else ())


def _policy(top: _Table) -> Policy:
    """Here an unknown key is an error, since a misspelt bound would silently allow everything."""
    table = top.table("policy")
    table.allow_only(*_BOUNDS)

    def most(key: str) -> int | None:
        number = table.get(key, int)
        if number is not None and number < 1:
            raise table.wrong(key, "1 or more")
        return number

    return Policy(
        str(top.path),
        read_only=bool(table.get("read_only", bool)),
        teams=frozenset(key.strip().upper() for key in table.words("teams")) if "teams" in table.content else None,
        deny=tuple(" ".join(name.lower().split()) for name in table.words("deny")),
        max_batch=most("max_batch"),
        max_writes_per_hour=most("max_writes_per_hour"),
        only_claimed=bool(table.get("only_claimed", bool)),
    )


def _refuse_stray_policy(table: _Table) -> None:
    """Refuse what looks like a policy, or one of its keys, anywhere but in [policy]. It would bound nothing there."""
    for key, value in table.content.items():
        if f"{table.name}{key}" == "policy":
            continue
        if table.name in _KEYED_BY_USER:  # a line that was added at the end of the file falls into its last table
            is_stray = key in _BOUNDS and not isinstance(value, dict)
        else:
            is_stray = key != "team" and (
                fold(key).startswith("polic") or any(_is_like(key, name) for name in ("policy", *_BOUNDS))
            )
        if is_stray:
            message = f"{table.path}: {table.name}{key} looks like part of a policy, but would bound nothing there."
            hint = f"Ask the user to put it in a table named [policy], whose keys are {', '.join(_BOUNDS)}."
            raise LqlError(Fault.BAD_CONFIG, message, hint=hint)
        if isinstance(value, dict):
            _refuse_stray_policy(table.table(key))


def _is_like(key: str, name: str) -> bool:
    return fold(key) == fold(name) or (abs(len(key) - len(name)) < 3 and resembles(key, name))


def load_config(path: Path) -> Config:
    """Other unknown keys are ignored, as in Rust lql, so that one file serves several versions."""
    top = _read(path)
    _refuse_stray_policy(top)
    auth, defaults, folders = top.table("auth"), top.table("defaults"), top.table("context-map")
    workspaces, limit = auth.table("workspaces"), defaults.get("limit", int)
    if limit is not None and limit < 0:
        raise defaults.wrong("limit", "0 or more")
    states = tuple(state.lower() for state in defaults.words("states"))
    if not set(states) <= set(STATE_TYPES):
        raise defaults.wrong("states", f"state types: {', '.join(STATE_TYPES)}")
    priorities = top.table("priority-aliases")
    for word, number in priorities.values(int).items():
        if number not in range(5):
            raise priorities.wrong(word, "0 to 4")
    return Config(
        key_command=_key_command(auth),
        workspace_key_commands={name.lower(): _key_command(workspaces.table(name)) for name in workspaces.content},
        policy=_policy(top),
        team=defaults.get("team", str),
        states=states if "states" in defaults.content else None,
        limit=50 if limit is None else limit,
        sort=defaults.get("sort", str),
        fields=tuple(name.strip() for names in defaults.words("fields") for name in names.split(",")),
        format=defaults.get("format", str),
        contexts={key: folders.table(key).context(f'[context-map] "{key}"') for key in folders.content},
        state_aliases={fold(word): meant for word, meant in top.table("state-aliases").values(str).items()},
        retired_teams={key.upper(): hint for key, hint in top.table("retired-teams").values(str).items()},
        aliases=Aliases(
            top.table("flag-aliases").values(str),
            top.table("command-aliases").values(str),
            {fold(word): number for word, number in priorities.values(int).items()},
        ),
    )


def load_project_file(path: Path) -> ProjectFile:
    """A cloned repository is not trusted to run a command or move the key, so nothing else is read from it."""
    table = _read(path)
    table.allow_only("team", "project", "labels", "label", "workspace", "policy", "audit")
    (audit := table.table("audit")).allow_only("dismiss")
    dismissed = tuple(finding.strip().lower() for finding in audit.words("dismiss"))
    workspace = (table.get("workspace", str) or "").strip().lower()
    return ProjectFile(
        path, table.context(str(path)), workspace or None, _policy(table), "policy" in table.content, dismissed
    )
