"""The order of a ranking, and the best members met so far in a scan.

A member's place is decided by three integers, compared in turn, the highest first:

    lead    the chosen sort's own figure; 0 when sorting by match
    merit   the group (enough in common, too few, no score), then the match
    tie     the questions in common, then the lower id
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matching.compiled import compiled, inlined
from matching.query import KEPT, SORTS
from matching.scoring import Score, both_ways, closest_fit, has_score, root
from matching.sheets import RESULT
from matching.suits import Traits, squared_gap

MATCH, FIT, NEAREST, NEWEST, ACTIVE = map(
    SORTS.index, ("match", "fit", "nearest", "newest", "active")
)
LEAD, MERIT, TIE, ROW = range(4)
USED = 3
WHOLE = 1 << 60  # The merit of a perfect match, fine enough to keep all of a float's digits.
WELL_FOUNDED = 2 * WHOLE  # Added with enough questions in common.
NO_SCORE = -1
LOWEST = np.iinfo(np.int64).min
ROOM = 2 * KEPT


class Shortlist(NamedTuple):
    """Room for twice as many as are kept. When it fills, the worse half goes and the bar rises."""

    keys: NDArray[np.int64]  # (lead, merit, tie, row of `results`), in no order.
    results: NDArray[np.int32]
    bar: NDArray[np.int64]  # The key to beat, and then the number of keys in use.

    @classmethod
    def empty(cls) -> "Shortlist":
        keys = np.empty((ROOM, 4), np.int64)
        keys[:, ROW] = np.arange(ROOM)
        bar = np.array([LOWEST, LOWEST, LOWEST, 0], np.int64)
        return cls(keys, np.empty((ROOM, 1 + len(Score._fields)), np.int32), bar)

    def ranking(self) -> NDArray:
        """RESULT records, the best first."""
        trim(self.keys, self.bar)
        keys = self.keys[: self.bar[USED]]
        order = np.lexsort((keys[:, TIE], keys[:, MERIT], keys[:, LEAD]))[::-1]
        return self.results.take(keys[order, ROW], axis=0).ravel().view(RESULT)


@inlined
def lead_of(sort: int, viewer: Traits, other: Traits) -> int:
    if sort == NEAREST:
        return -int(squared_gap(viewer, other))
    if sort == NEWEST:
        return other.joined
    if sort == ACTIVE:
        return other.active
    return 0


@inlined
def merit_of(sort: int, enough: int, score: Score) -> int:
    if not has_score(score.possible, score.their_possible):
        return NO_SCORE
    part, whole = both_ways(*score[1:])
    if sort == FIT:
        return int(WHOLE * closest_fit(part, whole, score.in_common))
    group = WELL_FOUNDED if score.in_common >= enough else 0
    return group + int(WHOLE * root(part, whole, score.in_common))


@inlined
def allowance(bar: NDArray) -> float:
    """-log of the match to beat, a little generously, once only well-founded pairs are kept."""
    if bar[MERIT] <= WELL_FOUNDED:
        return math.inf
    return 1e-12 - math.log((bar[MERIT] - WELL_FOUNDED) / WHOLE)


@inlined
def falls_short(score: Score, allowance: float) -> bool:
    """True only if the match is below the one to beat. It spares most members the costly root.

    For r from 0 to 1, -log(r) >= 2(1 - r) / (1 + r), and the two are close for a good match.
    """
    part, whole = both_ways(*score[1:])
    return 2 * (whole - part) > allowance * score.in_common * (whole + part)


@inlined
def offer(shortlist: Shortlist, lead: int, merit: int, id: int, score: Score) -> bool:
    """Add a member who beats the bar. Return whether that raised it."""
    keys, results, bar = shortlist
    key, free = (lead, merit, (score.in_common << 32) - id), bar[USED]
    if _below(key, _key(bar)):
        return False
    keys[free, LEAD], keys[free, MERIT], keys[free, TIE] = key
    results[keys[free, ROW], 0] = id
    for field, value in enumerate(score):
        results[keys[free, ROW], 1 + field] = value
    bar[USED] += 1
    return bar[USED] == ROOM and trim(keys, bar)


@compiled
def trim(keys: NDArray, bar: NDArray) -> bool:
    """Keep only the best, by quickselect. Return whether there were more than are kept."""
    if bar[USED] <= KEPT:
        return False
    low, high = 0, bar[USED] - 1
    while low < high:
        _swap(keys, np.random.randint(low, high + 1), high)
        pivot, split = _key(keys[high]), low
        for at in range(low, high):
            better = _below(pivot, _key(keys[at]))
            _swap(keys, at, split)
            split += better
        _swap(keys, split, high)
        if split >= KEPT - 1:
            high = split - 1
        if split <= KEPT - 1:
            low = split + 1
    bar[LEAD], bar[MERIT], bar[TIE] = _key(keys[KEPT - 1])
    bar[USED] = KEPT
    return True


@inlined
def _swap(keys: NDArray, one: int, other: int) -> None:
    first, second = keys[np.uint64(one)], keys[np.uint64(other)]
    for field in range(4):
        first[field], second[field] = second[field], first[field]


@inlined
def _key(row: NDArray) -> tuple[int, int, int]:
    return row[LEAD], row[MERIT], row[TIE]


@inlined
def _below(one: tuple[int, int, int], other: tuple[int, int, int]) -> bool:
    """`one < other`, without the branches that a processor would guess wrong half the time."""
    rest = (one[1] < other[1]) | (one[1] == other[1]) & (one[2] < other[2])
    return (one[0] < other[0]) | (one[0] == other[0]) & rest
