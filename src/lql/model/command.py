"""Commands. One declaration feeds the parser, help, completion and the reference."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol

from lql.errors import Fault, LqlError
from lql.model import values
from lql.model.kind import Kind
from lql.model.options import Option, Options, Role, switch
from lql.model.results import RECEIPT_KEYS, Result

if TYPE_CHECKING:
    from lql.runtime.session import Session

_format = values.choice(
    {
        "toon": "text plain compact minimal full wide",
        "json": "",
        "jsonl": "ndjson jsonlines",
        "table": "pretty human",
        "markdown": "md gfm",
        "csv": "",
        "tsv": "",
        "ids": "id name names identifier identifiers",
    }
)


def _is_jq(text: str) -> bool:
    return text.startswith((".", "[", "{", "map(")) or text == "length"


def is_output_template(text: str) -> bool:
    """Whether it is another tool's way to shape output: `{{.id}}`, `jsonpath={.url}`, `custom-columns=ID:.id`."""
    styles = ("jsonpath", "go-template", "custom-columns", "template=", "value(", "table(", "csv(", "%")
    return "{" in text or text.startswith(styles)


def _is_file_name(text: str) -> bool:
    return "." in text and "=" not in text and not (is_output_template(text) or (_is_jq(text) and "/" not in text))


FORMAT = Option(
    "format",
    _format,
    "FORMAT",
    "toon (default), json, jsonl, table, markdown, csv, tsv or ids",
    aliases="output-format",
    shared=dict.fromkeys(("o", "f", "F", "output"), values.accepts(_format)),
    implies={name: name for name in ("csv", "tsv", "table", "toon", "jsonl")}
    | {"ndjson": "jsonl", "raw": "json", "human": "table"},
    spell=str,
    is_code=True,
)
JSON = switch("json", "JSON for scripts, a line per row", shared={"j": None})
FIELDS = Option(
    "fields",
    values.name,
    "A,B",
    "show only these fields",
    aliases="columns select only",
    split=True,
)
JQ = Option("jq", values.nonblank, "EXPR", "run jq over the data", shared={"q": _is_jq}, is_code=True)
SAVE = Option(
    "save",
    values.name,
    "FILE",
    "write the result to a file",
    aliases="output-file out",
    shared=dict.fromkeys(("o", "output"), _is_file_name),
)
OVERWRITE = switch("overwrite", "let --save replace a file")
SANDBOX = switch("sandbox", "use the local workspace")
WORKSPACE = Option(
    "workspace", values.workspace, "NAME", "which of your workspaces, by its URL key", aliases="org profile"
)
AGENT = Option("agent", values.name, "NAME", "who is acting, for the journal", variable="LQL_AGENT")
HELP = switch("help", short="h")
DRY_RUN = switch(
    "dry-run", "show the changes and send no mutation", aliases="dryrun preview what-if validate-only simulate"
)
AGAIN = switch("again")
"""Add a second, though the agent has added the same within the hour. The receipt of a repeat names this flag."""
ALLOW_SECRET = switch("allow-secret", aliases="allow-secrets not-a-secret")
"""Send a text that only looks as if it held a token. The refusal names this flag."""

NO_INPUT = switch("no-input", aliases="no-stdin")
"""The command is not to read a pipe that it was not asked to."""

IN_TEAM = Option("in-team", values.name, "KEY", aliases="team", role=Role.SELECT)
"""Where the issues are, and whose a bare number is. It is --team wherever that does not mean to move them."""


def _nothing_to_clear(text: str) -> NoReturn:
    hint = "Name fields that `none` would clear. To take a relation off: lql unlink ID OTHER"
    raise LqlError(Fault.INVALID_VALUE, f"{text[:60]!r} names something that cannot be cleared.", hint=hint)


CLEAR: Option[Any] = Option("clear", _nothing_to_clear, "FIELD", "empty this field", role=Role.OUTPUT)
"""The grammar reads it as each field's own flag, so a value that comes this far names no such field."""

GLOBAL_OPTIONS: tuple[Option[Any], ...] = (FORMAT, JSON, FIELDS, JQ, SAVE, OVERWRITE, SANDBOX, WORKSPACE, AGENT, HELP)
_OF_EVERY_WRITE = (DRY_RUN, AGAIN, ALLOW_SECRET, NO_INPUT)


class Stdin(NamedTuple):
    """The text that a command reads from a pipe when it was not given, and how long it waits for a first byte.

    if_twice  for a text that is both piped and on the line: given the options and the file that now holds the piped
              one, the error that says what else the word on the line may be.
    """

    option: Option[str]
    wait: float
    required: bool
    if_twice: Callable[[Options, str], LqlError | None] | None = None


class Risk(StrEnum):
    """What running a command can do. A destructive one takes something away: `delete`, `archive`, `undo`."""

    READ = "read"
    WRITE = "write"
    DESTRUCTIVE = "destructive"


