from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings


class AccountAdapter(DefaultAccountAdapter):
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        site = {"name": settings.SITE_NAME, "domain": settings.SITE_URL}
        super().send_mail(template_prefix, email, context | {"current_site": site})

    def add_message(
        self, request: Any, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        """The page that follows already shows these, and they would print the address on it."""
        obvious = ("logged_in.txt", "email_confirmation_sent.txt", "email_confirmed.txt")
        if not (message_template or "").endswith(obvious):
            super().add_message(request, level, message_template, *args, **kwargs)
