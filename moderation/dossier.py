"""Everything on a case's page, in a fixed number of queries."""

from typing import Any

from django.db.models import Count, Prefetch, Q

from moderation.models import Case, Decision, Report

RECENT = 20


def dossier(case: Case) -> dict[str, Any]:
    reports = list(case.reports.select_related("reporter").prefetch_related("evidence"))
    records = records_of([report.reporter_id for report in reports if report.reporter_id])
    decisions = Decision.objects.select_related("moderator", "upheld_by", "reversed_by")
    own = list(decisions.filter(case=case))
    return {
        "case": case,
        "reports": [(report, records.get(report.reporter_id)) for report in reports],
        "last_report": max((report.pk for report in reports), default=0),
        "decisions": own,
        "in_force": next((decision for decision in own if not decision.reversed_at), None),
        "history": history_of(case).prefetch_related(Prefetch("decisions", decisions))[:RECENT],
        "viewings": case.viewings.select_related("moderator").order_by("-pk")[:RECENT],
    }


def history_of(case: Case) -> Any:
    """Other cases about this member, and about earlier accounts with the same address."""
    same = Q(address_digests__overlap=case.address_digests)
    if case.member_id:
        same |= Q(member=case.member_id)
    return Case.objects.filter(same).exclude(pk=case.pk).order_by("-pk")


def records_of(reporter_ids: list[int]) -> dict[int | None, Any]:
    """How each reporter's reports have turned out."""
    in_force = Q(case__decisions__isnull=False, case__decisions__reversed_at=None)
    dismissed = Q(case__decisions__action=Decision.Action.DISMISS)
    acted = Q(case__decisions__action__in=set(Decision.Action) - {Decision.Action.DISMISS})
    counts = (
        Report.objects.filter(reporter__in=reporter_ids)
        .values("reporter")
        .annotate(
            made=Count("pk", distinct=True),
            acted_on=Count("pk", filter=in_force & acted),
            dismissed=Count("pk", filter=in_force & dismissed),
        )
    )
    return {row["reporter"]: row for row in counts}
