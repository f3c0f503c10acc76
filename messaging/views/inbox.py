from django.core.paginator import Paginator
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from accounts.access import MemberRequest
from messaging.models import Thread

THREADS_PER_PAGE = 30
FOLDERS = {
    "conversations": (_("Conversations"), Q(archived=False, wrote=True)),
    "introductions": (_("Introductions"), Q(archived=False, wrote=False)),
    "archive": (_("Archive"), Q(archived=True)),
}
# Only there to be reported, and spam would leave many, so these count as archived.
CLOSED_INTRODUCTION = Q(wrote=False, is_open=False)


def inbox(request: MemberRequest) -> HttpResponse:
    """The page, or its list for a poll whose `seen` is out of date."""
    viewer = request.profile
    counts = {name: Count("pk", filter=within) for name, (_label, within) in FOLDERS.items()}
    waiting = Thread.objects.open_to(viewer).filter(unread__gt=0)
    unread = waiting.aggregate(newest=Max("latest_at"), **counts)
    seen = " ".join(map(str, unread.values()))
    if request.htmx and request.GET.get("seen") == seen:
        return HttpResponse(status=204)

    folder = request.GET.get("folder", "")
    if folder not in FOLDERS:
        only_introductions = unread["introductions"] and not unread["conversations"]
        folder = "introductions" if only_introductions else "conversations"
    within = FOLDERS[folder][1]
    within = within | CLOSED_INTRODUCTION if folder == "archive" else within & ~CLOSED_INTRODUCTION
    threads = Thread.objects.of(viewer).filter(within).order_by("-latest_at")
    pages = Paginator(threads.values_list("pk", flat=True), THREADS_PER_PAGE)
    page = pages.get_page(request.GET.get("page"))
    context = {
        "folder": folder,
        "folders": [(name, label, unread[name]) for name, (label, _within) in FOLDERS.items()],
        "page": page,
        # Joined for this page alone, however many threads there are.
        "threads": threads.filter(pk__in=list(page)).select_related(
            "conversation", "other", "latest"
        ),
        "seen": seen,
    }
    return render(request, "messaging/inbox.html" + ("#folder" if request.htmx else ""), context)
