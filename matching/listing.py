"""A cached ranking, cut down to whom the viewer may see now and into pages."""

import zlib
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from accounts.models import Profile
from likes.models import Pass
from matching.cards import CARDS_PER_PAGE, Card, cards_for
from matching.models import Ranking
from matching.query import KEPT
from matching.scoring import Score
from matching.wishes import Wishes, ids_of


def still_listed(viewer: Profile, ranking: Ranking) -> QuerySet[Profile]:
    """Those in the ranking who may be listed now, however old it is."""
    passed = Pass.objects.filter(giver=viewer).values("receiver")
    ranked = Profile.objects.listed_for(viewer).filter(pk__any=ranking.rows["id"].tolist())
    return ranked.exclude(pk__in=passed)


def places_listed(viewer: Profile, ranking: Ranking) -> NDArray[np.intp]:
    return np.flatnonzero(np.isin(ranking.rows["id"], ids_of(still_listed(viewer, ranking))))


@dataclass
class Page:
    """Pages start at places in the ranking, so a pass or a block shifts nobody between them."""

    groups: list[tuple[str, list[Card]]]  # Each is "", "thin" or "unscored".
    count: int
    is_cut: bool  # More people are eligible than were kept.
    previous: int | None
    next: int | None
    version: str  # Changes with the order.


def page_of(wishes: Wishes, ranking: Ranking, start: int) -> Page:
    places = places_listed(wishes.viewer, ranking)
    before, after = places[places < start], places[places >= start]
    rows = ranking.rows[after[:CARDS_PER_PAGE]].tolist()
    cards = cards_for(wishes.viewer, {pk: Score(*score) for pk, *score in rows})

    def group_of(card: Card) -> str:
        if wishes.sort != "match":
            return ""
        if card.score.match is None:
            return "unscored"
        return "thin" if card.score.in_common < wishes.enough_in_common else ""

    previous = int(before[-CARDS_PER_PAGE]) if len(before) > CARDS_PER_PAGE else 0
    return Page(
        groups=[(name, list(group)) for name, group in groupby(cards, group_of)],
        count=len(places),
        is_cut=len(ranking.rows) == KEPT,
        previous=previous if start else None,
        next=int(after[CARDS_PER_PAGE]) if len(after) > CARDS_PER_PAGE else None,
        version=f"{zlib.crc32(ranking.rows['id'].tobytes()):x}",
    )
