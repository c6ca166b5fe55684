"""How long counts wait for their quotes."""

import pytest

from whisk_schemas.settings import Settings
from whisk_schemas.stages import Candidates, ThemeCounts, Themes
from whisk_schemas.summary import Counts
from whisk_schemas.transport import Publication
from whisk_services.publisher.shard import _Stream


@pytest.mark.parametrize(
    ("published", "new_counts", "quoted", "seconds"),
    [
        pytest.param(1, True, {1: 2, 2: 2}, 0, id="all quotes are fresh"),
        pytest.param(1, True, {1: 2, 2: 1}, 0.5, id="some quotes are old"),
        pytest.param(1, True, {1: 2}, 3, id="a small theme has no label"),
        pytest.param(1, False, {1: 2, 2: 1}, 3, id="only quotes are new"),
        pytest.param(1, True, {2: 2}, 20, id="most texts have no label"),
        pytest.param(0, True, {1: 2}, 20, id="the first summary lacks a label"),
    ],
)
def test_the_wait(published, new_counts, quoted, seconds):
    counts = [ThemeCounts(theme, count, count, count, job=2, sample={}) for theme, count in ((1, 90), (2, 10))]
    candidates = {theme: Candidates("s", theme, version, [], []) for theme, version in quoted.items()}
    themes = Themes("s", 2, Settings(), Counts(100, 100), counts)
    stream = _Stream(themes, Publication(published), candidates, 1.0 if new_counts else None)
    assert next(waited for waited in (0, 0.5, 3, 20) if stream.is_due(waited)) == seconds
