"""Parsers from what a caller types to typed values. Dates have a module of their own."""

import re
from collections.abc import Callable, Mapping

from lql.errors import Fault, LqlError
from lql.model.words import fold, resembles, resembling

ME_WORDS = frozenset({"me", "@me", "self", "@self", "myself"})
BRANCH_ISSUE = "."
"""Stands for the issue of the current git branch."""

SHORTEST_KEY = 12
"""Anything shorter is not a real API key, and hiding it would garble ordinary words."""
CLOSED_TYPES = ("completed", "canceled", "duplicate")
OPEN_TYPES = ("triage", "backlog", "unstarted", "started")
STATE_TYPES = OPEN_TYPES + CLOSED_TYPES
STATE_WORDS: dict[str, tuple[str, ...]] = {
    **{state_type: (state_type,) for state_type in STATE_TYPES},
    **dict.fromkeys(("open", "opened", "unresolved", "incomplete", "notdone", "pending"), OPEN_TYPES),
    **dict.fromkeys(("todo", "notstarted"), ("unstarted",)),
    **dict.fromkeys(("inprogress", "doing", "wip"), ("started",)),
    **dict.fromkeys(("done", "complete", "finished", "resolved", "fixed"), ("completed",)),
    **dict.fromkeys(("cancelled", "wontfix", "wontdo", "notplanned"), ("canceled",)),
    "active": ("unstarted", "started"),
    "closed": CLOSED_TYPES,
}
_PRIORITIES = {
    word: number
    for number, words in enumerate(
        ("none no nopriority", "urgent critical highest blocker", "high h", "medium normal med m", "low lowest minor l")
    )
    for word in (*words.split(), str(number), f"p{number}")
}
_COLORS = {"red": "#eb5757", "orange": "#f2994a", "yellow": "#f2c94c", "green": "#4cb782", "blue": "#4ea7fc"}
_COLORS |= {"purple": "#bb87fc", "gray": "#95a2b3", "grey": "#95a2b3"}
_SHIRT_SIZES = {"xs": 1, "s": 2, "m": 3, "l": 5, "xl": 8, "xxl": 13, "xxxl": 21}


def invalid(text: str, problem: str, *candidates: str) -> LqlError:
    return LqlError(Fault.INVALID_VALUE, f"{text[:60]!r} {problem}", given=text, candidates=candidates)


def verbatim(text: str) -> str:
    return text


def nonblank(text: str) -> str:
    if not text.strip():
        raise invalid(text, "is blank.")
    return text


def workspace(text: str) -> str:
    """Parse a workspace's URL key: `acme`, or https://linear.app/acme."""
    key = text.strip().lower().rpartition("linear.app/")[2].partition("/")[0]
    if not key.replace("-", "").replace("_", "").isalnum():
        raise invalid(text, "is not a workspace's URL key, such as acme in linear.app/acme.")
    return key


def name(text: str) -> str:
    return nonblank(text).strip()


def line(limit: int) -> Callable[[str], str]:
    """A parser of a title or summary that Linear caps at `limit` characters."""

    def parse(text: str) -> str:
        if text == "-":
            raise invalid(text, "means stdin, which only a long text is read from.")
        if len(text) > limit:
            raise invalid(text, f"has {len(text)} characters; Linear takes {limit}. Put the rest in the description.")
        return name(text)

    return parse


def count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise invalid(text, "is not a whole number.")
    return int(text)


def duration(text: str) -> float:
    """Seconds, from 90s, 45m, 1h30m or 2 days. A bare number is refused, since its unit would be a guess."""
    units = {"s(?:ec(?:ond)?s?)?": 1, "m(?:in(?:ute)?s?)?": 60, "h(?:(?:ou)?rs?)?": 3600, "d(?:ays?)?": 86_400}
    words, amount = text.lower().replace(" ", ""), r"([0-9]{1,6}(?:\.[0-9]{1,3})?)"
    if re.fullmatch(f"(?:{amount}(?:{'|'.join(units)}))+", words):
        parts = re.findall(f"{amount}([a-z]+)", words)
        seconds = sum(float(n) * size for n, word in parts for unit, size in units.items() if re.fullmatch(unit, word))
        if seconds > 0:
            return seconds
    guesses = [f"{words}{unit}" for unit in "msh"] if words.isdecimal() and words.strip("0") else []
    raise invalid(text, "is not a length of time such as 90s, 45m or 2h.", *guesses)


def choice(choices: Mapping[str, str]) -> Callable[[str], str]:
    """A parser of one of the keys of `choices`; each value lists that key's other spellings."""

    def parse(text: str) -> str:
        for canonical, others in choices.items():
            if fold(text) in (fold(canonical), *others.split()):
                return canonical
        raise invalid(text, f"is not one of {', '.join(choices)}.", *resembling(text, choices))

    return parse


def accepts(parse: Callable[[str], object]) -> Callable[[str], bool]:
    """Whether `parse` would take a word, for settling which option the word belongs to."""

    def test(text: str) -> bool:
        try:
            parse(text)
        except LqlError:
            return False
        return True

    return test


