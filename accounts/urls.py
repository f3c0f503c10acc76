from django.urls import path

from accounts.views import joining

urlpatterns = [
    path("", joining.home, name="home"),
    path("welcome/", joining.welcome, name="welcome"),
    path("towns/", joining.towns, name="towns"),
    path("preferences/", joining.preferences, name="preferences"),
]
