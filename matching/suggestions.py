"""The unanswered questions on which the people in a member's ranking have most at stake."""

import numpy as np
from django.db.models import Aggregate, BinaryField, Value

from accounts.models import Profile
from matching import sheets
from matching.listing import places_listed
from matching.models import Ranking, Sheet
from matching.scoring import POINTS
from questions.models import Question

# With fewer, a suggestion could tell what one person cares about.
FEWEST_PEOPLE = 20
SUGGESTED = 25


def suggest(viewer: Profile, ranking: Ranking) -> list[Question]:
    """Only importance is read, so the order cannot hint at which answer they want."""
    ids = ranking.rows["id"][places_listed(viewer, ranking)].tolist()
    joined = Aggregate("answers", Value(b""), function="string_agg", output_field=BinaryField())
    packed = Sheet.objects.filter(pk__any=ids).aggregate(all=joined)["all"]
    words = np.frombuffer(packed or b"", sheets.WORD)
    questions, _, _, importances, _ = sheets.decode(words)
    people = np.bincount(questions, minlength=sheets.QUESTIONS)
    points = np.bincount(questions, np.take(POINTS, importances), minlength=sheets.QUESTIONS)
    unanswered = Question.objects.still_to_ask(viewer).order_by("pk").values_list("pk", flat=True)
    known = [number for number in unanswered if people[number] >= FEWEST_PEOPLE and points[number]]
    best = sorted(known, key=lambda number: -points[number])[:SUGGESTED]
    found = Question.objects.select_related("topic").in_bulk(best)
    return [found[number] for number in best]
