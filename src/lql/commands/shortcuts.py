"""Phrases that are only another spelling of a command. Phrases match in either order, and under any synonym."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from lql.commands import comments, directory, documents, epics, history, issue_writes, labels, plans, projects
from lql.commands.attachments import ATTACH, is_link
from lql.commands.issue_view import VIEW
from lql.commands.issue_writes import COMMENT, CREATE, REMOVE_LABEL, SET_LABELS, TO, UPDATE
from lql.commands.issues import LIST, SEARCH, TEXT
from lql.commands.listing import MATCHING
from lql.commands.relations import RELATE, UNLINK
from lql.grammar import qualifiers
from lql.grammar.routing import names_issue
from lql.grammar.scanning import looks_like_flag
from lql.grammar.vocabulary import READ_VERBS
from lql.model import values
from lql.model.command import JQ, Command, Shortcut
from lql.model.issue import ISSUE, PARENT, STATE
from lql.model.kinds import BODY
from lql.model.options import Option

Test = Callable[[Sequence[str]], bool]
_MODULES = (issue_writes, comments, directory, labels, projects, documents, epics, history, plans)
_COMMANDS = {command.name: command for module in _MODULES for command in module.COMMANDS}


def _option(command: Command, name: str) -> Option[Any]:
    return next(option for option in command.options if option.name == name)


def _is_identifier(word: str) -> bool:
    """A UUID could as well be a project's or a comment's."""
    return names_issue(word) and not values.is_uuid(word)


def _on_issue(words: Sequence[str]) -> bool:
    return any(map(_is_identifier, words[:1]))


def _one_issue_at_most(words: Sequence[str]) -> bool:
    return len(words) < 2 and all(map(values.accepts(values.issue), words))


def _issue_alone(words: Sequence[str]) -> bool:
    return _on_issue(words) and all(word.startswith("-") and word != "--to" for word in words[1:2])


def _issue_and_value(words: Sequence[str]) -> bool:
    """In either order."""
    pair = [word for word in words[:2] if not word.startswith("-") or word in ("--to", "--issue")]
    return len(pair) == 2 and any(map(_is_identifier, pair)) and not any(word in READ_VERBS for word in pair)


def _number_and_value(words: Sequence[str]) -> bool:
    """Also `42 high`, where the first word can be nothing's name."""
    return _issue_and_value(["X-1" if word.isdigit() else word for word in words[:1]] + list(words[1:]))


def _first_as(flag: str) -> Callable[[Sequence[str]], Sequence[str]]:
    """The first of two bare words as the value of a flag."""
    return lambda words: [flag, *words] if len(words) > 1 and not any(w[:1] == "-" for w in words[:2]) else words


def _two_issues(words: Sequence[str]) -> bool:
    return len(words) > 2 and words[0] == "--parent" and all(map(_is_identifier, words[1:3]))


def _several_issues(words: Sequence[str]) -> bool:
    return len(words) > 2 and all(map(_is_identifier, words[:2]))


def _names_project_first(words: Sequence[str]) -> bool:
    return list(words).count("--project") == 1 and words[0] == "--project"


def _has_flag(*names: str) -> Test:
    return lambda words: any(word.startswith("-") and word.lstrip("-").partition("=")[0] in names for word in words)


def _asks_for_text(words: Sequence[str]) -> bool:
    """-q is jq in gh and a query elsewhere; its value tells which."""
    is_jq = JQ.shared["q"]
    assert is_jq
    short = any(flag == "-q" and not is_jq(value) and value[:1] != "-" for flag, value in pairwise(words))
    return short or _has_flag(TEXT.name, *TEXT.aliases.split(), "S")(words)


def _is_link(words: Sequence[str]) -> bool:
    return any(is_link(word) and not names_issue(word) for word in words[1:3])


def _names_plan(words: Sequence[str]) -> bool:
    return any(word.endswith((".json", ".jsonl")) for word in words)


def _as_append(words: Sequence[str]) -> Sequence[str]:
    """In some tools --append is a switch, which says what to do with --description."""
    bare = [
        i for i, (flag, after) in enumerate(pairwise([*words, "-d"])) if flag == "--append" and looks_like_flag(after)
    ]
    texts = {"-d": "--append", "--description": "--append", "--body": "--append", "--description-file": "--append-file"}
    return [texts.get(word, word) for i, word in enumerate(words) if i not in bare] if bare else words


