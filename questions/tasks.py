from celery import shared_task

from questions import totals


@shared_task
def refresh_totals() -> None:
    totals.refresh()
