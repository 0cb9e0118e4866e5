"""Adding lql's entries to an agent's settings, or taking them out. All else in a file stays."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lql.errors import Fault, LqlError
from lql.host import files
from lql.model.results import Json, Row
from lql.runtime.answers import UNASKED_READS

HOOK_LINE = "lql brief --hook"
HOOK_GROUP = {"hooks": [{"type": "command", "command": HOOK_LINE, "timeout": 10}]}
VARIABLE_ENTRY = f"env: {UNASKED_READS}=1"


class _WrongShapeError(ValueError):
    """The file is JSON, but not as the agent would have it."""


class Kept(NamedTuple):
    """An entry of the user's that stands where lql would put its own, and what follows from that."""

    entry: str
    warning: str = ""


class Edit(NamedTuple):
    """What a file is to hold, and the entries that differ. With no text, it has nothing left and goes."""

    path: Path
    text: str
    entries: Sequence[str]
    kept: Sequence[Kept] = ()

    def apply(self) -> None:
        with files.writing(self.path):
            if self.text or self.path.is_symlink():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                files.write_atomically(self.path, (self.text or "{}\n" * (self.path.suffix == ".json")).encode())
            else:
                self.path.unlink()


def of_settings(path: Path, allowed: Sequence[str], *, remove: bool) -> Edit:
    """The hook and the permissions, in Claude Code's settings.json or Codex's hooks.json."""
    before, entries = text_of(path), []
    kept: list[Kept] = []
    try:
        settings = _shaped(json.loads(before) if before.strip() else {}, dict, "the whole")
        with _list_at(settings, "hooks", "SessionStart") as groups:
            if _remove_hook(groups) if remove else _add_hook(groups):
                entries.append(f"SessionStart hook: {HOOK_LINE}")
            kept += [] if remove else _own_hooks(groups)
        variables = _shaped(settings.get("env") or {}, dict, "env") if allowed else {}
        if not remove and (own := own_variable(variables.get(UNASKED_READS))):
            kept += own
        elif allowed:
            with _list_at(settings, "permissions", "allow") as rules:
                if changed := _merge(rules, allowed, remove=remove):
                    entries.append(f"allow: {' '.join(changed)}")
            entries += [VARIABLE_ENTRY] * _merge_variable(settings, remove=remove)
    except (ValueError, RecursionError) as error:
        message = f"{path} is not valid settings, so nothing was changed: {error}."
        raise LqlError(Fault.UNREADABLE_FILE, message, hint="Mend that file, then run this again.") from None
    indent = re.search(r'(?m)^([ \t]+)"', before)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return Edit(path, text.encode(errors="backslashreplace").decode() if settings else "", entries, kept)


def of_rules(path: Path, ours: Sequence[str], *, remove: bool) -> Edit:
    """Codex's rules, a line each."""
    lines = text_of(path).splitlines()
    changed = _merge(lines, ours, remove=remove)
    starts = (" ".join(re.findall(r'"(\w+)"', rule.partition("]")[0])) for rule in changed)
    return Edit(path, "".join(f"{line}\n" for line in lines), [f"allow: {', '.join(starts)}"] if changed else [])


def own_variable(value: object) -> list[Kept]:
    """An allowed read is safe only with the variable as lql sets it, so beside another value none is allowed."""
    warning = f"your own {UNASKED_READS} stays, so setup allows no reads. To allow them, take it out and run this again"
    return [] if value in (None, "1") else [Kept(f"env: {UNASKED_READS}={value}", warning)]


def text_of(path: Path) -> str:
    with files.writing(path):
        return files.read_text(path) if path.exists() else ""


def _merge(entries: list[Any], ours: Sequence[str], *, remove: bool) -> list[str]:
    """Add ours to the list, or remove them, and return those that this concerned."""
    changed = [entry for entry in ours if (entry in entries) == remove]
    entries[:] = [entry for entry in entries if entry not in changed] if remove else [*entries, *changed]
    return changed


def _merge_variable(settings: Row, *, remove: bool) -> bool:
    variables = _shaped(settings.get("env") or {}, dict, "env")
    if (variables.get(UNASKED_READS) == "1") != remove:
        return False
    others = {name: value for name, value in variables.items() if name != UNASKED_READS}
    settings["env"] = others if remove else others | {UNASKED_READS: "1"}
    if not settings["env"]:
        del settings["env"]
    return True


def _shaped(value: Json, shape: type, name: str) -> Json:
    if not isinstance(value, shape):
        raise _WrongShapeError(f"{name} is not {'a list' if shape is list else 'an object'}")
    return value


@contextmanager
def _list_at(settings: Row, section: str, key: str) -> Iterator[list[Any]]:
    """Yield a list to change. It is made if it gains entries, and dropped if it loses its last."""
    parent = _shaped(settings.get(section) or {}, dict, section)
    entries = _shaped(parent.get(key) or [], list, f"{section}.{key}")
    had_entries = bool(entries)
    yield entries
    if entries:
        settings[section] = parent | {key: entries}
    elif had_entries:
        del parent[key]
        if not parent:
            del settings[section]


def _hooks_in(groups: list[Any]) -> list[tuple[Row, Row]]:
    return [
        (group, _shaped(hook, dict, "a hook"))
        for group in groups
        for hook in _shaped(_shaped(group, dict, "a group of hooks").get("hooks", []), list, "a group's hooks")
    ]


def _briefs_in(groups: list[Any]) -> list[Row]:
    """Those that run as a session starts, and not only after a compaction."""
    hooks = (hook for group, hook in _hooks_in(groups) if re.search(r"startup|\*|^$", str(group.get("matcher") or "")))
    return [hook for hook in hooks if re.match(r"[^#]*\blql brief\b", str(hook.get("command")))]


def _own_hooks(groups: list[Any]) -> list[Kept]:
    warning = "your hook runs lql brief, so none is added. Add --hook to it, to keep it quiet and quick without Linear"
    lines = (str(hook["command"]) for hook in _briefs_in(groups) if hook["command"] != HOOK_LINE)
    return [Kept(f"SessionStart hook: {line}", "" if "--hook" in line else warning) for line in lines]


def _add_hook(groups: list[Any]) -> bool:
    """A hook of the user's own that runs the brief is left to do the job."""
    if _briefs_in(groups):
        return False
    groups.append(HOOK_GROUP)
    return True


def _remove_hook(groups: list[Any]) -> bool:
    ours = [(group, hook) for group, hook in _hooks_in(groups) if hook.get("command") == HOOK_LINE]
    for group, hook in ours:
        group["hooks"].remove(hook)
        if not group["hooks"]:
            groups.remove(group)
    return bool(ours)