def _as_summary(words: Sequence[str]) -> Sequence[str]:
    """Beside --content, other tools' --description is the short text."""
    return ["--summary" if word in ("--description", "-d") else word for word in words]


def _has_both_texts(words: Sequence[str]) -> bool:
    return "--summary" in words and _has_flag("content", "content-file")(words)


def _field(name: str, *verbs: str) -> Iterator[Shortcut]:
    """`priority PROD-42` shows it; `priority PROD-42 high` and `set-priority PROD-42 high` change it."""
    option = _option(UPDATE, name)
    has_commands = name in ("project", "cycle", "milestone")  # `project view Q1-2027` is about a project
    shows = (name,) if has_commands else (name, f"view {name}")
    yield Shortcut(shows, VIEW, f"--fields id,{name}", when=_issue_alone)
    sets = _issue_and_value if has_commands else _number_and_value
    yield Shortcut((name, f"update {name}", *verbs), UPDATE, rest=option, when=sets)
    if option.clears and not has_commands:
        yield Shortcut((f"delete {name}", f"clear {name}", f"unset {name}"), UPDATE, f"{option.flag} none")


def _one_value(name: str, *phrases: str) -> tuple[Shortcut, ...]:
    """`lql url PROD-42` prints the bare value, as `$(...)` needs it."""
    shown = Shortcut((name, f"view {name}", *phrases), VIEW, f"--fields {name}")
    return shown, shown._replace(adds=f"--jq .{name}", when=_one_issue_at_most)


def _without_issue(words: Sequence[str]) -> Sequence[str]:
    """A comment's UUID is enough, but some tools name its issue first."""
    return words[1:] if _on_issue(words) and any(map(values.is_uuid, words[1:2])) else words


