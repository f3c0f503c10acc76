from celery import shared_task

from operations import diagnosis, funnel


@shared_task
def count_funnel() -> None:
    funnel.count()


@shared_task
def echo(probe_id: int) -> None:
    diagnosis.answer_probe(probe_id)
