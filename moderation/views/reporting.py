"""One page offers both Block and Report, wherever a member came from."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import MemberRequest, get_other
from accounts.actions import block
from accounts.fields import whole_number
from accounts.limits import Refused
from accounts.models import Profile
from messaging.quoting import answers_shown
from messaging.views.conversations import get_thread
from moderation import evidence, reports
from moderation.evidence import Exhibit
from moderation.forms import ReportForm
from moderation.views.blocks import blocks_by, get_blocked


@login_not_required
def safety(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/safety.html")


def report(request: MemberRequest, public_id: str) -> HttpResponse:
    # The first tap of a double tap has already blocked them.
    blocked = blocks_by(request.profile).filter(blocked__public_id=public_id)
    repeated = request.method == "POST" and blocked.exists()
    other = (get_blocked if repeated else get_other)(request, public_id)
    exhibit = chosen_part(request, other) or evidence.of_profile(other)
    return offer(request, other, exhibit, other.get_absolute_url())


def report_blocked(request: MemberRequest, public_id: str) -> HttpResponse:
    other = get_blocked(request, public_id)
    return offer(request, other, evidence.of_profile(other), reverse("blocks"), can_block=False)


def report_conversation(request: MemberRequest, public_id: str) -> HttpResponse:
    thread = get_thread(request, public_id)
    exhibit = evidence.of_conversation(thread.conversation, request.profile)
    back = thread.conversation.get_absolute_url()
    # A block on a closed conversation would put its name in the list of blocks.
    return offer(
        request, thread.other, exhibit, back, named=thread.is_open, can_block=thread.is_open
    )


def chosen_part(request: MemberRequest, other: Profile) -> Exhibit | None:
    """The photo, essay or answer in the query string, if the viewer can still see it."""
    for photo in other.photos.ready():
        if photo.key == request.GET.get("photo"):
            return evidence.of_photo(photo)
    if (number := whole_number(request.GET.get("answer"))) is not None:
        for answer in answers_shown(request.profile, other).filter(question=number):
            return evidence.of_answer(answer)
    return evidence.essays_of(other).get(request.GET.get("essay", ""))


def offer(
    request: MemberRequest,
    other: Profile | None,
    exhibit: Exhibit,
    back: str,
    *,
    named: bool = True,
    can_block: bool = True,
) -> HttpResponse:
    form = ReportForm(request.POST if request.method == "POST" else None, can_block=can_block)
    status = 200
    if form.is_valid():
        said = form.cleaned_data
        try:
            reports.report(request.profile, other, exhibit, said["reason"], said["details"])
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = refusal.status
        else:
            messages.success(request, _("Thank you. Your report is with the moderators."))
            if other and said.get("block"):
                block(request.profile, other)
                messages.success(request, _("You have also blocked them."))
            return redirect("notices")
    context = {"form": form, "other": named and other, "about": exhibit.about, "back": back}
    return render(request, "moderation/report.html", context, status=status)
