"""Invite-only mode: signing up needs an invitation's link to have been opened first."""

from typing import Any

from allauth.account import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts import adapter
from accounts.limits import Refused
from operations.models import Invitation, InvitationQuerySet

SESSION_KEY = "invitation"


def held_by(request: HttpRequest) -> InvitationQuerySet:
    return Invitation.objects.usable().filter(pk=request.session.get(SESSION_KEY, 0))


@login_not_required
def accept(request: HttpRequest, code: str) -> HttpResponse:
    """Opening the link uses nothing up, since mail scanners and chat previews open links too."""
    if invitation := Invitation.objects.usable().filter(code=code).first():
        request.session[SESSION_KEY] = invitation.pk
    elif settings.INVITE_ONLY:
        return render(request, "account/signup_closed.html", {"spent": True}, status=404)
    return redirect("account_signup")


class AccountAdapter(adapter.AccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return not settings.INVITE_ONLY or held_by(request).exists()


class SignupForm(forms.SignupForm):
    @transaction.atomic
    def try_save(self, request: HttpRequest) -> Any:
        # A known address takes a place too. Otherwise the link would tell who is a member.
        if settings.INVITE_ONLY and not held_by(request).update(used=F("used") + 1):
            raise Refused(_("The last place on this invitation has just been taken."))
        request.session.pop(SESSION_KEY, None)
        return super().try_save(request)
