from django.urls import path

from matching.views import matches, people

urlpatterns = [
    path("matches/", matches.matches, name="matches"),
    path("matches/search/", matches.search, name="search"),
    path("matches/adjust/", matches.adjust, name="adjust_search"),
    path("matches/answers/", matches.answer_filters, name="answer_filters"),
    path("people/<slug:public_id>/", people.person, name="person"),
    path("questions/suggested/", people.suggested, name="suggested"),
    path("how-matching-works/", people.how_matching_works, name="how"),
]
