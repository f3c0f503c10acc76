"""The scan of one segment: filter, score everyone who is left, and shortlist the best."""

from typing import NamedTuple

import numpy as np
from numpy import uint16
from numpy.typing import NDArray

from matching import scoring, suits
from matching.compiled import compiled, inlined
from matching.scoring import POINTS, Score, has_score, satisfaction
from matching.segment import ID, NO_COLUMN, Cells
from matching.sheets import CHOICE_SHIFT, IMPORTANCE_SHIFT, QUESTION_SHIFT, QUESTIONS
from matching.shortlist import Shortlist, allowance, falls_short, lead_of, merit_of, offer
from matching.suits import Traits, mutual

for rule in (
    scoring.has_score,
    scoring.satisfaction,
    scoring.both_ways,
    scoring.root,
    scoring.closest_fit,
    suits.squared_gap,
    suits.wants,
    suits.mutual,
):
    inlined(rule)

TILE = 64
RUN = 2048
BATCH = np.iinfo(uint16).max // max(POINTS)
SUMS = len(Score._fields)


class Search(NamedTuple):
    viewer: Traits
    today: int
    answers: NDArray[np.uint32]
    required: NDArray[np.uint32]
    dealbreakers: NDArray[np.uint32]
    marked: NDArray[np.bool_]
    only_marked: bool
    min_fit: int
    sort: int
    enough: int


@compiled
def scan(traits: NDArray, cells: Cells, search: Search, shortlist: Shortlist) -> None:
    eligible = _eligible(traits, search)
    sums = np.empty(SUMS * RUN, np.int32)
    start, end = _next_run(eligible, 0)
    while start < end:
        run = eligible[start:end]
        for at, id in enumerate(traits[ID, start:end]):
            run[at] &= search.marked[id] == search.only_marked
        if len(search.required):
            _add_up(cells, search.required, start, end, sums)
            for at in range(len(run)):
                run[at] &= _score(sums, at).earned == len(search.required)
        if len(search.dealbreakers):
            _add_up(cells, search.dealbreakers, start, end, sums)
            for at in range(len(run)):
                run[at] &= _score(sums, at).earned == _score(sums, at).possible
        if run.any():
            _add_up(cells, search.answers, start, end, sums)
            _select(traits, start, run, sums, search, shortlist)
        start, end = _next_run(eligible, end)


@inlined
def _member(traits: NDArray, at: int) -> Traits:
    t = traits
    return Traits(
        t[0, at],
        t[1, at],
        t[2, at],
        t[3, at],
        t[4, at],
        t[5, at],
        t[6, at],
        t[7, at],
        t[8, at],
        t[9, at],
        t[10, at],
        t[11, at],
    )


@inlined
def _eligible(traits: NDArray, search: Search) -> NDArray:
    viewer, today = search.viewer, search.today
    eligible = np.empty(traits.shape[1], np.bool_)
    for at in range(len(eligible)):
        eligible[at] = mutual(viewer, _member(traits, at), today)
    return eligible


@inlined
def _next_run(eligible: NDArray, start: int) -> tuple[int, int]:
    while start < len(eligible) and not _anyone(eligible[start : start + TILE]):
        start += TILE
    end = start
    while end < start + RUN and _anyone(eligible[end : end + TILE]):
        end += TILE
    return start, min(end, len(eligible))


@inlined
def _anyone(tile: NDArray) -> bool:
    found = False
    for at in range(len(tile)):
        found |= tile[at]
    return found


@inlined
def _add_up(cells: Cells, words: NDArray, start: int, end: int, sums: NDArray) -> None:
    column_of, columns, starts, entries = cells
    sums[:] = 0
    for first in range(0, len(words), BATCH):
        tally = np.zeros(SUMS * RUN, uint16)
        for word in words[first : first + BATCH]:
            question = (word >> QUESTION_SHIFT) % QUESTIONS
            if column_of[question] != NO_COLUMN:
                column = columns[column_of[question], start:end]
                for at in range(len(column)):
                    _add(tally, at, word, column[at])
            else:
                listed = entries[starts[question] : starts[question + 1]]
                for entry in listed[np.searchsorted(listed, start << QUESTION_SHIFT) :]:
                    if entry >> QUESTION_SHIFT >= end:
                        break
                    _add(tally, ((entry >> QUESTION_SHIFT) - start) % RUN, word, uint16(entry))
        for at in range(len(sums)):
            sums[at] += tally[at]


@inlined
def _add(tally: NDArray, at: int, mine: int, theirs: int) -> None:
    my_points = _points(mine) if theirs else uint16(0)
    their_points = _points(theirs)
    tally[at] += theirs != 0
    tally[at + RUN] += my_points if _accepts(mine, theirs) else uint16(0)
    tally[at + 2 * RUN] += my_points
    tally[at + 3 * RUN] += (
        their_points if uint16(theirs & uint16(1 << (mine >> CHOICE_SHIFT & 7))) else uint16(0)
    )
    tally[at + 4 * RUN] += their_points


@inlined
def _accepts(one: int, other: int) -> int:
    return uint16(uint16(uint16(one) >> (other >> CHOICE_SHIFT & 7)) & 1)


@inlined
def _points(cell: int) -> int:
    level, points = uint16(cell >> IMPORTANCE_SHIFT & 7), uint16(0)
    for each in range(len(POINTS)):
        points = uint16(POINTS[each]) if level == each else points
    return points


@inlined
def _score(sums: NDArray, at: int) -> Score:
    return Score(
        sums[at], sums[at + RUN], sums[at + 2 * RUN], sums[at + 3 * RUN], sums[at + 4 * RUN]
    )


@inlined
def _select(
    traits: NDArray, start: int, run: NDArray, sums: NDArray, search: Search, shortlist: Shortlist
) -> None:
    heap, results = shortlist
    allowed = allowance(heap)
    for at in range(len(run)):
        if not run[at]:
            continue
        score, other = _score(sums, at), _member(traits, start + at)
        lead = lead_of(search.sort, search.viewer, other, score)
        if lead < heap[0, 0] or (lead == heap[0, 0] and falls_short(score, allowed)):
            continue
        earned, possible = satisfaction(score.earned, score.possible)
        if search.min_fit and (
            100 * earned < search.min_fit * possible
            or not has_score(score.possible, score.their_possible)
        ):
            continue
        if offer(heap, results, lead, merit_of(search.sort, search.enough, score), other.id, score):
            allowed = allowance(heap)
