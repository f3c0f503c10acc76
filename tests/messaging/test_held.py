from messaging import actions
from messaging.models import Thread
from tests import cast

LONG = "I work on an oil rig and would love to know you better on another app. " * 2


def test_the_third_copy_is_held(viewer):
    sent = [actions.send(viewer, cast.member(), LONG) for _ in range(3)]
    assert [message.held for message in sent] == [False, False, True]
    assert Thread.objects.count() == 5
    actions.release(sent[2])
    assert Thread.objects.filter(unread=1).count() == 3
