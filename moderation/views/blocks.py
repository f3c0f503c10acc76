"""Blocking someone, and the list of my blocks."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import actions
from accounts.access import MemberRequest, get_other
from accounts.models import Block, Profile
from messaging.models import Thread

PER_PAGE = 30


def blocks_by(viewer: Profile) -> QuerySet[Block]:
    """A barred member stays listed: leaving would tell of the ban, which may also be lifted."""
    # A name would tell that whoever was blocked from a closed conversation is still a member.
    nameless = Thread.objects.filter(owner=viewer, other=OuterRef("blocked"), blocking=True)
    mine = Block.objects.filter(~Exists(nameless), blocker=viewer, blocked__deleted_at=None)
    return mine.select_related("blocked")


def blocks(request: MemberRequest) -> HttpResponse:
    mine = blocks_by(request.profile).order_by("-pk")
    page = Paginator(mine, PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "moderation/blocks.html", {"page": page})


@require_POST
def block(request: MemberRequest, public_id: str) -> HttpResponse:
    if not blocks_by(request.profile).filter(blocked__public_id=public_id).exists():
        actions.block(request.profile, get_other(request, public_id))
    messages.success(request, _("Blocked. You can’t see each other now, and they aren’t told."))
    return redirect("blocks")


@require_POST
def unblock(request: MemberRequest, public_id: str) -> HttpResponse:
    if found := blocks_by(request.profile).filter(blocked__public_id=public_id).first():
        actions.unblock(request.profile, found.blocked)
    messages.success(request, _("Your block is lifted."))
    return redirect("blocks")


def get_blocked(request: MemberRequest, public_id: str) -> Profile:
    return get_object_or_404(blocks_by(request.profile), blocked__public_id=public_id).blocked
