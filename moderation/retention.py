"""What is erased, and when."""

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import BannedAddress, Profile, User
from messaging.models import Conversation, Message, Thread
from moderation import standing
from moderation.models import (
    ADDRESS_HELD_FOR,
    EVIDENCE_KEPT_FOR,
    MESSAGES_KEPT_FOR,
    Case,
    Decision,
    Departure,
    Evidence,
    Kind,
    Report,
)
from questions.models import Proposal


@transaction.atomic
def forget(member: Profile) -> None:
    """Call before purging a member. Only open cases, sent messages and keyed hashes stay."""
    standing.lock(member.pk)
    leave_conversations(member)
    for case in member.cases.exclude(status=Case.Status.OPEN):
        erase_member_from(case)
    erase_words_of(member.reports_made.exclude(case__status=Case.Status.OPEN))

    proposals = Proposal.objects.filter(profile=member).values_list("pk", flat=True)
    type_of = ContentType.objects.get_for_model
    LogEntry.objects.filter(
        Q(content_type=type_of(User), object_id=str(member.user_id))
        | Q(content_type=type_of(Proposal), object_id__in=[str(pk) for pk in proposals])
    ).delete()


def leave_conversations(member: Profile) -> None:
    """With nobody left who could report it, a conversation goes at once."""
    theirs = Conversation.objects.filter(Q(starter=member) | Q(recipient=member))
    others_threads = Thread.objects.filter(conversation=OuterRef("pk")).exclude(owner=member)
    theirs.exclude(Exists(others_threads)).delete()
    wrote = Exists(Message.objects.filter(conversation=OuterRef("pk"), sender=member))
    digest = BannedAddress.digest_of(member.user.email)
    Departure.objects.bulk_create(
        Departure(conversation_id=pk, address_digest=digest if has_written else "")
        for pk, has_written in theirs.values_list("pk", wrote)
    )


@transaction.atomic
def erase_messages_of_those_who_left() -> None:
    due = Departure.objects.filter(left_at__lte=timezone.now() - MESSAGES_KEPT_FOR)
    Message.objects.filter(conversation__in=due.values("pk"), sender=None).delete()
    due.delete()


def expire() -> None:
    now = timezone.now()
    erase_messages_of_those_who_left()
    BannedAddress.objects.filter(expires_at__lte=now).delete()
    closed = Case.objects.filter(status=Case.Status.CLOSED)
    due = closed.filter(Q(member=None) | Q(closed_at__lte=now - EVIDENCE_KEPT_FOR), erased=False)
    for pk in due.values_list("pk", flat=True):
        with transaction.atomic():
            for case in due.select_for_update().filter(pk=pk):
                (erase_evidence if case.member_id else erase_member_from)(case)
    nameless = closed.filter(member=None, erased=True)
    barred = Decision.objects.barring().filter(case=OuterRef("pk"))
    nameless.exclude(Exists(barred)).exclude(address_digests=[]).update(address_digests=[])
    nameless.filter(closed_at__lte=now - ADDRESS_HELD_FOR).delete()


def erase_evidence(case: Case) -> None:
    copies = Evidence.objects.filter(report__case=case)
    # Files first: if storage fails, the rows are still there for the next try.
    for photo in copies.filter(kind=Kind.PHOTO).select_for_update(of=["self"]):
        default_storage.delete(photo.file_name)
    copies.delete()
    case.reports.update(details="", source="")
    case.erased = True
    case.save()


def erase_member_from(case: Case) -> None:
    """What is left has no name or words, and still gives each reporter their outcome."""
    case.decisions.update(reason="", appeal="", appeal_reply="", reversal_reason="")
    case.member, case.member_name, case.status = None, "", Case.Status.CLOSED
    erase_evidence(case)


def erase_words_of(reports: QuerySet[Report]) -> None:
    """For reporters who have left: their note, and their side of any conversation."""
    Evidence.objects.filter(report__in=reports, by_member=False).delete()
    reports.update(details="")
