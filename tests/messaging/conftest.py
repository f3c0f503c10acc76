import pytest

from messaging import actions
from tests import cast


@pytest.fixture
def them(other):
    """A client signed in as the other member."""
    return cast.client_of(other)


@pytest.fixture
def path(viewer, other):
    """A conversation that the viewer began, with an unread reply."""
    actions.send(viewer, other, "Hello")
    return actions.send(other, viewer, "Hello yourself").conversation.get_absolute_url()
