"""Reports, from members and from the site itself. Those on one member form one case."""

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from accounts.limits import Limit
from accounts.models import BannedAddress, Profile
from moderation import evidence, standing
from moderation.evidence import Exhibit
from moderation.models import URGENT_REASONS, Case, Departure, Evidence, Kind, Report

REPORTS = Limit(
    "reports",
    30,
    _(
        "You have sent %(most)d reports in a day, which is our limit. "
        "You can still block anyone, and report them tomorrow."
    ),
)


def report(
    viewer: Profile, other: Profile | None, exhibit: Exhibit, reason: str, details: str = ""
) -> Report:
    """`other` is None for a conversation whose other member has left. Harmless to repeat."""
    filed = file_report(viewer, other, exhibit, reason, details)
    evidence.copy_photos(filed.evidence.all())
    return filed


@transaction.atomic
def file_report(
    reporter: Profile | None,
    member: Profile | None,
    exhibit: Exhibit,
    reason: str,
    details: str = "",
) -> Report:
    case = open_case(standing.lock(member.pk if member else None), exhibit)
    known = set(Evidence.objects.filter(report__case=case).values_list("kind", "source", "text"))
    fresh = [item for item in exhibit.items if (item.kind, item.source, item.text) not in known]
    facts = {"reporter": reporter, "reason": reason, "details": details}
    facts |= {"about": exhibit.about, "source": exhibit.source}
    if not fresh and (repeated := case.reports.filter(**facts).first()):
        return repeated
    if reporter:
        REPORTS.spend(reporter)
    filed = case.reports.create(**facts)
    # A whole profile or conversation adds only what the case lacks. One item is always shown.
    items = fresh if exhibit.about in (Kind.PROFILE, Kind.MESSAGE) else exhibit.items
    for item in items:
        item.report = filed
    Evidence.objects.bulk_create(items)
    if reason in URGENT_REASONS:
        Case.objects.filter(pk=case.pk).update(urgent=True)
    return filed


def open_case(member: Profile | None, exhibit: Exhibit) -> Case:
    waiting = Case.objects.filter(status=Case.Status.OPEN, member=member)
    if member is None:
        left = Departure.objects.filter(conversation__public_id=exhibit.source)
        digests = list(left.exclude(address_digest="").values_list("address_digest", flat=True))
        same = waiting.filter(
            Q(reports__source=exhibit.source) | Q(address_digests__overlap=digests)
        )
        found = same.select_for_update(of=["self"]).first()
        return found or Case.objects.create(address_digests=digests)
    return waiting.first() or Case.objects.create(
        member=member,
        member_name=member.name,
        address_digests=[BannedAddress.digest_of(member.user.email)],
    )
