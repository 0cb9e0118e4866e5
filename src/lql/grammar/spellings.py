"""Every spelling of a command's flags, enumerated from each option's role and type. What is not listed is unknown.

`tests/grammar/spellings.txt` holds the whole list, so that a diff shows each new promise.
"""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from lql.grammar.vocabulary import NEEDLESS_FLAGS
from lql.grammar.word_types import TYPES, rows_of
from lql.model import dates, values
from lql.model.command import Command
from lql.model.conditions import flags as comparisons
from lql.model.fields import Field
from lql.model.options import Option, Role
from lql.model.words import kebab

ENDINGS = ("", "s", "es", "-id", "-ids", "-name", "-names", "-key", "-identifier", "-email", "-number", "-path")
"""Any name of an option may end in one of these."""

_DAYS = ("today", "tomorrow", "yesterday", "this-week", "next-week", "last-week", "this-month", "last-month")
_LONGEST_NAME = 60

Gives = tuple[tuple[Option[Any], str], ...]
"""Options, each with its value. {} is the value that follows the flag."""


class Spelling(NamedTuple):
    """What a flag means.

    fits       tests the value, where the flag has other meanings too.
    says_verb  it cannot be taken for a filter, as --add-label and --set-state cannot.
    defaults   what it also gives, unless the line shapes its output otherwise.
    offer      the flag is refused, and its meaning is the hint, with this remark.
    says       the flag is refused, and this is the hint.
    """

    gives: Gives = ()
    takes_value: bool = False
    fits: Callable[[str], object] | None = None
    says_verb: bool = False
    defaults: Gives = ()
    offer: str | None = None
    says: str = ""

    @property
    def option(self) -> Option[Any]:
        return self.gives[0][0]


def plain(option: Option[Any]) -> Spelling:
    return Spelling(((option, "" if option.is_switch else "{}"),), takes_value=not option.is_switch)


def _with_value(option: Option[Any], value: str) -> Spelling:
    return Spelling(((option, value),))


def key_of(name: str) -> str:
    """dueDate, due_date and duedate are one spelling. A letter keeps its case."""
    return name if len(name) == 1 else name[:_LONGEST_NAME].replace("-", "").replace("_", "").lower()


def _could_be(form: str, key: str | None) -> bool:
    """Whether a form is worth spelling out, for a look-up of that key."""
    start, _, end = form.replace("-", "").partition("{}")
    return key is None or (key.startswith(start) and key.endswith(end))


