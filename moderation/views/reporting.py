from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.access import MemberRequest, get_other


@login_not_required
def safety(request: HttpRequest) -> HttpResponse:
    return render(request, "pages/safety.html")


def report(request: MemberRequest, public_id: str) -> HttpResponse:
    return render(request, "moderation/report.html", {"other": get_other(request, public_id)})


def report_conversation(request: MemberRequest, public_id: str) -> HttpResponse:
    raise Http404
