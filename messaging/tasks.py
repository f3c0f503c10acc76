from celery import shared_task

from messaging import notifications


@shared_task
def send_notifications() -> None:
    notifications.send_due()
