from django.urls import path

from operations import invitations

# /healthz, /readyz and /metrics are answered by middleware.answer_probes.
urlpatterns = [path("invitations/<slug:code>/", invitations.accept, name="invitation")]
