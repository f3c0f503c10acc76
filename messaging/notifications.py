"""Mail about unread messages and mutual likes.

What is owed is a mark on a thread or a like. Who may see whom is checked as each mail goes out.
"""

import time
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import F, Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import mail
from accounts.models import Profile
from likes.models import Like
from messaging.models import MessageSettings, Thread

TIME_TO_READ = timedelta(minutes=2)  # Someone who is on the site sees it first and gets no mail.
SWEEP_SECONDS = 10  # Sign-in codes wait on the same worker.


def send_due() -> None:
    """Stops at a failure, so that a dead server costs one timeout."""
    stop_at = time.monotonic() + SWEEP_SECONDS
    for member in members_due():
        if time.monotonic() > stop_at or not notify(member):
            return


def members_due() -> list[Profile]:
    ripe = timezone.now() - TIME_TO_READ
    threads = Thread.objects.filter(news_since__lte=ripe).values("owner")
    likes = Like.objects.filter(is_news=True, returned_at__lte=ripe).values("giver")
    resting = MessageSettings.objects.filter(mailed_lately()).values("profile")
    due = Profile.objects.filter(pk__in=threads.union(likes)).exclude(pk__in=resting)
    # An address that keeps failing goes last, where it holds nobody up.
    failed_last = F("message_settings__mail_failed_at").asc(nulls_first=True)
    return list(due.select_related("user").order_by(failed_last, "pk")[:1000])


def mailed_lately() -> Q:
    lately = Q()
    for frequency, gap in MessageSettings.MAIL_GAPS.items():
        lately |= Q(mail=frequency, mailed_at__gt=timezone.now() - gap)
    return lately


@transaction.atomic
def notify(member: Profile) -> bool:
    """Send one mail for all of a member's news, if any still stands. False if it is still owed."""
    # A member purged since the sweep began must not be given a row again.
    if not Profile.objects.filter(pk=member.pk).exists():
        return True
    MessageSettings.objects.get_or_create(profile=member)
    free = MessageSettings.objects.select_for_update(skip_locked=True).exclude(mailed_lately())
    theirs = free.filter(profile=member).first()
    if theirs is None:  # Another worker is mailing them, or just has.
        return True

    now = timezone.now()
    threads = Thread.objects.filter(owner=member, news_since__lte=now)
    likes = Like.objects.filter(giver=member, is_news=True, returned_at__lte=now)
    admirers = Like.objects.filter(receiver=member, giver__in=Profile.objects.visible_to(member))
    news = {
        "introductions": threads.open_to(member).filter(wrote=False).count(),
        "conversations": threads.open_to(member).filter(wrote=True).count(),
        "mutual_likes": likes.filter(receiver__in=admirers.values("giver")).count(),
    }
    if any(news.values()) and takes_mail(member, theirs):
        if not mail.deliver(compose(member.user.email, theirs.token, news)):
            theirs.mail_failed_at = now
            theirs.save(update_fields=["mail_failed_at"])
            return False
        theirs.mailed_at, theirs.mail_failed_at = now, None
        theirs.save(update_fields=["mailed_at", "mail_failed_at"])
    # A thread that is being written to is skipped: it has newer news, and waiting could deadlock.
    settled = threads.select_for_update(skip_locked=True).values_list("pk", flat=True)
    Thread.objects.filter(pk__in=list(settled)).update(news_since=None)
    likes.update(is_news=False)
    return True


def takes_mail(member: Profile, theirs: MessageSettings) -> bool:
    return (
        theirs.mail != MessageSettings.Mail.NEVER
        and (member.kind == Profile.Kind.MEMBER or settings.LOCAL)
        and Profile.objects.present().filter(pk=member.pk).exists()
    )


def compose(to: str, token: str, news: dict[str, int]) -> EmailMessage:
    unsubscribe = settings.SITE_URL + reverse("unsubscribe", args=[token])
    return mail.compose(
        to,
        _("Something is waiting for you"),
        render_to_string("messaging/notification.txt", {"unsubscribe": unsubscribe, **news}),
        headers={
            "List-Unsubscribe": f"<{unsubscribe}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
            "Auto-Submitted": "auto-generated",
        },
    )
