"""Ages in whole years, on the UTC date so that every process agrees."""

from datetime import date

from django.utils import timezone

YOUNGEST = 18
OLDEST = 99  # As the top of a range, it means no upper limit.


def today() -> date:
    return timezone.now().date()


def age_of(birth_date: date) -> int:
    """Someone born on 29 February is a year older on 1 March."""
    now = today()
    return now.year - birth_date.year - ((now.month, now.day) < (birth_date.month, birth_date.day))
