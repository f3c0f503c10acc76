"""Decisions, appeals and reversals, one transaction each."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.limits import Refused
from accounts.models import Profile, User
from messaging import actions as messaging
from messaging.models import Message
from moderation import holds, retention, standing, takedown
from moderation.models import Case, Decision, Evidence, Reason
from moderation.telling import tell, tell_admitted

Action = Decision.Action
BARRING = (Action.SUSPEND, Action.BAN)


@transaction.atomic
def decide(
    case: Case,
    moderator: User,
    action: str,
    reason: str,
    *,
    days: int | None = None,
    remove: Collection[int] = (),
    last_report: int | None = None,
) -> int:
    """Close a case. Returns how many of the evidence ids in `remove` had changed or gone."""
    case, member = lock(case)
    if case.decisions.in_force().exists():
        raise Refused(_("This case is already decided. Reverse that decision to make another."))
    if last_report is not None and case.reports.filter(pk__gt=last_report).exists():
        raise Refused(_("Another report has just arrived. Read it, then decide."))
    copies = Evidence.objects.filter(report__case=case)
    chosen = [item for item in copies.filter(pk__any=remove) if item.removable]
    held = list(copies.filter(report__reason=Reason.HELD_MESSAGE))
    if action == Action.DISMISS and chosen:
        raise Refused(_("A dismissal removes nothing. Clear the ticks, or choose Remove content."))
    if action == Action.REMOVE and not (chosen or held):
        raise Refused(_("Nothing is marked for removal. Tick it on the case’s page."))
    if any(item.copy_owed for item in chosen):
        raise Refused(_("That photo is still being copied. Try again in a minute."))

    now = timezone.now()
    until = now + timedelta(days=days) if action == Action.SUSPEND and days else None
    case.decisions.create(action=action, reason=reason, until=until, moderator=moderator)
    case.closed_at, case.urgent = now, False
    close(case)

    missed = 0
    if action != Action.DISMISS:
        missed = remove_originals([*chosen, *held], member)
    elif member:
        for message in Message.objects.filter(pk__in=[item.source for item in held]):
            messaging.release(message)
    if member:
        was_held = member.standing == Profile.Standing.HELD
        standing.settle(member)
        if action != Action.DISMISS:
            tell(member)
        elif was_held and member.standing == Profile.Standing.GOOD:
            tell_admitted(member)
    if action in BARRING:
        standing.settle_addresses(case.address_digests)
        holds.hold_those_who_rejoined(case)
    tell_reporters(case)
    retention.erase_words_of(case.reports.filter(reporter=None))
    return missed


def remove_originals(items: list[Evidence], member: Profile | None) -> int:
    originals = {(item.kind, item.source, item.text): item for item in items}.values()
    removed = [item.pk for item in originals if takedown.take_down(item, member)]
    Evidence.objects.filter(pk__any=removed).update(removed=True)
    return len(originals) - len(removed)


@transaction.atomic
def reverse(case: Case, moderator: User, reason: str) -> int:
    """Undo the decision in force. Returns how many removed things could not be put back."""
    case, member = lock(case)
    decision = case.decisions.in_force().first()
    if decision is None:
        raise Refused(_("This case has no decision to reverse."))
    decision.reversal_reason, decision.reversed_by = reason, moderator
    decision.reversed_at = timezone.now()
    decision.save()
    close(case)

    removed = Evidence.objects.filter(report__case=case, removed=True)
    missed = sum(not takedown.put_back(item, member) for item in removed)
    removed.update(removed=False)
    if decision.action in BARRING:
        standing.settle_addresses(case.address_digests)
    if member:
        standing.settle(member)
        if decision.action != Action.DISMISS:
            tell(member)
    return missed


@transaction.atomic
def appeal(decision: Decision, text: str) -> None:
    case, _member = lock(decision.case)
    decision.refresh_from_db()
    if decision.appeal == text:
        return
    if not decision.can_be_appealed:
        raise Refused(_("This decision can no longer be appealed."))
    decision.appeal, decision.appealed_at = text, timezone.now()
    decision.save()
    case.status = Case.Status.APPEALED
    case.save()


@transaction.atomic
def uphold(case: Case, moderator: User, reason: str) -> None:
    """Answer an appeal by keeping the decision."""
    case, member = lock(case)
    if case.status != Case.Status.APPEALED:
        raise Refused(_("This case has no appeal waiting."))
    case.decisions.in_force().update(
        appeal_reply=reason, upheld_by=moderator, upheld_at=timezone.now()
    )
    close(case)
    if member:
        tell(member)


def lock(case: Case) -> tuple[Case, Profile | None]:
    """The case as now stored, and its member unless they have deleted their account."""
    member = standing.lock(case.member_id)
    case = Case.objects.select_for_update().get(pk=case.pk)
    return case, member if member and not member.deleted_at else None


def close(case: Case) -> None:
    case.status = Case.Status.CLOSED
    if case.member_id is None:
        case.erased = False  # So that the sweep also erases what was just written about them.
    case.save()


def tell_reporters(case: Case) -> None:
    reporters = Profile.objects.present().filter(pk__in=case.reports.values("reporter"))
    for reporter in reporters.select_related("user"):
        tell(reporter)
