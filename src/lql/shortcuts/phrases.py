"""Phrases that are only another spelling of a command, and that no declaration implies. See also `derived`."""

import re
from typing import Any

from lql.catalog import CATALOG
from lql.grammar.vocabulary import VERBS, canonical
from lql.issues.attachments import SOURCE
from lql.issues.issue_options import LINKS
from lql.issues.list import LIST
from lql.issues.relations import RELATE
from lql.issues.search import TEXT
from lql.issues.update import COMMENT, ONE_CHANGE, TO
from lql.issues.working_copies import OF_DOCUMENT, OF_PROJECT
from lql.model import values
from lql.model.command import Shortcut
from lql.model.issue import ASSIGNEE, CYCLE, ISSUE, PARENT, PRIORITY, REMOVE_LABEL, STATE, TITLE
from lql.model.kinds.common import BODY, IN_PROJECT, NAME
from lql.model.options import Option
from lql.objects.attached_files import is_link
from lql.objects.mutate import APPEND, PREPEND
from lql.objects.options import ID, IDS, named
from lql.sheets.apply import FILE
from lql.shortcuts.derived import expecting, is_identifier, only, value_slot
from lql.tool.raw import QUERY


def _to(command: str, phrases: str, adds: str = "", *slots: Option[Any], **declared: Any) -> Shortcut:
    meant = CATALOG.named(command)
    assert meant is not None, command
    return Shortcut(phrases, meant, adds, slots or None, **declared)


def _changing(phrases: str, adds: str, *slots: Option[Any]) -> Shortcut:
    return Shortcut(phrases, ONE_CHANGE, adds, slots)


def _respelt(name: str, flag: str, rewrites: dict[str, str], **declared: Any) -> Shortcut:
    """The command with some of its flags meaning others, when the line has `flag`."""
    command = _to(name, name).command
    return Shortcut(name, command._replace(rewrites={**command.rewrites, **rewrites}, **declared), flag=flag)


def _by_url(option: Option[str]) -> Option[str]:
    return only(option, lambda text: f"/{option.name}/" in text)


def _issue_in_branch_name(text: str) -> str:
    found = re.search(r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]{0,6}-\d{1,9}(?!\w)", text[:200])
    if found is None:
        raise values.invalid(text, "holds no identifier. On that branch, . names its issue.")
    return found[0].upper()


def _is_plain_words(text: str) -> bool:
    """Whether a text could be meant for a search. `not assigned to bob` describes the issues instead."""
    is_filter = any(word in _FILTER_WORDS or ISSUE.find(word) for word in text.lower().split()[:20])
    return not (is_filter or re.search(r"[:=<>]", text)) and canonical(text.partition(" ")[0]) not in VERBS


_PLAN = only(FILE.but(aliases="from-json from-file"), lambda text: text.endswith((".json", ".jsonl", ".csv")))
_APPENDED = dict.fromkeys(("d", "description", "body"), "--append") | {"description-file": "--append-file"}
_AS_SUMMARY = dict.fromkeys(("d", "description"), "--summary") | {"content": "--description"}
_ASSIGNING = ONE_CHANGE._replace(rewrites={**ONE_CHANGE.rewrites, "from": "--expect assignee={}"})
_FILTER_WORDS = ("not", "no", "without", "or", "mine", "me", "assigned", "unassigned")
_NAMED_KINDS = ("project", "milestone", "initiative")
_PARENT_FIRST = PARENT.but(fits=is_identifier)
_EACH_COMMENTED = COMMENT.but(aliases=f"body {BODY.aliases}", shared=BODY.shared)

