"""Taking down the original of a piece of evidence, and putting it back.

Neither ever overwrites something that the member has written since.
"""

from django.utils.translation import gettext as _

from accounts import photos
from accounts.actions import update_profile
from accounts.limits import Refused
from accounts.models import Essays, Profile
from messaging import actions as messaging
from messaging.models import Message
from moderation.models import Evidence, Kind


def take_down(item: Evidence, member: Profile | None) -> bool:
    """False if the original has changed or gone since it was reported."""
    if item.kind == Kind.MESSAGE:
        if message := Message.objects.filter(pk=item.source, hidden=False).first():
            messaging.set_hidden(message, True)
        return message is not None
    if member is None:
        return False
    if item.kind == Kind.PHOTO:
        if photo := member.photos.filter(key=item.source).first():
            photos.delete_photo(photo)
        return photo is not None
    return replace_text(item, member, item.text, blank_for(item))


def put_back(item: Evidence, member: Profile | None) -> bool:
    """False if the member has filled its place, or it is gone for good."""
    if item.kind == Kind.MESSAGE:
        if message := Message.objects.filter(pk=item.source).first():
            messaging.set_hidden(message, False)
            if member:
                messaging.release(message)
        return message is not None
    if member is None:
        return False
    if item.kind == Kind.PHOTO:
        try:
            with photos.open_stored(item.file_name) as file:
                photos.add_photo(member, file, item.text)
        except photos.StorageDown:
            raise
        except (Refused, FileNotFoundError):
            return False
        return True
    return replace_text(item, member, blank_for(item), item.text)


def blank_for(item: Evidence) -> str:
    """Everyone needs some name."""
    return _("Member") if item.source == "name" else ""


def replace_text(item: Evidence, member: Profile, old: str, new: str) -> bool:
    if item.kind == Kind.ANSWER:
        unchanged = member.answers.filter(question=int(item.source), explanation=old)
        return bool(unchanged.update(explanation=new))
    if item.kind == Kind.ESSAY:
        essays = Essays.objects.filter(profile=member, **{item.source: old})
        return bool(essays.update(**{item.source: new}))
    if getattr(member, item.source) != old:
        return False
    update_profile(member, **{item.source: new})
    return True
