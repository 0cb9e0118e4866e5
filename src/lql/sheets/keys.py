"""What a key of an item, or the heading of a column, means: a flag of `create` or `update`, or a fact to read."""

from functools import lru_cache
from typing import Any, NamedTuple

from lql.grammar.spellings import Gives, Spellings, key_of, spellings_of
from lql.issues import manual_order
from lql.issues.checksums import CHECKSUM, COLUMNS, RelationColumn
from lql.issues.create import CREATE
from lql.issues.issue_options import CREATE_OPTIONS, LINKS, UNLINKS, UNRELATE, URL
from lql.issues.update import COMMENT, EXPECT, SHIFT_DUE, UPDATE
from lql.model import values
from lql.model.command import Command
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.options import Option
from lql.model.words import kebab, nearest
from lql.objects import mutate

ID, REF = "id", "ref"
_ABOUT_THE_ITEM = {
    **dict.fromkeys(("id", "identifier", "issueid", "issuekey"), ID),
    **dict.fromkeys(("ref", "refid", "refname"), REF),
    CHECKSUM: CHECKSUM,
}
_POSTING = ("comment", "add-comment")
"""A column Notes or Comments is more likely for the file's readers than for Linear."""
_LINKING = ("link", "add-link")
"""`links` is what a view prints."""
_OF_A_SEARCH = {"match": Field("match", select=("id",), show=lambda _: None)}
_LONGEST_KEY = 40
COLUMN_OF_OPTION = {
    kebab(name) if isinstance(field, RelationColumn) else field.option and field.option.name: field
    for name, field in COLUMNS.items()
}
ADDITIONS = {option.flag for option in (COMMENT, SHIFT_DUE, *mutate.TEXT_OPTIONS)}
"""The names of the keys that would act twice if they were sent twice."""
TEXT_EDITS = {"description", *ADDITIONS} - {COMMENT.flag, SHIFT_DUE.flag}
RELATIONS = {option.name for option in (*LINKS.values(), *UNLINKS.values(), UNRELATE)}


def _in_a_file(command: Command, options: tuple[Option[Any], ...]) -> Spellings:
    """The flags that describe one issue. Where a line takes an issue, a file may name another item."""
    own = tuple(
        option.but(parse=values.name, split=False, many=option.many) if option.parse is values.issue else option
        for option in options
        if not (option.file_of or option.settle)
    )
    required = tuple(option for option in command.required if any(each.name == option.name for each in own))
    one_of = tuple(option for option in own if command.one_of and option is not EXPECT)
    return spellings_of(command._replace(options=own, positional=(), spare=(), required=required, one_of=one_of))


CREATING = _in_a_file(CREATE, CREATE_OPTIONS)
UPDATING = _in_a_file(UPDATE, (*(each for each in UPDATE.one_of if each not in manual_order.OPTIONS), EXPECT))
"""A place beside another issue is left out, since the same file may move that one."""


class Key(NamedTuple):
    """A key as the file has it, and its meaning.

    gives  what the flag of that name gives. It is empty if there is no such flag.
    shows  the field that a list or an export prints under such a key. `add_label` and `comment` show none.
    """

    text: str
    gives: Gives = ()
    shows: Field | None = None

    @property
    def flag(self) -> str:
        return f"--{_dashed(self.text)}"

    @property
    def option(self) -> Option[Any]:
        return self.gives[0][0]

    @property
    def name(self) -> str:
        """The same for every spelling."""
        if self.shows:
            return self.shows.name
        return " ".join(f"{option.flag} {text}".removesuffix(" {}") for option, text in self.gives)

    @property
    def is_read_only(self) -> bool:
        return not self.gives and self.shows is not None


def _dashed(key: str) -> str:
    return "-".join(kebab(key[: _LONGEST_KEY + 1]).split())


@lru_cache(maxsize=1000)
def about_the_item(key: str) -> str | None:
    """Return ID, REF or CHECKSUM for a key that is no field."""
    return _ABOUT_THE_ITEM.get(key_of(_dashed(key)))


@lru_cache(maxsize=1000)
def meaning(key: str, flags: Spellings, *, is_yes_or_no: bool = False) -> Key:
    """A field's name is a switch only with true or false: a column Completed holds a date, and closes nothing."""
    name = _dashed(key)
    if not (1 < len(name) <= _LONGEST_KEY and name[0].isalpha()):
        return Key(key)
    field = ISSUE.find(name) or _OF_A_SEARCH.get(name)
    usable = [
        each
        for each in flags.of(name)
        if each.gives
        and each.offer is None
        and not (field and each.fits)
        and (each.option.name != COMMENT.name or name in _POSTING)
        and (each.option.name != URL.name or name in _LINKING)
        and all(option in flags.command.options for option, _ in each.gives)
        and (each.takes_value or is_yes_or_no or not field)
    ]
    if not usable:
        field = None if name in _POSTING else field
        return Key(key, (), field and COLUMNS.get(field.name, field))
    spelling = max(usable, key=lambda each: each.takes_value)
    if spelling.says_verb or spelling.gives != ((spelling.option, "{}"),):
        return Key(key, spelling.gives)
    is_only_shown = field and (field.feature or field.name == name.replace("-", "_")) and field.name not in COLUMNS
    return Key(key, spelling.gives, field if is_only_shown else COLUMN_OF_OPTION.get(spelling.option.name))


def identifies_row(key: str) -> bool:
    return about_the_item(key) == ID or meaning(key, CREATING).name in ("title", "template")


def is_known(key: str) -> bool:
    return bool(about_the_item(key) or meaning(key, CREATING).name or meaning(key, UPDATING).name)


@lru_cache(maxsize=1000)
def why_unknown(key: str, flags: Spellings) -> str:
    if not key.strip():
        return "A value stands in a column that has no heading."
    if meaning(key, UPDATING).gives:
        return f"{key}: Only an item with an id takes that. Create the issue first."
    said = next((each.says for each in flags.of(_dashed(key)) if each.says), "")
    near = nearest(key, (option.name.replace("-", "_") for option in flags.command.options), 3)
    advice = said or f"Nearest: {', '.join(near)}. To leave it out: --ignore {key[:_LONGEST_KEY]!r}"
    return f"{key[:_LONGEST_KEY]}: There is no such field. {advice}"
