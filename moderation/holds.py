"""Cases that the site opens itself: pasted messages, and addresses that match a ban."""

from collections import defaultdict
from typing import Any

from django.db import transaction
from django.db.models import CharField, Exists, OuterRef, QuerySet
from django.db.models.functions import Cast

from accounts.models import BannedAddress, Profile, User
from messaging.models import Message
from moderation import evidence, standing
from moderation.evidence import Exhibit
from moderation.models import MESSAGES_KEPT_FOR, Case, Evidence, Kind, Reason, Report
from moderation.reports import file_report


@transaction.atomic
def hold(member_id: int) -> None:
    """Keep a member out of sight until a moderator has compared them with the ban."""
    if member := standing.lock(member_id):
        file_report(None, member, evidence.of_profile(member), Reason.BANNED_ADDRESS)
        standing.settle(member)


def open_cases_for_held_members() -> None:
    reported = Report.objects.filter(
        case__member=OuterRef("pk"), case__status=Case.Status.OPEN, reason=Reason.BANNED_ADDRESS
    )
    waiting = Profile.objects.filter(
        ~Exists(reported), standing=Profile.Standing.HELD, deleted_at=None
    )
    for pk in waiting.values_list("pk", flat=True):
        hold(pk)


def hold_those_who_rejoined(case: Case) -> None:
    """Someone who expects a ban may have made their next account before it was decided."""
    # Whoever has left may have done so, and come back, before anyone reported them.
    since = case.opened_at if case.member_id else case.opened_at - MESSAGES_KEPT_FOR
    newcomers = Profile.objects.present().filter(joined_at__gte=since)
    for pk, email in newcomers.values_list("pk", "user__email"):
        if BannedAddress.digest_of(email) in case.address_digests:
            hold(pk)


@transaction.atomic
def on_email_changed(user: User, to_email_address: Any, **kwargs: Any) -> None:
    """A new address neither sheds a case nor escapes the check made on joining."""
    member = standing.lock(Profile.objects.filter(user=user).values_list("pk", flat=True).first())
    if member is None:
        return
    digest = BannedAddress.digest_of(to_email_address.email)
    for case in member.cases.exclude(address_digests__contains=[digest]):
        case.address_digests.append(digest)
        case.save(update_fields=["address_digests"])
    was_barred = BannedAddress.objects.matching(to_email_address.email).exists()
    standing.settle_addresses([digest])
    if was_barred and member.standing != Profile.Standing.BANNED:
        hold(member.pk)


def unreviewed_messages() -> QuerySet[Message]:
    copies = Evidence.objects.filter(kind=Kind.MESSAGE, source=Cast(OuterRef("pk"), CharField()))
    held = Message.objects.filter(held=True, hidden=False, sender__deleted_at=None)
    return held.filter(~Exists(copies), sender__isnull=False).select_related("sender")


def open_cases_for_held_messages() -> None:
    by_sender = defaultdict(list)
    for message in unreviewed_messages().order_by("pk"):
        by_sender[message.sender].append(evidence.of_message(message))
    for sender, items in by_sender.items():
        file_report(None, sender, Exhibit(Kind.MESSAGE, "", items), Reason.HELD_MESSAGE)