class Command(NamedTuple):
    """A declaration and its handler.

    notes       what its help says after the examples.
    positional  options that bare words fill, in order; each is a flag too.
    spare       options that take a surplus bare word, as an announced guess.
    after_dashes  the option that takes each word after `--`, as it is: another program's command line.
    one_of      at least one of these must be given.
    local       what it changes is on this machine, not in Linear.
    can_retry   after a passing failure, the line is kept in the journal for `lql retry`.
    before_retry  raises if the steps that were recorded for it are no longer to be sent.
    after_retry  is given the outcome of such a retry, which may have failed.
    kind        what the command shows or writes, for --fields.
    default_format  the format when the line asks for none, if that is not the usual one.
    filters     it also takes the flags that follow from the fields of this kind, such as --min-priority.
    offline     it seldom or never asks Linear anything, so no connection is opened ahead for it.
    does        the steps that a policy denies along with it, however they are asked for: "comment create". The kind
                may be left out, and a field that the step writes may follow. Most need none: see `steps`.
    only_restores  any text that it writes is one that Linear held before, so it can leak no secret.
    uses_network  if not, it starts no check for a newer release either.
    keys        those of its result, if it has no `kind`. After --json, such a word is a field and no text.
    if_surplus  given the texts by option, a bare word that fits no slot, and whether the command was named exactly:
                the error that says what the word was meant for, or the name of the command that would take it.
    with_switch  a switch that makes it do more, and the declaration that then applies: `next --claim` is a write.
    """

    name: str
    summary: str
    run: Callable[["Session", Options], Result]
    examples: tuple[str, ...]
    options: tuple[Option[Any], ...] = ()
    positional: tuple[Option[Any], ...] = ()
    required: tuple[Option[Any], ...] = ()
    spare: tuple[Option[Any], ...] = ()
    one_of: tuple[Option[Any], ...] = ()
    risk: Risk = Risk.READ
    local: bool = False
    kind: Kind | None = None
    default_format: str | None = None
    stdin: Stdin | None = None
    filters: Kind | None = None
    offline: bool = False
    only_restores: bool = False
    uses_network: bool = True
    can_retry: bool = True
    before_retry: Callable[["Session"], None] | None = None
    after_retry: "Callable[[Session, Any], None] | None" = None
    notes: str = ""
    does: tuple[str, ...] = ()
    with_switch: tuple[Option[Any], Any] | None = None
    after_dashes: Option[str] | None = None
    keys: tuple[str, ...] = ()
    if_surplus: Callable[[Mapping[str, str], str, bool], LqlError | str | None] | None = None

    @property
    def is_harmless(self) -> bool:
        """Running it by mistake changes nothing."""
        return self.risk is Risk.READ

    @property
    def writes(self) -> bool:
        """It sends mutations to Linear."""
        return not (self.is_harmless or self.local)

    @property
    def steps(self) -> tuple[str, ...]:
        """What it `does`, and what its name says: `comment delete` itself, or `labels delete` of its kind."""
        of_its_kind = [f"{self.kind.name} {self.name.split()[-1]}"] if self.kind else []
        return (*self.does, self.name, *of_its_kind) if " " in self.name else (*self.does, *of_its_kind)

    @property
    def is_about_issues(self) -> bool:
        takes_issue = any(slot.fits is values.is_issue for slot in self.positional[:1])
        return takes_issue or (self.kind is not None and self.kind.name == "issue")

    @property
    def own_options(self) -> tuple[Option[Any], ...]:
        return (*self.positional, *self.options, *_OF_EVERY_WRITE * self.writes)

    @property
    def all_options(self) -> tuple[Option[Any], ...]:
        own = self.own_options
        names = {option.name for option in own}
        shared = (*GLOBAL_OPTIONS, IN_TEAM) if self.is_about_issues and not self.filters else GLOBAL_OPTIONS
        return (*own, *(option for option in shared if option.name not in names))

    def has_key(self, name: str) -> bool:
        return bool(self.kind.find(name)) if self.kind else name in (*RECEIPT_KEYS, *self.keys)

    def role_of(self, option: Option[Any]) -> Role:
        if option.role or option in (*GLOBAL_OPTIONS, *_OF_EVERY_WRITE):
            return option.role or Role.OUTPUT
        is_target = option in self.positional[:1] and not self.name.endswith("create")
        return Role.CHANGE if self.writes and not (self.filters or is_target) else Role.SELECT


class Aliases(NamedTuple):
    """What the user's config adds to the grammar."""

    flags: Mapping[str, str] = {}
    commands: Mapping[str, str] = {}
    priorities: Mapping[str, int] = {}


class Catalog(Hashable, Protocol):
    """The declarations that the grammar is given."""

    def risks(self) -> Mapping[str, Risk]:
        """The name of each command, with its risk. This loads none of them."""

    def named(self, name: str) -> Command | None:
        """This loads that command's module alone."""

    def commands(self) -> Sequence[Command]: ...
