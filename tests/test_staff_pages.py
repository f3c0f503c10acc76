import pytest

from accounts import actions
from tests import cast
from tests.moderation import scenes


@pytest.mark.parametrize("standing", ["held", "suspended", "banned"])
def test_barred_staff_reach_no_admin_page(db, standing):
    user = scenes.staff()
    born = cast.member().birth_date
    actions.update_profile(
        actions.join(user, name="M", birth_date=born, gender=1, seeks=[1], place=cast.town()),
        standing=standing,
    )
    assert cast.client_of(user).get(scenes.QUEUE).get("Location") == "/standing/"


@pytest.mark.parametrize("path", ["question", "proposal", "topic"])
def test_a_curators_list_does_not_fail_on_a_bad_selection(db, path):
    cast.question()
    client = cast.client_of(scenes.staff("questions"))
    client.raise_request_exception = False
    action = {"question": "publish", "proposal": "accept", "topic": "delete_selected"}[path]
    posted = {"action": action, "_selected_action": "x"}
    assert client.post(f"/admin/questions/{path}/", posted).status_code < 500


def test_a_curators_list_does_not_fail_on_nul(db):
    client = cast.client_of(scenes.staff("questions"))
    client.raise_request_exception = False
    assert client.get("/admin/questions/question/?status__exact=%00").status_code < 500


def test_the_queue_can_be_narrowed_to_one_reason_and_bulk_decisions_show_it(viewer, other):
    spam = scenes.report(viewer, other, reason="scam")
    scenes.report(other, cast.member(), reason="threat")
    client = cast.client_of(scenes.staff())
    assert list(client.get(scenes.QUEUE, {"reason": "scam"}).context["cl"].result_list) == [spam]
    confirm = client.post(scenes.QUEUE, {"action": "decide_selected", "_selected_action": spam.pk})
    assert "Scam or spam" in confirm.text
