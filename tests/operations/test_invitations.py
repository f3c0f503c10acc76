from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts.models import User
from operations.models import Invitation
from tests import cast


@pytest.fixture(autouse=True)
def _invite_only(settings, db):
    settings.INVITE_ONLY = True


def opened(invitation):
    client = Client()
    client.get(invitation.link)
    return client


def sign_up(client, email, password=cast.PASSWORD):
    return client.post("/accounts/signup/", {"email": email, "password1": password})


def test_nobody_signs_up_without_an_invitation(client):
    Invitation.objects.create(label="Someone else’s")
    assert client.get("/invitations/0123/").status_code == 404
    assert "by invitation" in sign_up(client, "new@example.test").text
    assert not User.objects.exists()


def test_a_link_admits_as_many_as_it_has_places_and_a_slip_costs_none():
    invitation = Invitation.objects.create(label="Friends", places=2)
    clients = [opened(invitation) for _ in range(3)]
    assert sign_up(clients[0], "0@example.test", "short").status_code == 200
    for number, client in enumerate(clients):
        sign_up(client, f"{number}@example.test")
    assert {user.email for user in User.objects.all()} == {"0@example.test", "1@example.test"}
    assert "has run out" in Client().get(invitation.link).text


@pytest.mark.parametrize(
    "end", [lambda rows: rows.delete(), lambda rows: rows.update(expires_at=timezone.now())]
)
def test_a_withdrawn_or_expired_link_stops_those_who_had_opened_it(end):
    client = opened(Invitation.objects.create(label="Friends"))
    end(Invitation.objects.all())
    sign_up(client, "new@example.test")
    assert not User.objects.exists()


def test_a_link_does_not_tell_who_is_a_member():
    cast.account("known@example.test")
    seen = []
    for email in ("known@example.test", "new@example.test"):
        invitation = Invitation.objects.create(label="One")
        response = sign_up(opened(invitation), email)
        seen.append((response["Location"], Client().get(invitation.link).status_code))
    assert seen == [("/accounts/confirm-email/", 404)] * 2


def test_the_last_place_goes_to_one_of_several_at_once(transactional_db):
    invitation = Invitation.objects.create(label="One")
    clients = [opened(invitation) for _ in range(4)]

    def attempt(number):
        sign_up(clients[number], f"{number}@example.test")
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(attempt, range(4)))
    assert User.objects.count() == 1


def test_staff_make_a_link_in_the_admin():
    staff = cast.client_of(cast.account(is_staff=True, is_superuser=True))
    form = {"label": "Spring", "places": 5, "expires_at_0": "2999-01-01", "expires_at_1": "12:00"}
    listing = staff.post("/admin/operations/invitation/add/", form, follow=True)
    invitation = Invitation.objects.get()
    assert invitation.link in listing.text
    assert (
        invitation.link in staff.get(f"/admin/operations/invitation/{invitation.pk}/change/").text
    )


def test_an_open_site_needs_no_invitation(client, settings):
    settings.INVITE_ONLY = False
    assert client.get("/invitations/0123/")["Location"] == "/accounts/signup/"
    sign_up(client, "new@example.test")
    assert User.objects.count() == 1