def limit(text: str) -> int:
    return 0 if text.lower() in ("all", "none", "-1") else count(text)


def priority(text: str) -> int:
    if fold(text) == "p0":
        raise invalid(text, "is the most urgent elsewhere, but in Linear 0 is no priority.", "urgent", "none")
    if text.startswith("-") or fold(text) not in _PRIORITIES:
        words = [
            word for word in ("urgent", "high", "medium", "low", "none") if resembles(text, word) and text.isalpha()
        ]
        raise invalid(text, "is not a priority: 1 urgent, 2 high, 3 medium, 4 low, 0 none.", *words)
    return _PRIORITIES[fold(text)]


def estimate(text: str) -> int:
    return _SHIRT_SIZES.get(text.lower()) or count(re.sub(r"(?i)(\.0)?\s*(pts?|points?)?$", "", text))


def person(text: str) -> str:
    return "me" if text.lower() in ME_WORDS else name(text.removeprefix("@"))


def cycle(text: str) -> str:
    words = {"active": "current", "now": "current", "this": "current", "+1": "next", "upcoming": "next"}
    words |= {"-1": "previous", "last": "previous", "prev": "previous"}
    word = re.sub(r"^#(?=\d+$)", "", name(text).lower())
    return words.get(word) or (word if word.isdigit() or word in words.values() else name(text))


def color(text: str) -> str:
    if text.lower() in _COLORS:
        return _COLORS[text.lower()]
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}", text):
        raise invalid(text, f"is not a hex colour such as #5e6ad2, nor one of {', '.join(_COLORS)}.")
    return "#" + text.removeprefix("#")


def is_uuid(text: str) -> bool:
    return len(text) == 36 and bool(re.fullmatch(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", text))


def uuid(text: str) -> str:
    if not is_uuid(text):
        raise invalid(text, "is not a UUID; lql comments ID lists them.")
    return text.lower()


def issue(text: str) -> str:
    """An issue on a command line: as `named_issue` reads it, or `.` for that of the git branch."""
    return text if text == BRANCH_ISSUE else named_issue(text)


def named_issue(text: str) -> str:
    """An identifier in upper case, a UUID, or a bare number that still needs its team."""
    word = text.strip().removeprefix("#").removeprefix("issue/").removeprefix("issues/")
    if is_uuid(word):
        return word.lower()
    if "/issue/" in word and ("://" in word or word.startswith("linear.app/")) and " " not in word:
        word = word.partition("/issue/")[2].replace("#", "/").replace("?", "/").partition("/")[0]
    key, dash, number = word.rpartition("-")
    if word.isascii() and number.isdigit() and len(number) < 10 and (key.isalnum() or not dash):
        return f"{key.upper()}{dash}{int(number)}"
    raise invalid(text, "is not an issue: give an identifier such as PROD-42, a UUID or a URL.")


def issue_or_stdin(text: str) -> str:
    return text if text == "-" else issue(text)


def is_issue(text: str) -> bool:
    return all(map(accepts(issue), text.strip(",").split(",")))


def names_issue(text: str) -> bool:
    """Unlike a bare number, which may be anything."""
    return not text.isdigit() and is_issue(text)


def slug(text: str) -> str:
    """A project, epic or document: its name or id as typed, or the slug id that ends its URL."""
    if "://" in text and (found := re.search(r"/(?:project|initiative|document)/(?:[^/?#]*-)?([^/?#-]+)", text)):
        return found[1]
    return name(text)


def is_team_key(text: str) -> bool:
    return text.isalnum() and text.isupper() and len(text) <= 7 and not is_state_word(text)


state_type = choice(dict.fromkeys(STATE_TYPES, "") | {"completed": "done", "canceled": "cancelled"})


def state_rank(type_name: str) -> int:
    """Its place in the life of an issue. A type that Linear adds later goes last."""
    return (*STATE_TYPES, type_name).index(type_name)


def is_state_word(text: str) -> bool:
    return fold(text) in STATE_WORDS or fold(text) in ("inreview", "review")


def relation_type(text: str) -> str:
    if fold(text).startswith(("depends", "needs", "requires")):
        raise invalid(text, "is not a relation: blocks, blocked-by, related or duplicate-of.", "blocked-by")
    try:
        return _relation_type(text)
    except LqlError as error:
        # A near miss that points the other way, as duplicated-by does, must not be offered.
        is_passive = fold(text).endswith("by")
        error.candidates = [each for each in error.candidates if each.endswith("by") == is_passive]
        if fold(text) == "duplicatedby":
            error.hint = "Name the duplicate first: lql relate ID duplicate-of OTHER"
        elif any(word in fold(text) for word in ("parent", "child", "sub")):
            error.hint = "A parent is a field of its child: lql update ID --parent OTHER"
        raise


_relation_type = choice(
    {
        "blocks": "block blocking",
        "blocked-by": "isblockedby blocked",
        "related": "relates relatesto relatedto relate",
        "duplicate-of": "duplicate duplicates dup dupe isduplicateof",
        "unlink": "",
    }
)
