from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from accounts import limits
from accounts.access import MemberRequest, get_other, in_place
from accounts.fields import whole_number
from accounts.limits import Refused
from accounts.models import Profile
from accounts.refusals import refusal_response
from messaging import actions, quoting, rules
from messaging.forms import MessageForm
from messaging.models import Message, Thread

MESSAGES_PER_PAGE = 40
CHANGES = {
    "archive": actions.archive,
    "unarchive": actions.unarchive,
    "end": actions.end,
    "reopen": actions.reopen,
    "block": actions.block,
    "unblock": actions.unblock,
}


def get_thread(request: MemberRequest, public_id: str) -> Thread:
    threads = Thread.objects.of(request.profile).select_related("conversation", "other")
    return get_object_or_404(threads, conversation__public_id=public_id)


def messages_in(request: MemberRequest, thread: Thread) -> QuerySet[Message]:
    if thread.partner is None:
        return Message.objects.none()
    return thread.conversation.messages.shown_to(request.profile).select_related("quote")


def try_sending(request: MemberRequest, other: Profile | None, form: MessageForm) -> int | None:
    """None once it is sent. Otherwise an HTTP status, with the reason on the form."""
    if not form.is_valid():
        return 400
    try:
        if other is None:
            raise Refused(_("This conversation is closed."))
        quote = quoting.quote_from(request.profile, other, request.GET)
        actions.send(request.profile, other, quote=quote, **form.cleaned_data)
    except Refused as refusal:
        form.add_error("text", str(refusal))
        return refusal.status
    return None


def introduce(request: MemberRequest, public_id: str) -> HttpResponse:
    viewer, other = request.profile, get_other(request, public_id)
    limits.count_open(viewer, other)  # A quote shows part of the profile.
    threads = Thread.objects.filter(owner=viewer, other=other)
    if request.method == "POST":
        form = MessageForm(request.POST)
        status = try_sending(request, other, form)
        if status is None:
            return redirect(threads.get().conversation)
    elif thread := threads.first():
        return redirect(
            reverse("conversation", args=[thread.conversation.public_id], query=request.GET)
        )
    else:
        form, status = MessageForm(), 200

    openers = quoting.openers(viewer, other)
    for opener in openers:
        if "opener" in request.GET and request.GET.get("answer") == str(opener.answer.question_id):
            form.initial["text"] = opener.text
    welcome = form.is_bound or rules.may_introduce(viewer, other)
    context = {
        "other": other,
        "form": form,
        "quote": quoting.quote_from(viewer, other, request.GET),
        "openers": openers,
        "invited": rules.is_invited(viewer, other),
        "refusal": "" if welcome else rules.NOT_WELCOME,
    }
    return render(request, "messaging/introduce.html", context, status=status)


def history(request: MemberRequest, thread: Thread) -> dict[str, Any]:
    """The page of messages that ends at `?before=`, or the latest. Showing it reads it."""
    shown = messages_in(request, thread)
    if before := whole_number(request.GET.get("before")):
        shown = shown.filter(position__lt=before)
    found = list(shown.order_by("-position")[: MESSAGES_PER_PAGE + 1])
    page = found[:MESSAGES_PER_PAGE][::-1]
    if page:
        actions.mark_read(thread, page[-1].position)
    other = thread.partner
    return {
        "thread": thread,
        "other": other,
        "page": page,
        "has_earlier": len(found) > MESSAGES_PER_PAGE,
        "is_latest": not before,
        "quote": other and quoting.quote_from(request.profile, other, request.GET),
    }


@require_GET
def conversation(request: MemberRequest, public_id: str) -> HttpResponse:
    context = history(request, get_thread(request, public_id)) | {"form": MessageForm()}
    fragment = "#history" if request.htmx else ""
    return in_place(render(request, "messaging/conversation.html" + fragment, context))


@require_POST
def send(request: MemberRequest, public_id: str) -> HttpResponse:
    thread, form = get_thread(request, public_id), MessageForm(request.POST)
    status = try_sending(request, thread.partner, form)
    if status is None:
        return HttpResponse(status=204) if request.htmx else redirect(thread.conversation)
    if request.htmx:
        reasons = (str(reason) for errors in form.errors.values() for reason in errors)
        return refusal_response(request, " ".join(reasons), status)
    context = history(request, thread) | {"form": form}
    return render(request, "messaging/conversation.html", context, status=status)


@require_GET
def poll(request: MemberRequest, public_id: str) -> HttpResponse:
    """Messages past the position `?after=`, or 204 if there are none and `?state=` still holds."""
    thread = get_thread(request, public_id)
    after = whole_number(request.GET.get("after")) or 0
    has_more = thread.is_open and thread.latest_position > after
    if not has_more and request.GET.get("state", "open") == thread.state:
        return HttpResponse(status=204)
    later = messages_in(request, thread).filter(position__gt=after).order_by("position")
    if page := list(later[:MESSAGES_PER_PAGE]):
        actions.mark_read(thread, page[-1].position)
    return render(request, "messaging/news.html", {"thread": thread, "page": page})


@require_POST
def manage(request: MemberRequest, public_id: str) -> HttpResponse:
    thread = get_thread(request, public_id)
    change = CHANGES.get(request.POST.get("do", ""))
    if change is None:
        raise BadRequest("Unknown change")
    change(thread)
    if change is actions.block:
        messages.success(request, _("Blocked. This conversation will stay closed."))
    return redirect("inbox" if change is actions.archive else thread.conversation)
