from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from accounts.access import MemberRequest, get_other, way_back
from accounts.models import Profile
from likes.actions import pass_over, restore, unlike
from likes.models import Like, Pass
from matching.cards import CARDS_PER_PAGE, cards_for, scores_with
from messaging import actions
from messaging.templatetags.meeting import verdicts

TABS = {
    "received": _("Likes you"),
    "mutual": _("Mutual"),
    "given": _("You like"),
    "passed": _("Passed"),
}
VERDICTS = {"like": actions.like, "unlike": unlike, "pass": pass_over, "restore": restore}


def likes(request: MemberRequest) -> HttpResponse:
    viewer = request.profile
    visible = Profile.objects.visible_to(viewer)
    given, received, passed = (
        rows.order_by("-created_at", "-pk").values_list(whom, flat=True)
        for whom, rows in [
            ("receiver", Like.objects.filter(giver=viewer, receiver__in=visible)),
            ("giver", Like.objects.filter(receiver=viewer, giver__in=visible)),
            ("receiver", Pass.objects.filter(giver=viewer, receiver__in=visible)),
        ]
    )
    lists = {
        "received": received.exclude(giver__in=given).exclude(giver__in=passed),
        "mutual": received.filter(giver__in=given),
        "given": given.exclude(receiver__in=received),
        "passed": passed,
    }
    pages = {name: Paginator(ids, CARDS_PER_PAGE) for name, ids in lists.items()}
    tab = request.GET.get("tab", "")
    if tab not in TABS:
        news = Like.objects.filter(giver=viewer, is_news=True, receiver__in=received)
        tab = "mutual" if news.exists() else "received"
    if tab == "mutual":
        actions.mark_likes_seen(viewer)
    page = pages[tab].get_page(request.GET.get("page"))
    context = {
        "tab": tab,
        "tabs": [(name, label, pages[name].count) for name, label in TABS.items()],
        "page": page,
        "cards": cards_for(viewer, scores_with(viewer, list(page))),
        "passed": tab == "passed",
        "likes_me": tab in {"received", "mutual"},
    }
    return render(request, "messaging/likes.html", context)


@require_POST
def verdict(request: MemberRequest, public_id: str) -> HttpResponse:
    other = get_other(request, public_id)
    action = VERDICTS.get(request.POST.get("do", ""))
    if action is None:
        raise BadRequest("Unknown verdict")
    action(request.profile, other)
    if not request.htmx:
        return redirect(way_back(request) or other)
    if "on_profile" in request.POST:
        return render(request, "messaging/person_actions.html#form", {"other": other})
    context = {"other": other, **verdicts(request.profile, other)}
    return render(request, "matching/cards.html#actions", context)
