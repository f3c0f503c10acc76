from accounts import actions
from tests import cast


def test_a_block_hides_someone_already_in_the_cached_ranking(viewer, other):
    assert cast.listed(viewer) == [other]
    actions.block(other, viewer)
    assert cast.listed(viewer, fresh=False) == []
