"""The moderators' queue and case page. They show only what was reported, and log each view."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.postgres.expressions import ArraySubquery
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import Max, OuterRef, QuerySet
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from accounts.fields import whole_number
from accounts.limits import Refused
from accounts.photos import open_stored
from moderation import actions
from moderation.dossier import dossier
from moderation.forms import DecisionForm, ReasonForm
from moderation.models import Case, Decision, Evidence, Kind, Reason, Report, Viewing


class Progress(admin.SimpleListFilter):
    title = _("progress")
    parameter_name = "status"

    def lookups(self, request: Any, model_admin: Any) -> Any:
        return Case.Status.choices

    def queryset(self, request: Any, queryset: QuerySet[Case]) -> QuerySet[Case]:
        waiting = [Case.Status.OPEN, Case.Status.APPEALED]
        chosen = [status for status in Case.Status if status == self.value()]
        return queryset.filter(status__in=chosen or waiting)

    def choices(self, changelist: Any) -> Any:
        unfiltered, *rest = super().choices(changelist)
        return [{**unfiltered, "display": _("Waiting")}, *rest]


class ReportedFor(admin.SimpleListFilter):
    """Lets a wave of one kind be selected without the cases around it."""

    title = _("reason")
    parameter_name = "reason"

    def lookups(self, request: Any, model_admin: Any) -> Any:
        return Reason.choices

    def queryset(self, request: Any, queryset: QuerySet[Case]) -> QuerySet[Case]:
        if self.value() not in Reason.values:
            return queryset
        return queryset.filter(pk__in=Report.objects.filter(reason=self.value()).values("case"))


@admin.register(Case)
class CaseAdmin(admin.ModelAdmin[Case]):
    list_display = ["case", "member_name", "reasons", "report_count", "status", "age"]
    list_filter = [Progress, ReportedFor]
    list_per_page = list_max_show_all = 50
    search_fields = ["member_name"]
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    actions = ["decide_selected", "reverse_selected"]

    class Media:
        css = {"all": ["css/moderation.css"]}

    def get_urls(self) -> list[URLPattern]:
        """No stock page for adding, deleting or history: a case changes only by a decision."""
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.changelist_view), name="moderation_case_changelist"),
            path("<int:pk>/", guarded(self.case_page), name="moderation_case_change"),
            path("photos/<int:pk>/", guarded(self.photo), name="moderation_case_photo"),
        ]

    def has_add_permission(self, request: Any) -> bool:
        return False

    def has_delete_permission(self, request: Any, obj: Case | None = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Stock filters in the query string could probe fields that the queue does not show."""
        return lookup in (Progress.parameter_name, ReportedFor.parameter_name)

    def cases_for(self, request: Any) -> QuerySet[Case]:
        """A moderator's own case would show them who reported them."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        return (
            Case.objects.exclude(member=request.profile) if request.profile else Case.objects.all()
        )

    # The queue

    def get_queryset(self, request: Any) -> QuerySet[Case]:
        reasons = Report.objects.filter(case=OuterRef("pk")).values("reason")
        cases = self.cases_for(request).annotate(each_reason=ArraySubquery(reasons))
        return cases.order_by(*self.get_ordering(request))

    def get_ordering(self, request: Any) -> list[Any]:
        if request.GET.get(Progress.parameter_name) == Case.Status.CLOSED:
            return ["-closed_at"]
        return ["-urgent", "opened_at"]

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        if None in map(whole_number, request.POST.getlist(ACTION_CHECKBOX_NAME)):
            raise BadRequest("Not a case number")
        return super().changelist_view(request, {"title": _("Cases")})

    @admin.display(description=_("Case"))
    def case(self, case: Case) -> str:
        flag = '{} <span class="tag alarm">{}</span>' if case.urgent else "{}"
        return format_html(flag, case, _("Urgent"))

    @admin.display(description=_("Reported for"))
    def reasons(self, case: Any) -> str:
        return ", ".join(str(reason.label) for reason in Reason if reason in case.each_reason)

    @admin.display(description=_("Reports"))
    def report_count(self, case: Any) -> int:
        return len(case.each_reason)

    @admin.display(description=_("Age of case"), ordering="-opened_at")
    def age(self, case: Case) -> str:
        return timesince(case.opened_at, depth=1)

    @admin.action(description=_("Decide the selected cases"), permissions=["change"])
    def decide_selected(self, request: Any, cases: QuerySet[Case]) -> HttpResponse | None:
        newest = Report.objects.aggregate(last_report=Max("pk", default=0))
        form = DecisionForm(request.POST if "confirm" in request.POST else None, initial=newest)

        def decide(case: Case) -> int:
            singled_out = Evidence.objects.filter(
                report__case=case, report__about__in=[Kind.PHOTO, Kind.ESSAY, Kind.ANSWER]
            )
            removing = form.cleaned_data["outcome"] == Decision.Action.REMOVE
            ids = list(singled_out.values_list("pk", flat=True)) if removing else []
            return self.decide(request, case, form, ids)

        return self.in_bulk(request, cases, form, decide, gettext("Decide these cases"))

    @admin.action(description=_("Reverse the selected cases’ decisions"), permissions=["change"])
    def reverse_selected(self, request: Any, cases: QuerySet[Case]) -> HttpResponse | None:
        form = ReasonForm(request.POST if "confirm" in request.POST else None)

        def reverse(case: Case) -> int:
            return actions.reverse(case, request.user, form.cleaned_data["reason"])

        return self.in_bulk(request, cases, form, reverse, gettext("Reverse these decisions"))

    def in_bulk(
        self,
        request: Any,
        cases: QuerySet[Case],
        form: ReasonForm,
        act: Callable[[Case], int],
        title: str,
    ) -> HttpResponse | None:
        if cases.count() > self.list_per_page:
            most = {"most": self.list_per_page}
            messages.error(request, gettext("Select at most %(most)d cases at a time.") % most)
            return None
        if not form.is_valid():
            rows = [(case, self.reasons(case)) for case in cases]
            context = {"cases": rows, "form": form, "checkbox": ACTION_CHECKBOX_NAME}
            return self.page(request, "bulk.html", title, context)
        done = 0
        for case in cases:
            try:
                self.mention_missed(request, case, act(case))
                done += 1
            except Refused as refusal:
                messages.error(request, f"{case}: {refusal}")
        if done:
            words = ngettext("%(count)d case is done.", "%(count)d cases are done.", done)
            messages.success(request, words % {"count": done})
        return None

    # One case

    def case_page(self, request: Any, pk: int) -> HttpResponse:
        case = get_object_or_404(self.cases_for(request).select_related("member"), pk=pk)
        step = request.POST.get("step")
        form = (ReasonForm if step in ("reverse", "uphold") else DecisionForm)(request.POST.copy())
        ticked = [n for text in request.POST.getlist("remove") if (n := whole_number(text))]
        if step and not self.has_change_permission(request):
            raise PermissionDenied
        if step and form.is_valid():
            try:
                return self.take_step(request, case, form, ticked)
            except Refused as refusal:
                form.add_error(None, str(refusal))

        Viewing.objects.create(case=case, moderator=request.user)
        context = dossier(case)
        newest = {"last_report": context["last_report"]}
        if step:
            form.data.update(newest)  # type: ignore[attr-defined]
        else:
            form = ReasonForm() if context["in_force"] else DecisionForm(initial=newest)
        context |= {"form": form, "ticked": ticked, "may_act": self.has_change_permission(request)}
        return self.page(request, "case.html", f"{case}", context)

    def take_step(self, request: Any, case: Case, form: ReasonForm, ids: list[int]) -> HttpResponse:
        reason, missed = form.cleaned_data["reason"], 0
        if isinstance(form, DecisionForm):
            missed = self.decide(request, case, form, ids)
            words = gettext("%(case)s is decided.")
        elif request.POST["step"] == "reverse":
            missed = actions.reverse(case, request.user, reason)
            words = gettext("The decision on %(case)s is reversed.")
        else:
            actions.uphold(case, request.user, reason)
            words = gettext("The decision on %(case)s is kept.")
        messages.success(request, words % {"case": case})
        self.mention_missed(request, case, missed)
        if request.POST["step"] == "reverse":  # A lighter decision often follows.
            return redirect(request.path)
        return redirect("admin:moderation_case_changelist")

    def photo(self, request: Any, pk: int) -> FileResponse:
        photos = Evidence.objects.filter(kind=Kind.PHOTO, report__case__in=self.cases_for(request))
        item = get_object_or_404(photos.select_related("report"), pk=pk)
        Viewing.objects.create(case_id=item.report.case_id, moderator=request.user, of_photo=True)
        try:
            return FileResponse(open_stored(item.file_name), content_type="image/webp")
        except FileNotFoundError:
            raise Http404 from None

    @staticmethod
    def decide(request: Any, case: Case, form: DecisionForm, remove: list[int]) -> int:
        said = form.cleaned_data
        options = {"days": said["days"], "last_report": said["last_report"], "remove": remove}
        return actions.decide(case, request.user, said["outcome"], said["reason"], **options)

    @staticmethod
    def mention_missed(request: Any, case: Case, count: int) -> None:
        if count:
            words = ngettext(
                "%(case)s: %(count)d item was left alone, because the member has changed it.",
                "%(case)s: %(count)d items were left alone, because the member has changed them.",
                count,
            )
            messages.warning(request, words % {"case": case, "count": count})

    def page(self, request: Any, name: str, title: str, context: dict[str, Any]) -> HttpResponse:
        frame = self.admin_site.each_context(request) | {"title": title, "opts": self.opts}
        return render(request, f"admin/moderation/{name}", frame | context)
