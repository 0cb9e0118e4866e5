"""The last guard of import, apply and sync: an item with the title of an earlier issue is never silently new. No I/O.

A file may have been renumbered, regrouped or written afresh, so only the words of a title count.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar
from unicodedata import normalize

Item = TypeVar("Item")
_NUMBER = r"(?i:(?:task|step|item) ?)?#?(?:[A-Z]{1,5}-?)?\d{1,4}(?:\.\d{1,3})*[a-z]?(?:[.:)\]]+(?!\d)|(?=\s))"
_LEAD = re.compile(rf"(?:\W*?\[\w{{1,8}}\])*(?:\W*{_NUMBER})?(?:\W*?\[\w{{1,8}}\])*")
_TELLING = re.compile(r"\[(?!P\]|US\d|T?\d)|\b(?:[QHVW]|FY)\d+\s|^\W*(?:[1-9]\d\d+|[A-Z]*[A-SU-Z]\d)\s")
"""A lead that may be what the title is about: [iOS], Q2, 404, S3."""
_FEW = 2
_ALIKE = 0.8
_MOST_COMPARISONS = 50_000


def _parts(title: str) -> tuple[str, str]:
    title = normalize("NFKC", title)
    end = found.end() if (found := _LEAD.match(title)) else 0
    return (title[:end], title[end:]) if any(map(str.isalnum, title[end:])) else ("", title)


def words_of(title: str) -> list[str]:
    """Those after its number and its marks, such as `T002 [P]`."""
    return re.findall(r"[^\W_]+(?:[+#]+(?!\w))?", _parts(title)[1])


def bare(title: str) -> str:
    return " ".join(words_of(title)).casefold() or title


def is_renumbered(one: str, other: str) -> bool:
    """Whether the two have the same words, and whatever else differs says nothing of the work."""
    leads = (_parts(title)[0] for title in (one, other))
    telling = [re.findall(r"\w+", lead) if _TELLING.search(f"{lead} ") else None for lead in leads]
    return bare(one) == bare(other) and telling[0] == telling[1]


def is_like(title: str, others: Iterable[str]) -> bool:
    """Whether one of the others has its number, most words of the shorter of the two, or nearly its spelling."""

    def number(text: str) -> list[str]:
        return re.findall(r"\d+", re.sub(r"\[US\d+\]", "", _parts(text)[0]))

    own, words, titles = number(title), {*bare(title).split()}, {other: bare(other) for other in others}
    for other, said in titles.items():
        theirs = {*said.split()}
        if (own and own == number(other)) or 2 * len(words & theirs) > min(len(words), len(theirs)):
            return True
    return bool(corrections(titles, {bare(title): title}))


def corrections(new: Mapping[Item, str], left: Mapping[str, str]) -> dict[Item, str]:
    """For each new item's title, the UUID that `left` has under nearly that title."""
    from difflib import get_close_matches

    folded = {title.casefold(): uuid for title, uuid in left.items()}
    items = [*new][: _MOST_COMPARISONS // len(folded)] if folded else []
    return {item: folded[old] for item in items for old in get_close_matches(new[item].casefold(), folded, 1, _ALIKE)}


class Namesake(NamedTuple):
    """An item or an issue: its whole title, and the sum of its headings and parents."""

    title: str
    above: str


def tell_apart(items: Mapping[str, Namesake], issues: Mapping[str, Namesake]) -> dict[str, str]:
    """Pair those of one bare title, given in their order: by what is above them, by number, or else in order.

    Numbers shift, so order goes before them unless both sides have the same ones. It counts only if both have as many.
    """
    pairs: dict[str, str] = {}
    for above in (*dict.fromkeys(each.above for each in items.values()), None):
        own, theirs = (
            [key for key, each in side.items() if above in (each.above, None) and key not in taken]
            for side, taken in ((items, pairs.keys()), (issues, set(pairs.values())))
        )
        numbered = sorted(own, key=lambda key: items[key].title), sorted(theirs, key=lambda key: issues[key].title)
        if [items[key].title for key in numbered[0]] == [issues[key].title for key in numbered[1]]:
            own, theirs = numbered
        if len(own) == len(theirs):
            pairs |= zip(own, theirs, strict=True)
    titles = Counter(each.title for each in (*items.values(), *issues.values()))
    spare = {each.title: key for key, each in issues.items() if key not in pairs.values() and titles[each.title] == 2}
    return {key: spare[each.title] for key, each in items.items() if each.title in spare} | pairs


class Titled(NamedTuple):
    """An item or an issue, and where it stands.

    place   where the file has it or had it, which counts though the issue has left its project since.
    parent  the title of its parent within the plan, and `under` the UUID of an issue's.
    """

    title: str
    place: str
    project: str
    parent: str
    under: str = ""


@dataclass(frozen=True)
class Paired(Generic[Item]):
    """The UUID of the issue that each item surely is, or may be."""

    same: Mapping[Item, str]
    doubtful: Mapping[Item, str]


_HERE = (("place", "parent"), ("project", "parent"))
_ELSEWHERE = (("project",), ())


def pair(
    new: Mapping[Item, Titled],
    spare: Mapping[str, Titled],
    known: set[str],
    size: int,
    *,
    is_alike: Callable[[Item, str], bool],
    is_kin: Callable[[str, Collection[str]], bool],
) -> Paired[Item]:
    """Pair the items that would be created with the earlier issues that no item has, each in the file's order.

    known     the issues of the other items.
    size      the number of items of which most must fit, for the file to be the earlier one edited.
    is_alike  whether more than its title speaks for a pair.
    is_kin    whether an issue came from the same file as those that are accounted for.
    """
    items, issues, ambiguous = dict(new), dict(spare), set[Item]()
    here = {item: uuid for same in _HERE for item, uuid in _take(items, issues, same, ambiguous).items()}
    elsewhere = {item: uuid for same in _ELSEWHERE for item, uuid in _take(items, issues, same, ambiguous).items()}
    accounted = {*known, *here.values(), *elsewhere.values()}
    # Under another parent or in another project, "Write tests" is another task unless the file is the same.
    fitting = len(known) + len(here)
    is_same_file = (fitting or len(elsewhere) > _FEW) and 2 * (fitting + len(elsewhere)) > size
    elsewhere = {item: uuid for item, uuid in elsewhere.items() if is_same_file and is_kin(uuid, accounted)}
    moved = {
        item: uuid
        for item, uuid in elsewhere.items()
        if new[item].project == spare[uuid].project and (spare[uuid].under in accounted or not spare[uuid].parent)
    }
    likely = {
        item: uuid
        for item, uuid in (here | moved).items()
        if item not in ambiguous and is_renumbered(new[item].title, spare[uuid].title) and is_kin(uuid, accounted)
    }
    is_known = 2 * (len(known) + sum(is_alike(*each) for each in likely.items())) > size
    same = likely if is_known else {}
    return Paired(same, {item: uuid for item, uuid in (here | elsewhere).items() if item not in same})


def _take(
    items: dict[Item, Titled], issues: dict[str, Titled], same: tuple[str, ...], ambiguous: set[Item]
) -> dict[Item, str]:
    """Take out those that have one bare title and the `same` parts. Twins pair in order if both sides have as many."""

    def key(each: Titled) -> tuple[str, ...]:
        parts = each._replace(parent=bare(each.parent))._asdict()
        return bare(each.title), *(parts[name] for name in same)

    groups: dict[tuple[str, ...], tuple[list[Item], list[str]]] = {}
    for uuid, issue in issues.items() if items else ():
        groups.setdefault(key(issue), ([], []))[1].append(uuid)
    for item, titled in items.items() if groups else ():
        groups.get(key(titled), ([], []))[0].append(item)
    pairs = {}
    for own, uuids in groups.values():
        ambiguous.update(own if len(own) != len(uuids) else ())
        for at, item in enumerate(own):
            pairs[item] = uuids[min(at, len(uuids) - 1)]
            del items[item]
            issues.pop(pairs[item], None)
    return pairs
