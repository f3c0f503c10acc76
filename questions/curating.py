"""What curators do with questions, one transaction each."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import connection, transaction

from questions.models import MOST_QUESTIONS, Answer, OptIn, Question, Topic
from questions.totals import SMALLEST_SHOWN


def hold_bank() -> None:
    """Until this transaction ends, no other curator writes and no answer arrives. Reads go on.

    So a number is given out once, and a question found unanswered stays so while it is edited.
    """
    with connection.cursor() as cursor:
        cursor.execute("LOCK questions_question IN EXCLUSIVE MODE")


def take_numbers(count: int) -> list[int]:
    free = Question.objects.free_numbers()
    if count > len(free):
        raise ValidationError(
            f"The bank holds at most {MOST_QUESTIONS:,} questions and has room for "
            f"{len(free):,} more, not {count:,}. Delete some that nobody has answered."
        )
    return free[:count]


def count_in_words(count: int) -> str:
    return f"{count:,}" if count >= SMALLEST_SHOWN else f"Fewer than {SMALLEST_SHOWN}"


def affected_by_retiring(numbers: Collection[int]) -> str:
    members = Answer.objects.public().counted().filter(question__in=numbers).values("profile")
    return (
        f"{count_in_words(members.distinct().count())} members have public answers that will "
        "stop counting in scores. The answers are kept."
    )


@transaction.atomic
def make_sensitive(topic: Topic) -> None:
    """Whoever has answered in it is opted in, so that they can see those answers and opt out."""
    hold_bank()
    topic.sensitive = True
    topic.save()
    members = Answer.objects.filter(question__topic=topic).values_list("profile", flat=True)
    OptIn.objects.bulk_create(
        [OptIn(profile_id=pk, topic=topic) for pk in members.distinct()],
        batch_size=5000,
        ignore_conflicts=True,
    )
