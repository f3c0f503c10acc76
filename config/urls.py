from allauth.account.decorators import secure_admin_login
from django.conf import settings
from django.contrib import admin
from django.urls import include, path

admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.site_header = admin.site.site_title = settings.SITE_NAME
admin.site.enable_nav_sidebar = False  # The charts and the evidence need the width.

urlpatterns = [
    path("", include("accounts.urls")),
    path("", include("questions.urls")),
    path("", include("matching.urls")),
    path("", include("messaging.urls")),
    path("", include("moderation.urls")),
    path("", include("privacy.urls")),
    path("", include("operations.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]
