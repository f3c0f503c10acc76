from django.dispatch import Signal

from accounts.models import Profile

# The only signal that goes up the layers, with the argument `profile_id`.
inputs_changed = Signal()


def announce_change(profile: Profile) -> None:
    """Call inside the transaction that changes anything that this member is matched on."""
    inputs_changed.send(Profile, profile_id=profile.pk)
