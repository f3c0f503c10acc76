from aiosmtpd.controller import Controller
from django.utils import timezone

from accounts import mail
from accounts.models import OutgoingMail
from config.local.settings_file import free_port


class Fussy:
    def __init__(self):
        self.accepted = []

    async def handle_DATA(self, server, session, envelope):
        if envelope.rcpt_tos == ["later@example.test"]:
            return "451 Try again later"
        self.accepted += envelope.rcpt_tos
        return "250 OK"


def test_mail_that_is_refused_or_malformed_holds_up_no_other(db, settings):
    server = Controller(Fussy(), "127.0.0.1", free_port())
    settings.DELIVERY_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    for to in ("later@example.test", "two\nlines@example.test", "fine@example.test"):
        OutgoingMail.objects.create(to=to, subject="Hello", text="Hello")
    server.start()
    try:
        mail.deliver_outbox()
    finally:
        server.stop()
    assert server.handler.accepted == ["fine@example.test"]
    assert OutgoingMail.objects.filter(due_at__gt=timezone.now()).count() == 2
