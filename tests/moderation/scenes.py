"""Steps that the moderation tests share, through the pages that people use."""

import re
from io import BytesIO

from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.core.files.storage import default_storage
from django.test import Client
from PIL import Image

from accounts import photo_work, photos
from accounts.models import Profile
from likes.models import Like
from messaging import actions as messaging
from moderation.models import Case
from tests import cast

QUEUE = "/admin/moderation/case/"


def staff(app="moderation"):
    """An account in that app's ready-made group."""
    name, codenames = apps.get_app_config(app).staff_group
    group, _ = Group.objects.get_or_create(name=name)
    group.permissions.set(
        Permission.objects.filter(content_type__app_label=app, codename__in=codenames)
    )
    user = cast.account(is_staff=True)
    user.groups.add(group)
    return user


def signed_in(member):
    """A real sign-in, which allauth tracks."""
    client = Client()
    client.post("/accounts/login/", {"login": member.user.email, "password": cast.PASSWORD})
    return client


def photo_of(member, caption=""):
    file = BytesIO()
    Image.new("RGB", (600, 750), "teal").save(file, "JPEG")
    file.seek(0)
    photo = photos.add_photo(member, file, caption)
    photo_work.settle(photo.pk)
    member.refresh_from_db()
    return photo


def talk(sender, recipient, text):
    Like.objects.get_or_create(giver=recipient, receiver=sender)
    return messaging.send(sender, recipient, text)


def report(reporter, member, query="", **fields):
    """Returns the member's open case."""
    url = f"/people/{member.public_id}/report/{query}"
    assert cast.client_of(reporter).post(url, {"reason": "scam"} | fields).status_code == 302
    return member.cases.get(status="open")


def page_of(case):
    return f"{QUEUE}{case.pk}/"


def decide(client, case, outcome, **fields):
    newest = case.reports.latest("pk").pk
    usual = {"step": "decide", "reason": "Our reason", "days": 7, "last_report": newest}
    return client.post(page_of(case), usual | {"outcome": outcome} | fields)


def review(client, case, step, reason="On reflection"):
    return client.post(page_of(case), {"step": step, "reason": reason})


def standing_of(member):
    return Profile.objects.get(pk=member.pk).standing


def evidence_in(case, field="text"):
    return list(
        Case.objects.filter(pk=case.pk, reports__evidence__isnull=False)
        .order_by("reports__evidence")
        .values_list(f"reports__evidence__{field}", flat=True)
    )


def evidence_files():
    return default_storage.listdir("evidence")[1] if default_storage.exists("evidence") else []


def without_tokens(html):
    return re.sub(r"\b[A-Za-z0-9]{64}\b", "", html)
