"""Comparing words the way a guesser means them."""

import re
from collections.abc import Collection, Iterable

_MOST_SLIPS = 2
_NEGATIONS = ("!", "!=", "~", "un", "non", "not")

_LEFT_OUT = str.maketrans("", "", "-_'\u2019")


def fold(name: str) -> str:
    """A name without the case, accents, spaces, dashes, underscores and apostrophes that people vary."""
    if not name.isascii():
        import unicodedata

        name = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return "".join(name.casefold().translate(_LEFT_OUT).split())


def kebab(word: str) -> str:
    """dueDate and due_date as due-date."""
    if not word.islower():
        word = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", word).lower()
    return word.replace("_", "-")


def distance(a: str, b: str) -> int:
    """Edits between two words, a swap of neighbours counting as one."""
    earlier: list[int] = []
    previous = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b, 1):
            row.append(min(previous[j] + 1, row[-1] + 1, previous[j - 1] + (x != y)))
            if i > 1 and j > 1 and x == b[j - 2] and y == a[i - 2]:
                row[-1] = min(row[-1], earlier[j - 2] + 1)
        earlier, previous = previous, row
    return previous[-1]


def typos(word: str, known: Collection[str]) -> list[str]:
    """The known names that `word` is the smallest slip of the fingers away from.

    A part that is a word of some known name is meant as typed: not-priority is no slip for no-priority.
    """
    parts, real, letters = word.split("-"), set("-".join(known).split("-")), set(word)
    near = {}
    for name in known:
        is_close = abs(len(name) - len(word)) <= _MOST_SLIPS >= len(letters.difference(name))  # spares most distances
        if is_close and name.count("-") + 1 == len(parts):
            changed = [pair for pair in zip(parts, name.split("-"), strict=True) if pair[0] != pair[1]]
            if len(changed) == 1 and changed[0][0] not in real and (edits := _slips(*changed[0])):
                near[name] = edits
    return [name for name, edits in near.items() if edits == min(near.values())]


def _slips(typed: str, meant: str) -> int:
    """The edits between them if a typo explains those, else 0. Another start is another word, often the opposite."""
    allowed = 0 if len(typed) < 3 else 1 if len(typed) < 8 else _MOST_SLIPS
    starts_alike = typed[:1] == meant[:1] or typed[:2] == meant[1::-1]
    if abs(len(typed) - len(meant)) > allowed or not starts_alike or typed == f"un{meant}":
        return 0
    edits = distance(typed, meant)
    return edits if edits <= allowed else 0


def resembles(word: str, name: str) -> bool:
    """Whether `name` is close enough to be offered as what was meant."""
    a, b = fold(word), fold(name)
    if a.endswith(b) and a.removesuffix(b) in _NEGATIONS:  # Done is the one state that `!Done` does not mean
        return False
    allowed = max(1, len(a) // 3)
    could_be_close = (
        abs(len(a) - len(b)) <= min(3, allowed) and len(set(a) - set(b)) <= allowed
    )  # spares most distances
    return (len(a) > 1 and a in b) or (could_be_close and distance(a, b) <= allowed)


def nearest(word: str, names: Iterable[str], count: int = 5) -> list[str]:
    """The few names most like `word`, best first."""
    wanted = fold(word)[:80]
    ranked = sorted(dict.fromkeys(names), key=lambda name: (not resembles(wanted, name), distance(wanted, fold(name))))
    return ranked[:count]


def resembling(word: str, names: Iterable[str], count: int = 5) -> list[str]:
    """Of the nearest names, those close enough to be offered."""
    return nearest(word, (name for name in names if resembles(word, name)), count)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def some_of(names: Iterable[str], most: int, separator: str = ", ") -> str:
    """The first names, and how many are left out."""
    every = list(names)
    return separator.join(every[:most]) + f" and {len(every) - most} more" * (len(every) > most)


def in_sentence(shown: object) -> str:
    """A field's value as it reads inside a sentence. A long text is only measured."""
    if isinstance(shown, list):
        return ",".join(map(str, shown)) or "none"
    text = "none" if shown is None else str(shown).lower() if isinstance(shown, bool) else str(shown)
    return text if len(text) <= 80 and "\n" not in text else f"a text of {len(text)} characters"


def comma_separated(text: str) -> list[str]:
    return [piece.strip() for piece in text.split(",") if piece.strip()]


def separate_urls(text: str) -> list[str]:
    """A URL may hold commas, so only one that another URL follows separates."""
    return [piece.strip() for piece in re.split(r"(?i),\s*(?=https?://)", text)]


def excerpt(text: str, most_bytes: int) -> str:
    """Return the start of a text, on one line. It is measured in UTF-8 bytes, which track tokens in any script."""
    line = " ".join(text.split())
    encoded = line.encode(errors="replace")
    return line if len(encoded) <= most_bytes else encoded[:most_bytes].decode(errors="ignore").rstrip() + "…"
