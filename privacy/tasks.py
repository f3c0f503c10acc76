from celery import shared_task

from accounts.models import Profile
from accounts.queue import enqueue
from privacy import expiry, exports, leaving


@shared_task
def make_export(export_id: int) -> None:
    exports.make(export_id)


@shared_task
def purge(profile_id: int) -> None:
    leaving.purge(profile_id)


@shared_task
def sweep() -> None:
    """Each goes back as a task of its own, so that one that fails holds up no other."""
    for pk in Profile.objects.filter(deleted_at__isnull=False).values_list("pk", flat=True):
        enqueue("privacy.tasks.purge", pk)
    for pk in exports.owed().values_list("pk", flat=True):
        enqueue("privacy.tasks.make_export", pk)
    exports.delete_expired()


@shared_task
def expire() -> None:
    expiry.unlist_inactive()
    expiry.erase_traces()
