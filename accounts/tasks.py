from celery import shared_task

from accounts import mail


@shared_task
def deliver_mail() -> None:
    mail.deliver_outbox()
