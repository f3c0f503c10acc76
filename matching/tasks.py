"""The tasks of the matching queue. Its workers have one thread, and one index each."""

import logging
from functools import cache
from typing import TYPE_CHECKING, Any

from celery import shared_task, signals

from matching import rankings

if TYPE_CHECKING:
    from matching.feed import Feed

logger = logging.getLogger(__name__)


@cache
def feed() -> "Feed":
    # Every Celery process imports this module, and only matching workers should pay for Numba.
    from matching.feed import Feed, warm_up

    warm_up()
    return Feed()


@signals.worker_ready.connect
def load_index(sender: Any, **kwargs: Any) -> None:
    if "matching" in sender.app.amqp.queues.consume_from:
        logger.info("Index ready with %d members", len(feed().catch_up()))


@shared_task
def rank(profile_id: int) -> None:
    rankings.build(profile_id, feed())


@shared_task
def sweep() -> None:
    """Being on this queue, it adds nothing to a backlog or to a queue that has no worker."""
    feed().catch_up()
    rankings.requeue_overdue()
