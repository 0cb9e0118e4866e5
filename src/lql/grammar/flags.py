"""What a flag's name can mean for one command: its declared spellings first, then general rules."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from lql.grammar import vocabulary
from lql.grammar.rules import Rule
from lql.grammar.vocabulary import CLEARING_PREFIXES, FLAG_SUFFIXES, NEGATING_PREFIXES, TRAILING_VERBS
from lql.model.command import Command
from lql.model.conditions.tree import Written
from lql.model.options import Fits, Option
from lql.model.values import accepts
from lql.model.words import kebab, typos

_LONGEST_NAME = 60


class Meaning(NamedTuple):
    """`implied` is the value of a spelling that carries its own. `fits` tests a value when others claim the name."""

    option: Option[Any]
    implied: str | None = None
    fits: Fits | None = None
    rule: Rule = Rule.OTHER_NAME

    @property
    def takes_value(self) -> bool:
        return self.implied is None and not self.option.is_switch


@lru_cache(maxsize=2048)  # a line that fails is read against many commands, which share their options
def spellings(option: Option[Any]) -> Mapping[str, Meaning]:
    """Every name that one option has to itself."""
    names = (option.name, *option.aliases.split(), *option.short, *option.echo.split())
    plain = dict.fromkeys(names, Meaning(option))
    return plain | {name: Meaning(option, value) for name, value in option.implies.items() if name not in plain}


def singles_out(fits: Fits, value: str) -> bool:
    """The test takes this value, though it does not take just any text."""
    return fits(value) and not fits("any other words")


class Flags:
    def __init__(self, command: Command) -> None:
        self._derive, self._command = command.derive, command
        self._own: dict[str, Meaning] = {}
        self._shared: dict[str, list[Meaning]] = {}
        options = command.all_options
        for option in reversed(options):  # the first to claim a spelling keeps it
            self._own |= spellings(option)
        for option in options:
            self._own[option.name] = spellings(option)[option.name]
            for name, fits in option.shared.items():
                self._shared.setdefault(name, []).append(Meaning(option, None, fits))

    def is_canonical(self, token: str) -> bool:
        meaning = next(iter(self.declared(token.lstrip("-"))), None)
        option = meaning and meaning.option
        return option is not None and token in (option.flag, f"-{option.short}", f"--{option.echo}")

    def declared(self, name: str) -> list[Meaning]:
        if name in self._own:
            return [self._own[name]]
        derived = self._derive(name) if self._derive and name not in self._shared else None
        return [Meaning(derived)] if derived else self._shared.get(name, [])

    def meanings(self, name: str) -> list[Meaning]:
        if len(name) == 1:
            return self.declared(name)
        word = kebab(name[:_LONGEST_NAME])
        return (
            self._whole_set(word)
            or self._loosely(word)
            or self._prefixed(word)
            or self._with_value(word)
            or self._reversed(word)
        )

    def _prefixed(self, word: str) -> list[Meaning]:
        for first, *rivals in self._after(CLEARING_PREFIXES, word):
            if not rivals and first.takes_value and first.option.clears:
                return [Meaning(first.option, "none")]
            if not rivals and (emptying := self._own.get(f"clear-{first.option.name}")) and word.startswith("clear-"):
                return [emptying]
        for first, *rivals in self._after(NEGATING_PREFIXES, word):
            if not rivals and first.option.opposite in self._own:
                return [Meaning(self._own[first.option.opposite].option, first.implied)]
        creates = self._command.name.endswith("create")
        for prefixes, is_plain in (
            (vocabulary.SETTING_PREFIXES, True),
            (vocabulary.DESCRIBING_PREFIXES, creates),
            (vocabulary.SELECTING_PREFIXES, False),
        ):
            for found in self._after(prefixes, word):
                if word.startswith("include-") and (found[0].implied or self._is_condition_switch(found[0])):
                    continue  # --include-triage asks for more rows, and --triage would give fewer
                # --add-description must not replace one.
                adds_text = word.startswith("add") and found[0].option.name == "description" and not creates
                is_lossy = adds_text or not (is_plain or found[0].option.is_switch)
                return [each._replace(rule=Rule.DROPPED_PREFIX) for each in found] if is_lossy else found
        return []

    def _is_condition_switch(self, meaning: Meaning) -> bool:
        return meaning.option.is_switch and isinstance(meaning.option.parse(""), Written)

    def _whole_set(self, word: str) -> list[Meaning]:
        """In Linear's API, `labelIds` replaces the set. Its namesake flag would only add to it."""
        if not (word.endswith("-ids") and self._command.writes and self._command.name.split()[-1] != "create"):
            return []
        adding = next(iter(self._loosely(word)), None)
        if adding is None or not adding.option.opposite.startswith("remove-"):
            return []
        return self.declared(f"set-{adding.option.name}s") or [adding._replace(rule=Rule.DROPPED_PREFIX)]

    def negation(self, meaning: Meaning) -> Meaning | None:
        """The filter that selects what this one leaves out."""
        found = self.declared(f"not-{meaning.option.name}") if self._command.is_harmless else []
        is_alike = found and found[0].option.is_switch == meaning.option.is_switch
        return Meaning(found[0].option, meaning.implied) if is_alike else None

    def _after(self, prefixes: Sequence[str], word: str) -> Iterator[list[Meaning]]:
        """What the rest of the word means, for each of the prefixes that it has."""
        return filter(None, (self._loosely(word.removeprefix(each)) for each in prefixes if word.startswith(each)))

    def _reversed(self, word: str) -> list[Meaning]:
        """--label-remove for --remove-label."""
        rest, _, last = word.rpartition("-")
        turned = f"{last}-{rest}"
        return self._loosely(turned) or self._prefixed(turned) if last in TRAILING_VERBS else []

    def _with_value(self, word: str) -> list[Meaning]:
        """--due-today, --priority-high. Only where the option can tell its values from other words."""
        parts = word.split("-")
        for split in range(len(parts) - 1, 0, -1):
            value = "-".join(parts[split:])
            for option in (meaning.option for meaning in self._loosely("-".join(parts[:split])) if meaning.takes_value):
                if singles_out(option.fits or accepts(option.parse), value):
                    return [Meaning(option, value)]
        return []

    def _loosely(self, word: str) -> list[Meaning]:
        for stem in (word, *(word.removesuffix(suffix) for suffix in FLAG_SUFFIXES if word.endswith(suffix))):
            for guess in (stem, stem.removesuffix("s"), f"{stem}s", stem.removesuffix("es")):
                if len(guess) > 1 and (found := self.declared(guess)):
                    return found
        joined = word.replace("-", "")
        return [meaning for name, meaning in self._own.items() if "-" in name and name.replace("-", "") == joined][:1]

    def misspelt(self, name: str) -> list[Meaning]:
        """The distinct meanings that a name is a near miss of."""
        near = typos(kebab(name[:_LONGEST_NAME]), [known for known in self._own if len(known) > 2])
        return list(dict.fromkeys(self._own[known] for known in near))
