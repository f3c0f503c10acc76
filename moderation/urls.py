from django.urls import path

from moderation.views import blocks, notices, reporting

urlpatterns = [
    path("safety/", reporting.safety, name="safety"),
    path("people/<slug:public_id>/report/", reporting.report, name="report"),
    path("people/<slug:public_id>/block/", blocks.block, name="block"),
    path(
        "messages/<slug:public_id>/report/",
        reporting.report_conversation,
        name="report_conversation",
    ),
    path("settings/blocks/", blocks.blocks, name="blocks"),
    path("settings/blocks/<slug:public_id>/unblock/", blocks.unblock, name="unblock"),
    path(
        "settings/blocks/<slug:public_id>/report/", reporting.report_blocked, name="report_blocked"
    ),
    path("settings/notices/", notices.notices, name="notices"),
    path("settings/notices/<int:pk>/appeal/", notices.appeal, name="appeal"),
    path("standing/", notices.standing, name="standing"),
]
