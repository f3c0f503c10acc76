from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import MemberRequest, any_account


def notices(request: MemberRequest) -> HttpResponse:
    return render(request, "moderation/notices.html")


@any_account
def standing(request: MemberRequest) -> HttpResponse:
    return render(request, "moderation/standing.html")
