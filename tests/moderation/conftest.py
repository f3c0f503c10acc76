import pytest

from tests import cast
from tests.moderation import scenes


@pytest.fixture
def moderator(db):
    """A client signed in as a member of the ready-made group."""
    return cast.client_of(scenes.staff())


@pytest.fixture
def case(viewer, other):
    """Viola has reported Otto's profile."""
    return scenes.report(viewer, other)
