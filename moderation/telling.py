"""Telling a member that a notice waits: a neutral mail, and a banner until they open it.

The banner is a flag in each of their sessions, which every page loads anyway.
"""

from typing import Any

from allauth.usersessions.models import UserSession
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.mail import send_mail
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import MemberRequest
from accounts.models import Profile, User
from moderation.models import Unread

FLAG = "unread_notice"


def tell(member: Profile) -> None:
    Unread.objects.get_or_create(member=member)
    for login in UserSession.objects.filter(user=member.user):
        session = SessionStore(login.session_key)
        if SESSION_KEY in session:
            session[FLAG] = True
            session.save()
    mail(member, _("There is a notice for you. Sign in to read it:"), "notices")


def tell_admitted(member: Profile) -> None:
    mail(member, _("We have finished checking your account, and you can use it now:"), "home")


def mail(member: Profile, words: str, page: str) -> None:
    subject = _("A notice from %(site)s") % {"site": settings.SITE_NAME}
    send_mail(subject, f"{words}\n\n{settings.SITE_URL}{reverse(page)}", None, [member.user.email])


def mark_read(request: MemberRequest) -> None:
    Unread.objects.filter(member=request.profile).delete()
    request.session.pop(FLAG, None)


def on_logged_in(request: HttpRequest, user: User, **kwargs: Any) -> None:
    if Unread.objects.filter(member__user=user).exists():
        request.session[FLAG] = True
