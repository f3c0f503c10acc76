"""The unanswered questions on which the people in a member's ranking have most at stake."""

import numpy as np

from accounts.models import Profile
from matching import sheets
from matching.binary import stream
from matching.listing import still_listed
from matching.models import Ranking, Sheet
from matching.scoring import POINTS
from questions.models import Question

# With fewer, a suggestion could tell what one person cares about.
FEWEST_PEOPLE = 20
SUGGESTED = 25


def suggest(viewer: Profile, ranking: Ranking) -> list[Question]:
    """Only importance is read, so the order cannot hint at which answer they want."""
    listed = still_listed(viewer, ranking).values("pk")
    packed = Sheet.objects.filter(pk__in=listed).values_list("answers")
    words = b"".join(row[0] for row in stream(*packed.query.sql_with_params()))
    questions, _, _, importances, _ = sheets.decode(np.frombuffer(words, sheets.WORD))
    kinds = np.bincount(
        questions * len(POINTS) + importances, minlength=sheets.QUESTIONS * len(POINTS)
    )
    by_importance = kinds.reshape(sheets.QUESTIONS, len(POINTS))
    people, points = by_importance.sum(axis=1), by_importance @ POINTS
    unanswered = Question.objects.still_to_ask(viewer).order_by("pk").values_list("pk", flat=True)
    known = [number for number in unanswered if people[number] >= FEWEST_PEOPLE and points[number]]
    best = sorted(known, key=lambda number: -points[number])[:SUGGESTED]
    found = Question.objects.select_related("topic").in_bulk(best)
    return [found[number] for number in best]
