from functools import cache

from django.urls import reverse

PLACEHOLDER = "ID"


def path_for(random_id: str, route: str, *more: object) -> str:
    """Like `reverse(route, args=[random_id, *more])`, which is too slow for every card's links."""
    return _pattern(route, *more).replace(PLACEHOLDER, random_id)


@cache
def _pattern(route: str, *more: object) -> str:
    return reverse(route, args=[PLACEHOLDER, *more])
