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

from matching.compiled import inlined
from matching.query import KEPT, SORTS
from matching.scoring import Score, both_ways, closest_fit, has_score, root
from matching.sheets import RESULT
from matching.suits import Traits, squared_gap

MATCH, FIT, NEAREST, NEWEST, ACTIVE = map(
    SORTS.index, ("match", "fit", "nearest", "newest", "active")
)
LEAD, MERIT, TIE, ROW = range(4)
WHOLE = 1 << 60  # The merit of a perfect match, fine enough to keep all of a float's digits.
WELL_FOUNDED = 2 * WHOLE  # Added with enough questions in common.
NO_SCORE = -1
VACANT = np.iinfo(np.int64).min


class Shortlist(NamedTuple):
    heap: NDArray[np.int64]  # (lead, merit, tie, row of `results`), with the worst on top.
    results: NDArray[np.int32]

    @classmethod
    def empty(cls) -> "Shortlist":
        heap = np.full((KEPT, 4), VACANT)
        heap[:, ROW] = np.arange(KEPT)
        return cls(heap, np.empty((KEPT, len(RESULT)), np.int32))

    def ranking(self) -> NDArray:
        """RESULT records, the best first."""
        kept = self.heap[self.heap[:, LEAD] != VACANT]
        order = np.lexsort((kept[:, TIE], kept[:, MERIT], kept[:, LEAD]))[::-1]
        return self.results[kept[order, ROW]].ravel().view(RESULT)


@inlined
def lead_of(sort: int, viewer: Traits, other: Traits, score: Score) -> int:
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
def allowance(heap: NDArray) -> float:
    """-log of the match to beat, a little generously, once only well-founded pairs are kept."""
    if heap[0, MERIT] <= WELL_FOUNDED:
        return math.inf
    return 1e-12 - math.log((heap[0, MERIT] - WELL_FOUNDED) / WHOLE)


@inlined
def falls_short(score: Score, allowance: float) -> bool:
    """True only if the match is below the one to beat. It spares most members the costly root.

    For r from 0 to 1, -log(r) >= 2(1 - r) / (1 + r), and the two are close for a good match.
    """
    part, whole = both_ways(*score[1:])
    return 2 * (whole - part) > allowance * score.in_common * (whole + part)


@inlined
def offer(heap: NDArray, results: NDArray, lead: int, merit: int, id: int, score: Score) -> bool:
    """Put a member in place of the worst one kept, if they are better."""
    key = (lead, merit, (score.in_common << 32) - id)
    if not _below(_key(heap, 0), key):
        return False
    row = heap[0, ROW]
    results[row, 0] = id
    for field, value in enumerate(score):
        results[row, 1 + field] = value

    at = 0
    while at < KEPT // 2:
        child = 2 * at + 1
        child += _below(_key(heap, min(child + 1, KEPT - 1)), _key(heap, child))
        if not _below(_key(heap, child), key):
            break
        for field in range(4):
            heap[at, field] = heap[child, field]
        at = child
    heap[at, LEAD], heap[at, MERIT], heap[at, TIE] = key
    heap[at, ROW] = row
    return True


@inlined
def _key(heap: NDArray, at: int) -> tuple[int, int, int]:
    return heap[at, LEAD], heap[at, MERIT], heap[at, TIE]


@inlined
def _below(one: tuple[int, int, int], other: tuple[int, int, int]) -> bool:
    """`one < other`, without the branches that a processor would guess wrong half the time."""
    rest = (one[1] < other[1]) | (one[1] == other[1]) & (one[2] < other[2])
    return (one[0] < other[0]) | (one[0] == other[0]) & rest
