"""Phrases that are only another spelling of a command. Phrases match in either order, and under any synonym."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from lql.commands.issue import apply, comments, create, history, transitions, trash, update
from lql.commands.issue.attachments import ATTACH
from lql.commands.issue.create import CREATE
from lql.commands.issue.list import LIST
from lql.commands.issue.relations import RELATE, UNLINK
from lql.commands.issue.search import SEARCH
from lql.commands.issue.update import COMMENT, TO, UPDATE
from lql.commands.issue.view import VIEW
from lql.commands.shortcuts import shapes
from lql.commands.workspace import documents, epics, labels, projects, states, teams, users
from lql.grammar.routing import names_issue
from lql.handlers.lists import MATCHING
from lql.model import values
from lql.model.command import Command, Shortcut
from lql.model.issue import ISSUE, PARENT, REMOVE_LABEL, SET_LABELS, STATE
from lql.model.kinds.common import BODY
from lql.model.options import Option

_MODULES = (
    create,
    update,
    transitions,
    trash,
    comments,
    teams,
    users,
    states,
    labels,
    projects,
    documents,
    epics,
    history,
    apply,
)
_COMMANDS = {command.name: command for module in _MODULES for command in module.COMMANDS}


def _option(command: Command, name: str) -> Option[Any]:
    return next(option for option in command.options if option.name == name)


def _field(name: str, *verbs: str) -> Iterator[Shortcut]:
    """`priority PROD-42` shows it; `priority PROD-42 high` and `set-priority PROD-42 high` change it."""
    option = _option(UPDATE, name)
    has_commands = name in ("project", "cycle", "milestone")  # `project view Q1-2027` is about a project
    shows = (name,) if has_commands else (name, f"view {name}")
    yield Shortcut(shows, VIEW, f"--fields id,{name}", when=shapes.issue_alone)
    sets = shapes.issue_and_value if has_commands else shapes.number_and_value
    yield Shortcut((name, f"update {name}", *verbs), UPDATE, rest=option, when=sets)
    if option.clears and not has_commands:
        yield Shortcut((f"delete {name}", f"clear {name}", f"unset {name}"), UPDATE, f"{option.flag} none")


def _one_value(name: str, *phrases: str) -> tuple[Shortcut, ...]:
    """`lql url PROD-42` prints the bare value, as `$(...)` needs it."""
    shown = Shortcut((name, f"view {name}", *phrases), VIEW, f"--fields {name}")
    return shown, shown._replace(adds=f"--jq .{name}", when=shapes.one_issue_at_most)


def _by_flag(phrase: str, flag: str, command: Command, rest: Option[Any] | None = None, adds: str = "") -> Shortcut:
    """A flag that asks for another command, as in `update PROD-42 --archive`."""
    return Shortcut(
        (phrase,), command._replace(rewrites={**command.rewrites, flag: ""}), adds, rest, shapes.has_flag(flag)
    )


def _listing(field: str, *phrases: str, adds: str = "") -> Shortcut:
    return Shortcut(phrases, LIST, adds, rest=_option(LIST, field))


_CHILDREN = ("sub", "sub list", "sub view", "tree")
_LABEL_FLAGS = {"add": "--label", "remove": REMOVE_LABEL.flag, "set": SET_LABELS.flag}
_WITH_PARENT = CREATE._replace(spare=(PARENT.but(fits=names_issue),), required=(*CREATE.required, PARENT))
_UPDATES_BY_FLAG = ("archive", "unarchive", "start", "close", "cancel", "reopen")
_COMMENT_ON_EACH = UPDATE._replace(options=(COMMENT.but(aliases=f"body {BODY.aliases}", shared=BODY.shared),))
_LISTS = {"team": "teams", "user": "users", "label": "labels"} | {
    n: f"{n} list" for n in ("project", "document", "epic")
}

_UPDATES = (
    Shortcut(("move",), UPDATE, rest=TO),
    Shortcut(("assign", "reassign"), UPDATE, rest=_option(UPDATE, "assignee")),
    Shortcut(("assign", "take", "claim"), UPDATE, "--assignee me", when=lambda words: len(words) == 1),
    Shortcut(("unassign",), UPDATE, "--assignee none"),
    Shortcut(("label", "label create"), UPDATE, rest=_option(UPDATE, "label"), when=shapes.number_and_value),
    Shortcut(("label delete", "unlabel", "untag"), UPDATE, rest=REMOVE_LABEL, when=shapes.number_and_value),
    Shortcut(("label clear",), UPDATE, "--set-labels none", when=shapes.on_issue),
    Shortcut(
        ("label update",),
        UPDATE,
        refusal="To add: lql update ID --label NAME. To replace all: lql update ID --set-labels A,B",
        when=shapes.issue_and_value,
    ),
    Shortcut(("label",), UPDATE._replace(rewrites=_LABEL_FLAGS), when=shapes.has_flag(*_LABEL_FLAGS)),
    *_field("state"),
    *_field("priority", "prioritize"),
    *_field("title", "rename"),
    *_field("project", "project create"),
    *_field("cycle", "cycle create"),
    *(each for name in ("assignee", "estimate", "milestone") for each in _field(name)),
    *_field("due", "due date", "update due date"),
    *_field("parent", "reparent"),
    Shortcut(("cycle create",), UPDATE, "--cycle current", when=shapes.issue_alone),
    _by_flag("update", "archived", _COMMANDS["archive"]),
    Shortcut(("append",), UPDATE, rest=_option(UPDATE, "append"), when=shapes.issue_and_value),
    *(_by_flag("update", name, _COMMANDS[name]) for name in _UPDATES_BY_FLAG),
    Shortcut(("update",), UPDATE, reword=shapes.as_append, suggest=True),
    *(Shortcut((word,), UPDATE, f"--state {word}", when=shapes.on_issue, suggest=True) for word in STATE.implies),
    Shortcut(("wontfix",), _COMMANDS["cancel"]),
    Shortcut(("comment", "comment create"), _COMMENT_ON_EACH, rest=COMMENT, when=shapes.several_issues, suggest=True),
    Shortcut(("resolve", "move close"), _COMMANDS["close"], when=shapes.on_issue),
    Shortcut(("save",), UPDATE, when=shapes.has_flag("id")),
)
_OTHER_WRITES = (
    Shortcut(
        ("save", "open"),
        CREATE,
        when=lambda words: shapes.has_flag("title")(words) and not shapes.has_flag("id")(words),
    ),
    Shortcut(("create sub",), _WITH_PARENT),
    Shortcut(("create sub",), UPDATE, when=shapes.two_issues, reword=shapes.first_as("--parent")),
    Shortcut(
        ("milestone create", "project milestone create"),
        _COMMANDS["milestone create"],
        when=shapes.names_project_first,
        reword=shapes.first_as("--project"),
    ),
    *(
        Shortcut((name,), _COMMANDS[name], when=shapes.has_both_texts, reword=shapes.as_summary)
        for name in ("project create", "project update", "epic create", "epic update")
    ),
    Shortcut(("project close",), _COMMANDS["project update"], "--status completed"),
    Shortcut(("project update",), _COMMANDS["project post"], when=shapes.has_flag("health")),
    Shortcut(("block",), RELATE._replace(rewrites={"by": "--other"}), "--type blocked-by", when=shapes.has_flag("by")),
    Shortcut(("create bug",), CREATE, "--label Bug"),
    Shortcut(("block", "blocks"), RELATE, "--type blocks"),
    Shortcut(("blocked by", "depends on", "dependency create"), RELATE, "--type blocked-by"),
    Shortcut(("duplicate of", "move duplicate"), RELATE, "--type duplicate-of"),
    Shortcut(("duplicate",), RELATE, "--type duplicate-of", suggest=True),
    Shortcut(("duplicate",), RELATE, when=lambda words: len(words) == 1, refusal="lql relate ID duplicate-of OTHER"),
    Shortcut(("duplicate",), RELATE, "--type duplicate-of", when=shapes.has_flag("of")),
    Shortcut(("unblock", "dependency delete", "delete blocker"), UNLINK),
    Shortcut(("relate", "relate create", "relate pr"), ATTACH, when=shapes.has_link),
    Shortcut(
        ("create",), _COMMANDS["apply"]._replace(rewrites={"from-json": "--file"}), when=shapes.names_plan, suggest=True
    ),
    *(
        Shortcut(
            (name, *_COMMANDS[name].also),
            _COMMANDS[name],
            when=lambda words: any(map(values.is_uuid, words[:1])),
            reword=shapes.without_issue,
        )
        for name in ("comment reply", "comment edit", "comment delete", "comment resolve")
    ),
    Shortcut(("reply",), _COMMANDS["comment"], when=shapes.on_issue),
    Shortcut(("comment",), _COMMANDS["comment"], suggest=True),
    Shortcut(
        ("view",), UPDATE, when=shapes.has_flag("status", *(option.name for option in ISSUE.options)), suggest=True
    ),
)
_READS = (
    Shortcut(
        ("list",),
        VIEW,
        when=lambda words: any(f in ("--id", "--ids") and values.is_issue(v) for f, v in pairwise(words)),
    ),
    Shortcut(("search",), LIST, "--include-closed", when=shapes.has_flag("title", "title-contains")),
    Shortcut(("search",), LIST, "--include-closed", suggest=True),
    Shortcut(("search comment",), SEARCH),
    Shortcut(("issue log",), _COMMANDS["history"]),
    Shortcut(("recent",), LIST, "--sort updated"),
    Shortcut(("current", "view current"), VIEW, when=lambda words: all(word[:1] == "-" for word in words[:1])),
    Shortcut(("export",), LIST, "--all"),
    _listing("assignee", "user issue"),
    Shortcut(("cycle issue current", "current cycle issue"), LIST, "--cycle current"),
    Shortcut(("blocked by", "blocks", "blocking"), VIEW, "--fields id,relations", when=lambda words: len(words) == 1),
    Shortcut(("list",), SEARCH, suggest=True),
    Shortcut(("mine", "my", "list mine", "list my", "issue me", "assigned"), LIST, "--assignee me"),
    Shortcut(("count",), LIST, "--count"),
    *(Shortcut((word, f"list {word}"), LIST, f"--{word}") for word in ("ready", "blocked", "overdue", "archived")),
    Shortcut(("deleted", "trashed"), LIST, "--archived"),
    *(
        Shortcut((word, f"list {word}"), LIST, f"--state {word}")
        for word in ("triage", "backlog", "todo", "closed", "completed", "started", "canceled")
    ),
    _listing("parent", *_CHILDREN, adds="--include-closed"),
    *(_listing(noun, f"{noun} issue", f"{noun} issue list") for noun in ("team", "project", "cycle", "milestone")),
    Shortcut(
        ("cycle issue",),
        LIST,
        "--cycle current",
        when=lambda words: all(w[:1] == "-" for w in words[:1]) and not shapes.has_flag("cycle")(words),
    ),
    *(
        _by_flag(phrase, "issues", LIST, _option(LIST, noun))
        for noun in ("project", "cycle")
        for phrase in (f"{noun} view", noun)
    ),
    *(Shortcut((f"{noun} search",), _COMMANDS[name], rest=MATCHING) for noun, name in _LISTS.items()),
    _by_flag("current cycle", "issues", LIST, adds="--cycle current"),
    _by_flag("comment", "list", _COMMANDS["comments"]),
    *_one_value("url"),
    *_one_value("branch", "branch name", "slug"),
    *_one_value("id"),
    Shortcut(("description", "view description"), VIEW, "--body"),
    Shortcut(("relation", "relation list", "relation view", "dependency", "blockers"), VIEW, "--fields id,relations"),
    Shortcut(("attachment", "attachment list", "pr"), VIEW, "--fields id,links"),
    Shortcut(("label", "label list", "label view"), VIEW, "--fields id,labels", when=shapes.issue_alone),
    Shortcut(("open", "browse"), VIEW, "--web", when=shapes.on_issue),
)
_NO_SUCH = "lql has no command for {}. Linear's API does: lql raw --help"
_REFUSALS = {
    ("clone", "copy"): "Read it, and pipe that into a create: lql view ID --body",
    ("delete description", "clear description"): "lql update ID --description ''",
    ("delete attachment",): _NO_SUCH.format("removing an attachment"),
    ("stop", "pause"): "lql update ID --state Todo",
    ("checkout", "develop"): "No git branch is made. For its name: lql view ID --jq .branch",
    ("merge",): "lql relate ID duplicate-of OTHER",
    ("config update",): "For this repository's team: lql init --team KEY. To see the settings: lql context",
    ("stats", "workload", "summary"): "lql list --count or lql list --all --jq 'group_by(.assignee) | map(length)'",
    ("project delete issue",): "lql update ID --project none",
    ("project restore", "document restore", "epic restore"): "Undo the write that deleted it. To find that: lql log",
    ("cycle delete issue",): "lql update ID --cycle none",
    ("subscribe", "unsubscribe", "subscribers", "watch"): _NO_SUCH.format("subscribers"),
    ("cycle create", "cycle update", "cycle delete"): _NO_SUCH.format("changing cycles"),
    ("label rename", "label update"): _NO_SUCH.format("changing a label"),
}
SHORTCUTS = (
    *_UPDATES,
    *_OTHER_WRITES,
    *_READS,
    *(Shortcut(phrases, VIEW, refusal=hint) for phrases, hint in _REFUSALS.items()),
)
