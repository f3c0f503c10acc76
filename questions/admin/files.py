"""Uploading a spreadsheet of questions, and downloading one."""

import secrets
from typing import Any

from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import slugify

from questions import exporting, importing
from questions.admin.base import CuratorAdmin
from questions.models import Question
from questions.spreadsheets import BadFile

PREVIEW_SECONDS = 3600


def download(questions: QuerySet[Question], kind: str) -> HttpResponse:
    if kind == "csv":
        # Without the byte order mark, Excel garbles accents.
        response = HttpResponse(exporting.as_csv(questions).encode("utf-8-sig"), "text/csv")
    else:
        media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
        response = HttpResponse(exporting.as_xlsx(questions), media_type)
    response["Content-Disposition"] = f'attachment; filename="questions.{kind}"'
    return response


def preview(request: HttpRequest) -> dict[str, Any]:
    if "file" not in request.FILES:
        raise BadFile("Choose a file.")
    entries = importing.parse(importing.LAYOUT.load(request.FILES["file"]))  # type: ignore[arg-type]
    plan, token = importing.Plan(entries), secrets.token_hex()
    cache.set(f"import:{request.user.pk}:{token}", (entries, plan.changes), PREVIEW_SECONDS)
    return {"plan": plan, "token": token}


@transaction.atomic
def confirm(request: HttpRequest) -> importing.Plan:
    key = f"import:{request.user.pk}:{slugify(request.POST['token'][:64])}"
    if (previewed := cache.get(key)) is None:
        raise BadFile("That preview has expired or was used. Choose the file again.")
    entries, changes = previewed
    plan = importing.apply(entries)
    if plan.changes != changes:
        raise BadFile("The questions have changed since that preview. Choose the file again.")
    cache.delete(key)
    return plan


def upload(request: HttpRequest, pages: CuratorAdmin) -> HttpResponse:
    if not (pages.has_add_permission(request) and pages.has_change_permission(request)):
        raise PermissionDenied
    context: dict[str, Any] = {}
    try:
        if "token" in request.POST:
            pages.message_user(request, f"Imported: {confirm(request).summary}")
            return redirect("admin:questions_question_changelist")
        if request.method == "POST":
            context = preview(request)
    except BadFile as error:
        context = {"problems": error.problems}
    return pages.page(
        request, "import", title="Import questions", layout=importing.LAYOUT, **context
    )