class Spellings:
    """The flags of one command."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self._options = {option.name: option for option in reversed(command.all_options)}
        self.of = lru_cache(maxsize=256)(self._of)  # each row of a file asks for the same few

    def _of(self, name: str) -> list[Spelling]:
        """All that a flag may mean: the rows of `flags.txt`, then what is enumerated, then a needless flag."""
        listed = list(self._listed(key_of(name)))
        settled = {each.takes_value for each in listed if not each.fits}
        found = [] if any(each.says and not each.takes_value for each in listed) else self.enumerated(name)
        found = [*listed, *(each for each in found if each.takes_value not in settled)]
        is_needless = kebab(name) in NEEDLESS_FLAGS and all(each.takes_value for each in found)
        return [*found, Spelling()] if is_needless else found

    def enumerated(self, name: str) -> list[Spelling]:
        """The meanings in the first tier that has the name: one with a value and one without, unless it is shared."""
        key = key_of(name)
        if name in self._options and len(name) > 1:
            return [self._own(self._options[name], name)]
        declared = self._declared_by_key.get(key, [])
        shared = [
            plain(option)._replace(fits=option.shared[name])
            for option in self.command.all_options
            if name in option.shared
        ]
        if len(key) == 1 and declared and shared:  # a letter that is canonical here is another flag's elsewhere
            return [declared[0]._replace(fits=TYPES["VALUE"].fits), *shared]
        if declared and not declared[0].takes_value:
            return [*declared, *self._dates(name, key)]
        if declared or shared or len(key) == 1:
            return declared or shared
        for tier in (self._whole_sets, self._inflected, self._derived):
            found: dict[bool, Spelling] = {}
            for spelt, spelling in tier(key):
                if key_of(spelt) == key:
                    found.setdefault(spelling.takes_value, spelling)
            if found:
                return list(found.values())
        return []

    def _dates(self, name: str, key: str) -> list[Spelling]:
        """A switch may share its name with a date field: `--started` is a state, and `--started 7d` a time."""
        field = self.command.filters and self.command.filters.find(name)
        derived = self._derived(key) if field and field.is_date else ()
        valued = [each for spelt, each in derived if key_of(spelt) == key and each.takes_value]
        return [each._replace(fits=values.accepts(dates.within)) for each in valued[:1]]

    def beside(self, name: str, others: Set[str]) -> list[Spelling]:
        """What a flag means instead, on a line that gives those other options."""
        return list(self._listed(key_of(name), others))

    def every(self) -> Iterator[tuple[str, Spelling]]:
        """Each enumerated spelling, without the ENDINGS, and each form with the first of the names alone."""
        yield from self._declared
        yield from self._derived(None)

    def names(self) -> list[str]:
        """The names that a slip of the fingers may be mended to."""
        return [name for name, _ in self._declared if len(name) > 2]

    def given(self, text: str) -> tuple[Gives, Gives] | None:
        """What the flags in a table's row give, and their [defaults]. None if the command lacks one of the first."""
        parts: tuple[list[tuple[Option[Any], str]], ...] = ([], [])
        for bracket, name, value in re.findall(r"(\[?)--([\w-]+)(?: (?!\[?--)(\S+))?\]?", text):
            value = value.removesuffix("]") if bracket else value
            found = [each for each in self.enumerated(name) if each.takes_value == bool(value)]
            if not (found or bracket):
                return None
            parts[bool(bracket)].extend((o, v.replace("{}", value)) for each in found[:1] for o, v in each.gives)
        return tuple(parts[0]), tuple(parts[1])

    def _listed(self, key: str, others: Set[str] = frozenset()) -> Iterator[Spelling]:
        for commands, type_name, beside, meaning in _flag_table().get(key, ()):
            is_met = others & beside and not any(f"!{name}" in beside for name in others) if others else not beside
            if not is_met or (commands != ["*"] and self.command.name not in commands):
                continue
            base = Spelling(takes_value=bool(type_name), fits=self._test_of(type_name))
            if meaning.startswith("say "):
                yield base._replace(says=meaning.removeprefix("say "))
                continue
            flags, _, remark = meaning.removeprefix("offer ").partition(" # ")
            offer = remark if meaning.startswith("offer ") else None
            for gives, defaults in filter(None, map(self.given, flags.split(" ; "))):
                yield base._replace(gives=gives, defaults=defaults, offer=offer)

    def _test_of(self, type_name: str) -> Callable[[str], object] | None:
        kind = self.command.kind
        if type_name == "FIELDS":
            is_list = re.compile("," if kind else r",\S").search  # "Yes, thanks" is a text
            return lambda text: TYPES["FIELDS"].fits(text) and (is_list(text) or self.command.has_key(text))
        return None if type_name in ("", "VALUE") else TYPES[type_name].fits

    def _own(self, option: Option[Any], name: str) -> Spelling:
        return plain(option)._replace(says_verb=name == option.echo or name.startswith(("remove-", "set-")))

    @cached_property
    def _declared(self) -> list[tuple[str, Spelling]]:
        options = self.command.all_options
        return [
            *((option.name, self._own(option, option.name)) for option in options),
            *(
                (name, self._own(option, name))
                for option in options
                for name in (*option.short, *option.echo.split(), *option.aliases.split())
            ),
            *((name, _with_value(option, value)) for option in options for name, value in option.implies.items()),
        ]

    @cached_property
    def _declared_by_key(self) -> dict[str, list[Spelling]]:
        return {key_of(name): [spelling] for name, spelling in reversed(self._declared)}

    def _stems(self, key: str | None, names: Sequence[str]) -> Iterator[str]:
        """The names with their endings. Only those that occur in `key` are worth spelling out."""
        for name in names if key else names[:1]:
            stem = name.removesuffix("s") if len(name) > 3 else name
            if key is None:
                yield name
            elif len(name) > 1 and key_of(stem) in key:
                yield from (each + ending for each in dict.fromkeys((name, stem)) for ending in ENDINGS)

    def _whole_sets(self, key: str) -> Iterator[tuple[str, Spelling]]:
        """In Linear's API, `labelIds` replaces the set. Its namesake flag would only add to it."""
        for option in self.command.one_of:
            if option.opposite.startswith("remove-"):
                whole = self._options.get(f"set-{option.name}s")
                says = f"In Linear's API that replaces them all. Here: {option.flag}, or --{option.opposite}"
                yield f"{option.name}-ids", plain(whole) if whole else Spelling(takes_value=True, says=says)

    def _inflected(self, key: str) -> Iterator[tuple[str, Spelling]]:
        for option in self.command.all_options:
            names = [option.name, *option.echo.split(), *option.aliases.split()]
            yield from ((stem, self._own(option, name)) for name in names for stem in self._stems(key, [name]))

    def _derived(self, key: str | None) -> Iterator[tuple[str, Spelling]]:
        for option in self.command.all_options:
            stems = list(self._stems(key, [option.name, *option.aliases.split()]))
            forms = list(self._forms(option)) if stems else ()
            yield from (
                (form.format(stem), spelling) for form, spelling in forms if _could_be(form, key) for stem in stems
            )
            yield from self._forms_of_values(option, key)
        if (kind := self.command.kind) and self.command.is_about_issues and (adding := self._options.get("with")):
            for field in kind.fields.values() if self.command.is_harmless else ():
                for stem in self._stems(key, comparisons.names_of(field)):
                    yield from self._columns(adding, field, stem)
        elif kind and self.command.name.endswith(" view"):  # `project view Tokamak --progress` is shown anyway
            yield from ((stem, Spelling()) for name in kind.detail for stem in self._stems(key, [name]))
        if kind := self.command.filters:
            for names, forms_of in comparisons.of_kind(kind):
                stems = list(self._stems(key, names))
                for form, option in forms_of() if stems else ():
                    yield from ((form.format(stem), plain(option)) for stem in stems * _could_be(form, key))

    def _forms(self, option: Option[Any]) -> Iterator[tuple[str, Spelling]]:
        """The forms of an option's names, with {} for the name."""
        role = self.command.role_of(option)
        if option.is_switch:
            yield from ((form, plain(option)) for form in ("{}-only", "only-{}", "is-{}"))
            adds_output = role is Role.OUTPUT and self.command.is_harmless
            yield from ((form, plain(option)) for form in ("with-{}", "include-{}", "show-{}") if adds_output)
        elif role is Role.CHANGE:
            yield from self._changes(option)
        elif role is Role.SELECT and option not in self.command.positional and self.command.filters:
            prefixes = ("by", "filter", "filter-by", "only", "with", "for", "in", "is")
            yield from ((f"{prefix}-{{}}", plain(option)) for prefix in prefixes)
            yield from (
                (form, _with_value(option, "none")) for form in ("no-{}", "without-{}", "clear-{}") if option.clears
            )
        if not option.is_switch and role is not Role.OUTPUT:
            words = _DAYS if option.metavar in ("DATE", "WHEN") else [*option.words, *option.implies.values()]
            yield from ((f"{{}}-{word}", _with_value(option, word)) for word in words if word[:1].isalpha())

    def _changes(self, option: Option[Any]) -> Iterator[tuple[str, Spelling]]:
        def as_verb(spelling: Spelling, *forms: str) -> Iterator[tuple[str, Spelling]]:
            return ((form, spelling._replace(says_verb=True)) for form in forms)

        is_new, removing = self.command.name.endswith("create"), self._options.get(option.opposite)
        is_named = option.parse in (values.name, values.slug, values.person, values.cycle, values.issue)
        if option.name.startswith(("remove-", "set-")):
            return
        if is_new:
            yield from as_verb(plain(option), "add-{}", "set-{}", "with-{}", "for-{}", "in-{}")
        elif option.many:
            yield from as_verb(plain(option), "add-{}", "added-{}", "{}-add", "add-to-{}")
        else:
            yield from as_verb(plain(option), "set-{}", "{}-set", "new-{}", "update-{}", "to-{}")
        if (is_named and not option.many) or option.name == "comment":
            yield from as_verb(plain(option), "add-{}", "add-to-{}", "move-to-{}")
        if removing:
            yield from as_verb(plain(removing), "remove-{}", "removed-{}", "rm-{}", "delete-{}", "{}-remove")
        if whole := self._options.get(f"set-{option.name}s"):
            yield from as_verb(plain(whole), "set-{}", "replace-{}")

        cleared = "none" if option.clears else option.implies.get(f"clear-{option.name}")
        expect = self._options.get("expect")
        if cleared is not None:
            yield from as_verb(_with_value(option, cleared), "clear-{}", "unset-{}", "{}-clear")
            yield from ((form, _with_value(option, cleared)) for form in ("no-{}", "without-{}") if not option.prose)
        if cleared is not None and not option.many:
            yield from as_verb(_with_value(option, cleared), "remove-{}", "remove-from-{}")
        if expect and not option.is_text:
            only_if = (expect, f"{option.name}={{}}")
            yield from as_verb(Spelling((only_if,), takes_value=True), "expect-{}", "if-{}")
            if option.clears and is_named and not option.many:  # --remove-assignee bob
                yield from as_verb(Spelling(((option, "none"), only_if), True), "remove-{}", "remove-from-{}")

    def _forms_of_values(self, option: Option[Any], key: str | None) -> Iterator[tuple[str, Spelling]]:
        """--mine-only, and --not-mine."""
        if not self.command.filters:
            return
        for name, value in option.implies.items():
            if key is None or key_of(name) in key:
                yield from ((form.format(name), _with_value(option, value)) for form in ("{}-only", "only-{}", "is-{}"))
                for negated in self.enumerated(f"not-{option.name}")[:1] if option.name not in name else ():
                    forms = ("not-{}", "exclude-{}", "hide-{}", "no-{}")
                    yield from ((form.format(name), _with_value(negated.option, value)) for form in forms)

    def _columns(self, adding: Option[Any], field: Field, stem: str) -> Iterator[tuple[str, Spelling]]:
        """--show-url adds a column. On a list, --with-assignee may as well mean those that have one."""
        column, has = _with_value(adding, field.name), self._options.get("has")
        yield from ((f"{prefix}-{stem}", column) for prefix in ("show", "include"))
        if has and any(option.clears for option in field.filters):
            says = f"To show it: --with {field.name}. To list those that have one: --has {field.name}"
            yield f"with-{stem}", Spelling(says=says)
        yield f"with-{stem}", column


spellings_of = lru_cache(maxsize=256)(Spellings)


@cache
def _flag_table() -> dict[str, list[tuple[list[str], str, set[str], str]]]:
    """For each spelling: the commands, the type of its value, the options that it is beside, and its meaning."""
    groups: dict[str, str] = {}
    table: dict[str, list[tuple[list[str], str, set[str], str]]] = {}
    for line in rows_of("flags.txt"):
        if "|" not in line:
            group, _, members = line.partition(" = ")
            groups[group] = members
            continue
        commands, flags, meaning = (part.strip() for part in line.split("|", 2))
        flags, _, beside = flags.partition(" beside ")
        names = flags.split()
        type_name = "" if names[-1].startswith("-") else names.pop()
        for name in names:
            row = (groups.get(commands, commands).split(", "), type_name, set(beside.split()), meaning)
            table.setdefault(key_of(name.lstrip("-")), []).append(row)
    return table
