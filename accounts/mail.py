"""Mail is stored in the sender's transaction and delivered by a worker."""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta
from smtplib import SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, EmailMultiAlternatives, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone

from accounts.models import OutgoingMail
from accounts.queue import enqueue

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(seconds=20)
GIVE_UP_AFTER = timedelta(days=3)
PATIENCE_SECONDS = 2


def compose(to: str, subject: str, text: str, **options: Any) -> EmailMultiAlternatives:
    """A mail with its plain text also laid out in the site's design."""
    message = EmailMultiAlternatives(subject, text, to=[to], **options)
    message.attach_alternative(render_to_string("mail.html", {"text": text}), "text/html")
    return message


class OutboxBackend(BaseEmailBackend):
    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        OutgoingMail.objects.bulk_create(
            OutgoingMail(to=to, subject=str(message.subject), text=str(message.body))
            for message in email_messages
            for to in message.recipients()
        )
        enqueue("accounts.tasks.deliver_mail")
        return len(email_messages)


def deliver(message: EmailMessage) -> bool:
    """Hand one mail to the mail server now. False means that it is worth trying again."""
    try:
        get_connection(settings.DELIVERY_BACKEND).send_messages([message])
    except (OSError, ValueError) as error:  # The second is a header or password that is malformed.
        # The class alone: a server's reply often repeats the address.
        logger.warning("Mail was not accepted: %s", type(error).__name__)
        return isinstance(error, SMTPRecipientsRefused) and all(
            code >= 500 for code, _ in error.recipients.values()
        )
    return True


def deliver_outbox() -> None:
    """Send what is due. A silent server costs one timeout, and a refusal holds up nobody else."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    OutgoingMail.objects.filter(created_at__lt=timezone.now() - GIVE_UP_AFTER).delete()
    while True:
        with transaction.atomic():
            due = OutgoingMail.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
            mail = due.select_for_update(skip_locked=True).first()
            if mail is None:
                return
            if deliver(compose(mail.to, mail.subject, mail.text)):
                mail.delete()
                continue
            mail.due_at = timezone.now() + RETRY_AFTER
            mail.save(update_fields=["due_at"])
        if time.monotonic() > deadline:
            return