def _by_flag(phrase: str, flag: str, command: Command, rest: Option[Any] | None = None, adds: str = "") -> Shortcut:
    """A flag that asks for another command, as in `update PROD-42 --archive`."""
    return Shortcut((phrase,), command._replace(rewrites={**command.rewrites, flag: ""}), adds, rest, _has_flag(flag))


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
    Shortcut(("label", "label create"), UPDATE, rest=_option(UPDATE, "label"), when=_number_and_value),
    Shortcut(("label delete", "unlabel", "untag"), UPDATE, rest=REMOVE_LABEL, when=_number_and_value),
    Shortcut(("label clear",), UPDATE, "--set-labels none", when=_on_issue),
    Shortcut(
        ("label update",),
        UPDATE,
        refusal="To add: lql update ID --label NAME. To replace all: lql update ID --set-labels A,B",
        when=_issue_and_value,
    ),
    Shortcut(("label",), UPDATE._replace(rewrites=_LABEL_FLAGS), when=_has_flag(*_LABEL_FLAGS)),
    *_field("state"),
    *_field("priority", "prioritize"),
    *_field("title", "rename"),
    *_field("project", "project create"),
    *_field("cycle", "cycle create"),
    *(each for name in ("assignee", "estimate", "milestone") for each in _field(name)),
    *_field("due", "due date", "update due date"),
    *_field("parent", "reparent"),
    Shortcut(("cycle create",), UPDATE, "--cycle current", when=_issue_alone),
    _by_flag("update", "archived", _COMMANDS["archive"]),
    Shortcut(("append",), UPDATE, rest=_option(UPDATE, "append"), when=_issue_and_value),
    *(_by_flag("update", name, _COMMANDS[name]) for name in _UPDATES_BY_FLAG),
    Shortcut(("update",), UPDATE, reword=_as_append, suggest=True),
    *(Shortcut((word,), UPDATE, f"--state {word}", when=_on_issue, suggest=True) for word in STATE.implies),
    Shortcut(("wontfix",), _COMMANDS["cancel"]),
    Shortcut(("comment", "comment create"), _COMMENT_ON_EACH, rest=COMMENT, when=_several_issues, suggest=True),
    Shortcut(("resolve", "move close"), _COMMANDS["close"], when=_on_issue),
    Shortcut(("save",), UPDATE, when=_has_flag("id")),
)
_OTHER_WRITES = (
    Shortcut(("save", "open"), CREATE, when=lambda words: _has_flag("title")(words) and not _has_flag("id")(words)),
    Shortcut(("create sub",), _WITH_PARENT),
    Shortcut(("create sub",), UPDATE, when=_two_issues, reword=_first_as("--parent")),
    Shortcut(
        ("milestone create", "project milestone create"),
        _COMMANDS["milestone create"],
        when=_names_project_first,
        reword=_first_as("--project"),
    ),
    *(
        Shortcut((name,), _COMMANDS[name], when=_has_both_texts, reword=_as_summary)
        for name in ("project create", "project update", "epic create", "epic update")
    ),
    Shortcut(("project close",), _COMMANDS["project update"], "--status completed"),
    Shortcut(("project update",), _COMMANDS["project post"], when=_has_flag("health")),
    Shortcut(("block",), RELATE._replace(rewrites={"by": "--other"}), "--type blocked-by", when=_has_flag("by")),
    Shortcut(("create bug",), CREATE, "--label Bug"),
    Shortcut(("block", "blocks"), RELATE, "--type blocks"),
    Shortcut(("blocked by", "depends on", "dependency create"), RELATE, "--type blocked-by"),
    Shortcut(("duplicate of", "move duplicate"), RELATE, "--type duplicate-of"),
    Shortcut(("duplicate",), RELATE, "--type duplicate-of", suggest=True),
    Shortcut(("duplicate",), RELATE, when=lambda words: len(words) == 1, refusal="lql relate ID duplicate-of OTHER"),
    Shortcut(("duplicate",), RELATE, "--type duplicate-of", when=_has_flag("of")),
    Shortcut(("unblock", "dependency delete", "delete blocker"), UNLINK),
    Shortcut(("relate", "relate create", "relate pr"), ATTACH, when=_is_link),
    Shortcut(
        ("create",), _COMMANDS["apply"]._replace(rewrites={"from-json": "--file"}), when=_names_plan, suggest=True
    ),
    *(
        Shortcut(
            (name, *_COMMANDS[name].also),
            _COMMANDS[name],
            when=lambda words: any(map(values.is_uuid, words[:1])),
            reword=_without_issue,
        )
        for name in ("comment reply", "comment edit", "comment delete", "comment resolve")
    ),
    Shortcut(("reply",), _COMMANDS["comment"], when=_on_issue),
    Shortcut(("comment",), _COMMANDS["comment"], suggest=True),
    Shortcut(("view",), UPDATE, when=_has_flag("status", *(option.name for option in ISSUE.options)), suggest=True),
)
_READS = (
    Shortcut(("list",), SEARCH, when=_asks_for_text, reword=qualifiers.from_search),
    Shortcut(("list",), LIST, reword=qualifiers.from_search),
    Shortcut(
        ("list",),
        VIEW,
        when=lambda words: any(f in ("--id", "--ids") and values.is_issue(v) for f, v in pairwise(words)),
    ),
    Shortcut(("list",), LIST, reword=qualifiers.from_filter, suggest=True),
    Shortcut(("search",), LIST, "--include-closed", when=_has_flag("title", "title-contains")),
    Shortcut(("search",), LIST, "--include-closed", suggest=True),
    Shortcut(("search comment",), SEARCH),
    Shortcut(("issue log",), _COMMANDS["history"]),
    Shortcut(("next",), LIST, "--ready"),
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
        when=lambda words: all(w[:1] == "-" for w in words[:1]) and not _has_flag("cycle")(words),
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
    Shortcut(("label", "label list", "label view"), VIEW, "--fields id,labels", when=_issue_alone),
    Shortcut(("open", "browse"), VIEW, "--web", when=_on_issue),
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
    ("inbox", "notifications"): _NO_SUCH.format("notifications"),
    ("cycle create", "cycle update", "cycle delete"): _NO_SUCH.format("changing cycles"),
    ("label rename", "label update"): _NO_SUCH.format("changing a label"),
    ("auth login", "login"): "Set LINEAR_API_KEY, then run: lql doctor",
}
SHORTCUTS = (
    *_UPDATES,
    *_OTHER_WRITES,
    *_READS,
    *(Shortcut(phrases, VIEW, refusal=hint) for phrases, hint in _REFUSALS.items()),
)
