from accounts import actions
from messaging import actions as messaging


def test_an_introduction_from_someone_since_barred_moves_to_the_archive(me, viewer, other):
    def sizes():
        pages = (me.get("/messages/", {"folder": name}) for name in ("introductions", "archive"))
        return [len(page.context["threads"]) for page in pages]

    messaging.send(other, viewer, "Buy my coins")
    assert sizes() == [1, 0]
    actions.update_profile(other, standing="banned")
    assert sizes() == [0, 1]
