from celery import shared_task
from django.db import transaction
from django.db.models import Exists, OuterRef

from accounts.models import Profile
from moderation import evidence, holds, retention, standing
from moderation.models import Decision, Evidence


@shared_task
def sweep() -> None:
    end_suspensions()
    holds.open_cases_for_held_members()
    holds.open_cases_for_held_messages()
    evidence.copy_photos(Evidence.objects.all())
    retention.expire()


def end_suspensions() -> None:
    barring = Decision.objects.barring().filter(case__member=OuterRef("pk"))
    served = Profile.objects.filter(~Exists(barring), standing=Profile.Standing.SUSPENDED)
    for pk in served.values_list("pk", flat=True):
        with transaction.atomic():
            if member := standing.lock(pk):
                standing.settle(member)
