"""Finding the lines that two texts do not share, in time close to linear.

difflib alone takes time quadratic in the number of changes, so it is given only the short stretches between anchors:
lines that are paired up beforehand, as in a patience diff.
"""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

Lines = Sequence[str]
Pair = tuple[int, int]
Pairing = Callable[[Lines, Lines, range, range], list[Pair]]
_MOST_LINES_FOR_DIFFLIB = 100


def differing_ranges(before: Lines, after: Lines) -> Iterator[tuple[range, range]]:
    """Yield each range of lines in `before` with the range in `after` that replaces it. One of the two may be empty."""
    return _differences(before, after, range(len(before)), range(len(after)), (_unique_pairs, _pairs_in_turn))


def _differences(
    before: Lines, after: Lines, old: range, new: range, pairings: Sequence[Pairing]
) -> Iterator[tuple[range, range]]:
    while old and new and before[old[0]] == after[new[0]]:
        old, new = old[1:], new[1:]
    while old and new and before[old[-1]] == after[new[-1]]:
        old, new = old[:-1], new[:-1]
    if old and new and len(old) + len(new) <= _MOST_LINES_FOR_DIFFLIB:
        matcher = SequenceMatcher(None, before[old.start : old.stop], after[new.start : new.stop])
        yield from ((old[a:b], new[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal")
    elif old and new and pairings:
        old_start, new_start = old.start, new.start
        for old_end, new_end in (*_longest_in_order(pairings[0](before, after, old, new)), (old.stop, new.stop)):
            yield from _differences(before, after, range(old_start, old_end), range(new_start, new_end), pairings[1:])
            old_start, new_start = old_end + 1, new_end + 1
    elif old or new:
        yield old, new


def _unique_pairs(before: Lines, after: Lines, old: range, new: range) -> list[Pair]:
    """Pair the lines that occur once on each side."""
    old_counts, new_counts = Counter(before[i] for i in old), Counter(after[j] for j in new)
    place = {after[j]: j for j in new if new_counts[after[j]] == old_counts[after[j]] == 1}
    return [(i, place[before[i]]) for i in old if before[i] in place]


def _pairs_in_turn(before: Lines, after: Lines, old: range, new: range) -> list[Pair]:
    """Pair each line's first occurrence with its first on the other side, its second with the second, and so on."""
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    shared = {before[i] for i in old}
    for j in new:
        if after[j] in shared:
            places[after[j]].append(j)
    return [(i, places[before[i]].popleft()) for i in old if places.get(before[i])]


def _longest_in_order(pairs: Sequence[Pair]) -> list[Pair]:
    """Return the most pairs that are in order on both sides: the longest increasing subsequence."""
    lowest_ends: list[int] = []
    last_of_length: list[int] = []
    previous: list[int] = []
    for index, (_, place) in enumerate(pairs):
        length = bisect_left(lowest_ends, place)
        previous.append(last_of_length[length - 1] if length else -1)
        lowest_ends[length : length + 1], last_of_length[length : length + 1] = [place], [index]
    chosen, index = [], last_of_length[-1] if pairs else -1
    while index >= 0:
        chosen.append(pairs[index])
        index = previous[index]
    return chosen[::-1]
