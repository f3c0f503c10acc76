"""What is erased, and when."""

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import BannedAddress, Profile, User
from moderation import standing
from moderation.models import (
    ADDRESS_HELD_FOR,
    EVIDENCE_KEPT_FOR,
    Case,
    Decision,
    Evidence,
    Kind,
    Report,
)
from questions.models import Proposal


@transaction.atomic
def forget(member: Profile) -> None:
    """Call before purging a member. Only open cases, and the hash of a banned address, stay."""
    standing.lock(member.pk)
    for case in member.cases.exclude(status=Case.Status.OPEN):
        erase_member_from(case)
    erase_words_of(member.reports_made.exclude(case__status=Case.Status.OPEN))

    proposals = Proposal.objects.filter(profile=member).values_list("pk", flat=True)
    type_of = ContentType.objects.get_for_model
    LogEntry.objects.filter(
        Q(content_type=type_of(User), object_id=str(member.user_id))
        | Q(content_type=type_of(Proposal), object_id__in=[str(pk) for pk in proposals])
    ).delete()


def expire() -> None:
    now = timezone.now()
    BannedAddress.objects.filter(expires_at__lte=now).delete()
    closed = Case.objects.filter(status=Case.Status.CLOSED)
    due = closed.filter(Q(member=None) | Q(closed_at__lte=now - EVIDENCE_KEPT_FOR), erased=False)
    for pk in due.values_list("pk", flat=True):
        with transaction.atomic():
            for case in due.select_for_update().filter(pk=pk):
                (erase_evidence if case.member_id else erase_member_from)(case)
    closed.filter(member=None, erased=True, closed_at__lte=now - ADDRESS_HELD_FOR).delete()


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
    if not case.decisions.in_force().filter(action=Decision.Action.BAN).exists():
        case.address_digests = []
    case.member, case.member_name, case.status = None, "", Case.Status.CLOSED
    erase_evidence(case)


def erase_words_of(reports: QuerySet[Report]) -> None:
    """For reporters who have left: their note, and their side of any conversation."""
    Evidence.objects.filter(report__in=reports, by_member=False).delete()
    reports.update(details="")
