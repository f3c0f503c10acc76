from celery import shared_task

from accounts import mail, photo_work


@shared_task
def deliver_mail() -> None:
    mail.deliver_outbox()


@shared_task
def settle_photo(photo_id: int) -> None:
    photo_work.settle(photo_id)


@shared_task
def sweep_photos() -> None:
    photo_work.sweep()
