"""Withdrawing consent, and deleting an account: hidden at once, then purged by a worker."""

from allauth.account.models import EmailAddress
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import photos
from accounts.actions import end_logins, update_profile
from accounts.limits import Refused
from accounts.models import OutgoingMail, Profile, User
from accounts.queue import enqueue
from matching import members
from matching.models import Ranking
from moderation import retention
from privacy import exports


@transaction.atomic
def withdraw_consent(member: Profile) -> None:
    """Erase whom they seek, and the cached list that would give it away."""
    update_profile(member, seeks=[], consent_version=0)
    Ranking.objects.filter(pk=member.pk).forget()


@transaction.atomic
def delete_account(user: User) -> None:
    if user.is_staff:
        raise Refused(_("This is a staff account. Ask an administrator to remove its role first."))
    end_logins(user)
    addresses = EmailAddress.objects.filter(user=user).values("email")
    OutgoingMail.objects.filter(to__in=addresses).delete()
    if member := Profile.objects.filter(user=user).first():
        User.objects.filter(pk=user.pk).update(is_active=False)
        update_profile(member, deleted_at=timezone.now())
        enqueue("privacy.tasks.purge", member.pk)
    else:
        user.delete()


def purge(profile_id: int) -> None:
    with transaction.atomic():
        deleted = Profile.objects.filter(pk=profile_id, deleted_at__isnull=False)
        member = deleted.select_for_update().first()
        if member is None:
            return
        retention.forget(member)
        photos.delete_all_photos(member)
        member.user.delete()
        members.write_sheets([profile_id])
    exports.delete_expired()
