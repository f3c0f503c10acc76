import pytest
from playwright.sync_api import expect

from questions.models import Importance
from tests import cast
from tests.browser.checks import assert_accessible


def test_filtering_and_coming_back_to_the_same_place(visit, viewer, start_worker):
    for number in range(40):
        cast.member(f"Person {number}", pets=["dog"] if number % 4 else [])
    start_worker("matching")
    page = visit(viewer, "/matches/")
    expect(page.get_by_text("40 people")).to_be_visible()

    page.get_by_role("link", name="Filters").click()
    page.get_by_text("Pets", exact=True).click()
    page.get_by_label("Dog").check()
    expect(page.locator("#filtered")).to_have_text("30 people")
    assert_accessible(page)
    page.get_by_role("button", name="Show people").click()
    expect(page.get_by_role("dialog")).to_be_hidden()

    page.get_by_role("link", name="More people").click()
    card = page.get_by_role("link", name="Person 38")
    card.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    card.click()
    expect(page.get_by_role("heading", name="Person 38")).to_be_visible()
    page.go_back()
    expect(card).to_be_in_viewport()
    assert page.evaluate("scrollY") == pytest.approx(place, abs=200)
    assert place > 1000

    page.get_by_role("button", name="Pets: Dog").click()
    expect(page.get_by_text("40 people")).to_be_visible()


def test_answering_from_a_profile_reveals_theirs_and_moves_the_score(visit, viewer, other):
    shared, new = cast.question(), cast.question()
    cast.answer(viewer, shared)
    cast.answer(other, shared)
    cast.answer(other, new, choice=1, explanation="Never on a Sunday")
    page = visit(viewer, other.get_absolute_url())
    expect(page.locator(".match")).to_have_text("100% match")

    page.get_by_role("link", name="Find out").click()
    page.get_by_role("link", name="Answer to find out").click()
    page.get_by_role("radio", name="Yes").check()
    page.get_by_role("checkbox", name="Yes").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Never on a Sunday")).to_be_in_viewport()
    expect(page.locator(".match")).to_have_text("71% match")


def test_the_calculator_follows_a_change(visit, db):
    page = visit(path="/how-matching-works/")
    page.get_by_label("More questions in common").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".match")).to_have_text("97% match")


@pytest.mark.parametrize(("scheme", "name"), [("light", "W" * 60), ("dark", "שלום עולם " * 6)])
def test_every_page_is_accessible_and_fits_a_phone(visit, db, scheme, name):
    viewer, other = cast.member(name), cast.member(name)
    shared = cast.question(name, [name, "No"], topic=name)
    cast.answer(viewer, shared, importance=Importance.MANDATORY, explanation=name)
    cast.answer(other, shared, choice=1, explanation=name)
    cast.answer(other, cast.question())
    cast.question(topic="Belief", sensitive=True)
    cast.rank(viewer)
    person = other.get_absolute_url()
    pages = {
        None: ["/", "/how-matching-works/", "/accounts/login/", "/accounts/password/reset/"],
        viewer: [
            *("/matches/", "/matches/search/", "/matches/answers/", "/preferences/", "/answers/"),
            *(f"{person}?tab=disagree", f"{person}?tab=find-out", shared.get_absolute_url()),
            *("/questions/topics/", "/questions/propose/", "/questions/suggested/"),
        ],
    }
    for who, paths in pages.items():
        page = visit(who, paths[0], color_scheme=scheme)
        for path in paths:
            page.goto(path)
            page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
            assert_accessible(page)
