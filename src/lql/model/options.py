"""Options: how one is declared, and the typed values that a command line gave."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
Fits = Callable[[str], bool]


class Role(Enum):
    """What a flag does in a command. It has one."""

    SELECT = auto()
    CHANGE = auto()
    OUTPUT = auto()


class Option(Generic[T]):
    """A flag, which a command may also take by position.

    aliases   other long names, separated by spaces.
    short     a letter that is canonical, so using it prints no note.
    shared    letters and names that several options claim, each with the test that a value must pass to be ours;
              None takes what no other option does.
    implies   spellings that carry their own value: {"mine": "me"}.
    fits      whether a bare word could be a value of this option.
    spell     the canonical text of a value, where that may differ from what was typed.
    words     plain words for values, which are as canonical as `spell`'s text: {"urgent": "1"}.
    many      may be repeated; with `split`, also given as a comma-separated list.
    plural_splits  a value may hold commas, so it is such a list only after the plural: `--milestones A,B`.
    clears    takes `none`, which arrives as None.
    opposite  the option that --not-NAME means, or a value marked `!`, `~` or `-`, in commands that have it.
    prose     text to keep as a draft if the write fails; with `piped`, `-` and `@notes.md` say where to read it.
    file_of   the value names a file that holds the text of that other option.
    instead_of  a command that requires that other option is content with this one, as with --where for ID.
    echo      a second canonical name, which says more plainly what the flag does: `assumed:` shows that one.
    role      what it does, if that is not to select on a read and to change on a write.
    is_code   its value is a program or a passage to find, where `null` and `$x` mean themselves.
    settle    given the session and the value, says which values it stands for, where only the workspace can tell.
    variable  the environment variable that gives its value when the line does not.
    fails_now  for a condition on a write that is sent late: given the session and UUIDs, those that no longer pass.
    """

    def __init__(
        self,
        name: str,
        parse: Callable[[str], T],
        metavar: str = "",
        help: str = "",
        *,
        aliases: str = "",
        short: str = "",
        shared: Mapping[str, Fits | None] | None = None,
        implies: Mapping[str, str] | None = None,
        fits: Fits | None = None,
        spell: Callable[[T], str] | None = None,
        words: Mapping[str, str] | None = None,
        many: bool = False,
        split: bool = False,
        plural_splits: bool = False,
        clears: bool = False,
        opposite: str = "",
        prose: bool = False,
        piped: bool = False,
        file_of: "Option[str] | None" = None,
        instead_of: "Option[Any] | None" = None,
        echo: str = "",
        role: Role | None = None,
        is_code: bool = False,
        settle: "Callable[[Any, Given], Sequence[Given]] | None" = None,
        fails_now: Callable[[Any, set[str]], set[str]] | None = None,
        variable: str = "",
    ) -> None:
        self.name, self.parse, self.metavar, self.help = name, parse, metavar, help
        self.aliases, self.short, self.shared, self.implies = aliases, short, shared or {}, implies or {}
        self.fits, self.spell, self.many, self.split, self.clears = fits, spell, many or split, split, clears
        self.opposite, self.prose, self.piped, self.file_of = opposite, prose, piped, file_of
        self.instead_of, self.echo, self.words, self.plural_splits = instead_of, echo, words or {}, plural_splits
        self.role, self.is_code, self.settle, self.fails_now = role, is_code, settle, fails_now
        self.variable = variable

    @property
    def flag(self) -> str:
        return f"--{self.name}"

    @property
    def is_switch(self) -> bool:
        return not self.metavar

    @property
    def is_text(self) -> bool:
        """Its value is stored as it is typed, so no look-up would catch a wrong one."""
        return self.prose or self.name == "title"

    @property
    def hidden(self) -> bool:
        return not self.help

    def but(self, **changes: Any) -> "Option[T]":
        """This option as another command needs it."""
        return Option(**{**vars(self), **changes})

    def without_spellings(self, names: Container[str]) -> "Option[T]":
        """This option for a command where those of its other names would be unclear."""
        return self.but(
            aliases=" ".join(alias for alias in self.aliases.split() if alias not in names),
            shared={name: fits for name, fits in self.shared.items() if name not in names},
            implies={name: value for name, value in self.implies.items() if name not in names},
        )

    def __repr__(self) -> str:
        return self.flag


def switch(name: str, help: str = "", **declared: Any) -> Option[bool]:
    return Option(name, lambda _: True, "", help, **declared)


def file_option(text: Option[str], name: str, **declared: Any) -> Option[str]:
    return Option(name, str, "FILE", f"read the {text.name} from a UTF-8 file; - is stdin", file_of=text, **declared)


class Given(NamedTuple):
    """One value on a command line. `text` is its canonical spelling."""

    option: Option[Any]
    value: Any
    text: str


class Options:
    """The typed values of one command line. Variants of an option made with `but` count as that option."""

    def __init__(self, given: Iterable[Given] = ()) -> None:
        self.given = tuple(given)

    def __iter__(self) -> Iterator[Given]:
        return iter(self.given)

    def __contains__(self, option: Option[Any]) -> bool:
        return any(given.option.name == option.name for given in self.given)

    def __getitem__(self, option: Option[T]) -> T:
        """The value of a required option."""
        return self.all(option)[0]

    def supplies(self, option: Option[Any]) -> bool:
        """Whether the option is given, or its file, or an option that stands in for it."""
        givers = (
            each for given in self.given for each in (given.option, given.option.file_of, given.option.instead_of)
        )
        return any(each and each.name == option.name for each in givers)

    def get(self, option: Option[T]) -> T | None:
        return next(iter(self.all(option)), None)

    def all(self, option: Option[T]) -> list[T]:
        return [given.value for given in self.given if given.option.name == option.name]

    def adding(self, option: Option[T], *values: T) -> "Options":
        return Options([*self.given, *(Given(option, value, str(value)) for value in values)])

    def without(self, *options: Option[Any]) -> "Options":
        return Options([given for given in self.given if all(given.option.name != o.name for o in options)])

    def only(self, *options: Option[Any]) -> "Options":
        return Options([given for given in self.given if any(given.option.name == o.name for o in options)])