SHORTCUTS = (
    _to("update", "move", "", IDS, TO),
    Shortcut("assign,reassign", _ASSIGNING, "", (IDS, value_slot(ASSIGNEE))),
    _to("update", "move", "", IDS),
    Shortcut(
        "assign,take",
        _ASSIGNING._replace(options=tuple(each for each in _ASSIGNING.options if each is not TO)),
        "--assignee me",
        (IDS,),
    ),
    _changing("unassign", "--assignee none", IDS),
    _changing("unassign", "--assignee none", IDS, expecting(ISSUE.fields["assignee"], ASSIGNEE)),
    _changing("unlabel,untag", "", IDS, value_slot(REMOVE_LABEL, "label", "labels")),
    _changing("prioritize", "", IDS, value_slot(PRIORITY)),
    _changing("rename,retitle", "", ID, value_slot(TITLE)),
    _changing("reparent", "", IDS, value_slot(PARENT)),
    _changing("append,append description", "", ID, APPEND.but(aliases="text body description")),
    _changing("prepend,prepend description", "", ID, PREPEND.but(aliases="text body description")),
    _changing("cycle create", "--cycle current", IDS.but(fits=is_identifier)),
    _changing("create sub", "", _PARENT_FIRST, IDS.but(fits=is_identifier)),
    _to("update", "save", "", ID),
    _to("update", "view", is_offer=True),
    _to("update", "comment,comment create", "", IDS, _EACH_COMMENTED, is_offer=True),
    *(_to("update", word, f"--state {word}", IDS, is_offer=True) for word in STATE.implies if word != "done"),
    *(_to(name, "update", flag=name) for name in ("archive", "unarchive", "start", "close", "cancel", "reopen")),
    _to("cancel", "wontfix"),
    _to("close", "resolve,move close", "", IDS.but(fits=is_identifier)),
    _to("close", "close duplicate of,close duplicate", "", ID, LINKS["duplicate-of"]),
    _to("create", "save,open", flag="title"),
    _to("next", "claim next", "--claim"),
    _to("create", "create sub", "", _PARENT_FIRST, only(TITLE, lambda text: not values.names_issue(text))),
    _to("create", "create bug,file bug,report bug", "--label Bug"),
    _to("create", "create feature", "--label Feature"),
    _to("labels update", "rename label", "", named("label"), value_slot(NAME)),
    *(_to(f"{noun} update", f"rename {noun}", "", named(noun), value_slot(NAME)) for noun in _NAMED_KINDS),
    *(_to(f"{noun} update", f"save {noun}", "", named(noun)) for noun in (*_NAMED_KINDS, "document")),
    *(_to(f"{noun} create", f"save {noun}") for noun in (*_NAMED_KINDS, "document")),
    _to("project post", "project update", is_offer=True),
    _to("milestone create", "milestone create,project milestone create", "", IN_PROJECT, NAME),
    _to("project update", "project close", "--status completed"),
    _to("project post", "project update", flag="health"),
    _to("relate", "block,blocks,block with", "--type blocks"),
    _to(
        "relate",
        "blocked by,block by,block on,block with,blocker create,depends on,dependency create",
        "--type blocked-by",
    ),
    _to("relate", "block", "--type blocked-by", flag="by"),
    _to("relate", "duplicate", "--type duplicate-of", flag="of"),
    _to("relate", "relation,dependency,dependency create", "", *RELATE.positional),
    _to("relate", "duplicate of,move duplicate,move duplicate of", "--type duplicate-of"),
    _to("relate", "duplicate", "--type duplicate-of", is_offer=True),
    _to("unlink", "unblock,dependency delete,delete blocker", "--only-blocking"),
    _to("unlink", "relate", flag="remove"),
    _to("unlink", "delete related", "--type related"),
    _to(
        "attach",
        "relate,relate create,relate pr",
        "",
        ID,
        only(SOURCE, lambda text: is_link(text) and not values.is_issue(text)),
    ),
    _to("comment", "reply", "", ID.but(fits=is_identifier), BODY),
    _to("comment", "comment", is_offer=True),
    _to("comments", "comment", flag="list"),
    *(_to(f"comment {verb}", "comment", "--id mine", flag=f"{verb}-last") for verb in ("edit", "delete")),
    _to("raw", "query", "", only(QUERY, lambda text: "{" in text), is_offer=True),
    _to("skills install", "skills update,skills upgrade,skills refresh,skills sync", "--refresh"),
    _to("view", "list", "", IDS.but(fits=is_identifier)),
    _to("view", "current,view current"),
    _to("view", "open,browse", "--web", ID.but(fits=is_identifier)),
    _to("view", "dependency,dependency list,blocking", "--fields id,relations", IDS),
    _to("view", "pr", "--fields id,links", IDS),
    _to("history", "issue log"),
    _to("search", "search comment"),
    _to("search", "list", "", only(TEXT.but(many=False), _is_plain_words), is_offer=True),
    Shortcut("stale", LIST._replace(rewrites={**LIST.rewrites, "days": "--updated-before {}d"}), flag="days"),
    _to("list", "stale", "--stale"),
    _to("list", "search", "--include-closed", *ISSUE.fields["title"].filters),
    _to("list", "search", "--include-closed", is_offer=True),
    _to("view", "search branch", "", ID.but(parse=_issue_in_branch_name, fits=None, spell=str)),
    *(_to("pull", f"{each.name} pull", "", each) for each in (OF_PROJECT, OF_DOCUMENT)),
    *(_to("pull", "pull", "", _by_url(each)) for each in (OF_PROJECT, OF_DOCUMENT)),
    *(_to(f"milestone {verb}", f"project milestone {verb}") for verb in ("view", "update", "delete")),
    _to("apply", "create", "", _PLAN, is_offer=True),
    # In some tools --append is a switch, which says what to do with --description.
    _respelt("update", "append", _APPENDED, valueless={"append": ""}),
    _respelt("update", "add-assignee", {"add-assignee": "--assignee {}", "remove-assignee": "--expect assignee={}"}),
    # Beside --content, other tools' --description is the short text.
    *(
        _respelt(f"{noun} {verb}", "content", _AS_SUMMARY)
        for noun in ("project", "epic")
        for verb in ("create", "update")
    ),
    _to("list", "issue me,assigned", "--assignee me"),
    _to("list", "sub,sub list,sub view,tree", "--include-closed", PARENT),
    _to("list", "cycle issue,cycle issue current,current cycle issue", "--cycle current"),
    _to("cycle view", "current cycle,active cycle,team active cycle", "--cycle current"),
    _to("list", "current cycle", "--cycle current", flag="issues"),
    _to("list", "project,project view", "", IN_PROJECT, flag="issues"),
    _to("list", "cycle,cycle view", "", CYCLE, flag="issues"),
)
