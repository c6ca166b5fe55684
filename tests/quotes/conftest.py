"""Jobs made by hand, so that these tests do not depend on how texts are grouped. All the texts are invented."""

import numpy as np
import pytest

from whisk_core.assemble import assemble
from whisk_core.quoting import extract, traverse
from whisk_core.text.analysis import analyze
from whisk_schemas import wire
from whisk_schemas.inputs import Text
from whisk_schemas.settings import make_settings
from whisk_schemas.stages import UNTHEMED, Candidates, Excerpt, Job, ThemeCounts, Themes, Traversal
from whisk_schemas.summary import Counts


class Stream:
    """Groups of texts as themes 0, 1, ... A text is a string, a `Text`, or a pair of one with its copies."""

    def __init__(self, *groups, unthemed=(), fit=1.0, **settings):
        self.fit = fit
        self.settings, self.sources, samples = make_settings(**settings), {}, {}
        for theme, group in (*enumerate(groups), (UNTHEMED, unthemed)):
            samples[theme] = [self._excerpt(*(each if isinstance(each, tuple) else (each, 1))) for each in group]
        keys = [np.unique(analyze([text]).keys) for text in self.sources.values()]
        keys, frequencies = np.unique(np.concatenate([np.zeros(0, np.uint64), *keys]), return_counts=True)
        self.jobs = {
            theme: Job("s", theme, 1, self.settings, excerpts, len(self.sources), keys, frequencies.astype(np.int32))
            for theme, excerpts in samples.items()
        }
        counts = [
            ThemeCounts(theme, len(each), len(each), len(each), 1, {e.seq: e.copies for e in each})
            for theme, each in samples.items()
        ]
        self.themes = Themes("s", 1, self.settings, Counts(), counts[:-1], counts[-1])
        self.candidates = {theme: extract(traverse(job)) for theme, job in self.jobs.items()}

    def _excerpt(self, text, copies):
        text, seq = Text(text) if isinstance(text, str) else text, len(self.sources)
        text.id = str(seq)
        self.sources[text.id] = text.text
        return Excerpt(seq, text, copies=copies, fit=self.fit)

    def summary(self):
        return assemble(self.themes, self.candidates)

    def summary_over_the_wire(self):
        def sent(record, kind):
            return wire.decode(wire.encode(record), kind)

        traversals = {theme: sent(traverse(sent(job, Job)), Traversal) for theme, job in self.jobs.items()}
        return assemble(self.themes, {theme: sent(extract(each), Candidates) for theme, each in traversals.items()})

    def quotes(self, theme=0):
        return [quote.text for quote in self.summary().themes[theme].quotes]

    def labels(self):
        return [theme.label for theme in self.summary().themes]


@pytest.fixture
def stream():
    return Stream


@pytest.fixture
def buses():
    return [
        "The night bus is the only way home for hospital cleaners.",
        "Students rely on the night bus after evening classes.",
        "Cutting the night bus would leave bar staff stranded in town.",
        "A taxi costs nine times as much as the night bus.",
        "The night bus should run every half hour at weekends.",
    ]


@pytest.fixture
def bins():
    return [
        "Bin collections are missed on our street every other week.",
        "Fortnightly bin collections bring rats into the alleys.",
        "Flats need weekly bin collections because they have no storage.",
        "Glass should be part of the normal bin collections.",
    ]
